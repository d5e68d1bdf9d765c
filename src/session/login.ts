import type { Identifier } from "../accounts/identifier.js";
import { type Quotas, quotaOwnerFor } from "../accounts/quotas.js";
import type { ResumeKeys } from "../accounts/resume-keys.js";
import type { Login } from "../accounts/studio.js";
import type { Trails } from "../accounts/trails.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { Hello } from "../gen/zoneline/v1/packets_pb.js";
import { type Versions, versionsMatch } from "../map/placement/allocator-api.js";
import type { PlayerDirectory } from "../messaging/player-directory.js";
import type { VersionError } from "../persistence/versions.js";
import type { Lifecycle } from "../runtime/environment.js";
import { isTooLong, type Limits, truncate } from "../runtime/limits.js";
import type { Stats } from "../runtime/stats.js";
import type { PlayerFactory } from "./player-factory.js";
import type { Client, PlayerSession } from "./player-session.js";
import type { Redirect } from "./redirects.js";

export const PROTOCOL_VERSION = 1;

/** The session that a login is for. It may close during any wait. */
export interface LoginClient extends Client {
  readonly isOpen: boolean;
  /** Set once the client has proved that it is theirs. */
  account: string | undefined;
  admitted(player: PlayerSession, resumed: boolean): void;
}

/** The other nodes of a cluster, as a login needs them. `gameVersion` is the client's, and empty if it named none. */
export interface NodeFinder {
  findResumable(resumeKey: string, account: string | undefined, gameVersion: string): Promise<Redirect | undefined>;
  /** A redirect with no ticket, to a node that has room and lets the client in: to `node`, if that is given. */
  redirectFor(needs: Versions, node?: string): Redirect | undefined;
  hasNodeFor(needs: Versions): boolean;
}

export interface LoginDependencies {
  readonly gameVersion: string | undefined;
  readonly limits: Pick<Limits, "maxNameLength" | "maxConnections">;
  readonly identifier: Identifier;
  readonly keys: ResumeKeys<PlayerSession>;
  readonly otherNodes: NodeFinder | undefined;
  readonly players: PlayerDirectory<PlayerSession>;
  readonly factory: PlayerFactory;
  readonly quotas: Quotas;
  readonly trails: Trails | undefined;
  readonly lifecycle: Lifecycle;
  readonly stats: Stats;
}

/** Turns a `hello` into a player, new or resumed. */
export class Logins {
  constructor(private readonly dependencies: LoginDependencies) {}

  /** Resolves with a code if the connection is to be closed instead, or a redirect if it belongs on another node. */
  async logIn(hello: Hello, client: LoginClient): Promise<CloseCode | Redirect | undefined> {
    const { gameVersion, limits, identifier, keys, otherNodes } = this.dependencies;
    if ((hello.protocolVersion || PROTOCOL_VERSION) !== PROTOCOL_VERSION) return CloseCode.WRONG_VERSION;
    if (!versionsMatch(gameVersion, hello.gameVersion)) return this.elsewhere(hello);
    if (isTooLong(hello.name, limits.maxNameLength)) return CloseCode.BAD_NAME;
    client.connection.readsAbsoluteRows = hello.readsAbsoluteRows;

    const login = await identifier.identify({
      token: hello.token,
      name: hello.name,
      address: client.connection.address,
    });
    if (typeof login === "number") return login;
    client.account = login.account;
    if (!client.isOpen) return undefined;

    const returning = keys.find(hello, login.account);
    if (returning) return this.resume(returning, client, hello);
    if (hello.ticket) return CloseCode.BAD_TICKET;
    const elsewhere =
      hello.resumeKey && (await otherNodes?.findResumable(hello.resumeKey, login.account, hello.gameVersion));
    if (!client.isOpen) return undefined;
    return elsewhere || this.arrive(login, client, hello);
  }

  /** Clients do not retry after WRONG_VERSION, so it is only for versions that no node can serve. */
  private elsewhere(needs: Versions): CloseCode | Redirect {
    const { otherNodes } = this.dependencies;
    if (!otherNodes?.hasNodeFor(needs)) return CloseCode.WRONG_VERSION;
    return otherNodes.redirectFor(needs) ?? CloseCode.SERVER_FULL;
  }

  private resume(player: PlayerSession, client: LoginClient, { resumeKey }: Hello): CloseCode | undefined {
    if (!this.dependencies.quotas.admitsResume(player.quota)) return CloseCode.SERVER_FULL;
    this.dependencies.stats.count("logins", "resumed");
    player.resume(client, resumeKey);
    client.admitted(player, true);
    return undefined;
  }

  private async arrive(
    { account, name, party, roles }: Partial<Login>,
    client: LoginClient,
    hello: Hello,
  ): Promise<CloseCode | Redirect | undefined> {
    const { lifecycle, players, limits, quotas, factory, stats, otherNodes } = this.dependencies;
    if (lifecycle.phase !== "running") return CloseCode.SHUTDOWN;
    // Dropped players count too, or dropping would be a way to keep seats without limit.
    const replaces = account !== undefined && players.find({ account });
    if (!replaces && players.byId.size >= limits.maxConnections) return CloseCode.SERVER_FULL;
    const owner = quotaOwnerFor(account, client.connection.address);
    if (!quotas.admits(owner)) return CloseCode.SERVER_FULL;

    const { gameVersion } = hello;
    let instead: CloseCode | Redirect | undefined;
    const claimant = {
      evicts: true,
      takesUnsaved: true,
      stillWants: (): boolean => client.isOpen,
      evicted: (): void => client.connection.close(CloseCode.REPLACED),
      unsavedOn: (node: string): void => {
        instead = otherNodes?.redirectFor({ gameVersion }, node);
      },
      unreadable: ({ reason, version, message }: VersionError): void => {
        if (reason === "newer") instead = this.elsewhere({ gameVersion, dataVersion: version });
        if (typeof instead !== "object") this.dependencies.trails?.add(account as string, "data", message);
      },
    };
    // A name from the login service is cut and not refused, since the player cannot shorten it.
    const failure = await factory.create(
      {
        party,
        gameVersion,
        roles,
        isReturning: !!hello.resumeKey,
        nameVouched: !!name,
        name: truncate(name || hello.name, limits.maxNameLength),
        ...owner,
      },
      claimant,
      (player) => {
        stats.count("logins", account === undefined ? "guest" : "account");
        client.admitted(player, false);
        player.arrive(client);
        return undefined;
      },
    );
    return instead ?? failure;
  }
}
