// Where the ground is. The navmesh tells which floor is meant, and the mesh itself gives that floor's height.

import type { Position } from "../game/game.js";
import { between, distance, flatDistance, raised, type Vector } from "./geometry.js";
import type { Spot } from "./navmesh.js";
import type { Query } from "./solid.js";
import type { Terrain } from "./terrain.js";

/** How far to the side of the navmesh ground may be, in the agent's radii. A body can stand nearer a wall than a path runs. */
const MARGIN_RADII = 2;

/** A portal's ends are rounded, so a path can run this far outside its polygon. */
const ROUNDING_CM = 10;

/** How far apart the looks for the far side of a gap are. */
const GAP_LOOK_CM = 4;

/**
 * The height of the nearer side of a gap below `top`. A step or a cliff has an edge on one side, and a gap on both.
 * The two sides need not be level, as where a ramp runs beside a floor.
 */
function acrossGap(terrain: Terrain, top: Vector, depthCm: number, floorZ: number, query: Query): number {
  const { solid, agent, risePerCm } = terrain;
  const widestCm = agent.radiusCm + GAP_LOOK_CM;
  // A slope that is just too far down here, and not a little further on, is no gap.
  const bottomZ = Number.isFinite(floorZ) ? floorZ : solid.heightBelow(top, depthCm + widestCm * risePerCm, query);
  const standsOut = (z: number, awayCm: number): boolean =>
    z >= top.z - depthCm && z - bottomZ > risePerCm * awayCm + 1;
  const farSideZ = (rim: Vector): number | undefined => {
    const rimCm = flatDistance(rim, top);
    for (let awayCm = GAP_LOOK_CM; rimCm + awayCm <= widestCm; awayCm += GAP_LOOK_CM) {
      const z = solid.heightBelow(between(top, { ...rim, z: top.z }, -awayCm / (rimCm || 1)), depthCm, query);
      if (standsOut(z, awayCm)) return z;
    }
    return undefined;
  };
  const rims = solid
    .rimsBelow(top, depthCm, agent.radiusCm / 2, query)
    .filter((each) => standsOut(each.z, flatDistance(each, top)))
    .sort((a, b) => Math.round(flatDistance(a, top) - flatDistance(b, top)) || b.z - a.z);
  // The nearest rim may be the end of the gap, with nothing across from it.
  for (const rim of rims) {
    const farZ = farSideZ(rim);
    if (farZ === undefined) continue;
    // What lies between the two sides may be a face that is too steep to be a floor, and no hole.
    const faceZ = solid.heightBelow(top, depthCm, query, "anything");
    return faceZ >= Math.min(rim.z, farZ) ? faceZ : (rims[0] as Vector).z;
  }
  return floorZ;
}

/** The height at which feet rest, from `upCm` above a point to `downCm` below it. -Infinity if there is no floor. */
export function footingZ(terrain: Terrain, point: Vector, upCm: number, downCm: number, query: Query): number {
  const top = raised(point, upCm);
  const floorZ = terrain.solid.heightBelow(top, upCm + downCm, query);
  return point.z - floorZ <= terrain.agent.stepCm / 2 ? floorZ : acrossGap(terrain, top, upCm + downCm, floorZ, query);
}

/** Moves a point of the navmesh, whose height is rough, up or down to the real floor. */
export function onFloor(terrain: Terrain, point: Vector, query: Query): Vector {
  const { heightCm, radiusCm } = terrain.agent;
  let z = footingZ(terrain, point, heightCm / 2, heightCm, query);
  // The navmesh crosses small faces that are too steep to be floors.
  if (!Number.isFinite(z))
    z = terrain.solid.heightBelow(raised(point, heightCm / 2), heightCm + radiusCm, query, "anything");
  return { x: point.x, y: point.y, z: Number.isFinite(z) ? z : point.z };
}

/** The real floor at a point that a path crosses in `polygon`. */
export function onFloorOf(terrain: Terrain, polygon: number, point: Vector, query: Query): Vector {
  const spot = terrain.navmesh.column(point, ROUNDING_CM, query).find((each) => each.polygon === polygon);
  return onFloor(terrain, { x: point.x, y: point.y, z: (spot?.point ?? point).z }, query);
}

/** What a body stands on, or has jumped from. It can stand on a rim, with nothing straight below it. */
export function floorUnder(terrain: Terrain, feet: Vector, query: Query): Vector | undefined {
  const { agent, solid, probeCm } = terrain;
  const downCm = agent.jumpCm + agent.stepCm;
  let z = footingZ(terrain, feet, probeCm, downCm, query);
  if (feet.z - z > agent.stepCm) {
    const rimZ = solid.rimBelow(raised(feet, probeCm), probeCm + downCm, agent.radiusCm + 1, query);
    if (rimZ - z > agent.stepCm && rimZ >= feet.z - downCm) z = rimZ;
  }
  return Number.isFinite(z) ? { x: feet.x, y: feet.y, z } : undefined;
}

/** The walkable floors above and below a point. */
function storeysAt(terrain: Terrain, point: Vector, query: Query): Spot[] {
  const { agent, navmesh, solid, probeCm } = terrain;
  const storeys: Spot[] = [];
  for (const { point: rough, polygon } of navmesh.column(point, MARGIN_RADII * agent.radiusCm, query)) {
    if (storeys.some((storey) => Math.abs(storey.point.z - rough.z) < agent.heightCm)) continue;
    const feet = onFloor(terrain, { x: point.x, y: point.y, z: rough.z }, query);
    const isOver = flatDistance(rough, point) === 0;
    const isBeside = (): boolean =>
      Number.isFinite(footingZ(terrain, feet, 1, 1, query)) &&
      solid.isClear(raised(rough, probeCm), raised(feet, probeCm), 0, query);
    if (isOver || isBeside()) storeys.push({ point: feet, polygon });
  }
  return storeys;
}

/**
 * The ground at a position's x and y, if there is any. With a `z`, it is the floor under those feet. Otherwise it is a
 * floor that can be walked to from `near`, or failing that any floor, and of those the nearest in height.
 */
export function groundAt(terrain: Terrain, { x, y, z }: Position, near: Vector, query: Query): Vector | undefined {
  const { navmesh, solid, agent } = terrain;
  const point = { x, y, z: z ?? near.z };
  const under = z === undefined ? undefined : floorUnder(terrain, point, query);
  // There is no room to stand on the floor that a hill or a ramp was built on.
  const isCovered = ({ z: floorZ }: Vector): boolean =>
    solid.heightBelow({ x, y, z: floorZ + agent.heightCm - 1 }, agent.heightCm - agent.stepCm, query) > floorZ;
  if (under && !isCovered(under)) return under;
  const storeys = storeysAt(terrain, point, query);
  const home = storeys.length > 1 ? navmesh.nearest(near, agent.heightCm, query) : undefined;
  const reached = storeys.filter(({ polygon }) => home && navmesh.islands[polygon] === navmesh.islands[home.polygon]);
  const walkable = (reached.length > 0 ? reached : storeys).map((storey) => storey.point);
  const floors = walkable.length > 0 ? walkable : solid.floorsAt(point, query);
  return floors.sort((a, b) => distance(a, point) - distance(b, point))[0];
}
