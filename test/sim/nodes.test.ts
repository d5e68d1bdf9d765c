import { expect, test, vi } from "vitest";
import { restart } from "./node-faults.js";
import { finish, unrest } from "./scenarios/endings.js";
import { World } from "./world.js";

/** Longer than it takes every node to hear of the others' load. */
const SETTLE_MS = 2000;

async function cluster(nodes, limits, level = {}) {
  const world = new World(1);
  await world.start({ leaseMs: 5000, levels: [{ type: 1, name: "level1", ...level }], limits }, nodes);
  const hostOf = (channel) => world.nodes.find(({ zone }) => zone.map.find(1).channels.has(channel));
  const connect = (count, node) =>
    Array.from({ length: count }, () => {
      const client = world.addClient();
      client.connect({}, node);
      return client;
    });
  /** Opens a channel with this many players, who come in through the first node. */
  const open = async (channel, players) => {
    const clients = connect(players, world.nodes[0]);
    for (const client of clients) client.send("join", { levelType: 1, channel });
    await world.until("their seats", () => clients.every(({ link }) => link?.seat?.channel === channel));
    await world.timeline.run(SETTLE_MS);
    return clients;
  };
  return { world, hostOf, connect, open };
}

test.each([
  [[1, 2, 3], 0],
  [[3, 1, 2], 1],
  [[2, 3, 1], 2],
])("with channels of %j on three nodes, a new one opens beside channel %i", async (sizes, lightest) => {
  const { world, hostOf, open } = await cluster(3);
  for (const [channel, players] of sizes.entries()) await open(channel, players);
  expect(new Set([0, 1, 2].map(hostOf)).size).toBe(3);
  await open(3, 1);
  expect(hostOf(3).url).toBe(hostOf(lightest).url);
  await finish(world);
});

test("channels that open one straight after another spread out, though no heartbeat has told of them yet", async () => {
  const { world, hostOf, connect } = await cluster(3);
  const holder = world.nodes.find(({ cluster }) => cluster.leases > 0);
  const others = world.nodes.filter((node) => node !== holder);
  await world.timeline.run(SETTLE_MS);
  const silences = others.map(({ cluster }) => vi.spyOn(cluster, "describe").mockReturnValue(cluster.describe()));
  for (const channel of [0, 1, 2]) {
    const [client] = connect(1, holder);
    client.send("join", { levelType: 1, channel });
    await world.until("the channel", () => hostOf(channel) !== undefined);
    let viewed = false;
    void holder.cluster.membership.refresh().then(() => {
      viewed = true;
    });
    await world.until("a new view", () => viewed);
  }
  expect(new Set([0, 1, 2].map(hostOf)).size).toBe(3);
  for (const silence of silences) silence.mockRestore();
  await finish(world);
});

test("a new channel passes over the least loaded node if that has no room for another player", async () => {
  const { world, hostOf, connect, open } = await cluster(3, { maxConnections: 8 });
  for (const [channel, players] of [3, 1, 2].entries()) await open(channel, players);
  connect(7, hostOf(1));
  await world.timeline.run(SETTLE_MS);
  await open(3, 1);
  expect(hostOf(3).url).toBe(hostOf(2).url);
  await finish(world);
});

test.each([
  ["a seat follows an absent player to three nodes in a row", [3], true],
  ["it is given up instead of going on to a fourth", [4], false],
  ["the count starts again whenever they enter a room", [3, 3], true],
])("%s", async (_, absences, seated) => {
  const { world, hostOf, open } = await cluster(2, { resumeGraceMs: 60_000 });
  const [client] = await open(0, 1);
  for (const drains of absences) {
    client.hangUp("lost");
    for (let count = 0; count < drains; count++) {
      const host = hostOf(0);
      restart(world, host);
      await world.until("the restart", () => host.dead && world.listening.length === 2);
      await world.timeline.run(SETTLE_MS);
    }
    client.resume();
    await world.untilNo(() => (client.link?.id ? unrest(world) : "not welcome yet"));
  }
  expect([client.ids.size, client.link.seat !== undefined]).toEqual([1, seated]);
  await finish(world);
});

test("during a switch cooldown, a player who has changed nodes may return to their last channel", async () => {
  const { world, hostOf, open } = await cluster(2, undefined, { switchCooldownMs: 600_000 });
  await open(1, 1);
  const [client] = await open(0, 1);
  const ask = async (kind, request) => {
    client.send(kind, request);
    await world.timeline.run(SETTLE_MS);
    return client.link.seat?.channel;
  };
  expect(await ask("join", { levelType: 1, channel: 1 })).toBe(1);
  await ask("leave", {});
  const host = hostOf(1);
  restart(world, host);
  await world.until("the restart", () => host.dead && world.listening.length === 2);
  await world.timeline.run(SETTLE_MS);
  expect(await ask("join", { levelType: 1, channel: 0 })).toBeUndefined();
  expect(await ask("join", { levelType: 1, channel: 1 })).toBe(1);
  await finish(world);
});

test("a node keeps up with 200 level events a second, though a round trip to the leader takes 50 ms", async () => {
  const { world } = await cluster(2);
  world.faults = { ...world.faults, redisMs: 50 };
  const follower = world.nodes.find(({ cluster }) => cluster.leases === 0).zone.map.find(1);
  for (let count = 0; count < 1000; count++) {
    follower.allocator.send('"events"');
    await world.timeline.run(5);
  }
  world.ledger.events.set("level1", 1000);
  await world.until("every event", () => follower.latest.state.events === 1000, 500);
  await finish(world);
});

test("1,000 players who each have a channel all ride through a drain, however slow that makes each step", async () => {
  const world = new World(1);
  world.checksEachEvent = false;
  const levels = [{ type: 1, name: "level1", capacity: 1, maxChannels: 1000, tickMs: 250 }];
  await world.start({ leaseMs: 5000, accounts: true, store: true, levels }, 1);
  const [first] = world.nodes;
  for (let index = 0; index < 1000; index++) {
    const client = world.addClient({ account: `a${index}` });
    client.connect();
    client.send("join", { levelType: 1 });
    await world.timeline.run(1);
  }
  world.startNode();
  await world.timeline.run(SETTLE_MS);
  world.faults = { ...world.faults, studioMs: 1000 };
  restart(world, first);
  await world.until("the drain", () => first.dead);
  await world.timeline.run(SETTLE_MS);
  expect(world.clients.filter(({ link, endings }) => link?.seat && endings.length === 0)).toHaveLength(1000);
});
