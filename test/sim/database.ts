// The one database that every node reaches, as the built-in storage or as a studio's `store`. It is slow, and fails.

import { MemoryDatabase } from "../../src/database/memory-database.js";
import { entriesOf } from "../../src/level/level-entries.js";
import { encodeValue } from "../../src/persistence/codec.js";
import { nameOf, WHOLE } from "../../src/persistence/storage.js";
import { StaleFenceError } from "../../src/persistence/store.js";
import { joinParts } from "../../src/persistence/tracked-value.js";
import { ItemCount } from "./items.js";
import type { SimNode } from "./node.js";
import { OrderBook } from "./order-book.js";
import { INJECTED } from "./studio.js";
import { TradeBook } from "./trade-book.js";
import type { World } from "./world.js";

/** How to read each kind of document. The checks take in every kind that is listed here. */
const VALUE_OF = {
  account: (parts) => joinParts(parts),
  level: (parts) => joinParts(entriesOf(parts, "state")),
  record: (parts) => joinParts(parts),
};

/** The lists in a document that a later save may only add to. */
const GROWING = ["updates", "made", "trades", "expiries"];

const accountKey = (key: string) => ({ kind: "account", key });

/** Fails the run if the engine misuses it, or if a commit leaves it with what a crash must never leave. */
export class Database {
  readonly memory = new MemoryDatabase();
  /** What is stored, by each document's name. */
  readonly values = new Map<string, object>();
  readonly items = new ItemCount();
  readonly orders = new OrderBook((problem) => this.world.fail(problem));
  readonly trades = new TradeBook(this.values, (problem) => this.world.fail(problem));
  /** Every save fails, and loads work. */
  refusesSaves = false;
  /** By account, the calls that have yet to be answered. */
  private readonly calls = new Map<string, number>();

  /** The commits that have failed and may yet take effect, each with its marks. */
  private readonly late = new Map<() => Promise<unknown>, string[]>();

  constructor(private readonly world: World) {}

  get accounts() {
    return [...this.calls.keys()];
  }

  stored(kind: string, key: string) {
    return { updates: [], made: [], ...this.values.get(nameOf({ kind, key })) };
  }

  builtInFor(node: SimNode) {
    const documents = {
      commands: this.commandsFor(node),
      load: (id) => this.call(node, [id], "load", () => this.load(id)),
      commit: (writes, sent, marks) =>
        this.call(node, writes, "save", () => this.commit(writes, sent, marks), marks?.add ?? []),
      hasMark: (mark) => this.call(node, [], "hasMark", () => this.hasMark(mark)),
      records: { scan: (scan) => this.call(node, [], "scan", () => this.memory.documents.records.scan(scan)) },
    };
    return { documents, marks: this.memory.marks };
  }

  /** It keeps whole data, and knows nothing of revisions. */
  storeFor(node: SimNode) {
    const load = async (id) => {
      const { parts, fence, place } = await this.load(id);
      return { data: parts.size > 0 ? joinParts(parts) : {}, fence, place };
    };
    const commit = async (given, sent = []) => {
      const writes = given.map(({ account, fence, data, place, receipts = [] }) => {
        const changes = new Map(data ? [[WHOLE, encodeValue(data, () => undefined)]] : []);
        return { ...accountKey(account), fence, base: 0, revision: 0, changes, place, receipts };
      });
      const conflicts = await this.commit(writes, sent);
      if (!conflicts) return;
      throw new StaleFenceError("stale", { accounts: writes.filter((_, at) => conflicts[at]).map(({ key }) => key) });
    };
    const idsOf = (writes) => writes.map(({ account }) => accountKey(account));
    return {
      load: (account) => this.call(node, [accountKey(account)], "load", () => load(accountKey(account))),
      commit: (writes, sent) => this.call(node, idsOf(writes), "save", () => commit(writes, sent)),
      commands: this.world.plan.commands ? this.commandsFor(node) : undefined,
    };
  }

