export interface Ban {
  readonly account: string;
  readonly reason: string;
  /** On the wall clock. Undefined if it has no end. */
  readonly untilMs?: number | undefined;
}

/** A ban that has ended by `nowMs` counts as none. */
export interface BanStorage {
  /** Replaces any ban that the account has. */
  put(ban: Ban, nowMs: number): Promise<void>;
  /** False if the account was not banned. */
  lift(account: string, nowMs: number): Promise<boolean>;
  find(account: string, nowMs: number): Promise<Ban | undefined>;
  /** Those of the accounts that are banned. */
  among(accounts: readonly string[], nowMs: number): Promise<string[]>;
  /** The first `limit` bans whose accounts sort after `after`. */
  list(after: string, limit: number, nowMs: number): Promise<Ban[]>;
}

export function isInForce({ untilMs }: Pick<Ban, "untilMs">, nowMs: number): boolean {
  return untilMs === undefined || untilMs > nowMs;
}
