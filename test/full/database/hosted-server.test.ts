// A whole server on a database that fails over, is far away or is slow.

import { expect, onTestFinished, test } from "vitest";
import { defineGame } from "../../../src/index.js";
import { answerTo, authenticate } from "../../accounts/store.js";
import { load, openSql, store } from "../../database/suite.js";
import { query, startPostgres, startProxy } from "../../support/postgres.js";
import { startServer } from "../../support/server.js";
import { shared } from "../../support/shop.js";
import { greet } from "../../support/socket-player.js";

test("when a standby that lacks the last logins is promoted, the room plays on and all that it holds is saved", async () => {
  const primary = await startPostgres();
  await store(await openSql(primary.url), "ada", { gold: 10, sold: "sword" });
  const standby = await startPostgres(onTestFinished, { copyOf: primary });
  const opened = [];
  const game = defineGame({
    level: { initial: { kills: 0 }, handle: ({ state }) => ++state.kills },
    open(room, level) {
      opened.push({ room, level });
      return {};
    },
  });
  const server = await startServer({
    database: `postgres://zoneline@127.0.0.1:${primary.port},127.0.0.1:${standby.port}/postgres`,
    authenticate,
    levels: [{ type: 1, name: "base", game }],
    limits: { saveIntervalMs: 100 },
  });
  const players = await Promise.all(["ada", "bob"].map((token) => greet(server, { token })));
  for (const player of players) await player.join();
  const [{ room, level }] = opened;
  const play = (act) =>
    new Promise((answered) => {
      room.after(0, () => {
        act(...players.map(({ id }) => room.players.get(id).data));
        level.ask("kill", answered);
      });
    });
  const dataAt = async ({ url }) => {
    const rows = await query(url, "SELECT data::json -> 'json' AS data FROM zoneline_account_data ORDER BY account");
    return rows.map(({ data }) => data);
  };

  await play((ada, bob) => {
    delete ada.sold;
    Object.assign(bob, { gold: 0, bought: "sword" });
  });
  await expect.poll(() => dataAt(primary)).toEqual([{ gold: 10 }, { gold: 0, bought: "sword" }]);
  await primary.stop();
  await query(standby.url, "SELECT pg_promote()");
  expect(await play((ada, bob) => [ada.gold--, bob.gold++])).toBe(2);
  await expect.poll(() => dataAt(standby)).toEqual([{ gold: 9 }, { gold: 1, bought: "sword" }]);
  expect(players.map(({ closeCode }) => closeCode)).toEqual([undefined, undefined]);
  await server.close();
  const { parts } = await load(await openSql(standby.url), "base", "level");
  expect([...parts.values()].join()).toContain('"kills":2');
});

test("600 logins at once, with a command declared and PostgreSQL 20 ms away, all get in", async () => {
  const proxy = await startProxy((await startPostgres()).url, 20);
  const limits = { maxPendingLoginsPerAddress: 600 };
  const server = await startServer({ database: proxy.url, authenticate, shared, limits });
  const logins = Array.from({ length: 600 }, (_, index) => answerTo(server, { token: `player ${index}` }));
  expect(new Set(await Promise.all(logins))).toEqual(new Set(["welcome"]));
  expect(proxy.roundTrips).toBeLessThan(300);
});
