import { describe, expect, test, vi } from "vitest";
import { field } from "../../../src/games/index.js";
import { seededRandom } from "../../../src/runtime/random.js";
import { savedFeet } from "../../../src/terrain/fit.js";
import { flatLength } from "../../../src/terrain/geometry.js";
import { loadTerrain } from "../../../src/terrain/load.js";
import { planRoute } from "../../../src/terrain/route.js";
import { terrainSchema } from "../../../src/terrain/settings.js";
import { testGame } from "../../../src/testing/index.js";
import { fixture } from "../../support/fixture.js";
import { box, meshFile, objOf } from "../../terrain/meshes.js";
import { at, playerOn } from "../../terrain/player.js";

const load = (settings) => loadTerrain(terrainSchema.parse(settings));

/** Ground at 400, on a block with room inside. It has a wall, a shut cell, a plank in the air and a ramp. */
const terrain = meshFile([
  box([-1500, 1500], [-1500, 1500], [0, 400]),
  box([1000, 1020], [-1500, 1500], [400, 800]),
  box([-20, 20], [500, 900], [690, 700]),
  { ...box([-1200, -400], [-1400, -900], [399, 400]), rise: 400 },
]);
const level = { terrain, spawns: [at(0, 0, 400)] };

describe("a position with no z is on the ground", () => {
  test("in a spawn, a teleport, a `moveTo`, a transfer and a portal", async () => {
    const portal = { to: "test", x: 0, y: 0, arrival: { x: 70, y: 0 } };
    const otherLevels = [{ type: 2, name: "below", game: field, open: true, options: { portal }, spawns: [at(0, 0)] }];
    const { zone, act, crowd } = fixture({ level, otherLevels });
    const [ada] = await crowd(1);
    const heights = await act((room) => {
      const [npc, body] = [room.spawn({ type: 2, position: { x: 5, y: 5 } }), room.players.get(ada.id)];
      const spawnedAt = npc.position.z;
      npc.moveTo({ x: -800, y: -1100 });
      body.teleport({ x: -600, y: -1100 });
      return [spawnedAt, npc.position.z, body.position.z];
    });
    expect(heights).toEqual([400, 600, 700]);
    const bob = await zone.join("Bob", { level: "below" });
    bob.sendTo(field, { kind: { case: "usePortal", value: {} } });
    await zone.tick(5);
    expect(bob.self).toMatchObject(at(70, 0, 400));
  });

  test("in a level's spawns", async () => {
    const raised = meshFile([box([-500, 500], [-500, 500], [380, 400])]);
    const [ada] = await fixture({ level: { terrain: raised, spawns: [{ x: 9, y: 9 }] } }).crowd(1);
    expect(ada.self).toMatchObject(at(9, 9, 400));
  });
});

test("a saved place is put on the ground, unless the ground has gone from under it", () => {
  const heights = [520, 370, 1500].map((z) => savedFeet(load(terrain), at(0, 0, z)).z);
  expect(heights).toEqual([400, 400, 1500]);
});

test.each([
  ["174 cm behind a wall", { x: 1194, y: 0 }, "blocked"],
  ["just behind a wall", { x: 1022, y: 0 }, "blocked"],
  ["over a cliff", { x: 0, y: -1674 }, "blocked"],
  ["on a plank", at(0, 700, 700), "blocked"],
  ["on a plank's rim", at(45, 700, 700), "blocked"],
  ["against a wall", { x: 990, y: 0 }, "arrived"],
  ["at a cliff's edge", { x: 0, y: -1495 }, "arrived"],
  ["in mid-jump", at(500, 0, 520), "arrived"],
  ["inside a ramp", at(-1000, -1150, 400), "arrived"],
])("a walk to a point %s, %o, ends as %s", async (_, goal, outcome) => {
  const { zone, act, crowd } = fixture({ level });
  await crowd(1);
  const done = vi.fn();
  await act((room) => room.spawn({ type: 2, position: { x: 0, y: 0 } }).walkTo(goal, 1000, { done }));
  await zone.advance(5000);
  expect(done.mock.calls).toEqual([[outcome]]);
});

test("a player on a plank cannot wear a monster down, and one on the ground is bitten and knocked back", async () => {
  const monsters = [{ x: 300, y: 700, roamCm: 0, hitPoints: 60, knockBackCm: 300 }];
  const fight = async (z) => {
    const game = {
      ...field,
      open: (...given) => ({ ...field.open(...given), resume: (me) => me.teleport(at(0, 700, z)) }),
    };
    const zone = testGame(game, { level: { ...level, options: { monsters, skill: { damage: z > 400 ? 20 : 1 } } } });
    const ada = await zone.join("Ada");
    ada.resume();
    await zone.tick(2);
    for (let cast = 0; cast < 5; cast++) {
      ada.send({ kind: { case: "cast", value: {} } });
      await zone.advance(650);
    }
    return { slain: ada.messages.some(({ kind }) => kind.value.defeated), hits: ada.messages.length, x: ada.self.x };
  };
  expect(await fight(700)).toEqual({ slain: false, hits: 5, x: 0 });
  expect((await fight(400)).x).toBeLessThanOrEqual(-300);
});

