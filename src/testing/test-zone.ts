import { setImmediate as promisesSettled } from "node:timers/promises";
import { inspect } from "node:util";
import type { DescMessage } from "@bufbuild/protobuf";
import { type Logger, pino } from "pino";
import type { z } from "zod";
import type { Login } from "../accounts/studio.js";
import { MemoryDatabase } from "../database/memory-database.js";
import type { Call, Contact, Game, Identity, Locate, RecordAccess, Who } from "../game/game.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { LevelOptions } from "../map/level-config.js";
import type { SeatAllocator } from "../map/placement/seat-allocator.js";
import { copyValue, decodeValue, encodeValue } from "../persistence/codec.js";
import { migrateData } from "../persistence/versions.js";
import { checkStorage, parseSettings, zoneSchema } from "../server/options.js";
import type { Zone, ZoneSettings } from "../server/zone.js";
import { FakePlayer, type JoinRequest, type Rules, type Stage } from "./fake-player.js";
import type { MemoryNetwork } from "./memory-network.js";
import { MemoryStats } from "./memory-stats.js";
import { type Machine, TestServer } from "./test-server.js";
import { VirtualClock } from "./virtual-clock.js";

/** How far the clock may move while a login, a drain or a shutdown finishes. */
const LONGEST_WAIT_MS = 120_000;

export interface TestOptions extends Partial<Omit<z.input<typeof zoneSchema>, "levels" | "log">> {
  /** Settings for the level that runs the game under test, which is type 1 and named "test" unless they say. */
  readonly level?: Partial<Omit<LevelOptions, "game">>;
  /** More levels, to transfer to. */
  readonly otherLevels?: readonly LevelOptions[];
  /** Keep what game code throws in `errors`. Otherwise it fails the next `advance`. */
  readonly expectErrors?: boolean;
}

/** What a patch changes. The rest stays as it was. */
export type TestBuild = Omit<TestOptions, "expectErrors"> & { readonly game?: Pick<Game, "open"> };

export type TestJoin = JoinRequest & {
  /** Logs in to this account without asking `authenticate`. */
  readonly account?: string;
  /** The account's. */
  readonly roles?: readonly string[];
  /** The level under test, if left out. */
  readonly level?: string | number;
} & (
    | {
        /** Put into the player's data once they have logged in, before any `join` hook runs. */
        readonly data?: Partial<Identity["data"]>;
        readonly version?: undefined;
      }
    | {
        /** Data from an earlier build, which has been through only `version` of the `migrations`. */
        readonly data: object;
        readonly version: number;
      }
  );

function settingsOf({ game, level, otherLevels = [], ...options }: TestBuild): ZoneSettings {
  const levels = [{ type: 1, name: "test", ...level, game }, ...otherLevels];
  const settings = parseSettings(zoneSchema, { strict: true, ...options, levels });
  checkStorage(settings, undefined);
  return { ...settings, seed: settings.seed ?? 1 };
}

/** The real engine, with fake players, a virtual clock, a fixed seed and a database in memory. */
export class TestZone<In extends DescMessage = DescMessage, Out extends DescMessage = DescMessage, State = unknown> {
  /** What has been logged as an error. */
  readonly errors: unknown[] = [];
  /** What has been logged as a warning: its fields, and its text as `msg`. */
  readonly warnings: Record<string, unknown>[] = [];
  readonly clock = new VirtualClock();
  readonly call: Call = async (...call) => this.core.commands.callFrom()(...call);
  readonly transact: RecordAccess["transact"] = (records, change) =>
    this.tickFor(this.core.recordAccess.transact(records, change));
  readonly read: RecordAccess["read"] = (record) => this.core.recordAccess.read(record);
  readonly rank: RecordAccess["rank"] = (record, index) => this.tickFor(this.core.recordAccess.rank(record, index));
  readonly query: RecordAccess["query"] = (kind, query) => this.tickFor(this.core.recordAccess.query(kind, query));
  private readonly stats = new MemoryStats();
  private readonly failures: unknown[] = [];
  private readonly logins = new Map<string, Login>();
  private build: TestBuild;
  private settings: ZoneSettings;
  private readonly machine: Machine;
  private readonly stage: Stage;
  private server: TestServer;

