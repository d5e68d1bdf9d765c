import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { fixture } from "../support/fixture.js";

// A radius of 800 makes cells of 1,000, which an object keeps until it is 100 outside.
const RADIUS_CM = 800;
const TEN_KM = 1_000_000;

/** A 20 km map, with a player at each place. */
async function field(places, level = {}) {
  const bounds = { min: { x: -TEN_KM, y: -TEN_KM }, max: { x: TEN_KM, y: TEN_KM } };
  const kit = fixture({ level: { capacity: 500, bounds, viewRadiusCm: RADIUS_CM, ...level } });
  const players = await Promise.all(places.map(() => kit.zone.connect("")));
  for (const player of players) player.join();
  await kit.zone.tick();
  const teleport = (player, place) => kit.act((room) => room.players.get(player.id).teleport(place));
  await kit.act((room) => players.map((player, index) => room.players.get(player.id).teleport(places[index])));
  for (const player of players) player.frames.length = 0;
  return { ...kit, players, teleport, cells: kit.zone.core.map.find("test").channels.get(0)?.room.scene.grid.cells };
}

const at = (x, y = 500) => ({ x, y });
const idsOf = (objects) => [...objects].map((object) => Number(object.id)).sort((a, b) => a - b);
const comingsAndGoings = (player) =>
  player.received("tick").flatMap(({ spawns, despawns }) => [...spawns.map(() => "in"), ...despawns.map(() => "out")]);

async function pace(zone, player, xs) {
  for (const x of xs) {
    player.move(at(x));
    await zone.advance(500);
  }
}

describe("a walker", () => {
  test("spawns on coming into view and despawns on leaving it, and is not heard of outside", async () => {
    const { zone, players } = await field([at(500), at(2900)]);
    const [watcher, walker] = players;
    await pace(zone, walker, [2600, 2300]);
    expect(watcher.frames).toEqual([]);
    await pace(zone, walker, [2000, 1700]);
    expect(watcher.objects.get(walker.id)).toMatchObject(at(1700));
    await pace(zone, walker, [2000, 2300, 2600]);
    expect(players.map(comingsAndGoings)).toEqual(Array(2).fill(["in", "out"]));
  });

  test.each([
    ["inside", 1500, true],
    ["outside", 2500, false],
  ])("who paces over the edge of view from %s does not flicker, and nor does what they see", async (_, x, seen) => {
    const { zone, players } = await field([at(500), at(x)]);
    const [watcher, pacer] = players;
    await pace(zone, pacer, Array(10).fill([1910, 2090]).flat());
    expect(players.map(comingsAndGoings)).toEqual([[], []]);
    expect([pacer.self.x, watcher.objects.has(pacer.id)]).toEqual([2090, seen]);
  });

  test("is seen at exactly the radius, though both have strayed from cells that are out of each other's sight", async () => {
    const { players, teleport } = await field([at(500), at(2500)]);
    const [west, east] = players;
    await teleport(west, at(1100));
    await teleport(east, at(1100 + RADIUS_CM));
    expect(idsOf(west.objects.values())).toEqual(idsOf(players));
  });

  test("who teleports swaps one neighbourhood for another in a single frame", async () => {
    const { players, teleport } = await field([at(0), at(10), at(-TEN_KM, TEN_KM)]);
    const [jumper, behind, ahead] = players;
    await teleport(jumper, at(-TEN_KM, TEN_KM));
    expect(jumper.frames).toHaveLength(1);
    expect(jumper.objects).toEqual(ahead.objects);
    expect(idsOf(ahead.objects.values())).toEqual(idsOf([jumper, ahead]));
    expect(behind.received("tick")).toMatchObject([{ despawns: [jumper.id], slots: [] }]);
  });
});

test("a 20 km map holds only its occupied cells, each with a topic below the channel's", async () => {
  const { zone, players, teleport, cells } = await field([at(-TEN_KM, -TEN_KM), at(0)]);
  for (let x = -TEN_KM; x <= TEN_KM; x += 20_000) {
    await teleport(players[1], at(x, TEN_KM));
    expect(cells.size).toBe(2);
  }
  expect([...zone.network.subscribers.keys()].filter((topic) => topic.includes("channel")).sort()).toEqual([
    "level/test/channel/0/cell/-1000,-1000",
    "level/test/channel/0/cell/1000,1000",
  ]);
});

