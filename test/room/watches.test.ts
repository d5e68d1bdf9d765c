import { expect, test, vi } from "vitest";
import { ShapeIndex } from "../../src/room/shape-index.js";
import { shapeOf } from "../../src/room/shapes.js";
import { seededRandom } from "../../src/runtime/random.js";
import { fail, fixture as messageFixture } from "../game/fixture.js";
import { fixture } from "../support/fixture.js";

const strip = (x) => ({ position: { x, y: 0, z: 0 }, size: { x: 2, y: 400, z: 200 } });

async function watching(regions) {
  const kit = fixture({ level: { spawns: [{ x: 0, y: 0 }] } });
  const [ada] = await kit.crowd(1);
  const heard = [];
  const watches = await kit.act((room) =>
    Object.entries(regions).map(([name, region]) =>
      room.watch(region, {
        enter: (object) => void heard.push(`${object.name} enters ${name}`),
        leave: (object) => void heard.push(`${object.name} leaves ${name}`),
      }),
    ),
  );
  const npc = await kit.act((room) => room.spawn({ type: 2, name: "Rat", position: { x: 0, y: 0 } }));
  const after = async (job) => {
    await kit.act(job);
    await kit.zone.tick(2);
    return heard.splice(0);
  };
  return { ...kit, ada, npc, watches, after };
}

test("a move, a walk, a push and `moveTo` cross thin regions in order within one tick, and a teleport does not", async () => {
  const { ada, npc, after } = await watching({ far: strip(200), near: strip(100) });
  const crossing = (who, ...names) => names.flatMap((name) => [`${who} enters ${name}`, `${who} leaves ${name}`]);
  expect(await after(() => ada.move({ x: 300, y: 0 }))).toEqual(crossing("player 0", "near", "far"));
  expect(await after((room) => room.players.get(ada.id).teleport({ x: 0, y: 0 }))).toEqual([]);
  expect(await after(() => npc.walkTo({ x: 300, y: 0 }, 100_000))).toEqual(crossing("Rat", "near", "far"));
  expect(await after(() => npc.push({ x: 0, y: 0 }, 0))).toEqual(crossing("Rat", "far", "near"));
  expect(await after(() => npc.moveTo({ x: 150, y: 0 }))).toEqual(crossing("Rat", "near"));
});

test("those who are inside at the start or appear there enter, and those who vanish leave", async () => {
  const { ada, npc, after } = await watching({ camp: { position: { x: 0, y: 0 }, radiusCm: 100 } });
  expect(await after(() => npc.moveTo({ x: 50, y: 0, z: 900 }))).toEqual(["player 0 enters camp", "Rat enters camp"]);
  expect(await after(() => [npc.despawn(), ada.leave()])).toEqual(["Rat leaves camp", "player 0 leaves camp"]);
});

test("a cancelled watch hears no more", async () => {
  const { npc, after, watches } = await watching({ line: strip(100) });
  expect(await after(() => [npc.moveTo({ x: 100, y: 0 }), watches[0].cancel()])).toEqual([]);
});

test.each([
  [
    "a turned box",
    { position: { x: 0, y: 0, z: 0 }, size: { x: 400, y: 20, z: 100 }, yaw: 45 },
    [100, 100, 50],
    [100, -100, 0],
  ],
  ["a box, by height", { min: { x: 0, y: 0, z: 0 }, max: { x: 90, y: 90, z: 90 } }, [90, 0, 0], [90, 0, 91]],
  ["a ball", { position: { x: 0, y: 0, z: 0 }, radiusCm: 50 }, [30, 0, 40], [30, 0, 41]],
])("%s holds what is in it", (_, region, inside, outside) => {
  const holds = ([x, y, z]) => shapeOf(region).meets({ x, y, z }, { x, y, z }) !== undefined;
  expect([holds(inside), holds(outside)]).toEqual([true, false]);
});

test("the index finds every shape that a move meets, of any size, and none for a move that is far from them", () => {
  const random = seededRandom(1);
  const near = ({ x, y }, cm) => ({ x: x + cm * (random() - 0.5), y: y + cm * (random() - 0.5), z: 0 });
  const items = Array.from({ length: 100 }, () => ({
    shape: shapeOf({ position: near({ x: 0, y: 0 }, 40_000), radiusCm: 10 ** (1 + 3 * random()) }),
  }));
  const index = new ShapeIndex();
  for (const item of items) index.add(item);
  let met = 0;
  for (let move = 0; move < 500; move++) {
    const from = near({ x: 0, y: 0 }, 40_000);
    const to = near(from, 10 ** (5 * random()));
    const [found, due] = [index.near(from, to), items.filter(({ shape }) => shape.meets(from, to) !== undefined)];
    met += due.length;
    expect(due.filter((item) => !found?.has(item))).toEqual([]);
  }
  expect([met > 500, index.near({ x: 200_000, y: 0 }, { x: 200_080, y: 0 })]).toEqual([true, undefined]);
});

test("a hook that throws starts no watch and crosses no region, and a bad region is named", async () => {
  const { zone, act } = messageFixture(undefined, { expectErrors: true });
  const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
  const enter = vi.fn();
  const room = await act(bob, (_, room) => room.watch(strip(100), { enter }) && room);
  await act(ada, (player) => [player.teleport({ x: 100, y: 0 }), room.watch(strip(0), { enter }), fail()]);
  expect(enter).not.toHaveBeenCalled();
  expect(() => room.watch(undefined, { enter })).toThrow("A region is a marker");
  expect(() => room.watch(strip(0), { entered: enter })).toThrow("needs an `enter` or a `leave`");
});
