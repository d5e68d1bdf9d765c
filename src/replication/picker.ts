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

  // Where `inCircle` builds its lists.
  private readonly stepped: number[] = [];
  private readonly uncertain: number[] = [];

  constructor(
    private readonly backlog: Backlog,
    private readonly nearest: Nearest,
    private readonly encoder: TickEncoder,
  ) {}

  forgetTick(): void {
    this.hasSinceTurn.clear();
    this.sinceTurn.clearStates();
  }

  /** For clients who were up to date on all that was in a disc. */
  inCircle(slots: readonly number[], { x, y, nearSquared }: Disc): Picks {
    const { stepped, uncertain } = this;
    const { lastChanges } = this.backlog;
    const { lastXBySlot: xs, lastYBySlot: ys } = this.nearest;
    while (stepped.length < slots.length) stepped.push(0);
    while (uncertain.length < slots.length) uncertain.push(0);
    let steppedCount = 0;
    let uncertainCount = 0;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index] as number;
      const wasInside = +(squared((xs[slot] as number) - x, (ys[slot] as number) - y) <= nearSquared);
      const lastChange = lastChanges[slot] as number;
      // Which list it joins cannot be predicted, so that is not a branch.
      stepped[steppedCount] = uncertain[uncertainCount] = slot;
      steppedCount = (steppedCount + (wasInside & +(lastChange === CHANGED_NOW))) | 0;
      uncertainCount = (uncertainCount + (~wasInside & +(lastChange !== 0))) | 0;
    }
    return new Picks(stepped.slice(0, steppedCount), uncertain.slice(0, uncertainCount));
  }

  /** For a client that was up to date on the `exact` ones. */
  among(exact: readonly number[], uncertain: readonly number[]): Picks {
    const { lastChanges } = this.backlog;
    return new Picks(
      exact.filter((slot) => lastChanges[slot] === CHANGED_NOW),
      uncertain.filter((slot) => lastChanges[slot] !== 0),
    );
  }

  addSteps(changes: Changes[], picks: Picks): void {
    picks.steps ??= this.encoder.encodeChanges(picks.stepped);
    if (picks.steps) changes.push(picks.steps);
  }

  /** The uncertain ones, as rows that are right whatever a client has. */
  encodeAbsolute(picks: Picks, origin: Pose): void {
    picks.absolute ??= this.encoder.encodeGroup(this.backlog.latest, picks.uncertain, origin);
  }

  addAbsolute(changes: Changes[], picks: Picks, origin: Pose): void {
    this.encodeAbsolute(picks, origin);
    if (picks.absolute) changes.push(picks.absolute);
  }

  /** The uncertain ones, as differences from what one client has. Mostly that is what their last far turns sent. */
  addDifferences(changes: Changes[], { uncertain }: Picks, held: HeldVersions): void {
    const { encoder, sinceTurn, sinceHeld, hasSinceTurn } = this;
    const { indexes } = held;
    const fromTurn: number[] = [];
    const fromLater: number[] = [];
    sinceHeld.clearStates();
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
    for (const group of [encoder.encodeGroup(sinceTurn, fromTurn), encoder.encodeGroup(sinceHeld, fromLater)])
      if (group) changes.push(group);
  }

  private setSince(table: ChangeTable, slot: number, version: Version): void {
    const { object, stateChanges } = this.backlog.bySlot[slot] as Waiting;
    table.setDifference(object, version, stateChanges !== version.stateChanges);
  }
}
