import { expect, test, vi } from "vitest";
import { fixture } from "../support/fixture.js";

const level = { spawns: [{ x: 0, y: 0 }] };
const loot = (room) => room.spawn({ type: 9, name: "secret", position: { x: 5, y: 5 }, state: { value: "secret" } });
const spawnsOf = (player, id) =>
  player.received("tick").flatMap(({ spawns }) => spawns.filter(({ objectId }) => objectId === id));

test("no byte about personal loot reaches anyone else, through its life, a join and a resume", async () => {
  const { zone, act, crowd } = fixture({ level });
  const [ada, bob] = await crowd(2);
  const framesBefore = bob.frames.length;
  const item = await act((room) => {
    const spawned = loot(room);
    room.broadcastNear(spawned, { value: "dropped" });
    spawned.setVisibility(({ id }) => id === ada.id);
    return spawned;
  });
  await act(() => [item.moveTo({ x: 9, y: 9 }), item.setState({ value: "shiny" })]);
  expect([ada.objects.get(item.id).x, bob.frames.length]).toEqual([9, framesBefore]);
  const [cy] = await crowd(1);
  for (const player of [ada, bob]) player.resume();
  await zone.tick(2);
  expect([ada, bob, cy].map((player) => player.objects.has(item.id))).toEqual([true, false, false]);
  await act((room) => [item.despawn(), room.broadcastNear(item, { value: "taken" })]);
  expect(ada.messages.map(({ value }) => value)).toEqual(["dropped", "taken"]);
  for (const other of [bob, cy]) {
    expect([
      other.messages,
      spawnsOf(other, item.id),
      other.received("tick").flatMap(({ despawns }) => despawns),
    ]).toEqual([[], [], []]);
  }
});

test("a hidden object's last message, as the room closes, reaches those who see it and nobody else", async () => {
  const { act, crowd } = fixture({ level });
  const [ada, bob] = await crowd(2);
  const item = await act(loot);
  await act(() => item.setVisibility(({ id }) => id === ada.id));
  await act((room) => [room.broadcastNear(item, { value: "won" }), room.close()]);
  expect([ada, bob].map(({ messages }) => messages.map(({ value }) => value))).toEqual([["won"], []]);
});

test("a message from another channel's hidden object reaches nobody", async () => {
  const { act, crowd } = fixture({ level: { ...level, capacity: 1 } });
  const [, bob] = await crowd(2);
  const item = await act(loot);
  await act(() => item.setVisibility(() => false));
  await act((room) => [room.broadcastNear(item, { value: "secret" }), room.broadcast({ value: "open" })], 1);
  expect(bob.messages.map(({ value }) => value)).toEqual(["open"]);
});

test("a hidden player sees themselves, and those who see them throughout get no despawn", async () => {
  const { act, crowd } = fixture({ level });
  const [ada, friend, foe] = await crowd(3);
  await act((room) => room.players.get(ada.id).setVisibility(({ id }) => id === friend.id));
  expect([ada, friend, foe].map((player) => player.objects.has(ada.id))).toEqual([true, true, false]);
  await act((room) => room.players.get(ada.id).setVisibility(undefined));
  expect([ada, friend, foe].map((player) => spawnsOf(player, ada.id).length)).toEqual([1, 1, 2]);
});

test("a rule is not asked at each tick, but when the game says so", async () => {
  const { zone, act, crowd } = fixture({ level });
  const [ada] = await crowd(1);
  const rule = vi.fn(() => false);
  const item = await act((room) => Object.assign(loot(room), { room }));
  await act(() => item.setVisibility(rule));
  rule.mockReturnValue(true);
  for (let x = 1; x < 5; x++) await act(() => item.moveTo({ x, y: 0 }));
  expect([rule.mock.calls.length, ada.objects.has(item.id)]).toEqual([1, false]);
  item.refreshVisibility();
  await zone.tick();
  expect(ada.objects.get(item.id).x).toBe(4);
  rule.mockReturnValue(false);
  await act((room) => room.refreshVisibility());
  expect(ada.objects.has(item.id)).toBe(false);
});

test("players who see the same things share a frame, and loot that lies still splits nobody off", async () => {
  const { zone, act, crowd } = fixture({ level });
  const players = await crowd(10);
  const framesInATick = async () => {
    const [publish, own] = [vi.spyOn(zone.network, "publish"), vi.spyOn(zone.network.subscribers, "set")];
    for (const player of players) player.move({ x: player.self.x + 1, y: 0 });
    await zone.tick();
    const counts = [publish.mock.calls.length, own.mock.calls.length];
    vi.restoreAllMocks();
    return counts;
  };
  await act((room) => players.map((owner) => loot(room).setVisibility(({ id }) => id === owner.id)));
  expect(await framesInATick()).toEqual([1, 0]);
  await act((room) => room.players.get(players[0].id).setVisibility(({ id }) => id % 2n === 0n));
  await framesInATick();
  expect(await framesInATick()).toEqual([2, 0]);
});

test("a rule that throws shows nothing, and fails the room", async () => {
  const { zone, act, crowd } = fixture({ level, expectErrors: true });
  const [ada] = await crowd(1);
  const item = await act((room) => [loot(room)].map((each) => each.setVisibility(expect.unreachable) ?? each)[0]);
  await zone.tick(3);
  expect([spawnsOf(ada, item.id), ada.received("joined").length]).toEqual([[], 2]);
});

test("a respawn among many hidden monsters asks one rule, and encodes each phase's moves once", async () => {
  const { act, crowd, rooms } = fixture({ level: { ...level, viewBytesPerSecond: 1e9 } });
  const players = await crowd(20);
  const rule = vi.fn((phase, { id }) => id % 2n === BigInt(phase));
  const spawn = (room, phase) => {
    const monster = room.spawn({ type: 2, position: { x: 0, y: 0 } });
    monster.setVisibility((viewer) => rule(phase, viewer));
    return monster;
  };
  const monsters = await act((room) => Array.from({ length: 100 }, (_, index) => spawn(room, index % 2)));
  const step = () => monsters.map((monster) => monster.moveTo({ x: monster.position.x + 1, y: 0 }));
  await act(step);
  const encodeChanges = vi.spyOn(rooms.get(0).context.replicator.encoder, "encodeChanges");
  rule.mockClear();
  await act((room) => {
    step();
    monsters[0].despawn();
    monsters[0] = spawn(room, 0);
  });
  await act(step);
  expect([rule.mock.calls.length, encodeChanges.mock.calls.length]).toEqual([players.length, 4]);
  for (const { id, objects } of players) {
    const own = monsters.filter((_, index) => BigInt(index % 2) === id % 2n);
    expect([objects.size, own.map((monster) => objects.get(monster.id).x)]).toEqual([70, own.map(({ x }) => x)]);
  }
});
