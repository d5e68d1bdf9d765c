import type { Cancel, Clock, Pose, ViewObject, ZoneClient } from "../../client/index.js";

export interface Gait {
  speedCmPerSecond: number;
  movesPerSecond: number;
  /** How far from the spawn point a walk may lead. */
  roamCm: number;
}

interface Point {
  x: number;
  y: number;
}

/** Bots walk below the top speed, so that rounding or uneven arrival does not get a move rejected. */
const shareOfTopSpeed = 0.95;
const jitterShare = 0.1;
const maxUnechoedMoves = 256;

/**
 * Walks a client while it is in a room, and reports how long each move takes to come back in a tick. It uses no Node
 * API, because k6 runs it too.
 */
export class Walker {
  readonly #client: ZoneClient;
  readonly #gait: Gait;
  readonly #clock: Clock;
  readonly #listeners: Cancel[];
  #unechoed: (Point & { sentAtMs: number })[] = [];
  #self: ViewObject | undefined;
  #home: (Point & { level: number | undefined }) | undefined;
  /** A goal that `wander` picked has no `end`. */
  #goal: (Point & { end?: (arrived: boolean) => void }) | undefined;
  #wandering = false;
  #steppedAtMs: number;
  #cancelStep: Cancel;

  constructor(client: ZoneClient, gait: Gait, clock: Clock, echoed: (latencyMs: number) => void) {
    this.#client = client;
    this.#gait = gait;
    this.#clock = clock;
    this.#steppedAtMs = clock.now();
    this.#cancelStep = clock.after((Math.random() * 1000) / gait.movesPerSecond, () => this.#step());
    this.#listeners = [
      client.on("spawn", (object) => {
        if (object.id !== client.id) return;
        this.#self = object;
        this.#displaced();
        // A resume or a merge respawns the player where they stood, which must not move the centre of the walk.
        const level = client.seat?.levelType;
        if (this.#home?.level !== level) this.#home = { x: object.x, y: object.y, level };
      }),
      client.on("left", () => {
        this.#home = undefined;
      }),
      client.on("correction", () => this.#displaced()),
      client.on("tick", () => {
        // A tick shows only the last move that it applied, which also acknowledges the earlier ones.
        const last = this.#unechoed.findIndex((move) => isAt(this.#self, move));
        if (last >= 0) for (const { sentAtMs } of this.#unechoed.splice(0, last + 1)) echoed(clock.now() - sentAtMs);
      }),
    ];
  }

  /** Walks between random points near the spawn point, until the next `walkTo`. */
  wander(): void {
    if (!this.#wandering) this.#endWalk(false);
    this.#wandering = true;
  }

  /** Gives true once the server shows the player there, and false if anything else ends the walk. */
  walkTo({ x, y }: Point): Promise<boolean> {
    if (!Number.isFinite(x) || !Number.isFinite(y)) throw new RangeError(`Cannot walk to x ${x}, y ${y}`);
    this.#endWalk(false);
    this.#wandering = false;
    return new Promise((end) => {
      this.#goal = { x: Math.round(x), y: Math.round(y), end };
    });
  }

  stop(): void {
    this.#cancelStep();
    for (const cancel of this.#listeners) cancel();
  }

  #step(): void {
    const periodMs = 1000 / this.#gait.movesPerSecond;
    this.#cancelStep = this.#clock.after(periodMs * (1 + jitterShare * (2 * Math.random() - 1)), () => this.#step());
    const nowMs = this.#clock.now();
    // Cap the step: after a stall of this process, one long move would break the server's speed limit.
    const elapsedMs = Math.min(nowMs - this.#steppedAtMs, 2 * periodMs);
    this.#steppedAtMs = nowMs;
    const { position, seat } = this.#client;
    if (!position || !seat || !this.#home) {
      this.#endWalk(false);
      return;
    }

    if (this.#wandering && (!this.#goal || isAt(position, this.#goal)))
      this.#goal = pointNear(this.#home, this.#gait.roamCm);
    else if (this.#goal && isAt(position, this.#goal) && isAt(this.#self, this.#goal)) this.#endWalk(true);
    if (!this.#goal) return;

    const speed = Math.min(this.#gait.speedCmPerSecond, seat.topSpeedCmPerSecond * shareOfTopSpeed);
    const next = towards(position, this.#goal, (speed * elapsedMs) / 1000);
    if (!this.#client.move(next) || isAt(position, next)) return;
    if (this.#unechoed.push({ x: next.x, y: next.y, sentAtMs: nowMs }) > maxUnechoedMoves) this.#unechoed.shift();
  }

  #displaced(): void {
    this.#unechoed = [];
    this.#endWalk(false);
  }

  #endWalk(arrived: boolean): void {
    this.#goal?.end?.(arrived);
    this.#goal = undefined;
  }
}

function isAt(object: Point | undefined, { x, y }: Point): boolean {
  return object?.x === x && object.y === y;
}

function pointNear(centre: Point, radiusCm: number): Point {
  const angle = Math.random() * 2 * Math.PI;
  const distance = Math.sqrt(Math.random()) * radiusCm;
  return { x: centre.x + Math.trunc(Math.cos(angle) * distance), y: centre.y + Math.trunc(Math.sin(angle) * distance) };
}

function towards(from: Point, to: Point, strideCm: number): Pick<Pose, "x" | "y" | "yaw"> {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const share = Math.min(1, strideCm / (Math.hypot(dx, dy) || 1));
  const yaw = (Math.atan2(dy, dx) * 180) / Math.PI;
  return { x: Math.round(from.x + dx * share), y: Math.round(from.y + dy * share), yaw };
}
