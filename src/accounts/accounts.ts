import type { Migrations } from "../game/records.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { Claimant } from "../persistence/claim.js";
import type { Documents, Lease } from "../persistence/documents.js";
import type { Journal } from "../persistence/journal.js";
import type { Saves } from "../persistence/saves.js";
import { VersionError } from "../persistence/versions.js";
import type { Environment } from "../runtime/environment.js";
import { type AccountBuild, StoredAccount } from "./stored-account.js";
import type { Trails } from "./trails.js";

export type AccountLease = Lease<StoredAccount>;

export interface AccountClaimant extends Claimant {
  /** Called before a lease fails because this build cannot open the account's data. */
  unreadable?(error: VersionError): void;
}

/** Loads accounts, and gives each to one player at a time. */
export class Accounts {
  constructor(
    private readonly documents: Documents,
    /** Undefined if accounts are not stored. */
    readonly saves: Saves | undefined,
    private readonly build: AccountBuild,
    private readonly journal: Journal,
    private readonly environment: Environment,
    private readonly trails: Trails | undefined,
  ) {}

  get migrations(): Migrations {
    return this.build.migrations;
  }

  noteBan(account: string): void {
    const stored = this.documents.find({ kind: "account", key: account });
    if (stored instanceof StoredAccount) stored.wasBanned = true;
  }

  /** An operator who replaces the data `skipsLoad`, since it may be unreadable. */
  async lease(account: string, claimant: AccountClaimant, skipsLoad = false): Promise<AccountLease | CloseCode> {
    const { saves, journal, environment } = this;
    let unreadable: VersionError | undefined;
    const lease = await this.documents.lease({ kind: "account", key: account }, claimant, async (claim) => {
      if (!saves || skipsLoad || !claimant.stillWants()) return undefined;
      const stored = new StoredAccount(account, claim, this.build, journal, environment, this.trails);
      await stored.load(saves.storage).catch((error: unknown) => {
        if (error instanceof VersionError) unreadable = error;
        throw error;
      });
      return stored;
    });
    if (typeof lease === "object") return lease;
    if (unreadable) {
      claimant.unreadable?.(unreadable);
      return unreadable.reason === "newer" ? CloseCode.WRONG_VERSION : CloseCode.GAME_ERROR;
    }
    return lease === "overtaken" ? CloseCode.REPLACED : CloseCode.LOGIN_FAILED;
  }
}
