import { join } from "node:path";
import { expect, test } from "vitest";
import { defineRecords } from "../../src/index.js";
import { fail } from "../game/fixture.js";
import { folderWith } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { admin, TOKEN } from "./operator.js";

const owls = { kind: "guilds", key: "Owls" };

async function startGuilds(migrations = [], database = join(folderWith(), "zoneline.db")) {
  const guilds = defineRecords({ name: "guilds", indexes: { gold: ({ gold }) => gold }, migrations });
  const server = await startServer({ database, adminToken: TOKEN, records: [guilds] });
  const put = (key, value) => server.transact([guilds.at(key)], (guild) => void Object.assign(guild, { value }));
  return { server, database, put, read: () => server.read(guilds.at("Owls")) };
}

test("records are found by key or index, and an export restores one exactly while it is in use", async () => {
  const { server, put, read } = await startGuilds();
  const value = { gold: 7, roster: new Map([["ada", 1n]]) };
  await Promise.all([put("Owls", value), put("Larks", { gold: 9 }), put("5", { gold: 1 })]);
  const keys = async (query) => (await admin(server, `records?kind=guilds&${query}`)).rows.map(({ key }) => key);
  expect([await keys("from=5&to=M"), await keys("index=gold&from=5&descending=true")]).toEqual([
    ["5", "Larks"],
    ["Larks", "Owls"],
  ]);
  expect((await admin(server, "record?kind=guilds&key=Owls")).value).toEqual({ gold: 7, roster: [["ada", "1"]] });

  const { status: _, ...exported } = await admin(server, "export-record?kind=guilds&key=Owls");
  await put("Owls", { gold: 0, motto: "Hoot" });
  expect(await admin(server, "restore-record", exported)).toEqual({ status: 200, ...owls });
  expect([await read(), await keys("index=gold&from=7&to=7")]).toEqual([value, ["Owls"]]);
  const erase = async () => (await admin(server, "erase-record", owls)).status;
  expect([await erase(), await erase(), await keys("index=gold")]).toEqual([200, 404, ["5", "Larks"]]);
  expect(JSON.stringify(server.logs)).not.toContain("roster");
});

test("a record that cannot be migrated can be exported, and restored from its old version once it is mended", async () => {
  const old = await startGuilds();
  await old.put("Owls", { coins: -1 });
  await old.server.close();
  const { server, read } = await startGuilds([({ coins }) => (coins < 0 ? fail() : { gold: coins })], old.database);
  const { status: _, ...exported } = await admin(server, "export-record?kind=guilds&key=Owls");
  expect(await admin(server, "restore-record", exported)).toMatchObject({ status: 400, error: /migration 1/ });
  exported.value.json.coins = 3;
  expect((await admin(server, "restore-record", exported)).status).toBe(200);
  expect(await read()).toEqual({ gold: 3 });
});

test("bad input is refused, and changes nothing", async () => {
  const { server, put, read } = await startGuilds();
  await put("Owls", { gold: 1 });
  for (const query of ["kind=lots", "kind=guilds&index=size", "kind=guilds&index=gold&from=a", "kind=guilds&limit=0"]) {
    expect((await admin(server, `records?${query}`)).status).toBe(400);
  }
  for (const bad of [{}, { value: {}, version: 1 }, { value: { gold: {} } }, { value: {}, key: "" }]) {
    expect((await admin(server, "restore-record", { ...owls, ...bad })).status).toBe(400);
  }
  expect(await read()).toEqual({ gold: 1 });
});
