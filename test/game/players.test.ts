import { describe, expect, test, vi } from "vitest";
import { ChatScope, CloseCode, defineShared, RefusalReason } from "../../src/index.js";
import { testGame } from "../../src/testing/index.js";
import { fixture, heard, reasons, say, TEXT, textGame } from "./fixture.js";

describe("acting on a player", () => {
  test("a whisper reaches one player in another room, by ID or by name", async () => {
    const { zone, act } = fixture();
    const [ada, bob, cy] = [await zone.join("Ada"), await zone.connect("Bob"), await zone.connect("Cy")];
    for (const player of [bob, cy]) player.join("cave");
    const nobody = await act(ada, (_, room) => {
      room.find({ id: bob.id }).send(say("psst"));
      room.sendTo({ name: "Bob" }, say("Bob!"));
      return room.find({ name: "Di" });
    });
    expect([heard(ada), heard(bob), heard(cy), nobody]).toEqual([[], ["psst", "Bob!"], [], undefined]);
  });

  test("a whisper is not delivered into another game, whose client would misread it", async () => {
    const { zone, act } = fixture(undefined, { cave: { game: textGame() } });
    const [ada, bob] = [await zone.join("Ada"), await zone.connect("Bob")];
    bob.join("cave");
    await act(ada, (_, room) => room.find({ id: bob.id }).send(say("psst")));
    expect([bob.seat.levelType, bob.received("game")]).toEqual([2, []]);
  });

  test("a kicked player gets their last messages, then a close, and is gone at once", async () => {
    const { zone, act } = fixture();
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    await act(ada, (player) => [player.send(say("cheat")), player.kick()]);
    expect([heard(ada), ada.ending, [...bob.objects.keys()]]).toEqual([["cheat"], CloseCode.KICKED, [bob.id]]);
  });

  test("a teleport is seen by all, and a move in flight cannot undo it", async () => {
    const { zone, act } = fixture();
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    await act(ada, (player) => player.teleport({ x: 300, y: 0 }));
    ada.sendPacket({ case: "move", value: { posInfo: { x: 10, y: 0 }, lastCorrection: 0 } });
    await zone.tick();
    expect([bob.objects.get(ada.id), ada.received("correction")]).toMatchObject([
      { x: 300 },
      [{ posInfo: { x: 300 } }],
    ]);
    ada.move({ x: 320, y: 0 });
    await zone.tick();
    expect(bob.objects.get(ada.id).x).toBe(320);
  });

  test("a top speed is one player's own, and can root them", async () => {
    const { zone, act } = fixture();
    const players = [await zone.join("Mounted"), await zone.join("Walking"), await zone.join("Rooted")];
    await act(players[0], (player) => Object.assign(player, { topSpeedCmPerSecond: 4000 }));
    await act(players[2], (player) => Object.assign(player, { topSpeedCmPerSecond: 0 }));
    await zone.advance(1000);
    for (const [index, x] of [4000, 4000, 10].entries()) players[index].move({ x, y: 0 });
    await zone.tick();
    expect(players.map(({ self }) => self.x)).toEqual([4000, 0, 0]);
  });

  test("a transfer carries a player and their data to a position on another level, once", async () => {
    const { zone, act } = fixture();
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    await act(ada, (player) => {
      player.data.gold = 7;
      for (const x of [100, 200]) player.transfer({ level: "cave", position: { x, y: 50 } });
    });
    expect(ada.received("joined").map(({ levelType }) => levelType)).toEqual([1, 2]);
    expect([ada.self, bob.objects.size]).toMatchObject([{ x: 100, y: 50 }, 1]);
    expect(await act(ada, (player) => player.data)).toEqual({ gold: 7 });
  });

  test("a room that transfers its players and closes in one tick loses none of them", async () => {
    const { zone, act } = fixture();
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    await act(ada, (_, room) => {
      for (const player of room.players.values()) player.transfer({ level: "cave" });
      room.close();
    });
    expect([ada, bob].map(({ seat }) => seat?.levelType)).toEqual([2, 2]);
  });

  test("a refused transfer leaves the player in place, and tells the game why", async () => {
    const refused = vi.fn();
    const { zone, act } = fixture();
    const ada = await zone.join("Ada");
    await act(ada, (player) => player.transfer({ level: "nowhere" }, refused));
    expect([refused.mock.calls, ada.seat.levelType]).toEqual([[[RefusalReason.UNKNOWN_LEVEL]], 1]);
  });
});

