import { expect, test, vi } from "vitest";
import { CloseCode, defineShared } from "../../src/index.js";
import { fail, fixture, heard, say, TEXT } from "../game/fixture.js";

async function pair(rules = undefined) {
  const kit = fixture(undefined, { expectErrors: true, rules });
  const [ada, bob] = [await kit.zone.join("Ada"), await kit.zone.join("Bob")];
  return { ...kit, ada, bob };
}

test("a trade that credits the partner and then throws makes no gold, and references into the data stay good", async () => {
  const { act, ada, bob } = await pair();
  const { data, bag } = await act(bob, ({ data }) => ({ ...Object.assign(data, { gold: 1, bag: ["rope"] }), data }));
  await act(ada, (_, room) => {
    const partner = room.players.get(bob.id).data;
    partner.gold += 100;
    partner.bag.push("sword");
    partner.bag = [];
    partner.debt = 1;
    fail();
  });
  expect([data, data.bag === bag, ada.ending]).toEqual([{ gold: 1, bag: ["rope"] }, true, CloseCode.GAME_ERROR]);
});

test("a `message` hook that throws leaves no spawn, timer, job, transfer or level event", async () => {
  const never = vi.fn();
  const { zone, act, ada, bob } = await pair({ level: { initial: {}, handle: never } });
  const posted = [];
  await act(ada, (_, room, level) => {
    room.spawn({ type: 2, position: { x: 0, y: 0 } });
    room.after(10, never);
    room.every(10, never);
    room.post(never);
    posted.push(room.find({ name: "Bob" }).post(never));
    room.players.get(bob.id).transfer({ level: "cave" }, never);
    level.send("slain");
    fail();
  });
  await zone.tick(5);
  expect([never.mock.calls, await posted[0], bob.seat.levelType, bob.objects.size]).toEqual([[], false, 1, 1]);
  expect(bob.received("tick").flatMap(({ spawns }) => spawns)).toHaveLength(2);
});

test("a pickup that despawns the item, says so and then throws leaves the item, and nobody hears of it", async () => {
  const { zone, act, ada, bob } = await pair();
  const item = await act(bob, (_, room) => room.spawn({ type: 2, position: { x: 5, y: 5 }, state: say("sword") }));
  const ticksBefore = bob.received("tick").length;
  await act(ada, (player) => {
    item.setState(say("taken"));
    item.setVisibility(() => false);
    item.moveTo({ x: 900, y: 900 });
    item.despawn();
    player.send(say("ok"));
    fail();
  });
  const since = bob.received("tick").slice(ticksBefore);
  expect([heard(ada), since.flatMap(({ spawns }) => spawns), bob.objects.has(item.id)]).toEqual([[], [], true]);
  expect([item.present, item.state.value, item.position.x]).toEqual([true, "sword", 5]);
  expect(await act(bob, (_, room) => [room.objects.get(item.id), room.near({ x: 5, y: 5 }, 1)])).toEqual([
    item,
    [item],
  ]);
  item.moveTo({ x: 70, y: 5 });
  await zone.tick();
  expect(bob.objects.get(item.id).x).toBe(70);
});

test.each([
  ["in order if it succeeds", () => undefined, [0, 1, 2, 3, 4, 5, 6]],
  ["not at all if it throws", fail, []],
])("a hook's messages are sent %s", async (_, end, expected) => {
  const start = vi.fn();
  const { zone, act } = fixture(undefined, {
    expectErrors: true,
    shared: [defineShared({ name: "post", ...TEXT, start })],
  });
  const [world] = start.mock.calls[0];
  const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
  await act(bob, (player) => world.group("all").add(player));
  await act(ada, (_, room) => {
    const to = room.players.get(bob.id);
    world.group("all").send(say(0));
    room.sendTo({ name: "Bob" }, say(1));
    to.send(say(2));
    room.broadcast(say(3));
    world.send(to, say(4));
    room.broadcastNear(to, say(5));
    room.find({ id: bob.id }).send(say(6));
    end();
  });
  expect(bob.received("game").map(({ payload }) => payload.at(-1) - 48)).toEqual(expected);
});

