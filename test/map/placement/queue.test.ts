import { expect, test, vi } from "vitest";
import { RefusalReason } from "../../../src/index.js";
import { channels, fixture, party, positions, refusals } from "./fixture.js";

test("joins to a full level wait, and enter in order", async () => {
  const { zone, joinAll } = fixture({ capacity: 1, maxChannels: 2 });
  const inside = await joinAll(2);
  const waiting = await joinAll(3);
  expect(waiting.map(positions)).toEqual([[1], [2], [3]]);
  inside[1].close();
  await zone.tick(3);
  expect(channels(waiting)).toEqual([1, undefined, undefined]);
  inside[0].close();
  await zone.tick(3);
  expect(channels(waiting)).toEqual([1, 0, undefined]);
});

test("a position is updated at most once a second, and only when it changes", async () => {
  const { zone, joinAll } = fixture({ capacity: 1, maxChannels: 1 });
  const [, ...waiting] = await joinAll(32);
  const last = waiting.pop();
  const toldAt = [zone.clock.now() - 50];
  for (const player of [...waiting, ...Array(30)]) {
    player?.leave();
    await zone.advance(100);
    if (positions(last).length > toldAt.length) toldAt.push(zone.clock.now());
  }
  expect([positions(last).at(0), positions(last).at(-1)]).toEqual([31, 1]);
  expect(new Set(positions(last)).size).toBe(toldAt.length);
  expect(Math.min(...toldAt.slice(1).map((timeMs, index) => timeMs - toldAt[index]))).toBeGreaterThanOrEqual(1000);
});

test("leaving gives up the place, and an empty queue leaves no timer", async () => {
  const { zone, joinAll } = fixture({ capacity: 1, maxChannels: 1 });
  const [inside, quitter, next] = await joinAll(3);
  quitter.leave();
  inside.close();
  await zone.tick(3);
  expect([quitter.received("left").length, ...channels([quitter, next]), zone.timers]).toEqual([1, undefined, 0, 0]);
});

test("asking again keeps the place, but asking for something else goes to the back", async () => {
  const { zone, joinAll } = fixture({ capacity: 2, maxChannels: 1 });
  const [inside, , repeater, changer, last] = await joinAll(5);
  repeater.join("test");
  changer.join("test", party("a", 1));
  await zone.tick(2);
  expect([positions(repeater), positions(changer).at(-1)]).toEqual([[1, 1], 4]);
  inside.close();
  await zone.advance(2000);
  expect([repeater.seat?.channel, positions(last).at(-1), positions(changer).at(-1)]).toEqual([0, 1, 2]);
});

test("a player whom the game has queued keeps the place by asking for the same level", async () => {
  const { zone, joinAll } = fixture({ capacity: 1, maxChannels: 1 });
  await joinAll(1);
  const ada = await zone.connect("Ada");
  ada.join("town");
  await zone.tick(2);
  void zone.find({ name: "Ada" }).post((player) => player.transfer({ level: "test" }));
  await zone.tick(2);
  await joinAll(1);
  ada.join("test");
  await zone.tick(2);
  expect(positions(ada)).toEqual([1, 1]);
});

test("a player with a party keeps the place by asking again for wherever the studio places them", async () => {
  const hooks = { place: () => ({ level: "test" }), party: ({ name }) => ({ key: name, size: 1 }) };
  const { zone } = fixture({ capacity: 1, maxChannels: 1 }, hooks);
  const [, ada] = [await zone.connect("Inside"), await zone.connect("Ada"), await zone.connect("Bo")];
  ada.sendPacket({ case: "join", value: {} });
  await zone.tick(2);
  expect(positions(ada)).toEqual([1, 1]);
});

test("a party shares a place, enters together, and is not starved by lone players", async () => {
  const { zone, joinAll } = fixture({ capacity: 3, maxChannels: 1 });
  const inside = await joinAll(3);
  const [first] = await joinAll(1, party("a", 2));
  const [loner] = await joinAll(1);
  const [second] = await joinAll(1, party("a", 2));
  expect([first, second].map(positions)).toEqual([[1], [1]]);
  inside[0].close();
  await zone.tick(3);
  const [latecomer] = await joinAll(1);
  expect(channels([first, second, loner, latecomer])).toEqual([undefined, undefined, undefined, undefined]);
  inside[1].close();
  await zone.tick(3);
  expect(channels([first, second, loner])).toEqual([0, 0, undefined]);
});

