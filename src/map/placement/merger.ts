import type { Timer } from "../../jobs/job-timer.js";
import { canServe, type MergeOrder } from "./allocator-api.js";
import type { MergePolicy } from "./policies.js";
import { type Channel, isAccepting, type Seat } from "./room-manager.js";
import { type PolicyContext, SeatBlock } from "./seat-block.js";

/** How many times channels are checked during `afterMs`, the time that one must stay sparse before it is merged. */
const CHECKS_PER_WAIT = 12;

/** How long the seats in the target channel stay set aside after `noticeMs` has passed. */
const MOVING_MS = 10_000;

type Move = (source: Channel, order: MergeOrder) => Promise<boolean>;

/** Merges channels that have stayed sparse into fuller ones. A channel's players all go to the same target. */
export class Merger {
  private readonly sparseSinceMs = new WeakMap<Channel, number>();
  private readonly blocks = new Map<number, SeatBlock>();
  private checkTimer: Timer | undefined;

  constructor(
    private readonly context: PolicyContext,
    private readonly policy: MergePolicy,
    private readonly move: Move,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Starts or stops the periodic check, which runs only while there are at least two channels. */
  refresh(): void {
    const { manager, timer } = this.context;
    if (manager.channels.size >= 2) {
      this.checkTimer ??= timer.every(Math.ceil(this.policy.afterMs / CHECKS_PER_WAIT), () => this.check(), 0);
      return;
    }
    this.checkTimer?.cancel();
    this.checkTimer = undefined;
    for (const channel of manager.channels.values()) this.sparseSinceMs.delete(channel);
  }

  claim(blockId: number): Seat | undefined {
    return this.blocks.get(blockId)?.claim();
  }

  private check(): void {
    const { manager, timer } = this.context;
    const nowMs = timer.now();
    const sparseSeats = Math.max(1, manager.dimensions.capacity * this.policy.sparseShare);
    // Fullest first, then by lowest ID. Sources are taken from the end, so full and low-numbered channels survive.
    const channels = [...manager.channels.values()]
      .filter((channel) => channel.instanceKey === undefined && isAccepting(channel))
      .sort((a, b) => b.seats.size - a.seats.size || a.id - b.id);
    for (let source = channels.pop(); source; source = channels.pop()) {
      const { seats } = source;
      if (seats.size > sparseSeats || [...seats].some(({ unfilled }) => unfilled)) {
        this.sparseSinceMs.delete(source);
        continue;
      }
      const sinceMs = this.sparseSinceMs.get(source) ?? nowMs;
      this.sparseSinceMs.set(source, sinceMs);
      if (nowMs - sinceMs < this.policy.afterMs) continue;
      const needs = manager.versionsOf(source.node);
      const target = channels.find((channel) => {
        const offers = manager.versionsOf(channel.node);
        const hasRoom = manager.vacanciesIn(channel) >= seats.size;
        return hasRoom && offers.gameVersion === needs.gameVersion && canServe(offers, needs);
      });
      if (target) this.merge(source, target).catch(this.onError);
    }
  }

  private async merge(source: Channel, target: Channel): Promise<void> {
    const { context, policy } = this;
    const reopen = context.manager.close(source);
    const block = new SeatBlock(context, target, source.seats.size, policy.noticeMs + MOVING_MS);
    this.blocks.set(source.epoch, block);
    await this.move(source, { blockId: source.epoch, noticeMs: policy.noticeMs });
    this.blocks.delete(source.epoch);
    // If `source` still exists, the merge was refused. It must stay sparse for another `afterMs` before a retry.
    this.sparseSinceMs.delete(source);
    block.drop();
    reopen();
    context.changed();
  }
}
