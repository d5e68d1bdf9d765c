import type { Pose } from "../game/game.js";
import { type Backlog, CHANGED_NOW, type Version, type Waiting } from "./backlog.js";
import { ChangeTable } from "./change-table.js";
import { type Disc, squared } from "./disc.js";
import type { HeldVersions } from "./held-versions.js";
import type { Nearest } from "./nearest.js";
import { Picks } from "./picks.js";
import type { Changes } from "./scratch.js";
import { SlotSet } from "./slot-set.js";
import type { TickEncoder } from "./tick-encoder.js";

/** Picks what clients lack of the objects that they get at the full rate, and encodes what is picked. */
export class Picker {
  // For clients without absolute rows: the changes since the last far turn, and since one client's versions.
  private readonly sinceTurn = new ChangeTable();
  private readonly sinceHeld = new ChangeTable();
  /** Those whose entries in `sinceTurn` are from this tick. */
  private readonly hasSinceTurn = new SlotSet();

  private readonly stepped: number[] = [];
  private readonly uncertain: number[] = [];

  constructor(
    private readonly backlog: Backlog,
    private readonly nearest: Nearest,
    private readonly encoder: TickEncoder,
  ) {}

  forgetTick(): void {
    this.hasSinceTurn.clear();
  }

  /** For clients who were up to date on all that was in a disc. Which list an object joins cannot be predicted, so that is not a branch. */
  inCircle(slots: readonly number[], { x, y, nearSquared }: Disc): Picks {
    const { stepped, uncertain } = this;
    const { flags } = this.backlog;
    const { lastXBySlot: xs, lastYBySlot: ys } = this.nearest;
    for (const list of [stepped, uncertain]) while (list.length < slots.length) list.push(0);
    let steppedCount = 0;
    let uncertainCount = 0;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index] as number;
      const wasInside = +(squared((xs[slot] as number) - x, (ys[slot] as number) - y) <= nearSquared);
      const flag = flags[slot] as number;
      stepped[steppedCount] = uncertain[uncertainCount] = slot;
      steppedCount = (steppedCount + (wasInside & flag)) | 0;
      uncertainCount = (uncertainCount + (~wasInside & (flag >> 1))) | 0;
    }
    return new Picks(stepped.slice(0, steppedCount), uncertain.slice(0, uncertainCount));
  }

  /** For a client that was up to date on the `exact` ones. */
  among(exact: readonly number[], uncertain: readonly number[]): Picks {
    const { flags } = this.backlog;
    return new Picks(
      exact.filter((slot) => (flags[slot] as number) & CHANGED_NOW),
      uncertain.filter((slot) => flags[slot] !== 0),
    );
  }

  encodeSteps(picks: Picks): Changes | undefined {
    picks.steps ??= this.encoder.encodeChanges(picks.stepped);
    return picks.steps;
  }

  /** The uncertain ones, as rows that are right whatever a client has. */
  encodeAbsolute(picks: Picks, origin: Pose): Changes | undefined {
    picks.absolute ??= this.encoder.encodeGroup(this.backlog.latest, picks.uncertain, origin);
    return picks.absolute;
  }

  /** The uncertain ones, as differences from what one client has. Mostly that is what their last far turns sent. */
  encodeDifferences({ uncertain }: Picks, held: HeldVersions): (Changes | undefined)[] {
    const { encoder, sinceTurn, sinceHeld, hasSinceTurn } = this;
    const { indexes } = held;
    const fromTurn: number[] = [];
    const fromLater: number[] = [];
    for (const slot of uncertain) {
      if (indexes[slot] === 0) {
        if (!hasSinceTurn.has(slot)) {
          this.setSince(sinceTurn, slot, held.of(slot) as Version);
          hasSinceTurn.add(slot);
        }
        fromTurn.push(slot);
        continue;
      }
      const version = held.of(slot);
      if (!version) continue;
      this.setSince(sinceHeld, slot, version);
      fromLater.push(slot);
    }
    return [encoder.encodeGroup(sinceTurn, fromTurn), encoder.encodeGroup(sinceHeld, fromLater)];
  }

  private setSince(table: ChangeTable, slot: number, version: Version): void {
    const { object, stateChanges } = this.backlog.bySlot[slot] as Waiting;
    table.setDifference(object, version);
    table.setState(slot, stateChanges === version.stateChanges ? undefined : object.stateBytes);
  }
}
