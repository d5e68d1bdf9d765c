import { expect, test } from "vitest";
import { RefusalReason } from "../../src/index.js";
import { channels, party, positions, refusals, stage } from "./stage.js";

test("joins to a full level wait, and enter in order", async () => {
  const { zone, joinAll } = stage({ capacity: 1, maxChannels: 2 });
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
  const { zone, joinAll } = stage({ capacity: 1, maxChannels: 1 });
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
  const { zone, joinAll } = stage({ capacity: 1, maxChannels: 1 });
  const [inside, quitter, next] = await joinAll(3);
  quitter.leave();
  inside.close();
  await zone.tick(3);
  expect([quitter.received("left").length, ...channels([quitter, next]), zone.timers]).toEqual([1, undefined, 0, 0]);
});

test("asking again keeps the place, but asking for something else goes to the back", async () => {
  const { zone, joinAll } = stage({ capacity: 2, maxChannels: 1 });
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
  const { zone, joinAll } = stage({ capacity: 1, maxChannels: 1 });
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
  const { zone } = stage({ capacity: 1, maxChannels: 1 }, hooks);
  const [, ada] = [await zone.connect("Inside"), await zone.connect("Ada"), await zone.connect("Bo")];
  ada.sendPacket({ case: "join", value: {} });
  await zone.tick(2);
  expect(positions(ada)).toEqual([1, 1]);
});

test("a party shares a place, enters together, and is not starved by lone players", async () => {
  const { zone, joinAll } = stage({ capacity: 3, maxChannels: 1 });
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
  const { zone, joinAll } = stage({ capacity: 3, maxChannels: 2 });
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
  const { zone, joinAll } = stage({ capacity: 1, maxChannels: 1 });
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
  const { zone, joinAll } = stage({ capacity: 1, maxChannels: 1 });
  const [inside, dropped, last] = await joinAll(3);
  dropped.drop();
  inside.close();
  await zone.advance(12_000);
  dropped.resume();
  await zone.tick(2);
  expect(channels([dropped, last])).toEqual([0, undefined]);
});

test("a player who queues from another level plays on until admitted", async () => {
  const { zone, joinAll } = stage({ capacity: 1, maxChannels: 1 });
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
  const { joinAll } = stage({ capacity: 1, maxChannels: 1, queue: { maxLength: 2 } });
  const players = await joinAll(4);
  expect(players.map(positions)).toEqual([[], [1], [2], []]);
  expect(players[3].received("refused")).toMatchObject([{ reason: RefusalReason.LEVEL_FULL, retryAfterMs: 10_000 }]);
});

test("a refused join keeps the place in the queue", async () => {
  const { zone, joinAll } = stage({ capacity: 1, maxChannels: 1 });
  const [inside, waiting] = await joinAll(2);
  waiting.join(99);
  inside.close();
  await zone.tick(3);
  expect([refusals(waiting), waiting.seat.channel]).toEqual([[RefusalReason.UNKNOWN_LEVEL], 0]);
});

test("a new private instance waits for a channel, and holds nobody up", async () => {
  const { zone, joinAll } = stage({ capacity: 2, maxChannels: 1 });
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
  const { zone, joinAll, registry } = stage({ capacity: 1, maxChannels: 1 });
  const players = await joinAll(3);
  await registry.setCapacity(3);
  await zone.tick(2);
  await registry.setCapacity(2);
  players[0].close();
  players.push(...(await joinAll(1)));
  expect(channels(players)).toEqual([undefined, 0, 0, undefined]);
});

test("admission from the queue is no way out of the game's hold", async () => {
  const { zone, joinAll } = stage({ capacity: 1, maxChannels: 1 });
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
