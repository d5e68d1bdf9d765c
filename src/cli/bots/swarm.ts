import { randomUUID } from "node:crypto";
import { type Closed, createZoneClient, type LevelType, type ZoneClient } from "../../client/node.js";
import { wanderer } from "./load-script.js";
import { Measures } from "./measures.js";
import type { BotScript } from "./script.js";
import { SwarmBot } from "./swarm-bot.js";
import { credentialsOf, identityOf } from "./tokens.js";
import type { Gait } from "./walker.js";

export interface SwarmOptions {
  count: number;
  urls: string[];
  level: LevelType;
  partySize: number;
  gait: Gait;
  /** Signs each bot's token, unless the script gives one. With neither, the bots are guests. */
  secret: string | undefined;
  script?: BotScript;
}

/** A flood of handshakes would overflow the server's accept queue and its limit on pending logins. */
const connectingAtOnce = 32;
const tokenTtlSeconds = 300;

/** Many bots, and what they have measured. */
export class Swarm {
  readonly clients: ZoneClient[] = [];
  readonly measures = new Measures();
  /** Bots that were refused a seat, whose client gave up, or whose script threw. */
  readonly failed = new Set<ZoneClient>();
  readonly options: SwarmOptions;
  /** Resolves when no bot is left to run. */
  readonly spent: Promise<void>;
  /** A random ID in account and party names, so that two swarms do not collide. */
  readonly #run = randomUUID().slice(0, 8);
  readonly #bots: SwarmBot[] = [];
  #markSpent = (): void => {};
  #stopped = false;

  constructor(options: SwarmOptions) {
    this.options = options;
    this.spent = new Promise((resolve) => {
      this.#markSpent = resolve;
    });
  }

  /** Connects every bot. The first goes alone, and if it cannot connect, this returns why. */
  async start(): Promise<Closed | undefined> {
    const problem = await this.#addBot();
    if (problem) return problem;
    const addBots = async (): Promise<void> => {
      while (this.clients.length < this.options.count && !this.#stopped) await this.#addBot();
    };
    await Promise.all(Array.from({ length: connectingAtOnce }, addBots));
    return undefined;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#bots.map((bot) => bot.stop()));
  }

  async #addBot(): Promise<Closed | undefined> {
    const { count, urls, level, gait, secret, script = wanderer } = this.options;
    const index = this.clients.length;
    const identity = identityOf(index + 1, this.#run);
    const party = this.#partyOf(index);
    const first = index % urls.length;
    const client = createZoneClient({
      url: [...urls.slice(first), ...urls.slice(0, first)],
      ...credentialsOf(identity, script, { secret, party, ttlSeconds: tokenTtlSeconds }),
    });
    const failed = (): void => {
      if (this.failed.add(client).size === count) this.#markSpent();
    };
    client.on("joined", () => this.failed.delete(client));
    const bot = new SwarmBot(identity, client, { join: { level, party }, gait, measures: this.measures, failed });
    this.clients.push(client);
    this.#bots.push(bot);

    const connected = await client.connect();
    if (!connected.ok) return connected.closed;
    void bot.run(script);
    return undefined;
  }

  #partyOf(index: number): { key: string; size: number } | undefined {
    const { count, partySize } = this.options;
    const leader = index - (index % partySize);
    return partySize > 1 ? { key: `${this.#run}-${leader}`, size: Math.min(partySize, count - leader) } : undefined;
  }
}
