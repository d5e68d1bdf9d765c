/** A frame's own headers, and the tick's. */
const HEADER_BYTES = 32;

/** Aiming a little under the budget leaves room for the error in one tick's estimate. */
const TARGET_SHARE = 0.98;

/** Far objects get this share of the budget even when the near ones have used it all. */
const LEAST_FAR_SHARE = 1 / 8;

/** About how far back the averages reach. */
const AVERAGE_MS = 500;

/** What a client may save up, and what it may owe, in ticks of its budget. */
const MOST_SAVED_TICKS = 0.5;
const MOST_OWED_TICKS = 10;

export interface ViewBudget {
  readonly viewBytesPerSecond: number;
  readonly tickMs: number;
}

/** Holds one client to the budget. Near objects come first, and far turns get what is left. */
export class Spending {
  private readonly targetBytes: number;
  /** Of the latest tick, in an average. */
  private readonly weight: number;
  private savedBytes = 0;

  // Averages for one tick.
  private farBytes = 0;
  private otherBytes = 0;
  private turnBytes = 0;

  constructor({ viewBytesPerSecond, tickMs }: ViewBudget) {
    this.targetBytes = (TARGET_SHARE * viewBytesPerSecond * tickMs) / 1000;
    this.weight = Math.min(1, tickMs / AVERAGE_MS);
  }

  /** How many bytes of far turns the room may give in a tick. This client gets only those that it sees. */
  get allowedTurnBytes(): number {
    const { targetBytes } = this;
    const spareBytes = targetBytes - this.otherBytes + this.savedBytes * this.weight;
    return (Math.max(spareBytes, LEAST_FAR_SHARE * targetBytes) * (this.turnBytes + 1)) / (this.farBytes + 1);
  }

  /** Records a tick's changes. The room gave `turnBytes` of far turns in it. */
  charge(bytes: number, farBytes: number, turnBytes: number): void {
    const { weight, targetBytes } = this;
    this.farBytes += weight * (farBytes - this.farBytes);
    this.otherBytes += weight * (HEADER_BYTES + bytes - farBytes - this.otherBytes);
    this.turnBytes += weight * (turnBytes - this.turnBytes);
    const savedBytes = this.savedBytes + targetBytes - HEADER_BYTES - bytes;
    this.savedBytes = Math.min(Math.max(savedBytes, -MOST_OWED_TICKS * targetBytes), MOST_SAVED_TICKS * targetBytes);
  }
}