  constructor(game: Rules<In, Out> & Pick<Game, "open">, { expectErrors = false, ...options }: TestOptions) {
    const log = this.logger(expectErrors);
    let keys = 0;
    this.build = { ...options, game };
    this.settings = settingsOf(this.build);
    this.machine = {
      clock: this.clock,
      database: new MemoryDatabase(),
      logins: this.logins,
      stats: this.stats,
      log,
      onError: (error): void => void this.failures.push(error),
      newKey: () => `key-${++keys}`,
    };
    this.server = new TestServer(this.settings, this.machine);
    this.stage = {
      dial: (peer, address) => this.network.connect((connection) => this.core.createSession(connection), peer, address),
      // A number goes to the server unchecked, as a client's would.
      typeOf: (key = this.levelType): number => (typeof key === "number" ? key : this.server.level(key).config.type),
      tickFor: (work) => this.tickFor(work),
      dataOf: (id) => this.server.dataOf.bind(this.server, id),
    };
  }

  private get game(): Rules<In, Out> {
    return this.build.game as Rules<In, Out>;
  }

  private get levelType(): number {
    return this.build.level?.type ?? 1;
  }

  private get tickMs(): number {
    return this.server.level(this.levelType).config.tickMs;
  }

  /** @internal */
  get core(): Zone {
    return this.server.core;
  }

  /** @internal */
  get network(): MemoryNetwork {
    return this.server.network;
  }

  /** @internal */
  get database(): MemoryDatabase {
    return this.machine.database;
  }

  /** The jobs on the shared timer. */
  get timers(): number {
    return this.core.environment.timer.size;
  }

  /** A player who has said hello, and is unseated unless a `place` hook has seated them. */
  async connect(name: string, token = "", address = "127.0.0.1"): Promise<FakePlayer<In, Out>> {
    const player = new FakePlayer(this.stage, this.game, { name, token, readsAbsoluteRows: true }, address);
    await this.advance(0);
    return player;
  }

  /** A player who has logged in, and asked to join one tick ago. Throws if the login fails. */
  async join(name: string, options: TestJoin = {}): Promise<FakePlayer<In, Out>> {
    const { account, roles, data, version, level, ...request } = options;
    // Old data is stored if it can be, so that even `login` hooks see it migrated.
    const isStored = version !== undefined && account !== undefined && !this.settings.store;
    if (isStored)
      await this.database.accounts.replace(account, { data: encodeValue(data ?? {}, () => undefined), version });
    if (roles && account === undefined) throw new TypeError(`${name} needs an \`account\` to have \`roles\``);
    const player = await this.connect(name, account === undefined ? "" : this.tokenFor({ account, roles }));
    await this.tickUntil(`${name}'s login`, () => player.id !== 0n || player.ending !== undefined);
    if (player.id === 0n) throw new Error(`${name} could not log in: ${CloseCode[player.ending as CloseCode]}`);
    const { migrations = [] } = this.settings;
    if (data && !isStored)
      Object.assign(player.data, migrateData(copyValue(data), version ?? migrations.length, migrations));
    player.join(level, request);
    await this.advance(this.core.map.find(level ?? this.levelType)?.config.tickMs ?? this.tickMs);
    return player;
  }

  /** Moves the clock by ticks of the level under test. */
  async tick(count = 1): Promise<void> {
    await this.advance(count * this.tickMs);
  }

  async advance(durationMs: number): Promise<void> {
    await this.clock.advance(durationMs);
    const [failure] = this.failures.splice(0);
    if (failure !== undefined) throw failure;
  }

  find(who: Who): Contact | undefined {
    return this.core.find(who);
  }

  locate(accounts: Parameters<Locate>[0]): ReturnType<Locate> {
    return this.core.locate(accounts);
  }

  /** A game's counter or gauge by its own name, summed over the levels. */
  metric(name: string): number {
    return this.stats.total(name);
  }

  /** A level's state as its rooms see it. By default it is the level under test. */
  levelState(): Readonly<State>;
  levelState<Other = unknown>(level: string | number): Readonly<Other>;
  levelState(level: string | number = this.levelType): unknown {
    return this.server.level(level).view.state;
  }

