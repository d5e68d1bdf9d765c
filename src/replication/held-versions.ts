/** More than an object can have, even if it changes in every tick of the longest lap. */
const VERSIONS = 2 ** 14;

/** A baseline makes the list long. It keeps this much of that room. */
const SPARE_ENTRIES = 256;

/**
 * Which version one client has of each object. Nearly all are 0, so it lists only the others: an array by slot for each
 * client would not stay in the processor's cache. It is unpacked into one such array while the client's frame is made.
 */
export class HeldVersions {
  /** Each is a slot times `VERSIONS`, plus its version. A later entry overrides an earlier one. */
  private readonly entries: number[] = [];
  private count = 0;

  get(slot: number): number {
    const entry = this.entries.slice(0, this.count).findLast((each) => slotIn(each) === slot);
    return (entry ?? 0) % VERSIONS;
  }

  set(slot: number, version: number): void {
    this.entries[this.count++] = slot * VERSIONS + version;
  }

  /** `bySlot` must be all zeros. */
  unpack(bySlot: Uint16Array): void {
    const { entries, count } = this;
    for (let index = 0; index < count; index++) {
      const entry = entries[index] as number;
      bySlot[slotIn(entry)] = entry & (VERSIONS - 1);
    }
  }

  /** Takes the versions back, and leaves `bySlot` all zeros. A slot that has left 0 meanwhile must have been `set`. */
  pack(bySlot: Uint16Array): void {
    const { entries, count } = this;
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const slot = slotIn(entries[index] as number);
      const version = bySlot[slot] as number;
      if (version === 0) continue;
      bySlot[slot] = 0;
      entries[kept++] = slot * VERSIONS + version;
    }
    this.count = kept;
    if (entries.length > kept + SPARE_ENTRIES) entries.length = kept;
  }
}

function slotIn(entry: number): number {
  return (entry / VERSIONS) | 0;
}
