import { checkAtLeast } from "../game/checks.js";
import type { Bounds, PlayerWalkOptions, Pose, Position, WalkOptions, WalkOutcome } from "../game/game.js";
import { toPose } from "../game/pose.js";
import type { Journal } from "../persistence/journal.js";
import type { Entity } from "../replication/entity.js";
import type { Vector } from "../terrain/geometry.js";
import { onFloorOf } from "../terrain/ground.js";
import type { Spot } from "../terrain/navmesh.js";
import { planRoute, type Route } from "../terrain/route.js";
import { freely, type OpenDoors } from "../terrain/solid.js";
import { MAX_PATH_EFFORT, type Terrain } from "../terrain/terrain.js";
import type { RoomLoop } from "./room-loop.js";
import type { RoomTerrain } from "./room-terrain.js";
import type { Watches } from "./watches.js";

/** However rarely objects step, walks that have been stopped are dropped this often. */
const SWEEP_MS = 1000;

/** What a room may spend in one tick on planning walks. A search that passes it is paid for by the ticks after. */
const MAX_PATH_EFFORT_PER_TICK = 200_000;

export interface Walker extends Entity {
  walk: Walk | undefined;
  /** It is being pushed, or is rooted, so its walk must wait. */
  readonly isPinned: boolean;
}

/** Fractions of a centimetre are kept as whole numbers of these, since V8 keeps any other number in an object of its own. */
const PARTS_IN_CM = 4096;

type Outcome = WalkOutcome | "interrupted";

/** One object's walk to the goal at `x`, `y` and `z`. It is over once its walker no longer points to it. */
export interface Walk {
  readonly walker: Walker;
  dueMs: number;
  steppedMs: number;
  stepMs: number;
  partsPerSecond: number;
  x: number;
  y: number;
  z: number;
  /** What rounding took off the walker's position, so that slow walks lose no ground. */
  partsX: number;
  partsY: number;
  partsZ: number;
  /** Whether the walker has turned to the next point. */
  isFacing: boolean;
  /** On terrain, a goal that was given no z is on the ground. */
  goalHasHeight: boolean;
  /** On terrain. Undefined if there is no way. */
  route: Route | undefined;
  /** The doors that `route` was planned for. Undefined if it cannot be followed from where the walker is. */
  plannedFor: OpenDoors | undefined;
  /** The goal has changed since. The walker keeps to the old route until there is time to plan another. */
  isRedirected: boolean;
  endsOnMove: boolean;
  done: PlayerWalkOptions["done"];
}

/**
 * A walker's position before rounding, and what is left of its step. It is a class because V8 gives similar literals one
 * layout, so these fractions would make every pose slower.
 */
class Exact {
  x = 0;
  y = 0;
  z = 0;
  yaw = 0;
  strideCm = 0;
}

function isUnderWay(walk: Walk): boolean {
  return walk.walker.walk === walk;
}

/** Reads each part of the memory that the steps will, in a loop so short that its cache misses overlap. The result means nothing. */
function prefetch(walks: readonly Walk[]): boolean {
  let sum = 0;
  for (const { walker, y, partsZ, endsOnMove } of walks) {
    const { x, slot, sentX, sentAnimation, dirty, walk } = walker;
    sum |= y | partsZ | x | slot | sentX | sentAnimation | Number(endsOnMove === dirty) | Number(walk === undefined);
  }
  return sum > 0;
}

/** Quicker than `toPose`, which must check whatever a game gives it. */
function wholeCm(cm: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, Math.floor(cm + 0.5) | 0));
}

function wholeParts(cm: number): number {
  return Math.floor(cm * PARTS_IN_CM + 0.5) | 0;
}

/** Spends the stride on moving `at` towards a point, and returns whether it got there. On the ground, a climb is free. */
function approach(walk: Walk, at: Exact, point: Vector, by: "ground" | "air"): boolean {
  const { strideCm } = at;
  const dx = point.x - at.x;
  const dy = point.y - at.y;
  const dz = by === "air" ? point.z - at.z : 0;
  const awayCm = Math.sqrt(dx * dx + dy * dy + dz * dz);
  if (!walk.isFacing && strideCm > 0 && dx * dx + dy * dy >= 1) {
    walk.isFacing = true;
    at.yaw = Math.round((Math.atan2(dy, dx) * 180) / Math.PI);
  }
  const share = awayCm > strideCm ? strideCm / awayCm : 1;
  at.x += dx * share;
  at.y += dy * share;
  at.z += (point.z - at.z) * share;
  at.strideCm -= awayCm;
  return awayCm <= strideCm;
}

