import { expect, test } from "vitest";
import { NoticeKind } from "../../../src/gen/zoneline/v1/packets_pb.js";
import { channels, fixture, party } from "./fixture.js";

const TWO_MINUTES = 120_000;
/** Channels are looked at every 10 s, and the notice takes 5. */
const MERGED_BY = TWO_MINUTES + 16_000;

/** Two of four seats taken in channel 0, and one in channel 1. */
async function sparse(level = {}, options = {}, request = {}) {
  const setup = fixture({ capacity: 4, merge: true, ...level }, options);
  const full = await setup.joinAll(4);
  const [idler] = await setup.joinAll(1, request);
  for (const player of full.splice(2)) player.close();
  return { ...setup, idler, stayers: full };
}

test("after two sparse minutes a channel gets notice, then moves, keeping position, data and party", async () => {
  const visits = [];
  const join = (player) => {
    player.data.joins = (player.data.joins ?? 0) + 1;
    visits.push([player.id, player.data.joins]);
  };
  const hooks = () => ({ join });
  const { zone, idler, stayers, joinAll } = await sparse({}, { hooks }, party("a", 2));
  const place = { x: idler.self.x + 150, y: idler.self.y - 70, yaw: 45 };
  idler.move(place);
  // Its held seat keeps it from being sparse for the first 10 s.
  await zone.advance(TWO_MINUTES);
  expect(idler.received("notice")).toEqual([]);
  while (idler.received("notice").length === 0 && zone.clock.now() < 2 * TWO_MINUTES) await zone.advance(500);
  expect(idler.received("notice")).toMatchObject([{ kind: NoticeKind.MERGE, delayMs: 5000 }]);
  expect(idler.seat.channel).toBe(1);

  await zone.advance(5200);
  expect([idler.seat.channel, idler.ending, visits.at(-1)]).toEqual([0, undefined, [idler.id, 2]]);
  expect(stayers[0].objects.get(idler.id)).toMatchObject(place);
  expect(zone.core.map.find("test").channels.size).toBe(1);
  expect(zone.timers).toBe(0);
  const [friend] = await joinAll(1, { ...party("a", 2) });
  expect(
    zone.core.map
      .find("test")
      .channels.get(0)
      .report()
      .seats.filter((seat) => seat.party === "a"),
  ).toHaveLength(2);
  expect(friend.seat.channel).toBe(0);
});

test("during the notice the channel is closed to newcomers, and the target's seats are kept", async () => {
  const { zone, idler, joinAll } = await sparse();
  while (idler.received("notice").length === 0 && zone.clock.now() < MERGED_BY) await zone.advance(500);
  expect(channels(await joinAll(3, { channel: 1 }))).toEqual([0, 2, 2]);
  await zone.advance(5200);
  expect(idler.seat.channel).toBe(0);
});

test("a level merges only if it says so", async () => {
  const { zone, idler } = await sparse({ merge: undefined });
  await zone.advance(3 * MERGED_BY);
  expect(idler.seat.channel).toBe(1);
});

test("a channel that fills up in between waits its two minutes again", async () => {
  const { zone, idler, joinAll } = await sparse();
  await zone.advance(100_000);
  const visitors = await joinAll(2, { channel: 1 });
  await zone.advance(11_000);
  for (const visitor of visitors) visitor.close();
  await zone.advance(100_000);
  expect(idler.seat.channel).toBe(1);
  await zone.advance(40_000);
  expect(idler.seat.channel).toBe(0);
});

test("the game can veto, even after the notice, and then the channel and the held seats open again", async () => {
  let fighting = true;
  const { zone, idler, joinAll, allocator } = await sparse({}, { hooks: () => ({ allowMerge: () => !fighting }) });
  await zone.advance(MERGED_BY);
  expect(idler.received("notice")).toEqual([]);
  fighting = false;
  while (idler.received("notice").length === 0 && zone.clock.now() < 3 * MERGED_BY) await zone.advance(500);
  fighting = true;
  await zone.advance(6000);
  expect([idler.received("notice").length, idler.seat.channel, allocator.manager.seats.size]).toEqual([1, 1, 3]);
  expect(channels(await joinAll(3))).toEqual([0, 0, 1]);
});

test("a player who chose their channel is left alone", async () => {
  const { zone, idler } = await sparse({}, {}, { channel: 1 });
  await zone.advance(3 * MERGED_BY);
  expect([idler.seat.channel, idler.received("notice")]).toEqual([1, []]);
});

test("nobody is merged twice in 10 minutes", async () => {
  const { zone, idler, stayers, joinAll } = await sparse();
  await zone.advance(MERGED_BY);
  await joinAll(3, { channel: 7 });
  for (const player of stayers) player.close();
  await zone.advance(9 * 60_000);
  expect(idler.seat.channel).toBe(0);
  await zone.advance(60_000 + MERGED_BY);
  expect(idler.seat.channel).toBe(7);
});

test("private instances are neither merged nor merged into", async () => {
  const { zone, joinAll } = fixture({ capacity: 4, merge: true });
  const players = [
    ...(await joinAll(2, { instanceKey: "a" })),
    ...(await joinAll(1)),
    ...(await joinAll(1, { instanceKey: "b" })),
  ];
  await zone.advance(2 * MERGED_BY);
  expect(channels(players)).toEqual([0, 0, 1, 2]);
});

test("evacuating a channel places its players again, parties together", async () => {
  const { zone, joinAll, allocator } = fixture({ capacity: 3 });
  const evacuated = [...(await joinAll(2, party("a", 2))), ...(await joinAll(1))];
  await joinAll(2);
  expect([await allocator.evacuate(0), await allocator.evacuate(9)]).toEqual(["done", "no such channel"]);
  await zone.tick(4);
  expect(channels(evacuated)).toEqual([2, 2, 1]);
  expect(zone.core.map.find("test").channels.get(0)?.room).toBeUndefined();
});