  private commandsFor(node: SimNode) {
    const { commands } = this.memory.documents;
    const slow = (method) => [method, (...args) => this.call(node, [], method, () => commands[method](...args))];
    return Object.fromEntries(["read", "pending", "withPending"].map(slow));
  }

  private load(id) {
    const { world } = this;
    const missing = id.kind === "account" && world.ledger.missingFrom(id.key, this.stored(id.kind, id.key).updates);
    if (missing) world.fail(`A stale load: ${missing}`);
    return this.memory.documents.load(id);
  }

  /** As the real one does, it waits for any commit that has that mark. */
  private async hasMark(mark: string) {
    for (const [act, marks] of this.late) if (marks.includes(mark) && this.late.delete(act)) await act();
    return this.memory.documents.hasMark(mark);
  }

  async commit(writes, sent, marks = undefined) {
    const { world, memory, values } = this;
    const conflicts = await memory.documents.commit(writes, sent, marks);
    if (conflicts) return conflicts;
    const earlier = new Map(values);
    for (const write of writes.filter(({ changes, base }) => changes.size > 0 || base === undefined)) {
      const name = nameOf(write);
      const [before, value] = [values.get(name), VALUE_OF[write.kind](memory.rows.get(name)?.parts ?? new Map()) ?? {}];
      world.trace?.(`  ${name} is now ${JSON.stringify(value)}`);
      values.set(name, value);
      const cut = GROWING.find((list) => before?.[list]?.some((entry, index) => entry !== value[list]?.[index]));
      if (cut) world.fail(`A save of [${value[cut]}] over the ${cut} [${before[cut]}] of ${name} lost some`);
    }
    this.trades.afterCommit(
      writes.map(nameOf).filter((name) => values.has(name)),
      earlier,
    );
    this.orders.commit(writes, sent, values);
    const problem = this.items.afterCommit(values, writes, sent);
    if (problem) world.fail(`After a save of ${writes.map(nameOf)}, ${problem}`);
    return undefined;
  }

  /** A call takes effect half way. One that fails may have taken effect all the same, or later if it has `marks`. */
  private call(node: SimNode, ids, name: string, act: () => Promise<unknown>, marks?: string[]) {
    const { world, calls } = this;
    const { dice, timeline, faults } = world;
    const accounts = ids.filter(({ kind }) => kind === "account").map(({ key }) => key);
    for (const account of accounts) {
      if (calls.get(account) > 0 && !world.lossy) world.fail(`A ${name} of ${account} overlaps another call`);
      calls.set(account, (calls.get(account) ?? 0) + 1);
    }
    const refused = name === "save" && this.refusesSaves;
    const fails = refused || dice.chance(faults.studioFails);
    const halfMs = dice.delay(faults.studioMs / 2);
    return new Promise((resolve, reject) => {
      timeline.after(halfMs, async () => {
        const acts = !refused && !(fails && dice.chance(0.5));
        if (!acts && !refused && marks && dice.chance(0.5)) {
          this.late.set(act, marks);
          timeline.after(dice.delay(10_000), () => this.late.delete(act) && act());
        }
        const result = acts ? await act().catch((error) => error) : undefined;
        const outcome = fails ? INJECTED : result;
        const isStale = result instanceof StaleFenceError || (name === "save" && this.hasStaleAccount(ids, result));
        if (isStale && !world.lossy) world.fail(`One of ${accounts} was loaded again before its last save`);
        world.trace?.(`${node.url} ${name}s ${ids.map(nameOf)}: ${fails ? "fails" : name === "save" ? result : ""}`);
        const answer = () => {
          for (const account of accounts) calls.set(account, calls.get(account) - 1);
          node.run(() => (outcome instanceof Error ? reject(outcome) : resolve(outcome)));
        };
        if (halfMs > 0) timeline.after(halfMs, answer);
        else answer();
      });
    });
  }

  private hasStaleAccount(ids, conflicts) {
    return ids.some(({ kind }, index) => kind === "account" && conflicts?.[index] === "stale");
  }
}
