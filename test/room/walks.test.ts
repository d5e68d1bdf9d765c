import { describe, expect, test, vi } from "vitest";
import { field } from "../../src/games/index.js";
import { field as messages } from "../../src/games/messages.js";
import { ObjectType } from "../../src/index.js";
import { decodeValue } from "../../src/persistence/codec.js";
import { Journal } from "../../src/persistence/journal.js";
import { RoomTerrain } from "../../src/room/room-terrain.js";
import { flatLength } from "../../src/terrain/geometry.js";
import { loadTerrain } from "../../src/terrain/load.js";
import { terrainSchema } from "../../src/terrain/settings.js";
import { testGame } from "../../src/testing/index.js";
import { fail, fixture as messageFixture } from "../game/fixture.js";
import { fixture } from "../support/fixture.js";
import { box, meshFile, YARD } from "../terrain/meshes.js";

const CELL = [box([1500, 1520], [1400, 2000], [0, 400]), box([1500, 2000], [1380, 1400], [0, 400], "Cell door")];
const terrain = { file: meshFile([...YARD, ...CELL]), doors: ["Gate", "Cell door"] };
const spawns = [{ x: -300, y: 0 }];

async function withWalker(level, start = { x: -300, y: 0 }) {
  const kit = fixture({ level });
  const [player] = await kit.crowd(1);
  const npc = await kit.act((room) => room.spawn({ type: ObjectType.MONSTER, position: start }));
  /** Where the player sees it after each tick, until it stops. */
  const watch = async () => {
    const trail = [];
    while (npc.walking && trail.length < 2000) {
      await kit.zone.tick();
      trail.push({ ...player.objects.get(npc.id) });
    }
    return trail;
  };
  return { ...kit, npc, player, watch, done: vi.fn() };
}

describe("walkTo", () => {
  test("goes straight with no terrain, every stepMs, and leaves nothing scheduled", async () => {
    const { zone, act, npc, watch, done } = await withWalker({}, { x: 0, y: 0 });
    await zone.tick(2);
    const idle = zone.timers;
    await act(() => npc.walkTo({ x: 0, y: 250 }, 400, { stepMs: 250, done }));
    const trail = await watch();
    expect([...new Set(trail.map(({ y }) => y))]).toEqual([0, 100, 200, 250]);
    expect([trail.at(-1).yaw, done.mock.calls, zone.timers]).toEqual([90, [["arrived"]], idle]);
  });

  test("keeps its speed when it is slow, or redirected in every tick", async () => {
    const { act, npc } = await withWalker({}, { x: 0, y: 0 });
    for (let tick = 0; tick <= 40; tick++) await act(() => npc.walkTo({ x: 1000, y: 0 }, 5, { stepMs: 100 }));
    expect(npc.position.x).toBeCloseTo(10, -0.5);
  });

  test.each(["stop", "moveTo", "despawn"])("is ended by %s, with no call to done", async (method) => {
    const { zone, act, npc, done } = await withWalker({});
    await act(() => npc.walkTo({ x: 0, y: 0 }, 400, { done }));
    const position = await act(() => npc[method](npc.position) ?? npc.position);
    await zone.advance(2000);
    expect([npc.position, npc.walking, done.mock.calls]).toEqual([position, false, []]);
  });

  test("goes round a wall at its speed, and up stairs on the floor", async () => {
    const { act, npc, watch, done } = await withWalker({ terrain, spawns });
    const path = await act((room) => room.terrain.path(npc.position, { x: 300, y: 0 }));
    await act(() => npc.walkTo({ x: 300, y: 0 }, 1000, { done }));
    const trail = await watch();
    expect(flatLength(path)).toBeCloseTo(3600, -2.3);
    expect(Math.abs(trail.length - flatLength(path) / 50)).toBeLessThan(2);
    expect(trail.filter(({ x, y, z }) => z !== 0 || (Math.abs(x) < 30 && y < 1700))).toEqual([]);
    await act(() => npc.walkTo({ x: -1000, y: -1000, z: 300 }, 1000, { done }));
    expect((await watch()).at(-1)).toMatchObject({ x: -1000, y: -1000, z: 300 });
    expect(done.mock.calls).toEqual([["arrived"], ["arrived"]]);
  });

  test("is blocked when a door closes the only way", async () => {
    const { act, npc, watch, done } = await withWalker({ terrain, spawns }, { x: 1750, y: 800 });
    await act((room) => {
      room.terrain.openDoor("Cell door");
      npc.walkTo({ x: 1750, y: 1800 }, 400, { done });
    });
    await act((room) => room.after(500, () => room.terrain.closeDoor("Cell door")));
    await watch();
    expect(done.mock.calls).toEqual([["blocked"]]);
    expect(npc.position.y).toBeCloseTo(1000, -2.2);
  });
});

