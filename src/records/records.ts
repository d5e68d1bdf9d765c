import type { Call } from "../game/call.js";
import { checkAtLeast, checkLimit } from "../game/checks.js";
import type { Page, Query, RecordAccess, RecordKind, RecordRef, Transact } from "../game/records.js";
import { within } from "../jobs/waits.js";
import { withCopyHint } from "../persistence/codec.js";
import type { Documents } from "../persistence/documents.js";
import type { Journal } from "../persistence/journal.js";
import type { RecordStorage, ScanRow } from "../persistence/record-storage.js";
import type { Saves } from "../persistence/saves.js";
import type { Parts } from "../persistence/storage.js";
import { differences, joinParts } from "../persistence/tracked-value.js";
import { VERSION_PART, VersionError, versionOf } from "../persistence/versions.js";
import type { Environment } from "../runtime/environment.js";
import { HeldRecords } from "./held-records.js";
import type { RecordDraft } from "./record-draft.js";
import { BY_KEY, EXPIRED_PART, isValidKey, RecordLayout } from "./record-layout.js";
import { RecordUpkeep, type UpkeepPeers } from "./record-upkeep.js";
import { AFTER_ALL, prefixOf } from "./sort-text.js";
import { type Ended, Transactions, type Transactor } from "./transactions.js";

const DEFAULT_PAGE_ROWS = 50;

/** How long a query waits for its index to be built. It then gives what there is, marked as incomplete. */
const INDEX_WAIT_MS = 3000;

export interface RecordParts {
  readonly storage: RecordStorage;
  readonly saves: Saves;
  readonly documents: Documents;
  readonly journal: Journal;
  readonly call: Call;
  readonly peers: UpkeepPeers | undefined;
  readonly environment: Environment;
}

interface Kind {
  readonly layout: RecordLayout;
  readonly upkeep: RecordUpkeep;
}

/** What rooms and shared handlers need of records. */
export type RecordPort = Pick<Records, "accessFor" | "transactFor">;

function refuse(): never {
  throw new RangeError("This server has no `records` setting");
}

export const NO_RECORDS: RecordPort = {
  accessFor: () => ({
    transact: refuse,
    read: async () => refuse(),
    rank: async () => refuse(),
    query: async () => refuse(),
  }),
  transactFor: () => refuse,
};

/** A server's records, as games use them. */
export class Records {
  readonly held: HeldRecords;
  /** For code that is in no room and no shared handler. */
  readonly own: RecordAccess;
  private readonly kinds = new Map<string, Kind>();
  private readonly transactions: Transactions;
  private readonly transactor: Transactor;

  constructor(
    kinds: readonly RecordKind[],
    private readonly parts: RecordParts,
  ) {
    const { saves, documents, journal, environment } = parts;
    const transactor: Transactor = {
      run(code): void {
        try {
          code([]);
        } catch (error) {
          environment.log.error({ err: withCopyHint(error) }, "game code threw");
          environment.stats.count("hook_errors", "");
        }
      },
    };
    this.held = new HeldRecords(documents, saves, environment);
    this.transactions = new Transactions(this.held, saves, journal, environment);
    this.transactor = transactor;
    this.own = this.accessFor(transactor);
    for (const kind of kinds) {
      const layout = new RecordLayout(kind);
      const upkeep = new RecordUpkeep(layout, { ...parts, transactions: this.transactions, transactor });
      this.kinds.set(kind.name, { layout, upkeep });
    }
  }

  get declared(): RecordKind[] {
    return [...this.kinds.values()].map(({ layout }) => layout.kind);
  }

  /** By kind, for other nodes. */
  get builds(): Record<string, string> {
    return Object.fromEntries([...this.kinds].map(([name, { layout }]) => [name, layout.build]));
  }

  start(): void {
    for (const { upkeep } of this.kinds.values()) upkeep.start();
  }

  /** Lets go of the records, and resolves when the transactions under way have ended. */
  async stop(): Promise<void> {
    for (const { upkeep } of this.kinds.values()) upkeep.stop();
    this.held.releaseAll(true);
    await this.transactions.stop();
  }

  accessFor(transactor: Transactor): RecordAccess {
    return {
      transact: this.transactFor<[]>(transactor),
      read: (record) => this.read(record) as Promise<never>,
      rank: (record, index) => this.rank(record, index),
      query: (kind, query) => this.query(kind, query) as Promise<never>,
    };
  }

