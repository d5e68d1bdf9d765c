import { BoolValueSchema } from "@bufbuild/protobuf/wkt";
import { describe, expect, test, vi } from "vitest";
import { CloseCode, defineGame } from "../../src/index.js";
import { testGame } from "../../src/testing/index.js";
import { fixture, heard, say, textGame } from "../game/fixture.js";
import { heldBy, NOTHING } from "../support/fixture.js";

const HOUR_MS = 3_600_000;
const ADA = { account: "ada" };

describe("joining", () => {
  test("an account needs no authenticate, and has the given data by its join hook", async () => {
    const zone = testGame(
      textGame(() => ({ join: (player) => player.send(say([player.account, player.roles, player.data.gold])) })),
    );
    const [bob, ada] = [await zone.join("Bob"), await zone.join("Ada", { ...ADA, roles: ["gm"], data: { gold: 5 } })];
    expect([heard(bob), heard(ada), ada.data]).toEqual([[",,"], ["ada,gm,5"], { gold: 5 }]);
  });

  test("a second login waits for the first to be saved", async () => {
    const { zone } = fixture();
    const first = await zone.join("Ada", ADA);
    first.data.gold = 7;
    const second = await zone.join("Ada", { ...ADA, level: "cave" });
    expect([first.ending, second.seat.levelType, second.data]).toEqual([CloseCode.REPLACED, 2, { gold: 7 }]);
    expect(() => first.data).toThrow(/not on the server/);
  });

  test("a login that fails throws, and an account passes the studio's authenticate by", async () => {
    const { zone } = fixture(undefined, { authenticate: async () => undefined });
    await expect(zone.join("Bob")).rejects.toThrow("Bob could not log in: UNAUTHORIZED");
    expect((await zone.join("Ada", ADA)).seat.levelType).toBe(1);
  });

  test("roles with no account throw, since a guest would not get them", async () => {
    await expect(fixture().zone.join("Ada", { roles: ["gm"] })).rejects.toThrow("Ada needs an `account`");
  });

  test("guests alone schedule no saves", async () => {
    const { zone } = fixture();
    await zone.join("Ada");
    expect(zone.timers).toBe(0);
  });
});

test("a tick is that of the level under test", async () => {
  const tick = vi.fn();
  const { zone } = fixture(() => ({ tick }), { cave: { tickMs: 1000 } });
  await zone.join("Ada");
  tick.mockClear();
  await zone.tick(3);
  expect(tick).toHaveBeenCalledTimes(3);
});

test("an unknown metric or level throws, with its name", async () => {
  const { zone } = fixture((room) => void room.counter("kills", "Kills"));
  const ada = await zone.join("Ada");
  expect(zone.metric("kills")).toBe(0);
  expect(() => zone.metric("kils")).toThrow(/"kils".*kills/);
  expect(() => ada.join("caev")).toThrow(/"caev".*test, cave/);
  expect(() => zone.levelState("caev")).toThrow(/"caev"/);
});

test("a test sets the level's state, and rooms hear of it", async () => {
  const open = (room, level) => ({ levelChanged: () => room.broadcast(say(level.state.hp)) });
  const zone = testGame(textGame(open, { level: { initial: { hp: 100 }, handle() {} } }));
  await zone.setLevelState({ hp: 2 });
  expect(zone.levelState()).toEqual({ hp: 2 });
  const ada = await zone.join("Ada");
  await zone.setLevelState({ hp: 1 });
  await zone.tick();
  expect(heard(ada)).toEqual(["1"]);
});

test("a fake player sends a game's message only to a level that takes it, and hears only its own", async () => {
  const message = vi.fn();
  const open = () => ({ message, join: (player) => player.send({ value: true }) });
  const cave = defineGame({ input: BoolValueSchema, output: BoolValueSchema, open });
  const { zone } = fixture(undefined, { cave: { game: cave } });
  const ada = await zone.join("Ada", { level: "cave" });
  expect(() => ada.send(say("buy"))).toThrow(/StringValue was not sent: level 2 takes google.protobuf.BoolValue/);
  ada.sendTo(cave, { value: true });
  await zone.tick();
  expect([message.mock.calls.length, heard(ada), heard(ada, cave)]).toEqual([1, [], [true]]);
});

