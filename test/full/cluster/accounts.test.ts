import { join } from "node:path";
import { expect, test } from "vitest";
import { CloseCode } from "../../../src/index.js";
import { answerTo, authenticate } from "../../accounts/store.js";
import { openSql } from "../../database/suite.js";
import { admin, TOKEN } from "../../ops/operator.js";
import { folderWith } from "../../support/cli.js";
import { startSettledRedis } from "../../support/redis.js";
import { shared } from "../../support/shop.js";
import { greet } from "../../support/socket-player.js";
import { startNode } from "./fleet.js";

async function startTwo() {
  const [redis, database] = [await startSettledRedis(), join(folderWith(), "zoneline.db")];
  const options = { database, shared, authenticate, adminToken: TOKEN };
  return Promise.all([1, 2].map(() => startNode(redis, options)));
}

test("a ban through one node closes its player on another, and the trail has both nodes' entries until an erase", async () => {
  const [first, second] = await startTwo();
  const ada = await greet(first, { token: "ada" });
  expect(await admin(second, "ban", { account: "ada", reason: "spam" })).toMatchObject({ unreached: [] });
  expect(await ada.closed).toBe(CloseCode.BANNED);
  const trail = async () => (await admin(second, "trail?account=ada")).events;
  await expect.poll(async () => (await trail()).map(({ kind }) => kind).sort()).toEqual(["ban", "login", "logout"]);
  expect(new Set((await trail()).map(({ node }) => node)).size).toBe(2);
  expect(await answerTo(first, { token: "ada" })).toBe("BANNED");
  await admin(second, "erase", { account: "ada" });
  expect(await trail()).toEqual([]);
});

test("a node finds a command and a ban that nobody told it of", async () => {
  const [redis, database] = [await startSettledRedis(), join(folderWith(), "zoneline.db")];
  const node = await startNode(redis, { database, shared, authenticate });
  const ada = await greet(node, { token: "ada" });
  await ada.join();
  const { documents, bans } = await openSql(database);
  const order = { account: "ada", id: "1", name: "shop.grant", args: '{"gems":5}', isMail: false, hasMadeUpId: false };
  await documents.commit([], [order]);
  await expect
    .poll(() => documents.commands.read("ada", "1"))
    .toMatchObject({ outcome: '{"status":"done","result":5}' });
  await bans.put({ account: "ada", reason: "spam" }, Date.now());
  expect(await ada.closed).toBe(CloseCode.BANNED);
});
