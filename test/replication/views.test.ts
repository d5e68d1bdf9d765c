import { deepStrictEqual, ok } from "node:assert";
import { fromBinary } from "@bufbuild/protobuf";
import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seededRandom } from "../../src/runtime/random.js";
import { fixture, heldBy, NOTHING } from "../support/fixture.js";
import { auditViews, stampede } from "../support/view-audit.js";

const PLAYERS = 7;
const EDGE_CM = 1500;
const GRACE_MS = 300;

const within = (limit) => fc.integer({ min: -limit, max: limit });
const offset = fc.record({ x: within(300), y: within(300), z: within(50), yaw: within(359), animation: fc.nat(3) });
const place = fc.record({ x: within(EDGE_CM), y: within(EDGE_CM) });
const shifted = ({ x, y }, by) => ({ ...by, x: x + by.x, y: y + by.y });

const RULES = [undefined, () => false, ({ id }) => id % 2n === 0n, ({ id }) => id % 3n !== 0n];
const ruleOf = new WeakMap();

function hide(object, kind) {
  object.setVisibility?.(RULES[kind]);
  ruleOf.set(object, RULES[kind]);
}

const isShown = (object, viewer) => object === viewer || (ruleOf.get(object)?.(viewer) ?? true);

/** What can happen, as [weight, argument, effect]. `inRoom` runs game code in the player's room. */
const EVENTS = {
  join: [4, fc.option(fc.nat(1), { nil: undefined }), ({ player }, channel) => player.join("test", { channel })],
  leave: [1, fc.nat(0), ({ player }) => player.leave()],
  move: [10, offset, ({ player }, by) => player.self && player.move(shifted(player.self, by))],
  drop: [1, fc.nat(0), ({ player }) => player.drop()],
  close: [1, fc.nat(0), ({ player }) => player.close()],
  resume: [3, fc.nat(0), ({ player }) => player.resume()],
  teleport: [3, place, ({ inRoom }, to) => inRoom((_room, object) => object.teleport?.(to) ?? object.moveTo?.(to))],
  spawn: [2, place, ({ inRoom }, position) => inRoom((room) => room.spawn({ type: 2, name: "wolf", position }))],
  prowl: [5, offset, ({ inRoom }, by) => inRoom((_room, object) => object.moveTo?.(shifted(object.position, by)))],
  despawn: [1, fc.nat(0), ({ inRoom }) => inRoom((_room, object) => object.despawn?.())],
  state: [3, fc.string({ maxLength: 2 }), ({ inRoom }, value) => inRoom((_room, object) => object.setState({ value }))],
  hide: [4, fc.nat(3), ({ inRoom }, kind) => inRoom((_room, object) => hide(object, kind))],
  shout: [
    2,
    fc.nat(0),
    ({ inRoom }) => inRoom((room, object) => object.id && room.broadcastNear(object, { value: `${object.id}` })),
  ],
  focus: [
    1,
    fc.nat(0),
    ({ inRoom, player }) => inRoom((room, object) => object.id && room.players.get(player.id)?.focusOn([object])),
  ],
  whisper: [1, fc.nat(0), ({ inRoom }) => inRoom((_room, object) => object.send?.({ value: "psst" }))],
};

const event = fc.oneof(
  ...Object.entries(EVENTS).map(([name, [weight, argument]]) => ({
    weight,
    arbitrary: fc.record({ name: fc.constant(name), who: fc.nat(PLAYERS - 1), target: fc.nat(200), argument }),
  })),
);
const story = fc.array(fc.array(event, { maxLength: 10, size: "max" }), { maxLength: 40, size: "max" });

const byId = (a, b) => Number(a.id - b.id);
const described = ({ id, type, name }, { x, y, z, yaw, animation }, state) => {
  return { id, type, name, pose: [x, y, z, yaw, animation], state: [...state] };
};

function avatarOf(zone, player) {
  const room = player.seat && zone.core.map.find("test").channels.get(player.seat.channel)?.room;
  return room?.members.avatars.get(player.id);
}

/** Returns how many objects the player could not see. */
function checkView(player, avatar, frames, radiusCm) {
  const all = [...avatar.context.scene.objects.values()].filter((object) => isShown(object, avatar));
  const apart = (a, b) => Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y));
  const visible = all.filter((object) => apart(object.cell, avatar.cell) <= 1);
  // Until then, the audit judges a view that is over its budget.
  if (!avatar.context.replicator.pacer?.hasWork)
    deepStrictEqual(
      [...player.objects.values()].map((object) => described(object, object, object.state)).sort(byId),
      visible.map((object) => described(object, object.position, object.stateBytes)).sort(byId),
    );

  for (const object of all) {
    const gapCm = apart(object.position, avatar.position);
    if (gapCm < (radiusCm ?? Number.POSITIVE_INFINITY)) ok(player.objects.has(object.id), "near but unseen");
    if (gapCm > 2.75 * radiusCm) ok(!player.objects.has(object.id), "far but seen");
  }

  // RoomView throws on a move for a slot that is not in view, so spawns are the only other way for a position to leak.
  const sinceJoined = frames.slice(
    Math.max(
      frames.findLastIndex(([first]) => first.case === "joined"),
      0,
    ),
  );
  const ticks = sinceJoined.flat().filter((packet) => packet.case === "tick");
  ok(ticks.length <= 1, "more than one tick");
  for (const { objectId } of ticks[0]?.value.spawns ?? []) ok(player.objects.has(objectId), "sent but out of sight");
  for (const { case: kind, value } of sinceJoined.flat()) {
    const text = kind === "game" ? fromBinary(StringValueSchema, value.payload).value : "";
    const source = /^\d+$/.test(text) && avatar.context.scene.objects.get(BigInt(text));
    if (source) ok(isShown(source, avatar), "heard from a hidden object");
  }
  return all.length - visible.length;
}

