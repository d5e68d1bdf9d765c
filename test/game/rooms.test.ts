import { fromBinary } from "@bufbuild/protobuf";
import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { describe, expect, test, vi } from "vitest";
import { RefusalReason } from "../../src/index.js";
import { testGame } from "../../src/testing/index.js";
import { fixture, heard, reasons, say, textGame } from "./fixture.js";

const stateOf = (object) => fromBinary(StringValueSchema, object.state).value;

describe("hooks", () => {
  test("they run in order from open to close, and see the room's players", async () => {
    const calls = [];
    const { zone } = fixture((room) => {
      const note = (hook) => (player, message) => calls.push([hook, player?.name, message?.value, room.players.size]);
      note("open")();
      return Object.fromEntries(["join", "message", "drop", "resume", "leave", "close"].map((is) => [is, note(is)]));
    });
    const ada = await zone.join("Ada");
    for (const step of [() => ada.send(say("hi")), () => ada.drop(), () => ada.resume(), () => ada.leave()]) {
      step();
      await zone.tick();
    }
    expect(calls.map((call) => call.filter((part) => part !== undefined).join(" "))).toEqual([
      ...["open 0", "join Ada 1", "message Ada hi 1", "drop Ada 1", "resume Ada 1", "leave Ada 0", "close 0"],
    ]);
  });

  test("a tick follows its messages, at the level's own rate", async () => {
    const calls = [];
    const hooks = { message: () => calls.push("message"), tick: (elapsedMs) => calls.push(elapsedMs) };
    const zone = testGame(
      textGame(() => hooks),
      { level: { tickMs: 20 } },
    );
    const ada = await zone.join("Ada");
    calls.length = 0;
    ada.send(say(""));
    await zone.advance(60);
    expect(calls).toEqual(["message", 20, 20, 20]);
  });

  test("a payload that the game cannot decode is refused, and reaches no hook", async () => {
    const message = vi.fn();
    const { zone } = fixture(() => ({ message }));
    const ada = await zone.join("Ada");
    ada.sendPacket({ case: "game", value: { payload: new Uint8Array([0x0a, 0x7f]) } });
    await zone.tick();
    expect([reasons(ada), message.mock.calls, ada.ending]).toEqual([[RefusalReason.INVALID], [], undefined]);
  });
});

