// What administrators, hosts and networks ordinarily do to a live PostgreSQL.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { checkSchema1, schema1Statements } from "../../database/schema-1.js";
import { command, commit, load, loadData, openSql, store, write } from "../../database/suite.js";
import { folderWith } from "../../support/cli.js";
import { query, startPostgres, startProxy } from "../../support/postgres.js";
import { inAnotherProcess } from "./another-process.js";
import { documented, shell } from "./manual.js";

const postgres = await startPostgres(afterAll, { settings: ["wal_level=logical"] });

const disconnect = (url) =>
  query(
    url,
    `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
      WHERE datname = current_database() AND application_name = 'zoneline'`,
  );

test("with every table published, the schema migrates, and saves and erasures work after a reconnect", async () => {
  const url = await postgres.newDatabase();
  await query(url, `${schema1Statements()}; CREATE PUBLICATION everything FOR ALL TABLES`);
  const database = await openSql(url);
  await checkSchema1(database);
  await disconnect(url);
  await store(database, "ada", { gold: 1 });
  await database.accounts.replace("bob", undefined);
  expect(await loadData(await openSql(url), "ada")).toEqual({ gold: 1 });
  const keyless = `SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
    AND oid NOT IN (SELECT indrelid FROM pg_index WHERE indisprimary)`;
  expect(await query(url, keyless)).toEqual([]);
});

test("a schema that is named after the user later gets no tables, from a migration or a reconnect", async () => {
  const url = await postgres.newDatabase();
  await query(url, `${schema1Statements()}; CREATE SCHEMA zoneline`);
  const database = await openSql(url);
  await disconnect(url);
  await checkSchema1(database);
  expect(await query(url, "SELECT relname FROM pg_class WHERE relnamespace = 'zoneline'::regnamespace")).toEqual([]);
});

test("a new user is told where the tables are, and then needs no right to create any", async () => {
  const url = await postgres.newDatabase();
  await query(url, "CREATE SCHEMA zoneline");
  await store(await openSql(url), "ada", { gold: 1 });
  await query(url, "CREATE ROLE rotated LOGIN IN ROLE pg_read_all_data, pg_write_all_data");
  const rotated = url.replace("zoneline@", "rotated@");
  await expect(openSql(rotated)).rejects.toThrow(/in the schema zoneline.*SET search_path/);
  await query(url, "ALTER ROLE rotated SET search_path = zoneline; CREATE SCHEMA staging");
  expect(await loadData(await openSql(rotated), "ada")).toEqual({ gold: 1 });
  expect(await loadData(await openSql(`${url}?options=-csearch_path%3Dstaging`), "ada")).toEqual({});
});

