import { join } from "node:path";
import Sqlite from "libsql";
import { describe, expect, test } from "vitest";
import { CloseCode, copyValue, decodeValue, defineGame, encodeValue } from "../../src/index.js";
import { authenticate } from "../accounts/store.js";
import { folderWith } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { shared } from "../support/shop.js";
import { greet } from "../support/socket-player.js";
import { admin, TOKEN } from "./operator.js";

async function startShop(database = join(folderWith(), "zoneline.db")) {
  const seen = [];
  const open = () => ({
    join({ data }) {
      seen.push(copyValue(data));
      data.gold = (data.gold ?? 0n) + 1n;
    },
  });
  const server = await startServer({
    database,
    adminToken: TOKEN,
    authenticate: async ({ token }) => ({ account: token }),
    levels: [{ type: 1, name: "base", game: defineGame({ open }) }],
  });
  const play = async () => {
    const player = await greet(server, { token: "ada" });
    await player.join();
    return player;
  };
  return { server, seen, play };
}

test("an online player is read as they are now, and an export restores them exactly", async () => {
  const { server, seen, play } = await startShop();
  await play();
  expect(await admin(server, "account?account=ada")).toMatchObject({ status: 200, current: true, data: { gold: "1" } });
  const { status: _, ...exported } = await admin(server, "export?account=ada");
  const online = await play();
  expect(await admin(server, "restore", exported)).toEqual({ status: 200, account: "ada" });
  expect(await online.closed).toBe(CloseCode.REPLACED);
  expect(await admin(server, "export?account=ada")).toEqual({ status: 200, ...exported });
  await play();
  expect(seen).toEqual([{}, { gold: 1n }, { gold: 1n }]);
  expect(JSON.stringify(server.logs)).not.toContain("gold");
});

test("an erased player's last save does not bring them back", async () => {
  const { server, seen, play } = await startShop();
  await play();
  expect((await admin(server, "erase", { account: "ada" })).status).toBe(200);
  expect((await admin(server, "account?account=ada")).status).toBe(404);
  expect((await admin(server, "erase", { account: "ada" })).status).toBe(404);
  await play();
  expect(seen).toEqual([{}, {}]);
});

test("a restore takes plain JSON of a real account's size, and refuses what could not be loaded", async () => {
  const { server } = await startShop();
  const data = { note: "x".repeat(100_000) };
  expect((await admin(server, "restore", { account: "bob", data })).status).toBe(200);
  const unknownType = { json: { a: 1 }, meta: { v: 1, values: { a: ["nothing"] } } };
  for (const bad of [undefined, null, [], 5, unknownType]) {
    expect((await admin(server, "restore", { account: "bob", data: bad })).status).toBe(400);
  }
  expect((await admin(server, "account?account=bob")).data).toEqual(data);
});

test.each([
  ["restore", { data: { gold: 0 } }, 200],
  ["erase", {}, 404],
])("an operator can %s an account whose stored data cannot be read", async (action, body, status) => {
  const file = join(folderWith(), "zoneline.db");
  const { server } = await startShop(file);
  await admin(server, "restore", { account: "ada", data: {} });
  const sql = new Sqlite(file);
  sql.exec("UPDATE zoneline_parts SET body = '{cut short'");
  sql.close();
  expect((await admin(server, action, { account: "ada", ...body })).status).toBe(200);
  expect((await admin(server, "account?account=ada")).status).toBe(status);
});

test("a server with no database says so", async () => {
  expect((await admin((await startShop("none")).server, "export?account=ada")).status).toBe(409);
});

describe("an operator's copy is whole", () => {
  async function startWithGems(settings = {}) {
    const server = await startServer({
      database: join(folderWith(), "zoneline.db"),
      adminToken: TOKEN,
      authenticate,
      shared,
      ...settings,
    });
    const order = async (id) => (await server.call("ada", "shop.grant", { gems: 5 }, id)).status;
    const play = async (...ids) => {
      const player = await greet(server, { token: "ada" });
      await player.join();
      for (const id of ids) await expect.poll(() => order(id)).toBe("done");
      const { data } = await admin(server, "account?account=ada");
      await admin(server, "kick", { account: "ada" });
      await player.closed;
      return data.gems;
    };
    const copy = async (action) => ({ ...(await admin(server, `${action}?account=ada`)), status: undefined });
    return { server, order, play, copy };
  }

  test("through an erase, a waiting gift is kept and a retried order pays once", async () => {
    const { server, order, play, copy } = await startWithGems();
    await play("order");
    await order("gift");
    const exported = await copy("export");
    await admin(server, "erase", { account: "ada" });
    await admin(server, "restore", exported);
    expect([await order("order"), await play("gift")]).toEqual(["done", 10]);
  });

  test("a purchase that was made after the export is not lost by its restore", async () => {
    const { server, play, copy } = await startWithGems();
    await play("before");
    const exported = await copy("export");
    await play("after");
    await admin(server, "restore", exported);
    expect(await play("before", "after")).toBe(10);
  });

  test("plain JSON cannot replace what it would ruin, and an edited export changes only the edit", async () => {
    const { server, copy } = await startWithGems();
    const data = { gems: 1, friends: new Set(["bob"]), born: new Date(5) };
    await admin(server, "restore", { account: "ada", data: JSON.parse(encodeValue(data)) });
    const [plain, exported] = [await copy("account"), await copy("export")];
    for (const body of [plain, { account: "ada", data: plain.data }])
      expect((await admin(server, "restore", body)).status).toBe(400);
    exported.data.json.gems = 2;
    await admin(server, "restore", exported);
    expect(decodeValue(JSON.stringify((await copy("export")).data))).toEqual({ ...data, gems: 2 });
  });

  test("a copy keeps its data's version, and typed data must say which it has", async () => {
    const { server, play, copy } = await startWithGems({ migrations: [({ gems }) => ({ gems: gems * 2 })] });
    expect((await admin(server, "restore", { account: "ada", data: { gems: 1 } })).status).toBe(400);
    await admin(server, "restore", { account: "ada", data: { json: { gems: 1 }, meta: { v: 1 } } });
    expect(await play()).toBe(2);
    for (const action of ["account", "export"])
      expect((await admin(server, "restore", await copy(action))).status).toBe(200);
    expect(await play()).toBe(2);
  });

  test("a player who is under a long hold is erased", async () => {
    const game = defineGame({ open: () => ({ join: (player) => player.hold(60_000) }) });
    const { server } = await startWithGems({ levels: [{ type: 1, name: "base", game }] });
    await (await greet(server, { token: "ada" })).join();
    expect(await admin(server, "erase", { account: "ada" })).toEqual({ status: 200, account: "ada" });
  });
});
