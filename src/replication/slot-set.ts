import { grown } from "./grown.js";

/** A set of objects, as a bit for each slot. Sets of thousands are compared and combined 32 objects at a time. */
export class SlotSet {
  words = new Int32Array(0);

  has(slot: number): boolean {
    return slot >> 5 < this.words.length && ((this.words[slot >> 5] as number) & (1 << slot)) !== 0;
  }

  add(slot: number): void {
    this.reserve(slot + 1);
    (this.words[slot >> 5] as number) |= 1 << slot;
  }

  delete(slot: number): void {
    if (slot >> 5 < this.words.length) (this.words[slot >> 5] as number) &= ~(1 << slot);
  }

  clear(): void {
    this.words.fill(0);
  }

  /** Returns `words`, with room for this many slots. */
  reserve(slots: number): Int32Array {
    if (slots > 32 * this.words.length) this.words = grown(this.words, new Int32Array(Math.ceil((1.5 * slots) / 32)));
    return this.words;
  }

  /** Makes this the slots that are in both of the others. */
  setToBoth({ words: a }: SlotSet, { words: b }: SlotSet): this {
    const length = Math.min(a.length, b.length);
    if (length > this.words.length) this.words = new Int32Array(length);
    const { words } = this;
    for (let word = 0; word < length; word++) words[word] = (a[word] as number) & (b[word] as number);
    words.fill(0, length);
    return this;
  }

  /** Text that is the same for equal sets, and for no others. It is empty for an empty set. */
  key(): string {
    const { words } = this;
    let length = words.length;
    while (length > 0 && words[length - 1] === 0) length--;
    return length === 0 ? "" : Buffer.from(words.buffer, 0, 4 * length).toString("latin1");
  }

  slots(): number[] {
    const { words } = this;
    const slots: number[] = [];
    for (let word = 0; word < words.length; word++) {
      for (let bits = words[word] as number; bits !== 0; bits &= bits - 1) slots.push(lowestSlot(word, bits));
    }
    return slots;
  }
}

/** The slot that the lowest of `bits` stands for. */
function lowestSlot(word: number, bits: number): number {
  return 32 * word + 31 - Math.clz32(bits & ~(bits - 1));
}
