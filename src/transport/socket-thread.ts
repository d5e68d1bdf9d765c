import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { createPipe, PipeReader, PipeWriter } from "./pipe.js";
import {
  Command,
  type Report,
  type Signal,
  type SocketSettings,
  type SocketStatus,
  type WorkerData,
} from "./thread-protocol.js";

/** Commands are handed over once they come to this much, so that sending overlaps a long tick. */
const BATCH_BYTES = 64 * 1024;

/** With this much output queued, the game thread blocks until the socket thread has taken some. Nothing is dropped. */
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** The longest that the game thread blocks at a time, for space or for the sockets to close as the process exits. */
const SOCKET_WAIT_MS = 2000;

/** The socket thread's garbage is all short-lived, so a larger young generation would only take memory. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 3 };

function startWorker(workerData: WorkerData): Worker {
  // The process's own flags, such as `--input-type` or a loader, are not meant for this thread.
  const options = { workerData, execArgv: [], resourceLimits: RESOURCE_LIMITS };
  if (!import.meta.url.endsWith(".ts")) return new Worker(new URL("socket-worker.js", import.meta.url), options);
  // Run from source, the thread needs a TypeScript loader of its own.
  const entry = fileURLToPath(new URL("socket-worker.ts", import.meta.url));
  const files = [createRequire(import.meta.url).resolve("tsx/cjs"), entry];
  return new Worker(`for (const file of ${JSON.stringify(files)}) require(file);`, { ...options, eval: true });
}

export interface ThreadOwner {
  /** Is shown each batch of reports before any of them is given to `report`. */
  preview(kind: Report, number: number): void;
  report(kind: Report, number: number, bytes: Uint8Array): void;
  /** Comes last. Without an error, the thread was told to end. */
  ended(error: unknown): void;
}

/** The game thread's handle on the socket thread. */
export class SocketThread {
  readonly status: SocketStatus = {
    subscriptions: new Int32Array(new SharedArrayBuffer(4)),
    busyMs: new Float64Array(new SharedArrayBuffer(8)),
    closed: new Int32Array(new SharedArrayBuffer(4)),
  };
  private readonly pipes = { commands: createPipe(), reports: createPipe() };
  private readonly commands = new PipeWriter(this.pipes.commands, () => this.signal("wake"));
  private readonly reports = new PipeReader(this.pipes.reports, () => this.signal("wake"));
  private worker: Worker | undefined;
  private flushIsScheduled = false;

  constructor(private readonly owner: ThreadOwner) {}

  get isRunning(): boolean {
    return this.worker !== undefined;
  }

  start(settings: SocketSettings): void {
    const worker = startWorker({ settings, status: this.status, ...this.pipes });
    let failure: unknown;
    const fail = (error: unknown): void => {
      failure ??= error;
    };
    this.worker = worker;
    process.on("exit", this.closeSockets);
    worker.on("error", fail);
    worker.on("message", (message: unknown) => {
      if (message !== "wake") return fail(message);
      this.read();
      this.commands.flush();
    });
    worker.on("exit", () => {
      process.off("exit", this.closeSockets);
      this.read();
      this.worker = undefined;
      this.owner.ended(failure);
    });
  }

  /** Commands are carried out in order. They leave together, when the calling code has finished. */
  command(command: Command, number: number, first?: Uint8Array, second?: Uint8Array): void {
    const { commands, status } = this;
    if (!this.worker || status.closed[0]) return;
    commands.write(command, number, first, second);
    if (commands.unflushedBytes >= BATCH_BYTES) {
      commands.write(Command.MoreFollows, 0);
      commands.flush();
    }
    while (commands.unflushedBytes > MAX_OUTPUT_BYTES && !Atomics.load(status.closed, 0)) {
      commands.waitForSpace(SOCKET_WAIT_MS);
      commands.flush();
    }
    // Node's `queueMicrotask` costs several times as much.
    if (!this.flushIsScheduled) void Promise.resolve().then(this.flush);
    this.flushIsScheduled = true;
  }

  /** Gives the owner every report that has arrived. */
  readonly read = (): void => this.reports.read(this.owner.report, this.owner.preview);

  private readonly flush = (): void => {
    this.flushIsScheduled = false;
    this.commands.flush();
  };

  private signal(signal: Signal): void {
    this.worker?.postMessage(signal);
  }

  /** An exiting process ends its workers, and uWS aborts it if one still has a socket open. */
  private readonly closeSockets = (): void => {
    this.commands.flush();
    this.signal("exit");
    Atomics.wait(this.status.closed, 0, 0, SOCKET_WAIT_MS);
  };
}
