import { describe, expect, it } from "vitest";
import { better, findCapacity } from "../../../load/bench/capacity.js";
import { holds, summarize, toSample, verdictOf } from "../../../load/bench/sample.js";
import { nextRetake } from "../../../load/bench/tally.js";
import { MOST_PLAYERS, peersInSight, WORKLOADS } from "../../../load/bench/workloads.js";
import { sample } from "./samples.js";

describe("a run", () => {
  it("gives its totals for one player and one second", () => {
    const totals = { serverCpuUs: 240_000, driverCpuUs: 500_000, frames: 40_000, bytes: 3_600_000, moves: 20_000 };
    const counts = { elapsedUs: 2_000_000, ...totals, seenByProbe: 580, corrections: 0, mismatches: 0, disconnects: 0 };
    const rates = { cpuUs: 120, frames: 20, bytes: 1800, moves: 10, peersSeen: 29, driverShare: 0.25 };
    expect(toSample(counts, 1000, 1)).toMatchObject(rates);
  });

  it.each([
    [{ frames: 19 }, "ok"],
    [{ frames: 18.99 }, "saturated"],
    [{ frames: 5, disconnects: 40 }, "saturated"],
    [{ frames: 18, driverShare: 0.99 }, "driver gave out"],
    [{ moves: 9.5 }, "driver gave out"],
    [{ corrections: 1 }, "invalid"],
    [{ corrections: 1, frames: 5 }, "invalid"],
    [{ mismatches: 1 }, "invalid"],
    [{ disconnects: 1 }, "invalid"],
    [{ peersSeen: 20 }, "invalid"],
    [{ peersSeen: 0, peersDue: 0 }, "ok"],
  ])("with %o is %s", (changes, verdict) => {
    expect(verdictOf(sample(changes))).toBe(verdict);
  });

  it.each([
    ["walk", 29],
    ["crowd", 78.4],
    ["huddle", 1000],
  ])("of a %s puts %d of 1,000 others in sight", (workload, peers) => {
    expect(peersInSight(WORKLOADS[workload], 1001)).toBeCloseTo(peers);
  });

  it("holds only with every frame, and with a p99 that was seen and is under 75 ms", () => {
    const runs = [{ p99Ms: 74.9 }, { p99Ms: 75 }, { p99Ms: undefined }, { frames: 18 }].map(sample);
    expect(runs.map(holds)).toEqual([true, false, false, false]);
  });
});

describe("repeated runs", () => {
  const saturated = { frames: 10, cpuUs: 1 };

  it("leave a saturated run's flattering CPU out of the median", () => {
    const summary = summarize([saturated, { cpuUs: 140 }, { cpuUs: 100 }].map(sample));
    expect(summary).toMatchObject({ verdict: "ok", typical: { cpuUs: 120, frames: 20 } });
  });

  it("are saturated unless most were sound", () => {
    expect(summarize([{}, saturated].map(sample))).toMatchObject({ verdict: "saturated", typical: { frames: 10 } });
  });

  it("leave out those that the host disturbed, or if it disturbed them all, count the cheapest that held", () => {
    const disturbed = [
      { cpuUs: 200, stolenShare: 0.02 },
      { ...saturated, stolenShare: 0.3 },
      { cpuUs: 300, stolenShare: 0.1 },
    ];
    expect(summarize([...disturbed, { cpuUs: 140 }].map(sample))).toMatchObject({
      verdict: "ok",
      typical: { cpuUs: 140 },
    });
    expect(summarize(disturbed.map(sample)).typical).toMatchObject({ cpuUs: 200, frames: 20 });
    expect(summarize([sample(disturbed[1])]).verdict).toBe("saturated");
  });

  it("are all spoiled by one with a correction", () => {
    expect(summarize([{}, {}, { corrections: 3, stolenShare: 0.1 }].map(sample)).verdict).toBe("invalid");
  });
});

