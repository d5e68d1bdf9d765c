// Clusters of two builds, in the simulator.

import { expect, test, vi } from "vitest";
import { OtherNodes } from "../../src/cluster/other-nodes.js";
import { CloseCode } from "../../src/gen/zoneline/v1/codes_pb.js";
import { defineRecords } from "../../src/index.js";
import { forecastDrain } from "../../src/ops/drain-forecast.js";
import { Zone } from "../../src/server/zone.js";
import { twoBuilds } from "../sim/scenarios/builds.js";
import { World } from "../sim/world.js";

const LEVELS = [1, 2].map((type) => ({ type, name: `level${type}` }));

const levelOn = (node) => node.zone.map.find(1);

/** A cluster of one node, whose plan has these changes. */
async function startCluster(changes) {
  const world = new World(1);
  await world.start({ leaseMs: 5000, levels: LEVELS, accounts: true, database: true, ...changes });
  const add = async (patch = {}) => {
    world.plan = { ...world.plan, ...patch };
    const node = world.startNode();
    await world.until("the node", () => node.listening);
    await world.timeline.run(2000);
    return node;
  };
  const stop = async (node) => {
    const startMs = world.timeline.nowMs;
    node.run(() => node.shutDown().then(() => node.exit()));
    await world.until("the node to stop", () => node.dead);
    const tookMs = world.timeline.nowMs - startMs;
    await world.timeline.run(2000);
    return tookMs;
  };
  const seat = async (node, { levelType = 1, gameVersion = "", account = undefined } = {}) => {
    const client = Object.assign(world.addClient({ account }), { gameVersion });
    client.connect({}, node);
    client.send("join", { levelType });
    await world.until("a seat", () => client.link?.seat);
    return client;
  };
  return { world, first: world.nodes[0], add, stop, seat };
}

/** Changes the rules of every level. */
const withRules = (rules) => (settings) => ({
  ...settings,
  levels: settings.levels.map(({ game, ...level }) => ({
    ...level,
    game: { ...game, level: { ...game.level, ...rules } },
  })),
});

test("a new build that takes a level from an old one runs its `start`, and has its new fields", async () => {
  const handle = ({ state, now }, event) => {
    state.log.push(`${event} ${Math.round(now / 100_000)}`);
    if (event === "new") state.hoard += 10;
  };
  const before = (level) => [level.every("same", 300_000, "same"), level.every("faster", 900_000, "faster")];
  const after = (level) => [before(level), level.every("faster", 100_000, "faster"), level.after("new", 1, "new")];
  const { world, first, add, stop } = await startCluster({
    build: withRules({ initial: { log: [] }, handle, start: before }),
  });
  await world.timeline.run(90_000);
  const next = await add({ build: withRules({ initial: { log: [], hoard: 0 }, handle, start: after }) });
  expect(levelOn(next).view.state).toEqual({ log: [], hoard: 0 });
  await stop(first);
  await world.timeline.run(220_000);
  expect(levelOn(next).view.state).toEqual({ log: ["new 1", "faster 2", "faster 3", "same 3"], hoard: 10 });
});

test("a node whose migration throws for a running level does not start", async () => {
  const { world } = await startCluster({});
  const { start } = Zone.prototype;
  let failure: Error | undefined;
  vi.spyOn(Zone.prototype, "start").mockImplementationOnce(function () {
    this.environment.log.error = () => {};
    return start.call(this).catch((error) => {
      failure = error;
    });
  });
  world.plan = { ...world.plan, build: withRules({ migrations: [({ missing }) => missing.field] }) };
  const node = world.startNode();
  await world.until("the start to end", () => node.listening);
  expect(failure?.message).toContain('Cannot restore the saved state of level "level1"');
});

test("the only node that can lead a migrated level does so until it has handed its players to an old one", async () => {
  const { before, after } = twoBuilds({ changesPlayers: false });
  const { world, first, add, stop, seat } = await startCluster({ build: before });
  const [old, next] = [await add(), await add({ build: after })];
  old.cluster.levels.resign(["level1"]);
  await stop(first);
  await seat(old, { levelType: 2 });
  await world.timeline.run(2000);
  const client = await seat(next);
  expect([client.link.node.url, levelOn(old).isNewer]).toEqual([next.url, true]);
  expect(await stop(next)).toBeLessThan(2000);
  expect([client.endings, client.link.node.url, client.link.seat.levelType]).toEqual([[], old.url, 1]);
});

