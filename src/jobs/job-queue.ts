import type { Job } from "./job-timer.js";

/** Jobs that wait, in order, until `drain` runs them. The queue has no limit: callers of `post` enforce their own. */
export class JobQueue {
  private jobs: Job[] = [];

  constructor(private readonly onError: (error: unknown) => void) {}

  get size(): number {
    return this.jobs.length;
  }

  post(job: Job): void {
    this.jobs.push(job);
  }

  /** Runs the jobs queued so far, up to `most`. Jobs that they post wait for the next `drain`, so that it always ends. */
  drain(most = Number.POSITIVE_INFINITY): void {
    const batch = this.jobs;
    if (batch.length === 0) return;
    this.jobs = batch.splice(most);
    for (const job of batch) {
      try {
        job();
      } catch (error) {
        this.onError(error);
      }
    }
  }
}
