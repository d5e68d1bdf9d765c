import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Storage } from "../persistence/storage.js";
import type { BanStorage } from "./ban-storage.js";
import type { AccountCopies, Database, Marks } from "./database.js";
import { DatabaseThread } from "./database-thread.js";
import { describeLocation, isPostgresUrl } from "./location.js";
import { packWrite } from "./packed-write.js";
import type { InputOf, OperationName, ResultOf } from "./sql/operations.js";
import { rankInSteps } from "./sql/record-queries.js";
import type { TrailStorage } from "./trail-storage.js";

/** A backup, or another node that is migrating the database, can keep it locked for longer than one wait. */
const MAX_OPEN_ATTEMPTS = 20;

/** What a row costs beside its text, in bytes of text that take as long to write. */
const ROW_BYTES = 200;

/** The thread would find out only at the first login. */
async function checkSqliteBuild(): Promise<void> {
  await import("libsql").catch((error: Error) => {
    throw new Error(
      `SQLite cannot be loaded on ${process.platform} ${process.arch} (${error.message.split("\n")[0]}). ` +
        "Install with optional dependencies, or use a postgres:// URL",
    );
  });
}

/** The built-in database, on SQLite or PostgreSQL. A SQLite file is not made until something is written. */
export class SqlDatabase implements Database {
  private readonly thread: DatabaseThread;
  private hasExisted = false;

  constructor(
    /** A `postgres://` URL, or a file's absolute path. */
    private readonly location: string,
  ) {
    this.thread = new DatabaseThread(location);
  }

  /** Where it is, with no password. */
  get description(): string {
    return describeLocation(this.location);
  }

  readonly documents: Storage = {
    commands: {
      read: async (account, id) => (this.exists ? this.call("readCommand", { account, id }) : undefined),
      pending: (query) => this.call("pendingCommands", query),
      withPending: (accounts) => this.call("accountsWithCommands", accounts),
      failed: async (query) => (this.exists ? this.call("failedCommands", query) : []),
      retry: async (account, id) => this.exists && this.call("retryCommand", { account, id }),
    },
    records: {
      read: async (key) => (this.exists ? this.call("readRecord", key) : new Map()),
      scan: async (scan) => (this.exists ? this.call("scanRecords", scan) : []),
      rank: async (index, key) => (this.exists ? rankInSteps(index, key, (step) => this.call("countPlaces", step)) : 0),
    },
    hasMark: (mark) => this.marks.has(mark),
    load: async ({ kind, key }) =>
      kind === "level" && !this.exists
        ? { parts: new Map(), fence: 0, revision: 0 }
        : this.call("loadDocuments", { kind, key }),
    commit: (writes, sent, marks) => {
      let bytes = ROW_BYTES * (1 + writes.length);
      for (const { changes } of writes) for (const text of changes.values()) bytes += ROW_BYTES + (text?.length ?? 0);
      for (const { args } of sent) bytes += ROW_BYTES + args.length;
      return this.call("commitDocuments", { writes: writes.map(packWrite), sent, marks }, bytes);
    },
  };

  readonly accounts: AccountCopies = {
    read: async (account) => (this.exists ? this.call("readAccount", account) : undefined),
    savedMs: async (account) => (this.exists ? this.call("readRevision", account) : undefined),
    replace: (account, copy) => this.call("replaceAccount", { account, copy }),
  };

  readonly bans: BanStorage = {
    put: (ban, nowMs) => this.call("putBan", { ...ban, nowMs }),
    lift: async (account, nowMs) => this.exists && this.call("liftBan", { account, nowMs }),
    find: async (account, nowMs) => (this.exists ? this.call("findBan", { account, nowMs }) : undefined),
    among: async (accounts, nowMs) => (this.exists ? this.call("bannedAmong", { accounts, nowMs }) : []),
    list: async (after, limit, nowMs) => (this.exists ? this.call("listBans", { after, limit, nowMs }) : []),
  };

  readonly trails: TrailStorage = {
    add: (entries, nowMs) => this.call("addToTrails", { entries, nowMs }),
    read: async (account, nowMs) => (this.exists ? this.call("readTrail", { account, nowMs }) : []),
  };

  readonly marks: Marks = {
    add: (mark) => this.call("addMark", mark),
    has: (mark) => this.call("hasMark", mark),
  };

  /** Stays true, so that a file that has gone is never taken for an empty one. */
  private get exists(): boolean {
    this.hasExisted ||= isPostgresUrl(this.location) || existsSync(this.location);
    return this.hasExisted;
  }

  /** Checks and migrates the database. Throws if it is damaged or too new, or if it `mustWrite` and cannot. */
  async open(mustWrite: boolean): Promise<void> {
    const problem = isPostgresUrl(this.location) ? undefined : this.whyNotWritable();
    if (problem && mustWrite) throw new Error(problem);
    if (mustWrite && !isPostgresUrl(this.location)) await checkSqliteBuild();
    if (problem || !this.exists) return;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.call("open", undefined);
      } catch (error) {
        if (attempt === MAX_OPEN_ATTEMPTS || !/is locked|lock timeout/.test((error as Error).message)) throw error;
      }
    }
  }

  close(): Promise<void> {
    return this.thread.close();
  }

  /** The folder counts too, since SQLite makes its journal beside the file. */
  private whyNotWritable(): string | undefined {
    try {
      accessSync(dirname(this.location), constants.W_OK);
      if (this.exists) accessSync(this.location, constants.W_OK);
      return undefined;
    } catch (error) {
      const { code, path } = error as NodeJS.ErrnoException;
      return code === "ENOENT" ? `there is no folder ${path}` : `${path} is read-only (${code})`;
    }
  }

  private call<Name extends OperationName>(name: Name, input: InputOf<Name>, bytes = 0): Promise<ResultOf<Name>> {
    return this.thread.call(name, input, bytes) as Promise<ResultOf<Name>>;
  }
}