test("each cell's changes are encoded once, and a client that sees nine cells gets one frame", async () => {
  const places = [-500, 500, 1500].flatMap((x) => [-500, 500, 1500].map((y) => at(x, y)));
  const { zone, players } = await field(places);
  const encodeChanges = vi.spyOn(zone.core.map.find("test").channels.get(0)?.room.replicator.encoder, "encodeChanges");
  for (const player of players) player.move(at(player.self.x + 10, player.self.y));
  await zone.tick();
  expect(encodeChanges).toHaveBeenCalledTimes(9);
  expect(players.map((player) => player.frames.length)).toEqual(Array(9).fill(1));
  expect(players.map((player) => player.received("tick")[0].slots.length)).toEqual([4, 6, 4, 6, 9, 6, 4, 6, 4]);
});

test("a crowd in one cell all see each other, for one publish a tick, and can cross a border together", async () => {
  const { zone, players, cells } = await field(Array(80).fill(at(900)));
  const publish = vi.spyOn(zone.network, "publish");
  for (const [index, player] of players.entries()) player.move(at(900, index));
  await zone.tick();
  expect(publish).toHaveBeenCalledOnce();
  for (const [index, player] of players.entries()) player.move(at(1200, index));
  await zone.tick();
  const expected = players.map((player, index) => `${player.id}: 1200, ${index}`).sort();
  for (const player of players) {
    expect([...player.objects.values()].map(({ id, x, y }) => `${id}: ${x}, ${y}`).sort()).toEqual(expected);
    expect([player.frames.length, comingsAndGoings(player)]).toEqual([2, []]);
  }
  expect(cells.size).toBe(1);
});

describe.each([
  ["cells", RADIUS_CM],
  ["no cells", undefined],
])("with %s", (_, viewRadiusCm) => {
  const within = (limit) => fc.integer({ min: -limit, max: limit });
  const point = fc.record({ x: within(4000), y: within(4000) });
  /** Placed, then nudged, so that some have strayed over a border and kept their cell. */
  const strayer = fc.record({ start: point, dx: within(150), dy: within(150) });
  const strayers = (length) => fc.array(strayer, { minLength: length, maxLength: length });
  const nudged = ({ start, dx, dy }) => at(start.x + dx, start.y + dy);
  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

  test("near finds what a search of every object finds", async () => {
    const queries = fc.array(fc.tuple(point, fc.oneof(fc.nat(1500), fc.nat(9000))), { minLength: 30 });
    const property = fc.asyncProperty(strayers(300), queries, async (wolves, asked) => {
      const { act } = await field([at(0)], { viewRadiusCm });
      await act((room) => {
        for (const wolf of wolves) room.spawn({ type: 2, position: wolf.start }).moveTo(nudged(wolf));
        const all = [...room.objects.values()];
        for (const [centre, radiusCm] of [...asked, ...wolves.map((wolf) => [nudged(wolf), 0])]) {
          const expected = all.filter(({ position }) => distance(position, centre) <= radiusCm);
          expect(idsOf(room.near(centre, radiusCm))).toEqual(idsOf(expected));
        }
      });
    });
    await fc.assert(property, { seed: 8, numRuns: 5, endOnFailure: true });
  });

  test("broadcastNear reaches exactly those who see an object, and those who would see one at a point", async () => {
    const property = fc.asyncProperty(strayers(12), strayer, point, async (people, wolf, spot) => {
      const starts = people.map(({ start }) => start);
      const { act, players } = await field(starts, { viewRadiusCm });
      const sources = await act((room) => {
        for (const [index, { id }] of players.entries()) room.players.get(id).teleport(nudged(people[index]));
        const object = room.spawn({ type: 2, position: wolf.start });
        object.moveTo(nudged(wolf));
        room.broadcastNear(object, { value: "object" });
        room.broadcastNear(spot, { value: "point" });
        return { object, point: room.spawn({ type: 2, position: spot }) };
      });
      for (const player of players) {
        const heard = player.messages.map(({ value }) => value);
        expect(heard).toEqual(Object.keys(sources).filter((kind) => player.objects.has(sources[kind].id)));
        if (distance(player.self, spot) <= RADIUS_CM) expect(heard).toContain("point");
      }
    });
    await fc.assert(property, { seed: 9, numRuns: 20 });
  });
});

test("broadcastNear reaches those who saw an object that has just despawned", async () => {
  const { act, players } = await field([at(0), at(9000)]);
  const wolf = await act((room) => room.spawn({ type: 2, position: at(100) }));
  await act((room) => {
    wolf.despawn();
    room.broadcastNear(wolf, { value: "howl" });
  });
  expect(players.map((player) => player.messages.length)).toEqual([1, 0]);
});

test("near answers for a point far off the map, where adding one to a cell number changes nothing", async () => {
  const { act } = await field(Array.from({ length: 12 }, (_, index) => at(5000 * index)));
  // Only a timeout in vm can end a loop that never yields.
  const search = (room) => runInNewContext("room.near({ x: 1e20, y: 0 }, 100)", { room }, { timeout: 5000 });
  expect(await act(search)).toEqual([]);
});
