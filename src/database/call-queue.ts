import type { Reply, Request } from "./worker-messages.js";

/** The most calls, other than commits, that share one transaction. */
const MAX_CALLS_PER_TRANSACTION = 500;
/** About the most that commits write in one transaction. A larger commit has one to itself. */
const TRANSACTION_BYTES = 4 * 2 ** 20;
/** About the most text that the game thread is given to parse in one go. */
const REPLY_BYTES = 2 ** 20;
/** While the database is failing, a call that has waited this long fails too, so that no login waits for ever. */
const CALL_TIMEOUT_MS = 10_000;

type Waiting = Request & { readonly sinceMs: number };

/** The calls that wait for the database. Commits have a line of their own, so that a login never waits behind it. */
export class CallQueue {
  private commits: Waiting[] = [];
  private others: Waiting[] = [];
  private tookCommit = false;

  get isEmpty(): boolean {
    return this.commits.length + this.others.length === 0;
  }

  add(requests: readonly Request[]): void {
    const sinceMs = performance.now();
    for (const request of requests) (request.bytes > 0 ? this.commits : this.others).push({ ...request, sinceMs });
  }

  /** The calls for the next transaction. Commits that are too large to share one take turns with the other calls. */
  take(): Request[] {
    let [count, bytes] = [0, 0];
    for (const commit of this.commits) {
      bytes += commit.bytes;
      if (bytes > TRANSACTION_BYTES) break;
      count++;
    }
    const goesAlone = count === 0 && this.commits.length > 0 && (this.others.length === 0 || !this.tookCommit);
    this.tookCommit = goesAlone || count > 0;
    if (goesAlone) return this.commits.splice(0, 1);
    return [...this.others.splice(0, MAX_CALLS_PER_TRANSACTION), ...this.commits.splice(0, count)];
  }

  /** For when the database has failed. Each of these would otherwise wait for a failure of its own. */
  takeOverdue(): Request[] {
    const limitMs = performance.now() - CALL_TIMEOUT_MS;
    return [this.others, this.commits].flatMap((line) =>
      line.splice(0, line.findLastIndex(({ sinceMs }) => sinceMs < limitMs) + 1),
    );
  }

  clear(): void {
    this.commits = [];
    this.others = [];
  }
}

function textBytes(value: unknown): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null) return 0;
  const members = value instanceof Map ? [...value.values()] : Object.values(value);
  return members.reduce((sum: number, member) => sum + textBytes(member), 0);
}

export function inBatches(replies: readonly Reply[]): Reply[][] {
  const batches: Reply[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const reply of replies) {
    const more = textBytes(reply);
    if (bytes + more > REPLY_BYTES) {
      batches.push([]);
      bytes = 0;
    }
    bytes += more;
    batches.at(-1)?.push(reply);
  }
  return batches;
}
