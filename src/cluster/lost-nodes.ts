import type { View } from "./directory.js";

/** Bounds the list when nodes keep dying under new URLs. The oldest is forgotten. */
const MAX_LOST_NODES = 100;
const LOST_NODE_KEPT_MS = 24 * 60 * 60_000;

export interface LostNode {
  readonly node: string;
  readonly url: string;
  /** The seats that it had at its last heartbeat. */
  readonly players: number;
  readonly agoMs: number;
}

/** The nodes whose lease ran out without a goodbye, for operators. One is forgotten when a node is back at its URL. */
export class LostNodes {
  private members: View["nodes"] = {};
  private readonly leaving = new Set<string>();
  private lost: (Omit<LostNode, "agoMs"> & { readonly atMs: number })[] = [];

  constructor(private readonly clock: { now(): number }) {}

  list(): LostNode[] {
    const all = this.lost.map(({ atMs, ...node }) => ({ ...node, agoMs: Math.round(this.clock.now() - atMs) }));
    return all.filter(({ agoMs }) => agoMs < LOST_NODE_KEPT_MS);
  }

  /** It may come before or after the view that lacks the node. */
  saidGoodbye(node: string): void {
    if (Object.hasOwn(this.members, node)) this.leaving.add(node);
    this.lost = this.lost.filter((other) => other.node !== node);
  }

  onView({ nodes }: Pick<View, "nodes">): void {
    for (const [node, { url, seats }] of Object.entries(this.members)) {
      if (Object.hasOwn(nodes, node) || this.leaving.delete(node)) continue;
      this.lost.push({ node, url, players: seats, atMs: this.clock.now() });
    }
    this.members = nodes;
    const isBack = (url: string): boolean => Object.values(nodes).some((info) => info.url === url);
    this.lost = this.lost.filter(({ url }) => !isBack(url)).slice(-MAX_LOST_NODES);
  }
}
