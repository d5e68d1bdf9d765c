import type { Job, Timer } from "../../src/jobs/job-timer.js";

class Handle implements Timer {
  constructor(
    private readonly freed: number[],
    private readonly place: number,
    readonly job: Job,
  ) {}

  cancel(): void {
    this.freed.push(this.place);
  }
}

/** The least that a timer can do: hand out a handle for each job, keep no order at all, and fire any `perFlush`. */
export class TimerFloor {
  private readonly handles: Handle[] = [];
  private readonly freed: number[] = [];

  constructor(
    private readonly random: () => number,
    private readonly perFlush: number,
  ) {}

  get size(): number {
    return this.handles.length - this.freed.length;
  }

  after(_delayMs: number, job: Job): Timer {
    const place = this.freed.pop() ?? this.handles.length;
    this.handles[place] = new Handle(this.freed, place, job);
    return this.handles[place];
  }

  /** Only for jobs that set their timer again, so that no place is empty. */
  flush(): void {
    for (let count = 0; count < this.perFlush; count++) {
      const handle = this.handles[Math.floor(this.random() * this.handles.length)] as Handle;
      handle.cancel();
      handle.job();
    }
  }
}
