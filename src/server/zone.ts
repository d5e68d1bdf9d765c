import { Accounts } from "../accounts/accounts.js";
import { Bans } from "../accounts/bans.js";
import { type CharacterSettings, Characters, characterNames } from "../accounts/characters.js";
import { Identifier } from "../accounts/identifier.js";
import { PendingLogins } from "../accounts/pending-logins.js";
import { Quotas } from "../accounts/quotas.js";
import { ResumeKeys } from "../accounts/resume-keys.js";
import type { Login, Studio } from "../accounts/studio.js";
import { Trails } from "../accounts/trails.js";
import { Cluster, type ClusterOptions } from "../cluster/cluster.js";
import type { StorageIdentity } from "../cluster/database-check.js";
import { Handoff } from "../cluster/handoff.js";
import { NameExchange } from "../cluster/name-exchange.js";
import type { AccountCopies, Database } from "../database/database.js";
import type { Contact, Locate, RecordAccess, RecordKind, SharedHandler, Who } from "../game/game.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import { deferred } from "../jobs/deferred.js";
import type { Timer } from "../jobs/job-timer.js";
import { within } from "../jobs/waits.js";
import type { LevelConfig } from "../map/level-config.js";
import { type AllocatorFactory, ONLY_NODE } from "../map/level-host.js";
import { MapManager } from "../map/map-manager.js";
import { pollAccounts } from "../messaging/account-poll.js";
import { Announcer } from "../messaging/announcer.js";
import { Chat } from "../messaging/chat.js";
import type { ClusterMessage } from "../messaging/cluster-message.js";
import { Commands } from "../messaging/commands.js";
import { Locator } from "../messaging/locator.js";
import { Messenger } from "../messaging/messenger.js";
import { PlayerDirectory } from "../messaging/player-directory.js";
import { leftOutLogger } from "../persistence/codec.js";
import { Documents } from "../persistence/documents.js";
import { Journal } from "../persistence/journal.js";
import { Saves } from "../persistence/saves.js";
import type { Store } from "../persistence/store.js";
import { StoreAdapter } from "../persistence/store-adapter.js";
import { NO_RECORDS, Records } from "../records/records.js";
import { MessageBudget } from "../room/message-budget.js";
import { MessageSender, type MessageSource } from "../room/message-sender.js";
import { BANK_MS } from "../room/movement.js";
import { RoomFactory } from "../room/room-factory.js";
import { SharedHandlers } from "../room/shared-handlers.js";
import type { Environment, Lifecycle, Phase } from "../runtime/environment.js";
import type { Limits } from "../runtime/limits.js";
import { type ClientDependencies, ClientSession } from "../session/client-session.js";
import { Dispatcher } from "../session/dispatch.js";
import { JoinRules } from "../session/join-rules.js";
import { Logins } from "../session/login.js";
import { PlayerFactory } from "../session/player-factory.js";
import type { PlayerSession } from "../session/player-session.js";
import { Redirects } from "../session/redirects.js";
import type { Connection, Publisher, Session } from "../transport/connection.js";
import type { MoveInput } from "../transport/move-decoder.js";

/** How much of the shutdown deadline may go on handing players to other nodes. The rest is for saves. */
const DRAIN_SHARE = 0.6;

/** Levels, and players who were still waiting for a level's answer, get this long even if the deadline has passed. */
const LAST_SAVES_MS = 500;

export interface ZoneSettings extends Studio {
  readonly levels: readonly LevelConfig[];
  readonly shared: readonly SharedHandler[];
  readonly records?: readonly RecordKind[] | undefined;
  readonly characters?: CharacterSettings | undefined;
  readonly limits: Limits;
  readonly seed: number;
  readonly strict: boolean;
}

/** All that differs between a real server, `testGame` and the simulator. */
export interface Platform extends Environment {
  /** `close` stops accepting connections, and closes those that are left. */
  readonly network: Publisher & { close(): void };
  /** Makes resume keys and tickets. */
  readonly newKey: () => string;
  readonly cluster?: ClusterOptions | undefined;
  /** Keeps whatever the studio's own `store` does not. */
  readonly database?: Partial<Database> | undefined;
  /** By token, the logins that a test has made up. */
  readonly logins?: ReadonlyMap<string, Login> | undefined;
  /** For a server that is in no cluster. The simulator's delays its answers, as a network would. */
  readonly allocatorFor?: AllocatorFactory | undefined;
}

