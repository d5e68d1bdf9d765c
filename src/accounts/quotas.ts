import { type Rate, TokenBucket } from "../jobs/token-bucket.js";
import type { Environment } from "../runtime/environment.js";
import type { Limits } from "../runtime/limits.js";
import { hostOf, isLoopback } from "../transport/address.js";
import { BudgetTable } from "./budget-table.js";
import { type BudgetName, Budgets, budgetRates } from "./budgets.js";

/** Limits log lines about guests who are refused by address. */
const GUEST_REFUSAL_LINES: Rate = { perSecond: 0.1, burst: 5 };

/** Whom a player's use of the server is counted against. */
export interface QuotaOwner {
  readonly account: string | undefined;
  /** For a guest, who can come back as somebody else at will: their IPv4 address or IPv6 /64, unless it is loopback. */
  readonly host: string | undefined;
}

export function quotaOwnerFor(account: string | undefined, address: string): QuotaOwner {
  return { account, host: account === undefined && !isLoopback(address) ? hostOf(address) : undefined };
}

function mayLogIn(budgets: Budgets): boolean {
  return budgets.waitMs("packets") === 0 && budgets.take("logins");
}

/** One player's budgets: their own, and for a guest those that their whole address shares. */
export class Quota {
  constructor(
    readonly owner: QuotaOwner,
    readonly own: Budgets,
    private readonly shared: Budgets | undefined,
  ) {}

  /** False for a guest on loopback, such as a load test's bot. */
  get isIdentified(): boolean {
    return this.owner.account !== undefined || this.shared !== undefined;
  }

  waitMs(own: BudgetName, shared?: BudgetName): number {
    return Math.max(this.own.waitMs(own), (shared && this.shared?.waitMs(shared)) ?? 0);
  }

  spend(own: BudgetName, shared?: BudgetName): void {
    this.own.spend(own);
    if (shared) this.shared?.spend(shared);
  }

  /** Spends from both if both allow it. Otherwise it returns how long to wait. */
  take(own: BudgetName, shared?: BudgetName): number {
    const waitMs = this.waitMs(own, shared);
    if (waitMs === 0) this.spend(own, shared);
    return waitMs;
  }
}

/** Hands each player their quota, as their account or address last left it. */
export class Quotas {
  private readonly accounts: BudgetTable;
  private readonly hosts: BudgetTable;
  private readonly refusalLines: TokenBucket;
  private readonly create: () => Budgets;

  /** `keepMs` is how long a player's travel and switch cooldowns matter after they have gone. */
  constructor(
    private readonly limits: Limits,
    private readonly environment: Pick<Environment, "timer" | "log">,
    keepMs: number,
  ) {
    const clock = environment.timer;
    this.refusalLines = new TokenBucket(GUEST_REFUSAL_LINES, clock.now());
    const rates = budgetRates(limits);
    this.create = (): Budgets => new Budgets(rates, clock);
    this.accounts = new BudgetTable(this.create, clock, keepMs);
    this.hosts = new BudgetTable(this.create, clock, 0);
  }

  /** Whether a new login is within its limits. If it is, it is counted. */
  admits({ account, host }: QuotaOwner): boolean {
    if (account !== undefined) return this.spendOn(this.accounts, account, mayLogIn);
    if (host === undefined) return true;
    const isFull = (this.hosts.peek(host)?.users ?? 0) >= this.limits.maxGuestsPerAddress;
    if (!isFull && this.spendOn(this.hosts, host, (budgets) => budgets.take("guestLoginsPerAddress"))) return true;
    const { log, timer } = this.environment;
    const limit = isFull ? "maxGuestsPerAddress" : "guestLoginsPerAddress";
    if (this.refusalLines.take(timer.now()))
      log.warn({ limit, address: host }, "a guest is refused. Behind a proxy, set trustedProxies");
    return false;
  }

  admitsResume({ own }: Quota): boolean {
    return mayLogIn(own);
  }

  /** Each quota that is opened must be closed once. */
  open(owner: QuotaOwner): Quota {
    const { account, host } = owner;
    const own = account === undefined ? this.create() : this.accounts.use(account);
    return new Quota(owner, own, host === undefined ? undefined : this.hosts.use(host));
  }

  close({ owner: { account, host } }: Quota): void {
    if (account !== undefined) this.accounts.release(account);
    if (host !== undefined) this.hosts.release(host);
  }

  private spendOn(table: BudgetTable, key: string, spend: (budgets: Budgets) => boolean): boolean {
    const allowed = spend(table.use(key));
    table.release(key);
    return allowed;
  }
}
