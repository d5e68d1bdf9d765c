import type { PlayerData } from "../game/game.js";
import { within } from "../jobs/waits.js";
import type { Environment } from "../runtime/environment.js";
import { encodeValue, leftOutLogger } from "./codec.js";
import type { CommandStorage, SentCommand } from "./command-storage.js";
import {
  type Conflict,
  type DocumentKey,
  type DocumentWrite,
  type LoadedDocument,
  nameOf,
  type Storage,
} from "./storage.js";
import type { StaleFenceError, Store, StoreWrite } from "./store.js";
import { joinParts } from "./tracked-value.js";
import { versionOf, wholeParts } from "./versions.js";

const STORE_ANSWER_MS = 30_000;

type Conflicts = readonly (Conflict | undefined)[] | undefined;

/** A call to the store was given up. It cannot be cancelled, so it may yet take effect. */
class NoAnswerError extends Error {
  override readonly name = "NoAnswerError";
}

/** A studio's own `store`, as a `Storage`. Every call ends, whether or not the store answers. */
export class StoreAdapter implements Storage {
  readonly commands: CommandStorage | undefined;
  /** The documents that have a write which was given up, and which their fence would still let in. */
  private readonly exposed = new Set<string>();
  /** The fences that have been raised to keep such a write out, until their documents are next loaded. */
  private readonly raisedFences = new Map<string, number>();
  private readonly leftOut: ReturnType<typeof leftOutLogger>;

  constructor(
    private readonly store: Store,
    /** Keeps levels, if the store does not. */
    private readonly database: Storage | undefined,
    private readonly environment: Environment,
  ) {
    const { commands } = store;
    this.leftOut = leftOutLogger(environment);
    this.commands =
      commands &&
      new Proxy({} as CommandStorage, {
        get: (_, name): unknown => {
          const method = Reflect.get(commands, name);
          return method && ((...args: unknown[]) => this.answerOf(method.apply(commands, args)));
        },
      });
  }

  async load(id: DocumentKey): Promise<LoadedDocument> {
    const loaded = await this.read(id);
    this.exposed.delete(nameOf(id));
    this.raisedFences.delete(nameOf(id));
    return loaded;
  }

  /** Levels are stored apart from accounts, so the engine never saves the two together. */
  async commit(writes: readonly DocumentWrite[], sent: readonly SentCommand[]): Promise<Conflicts> {
    const conflicts = await this.write(writes, sent);
    const exposed = writes.filter((write) => this.exposed.has(nameOf(write)));
    if (conflicts || exposed.length === 0) return conflicts;
    // A load makes the given-up write stale. The write above came first, to prove that no other server has the document.
    for (const write of exposed) {
      this.raisedFences.set(nameOf(write), (await this.read(write)).fence);
      this.exposed.delete(nameOf(write));
    }
    // The given-up write may have landed just before the load.
    return this.write(writes, sent);
  }

  private async read(id: DocumentKey): Promise<LoadedDocument> {
    const { store } = this;
    if (id.kind !== "account") {
      if (!store.loadLevel) return (this.database as Storage).load(id);
      const { entries, fence } = await this.answerOf(store.loadLevel(id.key));
      return { parts: entries, fence, revision: 0 };
    }
    const { data, fence, place, version } = await this.answerOf(store.load(id.key));
    if (typeof data !== "object" || data === null || !Number.isFinite(fence)) {
      throw new TypeError("load must resolve with { data: object, fence: number }");
    }
    const text = encodeValue({ ...data }, (path, why) => this.leftOut(path, why, { account: id.key }));
    if (store.keepsVersions && !Number.isInteger(version)) {
      throw new TypeError("The store says that it keeps versions, so load must resolve with a whole `version`");
    }
    const parts = version || Object.keys(data).length > 0 ? wholeParts(text, version ?? 0) : new Map();
    return { parts, fence, place, revision: 0 };
  }

  private async write(writes: readonly DocumentWrite[], sent: readonly SentCommand[]): Promise<Conflicts> {
    const { store, database } = this;
    const fenceOf = (write: DocumentWrite): number => this.raisedFences.get(nameOf(write)) ?? write.fence;
    const accounts = writes.filter(({ kind }) => kind === "account");
    const given = accounts.flatMap((write): StoreWrite[] => {
      const { key: account, place, changes, parts } = write;
      const data = changes.size > 0 ? (joinParts(parts) as PlayerData) : undefined;
      const receipts = write.receipts.length > 0 ? write.receipts : undefined;
      return data || place || receipts
        ? [{ account, fence: fenceOf(write), data, version: data && versionOf(parts), place, receipts }]
        : [];
    });
    let current = accounts;
    try {
      if (given.length + sent.length > 0) await this.answerOf(store.commit(given, sent));
      for (const level of writes.filter(({ kind }) => kind !== "account")) {
        current = [level];
        if (store.saveLevel) await this.answerOf(store.saveLevel(level.key, new Map(level.changes), fenceOf(level)));
        const [conflict] = (store.saveLevel ? undefined : await database?.commit([level], [])) ?? [];
        if (conflict) return writes.map((write) => (write === level ? conflict : undefined));
      }
      return undefined;
    } catch (error) {
      if (error instanceof NoAnswerError) for (const write of current) this.exposed.add(nameOf(write));
      // By name, since the store may have loaded another copy of this package.
      if (Object(error).name !== "StaleFenceError" || current.length === 0) throw error;
      const named = current.filter(({ key }) => (error as StaleFenceError).accounts?.includes(key));
      return writes.map((write) => ((named.length > 0 ? named : current).includes(write) ? "stale" : undefined));
    }
  }

  private async answerOf<T>(call: Promise<T>): Promise<T> {
    const answer = await within(this.environment.timer, STORE_ANSWER_MS, Promise.all([call]));
    if (!answer) throw new NoAnswerError(`The store did not answer in ${STORE_ANSWER_MS} ms`);
    return answer[0];
  }
}
