import type { Accounts } from "../accounts/accounts.js";
import type { Bans } from "../accounts/bans.js";
import type { Characters } from "../accounts/characters.js";
import type { PendingLogins } from "../accounts/pending-logins.js";
import type { Trails } from "../accounts/trails.js";
import type { Cluster } from "../cluster/cluster.js";
import type { AccountCopies } from "../database/database.js";
import type { Locate } from "../game/location.js";
import type { HostedChannel } from "../map/hosted-channel.js";
import type { LevelHost } from "../map/level-host.js";
import type { MapManager } from "../map/map-manager.js";
import type { Announcer } from "../messaging/announcer.js";
import type { Commands } from "../messaging/commands.js";
import type { PlayerDirectory } from "../messaging/player-directory.js";
import type { Records } from "../records/records.js";
import type { Environment, Lifecycle, Phase } from "../runtime/environment.js";
import type { Limits } from "../runtime/limits.js";
import type { PlayerSession } from "../session/player-session.js";
import type { Listener } from "../transport/listener.js";
import type { Metrics } from "./metrics.js";

/** The parts of the core that operators see and act on. */
export interface ObservedZone extends Lifecycle {
  readonly environment: Environment;
  readonly limits: Pick<Limits, "maxConnections">;
  readonly map: MapManager;
  readonly players: PlayerDirectory<PlayerSession>;
  readonly pending: PendingLogins;
  readonly announcer: Announcer;
  readonly bans: Bans | undefined;
  readonly trails: Trails | undefined;
  readonly commands: Commands;
  readonly records: Records | undefined;
  readonly characters: Characters | undefined;
  readonly locate: Locate;
  readonly accounts: Pick<Accounts, "lease" | "migrations">;
  /** Undefined unless accounts are kept in the built-in database. */
  readonly accountCopies: AccountCopies | undefined;
}

/** The running server, as the ops listener sees it. */
export interface Sources {
  readonly zone: ObservedZone;
  readonly listener: Pick<Listener<unknown>, "connections" | "subscriptions" | "busyMs">;
  readonly cluster: Cluster | undefined;
  readonly stats: Metrics;
  readonly build: Readonly<Record<"version" | "node" | "uws", string>>;
  /** Where the game listens. Empty until it does. */
  readonly url: () => string;
  /** Drains this node and stops it. */
  readonly stop: () => unknown;
}

export type NodePhase = "starting" | Phase;

export interface Queue {
  players: number;
  longestWaitMs: number;
}

export function sum<T>(items: Iterable<T>, amount: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += amount(item);
  return total;
}

export function phaseOf({ zone, url }: Sources): NodePhase {
  return url() === "" ? "starting" : zone.phase;
}

/** A channel that has been handed to another node is that node's to count, though its room lingers here. */
export function ownChannels(level: LevelHost): HostedChannel[] {
  return [...level.channels.values()].filter(({ moved }) => !moved);
}

/** This node's part of each queue. A player is counted where they are connected, not where the queue is kept. */
export function queuesOf({ players, environment }: ObservedZone): Map<LevelHost, Queue> {
  const nowMs = environment.timer.now();
  const queues = new Map<LevelHost, Queue>();
  for (const { seating } of players.byId.values()) {
    if (!seating.queued) continue;
    const { level, sinceMs } = seating.queued;
    const queue = queues.get(level) ?? { players: 0, longestWaitMs: 0 };
    queue.players++;
    queue.longestWaitMs = Math.max(queue.longestWaitMs, nowMs - sinceMs);
    queues.set(level, queue);
  }
  return queues;
}
