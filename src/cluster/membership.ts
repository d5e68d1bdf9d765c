import { type Deferred, deferred } from "../jobs/deferred.js";
import type { Timer } from "../jobs/job-timer.js";
import type { Environment } from "../runtime/environment.js";
import type { Directory, Heartbeat, View } from "./directory.js";

const HEARTBEATS_PER_LEASE = 10;

/**
 * The cluster's record in Redis expires after this share of `leaseMs` with no heartbeat. A shorter outage, plus a
 * heartbeat and a reconnection, ends before any lease does. A longer one starts a new record (`View.era`), which every
 * node may join. So a Redis outage never expels a node.
 */
const ERA_SHARE = 0.6;

const NO_VIEW: View = { era: 0, settled: false, nodes: {}, leases: {}, lost: {} };

export interface Member {
  readonly node: string;
  describe(): Pick<Heartbeat, "info" | "levels">;
  /** Called after each heartbeat that Redis answers. `reconnected` is true if the one before it failed. */
  onView(view: View, reconnected: boolean): void;
  /** Called when the other nodes count this one as dead. It must drop its players and rejoin under a new name. */
  onExpelled(): void;
}

/** Renews this node's lease with heartbeats to Redis, and learns from each answer which other nodes are alive. */
export class Membership {
  view: View = NO_VIEW;
  /** True if Redis answered the last heartbeat. */
  connected = false;
  private known = false;
  /** The causes that have been logged since Redis last answered. */
  private readonly problems = new Set<string>();
  /** The lost nodes that the next heartbeat dismisses. */
  private readonly dismissed: string[] = [];
  private renewedMs = Number.NEGATIVE_INFINITY;
  private heartbeatTimer: Timer | undefined;
  private inFlight: Promise<void> | undefined;
  private nextRefresh: Deferred<void> | undefined;

  constructor(
    private readonly directory: Directory,
    private readonly member: Member,
    readonly leaseMs: number,
    private readonly environment: Environment,
  ) {}

  get heartbeatMs(): number {
    return this.leaseMs / HEARTBEATS_PER_LEASE;
  }

  /** True while this node's lease is surely valid. It counts from when the heartbeat was sent, so it errs early. */
  get isFresh(): boolean {
    return this.environment.timer.now() - this.renewedMs < this.leaseMs;
  }

  start(): void {
    // Phase 0 aligns heartbeats with the rooms' ticks, which saves wake-ups.
    this.heartbeatTimer = this.environment.timer.every(this.heartbeatMs, () => void this.refresh(), 0);
  }

  /** Resolves after a heartbeat that began no earlier than this call, whether or not Redis answered. */
  refresh(): Promise<void> {
    if (!this.inFlight) {
      this.inFlight = this.renew()
        .catch(this.environment.onError)
        .finally(() => this.startNextRefresh());
      return this.inFlight;
    }
    this.nextRefresh ??= deferred();
    return this.nextRefresh.promise;
  }

  /** Ends the lease at once, so that nobody waits for it to run out. */
  async leave(): Promise<void> {
    if (!this.heartbeatTimer) return;
    this.heartbeatTimer.cancel();
    this.heartbeatTimer = undefined;
    await this.inFlight;
    await this.directory.heartbeat(this.newHeartbeat(0)).catch(() => undefined);
  }

  /** Takes a node out of `View.lost`. False if Redis did not answer. */
  async dismiss(node: string): Promise<boolean> {
    this.dismissed.push(node);
    await this.refresh();
    return !Object.hasOwn(this.view.lost, node);
  }

  /** Makes the next heartbeat register this node as a new one. */
  forget(): void {
    this.known = false;
    this.renewedMs = Number.NEGATIVE_INFINITY;
  }

  private startNextRefresh(): void {
    const { nextRefresh } = this;
    this.inFlight = undefined;
    this.nextRefresh = undefined;
    if (nextRefresh) void this.refresh().then(nextRefresh.resolve);
  }

  private async renew(): Promise<void> {
    if (!this.heartbeatTimer) return;
    const { timer, log } = this.environment;
    const sentMs = timer.now();
    const heartbeat = this.newHeartbeat(this.leaseMs);
    // Set before the answer comes: even if it is lost, other nodes may have seen this name and later mark it dead.
    this.known = true;
    const view = await this.directory.heartbeat(heartbeat).catch((error: unknown) => this.report(String(error)));
    const reconnected = !this.connected && this.view !== NO_VIEW;
    this.connected = view !== undefined;
    if (!view) return;
    if (reconnected) log.info("Redis is back");
    this.problems.clear();
    if (!this.heartbeatTimer || heartbeat.node !== this.member.node) return;
    if (!Object.hasOwn(view.nodes, heartbeat.node)) {
      this.member.onExpelled();
      return;
    }
    this.renewedMs = sentMs;
    this.view = view;
    this.member.onView(view, reconnected);
  }

  private report(problem: string): undefined {
    if (this.problems.has(problem)) return;
    this.problems.add(problem);
    const message = this.view === NO_VIEW ? "cannot use Redis, so cannot join yet" : "cannot reach Redis; play goes on";
    this.environment.log.error({ problem }, message);
  }

  private newHeartbeat(leaseMs: number): Heartbeat {
    const eraMs = Math.round(this.leaseMs * ERA_SHARE);
    const dismissed = this.dismissed.splice(0);
    return { node: this.member.node, known: this.known, leaseMs, eraMs, dismissed, ...this.member.describe() };
  }
}
