import { checkLimit, checkSynchronous, GAME_LIMITS } from "../game/checks.js";
import type { Outcome, TransactionFailure } from "../game/records.js";
import { type Deferred, deferred } from "../jobs/deferred.js";
import { JobQueue } from "../jobs/job-queue.js";
import type { Timer } from "../jobs/job-timer.js";
import { encodeValue, type LeftOut, leftOutLogger } from "../persistence/codec.js";
import type { Journal } from "../persistence/journal.js";
import { SaveUnit } from "../persistence/save-group.js";
import type { Saves } from "../persistence/saves.js";
import type { Parts } from "../persistence/storage.js";
import type { PartChanges } from "../persistence/tracked-value.js";
import { VersionError } from "../persistence/versions.js";
import type { Witness } from "../persistence/witness.js";
import type { Environment } from "../runtime/environment.js";
import type { HeldRecords, RecordUser } from "./held-records.js";
import type { RecordDocument } from "./record-document.js";
import { RecordDraft } from "./record-draft.js";
import { isValidKey, type RecordLayout } from "./record-layout.js";

/** How long a transaction waits for its records. A dead node's are free after one lease, which is far less by default. */
const RECORD_WAIT_MS = 15_000;

/** After this many in a row, the thread lets go, so that the database can store them while the next ones run. */
const TRANSACTIONS_PER_TURN = 256;

export type Ended<Result = unknown> = Outcome<Result, TransactionFailure>;

export interface Target {
  readonly layout: RecordLayout;
  readonly key: string;
}

/** Whose transaction it is: a player's, a room's, a shared handler's or the server's. */
export interface Transactor {
  /** A player's transactions are limited apart from the rest. */
  readonly player?: object | undefined;
  /** What it is saved with. */
  readonly saveUnit?: SaveUnit | undefined;
  /** Why it cannot run, if it cannot. This is asked at the start, and again when the records are at hand. */
  refusal?(): "left" | "guest" | undefined;
  /** Called just before its outcome is given, unless it was refused at the start. */
  ended?(): void;
  /** Runs `code` now, as game code, and reports what it throws. It is given what comes before the records. */
  run(code: (lead: readonly unknown[]) => void): void;
}

/** What a transaction does with its records' parts. It returns its result, and each record's changes. */
type Work<Result> = (parts: Parts[], lead: readonly unknown[]) => readonly [Result, PartChanges[]];

interface Plan<Result> {
  readonly transactor: Transactor;
  readonly targets: readonly Target[];
  readonly work: Work<Result>;
  /** What the hook that started it is saved with. That hook may have taken what the transaction gives. */
  readonly origin: SaveUnit | undefined;
  /** The request that started it. */
  readonly witness: Witness | undefined;
  readonly end: (outcome: Ended<Result>) => void;
}

/** Runs transactions when their records are at hand, and answers them when they are stored. */
export class Transactions {
  private readonly ready: JobQueue;
  private readonly countByPlayer = new WeakMap<object, number>();
  private readonly leftOut: ReturnType<typeof leftOutLogger>;
  private unfinished = 0;
  /** Set once new transactions are refused. */
  private allEnded: Deferred<void> | undefined;

  constructor(
    private readonly held: HeldRecords,
    private readonly saves: Saves,
    private readonly journal: Journal,
    private readonly environment: Environment,
  ) {
    this.ready = new JobQueue(environment.onError);
    this.leftOut = leftOutLogger(environment);
  }

  /** Runs `change` on a copy of each record. A record that is named twice has one copy. */
  change<Result>(
    transactor: Transactor,
    targets: readonly Target[],
    change: (drafts: RecordDraft[], lead: readonly unknown[]) => Result,
  ): Promise<Ended<Result>> {
    return this.start(transactor, targets, (parts, lead) => {
      const drafts = new Array<RecordDraft>(parts.length);
      parts.forEach((each, at) => {
        drafts[at] = drafts[parts.indexOf(each)] ?? this.draftOf(targets[at] as Target, each);
      });
      try {
        return [checkSynchronous("transact", change(drafts, lead)), drafts.map((draft) => draft.changes())];
      } finally {
        for (const draft of drafts) draft.close();
      }
    });
  }

  draftOf({ layout, key }: Target, parts: Parts): RecordDraft {
    const leftOut: LeftOut = (path, why) => this.leftOut(path, why, { records: layout.kind.name, key });
    return new RecordDraft(layout, key, parts, (value) => encodeValue(value, leftOut));
  }

  start<Result>(transactor: Transactor, targets: readonly Target[], work: Work<Result>): Promise<Ended<Result>> {
    checkLimit("recordsPerTransaction", targets.length);
    const { promise, resolve } = deferred<Ended<Result>>();
    const { witness } = this.journal;
    witness?.waitFor(promise);
    this.journal.onUndo(() => resolve({ ok: false, reason: "undone" }));
    this.journal.defer((origin) => {
      const reason = this.refusalOf(transactor, targets);
      if (reason) {
        this.environment.stats.count("transactions", reason);
        return resolve({ ok: false, reason });
      }
      this.gather({ transactor, targets, work, origin, witness, end: this.begin(transactor, resolve) });
    });
    return promise;
  }

