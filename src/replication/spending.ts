/** A frame's own headers, and the tick's. */
const HEADER_BYTES = 44;

/** Aiming a little under the budget leaves room for the error in one tick's estimate. */
const TARGET_SHARE = 0.98;

/** Far objects get this share of the budget even when the near ones have used it all. */
const LEAST_FAR_SHARE = 1 / 8;

/** About how far back a client's totals reach. */
const RECENT_MS = 1000;

/** What a client may save up, and what it may owe, in ticks of its budget. */
const MOST_SAVED_TICKS = 1;
const MOST_OWED_TICKS = 10;

export interface ViewBudget {
  readonly viewBytesPerSecond: number;
  readonly tickMs: number;
}

/** One client's account. The numbers are whole, since V8 would keep each fraction in an object of its own. */
export class Spending {
  savedBytes = 0;

  // Recent totals, of which a share is forgotten in each tick.
  farBytes = 0;
  nearBytes = 0;
  /** The far turns that the room gave. The client got only those that it sees. */
  turnBytes = 0;
}

/** Holds each of a room's paced clients to the budget. Near objects come first, and far turns get what is left. */
export class Allowance {
  /** How many bytes of far turns they can all afford in the next tick. */
  turnBytes = Number.POSITIVE_INFINITY;
  /** The most of its budget that any of them spends on near objects. */
  nearShare = 0;
  private readonly targetBytes: number;
  private readonly forgottenShare: number;

  constructor({ viewBytesPerSecond, tickMs }: ViewBudget) {
    this.targetBytes = (TARGET_SHARE * viewBytesPerSecond * tickMs) / 1000;
    this.forgottenShare = Math.min(1, tickMs / RECENT_MS);
  }

  /** Call it before a tick's clients are charged. */
  reset(): void {
    this.turnBytes = Number.POSITIVE_INFINITY;
    this.nearShare = 0;
  }

  /** Records a tick's changes. The room gave `turnBytes` of far turns in it. */
  charge(spending: Spending, bytes: number, farBytes: number, turnBytes: number): void {
    const { targetBytes, forgottenShare } = this;
    const kept = 1 - forgottenShare;
    spending.farBytes = (kept * spending.farBytes + farBytes) | 0;
    spending.nearBytes = (kept * spending.nearBytes + HEADER_BYTES + bytes - farBytes) | 0;
    spending.turnBytes = (kept * spending.turnBytes + turnBytes) | 0;
    const savedBytes = Math.max(
      spending.savedBytes + targetBytes - HEADER_BYTES - bytes,
      -MOST_OWED_TICKS * targetBytes,
    );
    spending.savedBytes = Math.min(savedBytes, MOST_SAVED_TICKS * targetBytes) | 0;
    this.limitTo(spending);
  }

  limitTo({ savedBytes, farBytes, nearBytes, turnBytes }: Spending): void {
    const { targetBytes, forgottenShare } = this;
    const spareBytes = Math.max(targetBytes + (savedBytes - nearBytes) * forgottenShare, LEAST_FAR_SHARE * targetBytes);
    this.turnBytes = Math.min(this.turnBytes, (spareBytes * (turnBytes + 1)) / (farBytes + 1));
    this.nearShare = Math.max(this.nearShare, (nearBytes * forgottenShare) / targetBytes);
  }
}
