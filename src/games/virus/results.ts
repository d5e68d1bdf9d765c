import type { OverReason } from "../../gen/zoneline/virus/v1/virus_pb.js";
import type { Level } from "../../index.js";

const RESULTS_KEPT = 1000;
const KEY_PREFIX = "Result:";

export interface Result {
  readonly winner: number | undefined;
  readonly scores: number[];
  readonly reason: OverReason;
}

/** A level's rooms all have the same `options` object, so it stands for the level. */
const byLevel = new WeakMap<object, Results>();

export function resultKeyFor(startedMs: number, playerIds: readonly string[]): string {
  return `${KEY_PREFIX}${Math.floor(startedMs)}:${playerIds[0]}`;
}

export function isResultKey(instanceKey: string | undefined): instanceKey is string {
  return instanceKey?.startsWith(KEY_PREFIX) === true;
}

/**
 * A level's latest results on this node, for players who were away for so long that they lost their seats. They are not
 * the level's state, since a server would then need a database to run this game.
 */
export class Results {
  private readonly byKey = new Map<string, Result>();

  static of({ options }: Pick<Level<object>, "options">): Results {
    const results = byLevel.get(options) ?? new Results();
    byLevel.set(options, results);
    return results;
  }

  get(key: string): Result | undefined {
    return this.byKey.get(key);
  }

  add(key: string, result: Result): void {
    this.byKey.set(key, result);
    const [oldest = key] = this.byKey.keys();
    if (this.byKey.size > RESULTS_KEPT) this.byKey.delete(oldest);
  }
}
