import type { Backlog, Version, Waiting } from "./backlog.js";
import type { Entity } from "./entity.js";
import { grown } from "./grown.js";
import type { Picks } from "./picks.js";

/**
 * What a client had of an object before a tick that brought it up to date. It is "last tick" if that was what everyone
 * had been sent, and undefined if the tick had nothing of the object.
 */
export type SentFrom = (object: Entity) => Version | "last tick" | undefined;

/**
 * Which version one client has of each waiting object. Only two things need that: rows for a client that cannot read
 * absolute ones, and `seenBy`.
 */
export class HeldVersions {
  /** By slot, an index into the object's `versions`. One past their end means the latest. */
  indexes = new Uint16Array(0);

  constructor(private readonly backlog: Backlog) {
    this.reserve();
  }

  reserve(): void {
    const { length } = this.backlog.versionCounts;
    if (length > this.indexes.length) this.indexes = grown(this.indexes, new Uint16Array(length));
  }

  /** Undefined if the client has the latest. */
  of(slot: number): Version | undefined {
    const index = this.indexes[slot] ?? 0;
    return index < (this.backlog.versionCounts[slot] ?? 0) ? this.backlog.bySlot[slot]?.versions[index] : undefined;
  }

  /** The client now has the latest of these. */
  advance(slots: readonly number[]): void {
    const { indexes } = this;
    const { versionCounts, isLatestHeld } = this.backlog;
    for (const slot of slots) {
      indexes[slot] = versionCounts[slot] as number;
      isLatestHeld[slot] = 1;
    }
  }

  /** These have left the client's view, or have had their far turn. */
  forget(slots: readonly number[]): void {
    for (const slot of slots) this.indexes[slot] = 0;
  }

  /** Call it before the client takes the picks. The result outlasts the tick, so it needs a copy of `bySlot`. */
  keep(picks: readonly Picks[], bySlot: readonly (Waiting | undefined)[]): SentFrom {
    const { indexes } = this;
    // Nearly all are 0, so only the others are kept.
    const slots: number[] = [];
    for (const { uncertain } of picks) for (const slot of uncertain) if (indexes[slot] !== 0) slots.push(slot);
    const before = slots.map((slot) => indexes[slot]);
    return (object) => {
      const { slot } = object;
      if (bySlot[slot]?.object !== object) return undefined;
      if (picks.some(({ stepped }) => stepped.includes(slot))) return "last tick";
      if (!picks.some(({ uncertain }) => uncertain.includes(slot))) return undefined;
      return bySlot[slot].versions[before[slots.indexOf(slot)] ?? 0];
    };
  }
}
