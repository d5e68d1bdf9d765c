import { RefusalReason } from "../../gen/zoneline/v1/codes_pb.js";
import type { Timer } from "../../jobs/job-timer.js";
import type { Refusal } from "../../transport/packets.js";
import type { OnQueued, SeatQuery } from "./allocator-api.js";
import type { QueuePolicy } from "./policies.js";
import type { Seat } from "./room-manager.js";
import type { PolicyContext } from "./seat-block.js";

/** The least time between updates of a queued player's position. */
const UPDATE_MS = 1000;
/** The wait that a `LEVEL_FULL` refusal suggests. */
const RETRY_MS = 10_000;

export interface Waiter {
  readonly query: SeatQuery;
  readonly rank: number;
  readonly onQueued: OnQueued;
  answered(outcome: Seat | Refusal): void;
}

/** One position in the queue: a lone player, or the members of a party. */
interface QueueEntry {
  readonly waiters: Waiter[];
  readonly rank: number;
  readonly party: string | undefined;
  readonly instanceKey: string | undefined;
  /** The queue's `blockedMs` when this entry was added. */
  readonly blockedBeforeMs: number;
  readonly enteredMs: number;
}

export function isFull(outcome: Seat | Refusal): boolean {
  return "reason" in outcome && outcome.reason === RefusalReason.LEVEL_FULL;
}

/** Joins that wait, in order, for a level that is full. */
export class JoinQueue {
  private readonly entries: QueueEntry[] = [];
  private readonly byParty = new Map<string, QueueEntry>();
  private readonly waiters = new Map<Waiter, { entry: QueueEntry; position: number; notifiedMs: number }>();
  private updates: Timer | undefined;
  /** The total time for which a party at the front has blocked the queue while a seat was free. */
  private blockedMs = 0;
  /** Set while a party is blocking the queue: the time up to which `blockedMs` has been counted. */
  private blockedSinceMs: number | undefined;

  constructor(
    private readonly context: PolicyContext,
    private readonly policy: QueuePolicy,
    private readonly take: (query: SeatQuery) => Seat | Refusal,
  ) {}

  /** Queues `waiter`. It is answered at once if nobody is ahead and a seat is free, or if the queue is full. */
  enter(waiter: Waiter): void {
    const outcome = this.entries.length === 0 && !waiter.query.party && this.take(waiter.query);
    if (outcome && !isFull(outcome)) return void waiter.answered(outcome);
    const nowMs = this.context.timer.now();
    this.countBlockedTime();
    const entry = this.entryFor(waiter);
    const record = { entry, position: 0, notifiedMs: nowMs };
    entry.waiters.push(waiter);
    this.waiters.set(waiter, record);
    this.advance();
    if (!this.waiters.has(waiter)) return;
    if (this.waiters.size > this.policy.maxLength) {
      this.answer(waiter, { reason: RefusalReason.LEVEL_FULL, retryAfterMs: RETRY_MS });
      return;
    }
    record.position = this.positionOf(entry);
    waiter.onQueued(record.position, entry.rank);
    this.updates ??= this.context.timer.every(UPDATE_MS, () => this.update());
  }

  /** Removes `waiter` from the queue and gives it `outcome`. Does nothing if it was already answered. */
  answer(waiter: Waiter, outcome: Seat | Refusal): void {
    const entry = this.waiters.get(waiter)?.entry;
    if (!entry) return;
    this.waiters.delete(waiter);
    entry.waiters.splice(entry.waiters.indexOf(waiter), 1);
    if (entry.waiters.length === 0) {
      this.entries.splice(this.entries.indexOf(entry), 1);
      if (this.byParty.get(entry.party ?? "") === entry) this.byParty.delete(entry.party ?? "");
    }
    if (this.waiters.size === 0) {
      this.updates?.cancel();
      this.updates = undefined;
    }
    waiter.answered(outcome);
  }

  answerAll(refusal: Refusal, applies: (waiter: Waiter) => boolean = (): boolean => true): void {
    for (const waiter of this.waiters.keys()) if (applies(waiter)) this.answer(waiter, refusal);
  }