describe("on 2 m of cobbles in 20,000 triangles", () => {
  const random = seededRandom(1);
  const steps = [...Array(101).keys()];
  const corners = steps.flatMap((row) => steps.map((column) => `v ${row / 50} ${0.03 * random()} ${column / 50}`));
  const quads = steps.slice(1).flatMap((row) => steps.slice(1).map((column) => 101 * (row - 1) + column));
  const faces = quads.map((first) => `f ${first} ${first + 1} ${first + 102} ${first + 101}`);
  const rim = objOf([box([-500, 700], [-500, 700], [-30, -5])]).replace(/(?<=^f.*)\d+/gm, (index) => String(index - 9));
  const cobbles = meshFile([], [...corners, ...faces, rim].join("\n"));

  test("a player who jumps is not corrected, since the mesh is simplified", async () => {
    const { go, player } = await playerOn({ terrain: cobbles }, at(20, 100, 3));
    const jump = [...Array(20).keys()].map((frame) => 3 + Math.round(120 * (1 - ((frame - 9) / 10) ** 2)));
    const trail = [0, 1, 2, 3, 4].flatMap((count) => jump.map((z, frame) => at(20 + 30 * count + frame, 100, z)));
    expect([await go(trail, { eachMs: 50 }), player.self.x]).toEqual([0, 159]);
    expect(load(cobbles).baked.solid.tags.length).toBeLessThan(1000);
  });
});

test("on slivers that cannot be simplified, an honest player's moves wait, and are not refused", async () => {
  const slats = Array.from({ length: 400 }, (_, slat) => box([slat / 2, slat / 2 + 0.5], [0, 300], [-20, 0]));
  const { go, player, zone } = await playerOn({ terrain: meshFile(slats) }, at(40, 100));
  const jump = [...Array(20).keys()].map((frame) => Math.round(120 * (1 - ((frame - 9) / 10) ** 2)));
  const trail = [0, 1, 2, 3].flatMap((count) => jump.map((z, frame) => at(40 + 20 * count + frame, 100, z)));
  await go(trail, { eachMs: 50 });
  await zone.advance(1500);
  expect([await go([]), player.self]).toMatchObject([0, at(119, 100, 0)]);
});

test("a finely drawn bar still blocks once it is simplified", () => {
  const links = Array.from({ length: 100 }, (_, link) => box([0, 2], [0, 2], [3 * link, 3 * link + 3]));
  const { solid } = load(meshFile([box([-500, 500], [-500, 500], [-20, 0]), ...links]));
  const passes = (y) => solid.isClear(at(-50, y, 62), at(50, y, 62), 11, { open: new Set(), left: 1e6 });
  expect([passes(5), passes(30)]).toEqual([false, true]);
});

test.each([40_900, 80_000, 249_000])("ground %d cm above the lowest has its height and its walls", (z) => {
  const floors = [0, z].map((top) => box([-1000, 1000], [-1000, 1000], [top - 20, top]));
  const high = load(meshFile([...floors, box([0, 20], [-1000, 600], [z, z + 300])]));
  const path = high.path(at(-300, -600, z), at(300, -600, z), new Set());
  expect([flatLength(path) > 2500, new Set(path.map((point) => Math.round(point.z)))]).toEqual([true, new Set([z])]);
});

describe("among 900 pillars, with a cell in one corner", () => {
  const lines = Array.from({ length: 30 }, (_, index) => 1000 + 300 * index);
  const settings = {
    file: meshFile([
      box([0, 10_000], [0, 10_000], [-20, 0]),
      ...lines.flatMap((x) => lines.map((y) => box([x, x + 60], [y, y + 60], [0, 300]))),
      box([0, 600], [600, 620], [0, 300]),
      box([600, 620], [0, 620], [0, 300], "Door"),
    ]),
    doors: ["Door"],
  };

  test.each([at(300, 300), at(565, 300)])("a shut door costs a walk to %o no more than an open one", (goal) => {
    const effortOf = (open) => {
      const query = { open: new Set(open), left: 1e9 };
      return [planRoute(load(settings), at(900, 900), goal, query)?.arrives, 1e9 - query.left];
    };
    const [[isShutWay, shut], [isOpenWay, open]] = [effortOf([]), effortOf([0])];
    expect([isShutWay, isOpenWay, shut < 3 * open]).toEqual([undefined, true, true]);
  });

  test("long walks that start together are planned over several ticks, and all arrive", async () => {
    const { zone, act, crowd } = fixture({ level: { terrain: settings, spawns: [at(900, 900)] } });
    await crowd(1);
    const done = vi.fn();
    const npcs = await act((room) => Array.from({ length: 60 }, () => room.spawn({ type: 2, position: at(900, 900) })));
    await act(() => npcs.map((npc) => npc.walkTo({ x: 9900, y: 7900 }, 2000, { done })));
    await zone.tick();
    const started = npcs.filter(({ position }) => position.x !== 900).length;
    await zone.advance(15_000);
    expect([started > 0 && started < 60, done.mock.calls]).toEqual([true, Array(60).fill(["arrived"])]);
  });
});
