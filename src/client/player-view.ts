import type { Events } from "./events.js";
import type { Interpolator } from "./interpolator.js";
import type { Mover } from "./mover.js";
import type { Correction, Joined, Tick } from "./protocol.js";
import { type Pose, RoomView, type ViewListener, type ViewObject } from "./view.js";

const origin: Pose = { x: 0, y: 0, z: 0, yaw: 0, animation: 0 };

/**
 * Applies the server's packets to the objects in view, the player's position and the interpolator, and emits events.
 */
export class PlayerView {
  readonly room = new RoomView();
  selfId: bigint | undefined;
  /** True from the despawn of the player's own object until its spawn, when a new room follows at once. */
  keepsBody = false;
  readonly #events: Events;
  readonly #mover: Mover;
  readonly #interpolator: Interpolator;
  /** Each move is checked against this, since reading an ID would miss the cache. */
  #self: ViewObject | undefined;
  #entered = false;
  #tickTimeMs = 0;

  readonly #listener = {
    spawn: (object: ViewObject): void => {
      if (object.id === this.selfId) this.#self = object;
      if (object === this.#self) this.#mover.spawned(object);
      this.#events.emit("spawn", object);
      if (object === this.#self) this.keepsBody = false;
    },
    despawn: (object: ViewObject): void => {
      this.#events.emit("despawn", object);
      this.#interpolator.forget(object);
    },
    move: (object: ViewObject): void => {
      this.#interpolator.moved(object, this.#tickTimeMs);
      if (object === this.#self) this.#mover.follow(object);
      this.#events.emit("move", object);
    },
    state: (object: ViewObject): void => this.#events.emit("state", object),
  } satisfies ViewListener;

  constructor(events: Events, mover: Mover, interpolator: Interpolator) {
    this.#events = events;
    this.#mover = mover;
    this.#interpolator = interpolator;
  }

  enter(seat: Joined): void {
    this.#empty(seat);
    this.#interpolator.enter(seat);
    this.#events.emit("joined", seat);
  }

  leave(): void {
    if (!this.#entered) return;
    this.#empty(undefined);
    this.#mover.endDrive();
    this.#events.emit("left", undefined);
  }

  apply(tick: Tick): void {
    this.#tickTimeMs = Number(tick.serverTimeMs);
    this.#interpolator.observe(this.#tickTimeMs);
    this.room.apply(tick, this.#listener);
    this.#events.emit("tick", tick);
  }

  correct({ posInfo, number, driven }: Correction): void {
    this.#mover.correct(posInfo ?? origin, number, driven);
  }

  #empty(next: Joined | undefined): void {
    const objects = [...this.room.objects.values()];
    this.keepsBody = this.#entered && next !== undefined;
    this.#entered = next !== undefined;
    this.#mover.reset(next);
    this.room.clear();
    for (const object of objects) this.#listener.despawn(object);
  }
}
