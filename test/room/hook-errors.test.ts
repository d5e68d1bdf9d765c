import { assert, expect, test } from "vitest";
import { testGame } from "../../src/testing/index.js";
import { fail, say, textGame } from "../game/fixture.js";

test.each(["message", "request"])("a throw in `%s` names the player and their message", async (hook) => {
  const lines = [];
  const game = textGame((room) => {
    room.log.error = (fields) => lines.push(fields);
    return { [hook]: fail };
  });
  const zone = testGame(game);
  const ada = await zone.join("Ada", { account: "ada" });
  if (hook === "message") ada.send(say("x".repeat(3000)));
  else await ada.request(say("x".repeat(3000)));
  await zone.tick();
  expect(lines).toMatchObject([
    { account: "ada", player: String(ada.id), playerName: "Ada", message: `"${"x".repeat(999)}` },
  ]);
});

test.each(["admit", "place"])("a throw in `%s`, outside any room, is in its player's trail", async (hook) => {
  const { admit, place } = { [hook]: () => assert.fail("no such guild") };
  const authenticate = ({ token }) => ({ account: token });
  // A test zone keeps trails only if its game has commands.
  const shared = [{ name: "gm", commands: { wave() {} } }];
  const zone = testGame({ ...textGame(), admit }, { place, authenticate, shared, expectErrors: true });
  (await zone.connect("Ada", "ada")).join();
  await zone.advance(3000);
  const trail = await zone.core.trails.read("ada");
  expect(trail).toContainEqual(expect.objectContaining({ kind: "error", detail: "no such guild" }));
});
