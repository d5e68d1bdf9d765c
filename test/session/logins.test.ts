import { describe, expect, test, vi } from "vitest";
import { CloseCode } from "../../src/index.js";
import { VirtualClock } from "../../src/testing/index.js";
import { earn } from "../accounts/fixture.js";
import { answerTo, authenticate, memoryStore, outage, SECRET, sign } from "../accounts/store.js";
import { metricsReach, scrape, startServer } from "../support/server.js";
import { dial, greet } from "../support/socket-player.js";

/** An `authenticate` that answers nobody until `open` is called. */
function gate() {
  let open: () => void;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, authenticate: vi.fn((credentials) => opened.then(() => authenticate(credentials))) };
}

describe("guests", () => {
  test("come in beside accounts only when asked for, and a bad token never makes one", async () => {
    const server = await startServer({ auth: { secret: SECRET }, allowGuests: true });
    const hellos = [{}, { token: await sign() }, { token: "bad" }];
    const answers = await Promise.all(hellos.map((hello) => answerTo(server, hello)));
    expect(answers).toEqual(["welcome", "welcome", "UNAUTHORIZED"]);
    await metricsReach(server, {
      'zoneline_logins_total{result="guest"}': 1,
      'zoneline_logins_total{result="account"}': 1,
    });
  });

  test("are never loaded or saved, and do not become an account by taking its name", async () => {
    const store = memoryStore();
    const server = await startServer({ authenticate, store, allowGuests: true });
    const ada = await greet(server, { name: "ada", token: "ada" });
    const guest = await greet(server, { name: "ada" });
    for (const player of [ada, guest]) await Promise.all([player.join(), server.find({ id: player.id }).post(earn)]);
    await server.close();
    expect(store.calls).toEqual(["load ada", "save ada"]);
  });
});

describe("a studio's own authenticate", () => {
  test("is given the token, the name and the address, and decides the account and the name", async () => {
    const check = vi.fn(async () => ({ account: "steam:7", name: "Ada" }));
    const server = await startServer({ authenticate: check });
    const ada = await greet(server, { name: "Anyone", token: "ticket" });
    expect(check.mock.calls).toEqual([[{ token: "ticket", name: "Anyone", address: "127.0.0.1" }]]);
    expect(server.find({ account: "steam:7" })).toMatchObject({ id: ada.id, name: "Ada" });
  });

  test.each([
    ["finds nobody", async () => undefined, "UNAUTHORIZED"],
    ["says false", async () => false, "UNAUTHORIZED"],
    ["says true, but names no account", async () => true, "LOGIN_FAILED"],
    ["names an empty account", async () => ({ account: "" }), "LOGIN_FAILED"],
    ["rejects", async () => outage(), "LOGIN_FAILED"],
    ["throws", outage, "LOGIN_FAILED"],
  ])("lets nobody in when it %s", async (_, check, answer) => {
    const server = await startServer({ authenticate: check });
    expect(await answerTo(server, { token: "ticket" })).toBe(answer);
    await metricsReach(server, { zoneline_pending_logins: 0, zoneline_connections: 0, zoneline_timers: 0 });
  });

  test("may be slow, and what the client sent meanwhile is then handled in order", async () => {
    const { open, authenticate } = gate();
    const ada = await dial(await startServer({ authenticate }));
    ada.send("hello", { token: "ada" });
    ada.send("ping", { nonce: 1 });
    ada.send("join", { levelType: 1 });
    ada.socket.ping();
    await new Promise((resolve) => ada.socket.once("pong", resolve));
    expect(ada.frames).toEqual([]);
    open();
    await ada.next("joined");
    expect(ada.frames.flat().map((packet) => packet.case)).toEqual(["welcome", "pong", "joined", "tick"]);
  });

  test("cannot be made to keep more than 32 KiB for a client", async () => {
    const ada = await dial(await startServer({ authenticate: gate().authenticate }));
    ada.send("hello", { token: "ada" });
    for (let count = 0; count < 3; count++) ada.send("game", { payload: new Uint8Array(11_000) });
    expect(await ada.closed).toBe(CloseCode.TOO_FAST);
  });

  test("has 15 s, and its late answer makes no player", async () => {
    const [clock, { open, authenticate }] = [new VirtualClock(), gate()];
    const server = await startServer({ clock, authenticate, limits: { deadLinkMs: 60_000 } });
    const answer = answerTo(server, { token: "ada" });
    await expect.poll(() => authenticate.mock.calls.length).toBe(1);
    await clock.advance(14_999);
    expect(await scrape(server)).toMatchObject({ zoneline_pending_logins: 1 });
    await clock.advance(1);
    expect(await answer).toBe("LOGIN_FAILED");
    open();
    expect(await scrape(server)).toMatchObject({ zoneline_pending_logins: 0, zoneline_timers: 0 });
    expect(server.find({ account: "ada" })).toBeUndefined();
  });
});

