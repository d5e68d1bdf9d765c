import { fromBinary } from "@bufbuild/protobuf";
import { describe, expect, test } from "vitest";
import { field } from "../../src/games/index.js";
import { FieldStateSchema, field as messages } from "../../src/games/messages.js";
import { ObjectType } from "../../src/index.js";
import { testGame } from "../../src/testing/index.js";

const { RejectReason } = messages;

/** It stands 4 m from the spawn point, and does not walk. */
const POST = { x: 400, y: 0, speedCmPerSecond: 0, hitPoints: 40 };

const stateOf = (object) => fromBinary(FieldStateSchema, object.state);
const ofType = (player, type) => [...player.objects.values()].filter((object) => object.type === type);
const monsters = (player) => ofType(player, ObjectType.MONSTER);
const events = (player) => player.messages.map(({ kind }) => kind.value);
const cast = (player, targetId = 0n) => player.send({ kind: { case: "cast", value: { targetId } } });
const usePortal = (player) => player.send({ kind: { case: "usePortal", value: {} } });

async function enter(options, level = {}, otherLevels = []) {
  const zone = testGame(field, { level: { options, spawns: [{ x: 0, y: 0 }], ...level }, otherLevels });
  return { zone, ada: await zone.join("Ada") };
}

test("with no options there are only players, and an idle channel sends nothing", async () => {
  const { zone, ada } = await enter(undefined);
  await zone.advance(5000);
  expect([ada.objects.size, ada.frames.length]).toEqual([1, 2]);
  expect(stateOf(ada.self)).toMatchObject({ hitPoints: 100, maxHitPoints: 100, rangeCm: 600, cooldownMs: 600 });

  cast(ada);
  usePortal(ada);
  await zone.tick();
  expect(events(ada)).toMatchObject([{ reason: RejectReason.NO_TARGET }, { reason: RejectReason.NO_TARGET }]);
});

test.each([
  [{ monster: [] }, /options: Unrecognized key: "monster"/],
  [{ monsters: [{ x: 0, y: 0, stepMs: 0 }] }, /options\.monsters\[0\]\.stepMs/],
  [{ portal: { x: 0, y: 0 } }, /options\.portal\.to/],
  [
    { portal: { x: 0, y: 0, to: "cvae" } },
    /^levels\[0\]\.options: the game sends players to "cvae", and there is no such level$/,
  ],
])("the options %j are refused at start-up, by name", (options, problem) => {
  expect(() => testGame(field, { level: { options } })).toThrow(problem);
});

test("a level with no options and a wrong setting is refused for that setting alone", () => {
  expect(() => testGame(field, { level: { tickMs: 1 } })).toThrow(/^levels\[0\]\.tickMs: [^\n]*$/);
});

describe("the skill", () => {
  test("it hits the nearest monster or a chosen one, for all to see", async () => {
    const { zone, ada } = await enter({ monsters: [{ ...POST, x: 600 }, POST] });
    const bob = await zone.join("Bob");
    const [far, near] = monsters(bob);
    cast(ada);
    cast(bob, far.id);
    await zone.tick();
    expect(events(bob)).toMatchObject([
      { attackerId: ada.id, targetId: near.id, damage: 20, defeated: false, x: 400, y: 0 },
      { attackerId: bob.id, targetId: far.id },
    ]);
    expect(monsters(ada).map(stateOf)).toMatchObject([{ hitPoints: 20 }, { hitPoints: 20, maxHitPoints: 40 }]);
  });

  test("a cast out of range or at a player is rejected, and starts no cooldown", async () => {
    const { zone, ada } = await enter({ monsters: [{ ...POST, x: 601 }] });
    cast(ada);
    cast(ada, ada.id);
    ada.move({ x: 1, y: 0 });
    cast(ada);
    await zone.tick();
    const [outOfRange, noTarget] = [RejectReason.OUT_OF_RANGE, RejectReason.NO_TARGET];
    expect(events(ada)).toMatchObject([{ reason: outOfRange }, { reason: noTarget }, { damage: 20 }]);
  });

  test("a cast during the cooldown is rejected with the time left", async () => {
    const { zone, ada } = await enter({ monsters: [POST], skill: { cooldownMs: 1000, damage: 1 } });
    for (const waitMs of [0, 950, 50, 50]) {
      cast(ada);
      await zone.advance(waitMs);
    }
    const reason = RejectReason.COOLING_DOWN;
    expect(events(ada)).toMatchObject([{ reason, retryInMs: 1000 }, { damage: 1 }, { reason }, { damage: 1 }]);
  });

  test("casts in one tick all land, and the monster falls once", async () => {
    const { zone, ada } = await enter({ monsters: [{ ...POST, hitPoints: 1 }] });
    const bob = await zone.join("Bob");
    cast(ada);
    cast(bob);
    await zone.tick();
    expect(events(ada)).toMatchObject([ada, bob].map(({ id }) => ({ attackerId: id, defeated: true })));
    expect([monsters(ada), zone.metric("monsters_defeated")]).toEqual([[], 1]);
  });

  test("a hit reaches only those who see its target", async () => {
    const { zone, ada } = await enter({ monsters: [POST] }, { viewRadiusCm: 1000, topSpeedCmPerSecond: 10_000 });
    const bob = await zone.join("Bob");
    bob.move({ x: -4900, y: 0 });
    await zone.tick();
    cast(ada);
    await zone.tick();
    expect([ada.messages.length, bob.messages.length]).toEqual([1, 0]);
  });
});

