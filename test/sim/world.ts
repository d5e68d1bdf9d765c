import type { Hash } from "node:crypto";
import { checkOwners } from "./checks/owners.js";
import { checkPlayers } from "./checks/players.js";
import { checkSeats } from "./checks/seats.js";
import { Client } from "./client.js";
import { Database } from "./database.js";
import { Dice } from "./dice.js";
import { Ledger } from "./ledger.js";
import { MemoryRedis } from "./memory-redis.js";
import { SimNode } from "./node.js";
import { NO_FAULTS, type Plan } from "./plan.js";
import { Timeline } from "./timeline.js";

/** Far longer than every timeout and hold in a row. */
const PATIENCE_MS = 180_000;

export interface Watchers {
  /** Told of everything that happens. */
  trace?: (line: string) => void;
  /** Fed every byte that a client is sent. */
  digest?: Hash;
}

/** One run: its servers, their clients, and what lies between them. */
export class World {
  readonly dice: Dice;
  readonly timeline = new Timeline(() => this.check());
  readonly ledger = new Ledger(this);
  readonly database = new Database(this);
  readonly redis = new MemoryRedis(() => this.timeline.nowMs);
  readonly clients: Client[] = [];
  readonly trace: Watchers["trace"];
  readonly digest: Watchers["digest"];
  /** What the engines have counted, by `name` and `name:label`. */
  readonly counts = new Map<string, number>();
  /** The processes that are running. */
  nodes: SimNode[] = [];
  plan: Plan;
  faults = NO_FAULTS;
  checksEachEvent = true;
  /** What the game may do of its own accord. */
  actions = [];
  /** A process has died, or may have given way, so what it had not saved may be gone. */
  lossy = false;
  /** A node has stopped with level events or state that it could not hand on. */
  forgetful = false;
  /** A node has given up on calls that were unanswered, so it cannot know whether a player whom it handed on arrived. */
  unsure = false;
  /** Two nodes may each have believed that something was theirs. */
  split = false;
  /** Promises that the engine has made and not settled. */
  readonly promised = new Set<{ what: string; node: SimNode }>();
  /** The IDs of the players who have had a `login` and no `logout`. */
  readonly loggedIn = new Set<bigint>();
  private failure: Error | undefined;
  private serials = 0;

  constructor(seed: number, { trace, digest }: Watchers = {}) {
    this.dice = new Dice(seed);
    this.digest = digest;
    this.trace = trace && ((line) => trace(`${this.timeline.nowMs.toFixed(3).padStart(11)}  ${line}`));
  }

  get listening() {
    return this.nodes.filter((node) => node.listening);
  }

  get keepsAccounts() {
    return this.plan.store || this.plan.database;
  }

  get keepsCommands() {
    return this.plan.store ? this.plan.commands : this.plan.database;
  }

  serial() {
    return ++this.serials;
  }

  /** Ends the run after this event. It does not throw, since the engine would take that for a game's error. */
  fail(problem: string | Error) {
    if (this.failure) return;
    this.failure = typeof problem === "string" ? new Error(problem) : problem;
    this.trace?.(`FAILED: ${this.failure.message}`);
  }

  startNode(url = `node${this.serial()}`) {
    const node = new SimNode(this, url);
    this.nodes.push(node);
    return node;
  }

  async start(plan: Plan, nodes = 1) {
    this.plan = plan;
    this.trace?.(`plan ${JSON.stringify(plan)}`);
    for (let count = 0; count < nodes; count++) this.startNode();
    await this.until("every node to listen", () => this.listening.length === nodes);
  }

  addClient(options?: ConstructorParameters<typeof Client>[2]) {
    const client = new Client(this, `c${this.clients.length}`, options);
    this.clients.push(client);
    return client;
  }

  /** Requires that a promise of the engine's settles, unless its node dies. */
  expectSettled<T>(what: string, node: SimNode, promise: Promise<T>) {
    const entry = { what, node };
    if (!node.dead) this.promised.add(entry);
    return promise.finally(() => this.promised.delete(entry));
  }

  /** Runs until `obstacle` names none. If that takes too long, the run fails with the last that it named. */
  async untilNo(obstacle: () => string | undefined, limitMs = PATIENCE_MS) {
    if (await this.timeline.run(limitMs, () => obstacle() === undefined)) return;
    this.fail(`After ${limitMs} ms: ${obstacle()}`);
    this.check();
  }

  until(what: string, done: () => boolean, limitMs = PATIENCE_MS) {
    return this.untilNo(() => (done() ? undefined : `still waiting for ${what}`), limitMs);
  }

  /** What must hold after every event. Only a node that has run can have broken it. */
  check() {
    let changed = false;
    for (const node of this.nodes) {
      if (!node.hasRun || !this.checksEachEvent) continue;
      node.hasRun = false;
      changed = true;
      checkSeats(this, node);
      checkPlayers(this, node);
    }
    const rivalry = changed && checkOwners(this.split ? [] : this.nodes);
    if (rivalry) this.fail(rivalry);
    if (this.failure) throw this.failure;
  }
}
