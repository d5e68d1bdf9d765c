import pg from "pg";
import { afterAll, expect, test } from "vitest";
import { checkSchema1, schema1Statements } from "../../database/schema-1.js";
import { commit, databaseSuite, load, loadData, openSql, store, write } from "../../database/suite.js";
import { everything } from "../../database/values.js";
import { oneAtATime, querySuite } from "../../records/queries.js";
import { folderWith } from "../../support/cli.js";
import { query, startPostgres, startProxy } from "../../support/postgres.js";
import { startServer } from "../../support/server.js";
import { checkBackup, documented, shell } from "./manual.js";
import { checkOverload } from "./overload.js";

const postgres = await startPostgres(afterAll);

databaseSuite(async () => {
  const url = await postgres.newDatabase();
  return () => openSql(url);
});

querySuite(async () => {
  // In this locale the database's own order of texts is not that of their bytes.
  const database = await postgres.newDatabase("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'");
  return oneAtATime((settings) => startServer({ ...settings, database }));
});

test("a database of the first schema opens whole, on two nodes at once", async () => {
  const url = await postgres.newDatabase();
  await query(url, schema1Statements());
  await checkSchema1((await Promise.all([openSql(url), openSql(url)]))[0]);
});

test("the question whether a commit was stored waits for one that is still under way", async () => {
  const url = await postgres.newDatabase();
  const { marks } = await openSql(url);
  expect([await marks.has("late"), await marks.has("late")]).toEqual([false, false]);
  const late = new pg.Client(url);
  await late.connect();
  await late.query("BEGIN; INSERT INTO zoneline_marks VALUES ('late', 0)");
  const isStored = marks.has("late");
  await expect.poll(() => query(url, "SELECT FROM pg_locks WHERE NOT granted")).toHaveLength(1);
  await late.query("COMMIT").finally(() => late.end());
  expect(await isStored).toBe(true);
});

test("a database that is behind takes logins first, and stores every commit", async () => {
  await checkOverload(await openSql(await postgres.newDatabase()));
});

test("saves fail while the server is down, and work again once it is back, with nothing lost", async () => {
  const database = await openSql(await postgres.newDatabase());
  const fence = await store(database, "ada", { gold: 1 });
  const save = () => commit(database, write("ada", { gold: 2 }, { fence }));
  await postgres.stop();
  await expect(save()).rejects.toMatchObject({ name: "Error" });
  await postgres.start();
  expect((await database.accounts.read("ada")).data).toContain('"gold":1');
  await save();
  expect(await loadData(database, "ada")).toEqual({ gold: 2 });
});

test("a server that stops answering fails the call, and the next one works", async () => {
  const proxy = await startProxy(await postgres.newDatabase());
  const database = await openSql(proxy.url);
  proxy.isSilent = true;
  await expect(load(database, "ada")).rejects.toThrow("timeout");
  proxy.isSilent = false;
  expect((await load(database, "ada")).fence).toBe(1);
}, 40_000);

test("a call that is stuck behind a lock times out, and the next one works", async () => {
  const url = await postgres.newDatabase();
  const database = await openSql(url);
  const locker = query(url, "BEGIN; LOCK zoneline_documents; SELECT pg_sleep(60)").catch(() => undefined);
  const sleepers = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
  await expect.poll(() => query(url, `SELECT pid ${sleepers}`)).toHaveLength(1);
  await expect(load(database, "ada")).rejects.toThrow("timeout");
  await Promise.all([query(url, `SELECT pg_cancel_backend(pid) ${sleepers}`), locker]);
  expect((await load(database, "ada")).fence).toBe(1);
});

test("a database that cannot be used stops the start, and no message or log line has the password", async () => {
  const withPassword = (url) => `${url.replace("@", ":hunter2@")}?password=hunter2`;
  const [good, newer, readOnly] = [
    await postgres.newDatabase(),
    await postgres.newDatabase(),
    await postgres.newDatabase(),
  ];
  await query(newer, "CREATE TABLE zoneline_schema AS SELECT 99 AS version");
  await query(readOnly, `ALTER DATABASE ${readOnly.split("/").at(-1)} SET default_transaction_read_only = on`);
  const latin = await postgres.newDatabase("ENCODING LATIN1 TEMPLATE template0");
  const start = (url) => startServer({ database: withPassword(url), authenticate: async () => undefined });
  const cases = { "version 99": newer, "read-only": readOnly, LATIN1: latin, "does not exist": `${good}x` };
  for (const [problem, url] of Object.entries(cases)) {
    const { message } = await start(url).catch((error) => error);
    expect(message).toMatch(new RegExp(`^database \\(--database\\).*${problem}`));
    expect(message).not.toContain("hunter2");
  }
  expect(JSON.stringify((await start(good)).logs)).not.toContain("hunter2");
});

test("the manual's query reads an account, whatever text it holds", async () => {
  const url = await postgres.newDatabase();
  const database = await openSql(url);
  await store(database, "ada", everything());
  await store(database, "bob", { text: everything().text, gold: 1, born: new Date(0) });
  await commit(database, write("bob", { gold: 2 }, { base: 1, revision: 2 }));
  const rows = await query(url, documented("SELECT account, regexp"));
  expect(Object.fromEntries(rows.map(Object.values))).toEqual({ ada: "12", bob: "2" });
});

test("the manual's backup, taken during trades, restores to a database in which they are whole", async () => {
  const [url, empty] = [await postgres.newDatabase(), await postgres.newDatabase()];
  await checkBackup(await openSql(url), async () => {
    const options = { cwd: folderWith(), env: { ...process.env, ZONELINE_DATABASE: url } };
    await shell(`${documented("pg_dump")} && pg_restore --dbname ${empty} backup.dump`, options);
    return openSql(empty);
  });
});