/** Steps a room's walking objects in its tick. */
export class Walks {
  /** Undefined until this tick's `prefetch`. V8 removes reads whose result nothing uses. */
  private prefetched: boolean | undefined;
  private readonly all: Walk[] = [];
  /** Those that need a route, in the order that they came to need it. */
  private readonly unplanned = new Set<Walk>();
  private effortLeft = MAX_PATH_EFFORT_PER_TICK;
  /** Each step reuses these two, so that it leaves no garbage. */
  private readonly at = new Exact();
  private readonly pose: Record<keyof Pose, number> = { x: 0, y: 0, z: 0, yaw: 0, animation: 0 };
  /** No walk has a step before this. */
  private dueMs = 0;

  constructor(
    private readonly loop: RoomLoop,
    private readonly watches: Watches,
    private readonly terrain: RoomTerrain,
    private readonly bounds: Bounds,
    private readonly journal: Journal,
  ) {}

  get hasWork(): boolean {
    return this.all.length > 0;
  }

  /** A new goal keeps the old walk's pace, so that an object that is redirected every tick still moves. */
  start(walker: Walker, position: Position, cmPerSecond: number, options: WalkOptions | PlayerWalkOptions): void {
    const { stepMs = 0, endsOnMove = false, done } = options as Pick<WalkOptions, "stepMs"> & PlayerWalkOptions;
    checkAtLeast("speedCmPerSecond", cmPerSecond, 0);
    checkAtLeast("stepMs", stepMs, 0);
    const { x, y, z } = toPose(position, walker, this.bounds);
    // A chase redirects many walks just before they step.
    if (this.loop.nowMs >= this.dueMs) this.prefetched ??= prefetch(this.all);
    const walk = walker.walk ?? this.add(walker, stepMs);
    const goalHasHeight = position.z !== undefined;
    this.journal.defer(() => {
      if (stepMs !== walk.stepMs) walk.dueMs = walk.steppedMs + stepMs;
      walk.isRedirected ||=
        x !== walk.x || y !== walk.y || goalHasHeight !== walk.goalHasHeight || (goalHasHeight && z !== walk.z);
      // A chase redirects its walk at every step, so the walk is changed in place.
      walk.x = x;
      walk.y = y;
      walk.z = z;
      walk.goalHasHeight = goalHasHeight;
      walk.partsPerSecond = Math.round(cmPerSecond * PARTS_IN_CM);
      walk.stepMs = stepMs;
      walk.endsOnMove = endsOnMove;
      if (walk.done !== done) walk.done = done;
      walk.isFacing = false;
      if (walk.dueMs < this.dueMs) this.dueMs = walk.dueMs;
    });
  }

  stop(walker: Walker): void {
    const { walk } = walker;
    if (!walk) return;
    walker.walk = undefined;
    this.journal.onUndo(() => {
      walker.walk = walk;
    });
  }

  finish({ walker, done }: Walk, outcome: Outcome): void {
    walker.walk = undefined;
    if (done) this.loop.guard(() => done(outcome));
  }

  step(): void {
    const { loop } = this;
    const { nowMs } = loop;
    const { shared } = this.terrain;
    this.effortLeft = Math.min(this.effortLeft, 0) + MAX_PATH_EFFORT_PER_TICK;
    if (nowMs < this.dueMs && this.unplanned.size === 0) return;
    const { all } = this;
    this.dueMs = nowMs + SWEEP_MS;
    this.prefetched ??= prefetch(all);
    if (shared) this.plan(shared, nowMs);
    // A walk that a `done` starts waits for the next tick, or one that always starts another would never end this.
    const started = all.length;
    let kept = 0;
    for (let index = 0; index < all.length; index++) {
      const walk = all[index] as Walk;
      if (index < started && walk.dueMs <= nowMs && isUnderWay(walk) && !loop.ending) this.advance(walk, nowMs);
      if (!isUnderWay(walk)) continue;
      if (kept++ < index) all[kept - 1] = walk;
      if (walk.dueMs < this.dueMs) this.dueMs = walk.dueMs;
    }
    all.length = kept;
    this.prefetched = undefined;
  }

