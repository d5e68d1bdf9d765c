import type { AccountClaimant, AccountLease, Accounts } from "../accounts/accounts.js";
import type { Bans } from "../accounts/bans.js";
import type { Character } from "../accounts/character-list.js";
import type { Quota, QuotaOwner, Quotas } from "../accounts/quotas.js";
import type { Party, PlayerData } from "../game/game.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { Commands } from "../messaging/commands.js";
import type { PlayerDirectory } from "../messaging/player-directory.js";
import { PlayerSaves } from "./player-saves.js";
import { type PlayerDependencies, PlayerSession } from "./player-session.js";

/** How long `logOutLate` waits for the cluster to let it have the account. After an outage of Redis that takes a lease. */
const LATE_LOGOUT_WAIT_MS = 10_000;

export interface Newcomer extends QuotaOwner {
  readonly name: string;
  readonly nameVouched: boolean;
  readonly roles: readonly string[] | undefined;
  readonly party: Party | undefined;
  readonly gameVersion: string;
  /** Their client was playing a moment ago, so it gets the same character. */
  readonly isReturning: boolean;
  /** These are given for a player who comes from another node. The store's data is used if there is any. */
  readonly id?: bigint;
  readonly session?: number;
  readonly data?: PlayerData | undefined;
}

/** Makes each player on this node, for a login or a handoff, and forgets them when they have gone. */
export class PlayerFactory {
  private readonly dependencies: PlayerDependencies;

  constructor(
    private readonly players: PlayerDirectory<PlayerSession>,
    private readonly accounts: Accounts,
    private readonly bans: Bans | undefined,
    private readonly commands: Commands,
    private readonly quotas: Quotas,
    private readonly nextObjectId: () => bigint,
    dependencies: Omit<PlayerDependencies, "gone" | "logOutLate" | "succeed">,
  ) {
    const gone = (player: PlayerSession): void => {
      quotas.close(player.quota);
      players.remove(player);
    };
    this.dependencies = {
      ...dependencies,
      gone,
      logOutLate: this.logOutLate.bind(this),
      succeed: this.succeed.bind(this),
    };
  }

  /** Waits for the account's lease, and calls `start` with the player before anything else can reach them. */
  async create<T>(
    newcomer: Newcomer,
    claimant: AccountClaimant,
    start: (player: PlayerSession) => T,
  ): Promise<T | CloseCode> {
    const { account, host } = newcomer;
    const banCheck = account === undefined ? undefined : this.bans?.check(account);
    const lease = account === undefined ? undefined : await this.accounts.lease(account, claimant);
    if (banCheck) await banCheck.answered;
    const { characters } = this.dependencies;
    const stored = typeof lease === "object" ? lease.document : undefined;
    const isOpen = !stored || !characters || (await characters.open(stored, newcomer.name, newcomer.isReturning));
    const refusal = banCheck?.end(typeof lease === "object" && lease.isInherited && !lease.document?.wasBanned);
    if (typeof lease === "number") return refusal ?? lease;
    if (refusal || !isOpen || !claimant.stillWants()) {
      await lease?.release();
      return refusal ?? CloseCode.LOGIN_FAILED;
    }
    // Otherwise a crash soon after would bring this login back as the last one's character.
    if (stored?.characters && stored.hasChanges) this.accounts.saves?.request(stored);
    return start(this.add(newcomer, lease, this.quotas.open({ account, host }), lease?.isInherited ?? false));
  }

  private add(
    newcomer: Omit<Newcomer, "host" | "isReturning">,
    lease: AccountLease | undefined,
    quota: Quota,
    isInherited: boolean,
  ): PlayerSession {
    const { account, roles, party, gameVersion, nameVouched, session, data, id = this.nextObjectId() } = newcomer;
    const name = newcomer.name || `Player ${id}`;
    const saves = this.accounts.saves && new PlayerSaves(this.accounts.saves, lease?.document);
    const dataVersion = this.accounts.migrations.length;
    const player = new PlayerSession(
      { id, name, nameVouched, account, roles, data, party, gameVersion, dataVersion, lease, quota, saves, session },
      this.dependencies,
    );
    this.players.add(player);
    if (lease?.document && !player.needsCharacter) this.commands.attach(player, lease.document, isInherited);
    return player;
  }

  /** The login keeps its account's lock and its budgets. */
  private succeed(last: PlayerSession, character: Character | undefined): void {
    const { name, account, roles, loginParty: party, gameVersion, session, lease, quota } = last;
    lease?.document?.play(character);
    this.players.remove(last);
    const newcomer = { name, nameVouched: false, account, roles, party, gameVersion, session };
    this.add(newcomer, lease, quota, true).takeOver(last);
  }

  /**
   * For a player whose handoff failed after their last save. Their account is loaded again, so that what `logout` does
   * is saved. If it cannot be had, as when they have logged in again, `logout` runs on their old data.
   */
  async logOutLate(player: PlayerSession): Promise<void> {
    if (!player.owesLogout) return;
    const { accounts, dependencies } = this;
    const endMs = dependencies.timer.now() + LATE_LOGOUT_WAIT_MS;
    const claimant = { evicts: false, stillWants: () => dependencies.timer.now() < endMs, evicted: () => undefined };
    const { account } = player;
    const lease = accounts.saves && account !== undefined ? await accounts.lease(account, claimant) : undefined;
    if (!accounts.saves || typeof lease !== "object") return player.logOut();
    const { own, characters } = lease.document ?? {};
    player.logOut(characters ? characters.find(player.character) : own);
    await lease.release();
  }
}
