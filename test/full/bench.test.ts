import { beforeAll, describe, expect, it, vi } from "vitest";
import { prepare } from "../../load/bench/prepare.js";
import { withRig } from "../../load/bench/rig.js";
import { measureScaling } from "../../load/bench/run.js";
import { SERVERS } from "../../load/bench/servers.js";
import { WORKLOADS } from "../../load/bench/workloads.js";
import { ROOT } from "../support/cli.js";
import { run } from "../support/package.js";

const PLAYERS = 40;

/** Walks until a run shows what is wanted, however slow the machine. */
function walkUntil(subject, isEnough) {
  return withRig(subject, async (measure) => {
    for (let tries = 1; ; tries++) {
      const sample = await measure(PLAYERS, { warmMs: 0, measureMs: 1000 });
      if (isEnough(sample) || tries === 20) return sample;
    }
  });
}

beforeAll(() => prepare(true));

it("the peers' code has no type error, now that their packages are installed", () => {
  expect(run(ROOT, "npx", "tsc", "-p", "load/bench/peers")).toBe("");
});

describe("the benchmark's driver", () => {
  const subjects = ["zoneline", "colyseus-uws", "colyseus-ws"].flatMap((server) =>
    ["walk", "crowd"].map((workload) => ({ server, workload })),
  );
  const pair = ["zoneline", "colyseus-uws"];
  subjects.push(...pair.map((server) => ({ server, workload: "wss" })));

  it.each(subjects)("sees its own moves come back from $server in a $workload", async (subject) => {
    const sample = await walkUntil(subject, ({ peersSeen }) => peersSeen > 0);
    expect(sample).toMatchObject({ players: PLAYERS, corrections: 0, mismatches: 0, disconnects: 0 });
    for (const figure of ["cpuUs", "frames", "bytes", "moves", "peersSeen", "rssKb", "p50Ms", "mainThreadShare"]) {
      expect(sample[figure], figure).toBeGreaterThan(0);
    }
  });

  it.each(pair)("sees its casts land and the monsters move on %s", async (server) => {
    const sample = await walkUntil({ server, workload: "battle" }, ({ hits, monsterSteps }) => hits * monsterSteps > 0);
    expect(sample).toMatchObject({ corrections: 0, mismatches: 0, disconnects: 0 });
    expect(Math.min(sample.hits, sample.monsterSteps, sample.peersSeen)).toBeGreaterThan(0);
  });

  it.each([...pair, "colyseus-no-views"])("sees its neighbours hit in a siege on %s", async (server) => {
    const sample = await walkUntil({ server, workload: "siege" }, ({ hits }) => hits > PLAYERS / 2);
    expect(sample).toMatchObject({ corrections: 0, mismatches: 0, disconnects: 0 });
    expect(sample.hits).toSatisfy((hits) => hits > PLAYERS / 2 && hits < 2 * PLAYERS);
    expect(sample.stalestMs + 1).toBeGreaterThan(sample.p99Ms);
  });

  it("times the server's round trips to a database", async () => {
    const sample = await walkUntil({ server: "database", workload: "walk" }, ({ roundTripsMs }) => roundTripsMs > 0);
    expect(sample.roundTripsMs).toBeGreaterThan(0);
  });

  it("counts the bytes that saves of changed bags write", async () => {
    // 40 bags of 90 KB every 4 s, shared among the 990 players that the variant is meant for, come to about 900.
    const sample = await walkUntil({ server: "bags", workload: "walk" }, ({ diskBytes }) => diskBytes > 500);
    expect(sample.diskBytes).toBeGreaterThan(500);
  });

  it("times the replies to saving requests", async () => {
    const sample = await walkUntil({ server: "requests", workload: "walk" }, ({ replies }) => replies > 0.5);
    expect(sample.replies).toBeGreaterThan(0.5);
    expect(sample.replyP50Ms).toBeGreaterThan(0);
  });

  it.each([
    ["floor", "walk", 90],
    ["floor-paced", "wss", 90],
    ["floor-paced", "siege", 1204],
  ])("counts the fixed ticks of %s in a %s, with their WebSocket headers", async (server, workload, bytes) => {
    const sample = await walkUntil({ server, workload }, ({ frames }) => frames > 0);
    expect(sample.bytes / sample.frames).toBeCloseTo(bytes);
    expect(sample.p50Ms).toBeUndefined();
  });

  it("notices when Zoneline corrects a move", async ({ onTestFinished }) => {
    const slowLevel = SERVERS.zoneline.launch({ ...WORKLOADS.walk, topSpeedCmPerSecond: 10 });
    const launch = vi.spyOn(SERVERS.zoneline, "launch").mockReturnValue(slowLevel);
    onTestFinished(() => launch.mockRestore());
    const sample = await walkUntil({ server: "zoneline", workload: "walk" }, ({ corrections }) => corrections > 0);
    expect(sample.corrections).toBeGreaterThan(0);
  });
});

it.each(["timers", "churn", "joins", "seats"])("the benchmark prices %s at two sizes", async (name) => {
  const { smallUs, largeUs } = await measureScaling(name, 200);
  expect(Math.min(smallUs, largeUs)).toBeGreaterThan(0);
});
