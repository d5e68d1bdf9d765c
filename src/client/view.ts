import type { ObjectInfo, ObjectType, Tick } from "../gen/zoneline/v1/world_pb.js";

/** Centimetres (X forward, Y right, Z up), degrees, and the game's own animation state. */
export interface Pose {
  x: number;
  y: number;
  z: number;
  yaw: number;
  animation: number;
}

/** A player, monster or anything else in the room. The view updates it in place. */
export interface ViewObject extends Pose {
  readonly id: bigint;
  readonly type: ObjectType;
  readonly name: string;
  /** The game's own state message, encoded. */
  state: Uint8Array;
}

/** Called for each change, just after the view has made it. */
export interface ViewListener {
  despawn?(object: ViewObject): void;
  spawn?(object: ViewObject): void;
  move?(object: ViewObject): void;
  state?(object: ViewObject): void;
}

const ZERO: Pose = { x: 0, y: 0, z: 0, yaw: 0, animation: 0 };

/** Stores such as Redux's freeze or copy a plain object, and leave an instance of a class for the view to update. */
class LiveObject implements ViewObject {
  // Declared here, so that they are stored inside the object. That spares each move a cache miss.
  readonly id: bigint;
  readonly type: ObjectType;
  readonly name: string;
  x: number;
  y: number;
  z: number;
  yaw: number;
  animation: number;
  state: Uint8Array;

  constructor({ objectId, objectType, name, posInfo, state }: ObjectInfo) {
    const { x = 0, y = 0, z = 0, yaw = 0, animation = 0 } = posInfo ?? {};
    this.id = objectId;
    this.type = objectType;
    this.name = name;
    this.x = x;
    this.y = y;
    this.z = z;
    this.yaw = yaw;
    this.animation = animation;
    this.state = state;
  }
}

/** What a client can see of its room, rebuilt from ticks. */
export class RoomView {
  readonly #byId = new Map<bigint, ViewObject>();
  readonly #bySlot: (ViewObject | undefined)[] = [];
  readonly #slots = new Map<bigint, number>();

  get objects(): ReadonlyMap<bigint, ViewObject> {
    return this.#byId;
  }

  /** Throws on a tick that does not fit the view, since every later tick would build on the mistake. */
  apply(tick: Tick, listener?: ViewListener): void {
    for (const id of tick.despawns) {
      const object = this.#despawn(id);
      listener?.despawn?.(object);
    }
    for (const info of tick.spawns) {
      const object = this.#spawn(info);
      listener?.spawn?.(object);
    }
    tick.slots.forEach((slot, row) => {
      const object = this.#inSlot(slot);
      const from = row < tick.absoluteRows ? (tick.origin ?? ZERO) : object;
      // The server's differences wrap at 32 bits, so the sum must wrap too.
      const x = (from.x + (tick.dx[row] ?? 0)) | 0;
      const y = (from.y + (tick.dy[row] ?? 0)) | 0;
      const z = (from.z + (tick.dz[row] ?? 0)) | 0;
      const yaw = from.yaw + (tick.dyaw[row] ?? 0);
      const animation = from.animation + (tick.danimation[row] ?? 0);
      // In a crowd, a tick may repeat what this client already has.
      if (x === object.x && y === object.y && z === object.z && yaw === object.yaw && animation === object.animation)
        return;
      object.x = x;
      object.y = y;
      object.z = z;
      object.yaw = yaw;
      object.animation = animation;
      listener?.move?.(object);
    });
    for (const { slot, state } of tick.states) {
      const object = this.#inSlot(slot);
      if (state.length === object.state.length && state.every((byte, index) => byte === object.state[index])) continue;
      object.state = state;
      listener?.state?.(object);
    }
  }

  clear(): void {
    this.#byId.clear();
    this.#bySlot.length = 0;
    this.#slots.clear();
  }

  #spawn(info: ObjectInfo): ViewObject {
    const { objectId: id, slot } = info;
    if (this.#byId.has(id)) throw new Error(`A tick spawns object ${id}, which is already in view`);
    if (this.#bySlot[slot]) throw new Error(`A tick spawns object ${id} in slot ${slot}, which is taken`);
    const object = new LiveObject(info);
    this.#byId.set(id, object);
    this.#bySlot[slot] = object;
    this.#slots.set(id, slot);
    return object;
  }

  #despawn(id: bigint): ViewObject {
    const slot = this.#slots.get(id);
    if (slot === undefined) throw new Error(`A tick despawns object ${id}, which is not in view`);
    const object = this.#inSlot(slot);
    this.#byId.delete(id);
    this.#bySlot[slot] = undefined;
    this.#slots.delete(id);
    return object;
  }

  #inSlot(slot: number): ViewObject {
    const object = this.#bySlot[slot];
    if (!object) throw new Error(`A tick changes slot ${slot}, which is empty`);
    return object;
  }
}
