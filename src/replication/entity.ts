import type { Pose } from "../game/game.js";
import type { Focus } from "./focus.js";
import type { Cell } from "./grid.js";
import type { Changes } from "./scratch.js";
import type { Viewer } from "./viewer.js";

const NO_STATE = new Uint8Array();

/** Anything that clients see. It remembers what they last heard of it, so that a tick can carry the difference. */
export class Entity {
  // Plain numbers, since an object for each step would cost a cache miss to read and work for the garbage collector.
  x = 0;
  y = 0;
  z = 0;
  yaw = 0;
  animation = 0;
  slot = 0;
  /** Undefined while it is not in the scene. */
  cell: Cell<Entity> | undefined;
  /** Its place in the scene's `SpatialIndex`, if the scene has one. */
  square: number | undefined;
  stateBytes: Uint8Array = NO_STATE;
  /** The client that sees from here, if any. */
  viewer: Viewer | undefined;
  focus: Focus | undefined;
  /** Set once it has a visibility rule, and until the end of the tick in which it loses it. */
  restriction: { readonly rule: ((viewer: Entity) => boolean) | undefined } | undefined;

  // What clients were sent in the last tick.
  sentX = 0;
  sentY = 0;
  sentZ = 0;
  sentYaw = 0;
  sentAnimation = 0;
  sentCell: Cell<Entity> | undefined;
  sentStateBytes: Uint8Array = NO_STATE;

  dirty = false;
  /** This tick's changes, encoded apart from its cell's because it has crossed from another cell. */
  changes: Changes | undefined;
  /** Its encoded `ObjectInfo` without the position, good until its state changes. */
  spawnPrefix: Uint8Array | undefined;
  /** Its encoded spawn, good until it changes. */
  spawnBytes: Uint8Array | undefined;
  despawnBytes: Uint8Array | undefined;

  constructor(
    readonly id: bigint,
    readonly type: number,
    readonly name: string,
  ) {}

  get position(): Pose {
    return { x: this.x, y: this.y, z: this.z, yaw: this.yaw, animation: this.animation };
  }

  /** Whether any part of its pose has changed in this tick. */
  get hasMoved(): boolean {
    const hasTurned = this.yaw !== this.sentYaw || this.animation !== this.sentAnimation;
    return this.x !== this.sentX || this.y !== this.sentY || this.z !== this.sentZ || hasTurned;
  }

  get hasChanged(): boolean {
    return this.hasMoved || this.stateBytes !== this.sentStateBytes;
  }

  place({ x, y, z, yaw, animation }: Pose): void {
    this.x = x;
    this.y = y;
    this.z = z;
    this.yaw = yaw;
    this.animation = animation;
  }

  markSent(): void {
    this.dirty = false;
    this.changes = undefined;
    this.sentX = this.x;
    this.sentY = this.y;
    this.sentZ = this.z;
    this.sentYaw = this.yaw;
    this.sentAnimation = this.animation;
    // Storing a reference costs more than comparing it, since V8 tells the garbage collector.
    if (this.sentStateBytes !== this.stateBytes) this.sentStateBytes = this.stateBytes;
    if (this.sentCell !== this.cell) this.sentCell = this.cell;
  }
}
