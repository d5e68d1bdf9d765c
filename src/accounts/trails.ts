import { MAX_TRAIL_ENTRIES, type TrailEntry, type TrailStorage } from "../database/trail-storage.js";
import type { Timer } from "../jobs/job-timer.js";
import type { Environment } from "../runtime/environment.js";
import { truncate } from "../runtime/limits.js";
import { type AccountNow, isShown, LOADED, RELEASED, type TrailEvent, withCrashes } from "./trail-crashes.js";

/** Entries wait this long, so that many share one write. A crash loses those that are waiting. */
const TRAIL_WRITE_MS = 2000;
/** Saves share the database's thread, and must not wait long behind a batch. */
const TRAIL_BATCH_ENTRIES = 500;
/** Bounds the memory that entries take while the database is down. More are dropped and counted. */
const MAX_UNWRITTEN_ENTRIES = 50_000;
const MAX_TRAIL_TEXT_LENGTH = 256;

/** An account's refusals for one reason get one entry in this time. */
const REFUSAL_WINDOW_MS = 60_000;
/** The most entries that a node adds for refused logins in that time. */
const MAX_REFUSALS_PER_WINDOW = 1000;

/** An account that this node has. */
interface Load {
  /** The name that this node had then. */
  readonly node: string;
  readonly savedMs: number;
  /** It is added along with the first thing that happens, so that refused logins cannot fill a trail with loads. */
  isAdded: boolean;
}

/** Collects what happens to each account on this node, and writes it to the database in batches. */
export class Trails {
  private readonly unwritten = new Map<string, TrailEntry[]>();
  private readonly loaded = new Map<string, Load>();
  private unwrittenCount = 0;
  private sequence = 0;
  private readonly refusals = new Set<string>();
  private refusalsEndMs = 0;
  private due: Timer | undefined;
  private writing: Promise<void> | undefined;
  private stopped = false;

  constructor(
    private readonly storage: TrailStorage,
    private readonly thisNode: () => string,
    private readonly environment: Environment & { wallClock(): number },
  ) {}

  add(account: string, kind: string, detail: string): void {
    const load = this.loaded.get(account);
    if (load && !load.isAdded) {
      load.isAdded = true;
      this.append(account, LOADED, String(load.savedMs), load.node);
    }
    this.append(account, kind, detail);
  }

  /** Only for an account that the client has proved to be theirs. Repeats must not push out the rest of its trail. */
  addRefusal(account: string, reason: string): void {
    const nowMs = this.environment.timer.now();
    if (nowMs >= this.refusalsEndMs) {
      this.refusals.clear();
      this.refusalsEndMs = nowMs + REFUSAL_WINDOW_MS;
    }
    const key = `${reason} ${account}`;
    if (this.refusals.has(key) || this.refusals.size >= MAX_REFUSALS_PER_WINDOW) return;
    this.refusals.add(key);
    this.append(account, "login refused", reason);
  }

  noteLoad(account: string, savedMs: number): void {
    this.loaded.set(account, { node: this.thisNode(), savedMs, isAdded: false });
  }

  noteRelease(account: string, isSaved: boolean): void {
    const load = this.loaded.get(account);
    if (load?.isAdded) this.append(account, RELEASED, isSaved ? "" : "unsaved", load.node);
    this.loaded.delete(account);
  }

  /** This node's name in the account's trail, if it has the account. */
  loadedAs(account: string): string | undefined {
    return this.loaded.get(account)?.node;
  }

  async read(account: string): Promise<TrailEntry[]> {
    return (await this.storage.read(account, this.environment.wallClock())).filter(isShown);
  }

  async readWithCrashes(account: string, now: AccountNow): Promise<TrailEvent[]> {
    return withCrashes(await this.storage.read(account, this.environment.wallClock()), now);
  }

  /** Tries once to write every entry so far. It never rejects. */
  async flush(): Promise<void> {
    await this.writing;
    this.writing ??= this.write()
      .catch((error: unknown) => this.environment.log.warn({ err: error }, "trails cannot be written yet"))
      .finally(() => {
        this.writing = undefined;
        this.writeLater();
      });
    await this.writing;
  }

  /** Resolves when none of the account's entries so far can still be written. */
  async forget(account: string): Promise<void> {
    this.remove(account, this.sequence);
    await this.writing;
  }

  stop(): Promise<void> {
    this.stopped = true;
    this.due?.cancel();
    return this.flush();
  }

  private append(account: string, kind: string, detail: string, node = this.thisNode()): void {
    const entries = this.unwritten.get(account) ?? [];
    const isFull = entries.length >= MAX_TRAIL_ENTRIES;
    if (!isFull && this.unwrittenCount >= MAX_UNWRITTEN_ENTRIES) {
      this.environment.stats.count("trail_entries_dropped");
      return;
    }
    if (isFull) entries.shift();
    else this.unwrittenCount++;
    entries.push({
      account,
      atMs: Math.floor(this.environment.wallClock()),
      node,
      sequence: ++this.sequence,
      kind: truncate(kind, MAX_TRAIL_TEXT_LENGTH),
      detail: truncate(detail, MAX_TRAIL_TEXT_LENGTH),
    });
    this.unwritten.set(account, entries);
    this.writeLater();
  }

  private writeLater(): void {
    if (this.stopped || this.writing || this.unwrittenCount === 0) return;
    this.due ??= this.environment.timer.after(TRAIL_WRITE_MS, () => {
      this.due = undefined;
      void this.flush();
    });
  }

  private async write(): Promise<void> {
    const accounts = [...this.unwritten.keys()];
    while (accounts.length > 0) {
      const [batch, { sequence }] = [[] as TrailEntry[], this];
      while (accounts.length > 0 && batch.length < TRAIL_BATCH_ENTRIES) {
        batch.push(...(this.unwritten.get(accounts.pop() as string) ?? []));
      }
      await this.storage.add(batch, this.environment.wallClock());
      for (const account of new Set(batch.map(({ account }) => account))) this.remove(account, sequence);
    }
  }

  private remove(account: string, lastSequence: number): void {
    const entries = this.unwritten.get(account) ?? [];
    const later = entries.filter(({ sequence }) => sequence > lastSequence);
    this.unwrittenCount -= entries.length - later.length;
    if (later.length > 0) this.unwritten.set(account, later);
    else this.unwritten.delete(account);
  }
}
