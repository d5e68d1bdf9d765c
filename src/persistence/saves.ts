import { deferred } from "../jobs/deferred.js";
import type { Timer } from "../jobs/job-timer.js";
import { type Rate, TokenBucket } from "../jobs/token-bucket.js";
import { type Environment, wallTimeOf } from "../runtime/environment.js";
import type { SentCommand } from "./command-storage.js";
import { Commit, type CommitResult, type MarkSource } from "./commit.js";
import { Document } from "./document.js";
import { documentsOf, encodeGroup, type Turn } from "./group-encoding.js";
import { MAX_JOB_ROUNDS, type SaveGroup, type SaveUnit, type WaitingJob } from "./save-group.js";
import type { Storage } from "./storage.js";

/** The wait after a failed save. It doubles with each failure up to LONGEST_RETRY_MS, unless the server is stopping. */
const FIRST_RETRY_MS = 500;
/** So that saves go on soon after a long outage ends. */
const LONGEST_RETRY_MS = 8000;

/** Saving pauses after it has encoded or compared about this many objects, which takes a few milliseconds. */
const OBJECTS_PER_TURN = 8000;
/** The pause, in which ticks can run. */
const SAVE_PAUSE_MS = 5;

/** Periodic saves wait while the database is working on this much of theirs, so a slow one makes them less frequent. */
const MAX_PERIODIC_BYTES = 4 * 1024 * 1024;

/** For each member over SMALL_GROUP, a group's next save waits this long, so that many logouts share one. */
const SAVE_SPACING_MS = 0.5;
/** Saving a group of this size takes too little time to matter. */
const SMALL_GROUP = 32;

/** A group is saved early when it has this many members beyond its largest room, so that it never has the whole server. */
const MAX_GROUPED_PLAYERS = 128;

/** How long a save waits for the jobs that its rooms have posted. Then it runs them itself. */
const JOB_WAIT_MS = 1000;

/** Limits log lines about late saves. */
const LATE_LINES: Rate = { perSecond: 0.1, burst: 1 };

const NEVER = Number.POSITIVE_INFINITY;

function isPeriodic(unit: SaveUnit): boolean {
  return unit instanceof Document && unit.isPeriodic;
}

function unloadedOf(group: SaveGroup): Document[] {
  return documentsOf(group).filter(({ fence, dropped }) => fence === undefined && !dropped);
}

/**
 * The commit queue, which decides when each group is saved. A group has at most one commit on its way, and its changes
 * are taken only when the next can be sent. So however slow the database is, nothing piles up.
 */
export class Saves {
  private readonly documents = new Set<Document>();
  private readonly requested = new Set<SaveGroup>();
  private readonly due = new Set<SaveGroup>();
  private readonly lateLines: TokenBucket;
  private readonly marks: MarkSource;
  private periodicBytes = 0;
  private nextOrder = 0;
  private longestRetryMs = LONGEST_RETRY_MS;
  private pause: Timer | undefined;
  private isTurnQueued = false;
  private isStopped = false;

  constructor(
    readonly storage: Storage,
    private readonly intervalMs: number,
    private readonly environment: Environment,
    newKey: () => string,
  ) {
    this.marks = { make: newKey, spent: [] };
    this.lateLines = new TokenBucket(LATE_LINES, environment.timer.now());
  }

  /** For a document or a guest. */
  add(unit: SaveUnit): void {
    const { group } = unit;
    if (group.members.has(unit)) return;
    group.members.add(unit);
    if (unit instanceof Document) this.documents.add(unit);
    if (!isPeriodic(unit)) return;
    group.periodicCount++;
    group.dueMs = Math.min(group.dueMs, this.nowMs + this.intervalMs);
    this.schedule(group);
  }

  /** The others in its group stay grouped, since it may have carried an item from one to another. */
  remove(unit: SaveUnit): void {
    const { group } = unit;
    if (!group.members.delete(unit)) return;
    this.documents.delete(unit as Document);
    if (isPeriodic(unit) && --group.periodicCount === 0) group.dueMs = NEVER;
    this.schedule(group);
  }

  /** The two are next saved in one commit. */
  groupTogether(a: SaveUnit, b: SaveUnit): void {
    if (a.group === b.group) return;
    const group = a.group.merge(b.group);
    const isTooLarge = group.periodicCount > 0 && group.members.size > group.roomSize + MAX_GROUPED_PLAYERS;
    if (isTooLarge) group.requestedMs = Math.min(group.requestedMs, this.nowMs);
    this.schedule(group);
  }

  /** Asks for a save within `delayMs`. It is never made at once, since the hook that asks may be halfway through a trade. */
  request({ group }: SaveUnit, delayMs = 0): void {
    const requestedMs = this.nowMs + delayMs;
    if (group.requestedMs <= requestedMs) return;
    group.requestedMs = requestedMs;
    this.schedule(group);
  }

