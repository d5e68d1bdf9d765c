import type { NameUse } from "../messaging/names.js";
import type { PlayerDirectory } from "../messaging/player-directory.js";
import type { Arguments } from "./calls.js";
import type { Node } from "./node.js";
import type { Rpc } from "./rpc.js";

/** Keeps each message far below what Redis buffers for a subscriber. */
const CHANGES_PER_MESSAGE = 1000;

type Change = Arguments<"names">["changes"][number];

/** Tells the other nodes which names this node's players have, and learns theirs, so that a whisper asks nobody. */
export class NameExchange {
  /** By node: its players by ID, and the `Rpc` that their list came through. */
  private readonly heard = new Map<string, { readonly rpc: Rpc; readonly uses: Map<string, NameUse> }>();
  /** The nodes that have been sent the whole list, and through which `Rpc`. A new one may have lost messages. */
  private readonly told = new Map<string, Rpc>();
  private readonly unsent: Change[] = [];

  constructor(
    private readonly self: Node,
    private readonly players: Pick<PlayerDirectory, "names" | "nameUses" | "onNameChange">,
  ) {
    players.onNameChange = (use, change): void => {
      if (this.told.size > 0 && this.unsent.push({ use, change }) === 1) {
        self.environment.timer.after(0, () => this.flush());
      }
    };
  }

  /** Runs after each answered heartbeat. */
  onView(): void {
    const { rpc } = this.self;
    for (const [node, list] of this.heard) if (this.hasGone(node, list.rpc)) this.forget(node);
    for (const [node, through] of this.told) if (through !== rpc || rpc.streams.isDead(node)) this.told.delete(node);
    this.flush();
    for (const node of this.others.filter((other) => !this.told.has(other))) {
      this.told.set(node, rpc);
      const everyone = this.players.nameUses.map((use): Change => ({ use, change: 1 }));
      this.tell(node, everyone, true);
    }
    this.noteIfComplete();
  }

  hear({ changes, replaces }: Arguments<"names">, node: string): void {
    if (replaces) this.forget(node);
    const list = this.heard.get(node) ?? { rpc: this.self.rpc, uses: new Map<string, NameUse>() };
    this.heard.set(node, list);
    for (const { use, change } of changes) {
      if (change > 0) list.uses.set(use.id, use);
      else list.uses.delete(use.id);
      this.players.names.count(use, change);
    }
    this.noteIfComplete();
  }

  private get others(): string[] {
    return Object.keys(this.self.membership.view.nodes).filter((node) => node !== this.self.node);
  }

  /** A node that died while Redis was away is never marked dead. It is only missing from the next settled view. */
  private hasGone(node: string, heardThrough: Rpc): boolean {
    const { rpc, membership } = this.self;
    if (heardThrough === rpc) return rpc.streams.isDead(node);
    return membership.view.settled && !Object.hasOwn(membership.view.nodes, node);
  }

  private forget(node: string): void {
    for (const use of this.heard.get(node)?.uses.values() ?? []) this.players.names.count(use, -1);
    this.heard.delete(node);
  }

  private noteIfComplete(): void {
    this.players.names.complete = this.others.every((node) => this.heard.has(node));
  }

  private flush(): void {
    const changes = this.unsent.splice(0);
    if (changes.length === 0) return;
    for (const [node, through] of this.told) if (through === this.self.rpc) this.tell(node, changes, false);
  }

  private tell(node: string, changes: Change[], replaces: boolean): void {
    for (let start = 0; start === 0 || start < changes.length; start += CHANGES_PER_MESSAGE) {
      const part = changes.slice(start, start + CHANGES_PER_MESSAGE);
      this.self.rpc.tell(node, "names", { changes: part, replaces: replaces && start === 0 });
    }
  }
}
