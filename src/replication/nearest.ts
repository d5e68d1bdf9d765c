import { type Disc, ranked, SLOTS_IN_CM, slotOf, squared } from "./disc.js";
import type { Entity } from "./entity.js";
import type { Sight } from "./sight.js";

/** A search keeps its last radius while that holds the number of objects that it wants, give or take this share. */
export const SLACK_SHARE = 0.1;

/** Each of `n` objects' strips holds the root of this times `n`. In an even crowd, a search then crosses about three. */
const STRIP_FACTOR = 12;

/** Where a search is made from. Its radius is remembered from one search to the next. */
export interface Viewpoint extends Disc {
  readonly sight: Pick<Sight, "keep">;
}

/** Finds the objects nearest to a viewer. They are cut by y into strips of equal count, and each strip is sorted by x. */
export class Nearest {
  count = 0;
  /** It starts with the slots that the last search found. */
  readonly found: number[] = [];
  // Where each was ranked at the last tick.
  lastXBySlot = new Float64Array(0);
  lastYBySlot = new Float64Array(0);
  private slots = new Int32Array(0);
  private xs = new Float64Array(0);
  private ys = new Float64Array(0);
  private xBySlot = new Float64Array(0);
  private yBySlot = new Float64Array(0);
  private distances = new Float64Array(0);
  private stripLength = 0;
  /** The highest y in each strip. */
  private tops: number[] = [];

  reset(slotCount: number): void {
    this.count = 0;
    if (slotCount <= this.slots.length) return;
    const length = 2 * slotCount;
    this.slots = new Int32Array(length);
    while (this.found.length < length) this.found.push(0);
    this.xs = new Float64Array(length);
    this.ys = new Float64Array(length);
    this.xBySlot = new Float64Array(length);
    this.yBySlot = new Float64Array(length);
    this.lastXBySlot = new Float64Array(length);
    this.lastYBySlot = new Float64Array(length);
    this.distances = new Float64Array(length);
  }

  add(object: Entity): void {
    this.xBySlot[object.slot] = ranked(object.x, object);
    this.yBySlot[object.slot] = this.ys[this.count++] = ranked(object.y, object);
    this.lastXBySlot[object.slot] = ranked(object.sentX, object);
    this.lastYBySlot[object.slot] = ranked(object.sentY, object);
  }

  /** Call it after the last `add`. */
  sort(): void {
    const { xs, ys, slots, xBySlot, yBySlot, count } = this;
    this.stripLength = Math.ceil(Math.sqrt(STRIP_FACTOR * count));
    this.tops = [];
    ys.subarray(0, count).sort();
    for (let index = 0; index < count; index++) xs[index] = xBySlot[slotOf(ys[index] as number)] as number;
    for (let start = 0; start < count; start += this.stripLength) {
      const end = Math.min(start + this.stripLength, count);
      this.tops.push(ys[end - 1] as number);
      xs.subarray(start, end).sort();
    }
    for (let index = 0; index < count; index++) {
      slots[index] = slotOf(xs[index] as number);
      ys[index] = yBySlot[slots[index] as number] as number;
    }
  }

  /** Returns how many. Whether an object is in the circle cannot be predicted, so that is not a branch. */
  within(viewer: Viewpoint, radiusSquared: number): number {
    const { xs, ys, slots, found, tops, stripLength, count } = this;
    const { x, y } = viewer;
    // A little wider, so that rounding cannot leave out an object on the edge.
    const radius = Math.sqrt(radiusSquared) + 2 / SLOTS_IN_CM;
    let length = 0;
    for (let strip = 0; strip < tops.length; strip++) {
      const top = tops[strip] as number;
      if (top < y - radius) continue;
      const end = Math.min((strip + 1) * stripLength, count);
      for (let index = firstFrom(x - radius, xs, strip * stripLength, end); index < end; index++) {
        const dx = (xs[index] as number) - x;
        if (dx > radius) break;
        found[length] = slots[index] as number;
        length = (length + +(squared(dx, (ys[index] as number) - y) <= radiusSquared)) | 0;
      }
      if (top > y + radius) break;
    }
    return viewer.sight.keep(found, length);
  }

  /** Whether at least that many of `slots` are in the disc. */
  hasInside(least: number, slots: readonly number[], { x, y, nearSquared }: Disc): boolean {
    const { xBySlot, yBySlot } = this;
    let count = 0;
    for (let index = 0; index < slots.length && count < least; index++) {
      const dx = (xBySlot[slots[index] as number] as number) - x;
      const dy = (yBySlot[slots[index] as number] as number) - y;
      count = (count + +(squared(dx, dy) <= nearSquared)) | 0;
    }
    return count === least;
  }

  /** Finds about `wanted` of the nearest objects, and returns how many. */
  to(viewer: Viewpoint, wanted: number): number {
    let count = this.within(viewer, viewer.nearSquared);
    for (let tries = 0; count < (1 - SLACK_SHARE) * wanted && Number.isFinite(viewer.nearSquared); tries++) {
      viewer.nearSquared = tries < 3 ? (1.25 + tries) * viewer.nearSquared : Number.POSITIVE_INFINITY;
      count = this.within(viewer, viewer.nearSquared);
    }
    if (count <= (1 + SLACK_SHARE) * wanted) return count;
    const { found, distances, xBySlot, yBySlot } = this;
    for (let index = 0; index < count; index++) {
      const dx = (xBySlot[found[index] as number] as number) - viewer.x;
      const dy = (yBySlot[found[index] as number] as number) - viewer.y;
      distances[index] = squared(dx, dy);
    }
    viewer.nearSquared = nthSmallest(distances, count, wanted - 1);
    return this.within(viewer, viewer.nearSquared);
  }
}

/** The index of the first of some sorted values that is at least `least`. */
function firstFrom(least: number, values: Float64Array, start: number, end: number): number {
  let first = start;
  for (let left = end - start; left > 0; left >>= 1) {
    const isBelow = +((values[(first + (left >> 1)) | 0] as number) < least);
    first = (first + (((left + 1) >> 1) & (0 - isBelow))) | 0;
  }
  return first;
}

/** Counts from 0, and reorders `values`. It is Hoare's selection, which takes linear time. */
function nthSmallest(values: Float64Array, length: number, n: number): number {
  for (let low = 0, high = length - 1; low < high; ) {
    const pivot = values[(low + high) >> 1] as number;
    let left = low;
    let right = high;
    while (left <= right) {
      while ((values[left] as number) < pivot) left++;
      while ((values[right] as number) > pivot) right--;
      if (left > right) break;
      const swapped = values[left] as number;
      values[left++] = values[right] as number;
      values[right--] = swapped;
    }
    if (n <= right) high = right;
    else if (n >= left) low = left;
    else break;
  }
  return values[n] as number;
}
