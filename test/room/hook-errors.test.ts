import { expect, test } from "vitest";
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