describe("monsters", () => {
  test("each steps at its own period, stays near home, and leaves peaceful players alone", async () => {
    const { zone, ada } = await enter({ monsters: [200, 300].map((stepMs) => ({ x: 0, y: 0, roamCm: 300, stepMs })) });
    const [first, second] = monsters(ada);
    const stepTimes = new Map([first, second].map(({ id }) => [id, []]));
    for (let tick = 0; tick < 400; tick++) {
      const before = monsters(ada).map(({ x, y }) => ({ x, y }));
      await zone.tick();
      monsters(ada).forEach(({ id, x, y }, index) => {
        if (x !== before[index].x || y !== before[index].y) stepTimes.get(id).push(tick * 50);
        expect(Math.hypot(x, y)).toBeLessThan(303);
      });
    }
    const shortestGap = (times) => Math.min(...times.slice(1).map((time, index) => time - times[index]));
    expect([...stepTimes.values()].map(shortestGap)).toEqual([200, 300]);
    expect(ada.messages).toEqual([]);
  });

  test("a defeated monster respawns at home, whole, after its own delay", async () => {
    const { zone, ada } = await enter({ monsters: [{ ...POST, hitPoints: 20, respawnMs: 2000 }] });
    cast(ada);
    await zone.advance(1700);
    expect(monsters(ada)).toEqual([]);
    await zone.advance(600);
    expect(monsters(ada)).toMatchObject([{ x: 400, y: 0 }]);
    expect(stateOf(monsters(ada)[0]).hitPoints).toBe(20);
  });

  test("one that is hit chases and bites, and a player knocked out recovers where they stood", async () => {
    const { zone, ada } = await enter({ monsters: [{ x: 400, y: 0, damage: 50 }] });
    cast(ada);
    await zone.advance(3000);
    const bite = { attackerId: monsters(ada)[0].id, targetId: ada.id, damage: 50 };
    cast(ada);
    await zone.tick();
    expect(events(ada).slice(1)).toMatchObject([
      { ...bite, defeated: false },
      { ...bite, defeated: true },
      { reason: RejectReason.KNOCKED_OUT },
    ]);
    await zone.advance(5000);
    expect([stateOf(ada.self).hitPoints, stateOf(monsters(ada)[0]).hitPoints]).toEqual([100, 60]);
    expect([ada.self.x, ada.self.y, ada.received("correction")]).toEqual([0, 0, []]);
  });

  test.each([
    ["runs away", (player) => player.move({ x: -4000, y: 0 })],
    ["leaves", (player) => player.leave()],
  ])("one whose foe %s heals", async (_, flee) => {
    const { zone, ada } = await enter({ monsters: [POST] }, { topSpeedCmPerSecond: 10_000 });
    const bob = await zone.join("Bob");
    cast(ada);
    await zone.tick(10);
    expect(stateOf(monsters(bob)[0]).hitPoints).toBe(20);
    flee(ada);
    await zone.tick(10);
    expect(stateOf(monsters(bob)[0]).hitPoints).toBe(40);
  });
});

