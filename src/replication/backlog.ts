import type { Pose } from "../game/game.js";
import { varintBytes, zigzag } from "../transport/wire.js";
import type { Entity } from "./entity.js";
import { COLUMNS } from "./scratch.js";
import { encodeState } from "./tick-encoder.js";

/** However small the budget, the far turns go round in this time. So no change waits for a minute. */
const LONGEST_LAP_MS = 50_000;

/** A snapshot of an object is the five numbers of its pose, and then a count of its changes of state. */
const STATE_COUNT = 5;
const SNAPSHOT_NUMBERS = 6;

// A row is a value for each column, then its flags, then the version that it starts from.
export const FLAGS = COLUMNS;
const FROM = COLUMNS + 1;
const ROW_NUMBERS = COLUMNS + 2;

/** An object keeps its row from version 0, its last step, and whichever other was last asked for. */
const ROWS_KEPT = 3;

/** The flags have a bit for each column that is not zero, then this one, and then the row's size. */
export const HAS_STATE = 1 << COLUMNS;
const SIZE_SHIFT = COLUMNS + 1;

/** An object that has changed since it was last sent to everyone. */
export interface Waiting {
  readonly object: Entity;
  /** One for each version before the latest. */
  readonly snapshots: number[];
}

export function poseAt({ snapshots }: Waiting, version: number): Pose {
  const at = version * SNAPSHOT_NUMBERS;
  const [x = 0, y = 0, z = 0, yaw = 0, animation = 0] = snapshots.slice(at, at + STATE_COUNT);
  return { x, y, z, yaw, animation };
}

/**
 * The changes that clients over their budget have yet to get. Far turns go round the slots, and each sends one object
 * to everyone. That makes it version 0, so only the versions since an object's last turn need to be kept.
 */
export class Backlog {
  waitingCount = 0;

  // By slot. Every frame reads these, and flat arrays stay in the processor's cache.
  readonly waiting: (Waiting | undefined)[] = [];
  /** The object's version, which is 0 unless it is waiting. */
  latest = new Uint16Array(0);
  /** 1 if some client may have the latest version. If none has, the next change replaces it. */
  delivered = new Uint8Array(0);
  /** The encoded state, if that has changed. */
  readonly states: (Uint8Array | undefined)[] = [];
  /** `ROWS_KEPT` rows, each written when it is first asked for. */
  rows = new Int32Array(0);
  /** The latest version, in the form of a snapshot. */
  private current = new Int32Array(0);

  /** The slots that have their far turn in this tick. */
  turns: number[] = [];
  turnBytes = 0;
  private lastTurn = -1;
  /** What a large turn has overdrawn is taken from the next ticks. */
  private overdrawnBytes = 0;
  /** How many slots the turns must pass to keep to the longest lap. */
  private overdueSlots = 0;

  reserve(slots: number): void {
    if (slots <= this.latest.length) return;
    this.latest = filled(new Uint16Array(2 * slots), this.latest);
    this.delivered = filled(new Uint8Array(2 * slots), this.delivered);
    this.current = filled(new Int32Array(2 * slots * SNAPSHOT_NUMBERS), this.current);
    this.rows = filled(new Int32Array(2 * slots * ROWS_KEPT * ROW_NUMBERS), this.rows);
    // An array with a long gap would turn into a slow dictionary.
    for (const list of [this.waiting, this.states]) while (list.length < 2 * slots) list.push(undefined);
  }

