import { join } from "node:path";
import { expect, test } from "vitest";
import { authenticate } from "../accounts/store.js";
import { folderWith } from "../support/cli.js";
import { startServer } from "../support/server.js";
import { shared } from "../support/shop.js";
import { greet } from "../support/socket-player.js";
import { admin, TOKEN } from "./operator.js";

const ORDER = { account: "ada", command: "shop.grant", args: { gems: 5 }, id: "order-7" };

const start = (database) => startServer({ database, shared, authenticate, adminToken: TOKEN });

test("an order outlasts a restart, and its result can be read", async () => {
  const database = join(folderWith(), "zoneline.db");
  const first = await start(database);
  expect(await admin(first, "call", ORDER)).toEqual({ id: "order-7", status: "pending" });
  await first.close();
  const server = await start(database);
  await (await greet(server, { token: "ada" })).join();
  const done = { id: "order-7", status: "done", result: 5 };
  await expect.poll(() => admin(server, "command?account=ada&id=order-7")).toEqual(done);
  expect(await server.call("ada", "shop.grant", { gems: 5 }, "order-7")).toEqual(done);
  expect((await admin(server, "call", { ...ORDER, args: { gems: 6 } })).status).toBe(409);
  expect((await admin(server, "call", { ...ORDER, command: "shop.steal" })).status).toBe(400);
  expect((await admin(server, "command?account=ada&id=order-8")).status).toBe(404);
});

test("a server with no database says so", async () => {
  expect(await admin(await start("none"), "call", ORDER)).toEqual({
    status: 409,
    error: expect.stringContaining("database"),
  });
});

test("an operator lists the commands that failed, and runs one again", async () => {
  const server = await start(join(folderWith(), "zoneline.db"));
  await admin(server, "call", { ...ORDER, args: { gems: -1 } });
  await (await greet(server, { token: "ada" })).join();
  const failed = [{ ...ORDER, args: { gems: -1 }, error: expect.stringContaining("whole number") }];
  await expect.poll(async () => (await admin(server, "failed-commands?command=shop.grant")).commands).toEqual(failed);
  expect(await admin(server, "retry-command", { account: "ada", id: "order-7" })).toMatchObject({ status: "pending" });
  await expect.poll(() => server.logs.filter(({ msg }) => msg === "game code threw").length).toBe(2);
  expect((await admin(server, "retry-command", { account: "ada", id: "order-8" })).status).toBe(404);
});
