import type { Pose } from "../game/game.js";
import { ServerFrameSchema, ServerPacketSchema } from "../gen/zoneline/v1/packets_pb.js";
import { TickSchema } from "../gen/zoneline/v1/world_pb.js";
import { encodeFast } from "../transport/message-encoder.js";
import type { SendBuffer } from "../transport/send-buffer.js";
import {
  MAX_VARINT_BYTES,
  tagOf,
  totalBytes,
  varintBytes,
  writeAll,
  writeTagged,
  writeVarint,
  zigzag,
} from "../transport/wire.js";
import { type Changes, COLUMNS, Scratch } from "./scratch.js";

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

/** The makings of one client's tick. */
export interface TickParts {
  readonly changes: readonly Changes[];
  /** Fields of `Tick` that are already encoded. */
  readonly fields: readonly Uint8Array[];
}

const { slots, dx, dy, dz, dyaw, danimation, serverTimeMs } = TickSchema.field;
export const COLUMN_TAGS = [slots, dx, dy, dz, dyaw, danimation].map(tagOf);
const TIME_TAG = tagOf(serverTimeMs);
const PACKETS_TAG = tagOf(ServerFrameSchema.field.packets);
const TICK_TAG = tagOf(ServerPacketSchema.field.tick);
const NONE: readonly Uint8Array[] = [];

/** The object's state, as one of a tick's `states`. */
export function encodeState(object: Changed): Uint8Array {
  object.stateChange ??= encodeFast(TickSchema, { states: [{ slot: object.slot, state: object.stateBytes }] });
  return object.stateChange;
}

/** Turns changes into frames. A server has one, since rooms tick one at a time. */
export class TickEncoder {
  private readonly scratch = new Scratch();
  private readonly rows: number[] = [];
  private readonly columnBytes: number[] = COLUMN_TAGS.map(() => 0);

  constructor(private readonly buffer: SendBuffer) {}

  /** Starts a tick, and forgets every `Changes` of the last. */
  reset(): void {
    this.scratch.reset();
  }

  /** Undefined if nothing has really changed. */
  encodeChanges(objects: readonly Changed[]): Changes | undefined {
    const { rows } = this;
    let cells = 0;
    let states = NONE;
    for (const object of objects) {
      const { slot, stateBytes, sentStateBytes } = object;
      if (stateBytes !== sentStateBytes) {
        if (states === NONE) states = [];
        (states as Uint8Array[]).push(encodeState(object));
      }
      rows[cells] = slot;
      let moved = 0;
      moved |= rows[cells + 1] = zigzag(object.x - object.sentX);
      moved |= rows[cells + 2] = zigzag(object.y - object.sentY);
      moved |= rows[cells + 3] = zigzag(object.z - object.sentZ);
      moved |= rows[cells + 4] = zigzag(object.yaw - object.sentYaw);
      moved |= rows[cells + 5] = zigzag(object.animation - object.sentAnimation);
      if (moved !== 0) cells += COLUMNS;
    }
    if (cells === 0 && states === NONE) return undefined;
    const { scratch } = this;
    scratch.makeRoom(cells * MAX_VARINT_BYTES + totalBytes(states));
    const columns = this.writeColumns(cells);
    scratch.addStretch(scratch.end, writeAll(scratch.bytes, scratch.end, states));
    return scratch.group(columns);
  }

  /** One frame: `before`, the tick unless it is empty, then `after`. Valid until the next, and undefined if empty. */
  frame(
    before: readonly Uint8Array[],
    timeMs: number,
    { changes, fields }: TickParts,
    after: readonly Uint8Array[],
  ): Uint8Array | undefined {
    let bodyBytes = this.measureColumns(changes) + totalBytes(fields);
    for (const { mark } of changes) bodyBytes += this.scratch.length(mark, COLUMNS);
    const tickBytes = bodyBytes > 0 ? 1 + varintBytes(timeMs) + bodyBytes : 0;
    const packetBytes = 1 + varintBytes(tickBytes) + tickBytes;
    const otherBytes = totalBytes(before) + totalBytes(after);
    if (tickBytes + otherBytes === 0) return undefined;

    const into = this.buffer.open(otherBytes + 1 + varintBytes(packetBytes) + packetBytes);
    let at = writeAll(into, 0, before);
    if (tickBytes > 0) {
      at = writeTagged(into, at, PACKETS_TAG, packetBytes);
      at = writeTagged(into, at, TICK_TAG, tickBytes);
      at = writeTagged(into, at, TIME_TAG, timeMs);
      at = writeAll(into, at, fields);
      at = this.copyColumns(into, at, changes);
      at = this.scratch.copy(changes, COLUMNS, into, at);
    }
    return this.buffer.close(writeAll(into, at, after));
  }

  /** Transposes `rows` into the scratch, and returns a bit for each column worth sending. */
  private writeColumns(cells: number): number {
    const { rows, scratch } = this;
    const { bytes } = scratch;
    let columns = cells > 0 ? 1 : 0;
    for (let column = 0; column < COLUMNS; column++) {
      let { end } = scratch;
      for (let cell = column; cell < cells; cell += COLUMNS) {
        const value = rows[cell] as number;
        if (value !== 0) columns |= 1 << column;
        if (value < 0x80) bytes[end++] = value;
        else end = writeVarint(bytes, end, value);
      }
      scratch.addStretch(scratch.end, end);
    }
    return columns;
  }

  /** Fills `columnBytes`, with 0 for a column that is left out, and returns their size with headers. */
  private measureColumns(changes: readonly Changes[]): number {
    let wanted = 0;
    for (const group of changes) wanted |= group.columns;
    let total = 0;
    for (let column = 0; column < COLUMNS; column++) {
      let bytes = 0;
      if (wanted & (1 << column)) {
        for (const { mark } of changes) bytes += this.scratch.length(mark, column);
        total += 1 + varintBytes(bytes) + bytes;
      }
      this.columnBytes[column] = bytes;
    }
    return total;
  }

  private copyColumns(into: Uint8Array, start: number, changes: readonly Changes[]): number {
    let at = start;
    for (let column = 0; column < COLUMNS; column++) {
      const bytes = this.columnBytes[column] as number;
      if (bytes === 0) continue;
      at = this.scratch.copy(changes, column, into, writeTagged(into, at, COLUMN_TAGS[column] as number, bytes));
    }
    return at;
  }
}