describe("what a room gives", () => {
  test("a broadcast stays in its channel, in order with private messages", async () => {
    const { zone, act } = fixture(undefined, { level: { capacity: 2 } });
    const players = [await zone.join("Ada"), await zone.join("Bob"), await zone.join("Cy")];
    await act(players[0], (player, room) => {
      room.broadcast(say("first"));
      player.send(say("secret"));
      room.broadcast(say("last"));
    });
    expect(players.map((player) => heard(player))).toEqual([["first", "secret", "last"], ["first", "last"], []]);
  });

  test("random numbers come from the seed, and differ between rooms", async () => {
    const draw = async (seed) => {
      const { zone, act } = fixture(undefined, { seed, level: { capacity: 1 } });
      const roll = async (name) => act(await zone.join(name), (_, room) => room.random());
      return [await roll("Ada"), await roll("Bob")];
    };
    const numbers = await draw(7);
    expect(await draw(7)).toEqual(numbers);
    expect(new Set([...numbers, ...(await draw(8))]).size).toBe(4);
  });

  test("timers fire once or repeatedly on the room's clock, until cancelled", async () => {
    const fired = [];
    const { zone, act } = fixture();
    await act(await zone.join("Ada"), (_, room) => {
      const startMs = room.now;
      const note = (name) => () => fired.push(`${name} ${room.now - startMs}`);
      const repeating = room.every(200, note("every"));
      room.after(250, note("after"));
      room.after(300, note("cancelled")).cancel();
      room.after(650, () => repeating.cancel());
    });
    await zone.advance(2000);
    expect([fired, zone.timers]).toEqual([["every 200", "after 250", "every 400", "every 600"], 0]);
  });

  test("a timer is never early, even in an idle room that was woken between ticks", async () => {
    const { zone, act } = fixture();
    const room = await act(await zone.join("Ada"), (_, own) => own);
    const job = vi.fn();
    await zone.advance(49);
    room.post(() => room.after(3000, job));
    await zone.advance(2999);
    expect(job).not.toHaveBeenCalled();
    await zone.advance(51);
    expect(job).toHaveBeenCalledOnce();
  });

  test("a room's jobs and timers end with the room", async () => {
    const job = vi.fn();
    const { zone, act } = fixture();
    const ada = await zone.join("Ada");
    const room = await act(ada, (_, own) => own);
    expect(room.post(job)).toBe(true);
    room.every(500, job);
    ada.leave();
    await zone.tick();
    expect(room.post(job)).toBe(false);
    room.after(0, job);
    await zone.advance(2000);
    expect([job.mock.calls.length, zone.timers]).toEqual([1, 0]);
  });

  test("closing a room sends its last words, then `left`, and its channel is free again", async () => {
    const leave = vi.fn();
    const { zone, act } = fixture(() => ({ leave }));
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    await act(ada, (_, room) => {
      room.broadcast(say("bye"));
      room.close();
    });
    for (const player of [ada, bob]) expect(player.frames.at(-1).map((kind) => kind.case)).toEqual(["game", "left"]);
    expect([leave.mock.calls.length, (await zone.join("Cy")).seat.channel]).toEqual([2, 0]);
  });

  test("a locked room takes nobody until it is unlocked", async () => {
    const { zone, act } = fixture();
    const ada = await zone.join("Ada");
    await act(ada, (_, room) => room.lock());
    const outside = [await zone.join("Bob"), await zone.join("Cy", { channel: 0 })];
    await act(ada, (_, room) => room.unlock());
    expect([...outside, await zone.join("Di")].map(({ seat }) => seat.channel)).toEqual([1, 1, 0]);
  });

  test("joins still queued when a room locks are placed elsewhere, and hear of one seat only", async () => {
    const { zone } = fixture((room) => ({ join: () => room.players.size === 2 && room.lock() }));
    const players = await Promise.all([..."abcdefghijkl"].map((name) => zone.connect(name)));
    for (const player of players) player.join();
    await zone.tick(10);
    const channels = players.map((player) => player.received("joined").map(({ channel }) => channel));
    expect(channels).toEqual(players.map((_, index) => [index >> 1]));
    expect(players.flatMap(reasons)).toEqual([]);
  });

  test("10,000 idle rooms without `tick` schedule nothing, and posting jobs schedules one flush", async () => {
    const rooms = [];
    const game = textGame((room) => rooms.push(room) && {}, { seats: 1 });
    const zone = testGame(game, { level: { maxChannels: 10_000 } });
    // In batches, to keep below the limit on pending logins.
    while (rooms.length < 10_000) {
      const players = await Promise.all(Array.from({ length: 100 }, () => zone.connect("")));
      for (const player of players) player.join();
      await zone.tick();
    }
    expect(zone.timers).toBe(0);

    const job = vi.fn();
    for (let count = 0; count < 3; count++) rooms[5000].post(job);
    expect(zone.timers).toBe(1);
    await zone.tick();
    expect([job.mock.calls.length, zone.timers]).toEqual([3, 0]);
  });
});

describe("objects", () => {
  test("they spawn, move and despawn in the same ticks as players", async () => {
    const { zone, act } = fixture();
    const ada = await zone.join("Ada");
    const wolf = await act(ada, (_, room) => room.spawn({ type: 77, name: "Wolf", position: { x: 10.4, y: 20 } }));
    expect(ada.objects.get(wolf.id)).toMatchObject({ type: 77, name: "Wolf", x: 10, y: 20 });

    ada.move({ x: 5, y: 0 });
    await act(ada, () => wolf.moveTo({ x: 1e6, y: -30, yaw: 90 }));
    expect(ada.received("tick").at(-1).slots).toHaveLength(2);
    expect(ada.objects.get(wolf.id)).toMatchObject({ x: 5000, y: -30, yaw: 90 });
    expect(await act(ada, (_, room) => room.near({ x: 4900, y: 0 }, 200))).toEqual([wolf]);

    const left = await act(ada, (_, room) => {
      wolf.despawn();
      wolf.moveTo({ x: 0, y: 0 });
      return [...room.objects.keys()];
    });
    expect([left, [...ada.objects.keys()], wolf.present]).toEqual([[ada.id], [ada.id], false]);
  });

  test("state is sent on spawn and on change, and not when it is the same", async () => {
    const { zone, act } = fixture(() => ({ join: (player) => player.setState(say("fresh")) }));
    const ada = await zone.join("Ada");
    const chest = await act(ada, (_, room) => room.spawn({ type: 9, position: { x: 0, y: 0 }, state: say("shut") }));
    expect([...ada.objects.values()].map(stateOf)).toEqual(["fresh", "shut"]);

    await act(ada, (player) => [player.setState(say("hurt")), chest.setState(say("open"))]);
    const frames = ada.frames.length;
    await act(ada, () => chest.setState(say("open")));
    expect(ada.frames).toHaveLength(frames);

    const bob = await zone.join("Bob");
    for (const { objects } of [ada, bob]) {
      expect([ada, chest, bob].map(({ id }) => stateOf(objects.get(id)))).toEqual(["hurt", "open", "fresh"]);
    }
  });
});
