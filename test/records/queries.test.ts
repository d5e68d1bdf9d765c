import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { countPlaces, PLACES_PER_COUNT, rankInSteps, scanRecords } from "../../src/database/sql/record-queries.js";
import { SqliteDriver } from "../../src/database/sql/sqlite.js";
import { Transactions } from "../../src/database/sql/transactions.js";
import { defineRecords } from "../../src/index.js";
import { fail, fixture } from "../game/fixture.js";
import { folderWith } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { oneAtATime, querySuite } from "./queries.js";

describe("in memory", () =>
  querySuite(() => {
    let zone = null;
    return async (settings) => {
      if (zone) await zone.restart(0, settings);
      zone ??= fixture(undefined, settings).zone;
      return zone;
    };
  }));

describe("on SQLite", () =>
  querySuite(() => {
    const database = join(folderWith(), "zoneline.db");
    return oneAtATime((settings) => startServer({ ...settings, database }));
  }));

test("SQLite finds a page in the index, and reads only those records", async () => {
  const driver = new SqliteDriver(join(folderWith(), "zoneline.db"));
  onTestFinished(() => driver.close());
  await new Transactions(driver).run([]);
  const steps = [];
  const run = async (statement, values) => {
    steps.push(...(await driver.run(`EXPLAIN QUERY PLAN ${statement}`, values)).map(({ detail }) => detail));
    return [];
  };
  const scan = { index: "index:lots:price", above: "", below: "~", descending: true, limit: 50, withParts: true };
  await scanRecords({ byBytes: "", run }, scan);
  expect(steps.filter((step) => !step.endsWith(" places"))).toEqual([
    expect.stringContaining("zoneline_record_indexes (name=? AND body>? AND body<?)"),
    expect.stringContaining("(kind=? AND key=?)"),
  ]);
});

test("a deep rank is counted in several calls, so that saves can come between them", async () => {
  const driver = new SqliteDriver(join(folderWith(), "zoneline.db"));
  onTestFinished(() => driver.close());
  await new Transactions(driver).run([]);
  await driver.run(`WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n <= ${PLACES_PER_COUNT})
    INSERT INTO zoneline_parts (rowid, kind, key, id, name, first_revision, position, meta, body)
    SELECT -n, 'record', n, '', 'index:a', 0, 0, '', 900000 - n FROM numbers`);
  const count = vi.fn((step) => countPlaces(driver, step));
  const ranks = [PLACES_PER_COUNT - 1, PLACES_PER_COUNT, PLACES_PER_COUNT + 1];
  for (const rank of ranks) expect(await rankInSteps("index:a", String(rank), count)).toBe(rank);
  expect(count).toHaveBeenCalledTimes(1 + 2 + 2);
});

test("a record whose migration throws is logged, and the pages go on without it", async () => {
  const old = defineRecords({ name: "guilds" });
  const next = defineRecords({ name: "guilds", migrations: [({ name }) => (name === "a" ? fail() : undefined)] });
  const { zone } = fixture(undefined, { records: [old], expectErrors: true });
  for (const name of "ab") await zone.transact([old.at(name)], (guild) => Object.assign(guild, { value: { name } }));
  await zone.restart(0, { records: [next] });
  const first = await zone.query(next, { limit: 1 });
  expect([first.rows, first.incomplete]).toEqual([[], true]);
  expect(await zone.query(next, { after: first.next })).toEqual({ rows: [{ key: "b", value: { name: "b" } }] });
  expect(zone.errors).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining("migration 1 threw") }),
  );
});
