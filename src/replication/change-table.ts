import type { Pose } from "../game/game.js";
import { TickSchema } from "../gen/zoneline/v1/world_pb.js";
import { encodeFast } from "../transport/message-encoder.js";
import { MAX_VARINT_BYTES, writeAll, writeVarint, zigzag } from "../transport/wire.js";
import { grown } from "./grown.js";
import { type Changes, COLUMNS, type Scratch } from "./scratch.js";

// Moves are nearly all that a server sends, so they are written directly, and tested against protobuf-es.

export interface Changed extends Pose {
  readonly slot: number;
  readonly sentX: number;
  readonly sentY: number;
  readonly sentZ: number;
  readonly sentYaw: number;
  readonly sentAnimation: number;
  readonly stateBytes: Uint8Array;
  readonly sentStateBytes: Uint8Array;
  stateChange?: Uint8Array | undefined;
}

// An entry starts with a number for each column. These are where its other numbers are.
/** A bit for each column that is not zero. An entry with no bits has no row. */
const USED = COLUMNS;
const STATE_START = COLUMNS + 1;
const STATE_END = COLUMNS + 2;
const GENERATION = COLUMNS + 3;
const ENTRY_NUMBERS = COLUMNS + 4;

/** States are copied this many bytes at a time. The next copy overwrites what was too much. */
const COPY_BYTES = 4;

/** The object's state, as one of a tick's `states`. */
export function encodeState(object: Changed): Uint8Array {
  object.stateChange ??= encodeFast(TickSchema, { states: [{ slot: object.slot, state: object.stateBytes }] });
  return object.stateChange;
}

/** Objects' moves and states by slot, in flat arrays, from which any group of them is quick to encode. */
export class ChangeTable {
  private numbers = new Int32Array(0);
  private states = new Uint8Array(0);
  private statesView = new DataView(this.states.buffer);
  private statesEnd = 0;
  /** Only entries that have this number count. */
  private generation = 1;

  clear(): void {
    this.generation = (this.generation + 1) | 0;
    this.statesEnd = 0;
  }

  has(slot: number): boolean {
    const at = slot * ENTRY_NUMBERS + GENERATION;
    return at < this.numbers.length && this.numbers[at] === this.generation;
  }

  /** What has changed of the object in this tick. */
  setStep(object: Changed): void {
    const { x, y, z, yaw, animation, sentX, sentY, sentZ, sentYaw, sentAnimation } = object;
    const at = this.start(object, object.stateBytes !== object.sentStateBytes);
    this.setRow(at, x - sentX, y - sentY, z - sentZ, yaw - sentYaw, animation - sentAnimation);
  }

  /** The way to the object from a pose. It has no row if it is there. */
  setDifference(object: Changed, from: Pose, withState: boolean): void {
    const { x, y, z, yaw, animation } = object;
    const at = this.start(object, withState);
    this.setRow(at, x - from.x, y - from.y, z - from.z, yaw - from.yaw, animation - from.animation);
  }

  /** Its row is wanted even if it is at the origin. */
  setAbsolute(object: Changed, origin: Pose, withRow: boolean, withState: boolean): void {
    this.setDifference(object, origin, withState);
    const at = object.slot * ENTRY_NUMBERS + USED;
    this.numbers[at] = withRow ? (this.numbers[at] as number) | 1 : 0;
  }

  /** Undefined if none of them has a row or a state. All the columns are written at once, far enough apart. */
  encode(slots: readonly number[], scratch: Scratch): Changes | undefined {
    const spacing = slots.length * MAX_VARINT_BYTES;
    scratch.makeRoom(COLUMNS * spacing + this.statesEnd + COPY_BYTES);
    const { numbers, statesView } = this;
    const { view, end: start } = scratch;
    let slotAt = start | 0;
    let xAt = (start + spacing) | 0;
    let yAt = (start + 2 * spacing) | 0;
    let zAt = (start + 3 * spacing) | 0;
    let yawAt = (start + 4 * spacing) | 0;
    let animationAt = (start + 5 * spacing) | 0;
    let stateAt = (start + 6 * spacing) | 0;
    let columns = 0;
    let rows = 0;
    for (let index = 0; index < slots.length; index++) {
      const at = ((slots[index] as number) * ENTRY_NUMBERS) | 0;
      stateAt = copy(statesView, numbers[at + STATE_START] as number, numbers[at + STATE_END] as number, view, stateAt);
      if (numbers[at + USED] === 0) continue;
      columns |= numbers[at + USED] as number;
      rows++;
      slotAt = write(view, slotAt, numbers[at] as number);
      xAt = write(view, xAt, numbers[at + 1] as number);
      yAt = write(view, yAt, numbers[at + 2] as number);
      zAt = write(view, zAt, numbers[at + 3] as number);
      yawAt = write(view, yawAt, numbers[at + 4] as number);
      animationAt = write(view, animationAt, numbers[at + 5] as number);
    }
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

  /** Returns where the object's entry is. */
  private start(object: Changed, withState: boolean): number {
    const at = object.slot * ENTRY_NUMBERS;
    if (at >= this.numbers.length) this.numbers = grown(this.numbers, new Int32Array(2 * (at + ENTRY_NUMBERS)));
    const { numbers } = this;
    numbers[at] = object.slot;
    numbers[at + GENERATION] = this.generation;
    numbers[at + STATE_START] = this.statesEnd;
    if (withState) this.addState(encodeState(object));
    numbers[at + STATE_END] = this.statesEnd;
    return at;
  }

  private setRow(at: number, dx: number, dy: number, dz: number, dyaw: number, danimation: number): void {
    const { numbers } = this;
    numbers[at + 1] = zigzag(dx);
    numbers[at + 2] = zigzag(dy);
    numbers[at + 3] = zigzag(dz);
    numbers[at + 4] = zigzag(dyaw);
    numbers[at + 5] = zigzag(danimation);
    const used = (+!!dx << 1) | (+!!dy << 2) | (+!!dz << 3) | (+!!dyaw << 4) | (+!!danimation << 5);
    numbers[at + USED] = used && used | 1;
  }

  private addState(state: Uint8Array): void {
    const needed = this.statesEnd + state.length + COPY_BYTES;
    if (needed > this.states.length) {
      this.states = grown(this.states, new Uint8Array(2 * needed));
      this.statesView = new DataView(this.states.buffer);
    }
    this.statesEnd = writeAll(this.states, this.statesEnd, [state]);
  }
}

/** Writes a varint, and may overwrite the byte after it. */
function write(view: DataView, at: number, value: number): number {
  const high = value >>> 7;
  if (high >= 0x80) return writeVarint(new Uint8Array(view.buffer), at, value >>> 0) | 0;
  // Whether it takes one byte or two cannot be predicted, so that is not a branch.
  const hasTwo = (high + 0x7f) >> 7;
  view.setUint16(at, value + ((high + hasTwo) << 7), true);
  return (at + 1 + hasTwo) | 0;
}

function copy(from: DataView, start: number, end: number, into: DataView, at: number): number {
  for (let offset = 0; start + offset < end; offset += COPY_BYTES)
    into.setInt32(at + offset, from.getInt32(start + offset, true), true);
  return (at + end - start) | 0;
}
