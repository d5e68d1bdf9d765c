import { describe, expect, test } from "vitest";
import { CloseCode, defineShared, RefusalReason } from "../../src/index.js";
import { fail, fixture, heard, reasons, say, TEXT } from "./fixture.js";

describe("one player's or one room's trouble stays theirs", () => {
  test("a player whose `join` always throws does not use up the others' chances", async () => {
    const { zone } = fixture(() => ({ join: (player) => player.name === "Corrupt" && fail() }), { expectErrors: true });
    const others = [await zone.join("Ada"), await zone.join("Bob")];
    for (const _ of [1, 2]) {
      const corrupt = await zone.join("Corrupt");
      await zone.tick(20);
      expect([corrupt.seat, reasons(corrupt)]).toEqual([undefined, [RefusalReason.ROOM_FAILED]]);
    }
    for (const player of others) expect([player.objects.size, reasons(player)]).toEqual([2, []]);
  });

  test("a job that throws closes the room that posted it, not the one that ran it", async () => {
    const { zone, act } = fixture(undefined, { expectErrors: true });
    const [poster, target] = [await zone.join("Ada"), await zone.join("Bob", { channel: 1 })];
    const outcome = act(poster, (_, room) => ({ ran: room.find({ name: "Bob" }).post(fail) }));
    expect(await (await outcome).ran).toBe(false);
    await zone.tick(3);
    expect([poster, target].map((player) => player.received("joined").length)).toEqual([2, 1]);
    expect(await Promise.all([zone.find({ name: "Bob" }).post(fail), zone.tick(3)])).toEqual([false, undefined]);
    expect([target.received("joined").length, zone.errors.length]).toEqual([1, 2]);
  });

  test("a storm of level events is all handled, fails no room, and is heard of once", async () => {
    const changes = [];
    const rules = { level: { initial: { count: 0 }, handle: (level) => void level.state.count++ } };
    const { zone, act } = fixture((_, level) => ({ levelChanged: () => changes.push(level.state.count) }), { rules });
    await act(await zone.join("Ada"), (_player, _room, level) => {
      for (let index = 0; index < 25_000; index++) level.send(null);
    });
    expect(changes).toEqual([25_000]);
  });
});

describe("what is sent to a player arrives", () => {
  test("`sendTo` keeps its order, and goes out before the room closes", async () => {
    const { zone, act } = fixture();
    const ada = await zone.join("Ada");
    await act(ada, (player, room) => {
      room.sendTo({ id: player.id }, say(1));
      player.send(say(2));
      room.close();
    });
    expect(heard(ada)).toEqual(["1", "2"]);
  });

  test("`send` after slow work follows a player who has changed channel", async () => {
    const { zone, act } = fixture();
    const ada = await zone.join("Ada");
    const handle = await act(ada, (player) => player);
    ada.join("test", { channel: 1 });
    await zone.tick(3);
    handle.send(say("late"));
    await zone.tick();
    expect(heard(ada)).toEqual(["late"]);
  });
});

describe("a studio's mistake is named where it was made", () => {
  test("a misspelt hook", async () => {
    const { zone } = fixture(() => ({ onJoin() {} }));
    await expect(zone.join("Ada")).rejects.toThrow("`open` returned `onJoin`");
  });

  test("a transfer to a level that does not exist", async () => {
    const { zone, act } = fixture();
    await expect(act(await zone.join("Ada"), (player) => player.transfer({ level: "twon" }))).rejects.toThrow("twon");
  });

  test.each([() => {}, Symbol("gold")])("%o in a level's event", async (value) => {
    const { zone, act } = fixture();
    const sending = act(await zone.join("Ada"), (_player, _room, level) => level.send({ value }));
    await expect(sending).rejects.toThrow("path: 'value'");
  });

  test("a shared handler that cannot start", () => {
    const shared = [defineShared({ name: "bank", ...TEXT, start: fail })];
    expect(() => fixture(undefined, { shared })).toThrow('"bank" failed to start: Error: boom');
  });
});

