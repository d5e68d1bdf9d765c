import { describe, expect, test, vi } from "vitest";
import { JobQueue } from "../../src/jobs/job-queue.js";
import { Schedule } from "../../src/jobs/schedule.js";
import { TickPhases } from "../../src/jobs/tick-phases.js";
import { TickTimers } from "../../src/jobs/tick-timers.js";
import { Ticker } from "../../src/jobs/ticker.js";
import { virtualTimer } from "../support/timer.js";

/** A ticker with a 50 ms period. `ticks` fills with when each began, and how late. */
function ticking(tick) {
  const kit = virtualTimer();
  const ticks = [];
  const ticker = new Ticker(kit.timer, new Schedule(50, 0), (lagMs) => {
    ticks.push({ atMs: kit.clock.now(), lagMs });
    return tick();
  });
  return { ...kit, ticker, ticks, times: () => ticks.map((each) => each.atMs) };
}

describe("a Ticker", () => {
  test("schedules nothing until it is woken, and nothing after a tick that wants no other", async () => {
    const { clock, timer, ticker, times } = ticking(() => false);
    expect(timer.size).toBe(0);
    ticker.wake();
    ticker.wake();
    await clock.advance(500);
    expect(times()).toEqual([0]);
    expect(timer.size).toBe(0);
  });

  test("ticks at once if this period has had no tick, and otherwise waits for the next", async () => {
    const { clock, ticker, times } = ticking(() => false);
    for (const waitMs of [120, 10]) {
      await clock.advance(waitMs);
      ticker.wake();
    }
    await clock.advance(100);
    expect(times()).toEqual([120, 150]);
  });

  test("keeps its rate when ticks are long, with time standing still inside each", async () => {
    const seen = [];
    const { clock, ticker, times } = ticking(() => {
      clock.stall(40);
      seen.push(ticker.nowMs);
      return true;
    });
    ticker.wake();
    await clock.advance(150);
    expect(times()).toEqual([0, 50, 100, 150]);
    expect(seen).toEqual(times());
  });

  test("skips the ticks that a stall missed, and says how late it is", async () => {
    const { clock, ticker, ticks } = ticking(() => true);
    ticker.wake();
    await clock.advance(0);
    clock.stall(1020);
    await clock.advance(30);
    expect(ticks.slice(1)).toEqual([
      { atMs: 1020, lagMs: 970 },
      { atMs: 1050, lagMs: 0 },
    ]);
  });

  test("carries on after a tick that throws", async () => {
    const { clock, ticker, errors } = ticking(() => {
      throw new Error("boom");
    });
    ticker.wake();
    await clock.advance(100);
    expect(errors).toHaveLength(3);
  });

  test("stays stopped, even if it was stopped inside a tick", async () => {
    const { clock, timer, ticker, times } = ticking(() => {
      ticker.stop();
      return true;
    });
    ticker.wake();
    await clock.advance(100);
    ticker.wake();
    expect(times()).toEqual([0]);
    expect(timer.size).toBe(0);
  });
});

describe("TickTimers", () => {
  function owner() {
    const queue = new JobQueue((error) => kit.errors.push(error));
    const kit = ticking(() => {
      queue.drain();
      return queue.size > 0;
    });
    const timers = new TickTimers(kit.timer, kit.ticker, (job) => {
      queue.post(job);
      kit.ticker.wake();
    });
    return { ...kit, timers };
  }

  test("that are due in one tick share one job on the shared timer, until the last is cancelled", () => {
    const { timer, timers } = owner();
    const started = [110, 120, 150].map((delayMs) => timers.after(delayMs, () => undefined));
    expect([timers.size, timer.size]).toEqual([3, 1]);
    for (const index of [1, 2, 2]) started[index].cancel();
    expect([timers.size, timer.size]).toEqual([1, 1]);
    started[0].cancel();
    expect([timers.size, timer.size]).toEqual([0, 0]);
  });

  test("that are due in one tick run in order, though one cancels another or throws", async () => {
    const { clock, timers, errors } = owner();
    const ran = [];
    timers.after(50, () => cancelled.cancel());
    const cancelled = timers.after(50, () => ran.push("cancelled"));
    timers.after(50, () => ran.push("first"));
    timers.after(50, () => JSON.parse("{"));
    timers.after(50, () => ran.push("second"));
    await clock.advance(200);
    expect(ran).toEqual(["first", "second"]);
    expect(errors).toHaveLength(1);
  });

  test("run in the first tick at or after their deadline, and wake the owner for no other", async () => {
    const { clock, timers, times } = owner();
    const ran = [];
    for (const delayMs of [120, 130, 50]) timers.after(delayMs, () => ran.push([delayMs, clock.now()]));
    await clock.advance(500);
    expect(ran).toEqual([
      [50, 50],
      [120, 150],
      [130, 150],
    ]);
    expect(times()).toEqual([50, 150]);
    expect(timers.size).toBe(0);
  });

  test("keep a period that is no multiple of the tick, without drift", async () => {
    const { clock, timers } = owner();
    const job = vi.fn();
    timers.every(70, job);
    await clock.advance(7000);
    expect(job).toHaveBeenCalledTimes(100);
  });

  test("run at most once a tick", async () => {
    const { clock, timers } = owner();
    const job = vi.fn();
    timers.every(1, job);
    await clock.advance(500);
    expect(job).toHaveBeenCalledTimes(10);
  });

  test("can be cancelled while they wait in the queue", async () => {
    const { clock, timers } = owner();
    const victim = vi.fn();
    timers.after(50, () => second.cancel());
    const second = timers.after(50, victim);
    await clock.advance(100);
    expect(victim).not.toHaveBeenCalled();
  });

  test("leave the shared heap when closed, and start no more", () => {
    const { timer, timers } = owner();
    timers.after(100, vi.fn());
    timers.every(200, vi.fn());
    expect(timer.size).toBe(2);
    timers.close();
    timers.after(100, vi.fn());
    expect([timer.size, timers.size]).toEqual([0, 0]);
  });
});

describe("TickPhases", () => {
  const take = (phases, rooms) => Array.from({ length: rooms }, () => phases.take(50, 30));
  const phasesOf = (shares) => [...new Set(shares.map((share) => share.schedule.phaseMs))];

  test("give a thousand players one wake-up a period, and two thousand two, half a period apart", () => {
    expect(phasesOf(take(new TickPhases(), 33))).toEqual([0]);
    expect(phasesOf(take(new TickPhases(), 66))).toEqual([0, 25]);
  });

  test("with records, give five hundred players one, and a thousand two", () => {
    expect(phasesOf(take(new TickPhases(true), 17))).toEqual([0]);
    expect(phasesOf(take(new TickPhases(true), 33))).toEqual([0, 25]);
  });

  test("spread a heavy load evenly", () => {
    const shares = take(new TickPhases(), 800);
    const loads = phasesOf(shares).map(
      (phaseMs) => shares.filter(({ schedule }) => schedule.phaseMs === phaseMs).length,
    );
    expect(loads).toEqual(Array(4).fill(200));
  });

  test("return to one phase when the load has gone", () => {
    const phases = new TickPhases();
    for (const share of take(phases, 800)) share.release();
    expect(phasesOf(take(phases, 33))).toEqual([0]);
  });
});
