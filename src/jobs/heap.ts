export interface HeapEntry {
  /** The heap's number for the entry, or -1 outside it. The heap sets it. */
  id: number;
}

/** Siblings' deadlines share a cache line, and a wide heap is shallow, so fewer entries move. */
const CHILDREN = 8;

/**
 * A heap by deadline, then by insertion, from which any entry can be removed. It sorts plain numbers, so that it never
 * has to fetch the entries that it passes.
 */
export class Heap<Entry extends HeapEntry> {
  // By place in the heap.
  private readonly ids: number[] = [];
  private readonly deadlines: number[] = [];

  // By ID.
  private readonly entries: (Entry | undefined)[] = [];
  private readonly places: number[] = [];
  private readonly orders: number[] = [];

  private readonly freeIds: number[] = [];
  private pushCount = 0;

  get size(): number {
    return this.ids.length;
  }

  get pushes(): number {
    return this.pushCount;
  }

  get earliestMs(): number {
    return this.size > 0 ? (this.deadlines[0] as number) : Number.POSITIVE_INFINITY;
  }

  /** The first entry, if it is due by `nowMs` and was among the first `pushes`. */
  due(nowMs: number, pushes: number = this.pushes): Entry | undefined {
    return this.earliestMs <= nowMs && this.orderAt(0) < pushes ? this.entries[this.ids[0] as number] : undefined;
  }

  push(entry: Entry, deadlineMs: number): void {
    const id = this.freeIds.pop() ?? this.entries.length;
    entry.id = id;
    this.entries[id] = entry;
    this.orders[id] = this.pushCount++;
    this.put(id, deadlineMs, this.size);
    this.raise(this.size - 1);
  }

  /** Does nothing if the entry is not in the heap. */
  remove(entry: Entry): void {
    const { id } = entry;
    if (id < 0) return;
    entry.id = -1;
    this.entries[id] = undefined;
    this.freeIds.push(id);
    const lastId = this.ids.pop() as number;
    const lastMs = this.deadlines.pop() as number;
    if (lastId === id) return;
    const place = this.places[id] as number;
    this.put(lastId, lastMs, place);
    this.raise(place);
    this.sink(this.places[lastId] as number);
  }

  private raise(start: number): void {
    for (let place = start; place > 0; ) {
      const parent = Math.floor((place - 1) / CHILDREN);
      if (!this.precedes(place, parent)) return;
      this.swap(place, parent);
      place = parent;
    }
  }

  private sink(start: number): void {
    for (let place = start; ; ) {
      let least = place;
      const end = Math.min(CHILDREN * (place + 1) + 1, this.size);
      for (let child = CHILDREN * place + 1; child < end; child++) if (this.precedes(child, least)) least = child;
      if (least === place) return;
      this.swap(place, least);
      place = least;
    }
  }

  private precedes(a: number, b: number): boolean {
    const aMs = this.deadlines[a] as number;
    const bMs = this.deadlines[b] as number;
    return aMs < bMs || (aMs === bMs && this.orderAt(a) < this.orderAt(b));
  }

  private orderAt(place: number): number {
    return this.orders[this.ids[place] as number] as number;
  }

  private swap(a: number, b: number): void {
    const id = this.ids[a] as number;
    const deadlineMs = this.deadlines[a] as number;
    this.put(this.ids[b] as number, this.deadlines[b] as number, a);
    this.put(id, deadlineMs, b);
  }

  private put(id: number, deadlineMs: number, place: number): void {
    this.ids[place] = id;
    this.deadlines[place] = deadlineMs;
    this.places[id] = place;
  }
}
