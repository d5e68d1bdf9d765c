import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { runSeed, SCENARIOS } from "./run.js";
import { playDay } from "./scenarios/day.js";

/** Returns the names of what the engines counted. */
async function sweep(scenario, seeds) {
  const counted = new Set();
  for (let seed = 0; seed < seeds; seed++) {
    const { world, failure } = await runSeed(seed, scenario);
    expect(failure?.message, `npm run sim -- --scenario ${scenario} --seed ${seed}`).toBeUndefined();
    for (const name of world.counts.keys()) counted.add(name);
  }
  return [...counted];
}

async function bytesOf(seed, scenario) {
  const digest = createHash("sha256");
  await runSeed(seed, scenario, { digest });
  return digest.digest("hex");
}

test("a lone server keeps its rules whatever happens, and ends with nothing left", async () => {
  expect(await sweep("single", 400)).toEqual(
    expect.arrayContaining([
      "merges",
      "corrections",
      "hook_errors",
      "logins:resumed",
      "saves:failed",
      "refusals:level_full",
      "refusals:room_failed",
      "disconnects:replaced",
      "disconnects:kicked",
      "disconnects:shutdown",
    ]),
  );
});

test("it keeps them through long runs too", () => sweep("long", 3));

test("a cluster heals after drains, kills, pauses, partitions and outages", async () => {
  expect(await sweep("cluster", 60)).toEqual(
    expect.arrayContaining(["redirects", "refusals:unavailable", "disconnects:server_error"]),
  );
});

test("each command counts once through all of that, and mail is stored with its sender", async () => {
  expect(await sweep("orders", 15)).toEqual(
    expect.arrayContaining(["commands:done", "commands:failed", "saves:failed"]),
  );
});

test("no transaction is stored in part or against its outcome, and each expiry runs once", async () => {
  const outcomes = ["ok", "threw", "left", "rolled back", "unavailable"].map((outcome) => `transactions:${outcome}`);
  expect(await sweep("economy", 40)).toEqual(expect.arrayContaining(outcomes));
});

test("no transaction is stored that read a stale record, and no expiry runs early", () => sweep("races", 5));

test("three nodes that all want the same records, in any order, each have their turn", () => sweep("rush", 2));

test("N joins at once, through any nodes, give exactly ceil(N / capacity) channels", () => sweep("burst", 10));

test("a rolling restart loses no player, position, room or level timer", () => sweep("drain", 15));

test("a dead node's channels and leases are freed within 10 s", () => sweep("death", 10));

test("a Redis outage closes and moves nobody", () => sweep("outage", 10));

test("a node that gets back to an empty Redis too late saves its players as it gives way", () => sweep("straggler", 5));

test("nodes that stop one straight after another save everyone, long before the deadline", () => sweep("overlap", 10));

test("a rolling restart to a build that lacks a level closes only that level's players", () => sweep("newLevels", 5));

test("through a rolling change of version, each client plays only on nodes of its own", () => sweep("newVersion", 5));

test("a rolling patch migrates each account, guest and level once, and drops nobody", () => sweep("patch", 8));

test("while saves fail, a switch to another node is refused, and a login finds its data", () =>
  sweep("brokenStore", 5));

test.each(Object.keys(SCENARIOS))("the same seed gives the same bytes, and another gives others: %s", async (name) => {
  const first = await bytesOf(7, name);
  expect(await bytesOf(8, name)).not.toBe(first);
  expect(await bytesOf(7, name)).toBe(first);
});

test("over a small day no party is split, and merging keeps the quiet hours near the fewest channels", async () => {
  const merged = await playDay({ peak: 500, trough: 100, merge: true });
  expect(merged.parties).toBeGreaterThan(1000);
  expect(merged.split).toBe(0);
  expect(merged.merges).toBeGreaterThan(0);
  expect(merged.quietRatio.end).toBeLessThanOrEqual(1.5);
});

test.each([66_614, 68_973, 78_794, 80_686])(
  "a queue, a resume and a fault answer no request twice: seed %d",
  async (seed) => {
    expect((await runSeed(seed, "single")).failure?.message).toBeUndefined();
  },
);

test.each([
  ["a player whom a hook closes as they arrive from another node is logged out once", "economy", 1103],
  ["a repeated join that was put off does not run after its connection has gone", "single", 8758],
  ["a group that has been merged keeps no commit in memory", "single", 10_491],
  ["a level that changes leader during a failed save takes no player's play with it", "economy", 35_405],
  ["a save that a new job puts off is still made", "single", 68_256],
  ["a node that was cut off does not have its question handled again by a fresh leader", "cluster", 88_106],
  ["a login that was given up does not keep its account's player off the node", "patch", 93_924],
  ["no item is lost when the node that took a player stops before its answer is heard", "orders", 73_879],
  ["a draining node stays until the leader has heard where its channel went", "orders", 82_505],
])("%s", async (_, scenario, seed) => {
  expect((await runSeed(seed, scenario)).failure).toBeUndefined();
});
