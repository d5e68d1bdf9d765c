import { join } from "node:path";
import { expect, test } from "vitest";
import { CloseCode } from "../../src/index.js";
import { answerTo, authenticate, memoryStore } from "../accounts/store.js";
import { folderWith } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { greet } from "../support/socket-player.js";
import { admin, TOKEN } from "./operator.js";

const start = (database) => startServer({ database, authenticate, adminToken: TOKEN });

test("a ban closes its player, and holds through an erase and a restart until it is lifted", async () => {
  const database = join(folderWith(), "zoneline.db");
  const first = await start(database);
  const ada = await greet(first, { token: "ada" });
  await admin(first, "ban", { account: "ada", reason: "spam", until: "2999-01-01T01:00:00+01:00" });
  await admin(first, "ban", { account: "bob", reason: "<b>" });
  expect(await ada.closed).toBe(CloseCode.BANNED);
  await admin(first, "erase", { account: "ada" });
  await first.close();

  const server = await start(database);
  expect(await answerTo(server, { token: "ada" })).toBe("BANNED");
  expect((await admin(server, "bans")).bans).toEqual([
    { account: "ada", reason: "spam", until: "2999-01-01T00:00:00.000Z" },
    { account: "bob", reason: "<b>" },
  ]);
  expect((await admin(server, "unban", { account: "ada" })).status).toBe(200);
  expect((await admin(server, "unban", { account: "ada" })).status).toBe(404);
  expect(await answerTo(server, { token: "ada" })).toBe("welcome");
});

test("a ban needs a reason, an end in the future, and a database", async () => {
  const server = await start("none");
  const statusOf = async (more) => (await admin(server, "ban", { account: "ada", reason: "spam", ...more })).status;
  const bad = [
    { reason: " " },
    { until: "2001-01-01T00:00:00Z" },
    { until: "tomorrow" },
    { until: "2999-01-01T09:00" },
  ];
  expect(await Promise.all([...bad, {}].map(statusOf))).toEqual([400, 400, 400, 400, 409]);
});

test.each(["the database", "a store"])(
  "a ban says if its account has never been seen, with accounts in %s",
  async (kept) => {
    const store = memoryStore();
    const database = join(folderWith(), "zoneline.db");
    const server = await startServer({
      database,
      authenticate,
      adminToken: TOKEN,
      ...(kept === "a store" && { store }),
    });
    await greet(server, { token: "ada" });
    const warning = expect.stringMatching(/^No such account has been seen/);
    expect(await admin(server, "ban", { account: "Ada", reason: "spam" })).toMatchObject({ seen: false, warning });
    const ban = { account: "ada", reason: "spam" };
    expect(await admin(server, "ban-status?account=ada")).toEqual({ status: 200, seen: true });
    expect(await admin(server, "ban", ban)).toEqual({ status: 200, ...ban, seen: true, unreached: [] });
    expect(await admin(server, "ban-status?account=ada")).toEqual({ status: 200, seen: true, ban });
    expect(await admin(server, "bans?limit=1")).toMatchObject({ bans: [{ account: "Ada" }], next: "Ada" });
  },
);
