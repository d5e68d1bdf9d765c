import { expect, test } from "vitest";
import { seededRandom } from "../../../src/runtime/random.js";
import { footingZ } from "../../../src/terrain/ground.js";
import { loadTerrain } from "../../../src/terrain/load.js";
import { terrainSchema } from "../../../src/terrain/settings.js";
import { freely } from "../../../src/terrain/solid.js";
import { box, hillsObj, meshFile, objOf } from "../../terrain/meshes.js";
import { tryGround } from "../../terrain/trials.js";

const within = (random, [least, most], marginCm = 0) =>
  Math.round(least + marginCm + random() * (most - least - 2 * marginCm));

/** Anywhere on top of one of these boxes, up to where a body touches a wall at its edge. */
const onTopOf = (floors) => (random) => {
  const { x, y, z } = floors[Math.floor(random() * floors.length)];
  return { x: within(random, x, 34), y: within(random, y, 34), z: z[1] };
};

/**
 * Each makes a level in which there is a way between any two of the places that `anywhere` gives. A slot is a gap
 * between a floor and a ramp beside it, and a twist is a quad whose corners are not in one plane.
 */
const LEVELS = {
  hills(random) {
    const [heightCm, phase] = [within(random, [100, 250]), 7 * random()];
    const [lengthCm, widthCm] = [1.6, 2.2].map((share) => heightCm * (share + random()));
    const heightAt = (x, y) => 400 + heightCm * Math.sin(x / lengthCm + phase) * Math.cos(y / widthCm);
    const anywhere = (random) => ({ x: within(random, [0, 4000], 50), y: within(random, [0, 4000], 50) });
    return { text: hillsObj(heightAt), anywhere };
  },
  stairs(random) {
    const [riseCm, treadCm, steps] = [
      [12, 25],
      [28, 60],
      [10, 25],
    ].map((range) => within(random, range));
    const stairs = Array.from({ length: steps }, (_, step) =>
      box([step * treadCm, (step + 1) * treadCm], [-100, 100], [0, (step + 1) * riseCm]),
    );
    const topCm = steps * riseCm;
    const floors = [
      box([-1000, 0], [-600, 600], [-20, 0]),
      box([steps * treadCm, steps * treadCm + 800], [-600, 600], [topCm - 20, topCm]),
    ];
    return { text: objOf([...floors, ...stairs]), anywhere: onTopOf(floors) };
  },
  bridges(random) {
    const [plankCm, gapCm, dropCm] = [
      [20, 40],
      [2, 12],
      [30, 400],
    ].map((range) => within(random, range));
    const planks = Array.from({ length: Math.ceil(1000 / (plankCm + gapCm)) }, (_, plank) =>
      box([plank * (plankCm + gapCm), plank * (plankCm + gapCm) + plankCm], [-120, 120], [-5, 0]),
    );
    const banks = [box([-800, 0], [-500, 500], [-20, 0]), box([1000, 1800], [-500, 500], [-20, 0])];
    const river = box([0, 1000], [-500, 500], [-dropCm - 20, -dropCm]);
    const deck = box([0, 1000], [-120, 120], [-5, 0]);
    return { text: objOf([...banks, ...planks, river]), anywhere: onTopOf([...banks, deck]) };
  },
  slots(random) {
    const [gapCm, riseCm] = [within(random, [20, 30]), within(random, [60, 120])];
    const floors = [box([0, 600], [-300, 0], [-20, 0]), box([-300, 0], [-300, 400], [-20, 0])];
    const ramp = { ...box([0, 600], [gapCm, 400], [-20, 0]), rise: riseCm };
    return { text: objOf([...floors, ramp]), anywhere: onTopOf(floors) };
  },
  twists(random) {
    const heights = Array.from({ length: 81 }, () => within(random, [0, 80]) / 100);
    const corners = heights.map((z, at) => `v ${4 * Math.floor(at / 9)} ${z} ${4 * (at % 9)}`);
    const firsts = heights.map((_, at) => at + 1).filter((first) => first % 9 !== 0 && first < 72);
    const quads = firsts.map((first) => `f ${first} ${first + 1} ${first + 10} ${first + 9}`);
    const anywhere = (random) => ({ x: within(random, [0, 3200], 50), y: within(random, [0, 3200], 50) });
    return { text: [...corners, ...quads].join("\n"), anywhere };
  },
  storeys(random) {
    const storeyCm = within(random, [230, 400]);
    const floors = [0, 1, 2, 3].map((storey) => box([0, 1200], [0, 1200], [storey * storeyCm - 20, storey * storeyCm]));
    const ways = floors.slice(1).flatMap(({ z: [, topCm] }, storey) => {
      const y = storey % 2 ? [-300, 0] : [1200, 1500];
      return [
        box([0, 250], y, [topCm - storeyCm - 20, topCm - storeyCm]),
        { ...box([250, 950], y, [topCm - storeyCm - 1, topCm - storeyCm]), rise: storeyCm },
        box([950, 1200], y, [topCm - 20, topCm]),
      ];
    });
    return { text: objOf([...floors, ...ways]), anywhere: onTopOf(floors) };
  },
};

/** A speck of ground 2 km away makes the bake use the large cells of a large level, which take higher ledges for steps. */
const FAR_SPECK = "v 2000 0 2000\nv 2001 0 2000\nv 2000 0 2001\nf -3 -2 -1";

const cases = Object.entries(LEVELS).flatMap(([kind, make]) =>
  [1, 2, 3, 4].map((seed) => {
    const made = make(seededRandom(seed));
    return [kind, seed, { ...made, terrain: meshFile([], seed === 4 ? `${made.text}\n${FAR_SPECK}` : made.text) }];
  }),
);

test.each(cases)(
  "on %s of seed %d, every walk arrives, and no walk or push leaves the ground",
  async (_, seed, made) => {
    const { terrain, text, anywhere } = made;
    const walks = await tryGround({ terrain, spawns: [anywhere(seededRandom(seed))] }, text, anywhere, {
      seed,
      ledgeCm: seed === 4 ? 110 : 60,
    });
    const isShort = ({ to, end }) => Math.hypot(end.x - to.x, end.y - to.y, end.z - (to.z ?? end.z)) > 1;
    expect(walks.filter((walk) => walk.outcome !== "arrived" || isShort(walk))).toEqual([]);
  },
);

const LOW = box([-400, 0], [0, 400], [-300, 0]);
const high = (fromX) => box([fromX, 400], [0, 400], [-300, 40]);
const NONE = Number.NEGATIVE_INFINITY;

test.each([
  ["a gap, feet are level with the nearer side", meshFile([LOW, high(26)]), [0, 0, 40]],
  [
    "a face that is too steep to be a floor, feet are on it",
    meshFile([LOW, { ...box([0, 25], [0, 400], [-300, 0]), rise: 40 }, high(25)]),
    [0, 8, 32],
  ],
  [
    "a drop to a slope, there is no footing until the slope is within reach",
    meshFile([LOW, { ...box([0, 400], [0, 400], [-300, -70]), rise: 200 }]),
    [0, NONE, -60],
  ],
])("over %s", (_, file, heights) => {
  const terrain = loadTerrain(terrainSchema.parse(file));
  const found = [-5, 5, 20].map((x) => footingZ(terrain, { x, y: 200, z: 0 }, 64, 64, freely(new Set())));
  expect(found.map((z) => Math.round(z) + 0)).toEqual(heights);
});