test("an empty channel of a new node is not offered to an old one, since a migrated player may yet take its seat", async () => {
  const { before, after } = twoBuilds({ changesLevels: false });
  const { world, add } = await startCluster({ build: before });
  const next = await add({ build: after });
  const query = { dataVersion: 2, node: next.cluster.node };
  next.run(() => levelOn(next).allocator.request(query, () => {}));
  await world.until("the seat", () => levelOn(next).channels.size === 1);
  const other = await add();
  // The old node has fewer seats, so nothing but its version speaks against it.
  other.run(() => levelOn(other).allocator.request({ channel: 1, node: other.cluster.node }, () => {}));
  await world.timeline.run(2000);
  const handOff = vi.spyOn(levelOn(next).channels.get(0), "handOff");
  next.run(() => void next.shutDown());
  await world.until("the handover", () => handOff.mock.calls.length > 0);
  expect(handOff.mock.calls[0][0]).toBe(other.cluster.node);
});

test("a migrated player who logs in at an old node is sent to a new one, and refused once there is none", async () => {
  const { before, after } = twoBuilds({ changesLevels: false });
  const { world, first, add, stop, seat } = await startCluster({ build: before });
  const next = await add({ build: after });
  const ada = await seat(next, { account: "ada" });
  ada.send("game", { handler: "bank" });
  ada.connect({}, first);
  await world.until("her login", () => ada.link?.id);
  expect(ada.link.node.url).toBe(next.url);
  await stop(next);
  ada.connect({}, first);
  await world.timeline.run(1000);
  expect(ada.endings).toEqual([CloseCode.SHUTDOWN, CloseCode.WRONG_VERSION]);
  expect(world.database.stored("account", "ada").wallet).toEqual({ silver: 5000 });
});

test.each([
  ["is the same", {}, 0],
  ["has another game version", { gameVersion: "2" }, 3],
  ["lacks a level", { levels: LEVELS.slice(0, 1) }, 1],
  ["has fewer migrations", { build: twoBuilds({ changesLevels: false }).before }, 3],
])("a drain closes as many players as was forecast, when the other node %s", async (_, patch, closed) => {
  const build = twoBuilds({ changesLevels: false }).after;
  const { world, first, add, stop, seat } = await startCluster({ gameVersion: "1", build });
  for (const levelType of [1, 1, 2]) await seat(first, { levelType, gameVersion: "1" });
  const other = await add(patch);
  let parts: object[];
  first.run(async () => {
    parts = await first.cluster.planDrain();
  });
  await world.until("the plan", () => parts);
  const answer = { phase: "running", cluster: { redisUp: true }, maxConnections: 9, players: 0, connections: 0 };
  expect(forecastDrain(parts, [{ node: other.cluster.node, answer }])).toEqual({ players: 3, withoutRoom: closed });
  await stop(first);
  expect(world.clients.flatMap(({ endings }) => endings)).toEqual(Array(closed).fill(CloseCode.SHUTDOWN));
});

test("records expire on a node of the newest build, since only that can open them all", () => {
  const builds = { a: "9.1f", b: "10.1f", c: "10.1f" };
  const nodes = Object.fromEntries(Object.entries(builds).map(([node, lots]) => [node, { records: { lots } }]));
  const isInCharge = (node) =>
    new OtherNodes({ node, membership: { isFresh: true, view: { nodes } } }).isInCharge("lots");
  expect(Object.keys(nodes).filter(isInCharge)).toEqual(["b"]);
});

test("a new index is incomplete for as long as a node lacks it, and then has that node's records too", async () => {
  const old = defineRecords({ name: "guilds" });
  const next = defineRecords({ name: "guilds", indexes: { size: (guild) => guild.size } });
  const withKind = (kind) => ({ build: (settings) => ({ ...settings, records: [kind] }) });
  const { world, first, add, stop } = await startCluster(withKind(old));
  const second = await add(withKind(next));
  const on = async (node, call) => {
    const results = [];
    node.run(() => call(node.zone.recordAccess).then((result) => results.push(result)));
    await world.until("an answer", () => results.length > 0);
    return results[0];
  };
  const found = (node, kind, key, size) =>
    on(node, ({ transact }) => transact([kind.at(key)], (guild) => Object.assign(guild, { value: { size } })));
  const bySize = async () => {
    await world.timeline.run(5000);
    const { rows, incomplete } = await on(second, ({ query }) => query(next, { index: "size" }));
    return [rows.map(({ key }) => key), incomplete];
  };
  await found(second, next, "Owls", 2);
  expect(await bySize()).toEqual([["Owls"], true]);
  await found(first, old, "Wrens", 1);
  expect(await bySize()).toEqual([["Owls"], true]);
  await stop(first);
  expect(await bySize()).toEqual([["Wrens", "Owls"], undefined]);
});
