import { setImmediate as promisesSettled } from "node:timers/promises";
import { Heap, type HeapEntry } from "../jobs/heap.js";
import type { Clock, Job, Timer } from "../jobs/job-timer.js";

/** A clock that moves only when told to. */
export class VirtualClock implements Clock {
  private readonly alarms = new Heap<HeapEntry & { deadlineMs: number; wake: Job }>();

  constructor(private nowMs = 0) {}

  now(): number {
    return this.nowMs;
  }

  wakeAt(deadlineMs: number, wake: Job): Timer {
    const alarm = { deadlineMs, wake, id: -1 };
    this.alarms.push(alarm, deadlineMs);
    return { cancel: (): void => this.alarms.remove(alarm) };
  }

  /** Runs all that falls due, in order, and lets promises settle after each, as a real event loop would. */
  async advance(durationMs: number): Promise<void> {
    const endMs = this.nowMs + durationMs;
    for (;;) {
      await promisesSettled();
      const alarm = this.alarms.due(endMs);
      if (!alarm) break;
      this.alarms.remove(alarm);
      this.nowMs = Math.max(this.nowMs, alarm.deadlineMs);
      alarm.wake();
    }
    this.nowMs = Math.max(this.nowMs, endMs);
  }

  /** Moves time on and runs nothing, as a long pause in the process would. */
  stall(durationMs: number): void {
    this.nowMs += durationMs;
  }
}
