// The database's thread. It runs the calls that are waiting as one transaction.

import { constants, getPriority, setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { CallQueue, inBatches } from "./call-queue.js";
import { driverFor } from "./sql/drivers.js";
import { FatalError } from "./sql/sql.js";
import { Transactions } from "./sql/transactions.js";
import type { Reply, Request, ToWorker } from "./worker-messages.js";

/** The least time from one transaction's start to the next. It bounds the syncs. */
const TRANSACTION_GAP_MS = 5;

const FILE_HAS_GONE = "the file was moved, replaced or deleted while in use. Put the same file back, or restart";

/** On a core that they share, ticks go first, and saves still get about a quarter of it. */
const EXTRA_NICENESS = 5;

// Only on Linux is a priority one thread's, and not the whole process's.
if (process.platform === "linux")
  setPriority(Math.min(getPriority() + EXTRA_NICENESS, constants.priority.PRIORITY_LOW));

const port = parentPort as MessagePort;
const driver = await driverFor(workerData as string);
const transactions = new Transactions(driver);
const queue = new CallQueue();
let running: Promise<void> | undefined;
let gameIsReady: Promise<void> | undefined;
let onMore: (() => void) | undefined;

async function serve(requests: readonly Request[]): Promise<Reply[]> {
  try {
    const results = await transactions.run(requests);
    return requests.map(({ id }, index) => ({ id, result: results[index] }));
  } catch (error) {
    if (error instanceof FatalError) throw error;
    const { message, code } = Object(error);
    const problem = code === "SQLITE_READONLY_DBMOVED" ? FILE_HAS_GONE : String(message || code || error);
    return [...requests, ...queue.takeOverdue()].map(({ id }) => ({ id, error: problem }));
  }
}

async function serveWaiting(): Promise<void> {
  while (!queue.isEmpty) {
    const startMs = performance.now();
    for (const replies of inBatches(await serve(queue.take()))) {
      // Node hands a thread all of its waiting messages in one go, which would hold up a tick.
      await gameIsReady;
      gameIsReady = new Promise((resolve) => {
        onMore = resolve;
      });
      port.postMessage(replies);
    }
    await sleep(Math.max(TRANSACTION_GAP_MS - (performance.now() - startMs), 1));
  }
  running = undefined;
}

// A `FatalError` ends the thread, whatever NODE_OPTIONS says about rejections.
process.on("unhandledRejection", (error) => {
  throw error;
});

port.on("message", async (message: ToWorker) => {
  if (message === "more") return onMore?.();
  if (message === "close") {
    queue.clear();
    await running;
    await driver.close();
    // Ends only this thread.
    process.exit();
  }
  queue.add(message);
  running ??= serveWaiting();
});
