// The simulator's Redis must answer as the real scripts do. Time passes in hours, by ageing what Redis holds.

import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { RedisDirectory } from "../../src/cluster/redis-directory.js";
import { Dice } from "../sim/dice.js";
import { MemoryRedis, START_MS } from "../sim/memory-redis.js";
import { startRedis } from "../support/redis.js";

const HOUR_MS = 3_600_000;
const TIMES = new Set(["era", "expires", "epoch", "renewed"]);
const KEY = "sim:v2:cluster";

/** Times become whole hours from now, so that the test's own milliseconds do not count. */
function inHours({ renewed: _, ...view }, nowMs) {
  const hours = (key, value) => (TIMES.has(key) && value > 0 ? Math.round((value - nowMs) / HOUR_MS) + 0 : value);
  const byEpoch = Object.keys(view.leases).sort((a, b) => view.leases[a].epoch - view.leases[b].epoch);
  return { ...JSON.parse(JSON.stringify(view), hours), byEpoch };
}

async function age(client, durationMs) {
  const older = (key, value) => (TIMES.has(key) && value > 0 ? value - durationMs : value);
  const lifeMs = await client.pttl(KEY);
  for (const [field, value] of Object.entries(await client.hgetall(KEY))) {
    if (field === "view") await client.hset(KEY, field, JSON.stringify(JSON.parse(value, older)));
    else if (field !== "cursor")
      await client.hset(
        KEY,
        field,
        value.replace(/\d+$/, (timeMs) => timeMs - durationMs),
      );
  }
  if (lifeMs > 0) await client.pexpire(KEY, lifeMs - durationMs);
}

test("the simulator's directory and Redis agree on 5,000 random heartbeats, claims and wipes", async () => {
  const { url } = await startRedis();
  const client = new Redis(url);
  const real = new RedisDirectory(url, "sim", 5000);
  await real.connect();
  real.listen("a", () => undefined);
  onTestFinished(() => Promise.all([real.close(), client.quit()]));
  let elapsedMs = 0;
  const memory = new MemoryRedis(() => elapsedMs);
  const dice = new Dice(1);
  const met = new Set();
  let last = { leases: {} };

  for (let step = 0; step < 5000; step++) {
    const [node, other, account] = [dice.pick(["a", "b", "c"]), dice.pick(["", "a", "b"]), dice.pick(["ada", "bob"])];
    const heartbeat = {
      node,
      info: { url: `ws://${node}`, seats: dice.int(0, 9), hasRoom: dice.chance(0.5) },
      known: dice.chance(0.7),
      levels: ["base", "test", "cave"].filter(() => dice.chance(0.8)),
      leaseMs: dice.chance(0.05) ? 0 : 5 * HOUR_MS,
      eraMs: 3.5 * HOUR_MS,
      dismissed: dice.chance(0.1) ? [other] : [],
    };
    const view = memory.heartbeat(heartbeat);
    const realView = await real.heartbeat(heartbeat);
    expect(inHours(realView, Date.now())).toEqual(inHours(view, START_MS + elapsedMs));
    met.add(!view.settled ? "unsettled" : view.nodes[node] ? "member" : "outcast");
    if (view.leases.base && last.leases.base && view.leases.base.node !== last.leases.base.node) met.add("handover");
    if (Object.keys(view.lost).length > 0) met.add("lost");
    last = view;

    const erasAgo = dice.pick([0, 0, 0, 1]);
    const call = dice.pick([
      (directory, era) => directory.claim(account, node, other, era - erasAgo, 2.5 * HOUR_MS),
      (directory) => directory.release(account, node),
      (directory, era) => directory.ownerOf(account, era - erasAgo),
    ]);
    expect((await call(real, realView.era)) ?? undefined).toBe(call(memory, view.era));

    const durationMs = (dice.chance(0.03) ? 4 : dice.pick([0, 0, 1, 1, 3])) * HOUR_MS;
    elapsedMs += durationMs;
    await age(client, durationMs);
    if (dice.chance(0.01)) await Promise.all([client.flushall(), memory.wipe()]);
  }
  expect([...met].sort()).toEqual(["handover", "lost", "member", "outcast", "unsettled"]);
});

test("Redis keeps the newest hundred lost nodes, though every other node leaves and a new era begins", async () => {
  const { url } = await startRedis();
  const [client, real] = [new Redis(url), new RedisDirectory(url, "sim", 5000)];
  await real.connect();
  onTestFinished(() => Promise.all([real.close(), client.quit()]));
  real.listen("a", () => undefined);
  const beat = (node, leaseMs) =>
    real.heartbeat({ node, info: { url: `ws://${node}`, seats: 7 }, levels: [], leaseMs, eraMs: HOUR_MS / 2 });
  for (let index = 0; index < 110; index++) await beat(`n${index}`, HOUR_MS + 60_000 * index);
  await age(client, 5 * HOUR_MS);
  await beat("drained", HOUR_MS);
  await beat("drained", 0);
  await age(client, 100 * HOUR_MS);
  const { lost } = await beat("new", HOUR_MS);
  expect([Object.keys(lost).length, lost.n9, lost.n10]).toMatchObject([100, undefined, { url: "ws://n10", seats: 7 }]);
});
