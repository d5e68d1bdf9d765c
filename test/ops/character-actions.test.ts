import { join } from "node:path";
import { expect, test } from "vitest";
import { defineGame, defineShared } from "../../src/index.js";
import { TEXT } from "../game/fixture.js";
import { folderWith } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { greet } from "../support/socket-player.js";
import { admin, TOKEN } from "./operator.js";

/** Ada has Ann, and has deleted Bea. `act` logs in, and runs code in a request. */
async function start() {
  const actions = [];
  const request = (player) => void actions.shift()(player);
  const server = await startServer({
    database: join(folderWith(), "zoneline.db"),
    adminToken: TOKEN,
    characters: { max: 3 },
    authenticate: async ({ token }) => ({ account: token }),
    shared: [defineShared({ name: "lobby", ...TEXT, start: () => ({ request }) })],
    levels: [{ type: 1, name: "base", game: defineGame({ open: () => ({}) }) }],
  });
  const act = async (token, action) => {
    const player = await greet(server, { token });
    const result = new Promise((resolve) => actions.push((own) => resolve(action(own))));
    player.send("request", { id: 1, handler: "lobby", session: player.welcome.session });
    return result;
  };
  await act("ada", async (player) => {
    await player.createCharacter("Ann", { gold: 1n });
    await player.createCharacter("Bea", { gold: 2n });
    await player.deleteCharacter("Bea");
    player.accountData.gems = 3;
  });
  return { server, act };
}

const list = (player) => player.listCharacters().map(({ name, data }) => [name, data.gold]);

test("an operator finds an account by any character's name, and brings a deleted one back", async () => {
  const { server, act } = await start();
  expect(await admin(server, "character?name=BEA")).toMatchObject({
    account: "ada",
    name: "Bea",
    keptUntilMs: expect.any(Number),
  });
  expect(await admin(server, "account?account=ada")).toMatchObject({
    data: { gems: 3 },
    lossy: true,
    characters: [
      { name: "Ann", data: { gold: "1" } },
      { name: "Bea", keptUntilMs: expect.any(Number) },
    ],
  });
  const statuses = [];
  for (const name of ["Ann", "Cat", "bea", "bea"])
    statuses.push((await admin(server, "undelete-character", { name })).status);
  expect(statuses).toEqual([404, 404, 200, 404]);
  expect(await act("ada", list)).toEqual([
    ["Ann", 1n],
    ["Bea", 2n],
  ]);
});

test("an erase frees the names, and a restore takes them back unless someone else has one", async () => {
  const { server, act } = await start();
  const { status: _, ...exported } = await admin(server, "export?account=ada");
  expect((await admin(server, "restore", { account: "ada", data: {} })).status).toBe(400);
  await admin(server, "erase", { account: "ada" });
  expect((await act("bob", (player) => player.createCharacter("bea"))).ok).toBe(true);
  expect((await admin(server, "restore", exported)).status).toBe(409);
  expect((await admin(server, "character?name=Ann")).status).toBe(404);

  await admin(server, "erase", { account: "bob" });
  expect((await admin(server, "restore", exported)).status).toBe(200);
  expect(await admin(server, "export?account=ada")).toEqual({ status: 200, ...exported });
  expect(await act("ada", list)).toEqual([["Ann", 1n]]);
  expect(await act("bob", (player) => player.createCharacter("ann"))).toEqual({ ok: false, reason: "name taken" });
});
