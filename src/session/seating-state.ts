import type { Join } from "../gen/zoneline/v1/packets_pb.js";
import type { LevelHost } from "../map/level-host.js";
import type { Grant } from "../map/placement/allocator-api.js";
import type { Refusal } from "../transport/packets.js";
import type { PendingSeat } from "./pending-seat.js";
import type { AcceptedSeat, RoomStay } from "./room-stay.js";
import type { Askers, ClientRequest, Transfer } from "./transfer.js";

/** Anything that must wait until nothing else is under way. `Seating.start` says what each kind does. */
export type SeatRequest = Askers &
  (
    | { kind: "join"; client: ClientRequest; join: Join; wasPutOff?: true }
    | { kind: "leave"; client: ClientRequest; wasPutOff?: true }
    | { kind: "place"; transfer: Transfer }
    | { kind: "take"; transfer: Transfer; level: LevelHost; grant: Grant }
    | { kind: "move"; transfer: Transfer; from: AcceptedSeat }
    | { kind: "reseat"; transfer: Transfer; from: AcceptedSeat; failed: boolean }
    | { kind: "dequeue"; pending: PendingSeat; answer: Grant | Refusal }
    | { kind: "report" }
    | { kind: "wait"; resolve?: () => void }
  );

/** A seat that a player has been granted and has yet to enter. */
export interface NextSeat {
  readonly level: LevelHost;
  readonly grant: Grant;
  readonly transfer: Transfer;
  /** Undefined if the seat is on another node. */
  readonly accepted: AcceptedSeat | undefined;
  /** The room that they were in when they asked for it. */
  readonly origin: RoomStay | undefined;
}

export type AfterLeaving =
  | { readonly to: "unseated"; readonly request: Askers }
  | { readonly to: "closed" }
  | { readonly to: "seat"; readonly next: NextSeat };

/** Waiting for an answer. `stay` is the room that they play on in meanwhile, if any. */
export type Waiting = { readonly transfer: Transfer; readonly stay: RoomStay | undefined } & (
  | { readonly kind: "asking game" | "following room" }
  | { readonly kind: "requesting"; readonly pending: PendingSeat }
);

/** Where a player stands with seats. `Seating` makes every transition, and docs/architecture.md has them in a table. */
export type SeatingState =
  | { readonly kind: "unseated" }
  | Waiting
  /** What a game sends on `join` must not be lost, so a player whose link is down waits here with their seat. */
  | { readonly kind: "reserved"; readonly transfer: Transfer; readonly seat: AcceptedSeat }
  | { readonly kind: "entering"; readonly stay: RoomStay }
  | { readonly kind: "seated"; readonly stay: RoomStay }
  | { readonly kind: "leaving"; readonly stay: RoomStay; readonly after: AfterLeaving }
  | { readonly kind: "redirecting" }
  | { readonly kind: "closed" };

export function stayOf(state: SeatingState): RoomStay | undefined {
  return "stay" in state ? state.stay : undefined;
}

export function seatOf(state: SeatingState): AcceptedSeat | undefined {
  return state.kind === "reserved" ? state.seat : stayOf(state)?.seat;
}

/** The transfer that is under way, if any. */
export function transferOf(state: SeatingState): Transfer | undefined {
  if (state.kind === "entering") return state.stay.transfer;
  if (state.kind === "leaving") return state.after.to === "seat" ? state.after.next.transfer : undefined;
  return "transfer" in state ? state.transfer : undefined;
}

export function isWaiting(state: SeatingState): state is Waiting {
  return state.kind === "asking game" || state.kind === "requesting" || state.kind === "following room";
}

/** Nothing is under way, so the next request can start. */
export function isIdle({ kind }: SeatingState): boolean {
  return kind === "unseated" || kind === "seated" || kind === "redirecting" || kind === "closed";
}

/** The player will never have another seat on this node. */
export function isEnding(state: SeatingState): boolean {
  return (
    state.kind === "closed" || state.kind === "redirecting" || (state.kind === "leaving" && state.after.to === "closed")
  );
}