  /** Resolves true when all that the unit is grouped with now is stored, or false if that attempt fails. */
  async save(unit: SaveUnit): Promise<boolean> {
    unit.group.outcome ??= deferred();
    this.request(unit);
    return (await unit.group.outcome.promise) && !(unit as Document).dropped;
  }

  /** Like `save`, but it waits through failures. False only if the unit has been dropped. */
  async saveUntilStored(unit: SaveUnit): Promise<boolean> {
    while (!(await this.save(unit))) if ((unit as Document).dropped) return false;
    return true;
  }

  isFailing(unit: SaveUnit): boolean {
    return unit.group.failures > 0;
  }

  /** Stores a command along with its sender. Resolves true when it is stored, or false if the sender is rolled back. */
  send(command: SentCommand, sender: SaveUnit): Promise<boolean> {
    this.request(sender);
    return new Promise((settle) =>
      sender.group.outgoing.push({ command, mark: undefined, order: this.nextOrder++, settle }),
    );
  }

  /** Saves the unit as soon as it can. `settle` is given true when that is stored, or false if it never will be. */
  whenStored(unit: SaveUnit, settle: (isStored: boolean) => void): void {
    const { group } = unit;
    group.outgoing.push({ command: undefined, mark: undefined, order: this.nextOrder++, settle });
    if (group.isAwaited) return;
    group.isAwaited = true;
    group.requestedMs = Math.min(group.requestedMs, this.nowMs);
    this.schedule(group);
  }

  /** Nothing that is grouped with the unit is saved until the returned function is called. */
  postpone(unit: SaveUnit): () => void {
    const [blocker, { group }] = [{}, unit];
    group.waitsFor.add(blocker);
    return (): void => {
      group.current.waitsFor.delete(blocker);
      this.schedule(group.current);
    };
  }

  /** Keeps a job in one commit with its sender. Returns a function to call when the job has run, or never will. */
  jobPosted(from: SaveUnit, to: SaveUnit, job: WaitingJob): (ran: boolean) => void {
    this.groupTogether(from, to);
    to.group.waitingJobs.add(job);
    return (ran): void => {
      // A save that had nothing to store may have split their group while the job waited.
      if (ran) this.groupTogether(from, to);
      if (to.group.waitingJobs.delete(job)) this.schedule(to.group);
    };
  }

  /** For a server that is stopping, and so has no time for long waits between attempts. */
  retrySooner(): void {
    this.longestRetryMs = FIRST_RETRY_MS;
    for (const { group } of this.documents) {
      group.earliestMs = Math.min(group.earliestMs, this.nowMs + FIRST_RETRY_MS);
      this.schedule(group);
    }
  }

  /** Nothing is tried after this, so that no timer keeps the process alive. */
  stop(): void {
    this.isStopped = true;
  }

  private get nowMs(): number {
    return this.environment.timer.now();
  }

  /** When the group may next be saved. Whatever changes that must call `schedule`. */
  private startMsOf(group: SaveGroup): number {
    if (this.isStopped || group.waitsFor.size > 0 || group.current !== group) return NEVER;
    const restUntilMs = group.isAwaited ? 0 : group.restUntilMs;
    const startMs = Math.max(Math.min(group.requestedMs, group.dueMs), group.earliestMs, restUntilMs);
    const isWaiting = group.waitingJobs.size > 0 && group.jobWaitStartMs !== NEVER;
    return isWaiting ? Math.max(startMs, group.jobWaitStartMs + JOB_WAIT_MS) : startMs;
  }

  private schedule(group: SaveGroup): void {
    const startMs = this.startMsOf(group);
    group.timer?.cancel();
    group.timer = undefined;
    if (startMs === NEVER) return;
    if (startMs > this.nowMs) group.timer = this.environment.timer.at(startMs, () => this.schedule(group));
    else {
      (group.requestedMs <= this.nowMs ? this.requested : this.due).add(group);
      this.queueTurn();
    }
  }

  private queueTurn(): void {
    if (this.isTurnQueued || this.pause) return;
    this.isTurnQueued = true;
    queueMicrotask(() => {
      this.isTurnQueued = false;
      this.takeTurn();
    });
  }

  private takeTurn(): void {
    const turn = { objectsLeft: OBJECTS_PER_TURN };
    while (turn.objectsLeft > 0) {
      // One of each in turn, so that neither kind can keep the other waiting.
      const queues = this.periodicBytes < MAX_PERIODIC_BYTES ? [this.due, this.requested] : [this.requested];
      if (queues.every(({ size }) => size === 0)) return;
      for (const queue of queues) {
        const [group] = queue;
        if (!group) continue;
        // A job that was posted while it stood here can put it off, and it then needs a timer again.
        const isPutOff = this.startMsOf(group) > this.nowMs;
        if (isPutOff) this.schedule(group);
        if (isPutOff || this.start(group, turn)) queue.delete(group);
      }
    }
    this.pause = this.environment.timer.after(SAVE_PAUSE_MS, () => {
      this.pause = undefined;
      this.queueTurn();
    });
  }

