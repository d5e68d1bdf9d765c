import type { Connection } from "../transport/connection.js";
import type { Circle } from "./circle.js";
import type { Disc } from "./disc.js";
import type { Entity } from "./entity.js";
import { type Focus, isSameFocus } from "./focus.js";
import type { HeldVersions } from "./held-versions.js";
import type { Viewer } from "./viewer.js";

const EVERYWHERE: Disc = { x: 0, y: 0, nearSquared: Number.POSITIVE_INFINITY };

/** One client whose view is over the budget. It copies fields of its viewer, since a crowd's are seldom in the cache. */
export class PacedView {
  /** Undefined until its first tick. */
  circle: Circle | undefined;
  /** After the last tick, it was up to date on the objects in this disc, and on those in this focus. */
  lastDisc = EVERYWHERE;
  lastFocus: Focus | undefined;
  /** Whether it needs something in this tick that its audience does not. */
  needsOwnFrame = false;
  held: HeldVersions | undefined;
  readonly readsAbsoluteRows: boolean;
  readonly object: Entity;
  readonly slot: number;
  readonly connection: Connection;

  constructor(readonly viewer: Viewer) {
    this.object = viewer.object;
    this.slot = viewer.object.slot;
    this.connection = viewer.connection;
    this.readsAbsoluteRows = viewer.connection.readsAbsoluteRows;
  }

  /** Whether it lacks the same of its circle's objects as the other settled members. */
  get isSettled(): boolean {
    return !this.needsOwnFrame && this.lastDisc === this.circle?.last;
  }

  /** With the other such members who have the same focus. */
  get canShareFrame(): boolean {
    return this.isSettled && this.readsAbsoluteRows && isSameFocus(this.object.focus, this.lastFocus);
  }

  /** Those who share a frame need no call, since it would change nothing. */
  markSent(): void {
    this.lastDisc = (this.circle as Circle).last;
    this.lastFocus = this.object.focus;
    this.needsOwnFrame = false;
  }
}

/** Clients who get one frame. */
export type Recipients = [PacedView, ...PacedView[]];