  private add(walker: Walker, stepMs: number): Walk {
    const { nowMs } = this.loop;
    walker.walk = {
      walker,
      dueMs: nowMs + stepMs,
      steppedMs: nowMs,
      stepMs,
      partsPerSecond: 0,
      x: 0,
      y: 0,
      z: 0,
      partsX: 0,
      partsY: 0,
      partsZ: 0,
      isFacing: false,
      goalHasHeight: false,
      route: undefined,
      plannedFor: undefined,
      isRedirected: false,
      endsOnMove: false,
      done: undefined,
    };
    this.all.push(walker.walk);
    this.journal.onUndo(() => this.stop(walker));
    this.loop.wake();
    return walker.walk;
  }

  private plan(terrain: Terrain, nowMs: number): void {
    const { open } = this.terrain;
    for (const walk of this.all)
      if (walk.dueMs <= nowMs && (walk.isRedirected || walk.plannedFor !== open)) this.unplanned.add(walk);
    for (const walk of this.unplanned) {
      if (this.effortLeft <= 0) return;
      this.unplanned.delete(walk);
      if (!isUnderWay(walk) || walk.walker.isPinned) continue;
      const { x, y, z, goalHasHeight } = walk;
      const query = { open, left: MAX_PATH_EFFORT };
      walk.route = planRoute(terrain, { ...this.exactPlaceOf(walk) }, goalHasHeight ? { x, y, z } : { x, y }, query);
      walk.plannedFor = open;
      walk.isRedirected = walk.isFacing = false;
      this.effortLeft -= MAX_PATH_EFFORT - query.left;
    }
  }

  private exactPlaceOf(walk: Walk): Exact {
    const { at } = this;
    const { walker } = walk;
    at.x = walker.x + walk.partsX / PARTS_IN_CM;
    at.y = walker.y + walk.partsY / PARTS_IN_CM;
    at.z = walker.z + walk.partsZ / PARTS_IN_CM;
    at.yaw = walker.yaw;
    return at;
  }

  private advance(walk: Walk, nowMs: number): void {
    const { shared, open } = this.terrain;
    const { walker, stepMs, route } = walk;
    this.at.strideCm = (walk.partsPerSecond * (nowMs - walk.steppedMs)) / (1000 * PARTS_IN_CM);
    walk.steppedMs = nowMs;
    // Steps keep to their period, and any that a stall has missed are skipped.
    walk.dueMs = walk.dueMs + stepMs > nowMs ? walk.dueMs + stepMs : nowMs + stepMs;
    if (walker.isPinned) {
      walk.plannedFor = undefined;
    } else if (!shared) {
      const at = this.exactPlaceOf(walk);
      const hasArrived = approach(walk, at, walk, "air");
      this.place(walk, at);
      if (hasArrived) this.finish(walk, "arrived");
    } else if (walk.plannedFor === open) {
      const isOver = !route || this.follow(shared, walk, route.ahead);
      if (isOver && !walk.isRedirected) this.finish(walk, route?.arrives ? "arrived" : "blocked");
    }
  }

  /** Returns whether the walker has reached the end. Its speed is over the ground as seen from above, as a player's is. */
  private follow(terrain: Terrain, walk: Walk, ahead: Spot[]): boolean {
    const at = this.exactPlaceOf(walk);
    for (; ahead.length > 0; ahead.pop(), walk.isFacing = false) {
      const { point, polygon } = ahead.at(-1) as Spot;
      const isReached = approach(walk, at, point, "ground");
      // Only a watch needs to know of the corners between two steps.
      if (!isReached || ahead.length === 1 || this.watches.size > 0) {
        const rounded = { x: Math.round(at.x), y: Math.round(at.y), z: at.z };
        at.z = onFloorOf(terrain, polygon, rounded, freely(this.terrain.open)).z;
        this.place(walk, at);
      }
      if (!isReached) return false;
    }
    return true;
  }

  private place(walk: Walk, at: Exact): void {
    const { walker } = walk;
    const { pose } = this;
    const { min, max } = this.bounds;
    pose.x = wholeCm(at.x, min.x, max.x);
    pose.y = wholeCm(at.y, min.y, max.y);
    pose.z = wholeCm(at.z, min.z, max.z);
    pose.yaw = at.yaw | 0;
    pose.animation = walker.animation;
    walk.partsX = wholeParts(at.x - pose.x);
    walk.partsY = wholeParts(at.y - pose.y);
    walk.partsZ = wholeParts(at.z - pose.z);
    if (walker.x !== pose.x || walker.y !== pose.y || walker.z !== pose.z || walker.yaw !== pose.yaw)
      this.watches.move(walker, pose);
  }
}
