import { describe, expect, test } from "vitest";
import { RefusalReason } from "../../src/index.js";
import { fail, fixture, heard, reasons, say } from "./fixture.js";

describe("a level's lasting state", () => {
  const level = {
    initial: { bossAlive: true, kills: 0, hours: 0 },
    start: (owner) => owner.every("clock", 3_600_000, "hour"),
    handle(owner, event) {
      const { state } = owner;
      if (event === "hour") state.hours++;
      if (event === "stop") owner.cancel("clock");
      if (event === "respawn") state.bossAlive = true;
      if (event === "cheat") fail(state.kills++);
      if (event === "kill" && state.bossAlive) {
        Object.assign(state, { bossAlive: false, kills: state.kills + 1 });
        owner.after("boss", 60_000, "respawn");
      }
    },
  };

  function bossZone(options) {
    const open = (room, view) => ({
      join: (player) => player.send(say(view.state.bossAlive)),
      levelChanged: () => room.broadcast(say(view.state.bossAlive)),
    });
    const { zone, act } = fixture(open, { rules: { level }, level: { capacity: 1 }, ...options });
    const send = (player, event) => act(player, (_player, _room, view) => view.send(event));
    const read = (player) => act(player, (_player, _room, view) => view.state);
    return { zone, send, read };
  }

  test("emptying every channel resets neither the boss nor its timer", async () => {
    const { zone, send } = bossZone();
    const ada = await zone.join("Ada");
    await send(ada, "kill");
    ada.close();
    await zone.advance(59_000);
    const bob = await zone.join("Bob");
    await zone.advance(1000);
    expect(heard(bob)).toEqual(["false", "true"]);
  });

  test("one owner orders the events of all channels, and each level has its own state", async () => {
    const { zone, send, read } = bossZone();
    const [ada, bob, cy] = [await zone.join("Ada"), await zone.join("Bob"), await zone.connect("Cy")];
    cy.join("cave");
    await send(ada, "kill");
    await send(bob, "kill");
    expect([heard(bob), await read(bob), await read(cy)]).toMatchObject([
      ["true", "false"],
      { kills: 1 },
      { kills: 0 },
    ]);
  });

  test("a repeating timer runs with nobody there, until it is cancelled", async () => {
    const { zone, send, read } = bossZone();
    await zone.advance(2.5 * 3_600_000);
    const ada = await zone.join("Ada");
    await send(ada, "stop");
    await zone.advance(5 * 3_600_000);
    expect((await read(ada)).hours).toBe(2);
  });

  test("a room cannot write to it, and an event that throws changes nothing", async () => {
    const { zone, send, read } = bossZone({ expectErrors: true });
    const ada = await zone.join("Ada");
    await send(ada, "cheat");
    const state = await read(ada);
    expect([state.kills, zone.errors, zone.metric("hook_errors")]).toEqual([0, [new Error("boom")], 1]);
    expect(() => state.kills++).toThrow(TypeError);
  });
});

describe("placing players at login", () => {
  const place = ({ name }) => (name === "Nomad" ? undefined : { level: "test", position: { x: 12, y: 34 } });

  async function placed(options) {
    const { zone, act } = fixture(undefined, { place, ...options });
    const ada = await zone.connect("Ada");
    const join = async (...request) => {
      ada.join(...request);
      await zone.tick(3);
    };
    await zone.tick();
    return { zone, act, ada, join };
  }

  test("the studio picks the level and position, or leaves a player unseated", async () => {
    const { zone, ada } = await placed();
    const nomad = await zone.connect("Nomad");
    await zone.tick();
    expect([ada.seat.levelType, ada.self.x, ada.self.y, nomad.seat]).toEqual([1, 12, 34, undefined]);
  });

  test("a client cannot reach a closed level by joining, by leaving first or with a key", async () => {
    const { ada, join } = await placed();
    await join("cave");
    await join("test", { instanceKey: "mine" });
    ada.leave();
    await join("cave");
    await join("cave", { instanceKey: "mine" });
    expect([reasons(ada), ada.seat]).toEqual([Array(4).fill(RefusalReason.LEVEL_CLOSED), undefined]);
    await join(0);
    expect([ada.seat.levelType, ada.self.x]).toEqual([1, 12]);
  });

  test("the game can take a player there, and they can switch its channels without moving", async () => {
    const { act, ada, join } = await placed();
    await act(ada, (player) => player.transfer({ level: "cave", position: { x: 900, y: 0 } }));
    await join("cave", { channel: 3 });
    expect([ada.seat, ada.self]).toMatchObject([{ levelType: 2, channel: 3 }, { x: 900 }]);
  });

  test("a level that says it is open can be joined", async () => {
    const { ada, join } = await placed({ cave: { open: true } });
    await join("cave");
    expect(ada.seat.levelType).toBe(2);
  });

  test("with no `place`, a level is open unless it says otherwise", async () => {
    const { ada, join } = await placed({ place: undefined, cave: { open: false } });
    await join("test");
    await join("cave");
    expect([ada.seat.levelType, reasons(ada)]).toEqual([1, [RefusalReason.LEVEL_CLOSED]]);
  });
});

describe("private instances", () => {
  test("one is skipped by placement and listing, and entered only with its key", async () => {
    const { zone, act } = fixture();
    const ada = await zone.join("Ada", { instanceKey: "tea" });
    const others = [
      await zone.join("Automatic"),
      await zone.join("By number", { channel: ada.seat.channel }),
      await zone.join("Wrong key", { instanceKey: "coffee", channel: ada.seat.channel }),
      await zone.join("Friend", { instanceKey: "tea" }),
    ];
    ada.sendPacket({ case: "listChannels", value: {} });
    expect(await act(ada, (_, room) => room.instanceKey)).toBe("tea");
    expect([ada, ...others].map(({ seat }) => seat.channel)).toEqual([0, 1, 1, 2, 0]);
    expect(ada.received("channelList")).toMatchObject([{ channels: [{ channel: 1, players: 2 }] }]);
  });

  test("the game opens one on a closed level, where a client that knows the key cannot follow", async () => {
    const { zone, act } = fixture(undefined, { cave: { open: false } });
    const [ada, bob, eve] = [await zone.join("Ada"), await zone.join("Bob"), await zone.join("Eve")];
    for (const member of [ada, bob]) await act(member, (player) => player.transfer({ level: 2, instanceKey: "raid" }));
    eve.join("cave", { instanceKey: "raid" });
    ada.join("cave", { channel: 5 });
    await zone.tick(3);
    expect([ada.seat.levelType, [...ada.objects.keys()]]).toEqual([2, [ada.id, bob.id]]);
    expect([eve, ada].flatMap(reasons)).toEqual([RefusalReason.LEVEL_CLOSED, RefusalReason.LEVEL_CLOSED]);
  });
});
