import type { ObservedZone } from "./census.js";
import type { Fleet, LostNode } from "./fleet.js";
import { json, type Reply, type Routes } from "./http.js";
import type { LevelStatus, NodeReport } from "./node-report.js";
import { TICK_BUCKETS } from "./tick-histogram.js";

/** However many consoles are open, the nodes are asked no more often than this. */
const FRESH_MS = 500;

export interface NodeStatus {
  readonly node: string;
  readonly url: string;
  /** Undefined if the node did not answer in time. */
  readonly report: NodeReport | undefined;
}

/** The body of `/status.json`. */
export interface Status {
  /** The node that was asked. */
  readonly self: string;
  readonly adminApi: boolean;
  readonly tickBucketsSeconds: readonly number[];
  readonly levels: readonly LevelStatus[];
  readonly nodes: readonly NodeStatus[];
  readonly lost: readonly LostNode[];
}

async function statusOf(fleet: Fleet, adminApi: boolean): Promise<Status> {
  const answers = await fleet.ask("report", {});
  // Nodes of two versions may have different levels. Where they share one, this node's settings are shown.
  const levels = new Map<string, LevelStatus>();
  for (const level of answers.flatMap(({ answer }) => answer?.settings ?? [])) {
    if (!levels.has(level.name)) levels.set(level.name, level);
  }
  return {
    self: fleet.self,
    adminApi,
    tickBucketsSeconds: TICK_BUCKETS,
    levels: [...levels.values()],
    nodes: answers.map(({ node, url, answer }) => ({
      node,
      url,
      report: answer && { ...answer, settings: undefined },
    })),
    lost: fleet.lost,
  };
}

/** It is all worked out when asked, so a server that nobody watches spends nothing on it. */
export function statusRoutes(zone: ObservedZone, fleet: Fleet, adminApi: boolean): Routes {
  const { timer } = zone.environment;
  let reply: Promise<Reply> | undefined;
  let freshUntilMs = 0;
  return {
    "GET /status.json": (): Promise<Reply> => {
      if (reply && timer.now() < freshUntilMs) return reply;
      freshUntilMs = Number.POSITIVE_INFINITY;
      reply = statusOf(fleet, adminApi)
        .then(json)
        .finally(() => {
          freshUntilMs = timer.now() + FRESH_MS;
        });
      return reply;
    },
  };
}
