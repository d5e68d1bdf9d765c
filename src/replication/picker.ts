import type { Pose } from "../game/game.js";
import type { Backlog, Version, Waiting } from "./backlog.js";
import { ChangeTable } from "./change-table.js";
import type { HeldVersions } from "./held-versions.js";
import { type Disc, ranked } from "./nearest.js";
import { Picks } from "./picks.js";
import type { Changes } from "./scratch.js";
import type { TickEncoder } from "./tick-encoder.js";

// An object's flags. One that has its far turn has neither, since that turn brings everyone up to date on it.
const CHANGED_NOW = 1;
const WAITS = 2;

/** Picks what clients lack of the objects that they get at the full rate, and encodes what is picked. */
export class Picker {
  // By slot. Every circle reads these, and flat arrays stay in the processor's cache.
  private flags = new Uint8Array(0);
  /** Where each was ranked at the last tick. */
  private lastXs = new Float64Array(0);
  private lastYs = new Float64Array(0);

  // The changes since the last tick, since the last far turn, since one client's versions, and from `origin`.
  private readonly steps = new ChangeTable();
  private readonly sinceTurn = new ChangeTable();
  private readonly sinceHeld = new ChangeTable();
  private readonly absolutes = new ChangeTable();
  private origin: Pose | undefined;

  private readonly found: number[] = [];

  constructor(
    private readonly backlog: Backlog,
    private readonly encoder: TickEncoder,
  ) {}

  /** Call it once the backlog has this tick's changes and turns. */
  prepare(): void {
    const { bySlot } = this.backlog;
    if (bySlot.length > this.flags.length) {
      this.flags = new Uint8Array(2 * bySlot.length);
      this.lastXs = new Float64Array(2 * bySlot.length);
      this.lastYs = new Float64Array(2 * bySlot.length);
    }
    const { flags, lastXs, lastYs, steps } = this;
    flags.fill(0);
    for (const table of [steps, this.sinceTurn, this.absolutes]) table.clear();
    for (const waiting of bySlot) {
      if (!waiting || waiting.hasTurn) continue;
      const { object } = waiting;
      const { slot } = object;
      flags[slot] = object.dirty ? WAITS | CHANGED_NOW : WAITS;
      lastXs[slot] = ranked(object.sentX, object);
      lastYs[slot] = ranked(object.sentY, object);
      if (object.dirty) steps.setStep(object);
    }
  }

  /** For clients who were up to date on all that was in the `last` disc. */
  inCircle(slots: readonly number[], { x, y, nearSquared }: Disc): Picks {
    const { flags, lastXs, lastYs, found } = this;
    const uncertain: number[] = [];
    let count = 0;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index] as number;
      const dx = (lastXs[slot] as number) - x;
      const dy = (lastYs[slot] as number) - y;
      if (dx * dx + dy * dy <= nearSquared) {
        // Whether it has changed in this tick cannot be predicted, so that is not a branch.
        found[count] = slot;
        count = (count + ((flags[slot] as number) & CHANGED_NOW)) | 0;
      } else if (flags[slot] !== 0) uncertain.push(slot);
    }
    return new Picks(found.slice(0, count), uncertain);
  }

  /** For a client that was up to date on the `exact` ones. */
  among(exact: readonly number[], uncertain: readonly number[]): Picks {
    const { flags } = this;
    return new Picks(
      exact.filter((slot) => (flags[slot] as number) & CHANGED_NOW),
      uncertain.filter((slot) => flags[slot] !== 0),
    );
  }

  encodeSteps(picks: Picks): Changes | undefined {
    picks.steps ??= this.encoder.encodeGroup(this.steps, picks.stepped);
    return picks.steps;
  }

  /** The uncertain ones, as rows that are right whatever a client has. */
  encodeAbsolute(picks: Picks, origin: Pose): Changes | undefined {
    if (picks.absolute) return picks.absolute;
    const { absolutes } = this;
    if (origin !== this.origin) absolutes.clear();
    this.origin = origin;
    for (const slot of picks.uncertain) {
      if (absolutes.has(slot)) continue;
      const { object, hasMoved, stateChanges } = this.backlog.bySlot[slot] as Waiting;
      absolutes.setAbsolute(object, origin, hasMoved, stateChanges > 0);
    }
    picks.absolute = this.encoder.encodeGroup(absolutes, picks.uncertain);
    return picks.absolute;
  }

  /** The uncertain ones, as differences from what one client has. Mostly that is what their last far turns sent. */
  encodeDifferences({ uncertain }: Picks, held: HeldVersions): (Changes | undefined)[] {
    const { encoder, sinceTurn, sinceHeld } = this;
    const { indexes } = held;
    const fromTurn: number[] = [];
    const fromLater: number[] = [];
    sinceHeld.clear();
    for (const slot of uncertain) {
      if (indexes[slot] === 0) {
        if (!sinceTurn.has(slot)) this.setSince(sinceTurn, slot, held.of(slot) as Version);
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
    table.setDifference(object, version, stateChanges !== version.stateChanges);
  }
}
