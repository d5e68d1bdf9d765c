// Every transaction has a number, which it adds to `trades` in each document that it changes. All gold is borrowed.

interface Value {
  gold?: number;
  trades?: number[];
  expiries?: number[];
  hasExpiredEarly?: true;
  /** What a player has seen of banks, in transactions that did not change them. */
  readings?: { id: number; key: string; trades: number[] }[];
}

/** Holds what is stored to what transactions were told. */
export class TradeBook {
  /** By number, the documents that a transaction changed, once it has run. */
  readonly changed = new Map<number, string[]>();
  private readonly refused = new Map<number, string>();

  constructor(
    /** What is stored, by each document's name. */
    private readonly values: Map<string, Value>,
    private readonly fail: (problem: string) => void,
  ) {}

  ended(trade: number, { ok, reason }) {
    if (!ok) this.refused.set(trade, reason);
    if (this.isStored(trade) !== ok) this.fail(`Transaction ${trade} gave ${reason ?? "ok"}, against what is stored`);
  }

  afterCommit(names: string[], earlier: Map<string, Value>) {
    const gold = [...this.values.values()].reduce((sum, { gold = 0 }) => sum + gold, 0);
    if (gold !== 0) this.fail(`After a save of ${names}, the gold adds up to ${gold}`);
    for (const name of names) {
      const { trades = [], expiries = [], hasExpiredEarly, readings = [] } = this.values.get(name);
      if (hasExpiredEarly) this.fail(`${name} has expired before its time`);
      for (const { id, key, trades: seen } of readings.slice(earlier.get(name)?.readings?.length)) {
        const missed = earlier.get(`record:banks:${key}`)?.trades?.find((trade) => !seen.includes(trade));
        if (missed) this.fail(`Reading ${id} is stored, though it missed transaction ${missed} in bank ${key}`);
      }
      if (new Set(expiries).size < expiries.length) this.fail(`${name} has expired twice for one time`);
      const refused = trades.find((trade) => this.refused.has(trade));
      if (refused) this.fail(`Transaction ${refused} gave ${this.refused.get(refused)}, and has been stored`);
      const partial = trades.find((trade) => !this.isStored(trade));
      if (partial) this.fail(`Only part of transaction ${partial} is stored`);
    }
  }

  private isStored(trade: number) {
    return this.changed.get(trade)?.every((name) => this.values.get(name)?.trades?.includes(trade)) ?? false;
  }
}
