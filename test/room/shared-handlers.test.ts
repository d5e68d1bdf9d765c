import { expect, test, vi } from "vitest";
import { ChatScope, CloseCode, RefusalReason } from "../../src/index.js";
import { earn } from "../accounts/fixture.js";
import { fail, reasons, say } from "../game/fixture.js";
import { handlerFixture } from "./handler-fixture.js";

const chatOf = (player) => player.received("chat").map(({ text }) => text);

test("login and logout come once, around every room and resume, and what logout does is saved", async () => {
  const story = [];
  const tell = (hook) => (player) => story.push(`${hook} ${player.level}/${player.channel}`);
  const logout = (player) => [tell("logout")(player), earn(player)];
  const hooks = { login: tell("login"), join: tell("join"), leave: tell("leave"), logout };
  const { zone, seated, store } = handlerFixture(() => hooks);
  const ada = await seated("ada");
  for (const step of [() => ada.join("cave", { channel: 4 }), () => ada.resume(), () => ada.close()]) {
    step();
    await zone.tick(3);
  }
  const nowhere = "undefined/undefined";
  const rooms = ["join test/0", "leave test/0", "join cave/4", "leave cave/4"];
  expect(story).toEqual([`login ${nowhere}`, ...rooms, `logout ${nowhere}`]);
  expect(store.rows.get("ada")).toEqual({ gold: 1 });
});

test("a second login sees what the first one's logout did, and `place` sees what login did", async () => {
  const place = vi.fn(({ data }) => ({ level: "test", channel: data.gold }));
  const { zone } = handlerFixture(() => ({ login: earn, logout: earn }), { place });
  await zone.connect("Ada", "ada");
  const again = await zone.connect("Ada", "ada");
  await zone.tick(4);
  expect(again.seat.channel).toBe(3);
});

test("a login that throws is undone and closes that player, who is still logged out", async () => {
  const logout = vi.fn(({ data }) => data.gold);
  const login = (player) => [earn(player), fail()];
  const { zone } = handlerFixture(() => ({ login, logout }), { expectErrors: true });
  const ada = await zone.connect("Ada", "ada");
  expect([ada.ending, zone.errors.length]).toEqual([CloseCode.GAME_ERROR, 1]);
  expect(logout.mock.results).toEqual([{ type: "return", value: undefined }]);
});

test("a logout that throws is undone, and the player is still saved", async () => {
  const logout = (player) => [earn(player), fail()];
  const { zone, store } = handlerFixture(() => ({ login: earn, logout }), { expectErrors: true });
  (await zone.connect("Ada", "ada")).close();
  await zone.tick();
  expect([store.rows.get("ada"), zone.errors.length]).toEqual([{ gold: 1 }, 1]);
});

test("a mute holds in a room and out of one, where others may use world chat and no other", async () => {
  const allowChat = vi.fn(({ account }) => account !== "eve" || "You are muted");
  const { zone, seated } = handlerFixture(() => ({ allowChat }));
  const [ada, eve] = [await zone.connect("Ada", "ada"), await seated("eve")];
  eve.chat("seated");
  eve.leave();
  await zone.tick(2);
  eve.chat("unseated", ChatScope.WORLD);
  ada.chat("hello", ChatScope.WORLD);
  ada.chat("anyone?", ChatScope.LEVEL);
  expect(eve.received("refused").map(({ detail }) => detail)).toEqual(["You are muted", "You are muted"]);
  expect([chatOf(ada), chatOf(eve), reasons(ada)]).toEqual([["hello"], ["hello"], [RefusalReason.NOT_SEATED]]);
});

test("with no allowChat among the handlers, world chat needs a seat", async () => {
  const ada = await handlerFixture().zone.connect("Ada", "ada");
  ada.chat("hello", ChatScope.WORLD);
  expect([chatOf(ada), reasons(ada)]).toEqual([[], [RefusalReason.NOT_SEATED]]);
});

test("an allowChat that throws lets no line through, and closes only the speaker", async () => {
  const { zone, seated } = handlerFixture(() => ({ allowChat: fail }), { expectErrors: true });
  const [ada, bob] = [await seated("ada"), await seated("bob")];
  ada.chat("hello");
  await zone.tick(2);
  expect([ada.ending, bob.ending, chatOf(bob)]).toEqual([CloseCode.GAME_ERROR, undefined, []]);
});

