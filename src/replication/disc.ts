import type { Point } from "../game/game.js";
import type { Entity } from "./entity.js";

/**
 * An object is ranked with its slot as a fraction of a centimetre. So a circle can hold any number of the objects on
 * one spot, and sorting the coordinates sorts the slots.
 */
export const SLOTS_IN_CM = 2 ** 21;

export function ranked(cm: number, { slot }: Entity): number {
  return cm + slot / SLOTS_IN_CM;
}

export function slotOf(coordinate: number): number {
  return ((coordinate - Math.floor(coordinate)) * SLOTS_IN_CM) | 0;
}

/** A ranked point, and the square of a radius around it. */
export interface Disc extends Point {
  nearSquared: number;
}

/** Every test of a disc uses this, so that all agree about an object on its edge. */
export function squared(dx: number, dy: number): number {
  return dx * dx + dy * dy;
}

export function squaredTo(centre: Point, object: Entity): number {
  return squared(ranked(object.x, object) - centre.x, ranked(object.y, object) - centre.y);
}

export function isInside(disc: Disc, object: Entity): boolean {
  return squaredTo(disc, object) <= disc.nearSquared;
}