/** What connections and the cluster both need, to make a player or to move one. */
interface PlayerParts {
  readonly quotas: Quotas;
  readonly keys: ResumeKeys<PlayerSession>;
  readonly factory: PlayerFactory;
  readonly redirects: Redirects;
}

function storageIdentityOf(store: Store | undefined, { database, newKey }: Platform): StorageIdentity {
  const places = [store && "its own store", database && "the built-in database"].filter(Boolean);
  return { kind: places.join(" and ") || "no database", marks: database?.marks, newMark: newKey };
}

/** A whole server apart from its clock, sockets and storage. This is the one place where its parts are wired together. */
export class Zone implements Lifecycle {
  phase: Phase = "running";
  readonly environment: Environment;
  readonly limits: Limits;
  readonly cluster: Cluster | undefined;
  readonly map: MapManager;
  readonly players = new PlayerDirectory<PlayerSession>();
  readonly pending: PendingLogins;
  readonly announcer: Announcer;
  readonly accounts: Accounts;
  /** These two are undefined with no database. */
  readonly bans: Bans | undefined;
  readonly trails: Trails | undefined;
  readonly commands: Commands;
  readonly accountCopies: AccountCopies | undefined;
  /** Undefined unless the server has some kind of record. */
  readonly records: Records | undefined;
  readonly recordAccess: RecordAccess;
  readonly characters: Characters | undefined;
  private readonly journal: Journal;
  private readonly sender: MessageSender;
  private readonly shared: SharedHandlers;
  private readonly locator: Locator;
  private readonly messenger: Messenger;
  private readonly chat: Chat;
  private readonly clients: ClientDependencies;
  private readonly thisNode = (): string => this.cluster?.node ?? ONLY_NODE;
  private readonly nextObjectId = (): bigint => (this.cluster?.firstObjectId ?? 1n) + this.objectCount++;
  private readonly documents: Documents;
  private readonly started = deferred();
  private objectCount = 0n;
  private poll: Timer | undefined;
  private stopping: Promise<string[]> | undefined;