test("a player is saved when the game closes their room", async () => {
  const saves = [];
  const store = {
    load: async () => ({ data: {}, fence: 1 }),
    commit: async (writes) => void saves.push(...writes.flatMap(({ data }) => data ?? [])),
  };
  const { zone, act } = fixture(undefined, { store, authenticate: async () => ({ account: "ada" }) });
  await act(await zone.join("Ada"), (player, room) => {
    player.data.won = true;
    room.close();
  });
  expect(saves).toEqual([{ won: true }]);
});

describe("what others send cannot harm its receiver", () => {
  test.each([
    ["whispers", (room) => room.sendTo({ name: "Bob" }, say("psst"))],
    ["jobs", (room) => room.find({ name: "Bob" }).post(() => undefined)],
  ])("1,200 %s to an unseated player do not crowd out a purchase", async (_, send) => {
    const { zone, act } = fixture();
    const [ada, bob] = [await zone.join("Ada"), await zone.connect("Bob")];
    await act(ada, (_player, room) => {
      for (let count = 0; count < 1200; count++) send(room);
    });
    const purchase = zone.find({ name: "Bob" }).post(() => undefined);
    bob.join();
    await zone.tick(3);
    expect(await purchase).toBe(true);
  });

  test("large whispers to an unseated player are kept only up to what their link can take at once", async () => {
    const { zone, act } = fixture();
    const [ada, bob] = [await zone.join("Ada"), await zone.connect("Bob")];
    await act(ada, (_player, room) => {
      for (let count = 0; count < 50; count++) room.sendTo({ name: "Bob" }, say("x".repeat(128 * 1024)));
    });
    bob.join();
    await zone.tick(3);
    expect(bob.messages).toHaveLength(4);
  });

  test.each([
    ["another room's", 1],
    ["their own room's", 0],
  ])("a flood of messages to %s player closes the player whose hook sent it, and no room", async (_, channel) => {
    const { zone, act } = fixture((room) => ({ tick: () => room.broadcast(say("tick")) }), { expectErrors: true });
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob", { channel })];
    await act(ada, (_player, room) => {
      for (const to = { id: bob.id }; ; ) room.sendTo(to, {});
    });
    expect([ada.ending, bob.received("joined").length, zone.errors.length]).toEqual([CloseCode.GAME_ERROR, 1, 1]);
  });
});

describe("what a player's message causes is charged to that player", () => {
  test("so many small fan-outs cannot use up what the room's own tick needs", async () => {
    const fanOut = (room) => {
      for (let count = 0; count < 50; count++) room.sendTo({ name: "Nobody" }, {});
    };
    const { zone } = fixture((room) => ({ message: () => fanOut(room), tick: () => fanOut(room) }));
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    for (let count = 0; count < 2000; count++) ada.send({});
    await zone.tick(3);
    expect(bob.received("joined")).toHaveLength(1);
  });

  test("even in a shared handler's job that runs in another room", async () => {
    const start = (world) => ({
      message: () =>
        void world.find({ name: "Bob" }).post((bob) => {
          for (let count = 0; count < 100_000; count++) world.send(bob, {});
        }),
    });
    const mail = defineShared({ name: "mail", ...TEXT, start });
    const { zone } = fixture((room) => ({ tick: () => room.broadcast({}) }), { shared: [mail] });
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob", { channel: 1 })];
    ada.sendTo(mail, {});
    await zone.tick(3);
    expect(bob.received("joined")).toHaveLength(1);
  });

  test("so their whispers and jobs crowd out nobody else's", async () => {
    const { zone, act } = fixture();
    const [ada, cy, bob] = [await zone.join("Ada"), await zone.join("Cy"), await zone.connect("Bob")];
    const write = (room, text) => [room.sendTo({ name: "Bob" }, say(text)), room.find({ name: "Bob" }).post(() => {})];
    await act(ada, (_, room) => Array.from({ length: 1200 }, () => write(room, "spam")));
    const [, gift] = await act(cy, (_, room) => write(room, "receipt"));
    bob.join();
    await zone.tick(3);
    expect([await gift, heard(bob).at(-1)]).toEqual([true, "receipt"]);
  });
});
