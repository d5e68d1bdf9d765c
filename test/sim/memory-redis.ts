import { type Heartbeat, MAX_LOST_NODES, type View } from "../../src/cluster/directory.js";

/** Redis's clock is the time of day. */
export const START_MS = 1_800_000_000_000;

/** What Redis keeps, and the scripts of redis-scripts.ts. test/full holds the two together. */
export class MemoryRedis {
  /** Unreachable from every node, in one of the ways that a partition can be. */
  down: "refused" | "silent" | false = false;
  readonly subscribers = new Set();
  private readonly keys = new Map<string, { value; expiresMs: number }>();

  era: number | undefined;
  /** As of the last heartbeat, even if its era is over. */
  private last = { nodes: {}, lost: {} };
  /** When the last node left, all of it is deleted at this time. */
  private endMs = Number.POSITIVE_INFINITY;

  constructor(private readonly elapsedMs: () => number) {}

  wipe() {
    this.keys.clear();
    this.era = undefined;
    this.last = { nodes: {}, lost: {} };
  }

  heartbeat({ node, info, known, levels, leaseMs, eraMs, dismissed = [] }: Heartbeat): View {
    const now = this.now();
    const stored = this.get("cluster") ?? { era: now, epoch: 0, nodes: {}, leases: {} };
    const view = { ...stored, nodes: { ...stored.nodes }, leases: { ...stored.leases } };
    const { nodes, leases } = view;
    view.settled ||= now - view.era >= leaseMs && leaseMs > 0;

    if (nodes[node]?.expires > now || !(known && view.settled)) nodes[node] = { ...info, expires: now + leaseMs };
    for (const name in nodes) if (nodes[name].expires <= now) delete nodes[name];

    const urls = Object.values(nodes).map(({ url }) => url);
    const lost = Object.entries({ ...this.last.lost, ...this.last.nodes })
      .filter(
        ([name, { url }]) => !urls.includes(url) && !dismissed.includes(name) && !(name === node && leaseMs === 0),
      )
      .map(([name, { url, seats, expires }]) => [name, { url, seats, expires }])
      .sort(([, a], [, b]) => b.expires - a.expires);
    view.lost = Object.fromEntries(lost.slice(0, MAX_LOST_NODES));
    this.last = view;

    for (const level in leases) {
      const holder = leases[level].node;
      if (!nodes[holder] || (holder === node && !levels.includes(level))) delete leases[level];
    }
    for (const level of view.settled && nodes[node] ? levels : []) {
      if (leases[level]) continue;
      view.epoch = Math.max(view.epoch + 1, now);
      leases[level] = { node, epoch: view.epoch };
    }
    this.set("cluster", view, eraMs);
    this.era = view.era;
    this.endMs =
      leaseMs === 0 && Object.keys(nodes).length + lost.length === 0 ? now + eraMs : Number.POSITIVE_INFINITY;
    return view;
  }

  claim(account: string, node: string, from: string, era: number, lifeMs: number) {
    const holder = this.get(`account:${account}`);
    if (era !== this.era) return undefined;
    if (holder && holder !== node && holder !== from) return holder;
    this.set(`account:${account}`, node, lifeMs);
    return node;
  }

  ownerOf(account: string, era: number) {
    return this.get(`account:${account}`) ?? (era === this.era ? "" : undefined);
  }

  release(account: string, node: string) {
    if (this.get(`account:${account}`) === node) this.keys.delete(`account:${account}`);
  }

  private now() {
    return START_MS + Math.floor(this.elapsedMs());
  }

  private get(key: string) {
    if (this.now() > this.endMs) this.wipe();
    const entry = this.keys.get(key);
    return entry && entry.expiresMs >= this.now() ? entry.value : undefined;
  }

  private set(key: string, value, lifeMs: number) {
    this.keys.set(key, { value, expiresMs: this.now() + lifeMs });
  }
}