test("a party that cannot fit holds up the rest for 30 s, then keeps only the emptiest channel", async () => {
  const { zone, joinAll } = fixture({ capacity: 3, maxChannels: 2 });
  const inside = await joinAll(6);
  const friends = await joinAll(3, party("a", 3));
  const loners = await joinAll(2);
  for (const index of [0, 3, 4]) inside[index].close();
  await zone.advance(29_000);
  expect(channels(loners)).toEqual([undefined, undefined]);
  await zone.advance(3000);
  expect(channels(loners)).toEqual([0, undefined]);
  inside[5].close();
  await zone.tick(3);
  expect(channels(friends)).toEqual([1, 1, 1]);
});

test("a short drop keeps the place, and a long one loses it", async () => {
  const { zone, joinAll } = fixture({ capacity: 1, maxChannels: 1 });
  const [inside, gone, brief, last] = await joinAll(4);
  gone.drop();
  await zone.advance(10_000);
  brief.drop();
  await zone.advance(7000);
  brief.resume();
  await zone.tick();
  expect([positions(brief).at(-1), positions(last).at(-1)]).toEqual([1, 2]);
  inside.close();
  await zone.tick(3);
  expect(channels([brief, last])).toEqual([0, undefined]);
});

test("a seat that comes up during a drop waits for the player", async () => {
  const { zone, joinAll } = fixture({ capacity: 1, maxChannels: 1 });
  const [inside, dropped, last] = await joinAll(3);
  dropped.drop();
  inside.close();
  await zone.advance(12_000);
  dropped.resume();
  await zone.tick(2);
  expect(channels([dropped, last])).toEqual([0, undefined]);
});

test("a player who queues from another level plays on until admitted", async () => {
  const { zone, joinAll } = fixture({ capacity: 1, maxChannels: 1 });
  const [inside] = await joinAll(1);
  const player = await zone.connect("");
  player.join("town");
  player.join("test");
  await zone.tick(2);
  const x = player.self.x + 100;
  player.move({ x, y: player.self.y });
  await zone.tick();
  expect([positions(player), player.seat.levelType, player.self.x]).toEqual([[1], 2, x]);
  inside.close();
  await zone.tick(4);
  expect([player.seat.levelType, zone.core.map.find("town").channels.size]).toEqual([1, 0]);
});

test("past the queue's bound a join is refused with a retry time", async () => {
  const { joinAll } = fixture({ capacity: 1, maxChannels: 1, queue: { maxLength: 2 } });
  const players = await joinAll(4);
  expect(players.map(positions)).toEqual([[], [1], [2], []]);
  expect(players[3].received("refused")).toMatchObject([{ reason: RefusalReason.LEVEL_FULL, retryAfterMs: 10_000 }]);
});

test("a refused join keeps the place in the queue", async () => {
  const { zone, joinAll } = fixture({ capacity: 1, maxChannels: 1 });
  const [inside, waiting] = await joinAll(2);
  waiting.join(99);
  inside.close();
  await zone.tick(3);
  expect([refusals(waiting), waiting.seat.channel]).toEqual([[RefusalReason.UNKNOWN_LEVEL], 0]);
});

test("a new private instance waits for a channel, and holds nobody up", async () => {
  const { zone, joinAll } = fixture({ capacity: 2, maxChannels: 1 });
  const [inside] = await joinAll(1);
  const [keyed] = await joinAll(1, { instanceKey: "ours" });
  const [loner] = await joinAll(1);
  expect(channels([keyed, loner])).toEqual([undefined, 0]);
  inside.close();
  loner.close();
  await zone.tick(3);
  expect(channels([keyed])).toEqual([0]);
});

test("raising the capacity lets the queue in, and lowering it evicts nobody", async () => {
  const { zone, joinAll, allocator } = fixture({ capacity: 1, maxChannels: 1 });
  const players = await joinAll(3);
  await allocator.setCapacity(3);
  await zone.tick(2);
  await allocator.setCapacity(2);
  players[0].close();
  players.push(...(await joinAll(1)));
  expect(channels(players)).toEqual([undefined, 0, 0, undefined]);
});

test("admission from the queue is no way out of the game's hold", async () => {
  const { zone, joinAll } = fixture({ capacity: 1, maxChannels: 1 });
  const [inside] = await joinAll(1);
  const player = await zone.connect("Ada");
  player.join("town");
  player.join("test");
  await zone.tick(2);
  void zone.find({ name: "Ada" }).post((body) => body.hold(20_000));
  await zone.tick();
  inside.close();
  await zone.advance(19_000);
  expect(player.seat.levelType).toBe(2);
  await zone.advance(1200);
  expect(player.seat.levelType).toBe(1);
});

