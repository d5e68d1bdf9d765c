import type { Connection } from "../transport/connection.js";
import type { Circle } from "./circle.js";
import type { Entity } from "./entity.js";
import type { HeldVersions } from "./held-versions.js";
import type { Disc } from "./nearest.js";
import { Spending } from "./spending.js";
import type { Viewer } from "./viewer.js";

const EVERYWHERE: Disc = { x: 0, y: 0, nearSquared: Number.POSITIVE_INFINITY };

/** One client whose view is over the budget. It copies fields of its viewer, since a crowd's are seldom in the cache. */
export class PacedView extends Spending {
  /** Undefined until its first tick. */
  circle: Circle | undefined;
  /** After the last tick, it was up to date on the objects in this disc, and on those in this focus. */
  lastDisc = EVERYWHERE;
  lastFocus: Entity["focus"];
  /** Whether it needs something in this tick that its audience does not. */
  needsOwnFrame = false;
  held: HeldVersions | undefined;
  readonly readsAbsoluteRows: boolean;
  readonly object: Entity;
  readonly connection: Connection;

  constructor(readonly viewer: Viewer) {
    super();
    this.object = viewer.object;
    this.connection = viewer.connection;
    this.readsAbsoluteRows = viewer.connection.readsAbsoluteRows;
  }

  /** Whether it lacks the same of its circle's objects as the other settled members. */
  get isSettled(): boolean {
    return !this.needsOwnFrame && this.lastDisc === this.circle?.last;
  }

  get canShareFrame(): boolean {
    return this.isSettled && this.readsAbsoluteRows && !this.object.focus?.size;
  }

  markSent(): void {
    const { last } = this.circle as Circle;
    const { focus } = this.object;
    // Storing a reference costs more than comparing it.
    if (this.lastDisc !== last) this.lastDisc = last;
    if (this.lastFocus !== focus) this.lastFocus = focus;
    this.needsOwnFrame = false;
  }
}