  constructor(
    settings: ZoneSettings,
    private readonly platform: Platform,
  ) {
    const { levels, limits, store } = settings;
    const { timer, log, stats, onError, network: publisher } = platform;
    const { players, nextObjectId } = this;
    const { wallClock = (): number => timer.now() } = platform;
    const environment = { timer, wallClock, log, stats, onError };
    const cluster = platform.cluster && new Cluster(platform.cluster, storageIdentityOf(store, platform), environment);
    this.environment = environment;
    this.limits = limits;
    this.cluster = cluster;

    // Accounts.
    const builtIn = platform.database?.documents;
    const storage = store ? new StoreAdapter(store, builtIn, environment) : builtIn;
    const saves = storage && new Saves(storage, limits.saveIntervalMs, environment, platform.newKey);
    const documents = new Documents(saves, cluster?.claim.bind(cluster), environment);
    const messages = new MessageBudget(timer);
    const journal = new Journal(
      saves && { groupTogether: (a, b) => saves.groupTogether(a, b), currentRoom: () => messages.cause?.origin },
    );
    const build = { migrations: settings.migrations ?? [], hasCharacters: settings.characters !== undefined };
    this.trails = platform.database?.trails && new Trails(platform.database.trails, this.thisNode, environment);
    const accounts = new Accounts(documents, saves, build, journal, environment, this.trails);
    this.journal = journal;
    this.documents = documents;
    const onBanned = (account: string): void => {
      accounts.noteBan(account);
      players.find({ account })?.close(CloseCode.BANNED, "now");
    };
    this.bans = platform.database?.bans && new Bans(platform.database.bans, onBanned, environment);
    this.accounts = accounts;
    this.accountCopies = store ? undefined : platform.database?.accounts;

    // Rooms and levels.
    const share = (message: ClusterMessage): void => cluster?.share(message);
    const ownerOf = settings.characters && (async (name: string) => this.characters?.ownerOf(name));
    const locator = new Locator(players, cluster?.locate.bind(cluster), ownerOf);
    const messenger = new Messenger(players, levels, locator, publisher, share);
    this.locator = locator;
    this.messenger = messenger;
    const commands = new Commands({
      storage: storage?.commands,
      saves,
      players,
      journal,
      messages,
      share,
      ownerOf,
      newKey: platform.newKey,
      environment,
    });
    this.commands = commands;
    const kinds = [...(settings.records ?? []), ...(settings.characters ? [characterNames] : [])];
    if (kinds.length > 0 && saves?.storage.records) {
      const parts = { saves, documents, journal, environment, call: commands.callFrom(), peers: cluster?.otherNodes };
      this.records = new Records(kinds, { ...parts, storage: saves.storage.records });
    }
    this.characters =
      settings.characters &&
      this.records &&
      new Characters(settings.characters, limits.maxNameLength, this.records, environment);
    const records = this.records ?? NO_RECORDS;
    this.recordAccess = this.records?.own ?? NO_RECORDS.accessFor({ run: () => undefined });
    const senderFor = (source: MessageSource): MessageSender => new MessageSender(source, messenger, messages, journal);
    const shared = new SharedHandlers(settings.shared, {
      senderFor,
      players: messenger,
      commands,
      records,
      journal,
      environment,
    });
    const rooms = new RoomFactory(
      {
        environment,
        publisher,
        shared,
        players: messenger,
        commands,
        records,
        messages,
        journal,
        nextObjectId,
        strict: settings.strict,
      },
      settings.seed,
    );
    this.chat = new Chat(limits, publisher, share, shared, environment);
    this.shared = shared;
    const persistence =
      saves && (store?.saveLevel ?? builtIn)
        ? {
            documents,
            saves,
            started: this.started.promise,
            isSavedWithRooms: !store && !cluster,
            keepsAnswers: cluster !== undefined,
            commands: store ? undefined : commands,
          }
        : undefined;
    const map = new MapManager(levels, rooms, environment, cluster?.allocatorFor ?? platform.allocatorFor, persistence);
    this.map = map;
    this.sender = senderFor({ name: "server" });
    this.announcer = new Announcer(map, publisher, share);

    this.pending = new PendingLogins(limits);
    const parts = this.wirePlayers(settings);
    this.clients = this.wireConnections(settings, parts);
    if (cluster) this.wireCluster(cluster, settings, parts, storage !== undefined);
  }

  private wirePlayers(settings: ZoneSettings): PlayerParts {
    const { environment, limits, players, accounts, bans, commands, trails, shared, cluster, thisNode } = this;
    const { timer } = environment;
    const longestCooldownMs = Math.max(BANK_MS, ...settings.levels.map((level) => level.switchCooldownMs));
    const quotas = new Quotas(limits, environment, longestCooldownMs);
    const keys = new ResumeKeys<PlayerSession>(timer, this.platform.newKey);
    const factory = new PlayerFactory(players, accounts, bans, commands, quotas, this.nextObjectId, {
      ...environment,
      trails,
      keys,
      shared,
      resumeGraceMs: limits.resumeGraceMs,
      characters: this.characters,
      journal: this.journal,
      storesRequests: !settings.store,
      rules: new JoinRules(this.map, settings, this, environment, thisNode),
      thisNode,
      handOff: (player, node, unfinished) => cluster?.handOff(player, node, unfinished),
    });
    return { quotas, keys, factory, redirects: new Redirects(timer) };
  }

  private wireConnections(settings: ZoneSettings, parts: PlayerParts): ClientDependencies {
    const { environment, limits, players, pending, trails } = this;
    const { timer, stats, onError } = environment;
    const { quotas, keys, factory, redirects } = parts;
    const logins = new Logins({
      gameVersion: settings.gameVersion,
      limits,
      keys,
      players,
      factory,
      quotas,
      trails,
      stats,
      lifecycle: this,
      identifier: new Identifier(settings, environment, this.platform.logins),
      otherNodes: this.cluster?.otherNodes,
    });
    const dispatcher = new Dispatcher(this.map, this.chat, environment);
    return { timer, stats, onError, limits, lifecycle: this, pending, logins, keys, redirects, dispatcher, trails };
  }