describe("vetoes", () => {
  test("a move through a wall is corrected, and nobody else sees it", async () => {
    const { zone } = fixture(() => ({ allowMove: (_, to) => to.x < 100 }));
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    for (const x of [99, 100]) ada.move({ x, y: 0 });
    await zone.tick();
    expect([bob.objects.get(ada.id), ada.received("correction")]).toMatchObject([{ x: 99 }, [{ posInfo: { x: 99 } }]]);
  });

  test("a refused join gives the game's reason, and leaves the player where they were", async () => {
    const admit = ({ data }, { name }) => name !== "cave" || data.hasTorch === true || "Too dark";
    const { zone, act } = fixture(undefined, { rules: { admit } });
    const ada = await zone.join("Ada");
    ada.join("cave");
    await act(ada, ({ data }) => Object.assign(data, { hasTorch: true }));
    expect(ada.received("refused")).toMatchObject([{ reason: RefusalReason.VETOED, detail: "Too dark" }]);
    expect(ada.seat.levelType).toBe(1);
    ada.join("cave");
    await zone.tick(3);
    expect(ada.seat.levelType).toBe(2);
  });

  test.each(["CHANNEL", "LEVEL", "WORLD"])("a refused line of %s chat reaches nobody", async (scope) => {
    const { zone } = fixture(() => ({ allowChat: (_, text) => !text.includes("gold") }));
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    for (const text of ["buy gold", "hello"]) ada.chat(text, ChatScope[scope]);
    await zone.tick();
    expect([bob.received("chat"), reasons(ada)]).toMatchObject([[{ text: "hello" }], [RefusalReason.VETOED]]);
  });
});

describe("a player's jobs", () => {
  test("one runs in whichever room the player is in by then", async () => {
    const { zone, act } = fixture();
    const ada = await zone.join("Ada");
    const before = await act(ada, (player) => player);
    await act(ada, (player) => player.transfer({ level: "cave" }));
    const ran = before.post((player) => player.teleport({ x: 42, y: 0 }));
    await zone.tick();
    expect([await ran, before.present, ada.seat.levelType, ada.self.x]).toEqual([true, false, 2, 42]);
  });

  test("one posted at any moment of a switch runs exactly once", async () => {
    const { zone } = fixture();
    const ada = await zone.join("Ada");
    const job = vi.fn();
    const results = [];
    for (const level of ["cave", "test"]) {
      ada.join(level);
      for (let step = 0; step < 20; step++) {
        results.push(zone.find({ id: ada.id }).post(job));
        await zone.advance(10);
      }
    }
    await zone.tick();
    expect([await Promise.all(results), job.mock.calls.length]).toEqual([Array(40).fill(true), 40]);
  });

  test("one waits while the player is unseated, and is reported undelivered if they go", async () => {
    const { zone } = fixture();
    const [ada, bob] = [await zone.connect("Ada"), await zone.connect("Bob")];
    const job = vi.fn();
    const results = [ada, bob].map(({ id }) => zone.find({ id }).post(({ name }) => job(name)));
    ada.join();
    bob.close();
    await zone.tick(2);
    expect([await Promise.all(results), job.mock.calls]).toEqual([[true, false], [["Ada"]]]);
  });
});

describe("shared handlers", () => {
  const inventory = defineShared({
    name: "inventory",
    ...TEXT,
    start: (world) => ({
      join(player) {
        player.data.items ??= [];
        world.send(player, say(`holding ${player.data.items}`));
      },
      message(player, { value }) {
        player.data.items.push(value);
        const friend = world.find({ name: "Bob" });
        if (friend) world.send(friend, say(`${player.name} found ${value}`));
      },
    }),
  });

  function zoneWithInventory(message) {
    const otherLevels = [{ type: 2, name: "cave", game: textGame() }];
    return testGame(
      textGame(() => ({ message })),
      { shared: [inventory], otherLevels },
    );
  }

  test("one handler serves every game, apart from the game's own messages", async () => {
    const message = vi.fn();
    const zone = zoneWithInventory(message);
    const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
    ada.sendTo(inventory, say("rope"));
    ada.join("cave");
    await zone.tick(3);
    ada.sendTo(inventory, say("gem"));
    await zone.tick(3);
    expect(heard(ada, inventory)).toEqual(["holding ", "holding rope"]);
    expect(heard(bob, inventory)).toEqual(["holding ", "Ada found rope", "Ada found gem"]);
    expect([message.mock.calls, heard(bob)]).toEqual([[], []]);
  });

  test("a message for an unknown handler is refused", async () => {
    const zone = zoneWithInventory();
    const ada = await zone.join("Ada");
    ada.sendTo({ ...TEXT, name: "bank" }, say("all of it"));
    await zone.tick();
    expect(reasons(ada)).toEqual([RefusalReason.INVALID]);
  });
});
