import type { Audience } from "./audience.js";
import type { Entity } from "./entity.js";
import type { Cell } from "./grid.js";
import { type Disc, isInside, type Nearest, ranked, type Viewpoint } from "./nearest.js";
import type { PacedView } from "./paced-view.js";
import type { Picks } from "./picks.js";
import type { Sight } from "./sight.js";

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
  /** Where its members may be. */
  private readonly inner: Disc;
  /** Of the objects inside it. */
  readonly slots: number[] = [];
  memberCount = 0;

  isSearched = false;

  // This tick's members: those who all get one frame, and the rest.
  sharers: PacedView[] = [];
  others: PacedView[] = [];
  /** What its settled members lack in this tick. */
  picks: Picks | undefined;

  constructor(
    { x, y, nearSquared }: Disc,
    readonly audience: Audience,
    readonly cell: Cell<Entity>,
    public sight: Sight,
  ) {
    this.x = x;
    this.y = y;
    this.nearSquared = nearSquared;
    this.inner = { x, y, nearSquared };
    this.last = { x, y, nearSquared };
  }

  /** Finds about `count` objects, or all that are in sight if that is infinite. */
  search(nearest: Nearest, count: number): void {
    const { slots } = this;
    const length = nearest.to(this, count);
    const { found } = nearest;
    for (let index = 0; index < length; index++) slots[index] = found[index] as number;
    slots.length = length;
    this.isSearched = true;
    const innerShare = 1 - Math.sqrt(NEARER_THAN_EDGE.usual / Math.max(length, FEWEST));
    this.inner.nearSquared = innerShare ** 2 * this.nearSquared;
  }

  /** Until this tick's search, it goes by the last. */
  isNearCentre(member: Entity): boolean {
    return isInside(this.inner, member);
  }

  /** Whether the objects that are nearest to the member are in the circle, by counting them. */
  surrounds(member: Entity, nearest: Nearest): boolean {
    const [x, y] = [ranked(member.x, member), ranked(member.y, member)];
    const toEdge = Math.sqrt(this.nearSquared) - Math.sqrt((x - this.x) ** 2 + (y - this.y) ** 2);
    if (toEdge === Number.POSITIVE_INFINITY) return true;
    return nearest.hasInside(NEARER_THAN_EDGE.least, this.slots, { x, y, nearSquared: toEdge ** 2 });
  }

  forgetTick(): void {
    this.last.nearSquared = this.nearSquared;
    this.isSearched = false;
    this.sharers = [];
    this.others = [];
    this.picks = undefined;
  }
}
