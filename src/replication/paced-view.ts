import { HeldVersions } from "./held-versions.js";
import { ranked, type Viewpoint } from "./nearest.js";
import { SlotSet } from "./slot-set.js";
import { Spending, type ViewBudget } from "./spending.js";
import type { Viewer } from "./viewer.js";

/** A first guess at the near radius. A bad one only costs a longer search. */
const FIRST_NEAR_CM = 500;

/** Of the objects that are ranked in a tick, the unrestricted ones that are in sight from one cell. */
export class Sight extends SlotSet {
  count = 0;
  /** Whether they are all that is ranked. */
  isEverything = false;
}

/** What one client whose view is over the budget has been sent. */
export class PacedView implements Viewpoint {
  x = 0;
  y = 0;
  nearSquared = FIRST_NEAR_CM ** 2;
  sight = new Sight();
  /** Set in the tick that gives it all that it lacks, after which it shares a frame again. */
  hasCaughtUp = false;
  readonly held = new HeldVersions();
  readonly spending: Spending;

  constructor(
    readonly viewer: Viewer,
    budget: ViewBudget,
  ) {
    this.spending = new Spending(budget);
  }

  locate(): void {
    const { object } = this.viewer;
    this.x = ranked(object.x, object);
    this.y = ranked(object.y, object);
  }

  /** For an object that is ranked in this tick. */
  sees(slot: number): boolean {
    return this.sight.has(slot) || !!this.viewer.known?.all.has(slot);
  }

  /** It does what `sees` does, with no branches. */
  keepVisible(slots: Int32Array, count: number): number {
    if (this.sight.isEverything) return count;
    const { words: unrestricted } = this.sight;
    const known = this.viewer.known?.all.reserve(32 * unrestricted.length) ?? unrestricted;
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const slot = slots[index] as number;
      slots[kept] = slot;
      kept += (((unrestricted[slot >> 5] as number) | (known[slot >> 5] as number)) >> slot) & 1;
    }
    return kept;
  }
}