describe("the search for capacity", () => {
  const failingAbove = (limit, failure) => async (players) => sample({ players, ...(players > limit && failure) });

  it("brackets the server's limit to about a tenth", async () => {
    const { held, failedAt, limitedBy } = await findCapacity(990, failingAbove(7000, { p99Ms: 90 }));
    expect(limitedBy).toBe("server");
    expect(held.players).toBeLessThanOrEqual(7000);
    expect(failedAt).toBeGreaterThan(7000);
    expect(failedAt / held.players).toBeLessThan(1.11);
  });

  it("takes long steps only while even a cost that grows with the square leaves the server idle", async () => {
    const sizes = [];
    const { held, failedAt } = await findCapacity(240, async (players) => {
      sizes.push(players);
      return sample({ players, cpuUs: players / 10, p99Ms: players > 2600 ? 90 : 55 });
    });
    expect(failedAt / held.players).toBeLessThan(1.11);
    expect(sizes.length).toBeLessThan(10);
  });

  it("takes short steps near the limit of latency, though the server is idle", async () => {
    const measure = async (players) => sample({ players, cpuUs: 10, p99Ms: 50 + 25 * (players / 850) ** 2 });
    const { held, failedAt } = await findCapacity(300, measure);
    expect(failedAt / held.players).toBeLessThan(1.11);
  });

  it("says so when the driver gave out first", async () => {
    const { limitedBy } = await findCapacity(990, failingAbove(2000, { p99Ms: 90, driverShare: 0.98 }));
    expect(limitedBy).toBe("driver");
  });

  it("carries on past a single bad run, up to the driver's own limit", async () => {
    let runs = 0;
    const capacity = await findCapacity(990, async (players) => sample({ players, p99Ms: ++runs === 2 ? 200 : 55 }));
    expect(capacity.limitedBy).toBe("driver");
    expect(capacity.failedAt).toBeGreaterThan(MOST_PLAYERS);
  });

  it("tries a size again while the host disturbs it, but not for ever", async () => {
    const disturbedFor = (runs) => {
      let count = 0;
      return async (players) => sample({ players, ...(++count <= runs && { p99Ms: 200, stolenShare: 0.2 }) });
    };
    expect((await findCapacity(990, disturbedFor(14))).failedAt).toBeGreaterThan(MOST_PLAYERS);
    expect(await findCapacity(990, disturbedFor(15))).toMatchObject({ failedAt: 990, limitedBy: "host" });
  });

  it("keeps a first search if the host cut its retake shorter still", () => {
    const first = { failedAt: 2000, limitedBy: "host" };
    const retakes = [
      { failedAt: 300, limitedBy: "host" },
      { failedAt: 2100, limitedBy: "host" },
      { failedAt: 1900, limitedBy: "server" },
    ];
    expect(retakes.map((retake) => better(first, retake).failedAt)).toEqual([2000, 2100, 1900]);
  });

  it("does not take an invalid run for the server's limit", async () => {
    await expect(findCapacity(990, failingAbove(2000, { mismatches: 1 }))).rejects.toThrow("was invalid");
  });

  it("claims nothing if the first size fails", async () => {
    const capacity = await findCapacity(990, failingAbove(0, { frames: 3 }));
    expect(capacity).toEqual({ held: undefined, failedAt: 990, limitedBy: "server" });
  });
});

describe("the next retake", () => {
  const [calm, disturbed, swamped] = [sample(), sample({ stolenShare: 0.1 }), sample({ frames: 2, stolenShare: 0.1 })];
  const tally = (...runs) => ({ rounds: 2, runs });

  it("goes to the scenario with the fewest calm runs", () => {
    const tallies = [tally(calm, calm), tally(calm, disturbed), tally(disturbed, disturbed)];
    expect(nextRetake(tallies)).toBe(tallies[2]);
    expect(nextRetake(tallies.slice(0, 2))).toBe(tallies[1]);
    expect(nextRetake([tally(disturbed, disturbed, disturbed), tallies[2]])).toBe(tallies[2]);
  });

  it("goes to a search that the host cut short, unless a scenario has no calm run", () => {
    const [finished, cutShort] = [{ limitedBy: "server" }, { limitedBy: "host" }];
    const [partly, wholly] = [tally(calm, disturbed), tally(disturbed, disturbed)];
    expect(nextRetake([partly], [cutShort, finished])).toBe(cutShort);
    expect(nextRetake([partly, wholly], [cutShort])).toBe(wholly);
    expect(nextRetake([partly], [finished])).toBe(partly);
    expect(nextRetake([], [finished])).toBeUndefined();
  });

  it("goes on without a limit of runs if the user has given one of time", () => {
    const unlucky = tally(...Array(50).fill(disturbed));
    expect(nextRetake([unlucky], [], true)).toBe(unlucky);
  });

  it.each([
    ["has enough calm runs, however slow", tally(sample({ cpuUs: 900 }), disturbed, calm)],
    ["swamped its server", tally(swamped)],
    ["has had twice its rounds and one", tally(...Array(5).fill(disturbed))],
  ])("never goes to one that %s", (_, finished) => {
    expect(nextRetake([finished])).toBeUndefined();
  });
});