  /** Call it before the change is marked as sent. */
  add(object: Entity): void {
    const { current, latest, rows } = this;
    const { slot } = object;
    const at = slot * SNAPSHOT_NUMBERS;
    const stateCount = current[at + STATE_COUNT] as number;
    if (latest[slot] === 0) {
      this.waiting[slot] = { object, snapshots: [] };
      this.waitingCount++;
    }
    if (latest[slot] === 0 || this.delivered[slot]) {
      const { sentX, sentY, sentZ, sentYaw, sentAnimation } = object;
      this.waiting[slot]?.snapshots.push(sentX | 0, sentY | 0, sentZ | 0, sentYaw | 0, sentAnimation | 0, stateCount);
      (latest[slot] as number)++;
    }
    this.delivered[slot] = 0;
    for (let kept = 0; kept < ROWS_KEPT; kept++) rows[(slot * ROWS_KEPT + kept) * ROW_NUMBERS + FROM] = -1;
    current[at] = object.x;
    current[at + 1] = object.y;
    current[at + 2] = object.z;
    current[at + 3] = object.yaw;
    current[at + 4] = object.animation;
    if (object.stateBytes === object.sentStateBytes) return;
    current[at + STATE_COUNT] = stateCount + 1;
    this.states[slot] = encodeState(object);
  }

  remove(slot: number): void {
    if (this.latest[slot] === 0) return;
    this.latest[slot] = 0;
    this.waiting[slot] = this.states[slot] = undefined;
    this.waitingCount--;
  }

  /** Gives this tick's far turns to as many objects as `allowedBytes` pays for. */
  giveTurns(allowedBytes: number, slotCount: number, tickMs: number): void {
    const bytes = allowedBytes - this.overdrawnBytes;
    this.turns = [];
    this.turnBytes = 0;
    this.overdueSlots += (slotCount * tickMs) / LONGEST_LAP_MS;
    for (let left = slotCount; left > 0 && (this.turnBytes < bytes || this.overdueSlots >= 1); left--) {
      const slot = (this.lastTurn + 1) % slotCount;
      this.lastTurn = slot;
      this.overdueSlots = Math.max(0, this.overdueSlots - 1);
      if (this.latest[slot] === 0) continue;
      this.turns.push(slot);
      this.turnBytes += this.sizeOf(this.row(slot, 0));
    }
    this.overdrawnBytes = Math.max(0, this.turnBytes - bytes);
  }

  /** Where in `rows` the change from that version to the latest is. Valid until the next call for this slot. */
  row(slot: number, from: number): number {
    const kept = +(from !== 0) << +(from + 1 !== this.latest[slot]);
    const row = (slot * ROWS_KEPT + kept) * ROW_NUMBERS;
    if (this.rows[row + FROM] !== from) this.writeRow(row, slot, from);
    return row;
  }

  /** In bytes, with its state and without its zeros. */
  sizeOf(row: number): number {
    return (this.rows[row + FLAGS] as number) >> SIZE_SHIFT;
  }

  private writeRow(row: number, slot: number, from: number): void {
    const { rows, current } = this;
    const { snapshots } = this.waiting[slot] as Waiting;
    const before = from * SNAPSHOT_NUMBERS;
    const now = slot * SNAPSHOT_NUMBERS;
    let flags = 0;
    for (let part = 0; part < STATE_COUNT; part++) {
      const value = zigzag((current[now + part] as number) - (snapshots[before + part] as number));
      rows[row + 1 + part] = value;
      flags += (+(value !== 0) << (1 + part)) + (bytesUnlessZero(value) << SIZE_SHIFT);
    }
    if (flags !== 0) flags += 1 + (varintBytes(slot) << SIZE_SHIFT);
    if (current[now + STATE_COUNT] !== snapshots[before + STATE_COUNT])
      flags += HAS_STATE + ((this.states[slot] as Uint8Array).length << SIZE_SHIFT);
    rows[row] = slot;
    rows[row + FLAGS] = flags;
    rows[row + FROM] = from;
    this.delivered[slot] = 1;
  }
}

/** A varint has seven bits in each byte. Counting them this way needs no branch. */
function bytesUnlessZero(value: number): number {
  return ((38 - Math.clz32(value)) / 7) | 0;
}

function filled<Numbers extends { set(numbers: ArrayLike<number>): void }>(
  larger: Numbers,
  numbers: ArrayLike<number>,
): Numbers {
  larger.set(numbers);
  return larger;
}
