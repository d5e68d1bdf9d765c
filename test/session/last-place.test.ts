import { expect, test } from "vitest";
import { RefusalReason } from "../../src/index.js";
import { accountFixture } from "../accounts/fixture.js";
import { memoryStore } from "../accounts/store.js";
import { reasons } from "../game/fixture.js";
import { box, meshFile } from "../terrain/meshes.js";

const fixture = (options = {}) =>
  accountFixture({ store: memoryStore(), cave: { spawns: [{ x: 7, y: 7 }] }, ...options });
const whereIs = (player) => [player.seat?.levelType, player.self?.x];

async function comeBack(zone) {
  const player = await zone.connect("ada", "ada");
  player.sendPacket({ case: "join", value: {} });
  await zone.tick(4);
  return player;
}

async function walkInCave({ zone, seated }) {
  const ada = await seated("ada");
  ada.join("cave");
  await zone.tick(3);
  ada.move({ x: 300, y: 0 });
  await zone.tick();
  return ada;
}

test("a join with no level goes to where the player left, and a new player's to the first open level", async () => {
  const kit = fixture();
  expect(whereIs(await comeBack(kit.zone))).toEqual([1, 0]);
  (await walkInCave(kit)).close();
  expect(whereIs(await comeBack(kit.zone))).toEqual([2, 300]);
});

test("a position is saved while the player plays, with no write of their data", async () => {
  const kit = fixture();
  await walkInCave(kit);
  await kit.zone.advance(4000);
  expect([kit.store.places.get("ada"), kit.store.commits]).toMatchObject([{ level: "cave", position: { x: 300 } }, []]);
});

test("a place in a private instance is never saved, so the last public one is kept", async () => {
  const kit = fixture();
  const ada = await walkInCave(kit);
  ada.join("test", { instanceKey: "raid" });
  await kit.zone.advance(9000);
  ada.close();
  expect(whereIs(await comeBack(kit.zone))).toEqual([2, 300]);
});

test.each([
  ["a level that is gone", { level: "atlantis", position: { x: 5, y: 5 } }, [1, 0]],
  ["a spot outside the level's new bounds", { level: "cave", position: { x: 9e6, y: 5 } }, [2, 7]],
])("%s falls back to a spawn", async (_, place, where) => {
  const { zone, store } = fixture();
  store.places.set("ada", place);
  expect(whereIs(await comeBack(zone))).toEqual(where);
});

const terrain = meshFile([box([-2000, 2000], [-2000, 2000], [-20, 0])]);

test.each([
  ["on the level's ground is kept", 1500, 1500],
  ["that the level's ground no longer reaches falls back to a spawn", 2500, 7],
])("a spot %s", async (_, savedX, x) => {
  const { zone, store } = fixture({ cave: { terrain, spawns: [{ x: 7, y: 7 }] } });
  store.places.set("ada", { level: "cave", position: { x: savedX, y: 5 } });
  expect(whereIs(await comeBack(zone))).toEqual([2, x]);
});

test("`admit` is still asked", async () => {
  const { zone, store } = fixture({ rules: { admit: (_, level) => level.name !== "cave" } });
  store.places.set("ada", { level: "cave", position: { x: 5, y: 5 } });
  expect(reasons(await comeBack(zone))).toEqual([RefusalReason.VETOED]);
});

test("`place` is told where the player left", async () => {
  const { zone, store } = fixture({ place: (_player, last) => last ?? { level: "test" } });
  store.places.set("ada", { level: "cave", position: { x: 55, y: 5 } });
  const players = [await zone.connect("ada", "ada"), await zone.connect("bob", "bob")];
  await zone.tick(2);
  expect(players.map(whereIs)).toEqual([
    [2, 55],
    [1, 0],
  ]);
});

test("`place` is asked again, with no last place, for a player whom that level no longer admits", async () => {
  const { zone, store } = fixture({
    place: (_player, last) => last ?? { level: "test" },
    rules: { admit: (_, level) => level.name !== "cave" },
  });
  store.places.set("ada", { level: "cave", position: { x: 55, y: 5 } });
  const ada = await zone.connect("ada", "ada");
  await zone.tick(2);
  expect([whereIs(ada), reasons(ada)]).toEqual([[1, 0], []]);
});
