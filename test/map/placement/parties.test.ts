import { expect, test } from "vitest";
import { RefusalReason } from "../../../src/index.js";
import { FakePlayer } from "../../../src/testing/fake-player.js";
import { channels, fixture, party, refusals } from "./fixture.js";

test("the first of a party holds seats for the rest, in a channel with room for all", async () => {
  const { joinAll } = fixture({ capacity: 4 });
  const before = await joinAll(2);
  const first = await joinAll(1, party("a", 3));
  const between = await joinAll(4);
  const rest = await joinAll(2, party("a", 3));
  expect(channels([...first, ...rest])).toEqual([1, 1, 1]);
  expect(channels([...before, ...between])).toEqual([0, 0, 0, 0, 1, 2]);
});

test("unused holds lapse after 10 s, and are not listed as players meanwhile", async () => {
  const { zone, joinAll, allocator } = fixture({ capacity: 3 });
  await joinAll(1, party("a", 3));
  expect(await allocator.list()).toEqual([{ channel: 0, players: 1, locked: false }]);
  await zone.advance(9800);
  expect(channels(await joinAll(1))).toEqual([1]);
  await zone.advance(200);
  expect(channels(await joinAll(1))).toEqual([0]);
});

test("later members follow the party while any of it is there, and start afresh once none is", async () => {
  const { zone, joinAll } = fixture({ capacity: 4 });
  const [first] = await joinAll(1, { channel: 5, ...party("a", 2) });
  await zone.advance(60_000);
  const [second] = await joinAll(1, party("a", 2));
  first.close();
  const [third] = await joinAll(1, party("a", 2));
  expect(channels([second, third])).toEqual([5, 5]);
  second.close();
  third.close();
  await zone.tick();
  expect(channels(await joinAll(1, party("a", 2)))).toEqual([0]);
});

test("headroom is only for joining friends, and capacity is never passed", async () => {
  const { zone, joinAll } = fixture({ capacity: 4, parties: { headroom: 2 } });
  await joinAll(1, party("a", 2));
  await zone.advance(10_000);
  expect(channels(await joinAll(2))).toEqual([0, 1]);
  expect(channels(await joinAll(1, { channel: 0 }))).toEqual([1]);
  expect(channels(await joinAll(3, party("a", 2)))).toEqual([0, 0, 2]);
});

test("a party above the fill limit gets a new channel, and one above capacity is refused", async () => {
  const { joinAll } = fixture({ capacity: 4, parties: { headroom: 2 } });
  await joinAll(1);
  expect(channels(await joinAll(4, party("a", 4)))).toEqual([1, 1, 1, 1]);
  const [tooMany] = await joinAll(1, party("b", 5));
  expect([tooMany.seat, refusals(tooMany)]).toEqual([undefined, [RefusalReason.PARTY_TOO_LARGE]]);
});

test("seated players who form a party are brought together", async () => {
  const { zone, joinAll } = fixture({ capacity: 3 });
  const players = await joinAll(4);
  for (const player of [players[0], players[3]]) {
    player.join("test", party("a", 2));
    await zone.tick(3);
  }
  expect(channels(players)).toEqual([1, 0, 0, 1]);
});

test("a guest cannot pile up holds by changing keys", async () => {
  const { zone, joinAll, allocator } = fixture({ capacity: 5 });
  const [hoarder] = await joinAll(1, party("first", 5));
  for (let round = 0; round < 20; round++) {
    hoarder.join("test", party(`key ${round}`, 5));
    await zone.tick(3);
    expect(allocator.manager.seats.size).toBe(5);
  }
  hoarder.close();
  await zone.tick();
  expect([allocator.manager.seats.size, zone.timers]).toEqual([0, 0]);
});

test("one host's guests can hold only so many seats", async () => {
  const { zone } = fixture({ capacity: 5, parties: { maxHeldPerHost: 8 } });
  const from = async (address, key) => {
    const dial = (peer) => zone.network.connect((connection) => zone.core.createSession(connection), peer, address);
    const player = new FakePlayer({ dial, dataOf() {}, typeOf: () => 1 }, {}, {});
    player.join("test", party(key, 5));
    await zone.tick();
    return refusals(player);
  };
  expect([await from("192.0.2.1", "a"), await from("192.0.2.1", "b")]).toEqual([[], []]);
  expect(await from("192.0.2.1", "c")).toEqual([RefusalReason.TOO_FREQUENT]);
  expect(await from("192.0.2.2", "d")).toEqual([]);
  await zone.advance(10_000);
  expect(await from("192.0.2.1", "e")).toEqual([]);
});

async function enter(zone, token, request) {
  const player = await zone.connect("", token);
  player.join("test", request);
  await zone.tick();
  return player.seat?.channel;
}

test("with auth on, the login names the party, and a stranger can neither follow nor hoard", async () => {
  const authenticate = async ({ token }) => ({ account: token, ...(token.startsWith("friend") && party("a", 2)) });
  const { zone, allocator } = fixture({ capacity: 3 }, { authenticate });
  expect(await enter(zone, "friend 1", { channel: 4 })).toBe(4);
  expect(await enter(zone, "stranger 1", party("a", 2))).toBe(4);
  expect(await enter(zone, "stranger 2", party("a", 2))).toBe(0);
  expect(await enter(zone, "stranger 3", party("mine", 3))).toBe(0);
  expect(await enter(zone, "friend 2", {})).toBe(4);
  expect(allocator.manager.seats.size).toBe(5);
});

test("the studio's hook has the last word on a party", async () => {
  const authenticate = async ({ token }) => ({ account: token, ...party("from the token", 3) });
  const hook = (player, asked) => (player.account === "loner" ? undefined : asked);
  const { zone } = fixture({ capacity: 2 }, { authenticate, party: hook });
  const entered = [];
  for (const account of ["ann", "loner", "bob"]) entered.push(await enter(zone, account, party("a", 2)));
  expect(entered).toEqual([0, 1, 0]);
});

test("a party that a game transfers stays together", async () => {
  const rooms = [];
  const hooks = (room) => {
    rooms.push(room);
    return {};
  };
  const { zone, joinAll } = fixture({ capacity: 3 }, { hooks });
  const friends = [await zone.connect(""), await zone.connect("")];
  for (const friend of friends) friend.join("town", party("a", 2));
  await zone.tick();
  await joinAll(2);
  for (const player of rooms[0].players.values()) player.transfer({ level: "test" });
  await zone.tick(3);
  expect(friends.map(({ seat }) => [seat.levelType, seat.channel])).toEqual([
    [1, 1],
    [1, 1],
  ]);
});