test("a message to nobody throws in its hook, which is undone", async () => {
  const { act, ada, bob } = await pair();
  await act(ada, (_, room) => [room.broadcast(say("before")), room.sendTo({}, say("lost"))]);
  expect([ada.ending, heard(bob)]).toEqual([CloseCode.GAME_ERROR, []]);
});

test("a hook that throws starts, redirects and stops no walk", async () => {
  const { zone, act, ada, bob } = await pair();
  const npcs = await act(bob, (_, room) => [0, 1, 2].map(() => room.spawn({ type: 2, position: { x: 0, y: 0 } })));
  const [idle, redirected, stopped] = npcs;
  const done = vi.fn();
  for (const npc of [redirected, stopped]) npc.walkTo({ x: 500, y: 0 }, 500, { done });
  const seen = [];
  await act(ada, () => {
    for (const npc of [idle, redirected]) npc.walkTo({ x: 0, y: 500 }, 900);
    stopped.stop();
    seen.push(...npcs.map(({ walking }) => walking));
    fail();
  });
  await zone.advance(2000);
  expect([seen, done.mock.calls]).toEqual([
    [true, true, false],
    [["arrived"], ["arrived"]],
  ]);
  expect(npcs.map(({ position }) => `${position.x},${position.y}`)).toEqual(["0,0", "500,0", "500,0"]);
});

test("a hook that throws does nothing to another player", async () => {
  const { zone, act, ada, bob } = await pair();
  const body = await act(bob, (player) => player);
  const read = () => [body.position.x, body.topSpeedCmPerSecond, body.ignoresTerrain];
  const [before, seen] = [read(), []];
  await act(ada, () => {
    body.teleport({ x: 900, y: 0 });
    body.topSpeedCmPerSecond = 1;
    body.ignoresTerrain = true;
    body.hold(60_000);
    body.kick();
    seen.push(...read());
    fail();
  });
  expect([seen, read(), bob.received("correction"), bob.ending]).toEqual([[900, 1, true], before, [], undefined]);
  bob.move({ x: 30, y: 0 });
  bob.leave();
  await zone.tick(3);
  expect([body.position.x, body.present]).toEqual([30, false]);
});

test("a hook that throws cancels no timer, counts nothing, and neither locks nor closes its room", async () => {
  const { zone, act, ada, bob } = await pair();
  const rang = vi.fn();
  const timer = await act(bob, (_, room) => room.after(1000, rang));
  const posted = [];
  await act(ada, (_, room) => {
    timer.cancel();
    room.counter("pickups", "Items picked up").add();
    room.lock();
    room.close(say("over"));
    posted.push(room.post(rang));
    fail();
  });
  await zone.advance(1000);
  const cy = await zone.join("Cy");
  expect([posted, rang.mock.calls.length, heard(bob), cy.objects.has(bob.id)]).toEqual([[false], 1, [], true]);
  expect(zone.metric("pickups")).toBe(0);
});

test("a shared handler's timer that throws cancels no other timer", async () => {
  const rang = vi.fn();
  const start = (world) => {
    const timer = world.after(1000, rang);
    world.after(10, () => [timer.cancel(), fail()]);
  };
  const { zone } = fixture(undefined, { expectErrors: true, shared: [defineShared({ name: "clock", start })] });
  await zone.advance(1100);
  expect(rang).toHaveBeenCalledOnce();
});

test("a posted job that throws is undone too, so its `false` can be trusted", async () => {
  const { zone, act, bob } = await pair();
  const ran = zone.find({ name: "Bob" }).post(({ data }) => [Object.assign(data, { gold: 5 }), fail()]);
  await zone.tick();
  expect([await ran, await act(bob, ({ data }) => data)]).toEqual([false, {}]);
});