  /**
   * Seats entries from the front. A party that does not fit yet blocks those behind it, or lone players would take each
   * seat as it came free. Blocking leaves seats empty, so it ends once the queue has been blocked for `partyPriorityMs`
   * since the party entered. Others may then pass it, except into the emptiest channel, which is kept for the first such
   * party. A party that has waited that long for any reason asks only for seats for its members who are queued.
   */
  advance(retryInstances = false): void {
    const { manager, timer } = this.context;
    this.countBlockedTime();
    this.blockedSinceMs = undefined;
    let reopen: (() => void) | undefined;
    let noFreeChannel = false;
    const opened = new Set<string>();
    for (let index = 0; index < this.entries.length; ) {
      const entry = this.entries[index] as QueueEntry;
      const { instanceKey } = entry;
      // A new instance needs a free channel ID, not a free seat. So its entry blocks nobody, and once one finds no ID
      // the rest are skipped, unless their instance has just opened or `retryInstances` is set.
      if (instanceKey !== undefined) {
        const skip: boolean = noFreeChannel && !retryInstances && (opened.size === 0 || !opened.has(instanceKey));
        if (!skip && this.admit(entry, false)) opened.add(instanceKey);
        else {
          noFreeChannel = true;
          index++;
        }
        continue;
      }
      const outOfTime = this.blockedMs - entry.blockedBeforeMs >= this.policy.partyPriorityMs;
      if (this.admit(entry, timer.now() - entry.enteredMs >= this.policy.partyPriorityMs)) continue;
      index++;
      const emptiest = manager.emptiest();
      if (!emptiest) break;
      if (!outOfTime) {
        this.blockedSinceMs = timer.now();
        break;
      }
      reopen ??= manager.close(emptiest);
    }
    reopen?.();
  }

  private countBlockedTime(): void {
    if (this.blockedSinceMs === undefined) return;
    const nowMs = this.context.timer.now();
    this.blockedMs += nowMs - this.blockedSinceMs;
    this.blockedSinceMs = nowMs;
  }

  /** True if every waiter in `entry` was answered. A party's first member sets seats aside, so all enter together. */
  private admit(entry: QueueEntry, onlyThosePresent: boolean): boolean {
    const size = entry.waiters.length;
    for (let [waiter] = entry.waiters; waiter; [waiter] = entry.waiters) {
      const { query } = waiter;
      const outcome = this.take(
        onlyThosePresent && query.party ? { ...query, party: { ...query.party, size } } : query,
      );
      if (isFull(outcome)) return false;
      this.answer(waiter, outcome);
    }
    return true;
  }

  private entryFor({ query: { party, instanceKey }, rank }: Waiter): QueueEntry {
    const shared = party && this.byParty.get(party.key);
    if (party && shared && shared.waiters.length < party.size) return shared;
    const entry: QueueEntry = {
      waiters: [],
      rank,
      party: party?.key,
      instanceKey,
      blockedBeforeMs: this.blockedMs,
      enteredMs: this.context.timer.now(),
    };
    this.entries.splice(this.entries.findLastIndex((ahead) => ahead.rank <= rank) + 1, 0, entry);
    if (party && !shared) this.byParty.set(party.key, entry);
    return entry;
  }

  /** One more than the number of players ahead. Counted from the back, where new entries usually are. */
  private positionOf(entry: QueueEntry): number {
    const fromHere = this.entries.slice(this.entries.lastIndexOf(entry));
    return 1 + fromHere.reduce((ahead, { waiters }) => ahead - waiters.length, this.waiters.size);
  }

  private update(): void {
    this.advance(true);
    const nowMs = this.context.timer.now();
    let position = 1;
    for (const { waiters } of this.entries) {
      for (const waiter of waiters) {
        const record = this.waiters.get(waiter);
        if (!record || record.position === position || nowMs - record.notifiedMs < UPDATE_MS) continue;
        Object.assign(record, { position, notifiedMs: nowMs });
        waiter.onQueued(position, record.entry.rank);
      }
      position += waiters.length;
    }
  }
}
