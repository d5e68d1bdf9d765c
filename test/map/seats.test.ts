import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { RefusalReason } from "../../src/index.js";
import { channelsOf, fixture, heldBy, NOTHING, reasonsOf } from "../support/fixture.js";

const connectAll = (zone, count) => Promise.all(Array.from({ length: count }, () => zone.connect("")));

/** Hooks that write down who came and went. A room that ticks makes each job wait for the next beat. */
const diary = (notes) => (room) => ({
  tick() {},
  join: (player) => notes.push(`${player.name} joins ${room.channel}`),
  leave: (player) => notes.push(`${player.name} leaves ${room.channel}`),
});

test("joins within one tick fill exactly the lowest channels, though no room has a member yet", async () => {
  const sizes = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 9 }));
  const property = fc.asyncProperty(sizes, async ([count, capacity]) => {
    const { zone } = fixture({ level: { capacity } });
    const players = await connectAll(zone, count);
    for (const player of players) player.join();
    await zone.tick();
    expect(channelsOf(players)).toEqual(players.map((_, index) => Math.floor(index / capacity)));
    expect(heldBy(zone).rooms).toBe(Math.ceil(count / capacity));
  });
  await fc.assert(property, { seed: 4, numRuns: 20 });
});

test("a seat is taken until its leave has run, so a room never holds more than its capacity", async () => {
  const { zone, crowd } = fixture({ level: { capacity: 2 } });
  const [leaver] = await crowd(2);
  const newcomer = await zone.connect("newcomer");
  leaver.leave();
  newcomer.join();
  await zone.tick();
  expect(channelsOf([leaver, newcomer])).toEqual([undefined, 1]);
});

test("a seat is released even if the leave hook throws", async () => {
  const leave = () => {
    throw new Error("boom");
  };
  const { zone } = fixture({ hooks: () => ({ leave }), expectErrors: true });
  (await zone.join("leaver")).close();
  await zone.tick();
  expect(zone.errors).toHaveLength(1);
  expect(heldBy(zone)).toEqual(NOTHING);
});

test("a join that races the last leave keeps the room open", async () => {
  const close = vi.fn();
  const { zone } = fixture({ hooks: () => ({ close }) });
  const last = await zone.join("last");
  const newcomer = await zone.connect("newcomer");
  last.close();
  newcomer.join();
  await zone.tick();
  expect([...newcomer.objects.keys()]).toEqual([newcomer.id]);
  expect(close).not.toHaveBeenCalled();
});

test("a reused ID gets nothing of the old channel: no object, timer, job or message", async () => {
  const { zone, act } = fixture();
  const leaver = await zone.join("leaver");
  const timer = vi.fn();
  const old = await act((room) => {
    room.spawn({ type: 2, position: { x: 0, y: 0 } });
    room.after(200, timer);
    room.every(200, timer);
    return room;
  });
  leaver.leave();
  await zone.tick();
  expect(heldBy(zone)).toMatchObject({ rooms: 0, timers: 0 });

  const newcomer = await zone.join("newcomer");
  const framesBefore = leaver.frames.length;
  old.broadcast({ value: "from the grave" });
  old.close();
  expect(old.post(timer)).toBe(false);
  newcomer.chat("anyone?");
  await zone.tick(10);
  expect(channelsOf([newcomer])).toEqual([0]);
  expect([newcomer.objects.size, newcomer.messages]).toEqual([1, []]);
  expect(leaver.frames).toHaveLength(framesBefore);
  expect(timer).not.toHaveBeenCalled();
});

test("a disconnect queues its leave behind its join, and leaves no ghost", async () => {
  const notes = [];
  const { zone } = fixture({ hooks: diary(notes) });
  const witness = await zone.join("witness");
  const ghost = await zone.connect("ghost");
  ghost.join();
  await zone.advance(0);
  ghost.close();
  expect(notes).toEqual(["witness joins 0"]);
  await zone.tick();
  expect(notes).toEqual(["witness joins 0", "ghost joins 0", "ghost leaves 0"]);
  expect([...witness.objects.keys()]).toEqual([witness.id]);
});

test("a seat granted to a player who has closed meanwhile is given back", async () => {
  const notes = [];
  const { zone } = fixture({ hooks: diary(notes) });
  const player = await zone.connect("gone");
  player.join();
  player.close();
  await zone.tick();
  expect(notes).toEqual([]);
  expect(heldBy(zone)).toEqual(NOTHING);
});

test("a switch asks the game, holds the new seat, leaves, and only then joins", async () => {
  const notes = [];
  const admit = ({ name }) => notes.push(`${name} asks`) > 0;
  const { zone } = fixture({ level: { capacity: 1 }, hooks: diary(notes), rules: { admit } });
  const mover = await zone.join("mover");
  const rival = await zone.connect("rival");
  notes.length = 0;
  mover.join("test", { channel: 1 });
  await zone.advance(0);
  rival.join("test", { channel: 1 });
  await zone.tick(2);
  expect(notes.filter((note) => note.startsWith("mover"))).toEqual(["mover asks", "mover leaves 0", "mover joins 1"]);
  expect(channelsOf([mover, rival])).toEqual([1, 2]);
});

test("a switch that the game refuses takes no seat and leaves the player where they were", async () => {
  const notes = [];
  const admit = ({ channel }) => channel === undefined || "not that one";
  const { zone } = fixture({ hooks: diary(notes), rules: { admit } });
  const player = await zone.join("player");
  player.join("test", { channel: 1 });
  await zone.tick(2);
  expect(player.received("refused")).toMatchObject([{ reason: RefusalReason.VETOED, detail: "not that one" }]);
  expect(notes).toEqual(["player joins 0"]);
  expect(heldBy(zone).rooms).toBe(1);
});

test("closing in the middle of a switch frees both seats", async () => {
  const { zone } = fixture({ hooks: diary([]) });
  const player = await zone.join("player");
  player.join("test", { channel: 1 });
  await zone.advance(0);
  expect(heldBy(zone).rooms).toBe(2);
  player.close();
  await zone.tick(2);
  expect(heldBy(zone)).toEqual(NOTHING);
});

test.each([
  ["locks", (room) => room.lock()],
  ["closes", (room) => room.close()],
  ["fails", (room) => room.noSuchMethod()],
])("when a room %s, a join still in its queue goes back to placement", async (_, end) => {
  const { zone, rooms } = fixture({ hooks: diary([]), expectErrors: true });
  await zone.join("resident");
  const late = await zone.connect("late");
  const first = rooms.get(0);
  first.post(() => end(first));
  late.join();
  await zone.tick(3);
  expect(late.received("joined")).toHaveLength(1);
  expect(reasonsOf(late)).toEqual([]);
  expect(first.players.has(late.id)).toBe(false);
  expect(rooms.get(late.seat.channel).players.has(late.id)).toBe(true);
});

test("an error in one room's game code never reaches another room", async () => {
  const { zone, crowd, act } = fixture({ level: { capacity: 1 }, expectErrors: true });
  const [, neighbour] = await crowd(2);
  neighbour.move({ x: 7, y: 7 });
  await act((room) => room.noSuchMethod());
  expect(zone.errors).toHaveLength(1);
  expect(neighbour.self).toMatchObject({ x: 7, y: 7 });
  expect(neighbour.received("joined")).toHaveLength(1);
});