  /** False if the group needs another turn. */
  private start(group: SaveGroup, turn: Turn): boolean {
    const { nowMs } = this;
    const unloaded = unloadedOf(group);
    if (unloaded.length > 0) {
      void this.run(new Commit(this.storage, this.marks, group, [group]), (commit) => commit.load(unloaded));
      return true;
    }
    if (group.waitingJobs.size > 0) group.jobWaitStartMs = Math.min(group.jobWaitStartMs, nowMs);
    if (this.startMsOf(group) > nowMs) this.schedule(group);
    else if (encodeGroup(group, nowMs, turn) && this.runWaitingJobs(group)) this.commit(group.current);
    else return false;
    return true;
  }

  /**
   * Otherwise a gift could be saved as sent, and not as received. False if the jobs have merged the group with one that
   * cannot be saved yet.
   */
  private runWaitingJobs(first: SaveGroup): boolean {
    const hasChanges = (): boolean => first.outgoing.length > 0 || documentsOf(first).some((each) => each.hasChanges);
    if (first.waitingJobs.size === 0 || !hasChanges()) return true;
    for (let round = 0; round < MAX_JOB_ROUNDS; round++) for (const job of [...first.current.waitingJobs]) job.runNow();
    const group = first.current;
    return group.waitsFor.size === 0 && unloadedOf(group).length === 0 && encodeGroup(group, this.nowMs);
  }

  private commit(group: SaveGroup): void {
    const { nowMs, intervalMs, environment } = this;
    const { dueMs, requestedMs, failures } = group;
    const restUntilMs = nowMs + (group.members.size - SMALL_GROUP) * SAVE_SPACING_MS;
    if (nowMs - dueMs > intervalMs && failures === 0) this.reportLate(nowMs - dueMs);
    const documents = documentsOf(group);
    const groups = group.split(isPeriodic);
    const commit = new Commit(this.storage, this.marks, group, groups);
    const bytes = commit.take(documents, wallTimeOf(environment));
    group.waitingJobs.clear();
    for (const each of groups) {
      each.dueMs = each.periodicCount === 0 ? NEVER : dueMs > nowMs ? dueMs : nowMs + intervalMs;
      each.requestedMs = each.jobWaitStartMs = NEVER;
      each.restUntilMs = each.members.size > SMALL_GROUP ? restUntilMs : 0;
      each.isAwaited = false;
      each.failures = failures;
    }
    const periodicBytes = requestedMs > nowMs ? bytes : 0;
    this.periodicBytes += periodicBytes;
    void this.run(commit, () => commit.send()).then(() => {
      this.periodicBytes -= periodicBytes;
      if (this.due.size > 0) this.queueTurn();
    });
  }

  private async run(commit: Commit, work: (commit: Commit) => Promise<CommitResult>): Promise<void> {
    const { environment } = this;
    try {
      const result = await work(commit);
      const groups = commit.end(result, environment);
      for (const group of groups) group.failures = result.kind === "failed" ? group.failures + 1 : 0;
      const [group] = groups as [SaveGroup];
      // Only a level that was rolled back needs a load after a commit that was stored.
      const isUnfinished = (each: SaveGroup): boolean => result.kind !== "stored" || unloadedOf(each).length > 0;
      for (const each of groups.filter(isUnfinished)) each.requestedMs = Math.min(each.requestedMs, this.nowMs);
      if (result.kind === "failed") {
        group.earliestMs = this.nowMs + Math.min(FIRST_RETRY_MS * 2 ** (group.failures - 1), this.longestRetryMs);
      }
      if (result.kind === "refused" && result.conflicts.includes("other base")) this.confirmAll(group);
      for (const each of groups) this.schedule(each.current);
    } catch (error) {
      environment.onError(error);
    }
  }

  /**
   * The database may have gone back in time, as when a standby is promoted. Any two documents may have traded in what
   * it has lost, so one commit checks them all, and those that it lacks are written whole.
   */
  private confirmAll(group: SaveGroup): void {
    let together = documentsOf(group.current).some(({ isSavedApart }) => isSavedApart) ? undefined : group;
    for (const document of this.documents) {
      document.confirmIfWritten();
      if (!document.mustConfirm) continue;
      if (!document.isSavedApart) together = together?.current.merge(document.group) ?? document.group;
      this.request(document);
    }
  }

  private reportLate(lateMs: number): void {
    const { log, stats } = this.environment;
    stats.count("late_saves");
    if (!this.lateLines.take(this.nowMs)) return;
    log.warn({ lateMs: Math.round(lateMs) }, "saving cannot keep up, so a crash would lose more play than usual");
  }
}