test("a sparse channel is not merged away in the middle of a fight", async () => {
  const merge = { afterMs: 1000, noticeMs: 100 };
  const { zone, ada } = await enter({ monsters: [{ ...POST, damage: 0 }] }, { merge, topSpeedCmPerSecond: 10_000 });
  // Naming a channel would exempt them, so they are sent to another by a full one.
  const crowd = [];
  while (crowd.at(-1)?.seat.channel !== 1) crowd.push(await zone.join(""));
  const bob = crowd.pop();
  cast(bob);
  for (const player of crowd.slice(1)) player.close();
  await zone.advance(10_000);
  expect(bob.seat.channel).toBe(1);
  bob.move({ x: -4000, y: 0 });
  await zone.advance(10_000);
  expect([ada.seat.channel, bob.seat.channel]).toEqual([0, 0]);
});

describe("the portal", () => {
  const portal = { x: 400, y: 0, to: "cave", arrival: { x: 70, y: 80 } };
  const cave = { type: 2, name: "cave", game: field, capacity: 1, maxChannels: 1, queue: { maxLength: 0 } };

  test("it takes a player who is near and asks, and nobody else", async () => {
    const { zone, ada } = await enter({ portal }, {}, [cave]);
    expect(ofType(ada, ObjectType.PORTAL)).toMatchObject([{ name: "cave", x: 400, y: 0 }]);
    const { look } = stateOf(ada.self);
    usePortal(ada);
    ada.move({ x: 400, y: 0 });
    await zone.tick(10);
    expect([ada.seat.levelType, events(ada)]).toMatchObject([1, [{ reason: RejectReason.OUT_OF_RANGE }]]);

    usePortal(ada);
    await zone.tick(3);
    expect([ada.seat.levelType, ada.self, stateOf(ada.self)]).toMatchObject([2, { x: 70, y: 80 }, { look }]);
  });

  test("a player whom the other level will not take stays, and is told", async () => {
    const { zone, ada } = await enter({ portal: { ...portal, x: 0 } }, {}, [cave]);
    (await zone.connect("Bob")).join("cave");
    usePortal(ada);
    await zone.tick(3);
    expect([ada.seat.levelType, events(ada)]).toMatchObject([1, [{ reason: RejectReason.PORTAL_REFUSED }]]);
  });
});

describe("wounds", () => {
  const options = { monsters: [{ ...POST, x: 100, damage: 30 }], portal: { x: 0, y: 0, to: "cave" } };

  test.each([
    ["a switch", ({ ada }) => ada.join("test", { channel: 1 })],
    ["an evacuation", ({ zone }) => zone.core.map.find("test").allocator.evacuate(0)],
    ["the portal", ({ ada }) => usePortal(ada)],
    ["leaving and joining", ({ ada }) => [ada.leave(), ada.join()]],
  ])("they last through %s, and heal on time", async (_, move) => {
    const { zone, ada } = await enter(options, {}, [{ type: 2, name: "cave", game: field }]);
    cast(ada);
    await zone.advance(1200);
    expect(stateOf(ada.self).hitPoints).toBe(70);
    move({ zone, ada });
    await zone.advance(4000);
    expect([ada.seat.visit, stateOf(ada.self).hitPoints]).toEqual([2, 70]);
    await zone.advance(1000);
    expect(stateOf(ada.self).hitPoints).toBe(100);

    ada.join("test", { channel: 2 });
    await zone.tick(3);
    expect([ada.seat.visit, stateOf(ada.self).hitPoints]).toEqual([3, 100]);
  });
});

test("hopping to another channel is no way round the skill's cooldown", async () => {
  const { zone, ada } = await enter({ monsters: [POST] });
  cast(ada);
  await zone.tick();
  ada.join("test", { channel: 1 });
  await zone.tick(3);
  expect([ada.seat.channel, ada.received("refused")[0].retryAfterMs > 0]).toEqual([0, true]);
});

test.each([
  [10, 50],
  [250, 500],
])("a monster that steps every %i ms under %i ms ticks still respawns on time", async (stepMs, tickMs) => {
  const monster = { ...POST, hitPoints: 1, stepMs, respawnMs: 8000 };
  const { zone, ada } = await enter({ monsters: [monster] }, { tickMs });
  cast(ada);
  await zone.advance(7400);
  expect(monsters(ada)).toHaveLength(0);
  await zone.advance(1700);
  expect(monsters(ada)).toHaveLength(1);
});
