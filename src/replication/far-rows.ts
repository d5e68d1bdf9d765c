import { writeVarint } from "../transport/wire.js";
import { type Backlog, FLAGS, HAS_STATE } from "./backlog.js";
import { COLUMNS, STRETCHES } from "./scratch.js";

/** Bytes are copied this many at a time. The next copy overwrites what was too much. */
export const COPY_BYTES = 16;

/**
 * The far turns that one audience sees in a tick, encoded once, each from version 0. That is what a client has unless
 * it has been near the object since, so each client copies a few long runs of these rows.
 */
export class FarRows {
  slots: readonly number[] = [];
  /** What the rows come to, as the backlog counts it. */
  turnBytes = 0;
  /** The flags of all the rows together. */
  flags = 0;
  private bytes = new Uint8Array(0);
  private view = new DataView(this.bytes.buffer);
  /** For each stretch, where each row begins and where the last ends. */
  private offsets = new Int32Array(0);

  encode(backlog: Backlog, slots: readonly number[]): this {
    const starts = slots.map((slot) => backlog.row(slot, 0));
    this.slots = slots;
    this.turnBytes = starts.reduce((total, row) => total + backlog.sizeOf(row), 0);
    this.flags = 0;
    this.reserve(slots.length + 1);
    const { bytes, offsets } = this;
    const { rows, states } = backlog;
    let end = 0;
    let count = 0;
    for (let column = 0; column < COLUMNS; column++) {
      for (const row of starts) {
        offsets[count++] = end;
        if ((rows[row + FLAGS] as number) & 1) end = writeVarint(bytes, end, (rows[row + column] as number) >>> 0);
      }
      offsets[count++] = end;
    }
    for (const row of starts) {
      offsets[count++] = end;
      this.flags |= rows[row + FLAGS] as number;
      const state = (rows[row + FLAGS] as number) & HAS_STATE ? states[rows[row] as number] : undefined;
      if (state) bytes.set(state, end);
      end += state?.length ?? 0;
    }
    offsets[count] = end;
    return this;
  }

  /** Copies one stretch of the rows in `runs`, which has a start and an end for each. Returns where the copy ends. */
  copy(stretch: number, runs: Int32Array, runsEnd: number, into: DataView, start: number): number {
    const { view, offsets } = this;
    const first = stretch * (this.slots.length + 1);
    let at = start;
    for (let run = 0; run < runsEnd; run += 2) {
      const from = offsets[first + (runs[run] as number)] as number;
      const end = offsets[first + (runs[run + 1] as number)] as number;
      for (let source = from, target = at; source < end; source += COPY_BYTES, target += COPY_BYTES) {
        into.setInt32(target, view.getInt32(source, true), true);
        into.setInt32(target + 4, view.getInt32(source + 4, true), true);
        into.setInt32(target + 8, view.getInt32(source + 8, true), true);
        into.setInt32(target + 12, view.getInt32(source + 12, true), true);
      }
      at += end - from;
    }
    return at;
  }

  private reserve(rows: number): void {
    if (STRETCHES * rows > this.offsets.length) this.offsets = new Int32Array(2 * STRETCHES * rows);
    const needed = this.turnBytes + rows * COLUMNS + COPY_BYTES;
    if (needed <= this.bytes.length) return;
    this.bytes = new Uint8Array(2 * needed);
    this.view = new DataView(this.bytes.buffer);
  }
}
