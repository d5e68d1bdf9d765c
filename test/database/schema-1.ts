import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect } from "vitest";
import { decodeValue } from "../../src/persistence/codec.js";
import { WHOLE } from "../../src/persistence/storage.js";
import { folderWith } from "../support/cli.js";
import { commit, load, write } from "./suite.js";
import { everything, ODD_NAME, PLACE } from "./values.js";

/** A file that the release wrote. */
const SCHEMA_1 = join(import.meta.dirname, "schema-1.db");

export function copyOfSchema1() {
  const file = join(folderWith(), "zoneline.db");
  copyFileSync(SCHEMA_1, file);
  return file;
}

/** The file's tables and rows. The release used the same statements on both databases. */
export function schema1Statements() {
  return String(execFileSync("sqlite3", [copyOfSchema1(), ".dump"])).replace(/^PRAGMA.*/, "");
}

/** Checks that a database has all that the file holds, and that its parts can be changed. */
export async function checkSchema1(database) {
  const old = new Sqlite(copyOfSchema1());
  const [{ data }] = old.prepare("SELECT data FROM zoneline_account_data").all();
  const rows = old.prepare("SELECT name, value FROM zoneline_level_entries").all();
  const entries = new Map(rows.map(({ name, value }) => [JSON.parse(`"${name}"`), value]));
  deepStrictEqual(decodeValue(data), everything());
  expect(await database.accounts.read(ODD_NAME)).toMatchObject({ data, version: 0, place: PLACE });
  expect(await load(database, ODD_NAME)).toEqual({
    parts: new Map([[WHOLE, data]]),
    place: PLACE,
    fence: 2,
    revision: 0,
  });
  expect(await load(database, "lair", "level")).toEqual({ parts: entries, fence: 2, revision: 0 });

  const change = (kind, key, changes) => write(key, {}, { kind, fence: 2, base: 0, changes: new Map(changes) });
  await commit(
    database,
    change("account", ODD_NAME, [[WHOLE, undefined]]),
    change("level", "lair", Object.entries({ state: "1", 'timer:"boss"': undefined })),
  );
  entries.set("state", "1").delete('timer:"boss"');
  expect((await load(database, ODD_NAME)).parts.size).toBe(0);
  expect([...(await load(database, "lair", "level")).parts]).toEqual([...entries]);
}
