import type { JobTimer } from "../jobs/job-timer.js";

/** With fewer there is little to batch, and CPU to spare. */
const READ_PAUSE_CONNECTIONS = 200;

const NEVER_SET = new Int32Array(new SharedArrayBuffer(4));

/** It blocks the event loop, since uWS has no other way to stop reading. */
function block(durationMs: number): void {
  Atomics.wait(NEVER_SET, 0, 0, durationMs);
}

/**
 * Moves wait for the tick anyway, and waking for each costs more than handling it. So a busy server that has read
 * all there is sleeps a little, never past its next job, and reads the next lot together.
 */
export class ReadPacer {
  private pending = false;

  constructor(
    private readonly timer: Pick<JobTimer, "now" | "nextDeadlineMs">,
    private readonly longestMs: number,
    private readonly sleep: (durationMs: number) => void = block,
  ) {}

  heard(connections: number): void {
    if (this.pending || connections < READ_PAUSE_CONNECTIONS) return;
    this.pending = true;
    // A turn later, because epoll looks once more at each socket that was ready, which is cheap only while they are cached.
    setImmediate(() => setImmediate(this.pause));
  }

  private readonly pause = (): void => {
    this.pending = false;
    const pauseMs = Math.min(this.longestMs, this.timer.nextDeadlineMs - this.timer.now());
    if (pauseMs >= 1) this.sleep(pauseMs);
  };
}