test("timers run with no room, outlive a throw, and end with the server", async () => {
  const { zone, world } = handlerFixture(undefined, { expectErrors: true });
  const [once, cancelled, undone] = [vi.fn(), vi.fn(), vi.fn()];
  world.after(100, once);
  world.after(100, cancelled).cancel();
  world.every(1000, () => [world.after(1, undone), fail()]);
  await zone.advance(3500);
  expect([once, cancelled, undone].map(({ mock }) => mock.calls.length)).toEqual([1, 0, 0]);
  expect(zone.errors).toHaveLength(3);
  await Promise.all([zone.core.stop(), zone.tick()]);
  world.after(100, once);
  expect(zone.timers).toBe(0);
});

test("a player has the roles that `authenticate` gave, and no game can add to them", async () => {
  const authenticate = async ({ token }) => ({ account: token, roles: token === "gm" ? ["kick"] : undefined });
  const { act, seated } = handlerFixture(undefined, { authenticate });
  const roles = [await act(await seated("gm"), (gm) => gm.roles), await act(await seated("ada"), (ada) => ada.roles)];
  expect(roles).toEqual([["kick"], []]);
  expect(() => roles[1].push("kick")).toThrow(TypeError);
});

/** Ada sends numbers to a handler, one after each step of the clock, while `disturb` takes effect. */
async function sendThrough(disturb) {
  const got = [];
  const message = ({ level }, { value }) => got.push([Number(value), level]);
  const { zone, seated, handler } = handlerFixture(() => ({ message }), { expectErrors: true });
  const ada = await seated("ada");
  // Just after a tick, so that the first messages come before the player has left.
  await zone.advance(1);
  ada.sendTo(handler, say(0));
  await zone.advance(0);
  disturb(ada, zone);
  const states = new Set();
  for (let number = 1; number < 20; number++) {
    states.add(zone.core.players.find(ada).seating.state.kind);
    ada.sendTo(handler, say(number));
    await zone.advance(10);
  }
  await zone.tick(3);
  expect(states).toContain("leaving");
  return { ada, numbers: got.map(([number]) => number), lastLevel: got.at(-1)?.[1] };
}

test.each([
  ["a switch", (ada) => ada.join("cave"), "cave"],
  ["a transfer", (ada, zone) => zone.find(ada).post((player) => player.transfer({ level: "cave" })), "cave"],
])("messages to a handler wait through %s, and keep their order", async (_, disturb, level) => {
  const { ada, numbers, lastLevel } = await sendThrough(disturb);
  expect([numbers, lastLevel, reasons(ada)]).toEqual([[...Array(20).keys()], level, []]);
});

test("messages that a failing room could not take go on to the next", async () => {
  const got = [];
  const message = (_, { value }) => got.push(value);
  const { zone, act, seated, handler } = handlerFixture(() => ({ message }), { expectErrors: true });
  const ada = await seated("ada");
  (await act(ada, (_, room) => room)).post(fail);
  for (const value of ["a", "b"]) ada.sendTo(handler, { value });
  await zone.tick(4);
  expect([got, zone.errors.length]).toEqual([["a", "b"], 1]);
});

test("messages from a player who ends up in no room are each refused", async () => {
  const { ada, numbers } = await sendThrough((player) => player.leave());
  expect([numbers, reasons(ada)]).toEqual([[0], Array(19).fill(RefusalReason.NOT_SEATED)]);
});

test("what may wait for the next room is limited", async () => {
  const message = vi.fn();
  const { zone, seated, handler } = handlerFixture(() => ({ message }));
  const ada = await seated("ada");
  // A room that has just ticked does not let her go until its next tick.
  ada.chat("goodbye");
  await zone.advance(0);
  ada.join("cave");
  await zone.advance(0);
  expect(zone.core.players.find(ada).seating.state.kind).toBe("leaving");
  for (let count = 0; count < 18; count++) ada.sendTo(handler, say("x".repeat(16_000)));
  await zone.tick(3);
  expect([message.mock.calls.length, reasons(ada)]).toEqual([17, [RefusalReason.TOO_FREQUENT]]);
});
