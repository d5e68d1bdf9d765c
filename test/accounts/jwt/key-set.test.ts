import { createSecretKey } from "node:crypto";
import { once } from "node:events";
import { expect, test } from "vitest";
import { VirtualClock } from "../../../src/testing/index.js";
import { scrape, startServer } from "../../support/server.js";
import { greet } from "../../support/socket-player.js";
import { answerTo, SECRET, sign } from "../store.js";
import { signingKey, startIssuer } from "./issuer.js";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const [first, second] = [signingKey("first"), signingKey("second")];
const claims = { iss: "login", aud: "game" };

async function fixture({ keys = [first], ...auth } = {}) {
  const issuer = await startIssuer(...keys);
  const clock = new VirtualClock();
  const server = await startServer({
    clock,
    auth: { jwksUrl: issuer.jwksUrl, issuer: "login", audience: "game", ...auth },
  });
  let accounts = 0;
  const logIn = async (key, more = {}) =>
    answerTo(server, { token: await key.sign({ ...claims, sub: `${accounts++}`, ...more }) });
  const reasons = () => server.logs.flatMap(({ reason }) => reason ?? []);
  return { issuer, clock, server, logIn, reasons };
}

test("any of the set's public keys will do, and bad tokens do not make the server fetch it again", async () => {
  const rsa = signingKey("rsa", "RS256");
  const secret = {
    jwk: { ...createSecretKey(SECRET, "utf8").export({ format: "jwk" }), kid: "oct" },
    sign: (payload) => sign(payload, { kid: "oct" }),
  };
  const { issuer, logIn } = await fixture({ keys: [first, rsa, secret] });
  expect(await Promise.all([logIn(first), logIn(rsa)])).toEqual(["welcome", "welcome"]);
  expect(await logIn(signingKey("first"))).toBe("UNAUTHORIZED");
  expect(await logIn(secret)).toBe("UNAUTHORIZED");
  expect(await logIn(first, { aud: "theirs" })).toBe("UNAUTHORIZED");
  expect(issuer.requests).toBe(1);
});

test.each([
  ["with key IDs", first, second],
  ["without key IDs", signingKey(undefined), signingKey(undefined)],
])("a key rotated in just after a fetch is retried, and then accepted, %s", async (_, before, after) => {
  const { issuer, clock, logIn, reasons } = await fixture({ keys: [before] });
  await logIn(before);
  issuer.keys = [after];
  clock.stall(29_999);
  expect([await logIn(after), issuer.requests, reasons()]).toEqual(["LOGIN_FAILED", 1, ["new_key"]]);
  clock.stall(1);
  expect([await logIn(after), issuer.requests]).toEqual(["welcome", 2]);
});

test("an unknown key is refused for good only once a new fetch has shown that the issuer lacks it", async () => {
  const { issuer, clock, logIn, reasons } = await fixture();
  await logIn(first);
  issuer.status = 503;
  clock.stall(MINUTE);
  expect(await logIn(second)).toBe("LOGIN_FAILED");
  issuer.status = 200;
  clock.stall(MINUTE);
  expect(await logIn(second)).toBe("UNAUTHORIZED");
  expect(reasons()).toEqual(["new_key", "unknown_key"]);
});

test("a key that the issuer withdraws stops working after 10 minutes", async () => {
  const { issuer, clock, logIn } = await fixture();
  await logIn(first);
  issuer.keys = [second];
  clock.stall(10 * MINUTE - 1);
  expect(await logIn(first)).toBe("welcome");
  clock.stall(1);
  expect(await logIn(first)).toBe("UNAUTHORIZED");
});

test.each([{ status: 503 }, { status: 302 }, { body: "<html>" }, { body: "{}" }, { body: '{"keys":[]}' }])(
  "while the issuer answers %j, the last good keys serve for a day, and then clients are told to try again",
  async (fault) => {
    const { issuer, clock, server, logIn, reasons } = await fixture();
    await logIn(first);
    Object.assign(issuer, fault);
    clock.stall(DAY - 1);
    expect(await logIn(first)).toBe("welcome");
    clock.stall(1);
    expect([await logIn(first), reasons()]).toEqual(["LOGIN_FAILED", ["no_keys"]]);
    Object.assign(issuer, { status: 200, body: undefined });
    clock.stall(1000);
    expect([await logIn(first), issuer.requests]).toEqual(["welcome", 3]);
    expect(await scrape(server)).toMatchObject({
      'zoneline_key_set_fetches_total{result="fetched"}': 2,
      'zoneline_key_set_fetches_total{result="failed"}': 1,
    });
  },
);

test("the wait after a failed fetch doubles up to 30 s", async () => {
  const { issuer, clock, logIn } = await fixture();
  issuer.status = 503;
  await logIn(first);
  for (const waitMs of [1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]) {
    const before = issuer.requests;
    clock.stall(waitMs - 1);
    expect([await logIn(first), issuer.requests]).toEqual(["LOGIN_FAILED", before]);
    clock.stall(1);
    expect([await logIn(first), issuer.requests]).toEqual(["LOGIN_FAILED", before + 1]);
  }
});

test("a fetch that hangs is given up after 5 s, and other logins do not wait for the next", async () => {
  const { issuer, clock, logIn } = await fixture();
  await logIn(first);
  issuer.hangs = true;
  clock.stall(10 * MINUTE);
  for (const othersGoOn of [false, true]) {
    const waiting = logIn(first);
    await once(issuer.http, "request");
    if (othersGoOn) expect(await logIn(first)).toBe("welcome");
    await clock.advance(5000);
    expect(await waiting).toBe("welcome");
    clock.stall(1000);
  }
});

test("an issuer that is gone is an outage too, and the log says why", async () => {
  const { issuer, server, logIn } = await fixture();
  await once(issuer.http.close(), "close");
  expect(await logIn(first)).toBe("LOGIN_FAILED");
  expect(server.logs.find(({ msg }) => msg.includes("auth.jwksUrl")).err.message).toContain("ECONNREFUSED");
});

test.each([
  [undefined, "Chosen"],
  ["nickname", "Ada"],
  ["absent", "Chosen"],
])("with nameClaim %s, the player is shown as %s, and never by the issuer's `name`", async (nameClaim, shown) => {
  const { server } = await fixture({ nameClaim });
  const token = await first.sign({ ...claims, name: "ada@example.com", nickname: "Ada" });
  await greet(server, { name: "Chosen", token });
  expect(server.find({ account: "ada" }).name).toBe(shown);
});
