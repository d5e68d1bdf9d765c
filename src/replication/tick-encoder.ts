import { ORIGIN } from "../game/pose.js";
import { ServerFrameSchema, ServerPacketSchema } from "../gen/zoneline/v1/packets_pb.js";
import { TickSchema } from "../gen/zoneline/v1/world_pb.js";
import { tagOf, totalBytes, varintBytes, writeAll, writeBytes, writeTagged } from "../transport/wire.js";
import { type Changed, ChangeTable } from "./change-table.js";
import { type Changes, COLUMNS, Scratch } from "./scratch.js";

/** The makings of one client's tick. */
export interface TickParts {
  readonly changes: readonly Changes[];
  /** Fields of `Tick` that are already encoded. */
  readonly fields: readonly Uint8Array[];
  /** How many of the first rows are measured from an origin, and that field. */
  readonly absolute?: { readonly rows: number; readonly originField: Uint8Array } | undefined;
}

const { slots, dx, dy, dz, dyaw, danimation, serverTimeMs, absoluteRows } = TickSchema.field;
const COLUMN_TAGS = [slots, dx, dy, dz, dyaw, danimation].map(tagOf);
const TIME_TAG = tagOf(serverTimeMs);
const ABSOLUTE_ROWS_TAG = tagOf(absoluteRows);
const PACKETS_TAG = tagOf(ServerFrameSchema.field.packets);
const TICK_TAG = tagOf(ServerPacketSchema.field.tick);

/** Turns changes into frames. A server has one, since rooms tick one at a time. */
export class TickEncoder {
  private readonly scratch = new Scratch();
  private readonly steps = new ChangeTable();
  private readonly columnBytes: number[] = COLUMN_TAGS.map(() => 0);

  /** How much it holds, for `forgetAfter`. */
  get position(): number {
    return this.scratch.markCount;
  }

  beginTick(): void {
    this.scratch.forgetAfter(0);
    this.steps.clearStates();
  }

  /** Frees the `Changes` that were made since it had that position. */
  forgetAfter(position: number): void {
    this.scratch.forgetAfter(position);
  }

  noteChange(object: Changed): void {
    this.steps.setStep(object);
  }

  /** What has changed of objects that `noteChange` was given in this tick. Undefined if nothing really has. */
  encodeChanges(slots: readonly number[]): Changes | undefined {
    return this.encodeGroup(this.steps, slots);
  }

  encodeGroup(table: ChangeTable, slots: readonly number[], origin = ORIGIN): Changes | undefined {
    return slots.length > 0 ? table.encode(slots, origin, this.scratch) : undefined;
  }

  /** `before`, the tick unless it is empty, then `after`. Valid until more is encoded, and undefined if empty. */
  frame(
    before: readonly Uint8Array[],
    timeMs: number,
    { changes, fields, absolute }: TickParts,
    after: readonly Uint8Array[],
  ): Uint8Array | undefined {
    const { scratch } = this;
    let bodyBytes = this.measureColumns(changes) + totalBytes(fields);
    for (const { mark } of changes) bodyBytes += scratch.length(mark, COLUMNS);
    if (absolute) bodyBytes += 1 + varintBytes(absolute.rows) + absolute.originField.length;
    const tickBytes = bodyBytes > 0 ? 1 + varintBytes(timeMs) + bodyBytes : 0;
    const packetBytes = 1 + varintBytes(tickBytes) + tickBytes;
    const otherBytes = totalBytes(before) + totalBytes(after);
    if (tickBytes + otherBytes === 0) return undefined;

    scratch.makeRoom(otherBytes + 1 + varintBytes(packetBytes) + packetBytes);
    const { bytes: into, end: start } = scratch;
    let at = writeAll(into, start, before);
    if (tickBytes > 0) {
      at = writeTagged(into, at, PACKETS_TAG, packetBytes);
      at = writeTagged(into, at, TICK_TAG, tickBytes);
      at = writeTagged(into, at, TIME_TAG, timeMs);
      at = writeAll(into, at, fields);
      if (absolute)
        at = writeTagged(into, writeBytes(into, at, absolute.originField), ABSOLUTE_ROWS_TAG, absolute.rows);
      at = this.copyColumns(at, changes);
      at = scratch.copy(changes, COLUMNS, at);
    }
    return into.subarray(start, writeAll(into, at, after));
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

  private copyColumns(start: number, changes: readonly Changes[]): number {
    const { scratch } = this;
    let at = start;
    for (let column = 0; column < COLUMNS; column++) {
      const bytes = this.columnBytes[column] as number;
      if (bytes === 0) continue;
      at = scratch.copy(changes, column, writeTagged(scratch.bytes, at, COLUMN_TAGS[column] as number, bytes));
    }
    return at;
  }
}