describe("pending logins", () => {
  const from = (address) => ({ headers: { "x-forwarded-for": address } });
  const trustedProxies = ["127.0.0.1"];

  /** Two places for each address, under a clock that times nobody out. */
  function serverWith({ limits, ...options }) {
    return startServer({ clock: new VirtualClock(), limits: { maxPendingLoginsPerAddress: 2, ...limits }, ...options });
  }

  test.each([
    ["an IPv4 address", ["203.0.113.1", "203.0.113.1", "203.0.113.1"], "203.0.113.2"],
    ["an IPv4 address however it is spelt", ["203.0.113.1", "::ffff:203.0.113.1", "::FFFF:cb00:7101"], "203.0.113.2"],
    ["an IPv6 /64", ["2001:db8::1", "2001:db8:0:0:ffff::2", "2001:0DB8::3%eth0"], "2001:db8:0:1::1"],
    ["a host that lies to its proxy", ["::1", "192.0.2.2", "192.0.2.3"].map((lie) => `${lie}, 203.0.113.1`), "::1"],
  ])("are bounded for %s, while others still come in", async (_, [first, second, third], other) => {
    const server = await serverWith({ trustedProxies });
    const waiting = [await dial(server, from(first)), await dial(server, from(second))];
    expect(await answerTo(server, {}, from(third))).toBe("SERVER_FULL");
    expect(await answerTo(server, {}, from(other))).toBe("welcome");

    waiting[0].send("hello");
    await waiting[0].next("welcome");
    expect(await answerTo(server, {}, from(third))).toBe("welcome");
  });

  test("are not bounded by address on loopback, whose word for another address counts for nothing", async () => {
    const server = await serverWith({});
    for (let count = 0; count < 3; count++) await dial(server, from("203.0.113.1"));
    expect(await answerTo(server, {}, from("203.0.113.1"))).toBe("welcome");
  });

  test("are bounded in all, and hanging up does not free a place while the check still runs", async () => {
    const { open, authenticate } = gate();
    const server = await serverWith({ authenticate, limits: { maxPendingLogins: 3 } });
    for (const token of ["a", "b", "c"]) {
      const player = await dial(server);
      player.send("hello", { token });
      player.socket.close();
      await player.closed;
    }
    expect(await answerTo(server, { token: "d" })).toBe("SERVER_FULL");
    expect(authenticate).toHaveBeenCalledTimes(3);
    open();
    expect(await answerTo(server, { token: "d" })).toBe("welcome");
  });
});

test("no token, resume key or secret reaches a log, a metric or a page", async () => {
  const [good, bad] = [await sign(), await sign({}, { key: Buffer.from(SECRET.toUpperCase()) })];
  const server = await startServer({ auth: { secret: SECRET }, store: memoryStore() });
  const first = await greet(server, { token: good });
  await first.join();
  const resumed = await greet(server, { token: good, resumeKey: first.welcome.resumeKey });
  const second = await greet(server, { token: good, resumeKey: first.welcome.resumeKey });
  await answerTo(server, { token: bad, resumeKey: second.welcome.resumeKey });

  const failing = await startServer({
    authenticate: async ({ token }) => {
      throw Object.assign(new Error(`GET /check?token=${token} failed`), { request: { authorization: SECRET } });
    },
  });
  await answerTo(failing, { token: good });
  expect(failing.logs.at(-1).problem).toBe("Error: GET /check?token=[token] failed");

  const page = await (await fetch(`${server.opsUrl}/play`)).text();
  const shown = JSON.stringify([server.logs, failing.logs, await scrape(server), await scrape(failing), page]);
  const keys = [first, resumed, second].map(({ welcome }) => welcome.resumeKey);
  for (const secret of [SECRET, ...keys, ...good.split("."), ...bad.split(".")]) expect(shown).not.toContain(secret);
});

test("a proxy that adds its own X-Forwarded-For line is believed over the line that the client wrote", async () => {
  const check = vi.fn(authenticate);
  const server = await startServer({ authenticate: check, trustedProxies: ["127.0.0.1"] });
  await answerTo(server, { token: "ada" }, { headers: { "x-forwarded-for": ["192.0.2.66", "203.0.113.1"] } });
  expect(check.mock.calls[0][0].address).toBe("203.0.113.1");
});

test("what a store's error carries, such as its request's credentials, stays out of the log", async () => {
  const store = memoryStore();
  const server = await startServer({ authenticate, store });
  const ada = await greet(server, { token: "ada" });
  await Promise.all([ada.join(), server.find({ account: "ada" }).post(earn)]);
  store.before = () => {
    throw Object.assign(new Error("no answer"), { command: { name: "auth", args: ["hunter2"] } });
  };
  await answerTo(server, { token: "bob" });
  ada.socket.close();
  await expect.poll(() => server.logs.some(({ msg }) => msg.startsWith("save failed"))).toBe(true);
  store.before = () => undefined;
  expect(JSON.stringify(server.logs)).toContain("no answer");
  expect(JSON.stringify(server.logs)).not.toContain("hunter2");
});
