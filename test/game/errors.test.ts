import { expect, test, vi } from "vitest";
import { CloseCode, defineShared, RefusalReason } from "../../src/index.js";
import { testGame } from "../../src/testing/index.js";
import { fail, fixture, heard, reasons, say, TEXT, textGame } from "./fixture.js";

const expectErrors = true;
const failLater = async () => fail();

test.each([
  ["a throw", fail],
  ["a rejection", failLater],
])("%s in a message hook closes that player only, and is logged and counted", async (_, message) => {
  const { zone } = fixture(() => ({ message }), { expectErrors });
  const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
  ada.send(say(""));
  await zone.tick(3);
  expect([ada.ending, bob.received("joined").length, bob.objects.size]).toEqual([CloseCode.GAME_ERROR, 1, 1]);
  expect([zone.errors, zone.metric("hook_errors")]).toEqual([[new Error("boom")], 1]);
});

test("a throw in a shared handler's message hook closes that player only", async () => {
  const bank = defineShared({ name: "bank", ...TEXT, start: () => ({ message: fail }) });
  const { zone } = fixture(undefined, { shared: [bank], expectErrors });
  const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
  ada.sendTo(bank, say(""));
  await zone.tick(3);
  expect([ada.ending, bob.received("joined").length]).toEqual([CloseCode.GAME_ERROR, 1]);
});

/** How to make each hook run, or each other kind of game code. */
const TRIGGERS = {
  join: ({ zone }) => zone.join("Di", { channel: 0 }),
  tick: () => {},
  leave: ({ bob }) => bob.leave(),
  drop: ({ bob }) => bob.drop(),
  resume: ({ bob }) => bob.resume(),
  allowMove: ({ bob }) => bob.move({ x: 1, y: 1 }),
  allowChat: ({ bob }) => bob.chat("hi"),
  allowSwitch: ({ bob }) => bob.join("cave"),
  levelChanged: ({ level }) => level.send("change"),
  "a timer": ({ room }) => room.after(0, fail),
  "a room's job": ({ room }) => room.post(fail),
  "a player's job": ({ room, bob }) => void room.players.get(bob.id).post(fail),
  "a refused transfer": ({ room, bob }) => room.players.get(bob.id).transfer({ level: "nowhere" }, fail),
};

test.each(Object.keys(TRIGGERS))("a throw in %s closes that room, and its players are placed again", async (where) => {
  const rooms = [];
  let armed = false;
  const open = (room, level) => {
    const opened = { room, level, joins: 0, leaves: 0, closes: 0 };
    const hook = (name, count) => () => {
      if (count) opened[count]++;
      if (!armed || name !== where || opened !== rooms[0]) return true;
      armed = false;
      return fail();
    };
    rooms.push(opened);
    const counted = { join: hook("join", "joins"), leave: hook("leave", "leaves"), close: hook("close", "closes") };
    // The triggers that are not hooks have a phrase for a name.
    return where.includes(" ") ? counted : { [where]: hook(where), ...counted };
  };
  const level = { initial: 0, handle: (owner) => owner.state++ };
  const { zone } = fixture(open, { rules: { level }, expectErrors });
  const [ada, bob, cy] = [await zone.join("Ada"), await zone.join("Bob"), await zone.join("Cy", { channel: 7 })];
  ada.move({ x: 300, y: 0 });
  await zone.tick();
  armed = true;
  await TRIGGERS[where]({ zone, bob, ...rooms[0] });
  await zone.tick(5);

  expect([zone.errors, zone.metric("hook_errors")]).toEqual([[new Error("boom")], 1]);
  expect(rooms[0]).toMatchObject({ leaves: rooms[0].joins, closes: 1 });
  expect([ada.received("joined").length, ada.self.x, ada.received("left")]).toEqual([2, 300, []]);
  expect([cy.received("joined").length, rooms[1].closes]).toEqual([1, 0]);
});

test("a throw in close is logged and counted, and the channel still goes", async () => {
  const { zone } = fixture(() => ({ close: fail }), { expectErrors });
  (await zone.join("Ada")).leave();
  await zone.tick();
  expect([zone.metric("hook_errors"), (await zone.join("Bob")).seat.channel]).toEqual([1, 0]);
});

test.each([
  ["a throw", fail, fail],
  ["a rejection", failLater, failLater],
  ["a destination that is nowhere", fail, () => ({ level: "test", position: {} })],
])("after %s, admit refuses the join and place closes the player", async (_, admit, placeBob) => {
  const place = ({ name }) => (name === "Bob" ? placeBob() : undefined);
  const { zone } = fixture(undefined, { rules: { admit }, level: { open: true }, place, expectErrors });
  const [ada, bob] = [await zone.join("Ada"), await zone.connect("Bob")];
  expect([reasons(ada), ada.ending, bob.ending]).toEqual([
    [RefusalReason.ROOM_FAILED],
    undefined,
    CloseCode.GAME_ERROR,
  ]);
  expect(zone.metric("hook_errors")).toBe(2);
});

test.each([
  ["throws in open", fail],
  ["throws in join", () => ({ join: fail })],
  ["throws in tick", () => ({ tick: fail })],
  ["throws a second after it opens", (room) => room.after(1000, fail) && {}],
  ["closes as it opens", (room) => room.close()],
  ["locks as it opens", (room) => room.lock()],
])("a game that always %s cannot loop", async (_, open) => {
  const opened = vi.fn(open);
  const { zone } = fixture(opened, { expectErrors });
  const ada = await zone.join("Ada");
  await zone.advance(60_000);
  expect([opened.mock.calls.length, reasons(ada)]).toEqual([4, [RefusalReason.ROOM_FAILED]]);
  expect([ada.seat, ada.ending, zone.timers]).toEqual([undefined, undefined, 0]);
});

test.each([
  ["a position that is not a number", (player) => player.teleport({ x: Number.NaN, y: 0 }), /position's x/],
  ["a channel that is not whole", (player) => player.transfer({ level: 2, channel: 1.5 }), /channel/],
  ["a name that no metric can have", (_, room) => room.counter("killCount", "Kills"), /lower_snake_case/],
  ["a negative delay", (_, room) => room.after(-1, fail), /delayMs/],
  ["a period of 0", (_, room) => room.every(0, fail), /periodMs/],
  ["state over the limit", (player) => player.setState(say("x".repeat(5000))), /objectStateBytes/],
])("%s throws where it was passed, and the room plays on", async (_, mistake, problem) => {
  const { zone, act } = fixture();
  const ada = await zone.join("Ada");
  await act(ada, (player, room) => {
    expect(() => mistake(player, room)).toThrow(problem);
    room.broadcast(say("still here"));
  });
  expect(heard(ada)).toEqual(["still here"]);
});

test("an async open fails its room, and not the process", async () => {
  const zone = testGame(textGame(failLater), { expectErrors });
  const ada = await zone.join("Ada");
  await zone.tick(10);
  expect([reasons(ada), zone.errors[0].message]).toEqual([[RefusalReason.ROOM_FAILED], expect.stringMatching(/async/)]);
});

test("unless errors are expected, a game's throw fails the test that caused it", async () => {
  const { zone } = fixture(() => ({ join: fail }));
  await expect(zone.join("Ada")).rejects.toThrow("boom");
});