describe("a new server", () => {
  test("after a crash has only what was saved, and after a restart has everything", async () => {
    const { zone } = fixture();
    const ada = await zone.join("Ada", { ...ADA, data: { gold: 1 } });
    await zone.advance(5000);
    ada.data.gold = 2;
    expect(await zone.savedData("ada")).toEqual({ gold: 1 });
    await zone.crash();
    const again = await zone.join("Ada", ADA);
    expect([ada.ending, again.data]).toEqual(["lost", { gold: 1 }]);
    expect(() => ada.data).toThrow(/not on the server/);
    again.data.gold = 3;
    await zone.restart();
    expect([again.ending, (await zone.join("Ada", ADA)).data]).toEqual([CloseCode.SHUTDOWN, { gold: 3 }]);
  });

  test("is all that runs after a crash, even when a store answers the old one late", async () => {
    const hook = vi.fn();
    const answers = [];
    const store = {
      load: async () => ({ data: {}, fence: 1 }),
      commit: () => new Promise((done) => answers.push(done)),
    };
    const open = (room) => {
      room.gauge("rooms", "Rooms").set(1);
      return { tick: hook, leave: hook, drop: hook, close: hook, message: (player) => void player.save().then(hook) };
    };
    const { zone } = fixture(open, { store });
    (await zone.join("Ada", { ...ADA, data: { gold: 1 } })).send({});
    await zone.tick();
    hook.mockClear();
    await zone.crash();
    answers[0]();
    await zone.advance(HOUR_MS);
    expect([hook.mock.calls, answers.length, zone.metric("rooms")]).toEqual([[], 1, 0]);
  });

  test("runs level timers by the wall clock, which the level's owner can read", async () => {
    const level = {
      initial: [],
      start: (owner) => owner.after("boss", 3 * HOUR_MS, {}),
      handle: (owner) => void owner.state.push(owner.now),
    };
    const zone = testGame(textGame(undefined, { level }));
    await zone.advance(HOUR_MS);
    await zone.crash(HOUR_MS);
    expect(zone.levelState()).toEqual([]);
    await zone.advance(2 * HOUR_MS);
    expect(zone.levelState()).toEqual([3 * HOUR_MS]);
  });
});

describe("a drain", () => {
  test("packs and unpacks a locked room, and carries its players where they stood", async () => {
    const calls = [];
    const { zone, act } = fixture(() => ({
      pack: () => new Map([["turn", 3n]]),
      unpack: (packed) => void calls.push(packed),
      join: (player) => void calls.push(`join ${player.carried}`),
      leave: (player) => void calls.push(`leave ${player.carried}`),
    }));
    const ada = await zone.join("Ada", ADA);
    await act(ada, (player, room) => [player.teleport({ x: 700, y: 0 }), room.lock()]);
    await zone.drain();
    expect(calls).toEqual(["join false", "leave true", new Map([["turn", 3n]]), "join true"]);
    expect([ada.seat.channel, ada.self.x, (await zone.join("Bob")).seat.channel]).toEqual([0, 700, 1]);
  });

  test("carries nobody without pack, and leaks no seat of a player who is leaving or away", async () => {
    const carried = [];
    const { zone } = fixture(() => ({ join: (player) => void carried.push(player.carried) }));
    const [ada, bob, cy] = [await zone.join("Ada"), await zone.join("Bob"), await zone.join("Cy")];
    bob.close();
    cy.drop();
    await zone.drain();
    expect(carried).toEqual([false, false, false, false]);
    ada.close();
    await zone.advance(HOUR_MS);
    expect([heldBy(zone), await zone.core.map.find(1).allocator.list()]).toEqual([NOTHING, []]);
  });
});
