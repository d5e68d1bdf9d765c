import { describe, expect, test } from "vitest";
import { RefusalReason } from "../../src/index.js";
import { channelsOf, fixture, heldBy, reasonsOf } from "../support/fixture.js";
import { walk } from "../support/server.js";

const town = { type: 40, name: "town", game: walk, capacity: 3, tickMs: 20, spawns: [{ x: 900, y: 900 }] };
const twoSeats = () =>
  fixture({ level: { capacity: 2, maxChannels: 8, spawns: [{ x: 0, y: 0 }] }, otherLevels: [town] });

async function listFor(zone, player, levelType) {
  player.sendPacket({ case: "listChannels", value: { levelType } });
  await zone.tick();
  return player.received("channelList").at(-1);
}

describe("an automatic join", () => {
  test("takes the lowest channel with a free seat before it opens another", async () => {
    const { zone, crowd } = twoSeats();
    const players = await crowd(6);
    players[5].leave();
    players[0].close();
    await zone.tick();
    expect(channelsOf(await crowd(3))).toEqual([0, 2, 3]);
  });

  test("fills a named channel before it opens a lower one, and then opens the lowest free ID", async () => {
    const { zone, crowd } = twoSeats();
    await zone.join("first", { channel: 5 });
    expect(channelsOf(await crowd(4))).toEqual([5, 0, 0, 1]);
  });

  test("skips a locked channel until it is unlocked", async () => {
    const { crowd, act } = twoSeats();
    await crowd(1);
    await act((room) => room.lock());
    expect(channelsOf(await crowd(1))).toEqual([1]);
    await act((room) => room.unlock());
    expect(channelsOf(await crowd(1))).toEqual([0]);
  });

  test("uses its own level's capacity and channel numbers", async () => {
    const { zone, crowd } = twoSeats();
    await crowd(3);
    const players = await Promise.all(["a", "b", "c", "d"].map((name) => zone.connect(name)));
    for (const player of players) player.join("town");
    await zone.tick();
    expect(channelsOf(players)).toEqual([0, 0, 0, 1]);
    expect(players[0].seat).toMatchObject({ levelType: 40, tickMs: 20, topSpeedCmPerSecond: 800 });
  });
});

describe("a join that names a channel", () => {
  test("opens it if it is missing, up to the last below maxChannels", async () => {
    const { zone } = twoSeats();
    expect((await zone.join("last", { channel: 7 })).seat.channel).toBe(7);
  });

  test("tells channel 0 from no channel", async () => {
    const { zone } = twoSeats();
    await zone.join("first", { channel: 3 });
    expect((await zone.join("second", { channel: 0 })).seat.channel).toBe(0);
  });

  test("places a newcomer automatically if it is full", async () => {
    const { crowd } = twoSeats();
    expect(channelsOf(await crowd(3, { channel: 4 }))).toEqual([4, 4, 0]);
  });

  test("treats a player from another level as a newcomer", async () => {
    const { zone, crowd } = twoSeats();
    await crowd(2);
    const visitor = await zone.connect("visitor");
    visitor.join("town");
    visitor.join("test", { channel: 0 });
    await zone.tick(3);
    expect(visitor.seat).toMatchObject({ levelType: 1, channel: 1 });
  });
});

describe("a seated player is refused, stays put and opens nothing, on asking for", () => {
  test.each([
    ["a full channel", "test", { channel: 0 }, RefusalReason.CHANNEL_FULL],
    ["their own channel", "test", { channel: 1 }, RefusalReason.ALREADY_THERE],
    ["their own level", "test", {}, RefusalReason.ALREADY_THERE],
    ["a channel at the limit", "test", { channel: 8 }, RefusalReason.NO_SUCH_CHANNEL],
    ["the largest channel number", "town", { channel: 2 ** 32 - 1 }, RefusalReason.NO_SUCH_CHANNEL],
    ["an unknown level", 99, {}, RefusalReason.UNKNOWN_LEVEL],
    ["a negative level", -1, {}, RefusalReason.UNKNOWN_LEVEL],
    ["no level", 0, {}, RefusalReason.UNKNOWN_LEVEL],
  ])("%s", async (_, level, request, reason) => {
    const { zone, crowd } = twoSeats();
    const [, , player] = await crowd(3);
    player.join(level, request);
    await zone.tick(2);
    player.move({ x: 10, y: 0 });
    await zone.tick();
    expect(reasonsOf(player)).toEqual([reason]);
    expect(channelsOf([player])).toEqual([1]);
    expect(player.self.x).toBe(10);
    expect(heldBy(zone).rooms).toBe(2);
  });
});