  /** Replaces a level's state, as its `handle` hook could. Its rooms hear of it in their next tick. */
  setLevelState(state: State): Promise<void>;
  setLevelState(state: unknown, level: string | number): Promise<void>;
  async setLevelState(state: unknown, level: string | number = this.levelType): Promise<void> {
    const host = this.server.level(level);
    await host.restored();
    // With no cluster, the level's allocator is always on this node.
    (host.allocator as SeatAllocator).levelState.replace(state);
    await this.advance(0);
  }

  /** What a crash would leave of an account's data. Undefined if the database has no such account. */
  async savedData(account: string): Promise<Identity["data"] | undefined> {
    if (this.settings.store) throw new Error("Accounts are in the `store` that this test gave, so read them there");
    const copy = await this.machine.database.accounts.read(account);
    return copy && (decodeValue(copy.data) as Identity["data"]);
  }

  /** Moves every room as a node's drain would: `pack`, `leave`, `close`, and then `open`, `unpack` and `join`. */
  async drain(): Promise<void> {
    await this.tickThrough("The drain", this.server.drain());
    const players = [...this.core.players.byId.values()];
    await this.advance(0);
    await this.tickUntil("The drain", () => players.every(({ connection, seating }) => !connection || !seating.isBusy));
  }

  /** Kills the server, which loses all that it has not saved, and starts another after `downMs`, with any `patch`. */
  async crash(downMs = 0, patch: TestBuild = {}): Promise<void> {
    this.build = { ...this.build, ...patch };
    this.settings = settingsOf(this.build);
    await promisesSettled();
    this.server.kill();
    this.stats.resetGauges();
    await this.clock.advance(downMs);
    this.server = new TestServer(this.settings, this.machine);
    await this.advance(0);
  }

  /** Stops the server cleanly, which saves everything, and starts another after `downMs`, with any `patch`. */
  async restart(downMs = 0, patch: TestBuild = {}): Promise<void> {
    await this.tickThrough("The shutdown", this.core.stop());
    await this.crash(downMs, patch);
  }

  private tokenFor(login: Login): string {
    const token = `test account ${login.account}`;
    this.logins.set(token, login);
    return token;
  }

  /** Moves the clock only if `work` waits for it. */
  private async tickFor<T>(work: Promise<T>): Promise<T> {
    await this.tickThrough(
      "The call",
      work.catch(() => undefined),
    );
    return work;
  }

  private async tickThrough(what: string, work: Promise<unknown>): Promise<void> {
    let isDone = false;
    void work.catch(this.machine.onError).then(() => {
      isDone = true;
    });
    await this.advance(0);
    await this.tickUntil(what, () => isDone);
  }

  private async tickUntil(what: string, isDone: () => boolean): Promise<void> {
    for (let waitedMs = 0; !isDone(); waitedMs += this.tickMs) {
      if (waitedMs > LONGEST_WAIT_MS) throw new Error(`${what} did not finish in ${LONGEST_WAIT_MS} ms`);
      await this.tick();
    }
  }

  private logger(expectErrors: boolean): Logger {
    const logMethod = ([first, msg]: unknown[], _: unknown, level: number): void => {
      if (level === pino.levels.values.warn) {
        this.warnings.push(typeof first === "string" ? { msg: first } : { ...Object(first), msg });
        return;
      }
      const error: unknown = Object(first).err ?? first;
      this.errors.push(error);
      if (expectErrors) return;
      // A test runner shows nothing useful for a thrown object that is only a log line's fields.
      this.failures.push(error === first && msg ? new Error(`${msg}: ${inspect(first)}`) : error);
    };
    return pino({ level: "warn", hooks: { logMethod } }, { write: (): void => undefined });
  }
}

export function testGame<In extends DescMessage, Out extends DescMessage, State = unknown>(
  game: Rules<In, Out> & Pick<Game, "open"> & { readonly level?: { readonly initial: State } },
  options: TestOptions = {},
): TestZone<In, Out, State> {
  return new TestZone(game, options);
}
