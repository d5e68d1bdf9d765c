import { expect } from "vitest";
import { seededRandom } from "../../src/runtime/random.js";
import { fixture } from "../support/fixture.js";

/** Says whether feet are on a face of an OBJ file, or over a narrow gap between two. It shares no code with the engine. */
export function groundOf(text) {
  const lines = text.split("\n").map((line) => line.trim().split(/\s+/));
  const vertices = lines
    .filter(([kind]) => kind === "v")
    .map(([, x, z, y]) => ({ x: 100 * x, y: 100 * y, z: 100 * z }));
  const triangles = lines
    .filter(([kind]) => kind === "f")
    .map((face) => face.slice(1).map((index) => vertices[Number.parseInt(index, 10) - 1]))
    .flatMap((face) => face.slice(2).map((corner, at) => [face[0], face[at + 1], corner]));
  const squares = new Map();
  for (const triangle of triangles) {
    const [xs, ys] = ["x", "y"].map((axis) => triangle.map((corner) => Math.floor(corner[axis] / 200)));
    for (let x = Math.min(...xs); x <= Math.max(...xs); x++) {
      for (let y = Math.min(...ys); y <= Math.max(...ys); y++) {
        squares.set(`${x} ${y}`, [...(squares.get(`${x} ${y}`) ?? []), triangle]);
      }
    }
  }
  const isOn = (x, y, z, withinCm) =>
    (squares.get(`${Math.floor(x / 200)} ${Math.floor(y / 200)}`) ?? []).some(([a, b, c]) => {
      const area = (p, q) => (q.x - p.x) * (y - p.y) - (q.y - p.y) * (x - p.x);
      const parts = [area(b, c), area(c, a), area(a, b)];
      const [ofA, ofB, ofC] = parts.map((part) => part / (parts[0] + parts[1] + parts[2]));
      return Math.min(ofA, ofB, ofC) >= -1e-6 && Math.abs(ofA * a.z + ofB * b.z + ofC * c.z - z) <= withinCm;
    });
  const around = [1, 4, 8, 12, 17].flatMap((cm) =>
    [0, 1, 2, 3].map((turn) => [cm * Math.cos((turn * Math.PI) / 2), cm * Math.sin((turn * Math.PI) / 2)]),
  );
  return ({ x, y, z }) => isOn(x, y, z, 2) || around.some(([dx, dy]) => isOn(x + dx, y + dy, z, 2));
}

/**
 * Walks monsters and players between the places that `anywhere` gives, all at once, and then pushes them. After every
 * tick each must be on the ground, and not have changed floors. Returns each walk's start, goal, outcome and last place.
 */
export async function tryGround(level, text, anywhere, { seed, count = 40, ledgeCm = 60 }) {
  const random = seededRandom(seed);
  const isOnGround = groundOf(text);
  const { zone, act, crowd } = fixture({ level });
  await crowd(3);
  const walks = await act((room) =>
    Array.from({ length: count }, (_, index) => {
      const [from, to] = [anywhere(random), anywhere(random)];
      const player = [...room.players.values()][index];
      player?.teleport(from);
      const walker = player ?? room.spawn({ type: 2, position: from });
      const walk = { walker, from, to, outcome: undefined };
      const done = (outcome) => Object.assign(walk, { outcome, end: walker.position });
      walker.walkTo(to, 300 + 700 * random(), { stepMs: [0, 0, 250][index % 3], done });
      return walk;
    }),
  );
  const faults = [];
  const watchFor = async (how, ticks, isOver) => {
    for (let tick = 0; tick < ticks && !isOver(); tick++) {
      const before = walks.map(({ walker }) => walker.position);
      await zone.tick();
      walks.forEach(({ walker: { position } }, index) => {
        const { x, y, z } = before[index];
        const strideCm = Math.hypot(position.x - x, position.y - y);
        if (strideCm === 0 && position.z === z) return;
        if (!isOnGround(position) || Math.abs(position.z - z) > ledgeCm + 1.2 * strideCm)
          faults.push(`${how} from ${[x, y, z]} to ${[position.x, position.y, position.z]}`);
      });
    }
  };
  await watchFor("walked", 4000, () => walks.every(({ outcome }) => outcome));
  for (let round = 0; round < 5; round++) {
    await act(() => {
      for (const { walker } of walks) {
        const { x, y } = walker.position;
        walker.push({ x: x + 1600 * (random() - 0.5), y: y + 1600 * (random() - 0.5) }, 400);
      }
    });
    await watchFor("pushed", 10, () => false);
  }
  expect(faults.slice(0, 8), `${faults.length} steps off the ground`).toEqual([]);
  expect(
    walks.filter(({ outcome }) => !outcome).map(({ from, to }) => [from, to]),
    "walks that never ended",
  ).toEqual([]);
  return walks.map(({ walker, ...walk }) => walk);
}
