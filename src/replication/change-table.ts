import type { Pose } from "../game/game.js";
import { StateChangeSchema, TickSchema } from "../gen/zoneline/v1/world_pb.js";
import {
  MAX_VARINT_BYTES,
  tagOf,
  varintBytes,
  writeBytes,
  writeTagged,
  writeVarint,
  zigzag,
} from "../transport/wire.js";
import { grown } from "./grown.js";
import { type Changes, COLUMNS, copyWords, OVERRUN_BYTES, type Scratch } from "./scratch.js";

// Moves and states are nearly all that a server sends, so they are written directly. A test compares the bytes with protobuf-es's.

export interface Changed extends Pose {
  readonly slot: number;
  readonly sentX: number;
  readonly sentY: number;
  readonly sentZ: number;
  readonly sentYaw: number;
  readonly sentAnimation: number;
  readonly stateBytes: Uint8Array;
  readonly sentStateBytes: Uint8Array;
}

// An entry starts with the five parts of a pose. These are where its other numbers are.
const HAS_ROW = 5;
const STATE_START = 6;
const STATE_BYTES = 7;
const ENTRY_NUMBERS = 8;

const STATES_TAG = tagOf(TickSchema.field.states);
const SLOT_TAG = tagOf(StateChangeSchema.field.slot);
const STATE_TAG = tagOf(StateChangeSchema.field.state);

/**
 * A row and a state for each slot, which last until they are set again. They are in flat arrays, so that any group of
 * them is quick to encode.
 */
export class ChangeTable {
  private numbers = new Int32Array(0);
  private states = new Uint8Array(0);
  private statesView = new DataView(this.states.buffer);
  /** It counts states that have been replaced, until `clearStates`. */
  heldStateBytes = 0;

  /** Each slot's state must be set again before it is next encoded. */
  clearStates(): void {
    this.heldStateBytes = 0;
  }

  /** What has changed of the object in this tick. */
  setStep(object: Changed): void {
    const { slot, x, y, z, yaw, animation, sentX, sentY, sentZ, sentYaw, sentAnimation, stateBytes } = object;
    this.setRow(slot, x - sentX, y - sentY, z - sentZ, yaw - sentYaw, animation - sentAnimation);
    this.setState(slot, stateBytes === object.sentStateBytes ? undefined : stateBytes);
  }

  /** The way to the object from a pose. It has no row if it is there. */
  setDifference({ slot, x, y, z, yaw, animation, stateBytes }: Changed, from: Pose, withState: boolean): void {
    this.setRow(slot, x - from.x, y - from.y, z - from.z, yaw - from.yaw, animation - from.animation);
    this.setState(slot, withState ? stateBytes : undefined);
  }

  /** Where the object is. The slot keeps its state. */
  setPose({ slot, x, y, z, yaw, animation }: Changed, hasRow: boolean): void {
    this.setRow(slot, x, y, z, yaw, animation);
    this.numbers[slot * ENTRY_NUMBERS + HAS_ROW] = +hasRow;
  }

  /** Call it after the slot's row is set. It is kept as one of a tick's `states`. */
  setState(slot: number, state: Uint8Array | undefined): void {
    this.numbers[slot * ENTRY_NUMBERS + STATE_BYTES] = 0;
    if (!state) return;
    const { length } = state;
    const bodyBytes = (slot && 1 + varintBytes(slot)) + (length && 1 + varintBytes(length) + length);
    let at = this.placeState(slot, 1 + varintBytes(bodyBytes) + bodyBytes);
    at = writeTagged(this.states, at, STATES_TAG, bodyBytes);
    if (slot > 0) at = writeTagged(this.states, at, SLOT_TAG, slot);
    if (length > 0) writeBytes(this.states, writeTagged(this.states, at, STATE_TAG, length), state);
  }

  /** What the slot's state adds to a tick. */
  stateBytesOf(slot: number): number {
    return this.numbers[slot * ENTRY_NUMBERS + STATE_BYTES] as number;
  }