  /** Refuses new transactions, and resolves when the others have ended. */
  async stop(): Promise<void> {
    this.allEnded ??= deferred();
    if (this.unfinished > 0) await this.allEnded.promise;
  }

  private refusalOf({ player, refusal }: Transactor, targets: readonly Target[]): TransactionFailure | undefined {
    if (this.allEnded) return "stopped";
    const refused = refusal?.();
    if (refused) return refused;
    if (!targets.every(({ key }) => isValidKey(key))) return "bad key";
    const own = (player && this.countByPlayer.get(player)) ?? 0;
    const isFull = own >= GAME_LIMITS.transactionsPerPlayer || this.unfinished >= GAME_LIMITS.transactionsPerNode;
    return isFull ? "busy" : undefined;
  }

  /** Counts a transaction until the returned function ends it. */
  private begin<Result>(transactor: Transactor, resolve: Plan<Result>["end"]): Plan<Result>["end"] {
    this.count(transactor, 1);
    return (outcome) => {
      this.environment.stats.count("transactions", outcome.ok ? "ok" : outcome.reason);
      transactor.ended?.();
      resolve(outcome);
      this.count(transactor, -1);
    };
  }

  private count({ player }: Transactor, change: 1 | -1): void {
    this.unfinished += change;
    if (player) this.countByPlayer.set(player, (this.countByPlayer.get(player) ?? 0) + change);
    if (this.unfinished === 0) this.allEnded?.resolve();
  }

  private gather<Result>(plan: Plan<Result>): void {
    const { held, ready, environment } = this;
    const keys = plan.targets.map(({ layout, key }) => layout.documentKey(key));
    let isWaiting = true;
    let timeout: Timer | undefined;
    const stopWaiting = (): void => {
      isWaiting = false;
      timeout?.cancel();
    };
    const fail = (reason: TransactionFailure): void => {
      stopWaiting();
      held.letGo(user);
      plan.end({ ok: false, reason });
    };
    const run = (): void => {
      const documents = keys.map((key) => user.held[user.keys.indexOf(key)] as RecordDocument);
      this.run(plan, documents);
      held.letGo(user);
    };
    const hasAll = (): void => {
      stopWaiting();
      // After the hook or the tick that is running, and together, so that they share a commit.
      if (ready.size === 0) queueMicrotask(this.runReady);
      ready.post(run);
    };
    const user: RecordUser = {
      keys: keys.length > 1 ? [...new Set(keys)].sort() : keys,
      held: [],
      sinceMs: environment.timer.now(),
      hasAll,
      fail,
    };
    held.gather(user);
    if (isWaiting) timeout = environment.timer.after(RECORD_WAIT_MS, () => fail("timed out"));
  }

  private readonly runReady = (): void => {
    const { ready, environment } = this;
    const hasMore = ready.size > TRANSACTIONS_PER_TURN;
    ready.drain(TRANSACTIONS_PER_TURN);
    if (hasMore) environment.timer.after(0, this.runReady);
  };

  private run<Result>(plan: Plan<Result>, documents: RecordDocument[]): void {
    const { saves, journal } = this;
    const { transactor, work, origin, witness, end } = plan;
    const refused = transactor.refusal?.() ?? (documents.some(({ dropped }) => dropped) ? "unavailable" : undefined);
    if (refused) return void end({ ok: false, reason: refused });
    const unit = transactor.saveUnit ?? documents[0] ?? new SaveUnit();
    let reason: TransactionFailure | undefined = "threw";
    const attempt = (lead: readonly unknown[]): void => {
      const [result, changes] = work(
        documents.map(({ currentParts }) => currentParts),
        lead,
      );
      reason = undefined;
      documents.forEach((document, at) => {
        document.apply(changes[at] as PartChanges);
        saves.groupTogether(unit, document);
      });
      if (origin) saves.groupTogether(unit, origin);
      if (changes.some(({ size }) => size > 0)) journal.noteChange();
      saves.whenStored(unit, endingWith(result, end));
    };
    transactor.run((lead) => {
      try {
        journal.attributeTo(witness, () => journal.run(() => attempt(lead), unit));
      } catch (error) {
        if (!(error instanceof VersionError)) throw error;
        reason = error.reason;
        const records = documents.map(({ id }) => id.key);
        if (reason !== "newer") this.environment.log.error({ err: error, records }, "a record cannot be migrated");
      }
    });
    if (reason) end({ ok: false, reason });
  }
}

/** A function of its own, so that nothing else of the transaction stays in memory until the commit. */
function endingWith<Result>(result: Result, end: Plan<Result>["end"]): (isStored: boolean) => void {
  return (isStored) => end(isStored ? { ok: true, result } : { ok: false, reason: "rolled back" });
}
