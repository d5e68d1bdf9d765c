import { MAX_VARINT_BYTES, varintBytes, writeAll, writePadded, writeVarint } from "../transport/wire.js";
import { type Backlog, FLAGS, HAS_STATE } from "./backlog.js";
import { COPY_BYTES, FarRows } from "./far-rows.js";
import type { HeldVersions } from "./held-versions.js";
import { COLUMNS } from "./scratch.js";
import { COLUMN_TAGS } from "./tick-encoder.js";

/** The version that a client had of the object in a slot, if it was sent that object in the tick. */
export type SentFrom = (slot: number) => number | undefined;

/** What one client is brought up to date on in a tick: runs of the far rows, and objects that need a row of their own. */
export class Picks {
  /** By slot, the versions that the client has, from `begin` until `end`. */
  private held = new Uint16Array(0);
  private count = 0;
  private slots = new Int32Array(0);
  /** Which version the client has of each. */
  private versions = new Int32Array(0);
  /** The backlog's rows, for those that have moved. */
  private moves = new Int32Array(0);
  private far = new FarRows();
  /** The first row of each run, and the row after its last. */
  private runs = new Int32Array(0);
  private runsEnd = 0;
  private bytes = new Uint8Array(0);
  private view = new DataView(this.bytes.buffer);

  constructor(private readonly backlog: Backlog) {}

  reserve(slots: number): void {
    if (slots < this.slots.length) return;
    this.held = new Uint16Array(2 * slots);
    this.slots = new Int32Array(2 * slots);
    this.versions = new Int32Array(2 * slots);
    this.moves = new Int32Array(2 * slots);
    this.runs = new Int32Array(2 * slots);
  }

  begin(client: HeldVersions): void {
    client.unpack(this.held);
    this.count = 0;
  }

  /** How many bytes it would take to bring the client up to date on the object. */
  sizeOf(slot: number): number {
    const { backlog, held } = this;
    return held[slot] === backlog.latest[slot] ? 0 : backlog.sizeOf(backlog.row(slot, held[slot] as number));
  }

  /** Adds those of `due` that the client is behind on. That cannot be predicted, so it is not a branch. */
  addAll(due: Int32Array, dueCount: number): void {
    const { held, slots, versions } = this;
    const { latest } = this.backlog;
    let count = this.count | 0;
    for (let index = 0; index < dueCount; index++) {
      const slot = due[index] as number;
      const from = held[slot] as number;
      const to = latest[slot] as number;
      held[slot] = to;
      slots[count] = slot;
      versions[count] = from;
      count = (count + +(from !== to)) | 0;
    }
    this.count = count;
  }

  add(slot: number): void {
    const { held } = this;
    const to = this.backlog.latest[slot] as number;
    if (held[slot] === to) return;
    this.slots[this.count] = slot;
    this.versions[this.count++] = held[slot] as number;
    held[slot] = to;
  }

  /** Adds the far turns. A client that has a later version than 0 cannot use the shared row. */
  end(client: HeldVersions, far: FarRows): void {
    const { held } = this;
    const { slots } = far;
    this.far = far;
    this.runsEnd = 0;
    let start = 0;
    for (let row = 0; row < slots.length; row++) {
      const slot = slots[row] as number;
      if (held[slot] === 0) continue;
      this.add(slot);
      held[slot] = 0;
      this.addRun(start, row);
      start = row + 1;
    }
    this.addRun(start, slots.length);
    // These are new to the client's list.
    for (let index = 0; index < this.count; index++) {
      if (this.versions[index] === 0) client.set(this.slots[index] as number, 0);
    }
    client.pack(held);
  }

  /** A record of these picks that outlasts the tick. */
  keep(): SentFrom {
    const { slots: farSlots } = this.far;
    const runs = this.runs.slice(0, this.runsEnd);
    const slots = this.slots.slice(0, this.count);
    const versions = this.versions.slice(0, this.count);
    return (slot) => {
      const row = farSlots.indexOf(slot);
      const isInRun = runs.findLastIndex((edge) => edge <= row) % 2 === 0;
      return isInRun ? 0 : versions[slots.indexOf(slot)];
    };
  }

  /** The moves and states, as fields of a tick. Valid until the next call. */
  encode(): Uint8Array {
    const { backlog, slots, versions, moves, count, far, runs, runsEnd } = this;
    const states: Uint8Array[] = [];
    let mostBytes = far.turnBytes + COLUMNS * (far.slots.length + count + 1 + MAX_VARINT_BYTES) + COPY_BYTES;
    let columns = far.flags;
    let moveCount = 0;
    for (let index = 0; index < count; index++) {
      const row = backlog.row(slots[index] as number, versions[index] as number);
      const flags = backlog.rows[row + FLAGS] as number;
      if (flags & HAS_STATE) states.push(backlog.states[slots[index] as number] as Uint8Array);
      moves[moveCount] = row;
      moveCount = (moveCount + (flags & 1)) | 0;
      columns |= flags;
      mostBytes += backlog.sizeOf(row);
    }
    this.makeRoom(mostBytes);
    const { bytes, view } = this;
    // A column's length comes before it, so it gets room for the longest that it could be.
    const lengthBytes = varintBytes(MAX_VARINT_BYTES * (far.slots.length + moveCount));
    let at = 0;
    for (let column = 0; column < COLUMNS; column++) {
      if ((columns & (1 << column)) === 0) continue;
      const start = at + 1 + lengthBytes;
      const end = this.writeColumn(column, moveCount, far.copy(column, runs, runsEnd, view, start));
      // The client may have skipped every far row that moved.
      if (end === start) break;
      bytes[at] = COLUMN_TAGS[column] as number;
      writePadded(bytes, at + 1, end - start, lengthBytes);
      at = end;
    }
    return bytes.subarray(0, writeAll(bytes, far.copy(COLUMNS, runs, runsEnd, view, at), states));
  }

  /** Whether a varint takes one byte or two cannot be predicted, so that is not a branch. */
  private writeColumn(column: number, moveCount: number, start: number): number {
    const { moves, view } = this;
    const { rows } = this.backlog;
    let at = start | 0;
    for (let index = 0; index < moveCount; index++) {
      const value = rows[((moves[index] as number) + column) | 0] as number;
      const high = value >>> 7;
      if (high >= 0x80) at = writeVarint(this.bytes, at, value >>> 0) | 0;
      else {
        const hasTwo = (high + 0x7f) >> 7;
        view.setUint16(at, value + ((high + hasTwo) << 7), true);
        at = (at + 1 + hasTwo) | 0;
      }
    }
    return at;
  }

  private addRun(start: number, end: number): void {
    if (start === end) return;
    this.runs[this.runsEnd++] = start;
    this.runs[this.runsEnd++] = end;
  }

  private makeRoom(bytes: number): void {
    if (bytes <= this.bytes.length) return;
    this.bytes = new Uint8Array(2 * bytes);
    this.view = new DataView(this.bytes.buffer);
  }
}
