import type { Pose } from "../game/game.js";
import type { Entity } from "./entity.js";
import type { SentFrom } from "./held-versions.js";

const NUMBERS_IN_POSE = 5;

interface TickRecord {
  readonly timeMs: number;
  readonly objects: readonly Entity[];
  /** Where each of the `objects` was before this tick. Keeping the poses would slow each garbage collection. */
  readonly before: Int32Array;
  /** What each client that was over its budget was sent, by its own object. Any other was sent all that it saw. */
  readonly paced: ReadonlyMap<Entity, SentFrom> | undefined;
}

function lastSent(object: Entity): Pose {
  if (!object.sentCell) return object.position;
  return { x: object.sentX, y: object.sentY, z: object.sentZ, yaw: object.sentYaw, animation: object.sentAnimation };
}

/** Where clients were told that objects stood, in the last few ticks. It keeps only what changed. */
export class PositionHistory {
  private readonly ticks: TickRecord[] = [];
  private paced: Map<Entity, SentFrom> | undefined;

  constructor(private readonly keepMs: number) {}

  /** Call it before this tick's `record`. */
  notePaced(viewer: Entity, sentFrom: SentFrom): void {
    this.paced ??= new Map();
    this.paced.set(viewer, sentFrom);
  }

  /** Call it before the tick's changes are marked as sent. It keeps `changed`, so the caller must not reuse that. */
  record(timeMs: number, changed: readonly Entity[]): void {
    const { ticks } = this;
    let before: Int32Array | undefined;
    while (ticks.length > 0 && (ticks[0] as TickRecord).timeMs <= timeMs - this.keepMs) before = ticks.shift()?.before;
    const needed = NUMBERS_IN_POSE * changed.length;
    if (!before || before.length < needed) before = new Int32Array(2 * needed);
    let at = 0;
    for (const object of changed) {
      const { x, y, z, yaw, animation } = lastSent(object);
      before[at++] = x;
      before[at++] = y;
      before[at++] = z;
      before[at++] = yaw;
      before[at++] = animation;
    }
    ticks.push({ timeMs, objects: changed, before, paced: this.paced });
    this.paced = undefined;
  }

  /**
   * Where `viewer`'s client had the object after the last tick at or before `timeMs`. For an object that was spawned
   * since, it is where it was spawned. `held` is where the client has it now, if that is not where it was last sent.
   */
  positionAt(object: Entity, timeMs: number, viewer: Entity | undefined, held: Pose | undefined): Pose {
    for (const tick of this.ticks) {
      if (tick.timeMs <= timeMs) continue;
      const sentFrom = viewer && tick.paced?.get(viewer);
      const from = sentFrom ? sentFrom(object) : "last tick";
      const before = from === "last tick" ? beforeShared(tick, object) : from;
      if (before) return before;
    }
    return held ?? lastSent(object);
  }
}

function beforeShared({ objects, before }: TickRecord, object: Entity): Pose | undefined {
  const index = objects.indexOf(object);
  if (index < 0) return undefined;
  const [x = 0, y = 0, z = 0, yaw = 0, animation = 0] = before.subarray(NUMBERS_IN_POSE * index);
  return { x, y, z, yaw, animation };
}