describe("a room's terrain", () => {
  test("has doors of its own, which decide sight and paths", async () => {
    const { crowd, act } = fixture({ level: { terrain, spawns, capacity: 1 } });
    await crowd(2);
    await act((room) => room.terrain.openDoor("Gate"), 1);
    const [from, to] = [-300, 300].map((x) => ({ x, y: 0 }));
    const look = ({ terrain }) => [
      terrain.isOpen("Gate"),
      terrain.canSee(from, to),
      flatLength(terrain.path(from, to)) < 650,
    ];
    expect(await act(look, 0)).toEqual([false, false, false]);
    expect(await act(look, 1)).toEqual([true, true, true]);
  });

  test("finds the real floor's height, and names an unknown door", () => {
    const room = new RoomTerrain(loadTerrain(terrainSchema.parse(terrain)), new Journal(), { nowMs: 0 });
    expect(room.nearest({ x: -1550, y: -750, z: 200 })).toEqual({ x: -1550, y: -750, z: 150 });
    expect(room.nearest({ x: -1000, y: -1000 })).toEqual({ x: -1000, y: -1000, z: 0 });
    expect(room.nearest({ x: -5, y: 500 }).x).toBeLessThanOrEqual(-34);
    expect(room.nearest({ x: 9000, y: 0 })).toBeUndefined();
    expect(() => room.openDoor("gate")).toThrow('There is no door "gate". The level\'s are ["Gate","Cell door"]');
  });

  test("has its doors put back when a `message` hook throws", async () => {
    const { zone, act } = messageFixture(undefined, { expectErrors: true, level: { terrain, spawns } });
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    await act(ada, (_, room) => room.terrain.openDoor("Gate"));
    await act(ada, (_, { terrain }) => [terrain.closeDoor("Gate"), terrain.openDoor("Cell door"), fail()]);
    expect(await act(bob, (_, { terrain }) => terrain.doors.filter((door) => terrain.isOpen(door)))).toEqual(["Gate"]);
  });

  test("packs its open doors by name, beside the game's state", async () => {
    const { zone, crowd, act } = fixture({ level: { terrain, spawns }, hooks: () => ({ pack: () => "a\nb" }) });
    await crowd(1);
    await act((room) => room.terrain.openDoor("Cell door"));
    const packing = zone.core.map
      .find("test")
      .channels.get(0)
      .room.pack((packed) => packed);
    await zone.tick();
    const next = new RoomTerrain(
      loadTerrain(terrainSchema.parse({ ...terrain, doors: ["Cell door"] })),
      new Journal(),
      { nowMs: 0 },
    );
    expect([decodeValue(next.unpack(await packing)), next.isOpen("Cell door")]).toEqual(["a\nb", true]);
  });
});

test("field shuts its gate for a fight, and the monster comes round the wall before it bites", async () => {
  const monsters = [{ x: 200, y: 0, roamCm: 0, speedCmPerSecond: 800 }];
  const options = { monsters, gates: [{ door: "Gate", x: 0, y: 0 }] };
  const zone = testGame(field, { level: { terrain, options, spawns: [{ x: -200, y: 0 }] } });
  const ada = await zone.join("Ada");
  const find = (type) => [...ada.objects.values()].find((object) => object.type === type);
  const bites = () => ada.messages.filter(({ kind }) => kind.value.targetId === ada.id);
  expect(find(messages.FieldObjectType.GATE)).toBeUndefined();
  ada.send({ kind: { case: "cast", value: {} } });
  await zone.advance(3000);
  expect([find(messages.FieldObjectType.GATE).name, bites()]).toEqual(["Gate", []]);
  await zone.advance(3000);
  expect(find(ObjectType.MONSTER).x).toBeLessThan(0);
  expect(bites()).not.toEqual([]);
});

test("field's skill does not pass through a wall, and picks the nearest monster that it can reach", async () => {
  const monsters = [60, -400].map((x) => ({ x, y: 900, speedCmPerSecond: 0 }));
  const zone = testGame(field, { level: { terrain, options: { monsters }, spawns: [{ x: -60, y: 900 }] } });
  const ada = await zone.join("Ada");
  const [behindWall, inOpen] = [60, -400].map((at) => [...ada.objects.values()].find(({ x }) => x === at));
  for (const targetId of [behindWall.id, 0n]) ada.send({ kind: { case: "cast", value: { targetId } } });
  await zone.tick(2);
  expect(ada.messages.map(({ kind }) => kind.value)).toMatchObject([
    { reason: messages.RejectReason.OUT_OF_RANGE },
    { targetId: inOpen.id },
  ]);
});
