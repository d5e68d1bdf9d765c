import { fromBinary } from "@bufbuild/protobuf";
import { expect, test, vi } from "vitest";
import { defineShared } from "../../src/index.js";
import { fail, heard, say, TEXT } from "../game/fixture.js";
import { heldBy, NOTHING } from "../support/fixture.js";
import { startServer } from "../support/server.js";
import { greet } from "../support/socket-player.js";
import { handlerFixture } from "./handler-fixture.js";

test("one publish reaches a group's members, in any room or none, until they are removed", async () => {
  const { zone, seated, handler, world } = handlerFixture();
  const players = [await seated("ada"), await zone.connect("Bob", "bob"), await seated("cy"), await seated("eve")];
  const owls = world.group("owls");
  for (const player of players.slice(0, 3)) owls.add(player);
  owls.remove(players[2]);
  const publish = vi.spyOn(zone.network, "publish");
  owls.send(say("hoot"));
  expect(publish).toHaveBeenCalledOnce();
  expect(players.map((player) => heard(player, handler))).toEqual([["hoot"], ["hoot"], [], []]);
  expect(players.map((player) => owls.has(player))).toEqual([true, true, false, false]);
  expect(owls.add({ id: 99n })).toBe(false);
});

test("membership follows a switch and a resume, and ends with the logout", async () => {
  const { zone, seated, handler, world } = handlerFixture();
  const ada = await seated("ada");
  world.group("owls").add(ada);
  for (const step of [() => ada.join("cave"), () => ada.resume()]) {
    step();
    await zone.tick(3);
    world.group("owls").send(say(ada.seat.levelType));
  }
  const again = await seated("ada");
  await zone.tick(3);
  world.group("owls").send(say("late"));
  expect([heard(ada, handler), heard(again, handler)]).toEqual([["2", "2"], []]);
  again.close();
  await zone.tick(3);
  expect(heldBy(zone)).toEqual(NOTHING);
});

test("what a login hook sends to a group does not come before the player's welcome", async () => {
  const login = (world) => (player) => [world.group("owls").add(player), world.group("owls").send(say(player.name))];
  const { seated, handler } = handlerFixture((world) => ({ login: login(world) }));
  const [ada, bob] = [await seated("ada"), await seated("bob")];
  expect([heard(ada, handler), bob.frames[0][0].case]).toEqual([["bob"], "welcome"]);
});

test("any text is a name of its own, in each handler, and none of it reaches a topic", async () => {
  const names = ["", "#", "+", "*", "a/b", "../world", "\ud800", "\ud801", "a\0b", "É", "é"];
  const rival = defineShared({
    ...TEXT,
    name: "rival",
    start: (world) => ({ message: () => world.group("#").send(say("wrong")) }),
  });
  const { zone, seated, handler, world } = handlerFixture(undefined, { shared: [rival] });
  const players = [];
  for (const [index, name] of names.entries()) {
    players.push(await seated(`p${index}`));
    world.group(name).add(players[index]);
  }
  for (const [index, name] of names.entries()) world.group(name).send(say(index));
  players[0].sendTo(rival, {});
  await zone.tick();
  expect(players.map((player) => heard(player, handler))).toEqual(names.map((_, index) => [String(index)]));
  expect(heard(players[1], rival)).toEqual([]);
  const topics = [...zone.network.subscribers.keys()].filter((topic) => /^group\/[\w-]+$/.test(topic));
  expect(topics).toHaveLength(names.length);
});

test("on real sockets, a group with the longest name reaches its member", async () => {
  const name = "\0".repeat(512);
  const start = (world) => ({
    login: (player) => [world.group(name).send(say(player.name)), world.group(name).add(player)],
  });
  const server = await startServer({ shared: [defineShared({ ...TEXT, name: "social", start })] });
  const ada = await greet(server, { name: "Ada" });
  await greet(server, { name: "Bob" });
  const { handler, payload } = await ada.next("game");
  expect([handler, fromBinary(TEXT.output, payload).value]).toEqual(["social", "Bob"]);
});

test("a hook that throws adds, removes and sends nothing", async () => {
  const { act, seated, handler, world } = handlerFixture(undefined, { expectErrors: true });
  const [ada, bob, eve] = [await seated("ada"), await seated("bob"), await seated("eve")];
  const owls = world.group("owls");
  owls.add(ada);
  await act(eve, () => [owls.send(say("undone")), owls.remove(ada), owls.add(bob), fail()]);
  owls.send(say("hoot"));
  expect([owls.has(ada), owls.has(bob)]).toEqual([true, false]);
  expect([heard(ada, handler), heard(bob, handler)]).toEqual([["hoot"], []]);
});

test("a name's length and a player's groups are limited", async () => {
  const { seated, world } = handlerFixture();
  const ada = await seated("ada");
  for (let count = 0; count < 512; count++) world.group(`${count}`).add(ada);
  expect(world.group("0").add(ada)).toBe(true);
  expect(() => world.group("one more").add(ada)).toThrow("groupsPerPlayer is limited to 512");
  expect(() => world.group("x".repeat(513))).toThrow("groupNameLength is limited to 512");
});