  transactFor<Lead extends readonly unknown[]>(transactor: Transactor): Transact<Lead> {
    return (records, change) => {
      if (!Array.isArray(records) || typeof change !== "function") {
        throw new TypeError("transact takes a list of records, such as [guilds.at(key)], and a function");
      }
      const targets = records.map((record) => {
        const { layout, upkeep } = this.kindOf(record?.kind);
        return { layout, upkeep, key: record.key };
      });
      let used: readonly RecordDraft[] = [];
      const ended = this.transactions.change(transactor, targets, (drafts, lead) => {
        used = drafts;
        return Reflect.apply(change, undefined, [...lead, ...drafts.map(({ handle }) => handle)]);
      });
      if (!targets.some(({ layout }) => layout.kind.expiry)) return ended;
      void ended.then(() => {
        for (const [at, { expiryText }] of used.entries()) if (expiryText) targets[at]?.upkeep.expiryStored(expiryText);
      });
      return ended;
    };
  }

  /** For an operator: the value as it is stored, with no migration. Undefined if there is no such record. */
  async readStored({ kind, key }: RecordRef): Promise<{ version: number; value: unknown } | undefined> {
    const parts = await this.parts.storage.read(this.kindOf(kind).layout.documentKey(key));
    return parts.has(VERSION_PART) ? { version: versionOf(parts), value: joinParts(parts) } : undefined;
  }

  /** For an operator: a transaction that never reads the old value, which may be damaged. It gives whether there was one. */
  async replace({ kind, key }: RecordRef, value: unknown): Promise<Ended<boolean>> {
    const { layout, upkeep } = this.kindOf(kind);
    let draft: RecordDraft | undefined;
    const outcome = await this.transactions.start(this.transactor, [{ layout, key }], ([old = new Map()]) => {
      draft = this.transactions.draftOf({ layout, key }, new Map());
      draft.handle.value = value;
      draft.expiredMs = Number(old.get(EXPIRED_PART));
      return [old.has(VERSION_PART), [differences(old, draft.changes() as Parts)]];
    });
    if (draft?.expiryText) upkeep.expiryStored(draft.expiryText);
    return outcome;
  }

  private async read({ kind, key }: RecordRef): Promise<unknown> {
    const { layout } = this.kindOf(kind);
    return isValidKey(key) ? layout.valueOf(await this.parts.storage.read(layout.documentKey(key))) : undefined;
  }

  private async rank({ kind, key }: RecordRef, index: string): Promise<number | undefined> {
    const { layout } = await this.withIndex(kind, index);
    if (!isValidKey(key)) return undefined;
    return (await this.parts.storage.rank(layout.partOf(index), layout.documentKey(key))) || undefined;
  }

  private async query(kind: RecordKind, query: Query = {}): Promise<Page<unknown>> {
    const { index, from, to, descending = false, limit = DEFAULT_PAGE_ROWS, after } = query;
    checkAtLeast("limit", limit, 1);
    checkLimit("rowsPerQuery", limit);
    if (after && !/^[ -~]+$/.test(after)) throw new TypeError("`after` must be the `next` of an earlier page");
    const { layout, upkeep } = index === undefined ? this.kindOf(kind) : await this.withIndex(kind, index);
    const isComplete = index === undefined || upkeep.isComplete(index);
    const range = { above: prefixOf(from ?? []), below: prefixOf(to ?? []) + AFTER_ALL };
    if (after && descending && after < range.below) range.below = after;
    if (after && !descending && after > range.above) range.above = after;
    // One more row tells whether there is another page.
    const scan = { ...range, descending, limit: Math.floor(limit) + 1, withParts: true };
    const found = await this.parts.storage.scan({ index: layout.partOf(index ?? BY_KEY), ...scan });
    const page = found.slice(0, limit);
    const rows = page.flatMap((row) => this.readable(layout, row) ?? []);
    const next = found.length > page.length ? page.at(-1)?.text : undefined;
    return isComplete && rows.length === page.length ? { rows, next } : { rows, next, incomplete: true };
  }

  /** One record that this build cannot read must not keep the rest of its page from anyone. */
  private readable(layout: RecordLayout, row: ScanRow): Page<unknown>["rows"][number] | undefined {
    const key = layout.recordKey(row.key);
    try {
      return { key, value: layout.valueOf(row.parts) };
    } catch (err) {
      if (err instanceof VersionError && err.reason === "newer") return undefined;
      this.parts.environment.log.error({ err, records: layout.kind.name, key }, "a record cannot be read");
      return undefined;
    }
  }

  private async withIndex(kind: RecordKind, index: string): Promise<Kind> {
    const found = this.kindOf(kind);
    const names = Object.keys(found.layout.kind.indexes ?? {});
    if (!names.includes(index)) throw new RangeError(`${kind.name} has no index ${index}. It has: ${names.join(", ")}`);
    const built = found.upkeep.isComplete(index) ? undefined : found.upkeep.untilBuilt();
    if (built) await within(this.parts.environment.timer, INDEX_WAIT_MS, built);
    return found;
  }

  private kindOf(kind: RecordKind | undefined): Kind {
    const found = this.kinds.get(kind?.name as string);
    if (found) return found;
    throw new RangeError(`The server's \`records\` setting does not list ${kind?.name ?? "that kind of record"}`);
  }
}