describe("on one connection", () => {
  test("a channel switch keeps the player's ID and position, and each side sees it", async () => {
    const { zone, crowd } = twoSeats();
    const [mover, behind, ahead] = await crowd(3);
    const { visit } = mover.seat;
    mover.move({ x: 120, y: -40, yaw: 90 });
    mover.join("test", { channel: 1 });
    await zone.tick(2);
    expect(mover.seat.channel).toBe(1);
    expect(mover.seat.visit).not.toBe(visit);
    expect(mover.objects).toEqual(ahead.objects);
    expect(ahead.objects.get(mover.id)).toMatchObject({ x: 120, y: -40, yaw: 90 });
    expect([...behind.objects.keys()]).toEqual([behind.id]);
    expect(mover.received("left")).toEqual([]);
  });

  test("a level switch starts at the new level's spawn point, and removes the channel left empty", async () => {
    const { zone, rooms } = twoSeats();
    const player = await zone.join("traveller");
    player.join("town");
    await zone.tick(2);
    expect(player.self).toMatchObject({ x: 900, y: 900 });
    expect(player.received("tick").at(-1).spawns).toMatchObject([{ name: "traveller", levelType: 40, channel: 0 }]);
    expect(rooms.size).toBe(0);
  });

  test("leave is answered with left, seated or not, and the player can join again", async () => {
    const { zone } = twoSeats();
    const player = await zone.join("fickle");
    player.leave();
    player.leave();
    player.join();
    await zone.tick(3);
    const answers = player.frames.flat().map((packet) => packet.case);
    expect(answers).toEqual(["welcome", "joined", "tick", "left", "left", "joined", "tick"]);
  });

  test("a flood of joins is refused past a limit, and each is answered", async () => {
    const { zone } = twoSeats();
    const player = await zone.connect("restless");
    for (let index = 0; index < 100; index++) player.join("test", { channel: index % 2 });
    await zone.tick(200);
    expect(new Set(reasonsOf(player))).toEqual(new Set([RefusalReason.TOO_FREQUENT]));
    expect(player.received("joined").length + reasonsOf(player).length).toBe(100);
  });
});

describe("a channel list", () => {
  test("gives the open public channels in order, with their populations", async () => {
    const { zone, crowd, act } = twoSeats();
    await zone.join("far", { channel: 6 });
    await act((room) => room.lock(), 6);
    const [asker] = await crowd(3);
    await zone.join("hidden", { instanceKey: "secret" });
    expect(await listFor(zone, asker)).toMatchObject({
      levelType: 1,
      capacity: 2,
      maxChannels: 8,
      channels: [
        { channel: 0, players: 2, locked: false },
        { channel: 1, players: 1, locked: false },
        { channel: 6, players: 1, locked: true },
      ],
    });
  });

  test("needs no seat if it names a level that exists", async () => {
    const { zone } = twoSeats();
    const asker = await zone.connect("asker");
    expect(await listFor(zone, asker, 40)).toMatchObject({ levelType: 40, capacity: 3, channels: [] });
    await listFor(zone, asker, 99);
    await listFor(zone, asker);
    expect(reasonsOf(asker)).toEqual([RefusalReason.UNKNOWN_LEVEL, RefusalReason.UNKNOWN_LEVEL]);
  });

  test("is refused, with a time to wait, when asked for too often", async () => {
    const { zone } = fixture({ limits: { channelLists: { perSecond: 1, burst: 2 } } });
    const asker = await zone.join("asker");
    for (let index = 0; index < 3; index++) asker.sendPacket({ case: "listChannels", value: {} });
    await zone.tick();
    expect(asker.received("channelList")).toHaveLength(2);
    expect(asker.received("refused")).toMatchObject([{ reason: RefusalReason.TOO_FREQUENT, retryAfterMs: 1000 }]);
  });
});
