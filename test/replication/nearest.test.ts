import fc from "fast-check";
import { expect, test } from "vitest";
import { isInside, ranked } from "../../src/replication/disc.js";
import { Nearest } from "../../src/replication/nearest.js";
import { seededRandom } from "../../src/runtime/random.js";

const centre = fc.oneof(fc.integer({ min: -500, max: 500 }), fc.constantFrom(-999e6, 999e6));
const cluster = fc.record({ x: centre, y: centre, count: fc.nat(200), sideCm: fc.constantFrom(1, 30, 3000, 1e6) });
const search = fc.record({
  clusters: fc.array(cluster, { minLength: 1, maxLength: 4 }),
  nearSquared: fc.constantFrom(1e-9, 500 ** 2, 1e15, Number.POSITIVE_INFINITY),
  seenOneIn: fc.constantFrom(1, 3),
  wanted: fc.constantFrom(46, 96),
});

test("however objects are spread, a search finds at least the nearest 40 that a viewer sees, and no others", () => {
  const nearest = new Nearest();
  const property = fc.property(search, ({ clusters, nearSquared, seenOneIn, wanted }) => {
    const random = seededRandom(clusters.length);
    const near = (cm, sideCm) => cm + Math.floor(random() * sideCm);
    const objects = clusters
      .flatMap(({ x, y, count, sideCm }) => Array.from({ length: count + 1 }, () => [near(x, sideCm), near(y, sideCm)]))
      .map(([x, y], slot) => ({ x, y, slot }));
    nearest.reset(objects.length);
    for (const object of objects) nearest.add(object);
    nearest.sort();
    const sees = (slot) => slot % seenOneIn === 0;
    const keep = (slots, count) => {
      const kept = slots.slice(0, count).filter(sees);
      Object.assign(slots, kept);
      return kept.length;
    };
    const place = (object) => ({ x: ranked(object.x, object), y: ranked(object.y, object) });
    const viewer = { ...place(objects.at(-1)), nearSquared, sight: { keep } };
    const found = nearest.found.slice(0, nearest.to(viewer, wanted));
    const away = (slot) => (place(objects[slot]).x - viewer.x) ** 2 + (place(objects[slot]).y - viewer.y) ** 2;
    const seen = objects.map(({ slot }) => slot).filter(sees);
    const due = seen.sort((a, b) => away(a) - away(b)).slice(0, 41);
    expect(found).toEqual(expect.arrayContaining(due));
    // Even on the edge, or a client would be sent a step from a position that it never had.
    expect(found.toSorted()).toEqual(seen.filter((slot) => isInside(viewer, objects[slot])).toSorted());
    expect(found.length).toBeLessThanOrEqual(1.1 * wanted);
  });
  fc.assert(property, { seed: 9, numRuns: 150 });
});
