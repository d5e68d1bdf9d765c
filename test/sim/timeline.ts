import { Heap, type HeapEntry } from "../../src/jobs/heap.js";

/** A tick queued from a promise runs once no promise is left to run, and costs no system call. */
const promisesSettled = () => new Promise((resolve) => process.nextTick(resolve));

/** More than any run needs. Past it, something is going round without waiting. */
const MAX_EVENTS_AN_INSTANT = 20_000;

/** The one virtual time that every node, client and wire lives in. */
export class Timeline {
  nowMs = 0;
  events = 0;
  private readonly heap = new Heap<HeapEntry & { deadlineMs: number; job: () => void }>();
  private eventsBeforeNow = 0;

  /** `afterEach` runs when an event and all of its promises have. */
  constructor(private readonly afterEach: () => void) {}

  at(timeMs: number, job: () => void) {
    const event = { deadlineMs: Math.max(timeMs, this.nowMs), job, id: -1 };
    this.heap.push(event, event.deadlineMs);
    return { cancel: () => this.heap.remove(event) };
  }

  after(delayMs: number, job: () => void) {
    return this.at(this.nowMs + delayMs, job);
  }

  /** Runs events for `durationMs`, or until `done`. Resolves with whether it was done. */
  async run(durationMs: number, done = () => false) {
    const endMs = this.nowMs + durationMs;
    for (;;) {
      await promisesSettled();
      this.afterEach();
      if (done()) return true;
      const event = this.heap.due(endMs);
      if (!event) break;
      this.heap.remove(event);
      if (event.deadlineMs > this.nowMs) this.eventsBeforeNow = this.events;
      if (++this.events - this.eventsBeforeNow > MAX_EVENTS_AN_INSTANT) throw new Error("Time has stopped passing");
      this.nowMs = event.deadlineMs;
      event.job();
    }
    this.nowMs = endMs;
    return false;
  }
}

/** One direction of a TCP connection: things are delayed, and never overtake. */
export class Wire {
  inFlight = 0;
  private lastMs = 0;

  constructor(private readonly timeline: Timeline) {}

  carry(delayMs: number, job: () => void) {
    this.inFlight++;
    this.lastMs = Math.max(this.lastMs, this.timeline.nowMs + delayMs);
    this.timeline.at(this.lastMs, () => {
      this.inFlight--;
      job();
    });
  }
}
