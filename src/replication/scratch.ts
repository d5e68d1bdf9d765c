import { grown } from "./grown.js";

/** A tick's columns of moves: the slot, and the five parts of a pose. */
export const COLUMNS = 6;

/** A group has a stretch of bytes for each column, and one more for its changes of state. */
const STRETCHES = COLUMNS + 1;

/** `copyWords` may read and write up to this many bytes too far. */
export const OVERRUN_BYTES = 3;

/** From this length on, one call that copies bytes beats `copyWords`. */
const LONG_STRETCH_BYTES = 40;

/** Copies four bytes at a time, and returns where the copy ends. */
export function copyWords(from: DataView, start: number, length: number, into: DataView, at: number): number {
  for (let offset = 0; offset < length; offset += 4)
    into.setInt32((at + offset) | 0, from.getInt32((start + offset) | 0, true), true);
  return (at + length) | 0;
}

/** A group of objects' changes, encoded once and then copied into every frame that needs them. */
export interface Changes {
  /** Its place in the scratch's `marks`. */
  readonly mark: number;
  /** A bit for each column that is not all zeros. */
  readonly columns: number;
  readonly rows: number;
  /** What it adds to a frame, headers aside. */
  readonly bytes: number;
}

export function bytesIn(changes: readonly Changes[]): number {
  let bytes = 0;
  for (const group of changes) bytes += group.bytes;
  return bytes;
}

export function rowsIn(changes: readonly Changes[]): number {
  let rows = 0;
  for (const group of changes) rows += group.rows;
  return rows;
}

/** Holds one tick's groups of changes. A frame is put together after them, since copying within one array is quickest. */
export class Scratch {
  bytes = new Uint8Array(4096);
  view = new DataView(this.bytes.buffer);
  /** Where the next group may begin. */
  end = 0;
  /** The start and end of each stretch of each group. */
  private readonly marks: number[] = [];
  markCount = 0;

  forgetAfter(markCount: number): void {
    this.end = markCount > 0 ? (this.marks[markCount - 1] as number) : 0;
    this.markCount = markCount;
  }

  makeRoom(bytes: number): void {
    if (this.end + bytes + OVERRUN_BYTES <= this.bytes.length) return;
    this.bytes = grown(this.bytes, new Uint8Array(2 * (this.end + bytes + OVERRUN_BYTES)));
    this.view = new DataView(this.bytes.buffer);
  }

  addStretch(start: number, end: number): void {
    this.marks[this.markCount++] = start;
    this.marks[this.markCount++] = this.end = end;
  }

  /** Makes a group of the last `STRETCHES` stretches. */
  group(columns: number, rows: number): Changes {
    const mark = this.markCount - 2 * STRETCHES;
    let bytes = this.length(mark, COLUMNS);
    for (let column = 0; column < COLUMNS; column++) if (columns & (1 << column)) bytes += this.length(mark, column);
    return { mark, columns, rows, bytes };
  }

  length(mark: number, stretch: number): number {
    return (this.marks[mark + 2 * stretch + 1] as number) - (this.marks[mark + 2 * stretch] as number);
  }

  /** Copies one stretch of each group, and returns where the copy ends. */
  copy(changes: readonly Changes[], stretch: number, start: number): number {
    const { bytes, view, marks } = this;
    let at = start;
    for (const { mark } of changes) {
      const from = marks[mark + 2 * stretch] as number;
      const length = this.length(mark, stretch);
      if (length < LONG_STRETCH_BYTES) copyWords(view, from, length, view, at);
      else bytes.copyWithin(at, from, from + length);
      at += length;
    }
    return at;
  }
}
