import type { Trails } from "../accounts/trails.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { TrailWriter } from "../room/port.js";
import type { Ending } from "../transport/connection.js";
import type { SeatingState } from "./seating-state.js";

export function endingLabel(ending: Ending): string {
  return typeof ending === "string" ? ending : CloseCode[ending].toLowerCase();
}

/** Words what happens to one player for their account's trail. A guest has none, and nor has anyone with no database. */
export class PlayerTrail implements TrailWriter {
  private lastVisit: number | undefined;

  constructor(
    private readonly account: string | undefined,
    private readonly trails: Trails | undefined,
  ) {}

  get hasDatabase(): boolean {
    return this.trails !== undefined;
  }

  add(kind: string, detail: string): void {
    if (this.account !== undefined) this.trails?.add(this.account, kind, detail);
  }

  seatingChanged(state: SeatingState): void {
    if (state.kind !== "seated" || state.stay.seat.visit === this.lastVisit) return;
    const { seat, transfer, levelName } = state.stay;
    const { id, instanceKey } = seat.grant.channel;
    this.lastVisit = seat.visit;
    // An instance's key is left out, since it is all that anyone needs to get in.
    const place = `${levelName}, ${instanceKey === undefined ? "channel" : "instance"} ${id}`;
    this.add(transfer.by === "game" ? "transfer" : "seat", `${place}, by the ${transfer.by}`);
  }

  disconnected(ending: Ending): void {
    // A client that quits has only its logout.
    if (ending !== "closed") this.add("disconnect", endingLabel(ending));
  }

  closed(code: CloseCode): void {
    this.add("logout", code === CloseCode.UNSPECIFIED ? "" : endingLabel(code));
  }
}
