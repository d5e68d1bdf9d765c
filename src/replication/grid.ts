import type { Point } from "../game/game.js";
import { cellTopic } from "../transport/topics.js";
import { Audience } from "./audience.js";
import type { Changes } from "./scratch.js";

/** An object keeps its cell until it is this far outside it, as a share of the view radius, so that one on a border does not flicker. */
const MARGIN_SHARE = 1 / 8;

/** More than the cells across the largest level, so that two coordinates make one exact number. */
const KEY_STRIDE = 2 ** 26;

/** A player sees their own cell and the eight around it. */
export function inSight(a: Point, b: Point): boolean {
  return Math.abs(a.x - b.x) <= 1 && Math.abs(a.y - b.y) <= 1;
}

export class Cell<Item> extends Audience implements Point {
  readonly objects = new Set<Item>();
  /** The cells in sight that exist, this one included. */
  readonly around: Cell<Item>[] = [this];

  /** The slots of the objects that have changed without leaving this cell since the last tick. */
  stayers: number[] = [];
  // Those that came, and those that went.
  arrivals: Item[] = [];
  departures: Item[] = [];
  /** The encoded changes of `stayers`. */
  changes: Changes | undefined;
  private touched = false;

  constructor(
    readonly x: number,
    readonly y: number,
    topic: string,
  ) {
    super(topic);
  }

  /** Adds this cell to the tick's list, once. */
  touch(touched: Cell<Item>[]): this {
    if (!this.touched) touched.push(this);
    this.touched = true;
    return this;
  }

  forgetTick(): void {
    this.touched = false;
    this.changes = undefined;
    this.stayers = [];
    if (this.arrivals.length > 0) this.arrivals = [];
    if (this.departures.length > 0) this.departures = [];
  }
}

/** A channel's occupied cells. Without a view radius there is one, of infinite size, on the channel's own topic. */
export class Grid<Item> {
  readonly cells = new Map<number, Cell<Item>>();
  private readonly marginCm: number;
  private readonly sizeCm: number;

  constructor(
    private readonly channelTopic: string,
    viewRadiusCm: number = Number.POSITIVE_INFINITY,
  ) {
    this.marginCm = viewRadiusCm * MARGIN_SHARE;
    // Both the viewer and the object may have strayed by a margin, and everything within the radius must be seen.
    this.sizeCm = viewRadiusCm + 2 * this.marginCm;
  }

  get hasViewRadius(): boolean {
    return Number.isFinite(this.sizeCm);
  }

  coordinatesOf({ x, y }: Point): Point {
    // Adding 0 turns -0 into 0.
    return { x: Math.floor(x / this.sizeCm) + 0, y: Math.floor(y / this.sizeCm) + 0 };
  }

  /** The cell for an object at `point` that was in `current`, which it keeps if it can. */
  cellFor(point: Point, current: Cell<Item> | undefined): Cell<Item> {
    if (current && this.keeps(current, point)) return current;
    const { x, y } = this.coordinatesOf(point);
    return this.at(x, y) ?? this.create(x, y);
  }

  remove(cell: Cell<Item>): void {
    this.cells.delete(cell.x * KEY_STRIDE + cell.y);
    for (const other of cell.around) {
      if (other !== cell) other.around.splice(other.around.indexOf(cell), 1);
    }
  }

  private keeps(cell: Cell<Item>, { x, y }: Point): boolean {
    const { sizeCm } = this;
    if (!this.hasViewRadius) return true;
    const reachCm = sizeCm / 2 + this.marginCm;
    return Math.abs(x - (cell.x + 0.5) * sizeCm) < reachCm && Math.abs(y - (cell.y + 0.5) * sizeCm) < reachCm;
  }

  private at(x: number, y: number): Cell<Item> | undefined {
    return this.cells.get(x * KEY_STRIDE + y);
  }

  private create(x: number, y: number): Cell<Item> {
    const cell = new Cell<Item>(x, y, this.hasViewRadius ? cellTopic(this.channelTopic, x, y) : this.channelTopic);
    for (let column = x - 1; column <= x + 1; column++) {
      for (let row = y - 1; row <= y + 1; row++) {
        const other = this.at(column, row);
        if (!other) continue;
        other.around.push(cell);
        cell.around.push(other);
      }
    }
    this.cells.set(x * KEY_STRIDE + y, cell);
    return cell;
  }
}
