import { SlotSet } from "./slot-set.js";

/** Of the objects that are ranked in a tick, the unrestricted ones that are in sight from one cell. */
export class CellSight extends SlotSet {
  count = 0;
  /** Whether they are all that is ranked. */
  isEverything = false;
}

/** Which of the objects that are ranked in a tick one audience sees. */
export class Sight {
  constructor(
    private readonly unrestricted: CellSight,
    private readonly restricted: SlotSet | undefined,
  ) {}

  has(slot: number): boolean {
    return this.unrestricted.has(slot) || !!this.restricted?.has(slot);
  }

  /** Moves those that it has to the front, with no branches, and returns how many they are. */
  keep(slots: number[], count: number): number {
    if (this.unrestricted.isEverything) return count;
    const { words: unrestricted } = this.unrestricted;
    const restricted = this.restricted?.reserve(32 * unrestricted.length) ?? unrestricted;
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const slot = slots[index] as number;
      slots[kept] = slot;
      kept += (((unrestricted[slot >> 5] as number) | (restricted[slot >> 5] as number)) >> slot) & 1;
    }
    return kept;
  }
}