test("a live node makes no new tables in a database that was emptied for a restore", async () => {
  const url = await postgres.newDatabase();
  const database = await openSql(url);
  await store(database, "ada", { gold: 1 });
  const cwd = folderWith();
  await shell(`pg_dump --format custom --file backup.dump ${url}`, { cwd });
  await query(url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public");
  await disconnect(url);
  await expect(load(database, "ada")).rejects.toThrow("its tables have gone");
  await shell(`pg_restore --dbname ${url} backup.dump`, { cwd });
  expect(await loadData(database, "ada")).toEqual({ gold: 1 });
});

test("a connection that a firewall dropped while it was idle fails no call", async () => {
  const proxy = await startProxy(await postgres.newDatabase());
  const database = await openSql(proxy.url);
  proxy.forgetConnections();
  expect((await load(database, "ada")).fence).toBe(1);
});

test("a URL with two hosts follows a failover, and no partial write lands on what the standby has", async () => {
  const primary = await startPostgres();
  await store(await openSql(primary.url), "ada", { gold: 1, gems: 1 });
  const standby = await startPostgres(onTestFinished, { copyOf: primary });
  const hosts = [standby, primary].map(({ port }) => `127.0.0.1:${port}`);
  const database = await openSql(`postgres://zoneline@${hosts}/postgres?target_session_attrs=read-write`);
  await store(database, "ada", { gold: 2, gems: 2 });
  await store(database, "bob", { gold: 2, gems: 2 });
  await primary.stop();
  await expect(load(database, "cy")).rejects.toThrow(/ECONNREFUSED.*is read-only/);
  await query(standby.url, "SELECT pg_promote()");

  const trade = (data, ada, bob) =>
    commit(
      database,
      write("ada", data, { fence: 2, revision: 3, ...ada }),
      write("bob", data, { revision: 2, ...bob }),
    );
  expect(await trade({ gold: 3 }, { base: 2 }, { base: 1 })).toEqual(["other base", "other base"]);
  expect(await loadData(database, "cy")).toEqual({});
  expect((await database.accounts.read("ada")).data).toContain('{"gold":1,"gems":1}');
  expect(await trade({ gold: 3, gems: 2 })).toBeUndefined();
  for (const account of ["ada", "bob"]) expect(await loadData(database, account)).toEqual({ gold: 3, gems: 2 });
});

test("400 logins take as many round trips as 4, with their bans, mail, receipts and trails", async () => {
  const proxy = await startProxy(await postgres.newDatabase(), 20);
  const database = await openSql(proxy.url);
  const { documents, bans, trails } = database;
  const roundTripsOf = async (count) => {
    const accounts = Array.from({ length: count }, (_, index) => `${index} of ${count}`);
    await documents.commit(
      [],
      accounts.map((account) => command(account, "gift")),
    );
    const before = proxy.roundTrips;
    const entry = (account) => ({ account, atMs: 1, node: "", sequence: 0, kind: "login", detail: "" });
    const logIn = async (account, index) => {
      // Calls of different kinds arrive mixed, as they do from real logins.
      await (index % 2 ? bans.among([account], 0) : load(database, account));
      await (index % 2 ? load(database, account) : bans.among([account], 0));
      const [{ id }] = await documents.commands.pending({ account, names: ["a.b"], limit: 9 });
      await commit(database, write(account, { gold: 1 }, { base: 0, receipts: [{ id, outcome: "{}" }] }));
    };
    await Promise.all(accounts.map(logIn));
    await trails.add(accounts.map(entry), 1);
    expect(await documents.commands.withPending(accounts)).toEqual([]);
    return proxy.roundTrips - before;
  };
  expect(await roundTripsOf(400)).toBe(await roundTripsOf(4));
});

test("over TLS, a URL connects or is told the cure, and the manual's also works in pg_dump", async () => {
  const cwd = folderWith();
  const make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
  await shell(`${make} -subj /CN=authority -keyout ca.key -out ca.pem`, { cwd });
  await shell(`${make} -subj /CN=localhost -keyout server.key -out server.crt -CA ca.pem -CAkey ca.key`, { cwd });
  await shell(`${make} -subj /CN=elsewhere -keyout other.key -out other.crt -CA ca.pem -CAkey ca.key`, { cwd });
  const start = (name) => {
    const [key, crt] = ["key", "crt"].map((type) => readFileSync(join(cwd, `${name}.${type}`)));
    const files = { "server.key": key, "server.crt": crt, "pg_hba.conf": "hostssl all all 127.0.0.1/32 trust" };
    return startPostgres(onTestFinished, { settings: ["ssl=on"], files });
  };
  const [named, misnamed] = await Promise.all([start("server"), start("other")]);
  const [url, ca] = [named.url.replace("127.0.0.1", "localhost"), join(cwd, "ca.pem")];

  const cures = {
    [url]: "Add sslmode=verify-full",
    [`${url}?sslmode=require`]: "add sslrootcert=/path",
    [`${url}?sslrootcert=system`]: "add sslrootcert=/path",
    [`${url}?sslmode=require&sslrootcert=${ca}.gone`]: "must name files",
    [`${misnamed.url}?sslmode=verify-full&sslrootcert=${ca}`]: "sslmode=verify-ca",
    [`${postgres.url}?sslmode=require`]: "sslmode=disable",
    [url.replace("@", ":pass/word@")]: "Percent-encode",
  };
  for (const [wrong, cure] of Object.entries(cures)) await expect(openSql(wrong), wrong).rejects.toThrow(cure);
  await openSql(`${url}?sslmode=require&sslrootcert=${ca}`);
  await openSql(`${misnamed.url}?sslmode=verify-ca&sslrootcert=${ca}`);

  const manuals = url + new URL(documented("postgres://")).search.replace(/\/.*ca\.pem/, ca);
  await store(await openSql(manuals), "ada", { gold: 1 });
  await shell(documented("pg_dump"), { cwd, env: { ...process.env, ZONELINE_DATABASE: manuals } });
  expect((await shell("pg_restore --file - backup.dump", { cwd })).stdout).toContain('"gold":1');

  const script = `const database = new SqlDatabase("${url}?sslrootcert=system"); await database.open(true);`;
  await inAnotherProcess(script, { env: { NODE_EXTRA_CA_CERTS: ca } });
});
