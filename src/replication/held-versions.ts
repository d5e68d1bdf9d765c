/** An entry is a slot and then this many bits of version, which is enough for a change in every tick of the longest lap. */
const VERSION_BITS = 14;
const VERSION_MASK = (1 << VERSION_BITS) - 1;

/**
 * Which version one client has of each object. Nearly all are 0, so it lists only the others: an array by slot for each
 * client would not stay in the processor's cache. It is unpacked into one such array while the client's frame is made.
 */
export class HeldVersions {
  private entries = new Int32Array(128);
  private count = 0;

  get(slot: number): number {
    const entry = this.entries.subarray(0, this.count).findLast((each) => each >>> VERSION_BITS === slot);
    return (entry ?? 0) & VERSION_MASK;
  }

  set(slot: number, version: number): void {
    if (this.count === this.entries.length) {
      const larger = new Int32Array(2 * this.count);
      larger.set(this.entries);
      this.entries = larger;
    }
    this.entries[this.count++] = (slot << VERSION_BITS) | version;
  }

  /** `bySlot` must be all zeros. */
  unpack(bySlot: Uint16Array): void {
    const { entries, count } = this;
    for (let index = 0; index < count; index++) {
      const entry = entries[index] as number;
      bySlot[entry >>> VERSION_BITS] = entry & VERSION_MASK;
    }
  }

  /** Takes the versions back, and leaves `bySlot` all zeros. A slot that has left 0 meanwhile must have been `set`. */
  pack(bySlot: Uint16Array): void {
    const { entries, count } = this;
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const slot = (entries[index] as number) >>> VERSION_BITS;
      const version = bySlot[slot] as number;
      if (version === 0) continue;
      bySlot[slot] = 0;
      entries[kept++] = (slot << VERSION_BITS) | version;
    }
    this.count = kept;
  }
}
