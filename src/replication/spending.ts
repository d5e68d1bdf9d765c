import { grown } from "./grown.js";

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

// Where the numbers of a client's account are. The last three are recent totals, of which a share is forgotten in each tick.
const SAVED_BYTES = 0;
const FAR_BYTES = 1;
const NEAR_BYTES = 2;
/** The far turns that the room gave. The client got only those that it sees. */
const TURN_BYTES = 3;
const ACCOUNT_NUMBERS = 4;

/** Holds each of a room's paced clients to the budget. Near objects come first, and far turns get what is left. */
export class Allowance {
  /** How many bytes of far turns they can all afford in the next tick. */
  turnBytes = Number.POSITIVE_INFINITY;
  /** The most of its budget that any of them spends on near objects. */
  nearShare = 0;
  /** By the slot of each client's own object. A flat array stays in the processor's cache. */
  private accounts = new Float64Array(0);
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

  /** Starts the account of a client, whose own object has that slot. */
  open(slot: number): void {
    const at = slot * ACCOUNT_NUMBERS;
    if (at >= this.accounts.length) this.accounts = grown(this.accounts, new Float64Array(2 * (at + ACCOUNT_NUMBERS)));
    this.accounts.fill(0, at, at + ACCOUNT_NUMBERS);
    this.turnBytes = Math.min(this.turnBytes, this.targetBytes);
  }

  /** Records a tick's changes for each of some clients. The room gave `turnBytes` of far turns in it. */
  charge(clients: readonly { slot: number }[], bytes: number, farBytes: number, turnBytes: number): void {
    const { accounts, targetBytes, forgottenShare } = this;
    const kept = 1 - forgottenShare;
    for (const { slot } of clients) {
      const at = slot * ACCOUNT_NUMBERS;
      const far = kept * (accounts[at + FAR_BYTES] as number) + farBytes;
      const near = kept * (accounts[at + NEAR_BYTES] as number) + HEADER_BYTES + bytes - farBytes;
      const turns = kept * (accounts[at + TURN_BYTES] as number) + turnBytes;
      const balance = (accounts[at + SAVED_BYTES] as number) + targetBytes - HEADER_BYTES - bytes;
      const saved = Math.min(Math.max(balance, -MOST_OWED_TICKS * targetBytes), MOST_SAVED_TICKS * targetBytes);
      accounts[at + SAVED_BYTES] = saved;
      accounts[at + FAR_BYTES] = far;
      accounts[at + NEAR_BYTES] = near;
      accounts[at + TURN_BYTES] = turns;
      const spareBytes = Math.max(targetBytes + (saved - near) * forgottenShare, LEAST_FAR_SHARE * targetBytes);
      this.turnBytes = Math.min(this.turnBytes, (spareBytes * (turns + 1)) / (far + 1));
      this.nearShare = Math.max(this.nearShare, (near * forgottenShare) / targetBytes);
    }
  }
}
