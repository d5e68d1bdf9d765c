import type { Audience } from "./audience.js";
import { Circle, FEWEST } from "./circle.js";
import { ranked } from "./disc.js";
import type { Entity } from "./entity.js";
import type { Cell } from "./grid.js";
import { SLACK_SHARE, type Viewpoint } from "./nearest.js";
import type { PacedView } from "./paced-view.js";
import type { Outlook, Survey } from "./survey.js";

/** How many objects a circle holds. More clients fit in a larger one, which saves CPU and costs bytes. */
const SIZE = { least: Math.ceil(FEWEST / (1 - SLACK_SHARE)), most: 96 };

/** A few clients cost little CPU anyway, so circles hold one more object for every this many. */
const CLIENTS_FOR_ONE_MORE = 8;

/** Circles shrink while their objects take more than this share of any client's budget. */
const MOST_NEAR_SHARE = 0.5;

/** A client looks for a circle among about this many of its nearest objects. */
const NEIGHBOURS = 12;

/** Counting the objects around a member costs more than measuring its distance, so it is done once in this many ticks. */
const COUNT_TICKS = 4;

/** A member of a circle that has no more than `members` looks for another, once in this many `ticks`. */
const LONELY = { members: 2, ticks: 20 };

/** Keeps each client that is over its budget in a circle, and in one with others where it can. */
export class Circles {
  readonly all = new Set<Circle>();
  private size = SIZE.least;
  private ticks = 0;
  /** Of the circle that was last searched, as a guess for a client's first. A bad one only costs a longer search. */
  private lastSquared = 500 ** 2;
  /** By the slot of each member's own object. */
  private readonly bySlot: (Circle | undefined)[] = [];

  constructor(private readonly survey: Survey) {}

  /** `nearShare` is the most of its budget that any client spends on near objects. */
  resize(nearShare: number, clients: number): void {
    const size = this.size + (nearShare > MOST_NEAR_SHARE ? -2 : 1);
    const worthwhile = SIZE.least + Math.floor(clients / CLIENTS_FOR_ONE_MORE);
    this.size = Math.min(Math.max(size, SIZE.least), worthwhile, SIZE.most);
  }

  leave({ circle, slot }: PacedView): void {
    if (!circle) return;
    this.bySlot[slot] = undefined;
    if (--circle.memberCount === 0) this.all.delete(circle);
  }

  /** Call it when the tick's survey is finished. */
  update(views: Iterable<PacedView>, slotCount: number): void {
    // An array with a long gap would turn into a slow dictionary.
    while (this.bySlot.length < slotCount) this.bySlot.push(undefined);
    this.ticks++;
    for (const view of views) {
      const turn = this.ticks + view.slot;
      let { circle } = view;
      if (!circle || !this.suits(circle, view, turn % COUNT_TICKS === 0)) circle = this.move(view);
      else if (circle.memberCount <= LONELY.members && turn % LONELY.ticks === 0) circle = this.move(view, circle);
      circle.list(view);
    }
  }

  /** A circle that all its members have left is not searched. It may be far from everything, which is slow. */
  private suits(circle: Circle, { viewer, object }: PacedView, mustCount: boolean): boolean {
    if (circle.audience !== viewer.audience || !circle.isNearCentre(object)) return false;
    if (!circle.isSearched) {
      this.search(circle);
      if (!circle.isNearCentre(object)) return false;
    }
    return !mustCount || circle.surrounds(object, this.survey.nearest);
  }

  private search(circle: Circle): void {
    circle.outlook = this.survey.outlooks.get(circle.audience) as Outlook;
    circle.search(this.survey.nearest, circle.outlook.catchesUp ? Number.POSITIVE_INFINITY : this.size);
    this.lastSquared = circle.nearSquared;
  }

  /** To a neighbour's circle if one will do, or else to `fallback`, or else to a new one. */
  private move(view: PacedView, fallback?: Circle): Circle {
    const { audience, object } = view.viewer;
    const outlook = this.survey.outlooks.get(audience) as Outlook;
    const nearSquared = view.circle?.nearSquared ?? this.lastSquared;
    const from = { x: ranked(object.x, object), y: ranked(object.y, object), nearSquared, sight: outlook.sight };
    let circle = this.neighboursCircle(view, from) ?? fallback;
    if (!circle) {
      circle = new Circle(from, audience as Audience, object.cell as Cell<Entity>, outlook);
      this.search(circle);
      this.all.add(circle);
    }
    circle.memberCount++;
    this.leave(view);
    this.bySlot[view.slot] = circle;
    view.circle = circle;
    return circle;
  }

  /** Choosing the one with the most members lets small circles empty. */
  private neighboursCircle(view: PacedView, from: Viewpoint): Circle | undefined {
    const { nearest } = this.survey;
    const count = nearest.within(from, (from.nearSquared * NEIGHBOURS) / this.size);
    const circles: Circle[] = [];
    for (let index = 0; index < Math.min(count, this.size); index++) {
      const circle = this.bySlot[nearest.found[index] as number];
      if (circle && circle !== view.circle && circle.isNearCentre(view.object) && !circles.includes(circle))
        circles.push(circle);
    }
    if (circles.length > 1) circles.sort((a, b) => b.memberCount - a.memberCount);
    return circles.find((circle) => this.suits(circle, view, true));
  }
}
