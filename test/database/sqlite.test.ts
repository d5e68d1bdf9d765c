import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect, test } from "vitest";
import { defineGame } from "../../src/index.js";
import { folderWith } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { greet, seat } from "../support/socket-player.js";
import { checkSchema1, copyOfSchema1 } from "./schema-1.js";
import { command, commit, databaseSuite, openSql, store, write } from "./suite.js";

const newFile = () => join(folderWith(), "zoneline.db");
const authenticate = async ({ token }) => ({ account: token });

databaseSuite(() => {
  const file = newFile();
  return () => openSql(file);
});

test("a file of the first schema opens whole", async () => {
  const file = copyOfSchema1();
  await checkSchema1(await openSql(file));
});

test("a level of the first schema starts with its state and its timers", async () => {
  const file = copyOfSchema1();
  const heard = [];
  const level = { initial: null, handle: ({ state }, event) => heard.push([state, event]) };
  await startServer({
    database: file,
    levels: [{ type: 1, name: "lair", game: defineGame({ level, open: () => ({}) }) }],
  });
  const state = { kills: new Map([["ada", 3n]]) };
  await expect
    .poll(() => heard)
    .toEqual([
      [state, { respawn: new Date(0) }],
      [state, "week"],
    ]);
});

test("a lone server makes no file until there is something to store", async () => {
  const folder = folderWith();
  const level = { initial: { kills: 0 }, handle() {} };
  const levels = [{ type: 1, name: "lair", game: defineGame({ level, open: () => ({}) }) }];
  const options = { database: join(folder, "zoneline.db"), levels, authenticate, allowGuests: true };
  const idle = await startServer(options);
  await seat(idle, "guest");
  await idle.close();
  expect(readdirSync(folder)).toEqual([]);
  await greet(await startServer(options), { token: "ada" });
  expect(readdirSync(folder)).toContain("zoneline.db");
});

test("a newer schema, a damaged file or a missing folder stops the start, and the file is left alone", async () => {
  const good = newFile();
  await store(await openSql(good), "ada", { text: "x".repeat(50_000) });
  const bytes = readFileSync(good);
  new Sqlite(good).exec("UPDATE zoneline_schema SET version = 99");
  const cases = [
    [readFileSync(good), "schema is version 99"],
    [Buffer.from("levels: []\n".repeat(100)), "not a database"],
    [bytes.subarray(0, 20_000), "malformed"],
    [Buffer.from(bytes).fill(7, bytes.length - 20_000), "damaged"],
  ];
  for (const [content, problem] of cases) {
    const database = newFile();
    writeFileSync(database, content);
    await expect(startServer({ database })).rejects.toThrow(new RegExp(`^database \\(--database\\).*${problem}`));
    expect(readFileSync(database).equals(content)).toBe(true);
  }
  const database = join(folderWith(), "unmounted", "zoneline.db");
  await expect(startServer({ database, authenticate })).rejects.toThrow(/^database.*there is no folder/);
  await startServer({ database });
});

test.each(["mysql://ada:hunter2@db/game", "host=db password=hunter2", ":memory:", ""])(
  "%j is not taken for a file's name, or repeated",
  async (database) => {
    const { message } = await startServer({ database }).catch((error) => error);
    expect(message).toMatch(/^database: /);
    expect(message).not.toContain("hunter2");
  },
);

test("an erased account leaves nothing in the file", async () => {
  const file = newFile();
  const database = await openSql(file);
  await store(database, "ada@example.com", { note: "my address ".repeat(1000) });
  await database.accounts.replace("ada@example.com", undefined);
  expect(readFileSync(file, "latin1")).not.toMatch(/ada@example|my address/);
});

test("an old receipt with a made-up ID is deleted, unless its command failed", async () => {
  const file = newFile();
  const database = await openSql(file);
  const { commands } = database.documents;
  const ids = ["done", "failed", "later"];
  const run = (id) => commit(database, write("ada", {}, { receipts: [{ id, outcome: `{"status":"${id}"}` }] }));
  const sent = ids.map((id) => command("ada", id, { hasMadeUpId: true }));
  await database.documents.commit([], sent);
  await Promise.all([run("done"), run("failed")]);
  new Sqlite(file).exec("UPDATE zoneline_commands SET ran_ms = 1 WHERE ran_ms > 0");
  await run("later");
  const kept = await Promise.all(ids.map((id) => commands.read("ada", id)));
  expect(kept.map(Boolean)).toEqual([false, true, true]);
});
