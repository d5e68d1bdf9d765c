// A one-way stream of records between two threads, through a ring of shared memory. A record is a kind, a number and
// some bytes. Each end has a buffer of its own, so a record may be larger than the ring.

/** A power of two, so that positions in the ring survive the overflow of their 32-bit counters. */
const RING_BYTES = 512 * 1024;

/** Where a record's fields start. Its kind is the first byte. */
const AT = { number: 1, length: 5, bytes: 9 };

/** The indexes of the counters and flags that come before the ring. */
const CELL = { written: 0, read: 1, readerNeedsWaking: 2, writerNeedsSpace: 3, count: 4 };

const NO_BYTES = new Uint8Array(0);

/** V8 copies to and from shared memory a byte at a time, unless both sides start at a multiple of eight. */
function padded(bytes: number): number {
  return (bytes + 7) & ~7;
}

export function createPipe(): SharedArrayBuffer {
  const memory = new SharedArrayBuffer(CELL.count * Int32Array.BYTES_PER_ELEMENT + RING_BYTES);
  new Int32Array(memory)[CELL.readerNeedsWaking] = 1;
  return memory;
}

/** A queue of bytes. It grows for a burst, and returns to its first buffer once it is empty. */
class ByteQueue {
  private readonly usual = new Uint8Array(RING_BYTES);
  bytes = this.usual;
  view = new DataView(this.usual.buffer);
  start = 0;
  end = 0;

  get length(): number {
    return this.end - this.start;
  }

  /** Adds `count` bytes for the caller to fill, and returns where they start. */
  extend(count: number): number {
    const { bytes, start, end, length } = this;
    if (end + count > bytes.length) {
      this.use(new Uint8Array(Math.max(RING_BYTES, 2 * (length + count))), length);
      this.bytes.set(bytes.subarray(start, end));
    }
    this.end += count;
    return this.end - count;
  }

  rewindIfEmpty(): void {
    if (this.length === 0) this.use(this.usual, 0);
  }

  private use(bytes: Uint8Array<ArrayBuffer>, length: number): void {
    if (bytes !== this.bytes) this.view = new DataView(bytes.buffer);
    this.bytes = bytes;
    this.start = 0;
    this.end = length;
  }
}

class PipeEnd {
  protected readonly cells: Int32Array;
  protected readonly ring: Uint8Array;
  protected readonly queue = new ByteQueue();

  /** `wakeOther` must make the other thread's event loop call its `read` and `flush`. */
  constructor(
    memory: SharedArrayBuffer,
    protected readonly wakeOther: () => void,
  ) {
    this.cells = new Int32Array(memory, 0, CELL.count);
    this.ring = new Uint8Array(memory, this.cells.byteLength);
  }

  protected get bytesInRing(): number {
    return (Atomics.load(this.cells, CELL.written) - Atomics.load(this.cells, CELL.read)) | 0;
  }

  /** The ring's next `count` bytes from a counter's position, or as many as come before the ring's end. */
  protected span(counter: number, count: number): Uint8Array {
    const at = Atomics.load(this.cells, counter) & (RING_BYTES - 1);
    return this.ring.subarray(at, at + count);
  }
}

export class PipeWriter extends PipeEnd {
  /** All the bytes ever written, whether flushed or not. */
  writtenBytes = 0;

  get unflushedBytes(): number {
    return this.queue.length;
  }

  get readBytes(): number {
    return this.writtenBytes - this.queue.length - this.bytesInRing;
  }

  /** The record's bytes are `first` and then `second`. Both are copied. */
  write(kind: number, number: number, first: Uint8Array = NO_BYTES, second?: Uint8Array): void {
    const { queue } = this;
    const length = first.length + (second?.length ?? 0);
    const at = queue.extend(padded(AT.bytes + length));
    queue.bytes[at] = kind;
    queue.view.setInt32(at + AT.number, number, true);
    queue.view.setInt32(at + AT.length, length, true);
    queue.bytes.set(first, at + AT.bytes);
    if (second) queue.bytes.set(second, at + AT.bytes + first.length);
    this.writtenBytes += padded(AT.bytes + length);
  }

