import type { Ban, BanStorage } from "../database/ban-storage.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { Environment } from "../runtime/environment.js";

/** Checks one login, or one arrival from another node. */
export interface BanCheck {
  /** Resolves when the database has answered. It never rejects. */
  readonly answered: Promise<void>;
  /**
   * Returns the code to refuse the player with, if any. From then on `enforce` must be able to find the player. One who
   * `isKnownUnbanned` gets in even if the database is down.
   */
  end(isKnownUnbanned: boolean): CloseCode | undefined;
}

/**
 * Keeps banned accounts off this node. A ban is stored before any node is told to `enforce` it. So a check that began
 * too early to read the ban is either still open then, or has already led to a player.
 */
export class Bans {
  private readonly checks = new Set<{ readonly account: string; refusal?: CloseCode }>();

  constructor(
    private readonly storage: BanStorage,
    private readonly onBanned: (account: string) => void,
    private readonly environment: Pick<Environment, "log"> & { wallClock(): number },
  ) {}

  check(account: string): BanCheck {
    const check: { readonly account: string; refusal?: CloseCode } = { account };
    this.checks.add(check);
    const answered = this.storage.among([account], this.environment.wallClock()).then(
      (banned) => {
        if (banned.length > 0) this.enforce(account);
      },
      (error: unknown) => {
        this.environment.log.error({ err: error, account }, "bans cannot be read");
        check.refusal ??= CloseCode.LOGIN_FAILED;
      },
    );
    const end = (isKnownUnbanned: boolean): CloseCode | undefined => {
      this.checks.delete(check);
      return isKnownUnbanned && check.refusal === CloseCode.LOGIN_FAILED ? undefined : check.refusal;
    };
    return { answered, end };
  }

  /** The account's ban has been stored, by any node. */
  enforce(account: string): void {
    for (const check of this.checks) if (check.account === account) check.refusal = CloseCode.BANNED;
    this.onBanned(account);
  }

  /** Looks for bans that this node was not told of. */
  async poll(accounts: readonly string[]): Promise<void> {
    for (const account of await this.storage.among(accounts, this.environment.wallClock())) this.enforce(account);
  }

  put(ban: Ban): Promise<void> {
    return this.storage.put(ban, this.environment.wallClock());
  }

  lift(account: string): Promise<boolean> {
    return this.storage.lift(account, this.environment.wallClock());
  }

  find(account: string): Promise<Ban | undefined> {
    return this.storage.find(account, this.environment.wallClock());
  }

  list(after: string, limit: number): Promise<Ban[]> {
    return this.storage.list(after, limit, this.environment.wallClock());
  }
}
