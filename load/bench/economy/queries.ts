// What the database spends on a page and on `rank`. The statements are the server's own, but are run on this thread,
// since the server's wait between two transactions would hide their cost.

import { createReadStream } from "node:fs";
import { finished } from "node:stream/promises";
import { isPostgresUrl } from "../../../src/database/location.js";
import { PostgresDriver } from "../../../src/database/sql/postgres.js";
import { countPlaces, rankInSteps, scanRecords } from "../../../src/database/sql/record-queries.js";
import type { Driver, Sql } from "../../../src/database/sql/sql.js";
import { SqliteDriver } from "../../../src/database/sql/sqlite.js";
import { Transactions } from "../../../src/database/sql/transactions.js";
import { seededRandom } from "../../../src/runtime/random.js";
import { median } from "../sample.js";
import type { Locate } from "./databases.js";

const SIZES = [10_000, 1_000_000] as const;
const PAGE_ROWS = 50;
const INDEX = "index:lots:price";
const FIRST = 10_000_000;
/** A prime, so that record n has place n × STRIDE, and neighbours in the index lie far apart in the table. */
const STRIDE = 7919;

/** The five parts that a record with one field and one index has. IDs are as long as the server's. */
async function fill(driver: Driver, size: number): Promise<void> {
  await new Transactions(driver).run([]);
  const rowid = driver.dialect === "sqlite" ? ["rowid,", "5 * (n - 2 * 10000000) + part,"] : ["", ""];
  await driver.begin();
  await driver.changeSchema(`WITH RECURSIVE numbers (n) AS (SELECT ${FIRST} UNION ALL SELECT n + 1 FROM numbers WHERE n < ${FIRST + size - 1})
    INSERT INTO zoneline_parts (${rowid[0]} kind, key, id, name, first_revision, position, meta, body)
    SELECT ${rowid[1]} 'record', 'lots:' || n, part || '${"x".repeat(42)}', name, 1, part, '', CASE part
      WHEN 0 THEN '{"json":{"price":' || n || '},"meta":{"v":1}}' WHEN 1 THEN '0' WHEN 2 THEN 't' || n || '! '
      WHEN 3 THEN 't0.00000000! ' || n ELSE 'n00000000' || (${FIRST} + CAST(n AS BIGINT) * ${STRIDE} % ${size}) || ' ' || n END
    FROM numbers CROSS JOIN (SELECT column1 AS part, column2 AS name FROM (VALUES (0, '\\"price\\"'), (1, 'version'),
      (2, 'index:lots:~key'), (3, 'index:lots:~build'), (4, '${INDEX}')) AS given) AS parts`);
  await driver.commit();
  // As autovacuum would have by now.
  if (driver.dialect === "postgres") await driver.changeSchema("VACUUM ANALYZE zoneline_parts");
}

async function open(locate: Locate, size: number): Promise<Driver> {
  const location = await locate(`records_${size}`);
  const driver = isPostgresUrl(location) ? new PostgresDriver(location) : new SqliteDriver(location);
  await driver.begin().then(() => driver.commit());
  const [isFilled] = await driver.run("SELECT key FROM zoneline_parts LIMIT 1").catch(() => []);
  if (!isFilled) await fill(driver, size);
  if (driver.dialect === "postgres") await driver.run("SET jit = off");
  // So that the system's cache has both files whole. Otherwise only the large one would time the disk.
  else await finished(createReadStream(location, { highWaterMark: 2 ** 20 }).resume());
  return driver;
}

async function page(sql: Sql, place: number): Promise<number> {
  const range = { above: `n00000000${FIRST + place}`, below: "~", descending: false };
  return (await scanRecords(sql, { index: INDEX, ...range, limit: PAGE_ROWS, withParts: true })).length;
}

async function keyAt(sql: Sql, size: number, rank: number): Promise<string> {
  const range = { above: `n00000000${FIRST + size - rank}`, below: "~", descending: false };
  return (await scanRecords(sql, { index: INDEX, ...range, limit: 1, withParts: false }))[0]?.key as string;
}

/** Throws unless the database plans to serve the call from the index. */
async function checkPlan(driver: Driver, call: (sql: Sql) => Promise<unknown>): Promise<void> {
  const run = async (statement: string, values = []): Promise<never[]> => {
    const explain = driver.dialect === "sqlite" ? "EXPLAIN QUERY PLAN" : "EXPLAIN";
    const plan = JSON.stringify(await driver.run(`${explain} ${statement}`, values));
    if (!plan.includes("zoneline_record_indexes") || /Seq Scan|\(kind=\?\)|SCAN (zoneline_parts|part)\b/.test(plan))
      throw new Error(`a query reads the whole table: ${plan}`);
    return [];
  };
  await call(Object.create(driver, { run: { value: run } }));
}

async function timeMs(call: () => Promise<number>, expected: number): Promise<number> {
  const startMs = performance.now();
  const result = await call();
  if (result !== expected) throw new Error(`a query gave ${result}, and not ${expected}`);
  return performance.now() - startMs;
}

export async function measureQueries(locate: Locate): Promise<Record<string, number>> {
  const random = seededRandom(1);
  const subjects = [];
  for (const size of SIZES) subjects.push({ size, driver: await open(locate, size), pagesMs: [] as number[] });
  for (const { driver } of subjects) await checkPlan(driver, (sql) => page(sql, 0));
  for (let round = 0; round < 400; round++) {
    for (const { size, driver, pagesMs } of subjects) {
      pagesMs.push(await timeMs(() => page(driver, Math.floor(random() * (size - PAGE_ROWS))), PAGE_ROWS));
    }
  }
  const [small = 0, large = 0] = subjects.map(({ pagesMs }) => median(pagesMs));
  const figures: Record<string, number> = {
    "page among 10,000, ms": small,
    "page among 1,000,000, ms": large,
    "page ratio": large / small,
  };
  const { driver, size } = subjects.at(-1) as (typeof subjects)[number];
  for (const rank of [100, 10_000, size]) {
    const key = await keyAt(driver, size, rank);
    for (const counted of [undefined, "n"])
      await checkPlan(driver, (sql) => countPlaces(sql, { index: INDEX, key, counted }));
    const inSteps = (): Promise<number> => rankInSteps(INDEX, key, (step) => countPlaces(driver, step));
    const timesMs: number[] = [];
    while (timesMs.length < 5) timesMs.push(await timeMs(inSteps, rank));
    figures[`rank ${rank.toLocaleString("en")} of 1,000,000, ms`] = median(timesMs);
  }
  for (const subject of subjects) await subject.driver.close();
  return figures;
}
