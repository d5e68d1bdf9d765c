// The contract of `zoneline bots --script`, which studios import as "zoneline/bots".
import type { ZoneClient } from "../../client/index.js";

export interface BotIdentity {
  /** From 1 to `--count`. */
  readonly number: number;
  /** Such as "bot-7". */
  readonly name: string;
  /** Such as "bot-7-1f3a9c20". No other bot has it, in this run or in another. */
  readonly account: string;
}

/** One player of a swarm. Once the bot has stopped, these promises never resolve, so its script goes no further. */
export interface Bot extends BotIdentity {
  /** It is connected by the time that `play` is called. */
  readonly client: ZoneClient;
  /** False once the run has ended, the script has thrown, or the server has closed the connection for good. */
  readonly running: boolean;
  /** Resolves once the bot has a seat. It asks for `--level`, unless the server is already placing the bot. */
  join(): Promise<void>;
  /** Walks in a straight line. Gives false if a correction, a change of room or another walk ended it first. */
  walkTo(point: { readonly x: number; readonly y: number }): Promise<boolean>;
  /** Starts to walk between random points near the spawn point, and goes on until the next `walkTo`. */
  wander(): void;
  sleep(delayMs: number): Promise<void>;
  /** Runs `action`, and adds its time to the summary under `name`. A result of `{ ok: false }` counts as a failure. */
  time<Result>(name: string, action: () => Result | Promise<Result>): Promise<Result>;
}

export interface BotScript {
  /** Called before each connection. By default the token is signed with ZONELINE_JWT_SECRET, or the bot is a guest. */
  token?(bot: BotIdentity): string | Promise<string>;
  /** Sent in `hello`, for a server that checks it. */
  readonly gameVersion?: string;
  /** Called once for each bot. The bot stays connected after it returns. */
  play(bot: Bot): void | Promise<void>;
}

export function defineBot(script: BotScript): BotScript {
  return script;
}