  private wireCluster(cluster: Cluster, { gameVersion }: ZoneSettings, parts: PlayerParts, hasStore: boolean): void {
    const { map, players, documents, records, locator } = this;
    const { timer, stats, onError } = this.environment;
    const { maxConnections, resumeGraceMs } = this.limits;
    const { keys, factory, redirects } = parts;
    const { migrations } = this.accounts;
    const { log } = this.environment;
    const leftOut = leftOutLogger(this.environment);
    const common = { lifecycle: this, keys, redirects };
    cluster.attach({
      ...common,
      maxConnections,
      gameVersion,
      dataVersion: migrations.length,
      players: players.byId,
      documents,
      records,
      locator,
      names: new NameExchange(cluster, players),
      handoff: new Handoff({
        ...common,
        timer,
        onError,
        stats,
        map,
        factory,
        resumeGraceMs,
        hasStore,
        leftOut,
        migrations,
        log,
      }),
      hear: (message) => this.hear(message),
    });
  }

  /** Takes what another node has shared with all. */
  private hear(message: ClusterMessage): void {
    if (message.kind === "announcement") this.announcer.announceHere(message.text, message.audience);
    else if (message.kind === "command") this.commands.wake(message.account);
    else {
      const frame = Buffer.from(message.frame, "base64");
      if (message.kind === "chat") this.chat.hear(message.topic, frame);
      else if (message.kind === "group") this.platform.network.publish(message.topic, frame);
      else this.messenger.hear(message.to, frame, message.levels);
    }
  }

  /** `listen` is called when players can be let in. No level's state is written unless it succeeds. */
  async start(listen?: () => Promise<unknown>): Promise<void> {
    const levelsRestored = (): Promise<unknown> => Promise.all(this.map.levels.map((level) => level.restored()));
    await (this.cluster ? this.cluster.join(levelsRestored) : levelsRestored());
    await listen?.();
    this.started.resolve();
    if (this.phase === "running") this.records?.start();
    if (this.cluster && (this.bans || this.commands.areKept) && this.phase !== "stopping")
      this.poll = pollAccounts(this.players, [this.commands, this.bans], this.environment);
  }

  createSession(connection: Connection): Session<MoveInput> {
    return new ClientSession(connection, this.clients);
  }

  find(who: Who): Contact | undefined {
    return this.sender.find(who);
  }

  locate(accounts: Parameters<Locate>[0]): ReturnType<Locate> {
    return this.sender.locate(accounts);
  }

  /** Hands players to other nodes if it can, and closes and saves the rest. Resolves with what was not saved in time. */
  stop(): Promise<string[]> {
    this.stopping ??= this.shutDown();
    return this.stopping;
  }

  private async shutDown(): Promise<string[]> {
    const { cluster, documents, limits, map } = this;
    const { timer } = this.environment;
    const endMs = timer.now() + limits.shutdownDeadlineMs;
    this.phase = "draining";
    documents.saves?.retrySooner();
    if (cluster) await cluster.drain(limits.shutdownDeadlineMs * DRAIN_SHARE);

    this.phase = "stopping";
    this.poll?.cancel();
    this.announcer.announceShutdown();
    const players = [...this.players.byId.values()];
    for (const player of players) player.close(CloseCode.SHUTDOWN, "now");
    this.platform.network.close();
    // Loads are waited for too. One that outlived this process could make the fence of the account's next login stale.
    const untilDeadline = (work: Promise<unknown>): Promise<unknown> => within(timer, endMs - timer.now(), work);
    await untilDeadline(Promise.all([...players.map(({ closed }) => closed), documents.allReleased("account")]));
    await untilDeadline(Promise.all(map.levels.map(({ questions }) => questions.allAnswered())));
    for (const level of map.levels) level.stop();
    this.shared.stop();
    if (this.records) await untilDeadline(this.records.stop().then(() => documents.allReleased("record")));
    await untilDeadline(this.commands.allStored());
    await cluster?.leave((endMs - timer.now()) / 2);
    const leftMs = Math.max(endMs - timer.now(), LAST_SAVES_MS);
    await within(timer, leftMs, Promise.all([this.trails?.stop(), documents.allReleased()]));
    const commands = this.commands.stop();
    documents.saves?.stop();
    const unsaved = documents.unsaved.map(({ kind, key }) => (kind === "account" ? key : `${kind} ${key}`));
    return commands > 0 ? [...unsaved, `${commands} commands`] : unsaved;
  }
}
