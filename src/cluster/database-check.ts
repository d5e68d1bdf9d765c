import type { Marks } from "../database/database.js";
import { CLUSTER_FORMAT, type NodeInfo, type View } from "./directory.js";
import type { Node } from "./node.js";

export class WrongDatabaseError extends Error {}

/** Where a node keeps accounts and level state. */
export interface StorageIdentity {
  /** In words, such as "no database". All of a cluster's nodes must say the same. */
  readonly kind: string;
  /** Undefined without the built-in database. */
  readonly marks: Marks | undefined;
  /** A text that no other node will use. */
  readonly newMark: () => string;
}

/**
 * Keeps a node from starting unless its database is that of every live node. It writes a mark, and asks each of them to
 * read it back. Redis holds only what the nodes say in each heartbeat, so the check outlasts a loss of Redis's data.
 */
export class DatabaseCheck {
  /** Until this is true, the node leads no level and takes no player. */
  hasPassed = false;
  private mark = "";
  private readonly answers = new Map<string, boolean | "waiting">();

  constructor(
    private readonly storage: StorageIdentity,
    private readonly self: Node,
    private readonly refuse: (error: WrongDatabaseError) => void,
  ) {}

  get info(): NodeInfo["database"] {
    return { kind: this.storage.kind, checked: this.hasPassed };
  }

  async writeMark(): Promise<void> {
    if (!this.storage.marks) return;
    this.mark = this.storage.newMark();
    await this.storage.marks.add(this.mark).catch((error: Error) => {
      throw new WrongDatabaseError(`cannot write to it: ${error.message}`);
    });
  }

  /** Answers another node. Undefined if the database cannot be reached. */
  async hasMark(mark: string): Promise<boolean | undefined> {
    return this.storage.marks?.has(mark).catch(() => undefined);
  }

  /** Of any two nodes, the later to register sees the other in its first view, so no pair goes unchecked. */
  onView({ nodes, settled }: View): void {
    if (this.hasPassed) return;
    let allAgree = true;
    for (const [node, { format, database, url }] of Object.entries(nodes)) {
      if (node === this.self.node) continue;
      const isSameKind = database.kind === this.storage.kind && format === CLUSTER_FORMAT;
      const agrees = isSameKind && this.sees(node);
      allAgree &&= agrees === true;
      // Of two that are starting together, one gives way and the other waits for it to go.
      if (agrees !== false || !(database.checked || node < this.self.node)) continue;
      const difference = isSameKind
        ? "another database, or a copy of this one. Nodes on several machines need one postgres:// URL"
        : `${database.kind}, and this one has ${this.storage.kind}`;
      this.refuse(new WrongDatabaseError(`it is not this cluster's: the node at ${url} has ${difference}`));
    }
    // Until the view has settled, a live node may be missing from it.
    this.hasPassed = allAgree && settled;
    if (!this.hasPassed) return;
    this.answers.clear();
    void this.self.membership.refresh();
  }

  private sees(node: string): boolean | "waiting" {
    if (!this.storage.marks) return true;
    const known = this.answers.get(node);
    if (known !== undefined) return known;
    this.answers.set(node, "waiting");
    void this.self.rpc.call(node, "hasMark", { mark: this.mark }).then((answer) => {
      if (answer === undefined) return void this.answers.delete(node);
      this.answers.set(node, answer);
      return this.self.membership.refresh();
    });
    return "waiting";
  }
}
