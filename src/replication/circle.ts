import type { Audience } from "./audience.js";
import { type Disc, ranked, squaredTo } from "./disc.js";
import type { Entity } from "./entity.js";
import { isSameFocus } from "./focus.js";
import type { Cell } from "./grid.js";
import type { Nearest, Viewpoint } from "./nearest.js";
import type { PacedView, Recipients } from "./paced-view.js";
import type { Picks } from "./picks.js";
import type { Sight } from "./sight.js";
import type { Outlook } from "./survey.js";

/** A circle holds the 40 that are nearest to its centre, and one more since a member's own object may be among them. */
export const FEWEST = 41;

/**
 * A member keeps far enough from the edge that, in an even crowd, `usual` objects are nearer to it than the edge is. The
 * circle then lacks under 1% of its own nearest 40. A higher number means more circles. No crowd is even, so a member
 * also leaves if a count finds fewer than `least`.
 */
const NEARER_THAN_EDGE = { usual: 34, least: 28 };

/** The objects that are nearest to a fixed point. Clients of one audience who stand near it get them at the full rate. */
export class Circle implements Viewpoint {
  readonly x: number;
  readonly y: number;
  nearSquared: number;
  /** What it was in the last tick. */
  readonly last: Disc;
  /** The square of how far from the centre its members may be. */
  private innerSquared: number;
  /** Of the objects inside it. */
  slots: readonly number[] = [];
  memberCount = 0;

  isSearched = false;

  // This tick's members: those who can share a frame, by their focus, and the rest.
  sharers: Recipients[] = [];
  others: PacedView[] = [];
  /** What its settled members lack in this tick. */
  picks: Picks | undefined;

  constructor(
    { x, y, nearSquared }: Disc,
    readonly audience: Audience,
    readonly cell: Cell<Entity>,
    public outlook: Outlook,
  ) {
    this.x = x;
    this.y = y;
    this.nearSquared = nearSquared;
    this.innerSquared = nearSquared;
    this.last = { x, y, nearSquared };
  }

  get sight(): Sight {
    return this.outlook.sight;
  }

  /** Finds about `count` objects, or all that are in sight if that is infinite. */
  search(nearest: Nearest, count: number): void {
    const length = nearest.to(this, count);
    this.slots = nearest.found.slice(0, length);
    this.isSearched = true;
    const innerShare = 1 - Math.sqrt(NEARER_THAN_EDGE.usual / Math.max(length, FEWEST));
    this.innerSquared = innerShare * innerShare * this.nearSquared;
  }

  /** Until this tick's search, it goes by the last. */
  isNearCentre(member: Entity): boolean {
    return squaredTo(this, member) <= this.innerSquared;
  }

  /** Whether the objects that are nearest to the member are in the circle, by counting them. */
  surrounds(member: Entity, nearest: Nearest): boolean {
    const toEdge = Math.sqrt(this.nearSquared) - Math.sqrt(squaredTo(this, member));
    if (toEdge === Number.POSITIVE_INFINITY) return true;
    const disc = { x: ranked(member.x, member), y: ranked(member.y, member), nearSquared: toEdge * toEdge };
    return nearest.hasInside(NEARER_THAN_EDGE.least, this.slots, disc);
  }

  /** Lists one of this tick's members. */
  list(view: PacedView): void {
    if (!view.canShareFrame) return void this.others.push(view);
    for (const group of this.sharers) if (isSameFocus(group[0].lastFocus, view.lastFocus)) return void group.push(view);
    this.sharers.push([view]);
  }

  endTick(): void {
    this.last.nearSquared = this.nearSquared;
    this.isSearched = false;
    for (const view of this.others) view.markSent();
    if (this.others.length > 0) this.others = [];
    this.sharers = [];
    this.picks = undefined;
  }
}
