// usage: plain.js DATABASE [JOURNAL_MODE]
// The baseline: a service that makes one SQL transaction for each transfer. A request is a player's number and a bank's.

import Sqlite from "libsql";
import pg from "pg";
import { isPostgresUrl } from "../../../src/database/location.js";
import { loadUws, type UwsBehavior, type UwsSocket } from "../../../src/transport/uws.js";
import { BANKS, FIRST_GOLD, PLAYERS } from "./workload.js";

type Transfer = (player: number, bank: number, gold: number) => Promise<void>;

const POOL_SIZE = 20;

const rows = (count: number, gold: number): string =>
  Array.from({ length: count }, (_, at) => `(${at + 1}, ${gold})`).join();
const TABLES = `CREATE TABLE players (id INTEGER PRIMARY KEY, gold INTEGER);
  CREATE TABLE banks (id INTEGER PRIMARY KEY, gold INTEGER);
  INSERT INTO players VALUES ${rows(PLAYERS, FIRST_GOLD)};
  INSERT INTO banks VALUES ${rows(BANKS, 0)}`;
const TAKE = "UPDATE players SET gold = gold - $1 WHERE id = $2";
const GIVE = "UPDATE banks SET gold = gold + $1 WHERE id = $2";

function onSqlite(path: string, journalMode = "DELETE"): Transfer {
  const sql = new Sqlite(path);
  sql.exec(`PRAGMA journal_mode = ${journalMode}; PRAGMA synchronous = EXTRA; ${TABLES}`);
  const [take, give] = [TAKE, GIVE].map((text) => sql.prepare(text.replaceAll("$", "?")));
  return async (player, bank, gold) => {
    sql.exec("BEGIN IMMEDIATE");
    take?.run([gold, player]);
    give?.run([gold, bank]);
    sql.exec("COMMIT");
  };
}

async function onPostgres(connectionString: string): Promise<Transfer> {
  const pool = new pg.Pool({ connectionString, max: POOL_SIZE });
  await pool.query(TABLES);
  return async (player, bank, gold) => {
    const client = await pool.connect();
    await client.query("BEGIN");
    await client.query({ name: "take", text: TAKE, values: [gold, player] });
    await client.query({ name: "give", text: GIVE, values: [gold, bank] });
    await client.query("COMMIT");
    client.release();
  };
}

const [database = "", journalMode] = process.argv.slice(2);
const transfer = isPostgresUrl(database) ? await onPostgres(database) : onSqlite(database, journalMode);
const uws = loadUws();
const STORED = Uint8Array.of(1);

const behavior: Partial<UwsBehavior<UwsSocket<unknown>>> = {
  message(socket, message): void {
    const [player = 0, bank = 0] = new Int32Array(message.slice(0));
    void transfer(player, Math.abs(bank), Math.sign(bank)).then(() => socket.send(STORED, true));
  },
};

uws
  .App()
  .ws("/*", behavior as UwsBehavior<UwsSocket<unknown>>)
  .listen("127.0.0.1", 0, 0, (listening) => {
    console.log(JSON.stringify({ url: `ws://127.0.0.1:${uws.us_socket_local_port(listening)}` }));
  });
