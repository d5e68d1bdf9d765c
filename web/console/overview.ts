import type { ChannelRow, LevelStatus } from "../../src/ops/node-report.js";
import type { NodeStatus, Status } from "../../src/ops/status.js";

export interface ChannelView {
  readonly channel: number;
  readonly players: number;
  readonly kind: ChannelRow[2];
  readonly node: string;
}

export interface LevelView extends LevelStatus {
  readonly channels: ChannelView[];
  players: number;
  queued: number;
  longestWaitMs: number;
}

export interface NodeView extends NodeStatus {
  players: number;
  channels: number;
}

/** The nodes' reports, put together by level. */
export interface Overview extends Status {
  readonly levels: readonly LevelView[];
  readonly nodes: readonly NodeView[];
}

export function overviewOf(status: Status): Overview {
  const levels = new Map<string, LevelView>(
    status.levels.map((level) => [level.name, { ...level, channels: [], players: 0, queued: 0, longestWaitMs: 0 }]),
  );
  const nodes = status.nodes.map((node) => ({ ...node, players: 0, channels: 0 }));
  for (const node of nodes) {
    for (const part of node.report?.levels ?? []) {
      const level = levels.get(part.name) as LevelView;
      node.channels += part.channels.length;
      for (const [channel, players, kind] of part.channels) {
        node.players += players;
        level.channels.push({ channel, players, kind, node: node.node });
      }
      level.queued += part.queued;
      level.longestWaitMs = Math.max(level.longestWaitMs, part.longestWaitMs);
    }
  }
  for (const level of levels.values()) {
    level.channels.sort((a, b) => a.channel - b.channel);
    level.players = sum(level.channels, ({ players }) => players);
  }
  nodes.sort((a, b) => a.url.localeCompare(b.url, "en", { numeric: true }));
  return { ...status, levels: [...levels.values()], nodes };
}

export function sum<T>(items: readonly T[], amount: (item: T) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}
