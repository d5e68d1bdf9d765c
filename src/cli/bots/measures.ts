import { createHistogram, type RecordableHistogram } from "node:perf_hooks";
import { messageOf } from "../../client/outcome.js";
import { userFrames } from "../stack.js";

const mostTimings = 100;
const mostKindsOfError = 20;
const longestErrorText = 200;

/** How long one kind of action took, and why it failed when it did. */
export class Timing {
  readonly microseconds: RecordableHistogram = createHistogram();
  readonly failures = new Map<string, number>();

  record(milliseconds: number): void {
    this.microseconds.record(Math.max(1, Math.round(milliseconds * 1000)));
  }
}

/** What the bots of one swarm have seen. */
export class Measures {
  readonly join = new Timing();
  readonly echo = new Timing();
  readonly refusals = new Map<string, number>();
  /** Counts of closed connections by reason, whether or not the bot reconnected. */
  readonly closes = new Map<string, number>();
  /** The script's own timings, by name. */
  readonly timings = new Map<string, Timing>();
  /** Counts of what the script threw, by message and line. */
  readonly errors = new Map<string, number>();
  corrections = 0;
  #seated = 0;
  #playerMs = 0;
  #countedAtMs = 0;

  /** The time that all bots together have spent in a room. */
  get playerSeconds(): number {
    this.countSeats(0);
    return this.#playerMs / 1000;
  }

  countSeats(change: number): void {
    const nowMs = performance.now();
    this.#playerMs += this.#seated * (nowMs - this.#countedAtMs);
    this.#countedAtMs = nowMs;
    this.#seated += change;
  }

  timing(name: string): Timing {
    const timing = this.timings.get(name) ?? new Timing();
    if (this.timings.size === mostTimings && !this.timings.has(name))
      throw new RangeError(`A script can name at most ${mostTimings} timings`);
    this.timings.set(name, timing);
    return timing;
  }

  threw(error: unknown): void {
    const [frame] = userFrames(String(Object(error).stack));
    const message = messageOf(error).replace(/\s+/g, " ").slice(0, longestErrorText);
    const text = frame ? `${message}, ${frame.trim()}` : message;
    increment(this.errors, this.errors.has(text) || this.errors.size < mostKindsOfError ? text : "other errors");
  }
}

export function increment<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
