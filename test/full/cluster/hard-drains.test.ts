import { join } from "node:path";
import { UInt32ValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { RefusalReason } from "../../../src/index.js";
import { greet } from "../../support/socket-player.js";
import { add, channelsOn, drain, expectWhole, next, SOON, startFleet } from "./fleet.js";

/** Periodic saves would hide a last save that was lost. */
const config = { limits: { saveIntervalMs: 600_000 } };

const level = (type, name, settings) => ({ type, name, game: "field", options: { monsters: [] }, ...settings });

/** A fleet of two whose second node has yet to start, so that everyone is on the first. */
function startFirst(options) {
  return startFleet({ count: 2, started: 1, config, ...options });
}

async function seated(fleet, account, request, options) {
  const player = await fleet.connect(account, 0, options);
  expect(await player.client.join(request)).toMatchObject({ ok: true });
  return player;
}

async function counterOf(redis, label) {
  return Number.parseInt((await redis.call("INFO", "all")).split(label)[1], 10);
}

/** Bare sockets, each alone in a channel of the first node. */
async function seatAlone(fleet, count) {
  const players = [];
  while (players.length < count) {
    const batch = Array.from({ length: 50 }, async (_, index) => {
      const token = await fleet.tokenFor(`p${players.length + index}`);
      const player = await greet(fleet.nodes[0], { token });
      await player.join(1);
      return Object.assign(player, { token });
    });
    players.push(...(await Promise.all(batch)));
  }
  return players;
}

test("a node that is stopped while another drains into it holds up no save, and both exit 0", async () => {
  const fleet = await startFleet({ count: 2, capacity: 1, config, env: { STORE_DELAY_MS: "100" } });
  const players = await fleet.crowd(80);
  await Promise.all(players.map((player) => add(player, 7)));
  const first = drain(fleet.nodes[0]);
  await Promise.any(players.map(({ client }) => next(client, "redirecting")));
  await Promise.all([first, drain(fleet.nodes[1])]);
  for (const { account } of players) expect(await fleet.stored(account)).toMatchObject({ count: 7 });
});

test("a drain into a build that lacks a level closes only that level's players", async () => {
  const levels = [level(2, "old"), level(1, "base")];
  const fleet = await startFirst({ capacity: 1, config: { ...config, levels } });
  const doomed = await Promise.all([0, 1, 2, 3].map((index) => seated(fleet, `old${index}`, { level: 2 })));
  const others = await Promise.all([0, 1, 2, 3].map((index) => seated(fleet, `base${index}`, { level: 1 })));
  await fleet.start(1, { levels: levels.slice(1) });
  const closes = doomed.map(({ client }) => next(client, "reconnecting"));
  await drain(fleet.nodes[0]);
  expect((await Promise.all(closes)).map(({ cause }) => cause.reason)).toEqual(doomed.map(() => "shutdown"));
  await expectWhole(fleet.nodes.slice(1), others);
  expect(others.flatMap(({ problems }) => problems)).toEqual([]);
});

test("1,000 channels of one player are listed to 100 players at once, and then all ride through a drain", async () => {
  const levels = [level(1, "base", { maxChannels: 1000 })];
  const fleet = await startFirst({
    capacity: 1,
    config: { ...config, levels },
    env: { STORE_DELAY_MS: "30" },
  });
  const players = await seatAlone(fleet, 1000);
  await fleet.start(1);

  const tokens = await Promise.all(Array.from({ length: 100 }, (_, index) => fleet.tokenFor(`lister${index}`)));
  const listers = [];
  for (const token of tokens) listers.push(await greet(fleet.nodes[1], { token }));
  const bytesIn = async () => counterOf(fleet.redis, "total_net_input_bytes:");
  const before = await bytesIn();
  for (const [index, lister] of listers.entries()) lister.send("listChannels", { levelType: 1, requestId: index + 1 });
  const lists = await Promise.all(listers.map((lister) => lister.next("channelList")));
  expect(lists.map(({ channels, requestId }) => [channels.length, requestId])).toEqual(
    lists.map((_, index) => [1000, index + 1]),
  );
  // One list is about 50 kB between nodes.
  expect((await bytesIn()) - before).toBeLessThan(25 * 50_000);

  const follow = async (player) => {
    const { url, ticket } = await player.next("redirect");
    player.socket.close();
    const moved = await greet({ url }, { ticket, token: player.token });
    return [moved.id, (await moved.next("joined")).channel];
  };
  const places = players.map(({ id, seat }) => [id, seat.channel]);
  const [moved] = await Promise.all([Promise.all(players.map(follow)), drain(fleet.nodes[0])]);
  expect(moved).toEqual(places);
});

test("while saves fail, a switch to another node is refused, and a login there is sent to the data", async () => {
  const fleet = await startFirst({ capacity: 2 });
  const ada = await seated(fleet, "ada", { level: 1 });
  await fleet.start(1);
  await seated(fleet, "bob", { level: 1, channel: 1 });
  expect(await channelsOn(fleet.nodes)).toEqual([[[0, 1]], [[1, 1]]]);
  await add(ada, 5);
  await fleet.storage.call("ACL", "SETUSER", "default", "-hset");

  const { refused } = await ada.client.join({ level: 1, channel: 1 });
  expect([refused.reason, ada.client.seat.channel, await add(ada, 1)]).toEqual([RefusalReason.UNAVAILABLE, 0, 6]);
  const again = await fleet.connect("ada", 1);
  expect((await again.client.join({ level: 1, channel: 1 })).seat.channel).toBe(0);
  expect([await add(again, 1), again.problems]).toEqual([7, []]);

  await fleet.storage.call("ACL", "SETUSER", "default", "+hset");
  await expect
    .poll(async () => (await again.client.join({ level: 1, channel: 1 })).ok, { ...SOON, interval: 500 })
    .toBe(true);
  expect(await add(again, 1)).toBe(8);
});

test("through a rolling change of gameVersion, clients play only on nodes of their own version", async () => {
  const fleet = await startFirst({ config: { ...config, gameVersion: "1" } });
  const old = await seated(fleet, "old", { level: 1 }, { gameVersion: "1" });
  const any = await seated(fleet, "any", { level: 1, channel: 5 });
  await fleet.start(1, { gameVersion: "2" });
  // Each comes in through a node of the other version.
  const [fresh, late] = [
    await fleet.connect("new", 0, { gameVersion: "2" }),
    await fleet.connect("late", 1, { gameVersion: "1" }),
  ];
  expect((await fresh.client.join({ level: 1 })).seat.channel).toBe(1);
  expect((await late.client.join({ level: 1, channel: 1 })).seat.channel).toBe(0);
  expect((await fresh.client.join({ level: 1, channel: 0 })).refused.reason).toBe(RefusalReason.CHANNEL_FULL);

  const closes = [old, late].map(({ client }) => next(client, "closed"));
  await drain(fleet.nodes[0]);
  expect((await Promise.all(closes)).map(({ reason }) => reason)).toEqual(["wrong_version", "wrong_version"]);
  await expectWhole(fleet.nodes.slice(1), [fresh, any]);
  expect([...fresh.problems, ...any.problems]).toEqual([]);
});

test("10,000 level timers cost Redis only what changes, and a follower's events go in batches", async () => {
  const levels = [{ type: 1, name: "base", game: join(import.meta.dirname, "respawns.ts") }];
  const fleet = await startFirst({ capacity: 1, config: { ...config, levels } });
  await seated(fleet, "first", { level: 1 });
  await fleet.start(1);
  const { client } = await seated(fleet, "second", { level: 1 });
  expect(await channelsOn(fleet.nodes)).toEqual([[[0, 1]], [[1, 1]]]);
  const game = client.game({ input: UInt32ValueSchema, output: UInt32ValueSchema });
  const published = () => counterOf(fleet.redis, "cmdstat_publish:calls=");
  const bytesIn = () => counterOf(fleet.redis, "total_net_input_bytes:");

  const [messages, bytes] = [await published(), await bytesIn()];
  for (let ticks = 0; ticks < 20; ticks++) await next(game);
  // The whole of the level's state and timers is about 700 kB.
  expect(((await bytesIn()) - bytes) / ((await published()) - messages)).toBeLessThan(5000);

  const before = await published();
  game.send({ value: 1000 });
  while ((await next(game)).value < 1000);
  expect((await published()) - before).toBeLessThan(1000);
});
