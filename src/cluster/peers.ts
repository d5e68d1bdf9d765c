import { within } from "../jobs/waits.js";
import type { ClusterMessage } from "../messaging/cluster-message.js";
import type { Environment } from "../runtime/environment.js";
import type { Arguments, NodeCalls, Result } from "./calls.js";
import { type Directory, EVERYONE, type View } from "./directory.js";
import type { Membership } from "./membership.js";
import { type Router, Rpc } from "./rpc.js";
import type { Envelope } from "./streams.js";

/** A question is not held up for longer by a node that has died. */
export const ANSWER_MS = 1500;

/** What is sent to everyone. With no `message`, it says that the membership has changed and is worth reading now. */
interface Broadcast {
  readonly sender: string;
  readonly message?: ClusterMessage | undefined;
}

export interface PeerListener {
  readonly node: string;
  readonly membership: Membership;
  readonly route: Router;
  /** Called with what another node has shared. */
  hear(message: ClusterMessage): void;
}

/** This node's traffic with the others: which of them it can call, and what it sends to all. */
export class Peers {
  /** Replaced whenever `View.era` changes. */
  rpc: Rpc;
  private members = new Set<string>();
  /** Nodes that were known by the last view, so that one which the next view lacks is dead and not merely new. */
  private expected = new Set<string>();

  constructor(
    private readonly directory: Directory,
    private readonly self: PeerListener,
    private readonly environment: Environment,
  ) {
    this.rpc = this.newRpc(0);
  }

  get others(): string[] {
    return [...this.members].filter((node) => node !== this.self.node);
  }

  /** Ends every call, forgets every node, and listens under this node's current name. */
  beginEra(era: number): void {
    this.rpc.close();
    this.rpc = this.newRpc(era);
    this.members = new Set();
    this.expected = new Set();
    this.directory.listen(this.self.node, (message) => this.receive(message));
  }

  /** Runs after each answered heartbeat. Returns the nodes that have died since the last. */
  onView({ nodes, settled }: View): string[] {
    this.members = new Set(Object.keys(nodes));
    const dead = [...this.expected].filter((node) => !this.members.has(node));
    for (const node of dead) {
      this.environment.log.warn({ node }, "a node has left the cluster");
      this.rpc.markDead(node);
    }
    // A seat or a claim may name a node that died in an earlier era, and a call to it must end too.
    this.expected = new Set([...this.members, ...(settled ? this.rpc.streams.nodes : [])]);
    this.rpc.streams.resendAndAck();
    return dead;
  }

  /** Resolves with undefined if the node does not answer within `ANSWER_MS`, or Redis is unreachable. */
  async ask<Name extends keyof NodeCalls>(node: string, name: Name, call: Arguments<Name>): Promise<Result<Name>> {
    if (!this.self.membership.connected) return undefined;
    return within(this.environment.timer, ANSWER_MS, this.rpc.call(node, name, call));
  }

  /** Sends to every other node with one publish. Unlike a call, it is not sent again if it is lost. */
  share(message: ClusterMessage): void {
    if (this.members.size > 1) this.broadcast({ message });
  }

  /** Has the other nodes read the membership now, and not at their next heartbeat. */
  announceChange(): void {
    this.broadcast({});
  }

  private broadcast(news: Omit<Broadcast, "sender">): void {
    this.directory.send(EVERYONE, JSON.stringify({ sender: this.self.node, ...news } satisfies Broadcast));
  }

  private newRpc(era: number): Rpc {
    return new Rpc(this.directory, this.self.node, era, this.self.route, this.environment.onError);
  }

  private receive(text: string): void {
    const { self, rpc } = this;
    try {
      const received = JSON.parse(text) as Envelope | Broadcast;
      if ("from" in received) rpc.receive(received);
      else if (received.sender === self.node || rpc.streams.isDead(received.sender)) return;
      else if (received.message) self.hear(received.message);
      else void self.membership.refresh();
    } catch (error) {
      this.environment.onError(error);
    }
  }
}