  /** Hands over as much as fits in the ring. If some is left, the reader wakes this thread when there is space. */
  flush(): void {
    const { queue, cells } = this;
    if (queue.length === 0) return;
    this.fillRing();
    if (queue.length > 0) {
      Atomics.store(cells, CELL.writerNeedsSpace, 1);
      // The reader may have emptied the ring just before the flag was set.
      this.fillRing();
    }
    queue.rewindIfEmpty();
    Atomics.notify(cells, CELL.written);
    if (Atomics.exchange(cells, CELL.readerNeedsWaking, 0)) this.wakeOther();
  }

  /** Blocks this thread until the ring has space, or for `longestMs`. */
  waitForSpace(longestMs: number): void {
    const readIfFull = (Atomics.load(this.cells, CELL.written) - RING_BYTES) | 0;
    Atomics.wait(this.cells, CELL.read, readIfFull, longestMs);
  }

  private fillRing(): void {
    const { queue } = this;
    for (let left = Math.min(queue.length, RING_BYTES - this.bytesInRing); left > 0; ) {
      const span = this.span(CELL.written, left);
      span.set(queue.bytes.subarray(queue.start, queue.start + span.length));
      queue.start += span.length;
      left -= span.length;
      Atomics.add(this.cells, CELL.written, span.length);
    }
  }
}

export class PipeReader extends PipeEnd {
  /**
   * Visits each whole record that has arrived. Its bytes are valid until the next read. If there is a `preview`, it
   * is shown all of those records first.
   */
  read(
    visit: (kind: number, number: number, bytes: Uint8Array) => void,
    preview?: (kind: number, number: number) => void,
  ): void {
    const { queue } = this;
    this.emptyRing();
    for (let at = queue.start, end = this.endOf(at); preview && end <= queue.end; at = end, end = this.endOf(at)) {
      preview(queue.bytes[at] as number, queue.view.getInt32(at + AT.number, true));
    }
    for (let end = this.endOf(queue.start); end <= queue.end; end = this.endOf(queue.start)) {
      const { bytes, view, start } = queue;
      queue.start = end;
      const record = bytes.subarray(start + AT.bytes, start + AT.bytes + view.getInt32(start + AT.length, true));
      visit(bytes[start] as number, view.getInt32(start + AT.number, true), record);
    }
    queue.rewindIfEmpty();
  }

  /** Spares the writer the cost of waking this thread, which must then call `read` without being woken. */
  stayAwake(): void {
    Atomics.store(this.cells, CELL.readerNeedsWaking, 0);
  }

  /** Blocks this thread until the writer flushes, or for `longestMs`. Call `read` next. */
  wait(longestMs: number): void {
    this.stayAwake();
    Atomics.wait(this.cells, CELL.written, Atomics.load(this.cells, CELL.read), longestMs);
  }

  /** Where the record at `start` ends, which is past the queue's end if some of it has yet to arrive. */
  private endOf(start: number): number {
    const { view, end } = this.queue;
    return start + padded(AT.bytes + (start + AT.bytes <= end ? view.getInt32(start + AT.length, true) : 0));
  }

  private emptyRing(): void {
    const { queue, cells } = this;
    Atomics.store(cells, CELL.readerNeedsWaking, 1);
    for (let left = this.bytesInRing; left > 0; ) {
      const span = this.span(CELL.read, left);
      const at = queue.extend(span.length);
      queue.bytes.set(span, at);
      left -= span.length;
      Atomics.add(cells, CELL.read, span.length);
    }
    if (!Atomics.exchange(cells, CELL.writerNeedsSpace, 0)) return;
    Atomics.notify(cells, CELL.read);
    this.wakeOther();
  }
}