  /**
   * The rows are measured from `origin`. Undefined if none of the slots has a row or a state. All the columns are
   * written at once, far enough apart.
   */
  encode(slots: readonly number[], origin: Pose, scratch: Scratch): Changes | undefined {
    const spacing = slots.length * MAX_VARINT_BYTES;
    scratch.makeRoom(COLUMNS * spacing + this.heldStateBytes);
    const { numbers } = this;
    const { bytes, end: start } = scratch;
    const x = origin.x | 0;
    const y = origin.y | 0;
    const z = origin.z | 0;
    const yaw = origin.yaw | 0;
    const animation = origin.animation | 0;
    let slotAt = start | 0;
    let xAt = (start + spacing) | 0;
    let yAt = (start + 2 * spacing) | 0;
    let zAt = (start + 3 * spacing) | 0;
    let yawAt = (start + 4 * spacing) | 0;
    let animationAt = (start + 5 * spacing) | 0;
    let columns = 0;
    let rows = 0;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index] as number;
      const at = (slot * ENTRY_NUMBERS) | 0;
      if (numbers[(at + HAS_ROW) | 0] === 0) continue;
      const dx = ((numbers[at] as number) - x) | 0;
      const dy = ((numbers[(at + 1) | 0] as number) - y) | 0;
      const dz = ((numbers[(at + 2) | 0] as number) - z) | 0;
      const dyaw = ((numbers[(at + 3) | 0] as number) - yaw) | 0;
      const danimation = ((numbers[(at + 4) | 0] as number) - animation) | 0;
      columns |=
        1 |
        (+(dx !== 0) << 1) |
        (+(dy !== 0) << 2) |
        (+(dz !== 0) << 3) |
        (+(dyaw !== 0) << 4) |
        (+(danimation !== 0) << 5);
      rows = (rows + 1) | 0;
      slotAt = write(bytes, slotAt, slot);
      xAt = write(bytes, xAt, zigzag(dx));
      yAt = write(bytes, yAt, zigzag(dy));
      zAt = write(bytes, zAt, zigzag(dz));
      yawAt = write(bytes, yawAt, zigzag(dyaw));
      animationAt = write(bytes, animationAt, zigzag(danimation));
    }
    const stateAt = this.copyStates(slots, scratch.view, start + 6 * spacing);
    if (rows === 0 && stateAt === start + 6 * spacing) return undefined;
    scratch.addStretch(start, slotAt);
    scratch.addStretch(start + spacing, xAt);
    scratch.addStretch(start + 2 * spacing, yAt);
    scratch.addStretch(start + 3 * spacing, zAt);
    scratch.addStretch(start + 4 * spacing, yawAt);
    scratch.addStretch(start + 5 * spacing, animationAt);
    scratch.addStretch(start + 6 * spacing, stateAt);
    return scratch.group(columns, rows);
  }

  private copyStates(slots: readonly number[], into: DataView, start: number): number {
    const { numbers, statesView } = this;
    let end = start;
    for (let index = 0; index < slots.length; index++) {
      const at = ((slots[index] as number) * ENTRY_NUMBERS) | 0;
      const length = numbers[(at + STATE_BYTES) | 0] as number;
      if (length > 0) end = copyWords(statesView, numbers[(at + STATE_START) | 0] as number, length, into, end);
    }
    return end;
  }

  private setRow(slot: number, dx: number, dy: number, dz: number, dyaw: number, danimation: number): void {
    const at = slot * ENTRY_NUMBERS;
    if (at >= this.numbers.length) this.numbers = grown(this.numbers, new Int32Array(2 * (at + ENTRY_NUMBERS)));
    const { numbers } = this;
    numbers[at] = dx;
    numbers[at + 1] = dy;
    numbers[at + 2] = dz;
    numbers[at + 3] = dyaw;
    numbers[at + 4] = danimation;
    numbers[at + HAS_ROW] = dx | dy | dz | dyaw | danimation;
  }

  /** Returns where the state goes. */
  private placeState(slot: number, bytes: number): number {
    const start = this.heldStateBytes;
    this.heldStateBytes += bytes;
    if (this.heldStateBytes + OVERRUN_BYTES > this.states.length) {
      this.states = grown(this.states, new Uint8Array(2 * (this.heldStateBytes + OVERRUN_BYTES)));
      this.statesView = new DataView(this.states.buffer);
    }
    this.numbers[slot * ENTRY_NUMBERS + STATE_START] = start;
    this.numbers[slot * ENTRY_NUMBERS + STATE_BYTES] = bytes;
    return start;
  }
}

/** Writes a varint of up to 32 bits, and may overwrite the byte after it. */
function write(bytes: Uint8Array, at: number, value: number): number {
  if (value >>> 14 !== 0) return writeVarint(bytes, at, value);
  // Whether it takes one byte or two cannot be predicted, so that is not a branch.
  const high = value >>> 7;
  const hasTwo = (high + 0x7f) >> 7;
  bytes[at] = value | (hasTwo << 7);
  bytes[(at + 1) | 0] = high;
  return (at + 1 + hasTwo) | 0;
}
