import { once } from "node:events";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { virusWar } from "../../src/games/index.js";
import { OpsListener } from "../../src/ops/http.js";
import { demoUrl, pageRoutes } from "../../src/ops/pages.js";
import { limitsSchema } from "../../src/runtime/limits.js";
import { startServer, walk } from "../support/server.js";

const zoneOf = async (server) => (await fetch(`${server.opsUrl}/zone.json`)).json();

/** What a browser learns when it has reached the ops listener by `visited`. Only loopback is really listened on. */
async function visit(visited, listeningUrl, settings) {
  const site = { opsHost: "0.0.0.0", levels: [], limits: limitsSchema.parse({}), allowGuests: true, ...settings };
  const ops = new OpsListener(
    pageRoutes(site, () => listeningUrl),
    expect.unreachable,
  );
  const port = await ops.listen("127.0.0.1", 0);
  onTestFinished(() => ops.close());
  const ask = async (path) => {
    const [response] = await once(get({ host: "127.0.0.1", port, path, headers: { host: visited } }), "response");
    return { policy: response.headers["content-security-policy"], body: await text(response) };
  };
  const sockets = /connect-src 'self' ([^;]*)/.exec((await ask("/play")).policy)[1];
  return [JSON.parse((await ask("/zone.json")).body).gameUrl, sockets];
}

test("the logged address serves the demo, and every file that it names", async () => {
  const server = await startServer();
  const address = `${server.opsUrl}/play`;
  expect(server.logs.map(({ msg }) => msg)).toContain(`play in a browser at ${address}`);

  const html = await (await fetch(address)).text();
  const files = new Set([...html.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, file]) => file));
  const replies = await Promise.all([...files].map((file) => fetch(new URL(file, address))));
  expect(replies.map(({ headers }) => headers.get("content-type").split(";")[0]).sort()).toEqual([
    "image/svg+xml",
    "text/css",
    "text/javascript",
  ]);
});

test("the page's policy allows its own files, the game's socket and nothing else", async () => {
  const server = await startServer();
  const policy = (await fetch(`${server.opsUrl}/play`)).headers.get("content-security-policy");
  const sources = new Set(policy.split("; ").flatMap((directive) => directive.split(" ").slice(1)));
  expect(policy).toContain("default-src 'none'");
  expect(sources).toEqual(new Set(["'none'", "'self'", "'script'", server.url]));
});

test("no other file can be had through the assets path", async () => {
  const server = await startServer();
  for (const path of ["..%2f..%2fpackage.json", "play/main.js", ""]) {
    expect((await fetch(`${server.opsUrl}/assets/${path}`)).status).toBe(404);
  }
});

test("a page learns the game's address, the limits, and each level's bounds and game", async () => {
  const bounds = { min: { x: -10, y: -20, z: -30 }, max: { x: 10, y: 20, z: 30 } };
  const levels = [
    { type: 7, name: "cave", game: walk, bounds },
    { type: 9, name: "duel", game: virusWar, bounds },
  ];
  const server = await startServer({ levels, limits: { maxChatLength: 80 } });
  expect(await zoneOf(server)).toEqual({
    gameUrl: server.url,
    token: "unused",
    maxNameLength: 64,
    maxChatLength: 80,
    levels: [
      { type: 7, name: "cave", bounds },
      { type: 9, name: "duel", bounds, input: "zoneline.virus.v1.VirusRequest" },
    ],
  });
});

test.each([
  ["required", { auth: { secret: "s".repeat(32) } }],
  ["required", { authenticate: async () => undefined }],
  ["optional", { auth: { secret: "s".repeat(32) }, allowGuests: true }],
])("a page learns that a token is %s with %j", async (token, options) => {
  expect((await zoneOf(await startServer(options))).token).toBe(token);
});

test.each([
  ["every interface", "box.test:9777", "ws://0.0.0.0:7777", { host: "0.0.0.0" }, "ws://box.test:7777"],
  ["every IPv6 interface, with TLS", "box.test", "wss://[::]:7777", { host: "::" }, "wss://box.test:7777"],
  ["an address of its own", "ops.test:9777", "ws://192.0.2.1:7777", { host: "192.0.2.1" }, "ws://192.0.2.1:7777"],
  [
    "the ops listener's address, with TLS",
    "localhost:9777",
    "wss://127.0.0.1:7777",
    { host: "127.0.0.1", opsHost: "127.0.0.1" },
    "wss://localhost:7777",
  ],
])("a game on %s is given by an address that the browser can use", async (_, visited, listening, site, expected) => {
  expect(await visit(visited, listening, site)).toEqual([expected, expected]);
});

test("an IPv6 address, which a policy cannot spell, is allowed by its port", async () => {
  expect(await visit("[::1]:9777", "ws://[::]:7777", { host: "::" })).toEqual(["ws://[::1]:7777", "ws://*:7777"]);
});

test("a public URL is given as it is, and the policy lets the page follow redirects", async () => {
  const site = { host: "0.0.0.0", publicUrl: "wss://play.test/a" };
  expect(await visit("ops.test", "ws://0.0.0.0:7777", site)).toEqual(["wss://play.test/a", "wss:"]);
});

test("a Host header cannot write to the policy", async () => {
  const [, sockets] = await visit("a;sandbox", "ws://0.0.0.0:7777", { host: "0.0.0.0" });
  expect(sockets).toBe("ws://0.0.0.0:7777");
});

test("the demo's address is never a wildcard", () => {
  expect(demoUrl("http://0.0.0.0:9777")).toBe("http://localhost:9777/play");
  expect(demoUrl("http://[::]:9777")).toBe("http://localhost:9777/play");
});