/** Ten channels of 30, each with 15 seats free. */
async function halfEmpty() {
  const kit = fixture({ maxChannels: 10 });
  for (const [index, player] of (await kit.joinAll(300)).entries()) if (index % 2) player.close();
  await kit.zone.tick(2);
  return kit;
}

test("five lone guests who each claim a party of 30 delay the next player by 30 s in all", async () => {
  const { zone, joinAll } = await halfEmpty();
  for (const key of "abcde") await joinAll(1, party(key, 30));
  const [next] = await joinAll(1);
  await zone.advance(31_000);
  expect(next.seat).toBeDefined();
});

test("whole parties that cannot fit delay the next player by 30 s in all, and keep one channel between them", async () => {
  const { zone, joinAll } = await halfEmpty();
  for (const key of "abcdefghijkl") await joinAll(16, party(key, 16));
  const [next] = await joinAll(1);
  await zone.advance(31_000);
  expect(next.seat.channel).toBe(1);
});

test("a queue for instances asks for a channel about as often as a plain queue does", async () => {
  const attempts = async (request) => {
    const { zone, joinAll, allocator } = fixture({ capacity: 1, maxChannels: 1 });
    await joinAll(1);
    const take = vi.spyOn(allocator.manager, "take");
    for (let index = 0; index < 300; index++) (await zone.connect("")).join("test", request(index));
    await zone.advance(0);
    return take.mock.calls.length;
  };
  expect(await attempts((index) => ({ instanceKey: `${index}` }))).toBeLessThan(2 * (await attempts(() => ({}))));
});

test("friends who queue for one instance enter it together, past others who still wait", async () => {
  const { zone, joinAll } = fixture({ capacity: 2, maxChannels: 1 });
  const [inside] = await joinAll(1);
  const waiting = [];
  for (const instanceKey of ["ours", "theirs", "ours"]) waiting.push(...(await joinAll(1, { instanceKey })));
  inside.close();
  await zone.tick(3);
  expect(channels(waiting)).toEqual([0, undefined, 0]);
});

test("lone guests who claim parties, and leave before the seats kept for them lapse, cannot keep the queue waiting", async () => {
  const { zone, joinAll } = fixture({ maxChannels: 2 });
  const cheats = [];
  for (let index = 0; index < 20; index++) cheats.push(...(await joinAll(1, party(`${index}`, 30))));
  const [next] = await joinAll(1);
  for (let round = 0; round < 4 && !next.seat; round++) {
    await zone.advance(9000);
    for (const cheat of cheats) if (cheat.seat) cheat.close();
    await zone.tick(3);
  }
  expect(next.seat).toBeDefined();
});

test("a party is evacuated one by one if the capacity falls below its size meanwhile", async () => {
  const { zone, joinAll, allocator } = fixture({ capacity: 2, maxChannels: 3, parties: { headroom: 0 } });
  const members = await joinAll(2, party("pair", 2));
  const others = await joinAll(4);
  await allocator.evacuate(0);
  await zone.tick(2);
  await allocator.setCapacity(1);
  for (const other of others) other.close();
  await zone.tick(6);
  expect(channels(members).sort()).toEqual([1, 2]);
});

test("an evacuation that is ordered before its channel has a room moves the first player on", async () => {
  const { zone, allocator } = fixture();
  const ada = await zone.connect("Ada");
  ada.join("test");
  await allocator.evacuate(0);
  await zone.tick(4);
  expect(channels([ada])).toEqual([1]);
});

test("a player who is queued for their own level keeps that place when their room fails", async () => {
  const rooms = [];
  const hooks = (room) => void rooms.push(room) ?? {};
  const { zone, joinAll } = fixture(
    { capacity: 2, maxChannels: 1, parties: { headroom: 0 } },
    { hooks, expectErrors: true },
  );
  const [ada] = await joinAll(2);
  ada.join("test", { ...party("pair", 2), requestId: 7 });
  await zone.tick(2);
  expect(ada.received("queued")).toMatchObject([{ requestId: 7 }]);
  rooms[0].post(() => expect.unreachable("the room fails"));
  await zone.tick(4);
  expect(ada.received("queued").map(({ requestId }) => requestId)).not.toContain(0);
  expect(ada.received("joined").at(-1).requestId).toBe(7);
});
