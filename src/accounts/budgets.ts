import { type Rate, TokenBucket } from "../jobs/token-bucket.js";
import type { Limits } from "../runtime/limits.js";

/** How often a player is placed again after a room fails, so that a game which always throws cannot loop. */
const SECOND_CHANCES: Rate = { perSecond: 1 / 60, burst: 3 };

/** Channels that automatic placement may open for one player. Only leaving and joining in a loop comes near it. */
const AUTOMATIC_CHANNELS: Rate = { perSecond: 1, burst: 200 };

/** The same, for all the guests from one address. */
const AUTOMATIC_CHANNELS_PER_ADDRESS: Rate = { perSecond: 2, burst: 600 };

export function budgetRates(limits: Limits) {
  return {
    ...limits,
    secondChances: SECOND_CHANCES,
    automaticChannels: AUTOMATIC_CHANNELS,
    automaticChannelsPerAddress: AUTOMATIC_CHANNELS_PER_ADDRESS,
  };
}

type Rates = ReturnType<typeof budgetRates>;
export type BudgetName = { [Name in keyof Rates]: Rates[Name] extends Rate ? Name : never }[keyof Rates];

interface LastChannel {
  readonly level: number;
  readonly channel: number;
  readonly instanceKey?: string | undefined;
  readonly party?: string | undefined;
}

/** `Budgets` as JSON with no clock in it, for another node. */
export interface BudgetsSnapshot {
  readonly tokens: [BudgetName, number][];
  readonly cooldownsMs: [number, number][];
  readonly lastChannel: LastChannel | undefined;
  readonly travelMs: number | undefined;
}

/** What one account, guest or address has used up. It outlives rooms and logins, or either would reset it. */
export class Budgets {
  // Both are made on first use, since most players never need them.
  private buckets: Map<BudgetName, TokenBucket> | undefined;
  /** By level type, for each level with a switch cooldown that they have been on: when they may next switch. */
  private switchAtMs: Map<number, number> | undefined;

  /** The last seat that they had on a level with a switch cooldown. */
  lastChannel: LastChannel | undefined;

  /** Their unspent travel when they last left a room, as time at top speed. */
  private travelMs: number | undefined;
  private leftRoomMs = 0;

  constructor(
    private readonly rates: Rates,
    private readonly clock: { now(): number },
  ) {}

  /** How long until `spend` is allowed. */
  waitMs(name: BudgetName): number {
    return this.buckets?.get(name)?.waitMs(this.clock.now()) ?? 0;
  }

  spend(name: BudgetName): void {
    this.bucket(name).charge(this.clock.now());
  }

  /** Spends if it may, and says whether it did. */
  take(name: BudgetName): boolean {
    return this.bucket(name).take(this.clock.now());
  }

  /** For a connection that has ended. Each starts with a full burst, so this is what makes reconnecting no gain. */
  sentPackets(count: number, sinceMs: number): void {
    const nowMs = this.clock.now();
    const { perSecond, burst } = this.rates.packets;
    const excess = Math.min(burst, count - ((nowMs - sinceMs) * perSecond) / 1000);
    if (excess <= 0) return;
    this.bucket("packets").settle(nowMs, 0);
    this.bucket("packets").settle(nowMs, excess);
  }

  hasVisited(levelType: number): boolean {
    return this.switchAtMs?.has(levelType) ?? false;
  }

  cooldownMs(levelType: number): number {
    return Math.max(0, (this.switchAtMs?.get(levelType) ?? 0) - this.clock.now());
  }

  /** Notes a visit to a level that has a switch cooldown. A running cooldown is never shortened. */
  startCooldown(levelType: number, durationMs: number): void {
    this.switchAtMs ??= new Map();
    this.switchAtMs.set(levelType, this.clock.now() + Math.max(durationMs, this.cooldownMs(levelType)));
  }

  leftRoom(travelMs: number): void {
    this.travelMs = travelMs;
    this.leftRoomMs = this.clock.now();
  }

  /** The unspent travel to enter a room with. Time between rooms earns it back up to `openingMs`, but no further. */
  travelForRoom(openingMs: number): number {
    const { travelMs = openingMs } = this;
    return Math.max(travelMs, Math.min(openingMs, travelMs + this.clock.now() - this.leftRoomMs));
  }

  /** How long until every rate has recovered. */
  get recoveryMs(): number {
    const nowMs = this.clock.now();
    const waits = [...(this.buckets ?? [])].map(([name, bucket]) => bucket.waitMs(nowMs, this.rates[name].burst));
    return Math.max(0, ...waits);
  }

  snapshot(): BudgetsSnapshot {
    const nowMs = this.clock.now();
    return {
      tokens: [...(this.buckets ?? [])].map(([name, bucket]) => [name, bucket.settle(nowMs, 0)]),
      cooldownsMs: [...(this.switchAtMs?.keys() ?? [])].map((levelType) => [levelType, this.cooldownMs(levelType)]),
      lastChannel: this.lastChannel,
      travelMs: this.travelMs,
    };
  }

  restore({ tokens, cooldownsMs, lastChannel, travelMs }: BudgetsSnapshot): void {
    this.buckets = new Map(
      tokens.map(([name, left]) => [name, new TokenBucket(this.rates[name], this.clock.now(), left)]),
    );
    for (const [levelType, durationMs] of cooldownsMs) this.startCooldown(levelType, durationMs);
    this.lastChannel = lastChannel;
    if (travelMs !== undefined) this.leftRoom(travelMs);
  }

  private bucket(name: BudgetName): TokenBucket {
    this.buckets ??= new Map();
    const bucket = this.buckets.get(name) ?? new TokenBucket(this.rates[name], this.clock.now());
    this.buckets.set(name, bucket);
    return bucket;
  }
}