/** With a `viewBytesPerSecond`, each room also has a herd that keeps its views over that budget. */
async function play(ticks, viewRadiusCm, totals, viewBytesPerSecond) {
  const bounds = { min: { x: -EDGE_CM, y: -EDGE_CM }, max: { x: EDGE_CM, y: EDGE_CM } };
  const level = { capacity: 4, bounds, viewRadiusCm, viewBytesPerSecond, topSpeedCmPerSecond: 2000 };
  // With a history, the room keeps versions for every client.
  const hooks = (room) => {
    if (viewBytesPerSecond && ticks.length % 2) room.keepHistory();
    return {};
  };
  const { zone, rooms, crowd } = fixture({ level, hooks, limits: { resumeGraceMs: GRACE_MS } });
  const players = await crowd(PLAYERS, {}, (index) => ({ readsAbsoluteRows: index % 3 > 0 }));
  const random = seededRandom(ticks.length);
  const herds = new Map();

  function driveHerd(room) {
    if (!herds.has(room)) {
      herds.set(room, []);
      const viewOf = (avatar) => players.find(({ id }) => id === avatar.id);
      auditViews(room, { viewOf, isShown, totals, fail: expect.unreachable });
    }
    room.post(() => stampede(room, herds.get(room), random, EDGE_CM));
  }

  async function advance(durationMs) {
    const marks = players.map((player) => player.frames.length);
    await zone.advance(durationMs);
    for (const [index, player] of players.entries()) {
      const avatar = avatarOf(zone, player);
      if (!avatar) continue;
      totals.hidden += checkView(player, avatar, player.frames.slice(marks[index]), viewRadiusCm);
      totals.views++;
    }
    for (const { room } of zone.core.map.find("test").channels.values()) {
      ok(room.count().players <= level.capacity, "over capacity");
      for (const cell of room.scene.grid.cells.values()) ok(cell.objects.size > 0, "an empty cell is kept");
    }
  }

  for (const events of ticks) {
    for (const { name, who, target, argument } of events) {
      const player = players[who];
      const room = rooms.get(player.seat?.channel);
      const pick = () => [...room.objects.values()][target % room.objects.size] ?? { setState() {} };
      const inRoom = (job) => room?.post(() => job(room, pick()));
      EVENTS[name][2]({ player, inRoom }, argument);
    }
    if (viewBytesPerSecond) for (const room of rooms.values()) driveHerd(room);
    // An idle room ticks at once, and a busy one on the next beat.
    await advance(0);
    await advance(50);
  }

  await zone.advance(10_000);
  for (const room of rooms.values()) ok(!room.context.replicator.hasWork, "still sending");
  await advance(50);
  const seated = players.filter((player) => player.seat);
  expect(seated.filter((player) => !avatarOf(zone, player))).toEqual([]);
  expect([...rooms.values()].reduce((total, room) => total + room.players.size, 0)).toBe(seated.length);
  for (const player of players) player.close();
  await zone.tick(2);
  expect(heldBy(zone)).toEqual(NOTHING);
}

test.each([
  ["no view radius", undefined],
  ["a view radius", 400],
])("with %s, each client's view is exactly what the server says it can see, after every tick", async (_, radiusCm) => {
  const totals = { views: 0, hidden: 0 };
  const property = fc.asyncProperty(story, (ticks) => play(ticks, radiusCm, totals));
  await fc.assert(property, { seed: 7, numRuns: 100 });
  expect(totals.views).toBeGreaterThan(10_000);
  expect(totals.hidden > 0).toBe(radiusCm !== undefined);
});

test.each([
  ["no view radius", undefined],
  ["a view radius", 800],
])("over the budget with %s, a view has the right objects, and is exact nearby and in the end", async (_, radiusCm) => {
  const totals = { views: 0, hidden: 0, exact: 0, late: 0 };
  const property = fc.asyncProperty(story, fc.constantFrom(1500, 6000), (ticks, budget) =>
    play(ticks, radiusCm, totals, budget),
  );
  await fc.assert(property, { seed: 8, numRuns: 16 });
  expect(Math.min(totals.exact, totals.late)).toBeGreaterThan(10_000);
});
