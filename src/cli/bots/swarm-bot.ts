import { bindMembers } from "../../client/bind.js";
import { type JoinOptions, RefusalReason, type Refused, RequestKind, type ZoneClient } from "../../client/index.js";
import { systemClock } from "../../client/platform.js";
import { increment, type Measures } from "./measures.js";
import type { Bot, BotIdentity, BotScript } from "./script.js";
import { type Gait, Walker } from "./walker.js";

interface Setup {
  join: JoinOptions;
  gait: Gait;
  measures: Measures;
  failed(): void;
}

/** The `Bot` that a script is given. It adds what its client sees to the swarm's measures. */
export class SwarmBot implements Bot {
  readonly number: number;
  readonly name: string;
  readonly account: string;
  readonly client: ZoneClient;
  readonly #setup: Setup;
  readonly #walker: Walker;
  #running = true;
  #seated = false;
  /** Set while a seat is on its way, whether the bot asked for it or the server is placing the bot. */
  #askedAtMs: number | undefined;

  constructor({ number, name, account }: BotIdentity, client: ZoneClient, setup: Setup) {
    this.number = number;
    this.name = name;
    this.account = account;
    this.client = client;
    this.#setup = setup;
    this.#walker = new Walker(client, setup.gait, systemClock, (latencyMs) => setup.measures.echo.record(latencyMs));
    this.#listen(setup.measures);
    bindMembers(this);
  }

  get running(): boolean {
    return this.#running;
  }

  async run(script: BotScript): Promise<void> {
    try {
      if (this.#running) await script.play(this);
    } catch (error) {
      // After a stop, an error is only the script's surprise at its closed client.
      if (!this.#running) return;
      this.#setup.measures.threw(error);
      this.#fail();
    }
  }

  stop(): Promise<void> {
    this.#running = false;
    this.#walker.stop();
    return this.client.close();
  }

  async join(): Promise<void> {
    if (this.client.seat) return this.#whileRunning(undefined);
    if (this.#askedAtMs === undefined) {
      this.#askedAtMs = performance.now();
      void this.client.join(this.#setup.join).then((outcome) => {
        if (!outcome.ok && outcome.why === "refused") this.#refused(outcome.refused, false);
      });
    }
    await new Promise<void>((resolve) => {
      const cancel = this.client.on("joined", () => resolve(cancel()));
    });
  }

  walkTo(point: { x: number; y: number }): Promise<boolean> {
    return this.#whileRunning(this.#walker.walkTo(point));
  }

  wander(): void {
    this.#walker.wander();
  }

  sleep(delayMs: number): Promise<void> {
    return this.#whileRunning(new Promise((resolve) => setTimeout(resolve, delayMs)));
  }

  async time<Result>(name: string, action: () => Result | Promise<Result>): Promise<Result> {
    const timing = this.#setup.measures.timing(String(name));
    const startedAtMs = performance.now();
    const result = await this.#whileRunning(action());
    const { ok, why } = Object(result);
    if (ok === false) {
      increment(timing.failures, typeof why === "string" ? why : "not ok");
      // A failure can come at once, so a loop of them would never let a socket or a timer run.
      await this.sleep(0);
    } else timing.record(performance.now() - startedAtMs);
    return result;
  }

  async #whileRunning<Result>(pending: Result | Promise<Result>): Promise<Result> {
    const result = await pending;
    return this.#running ? result : new Promise(() => undefined);
  }

  #listen(measures: Measures): void {
    const { client } = this;
    const expectSeat = ({ placing }: { placing: boolean }): void => {
      if (placing && !client.seat) this.#askedAtMs ??= performance.now();
    };
    client.on("welcome", expectSeat);
    client.on("playing", expectSeat);
    client.on("joined", () => {
      if (this.#askedAtMs !== undefined) measures.join.record(performance.now() - this.#askedAtMs);
      this.#askedAtMs = undefined;
      this.#setSeated(true);
    });
    client.on("left", () => this.#setSeated(false));
    client.on("correction", () => measures.corrections++);
    client.on("refused", (refused) => this.#refused(refused, refused.retryAfterMs > 0));
    client.on("reconnecting", ({ cause }) => {
      this.#setSeated(false);
      increment(measures.closes, cause.reason);
    });
    client.on("closed", ({ reason }) => {
      this.#askedAtMs = undefined;
      if (reason === "closed_by_client") return;
      increment(measures.closes, reason);
      this.#fail();
    });
  }

  #setSeated(seated: boolean): void {
    this.#setup.measures.countSeats(Number(seated) - Number(this.#seated));
    this.#seated = seated;
  }

  #refused({ reason, request }: Refused, willRetry: boolean): void {
    increment(this.#setup.measures.refusals, RefusalReason[reason]?.toLowerCase() ?? String(reason));
    if (request === RequestKind.JOIN && !willRetry && !this.client.seat) this.#setup.failed();
  }

  #fail(): void {
    void this.stop();
    this.#setup.failed();
  }
}
