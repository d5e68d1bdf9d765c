import type { HostedChannel } from "../map/hosted-channel.js";
import { type NodePhase, ownChannels, phaseOf, queuesOf, type Sources, sum } from "./census.js";
import type { TickCounts } from "./tick-histogram.js";

/** A tuple, since there may be thousands. */
export type ChannelRow = readonly [channel: number, players: number, kind?: "evacuating" | "private" | "locked"];

export interface LevelStatus {
  readonly name: string;
  readonly capacity: number;
  /** The game needs exactly this many seats. */
  readonly fixedCapacity: boolean;
  readonly maxChannels: number;
  readonly tickMs: number;
}

export interface LevelReport {
  readonly name: string;
  readonly channels: readonly ChannelRow[];
  readonly queued: number;
  readonly longestWaitMs: number;
}

/** What one node owns and has counted since it started. It is served with no token, so it holds nothing of a player's. */
export interface NodeReport {
  readonly phase: NodePhase;
  readonly version: string;
  /** Differs each time that a server starts. */
  readonly run: string;
  readonly uptimeMs: number;
  readonly cpuMs: number;
  /** By thread. */
  readonly busyMs: Readonly<Record<"game" | "socket", number>>;
  readonly memoryBytes: number;
  /** Seated or not, and connected or not. */
  readonly players: number;
  readonly connections: number;
  readonly maxConnections: number;
  readonly cluster: { readonly redisUp: boolean; readonly leases: number } | undefined;
  /** Of all its levels. The status lists them once, and leaves them out of each node's report. */
  readonly settings: readonly LevelStatus[] | undefined;
  /** Only those with a channel or a queue here. */
  readonly levels: readonly LevelReport[];
  readonly ticks: Readonly<Record<"duration" | "lag", TickCounts>>;
  readonly disconnects: Readonly<Record<string, number>>;
  readonly refusals: Readonly<Record<string, number>>;
  readonly errors: Readonly<Record<"game" | "engine" | "save", number>>;
}

function rowOf({ ref, room, status, evacuating }: HostedChannel): ChannelRow {
  const { players } = room.count();
  if (evacuating) return [ref.id, players, "evacuating"];
  if (ref.instanceKey !== undefined) return [ref.id, players, "private"];
  return status === "locked" ? [ref.id, players, "locked"] : [ref.id, players];
}

export function reportOf(sources: Sources, run: string): NodeReport {
  const { zone, listener, cluster, stats, build } = sources;
  const queues = queuesOf(zone);
  const levels = zone.map.levels.map((level) => ({
    name: level.config.name,
    channels: ownChannels(level).map(rowOf),
    queued: queues.get(level)?.players ?? 0,
    longestWaitMs: Math.round(queues.get(level)?.longestWaitMs ?? 0),
  }));
  const total = (counter: "hook_errors" | "internal_errors"): number =>
    sum(Object.values(stats.totals(counter)), Number);
  const { failed = 0, stale = 0 } = stats.totals("saves");
  const { user, system } = process.cpuUsage();
  return {
    phase: phaseOf(sources),
    version: build.version,
    run,
    uptimeMs: Math.round(process.uptime() * 1000),
    cpuMs: Math.round((user + system) / 1000),
    busyMs: listener.busyMs,
    memoryBytes: process.memoryUsage.rss(),
    players: zone.players.byId.size,
    connections: listener.connections,
    maxConnections: zone.limits.maxConnections,
    cluster: cluster && { redisUp: cluster.membership.connected, leases: cluster.leases },
    settings: zone.map.levels.map(({ capacity, config: { name, game, maxChannels, tickMs } }) => {
      return { name, capacity, fixedCapacity: game.seats !== undefined, maxChannels, tickMs };
    }),
    levels: levels.filter(({ channels, queued }) => channels.length > 0 || queued > 0),
    ticks: stats.ticks,
    disconnects: stats.totals("disconnects"),
    refusals: stats.totals("refusals"),
    errors: { game: total("hook_errors"), engine: total("internal_errors"), save: failed + stale },
  };
}
