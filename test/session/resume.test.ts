import { describe, expect, test } from "vitest";
import { CloseCode, RefusalReason } from "../../src/index.js";
import { accountFixture } from "../accounts/fixture.js";
import { answerTo, authenticate } from "../accounts/store.js";
import { reasons } from "../game/fixture.js";
import { metricsReach, startServer } from "../support/server.js";
import { dial, greet, roundTrip } from "../support/socket-player.js";

describe("after an unclean drop", () => {
  test("the seat and the object stay for 15 s, and the game is told", async () => {
    const { zone, story, seated } = accountFixture({ level: { capacity: 2 } });
    const [ada, bob] = [await seated("ada"), await seated("bob")];
    ada.drop();
    await zone.advance(14_900);
    expect((await seated("cy")).seat.channel).toBe(1);
    expect([bob.objects.has(ada.id), story.filter((line) => /ada/.test(line))]).toEqual([
      true,
      ["join ada", "drop ada"],
    ]);
    await zone.tick(2);
    expect([bob.objects.has(ada.id), story.at(-1)]).toEqual([false, "leave ada"]);
  });

  test("a resume gives the same object, then `joined` and a baseline with what was missed", async () => {
    const { zone, store, story, seated } = accountFixture();
    const [ada, bob, cy] = [await seated("ada"), await seated("bob"), await seated("cy")];
    const { id } = ada;
    ada.drop();
    bob.move({ x: 100, y: 200 });
    cy.close();
    await zone.advance(14_000);
    ada.frames.length = 0;
    ada.resume();
    await zone.advance(30_000);
    expect(ada.frames.map((frame) => frame.map((packet) => packet.case))).toEqual([["welcome"], ["joined", "tick"]]);
    expect(ada.received("welcome")).toMatchObject([{ objectId: id, resumed: true }]);
    expect([ada.objects.size, ada.objects.get(bob.id)]).toMatchObject([2, { x: 100, y: 200 }]);
    expect(story.filter((line) => /ada/.test(line))).toEqual(["join ada", "drop ada", "resume ada"]);
    expect(store.calls.filter((call) => /ada/.test(call))).toEqual(["load ada"]);
  });

  test("a key that comes too late gets a fresh welcome, with no seat", async () => {
    const { zone, seated } = accountFixture();
    const ada = await seated("ada");
    const { id } = ada;
    ada.drop();
    await zone.advance(15_000);
    ada.resume();
    await zone.tick(2);
    expect([ada.received("welcome").at(-1).resumed, ada.id === id, ada.seat]).toEqual([false, false, undefined]);
  });
});

describe("a resume key", () => {
  async function adaOnServer() {
    const server = await startServer({ authenticate, allowGuests: true, seed: 1 });
    const ada = await greet(server, { token: "ada" });
    await ada.join();
    return { server, ada, resumeKey: ada.welcome.resumeKey };
  }

  test("works while the old socket still looks open, and that socket's end then changes nothing", async () => {
    const { server, ada, resumeKey } = await adaOnServer();
    ada.socket.pause();
    const again = await greet(server, { token: "ada", resumeKey });
    await again.next("joined");
    ada.socket.resume();
    expect(await ada.closed).toBe(CloseCode.REPLACED);
    again.send("move", { posInfo: { x: 1, y: 2 } });
    await again.until(() => again.self.x === 1);
    expect([again.id, again.view.objects.size]).toEqual([ada.id, 1]);
  });

  test("makes one player of two connections that race with it", async () => {
    const server = await startServer();
    const guest = await greet(server);
    const { resumeKey } = guest.welcome;
    const racers = await Promise.all([greet(server, { resumeKey }), greet(server, { resumeKey })]);
    expect(racers.map(({ id }) => id)).toEqual([guest.id, guest.id]);
    expect(await Promise.race(racers.map(({ closed }) => closed))).toBe(CloseCode.DEAD_LINK);
  });

  test("works again while the welcome that it earned has not arrived, whatever was sent behind the hello", async () => {
    const { server, ada, resumeKey } = await adaOnServer();
    const deaf = await dial(server);
    deaf.socket.pause();
    deaf.send("hello", { token: "ada", resumeKey });
    await ada.closed;
    deaf.send("chat", { text: "" });
    await metricsReach(server, { 'zoneline_refusals_total{reason="invalid"}': 1 });
    deaf.socket.terminate();
    const again = await greet(server, { token: "ada", resumeKey });
    await again.next("joined");
    expect([again.id, again.view.objects.size]).toEqual([ada.id, 1]);
  });

  test("in a late hello from an abandoned attempt does not lock out the attempt that succeeded", async () => {
    const { server, ada, resumeKey } = await adaOnServer();
    const live = await greet(server, { token: "ada", resumeKey });
    await greet(server, { token: "ada", resumeKey });
    expect(await live.closed).toBe(CloseCode.DEAD_LINK);
    expect((await greet(server, { token: "ada", resumeKey: live.welcome.resumeKey })).id).toBe(ada.id);
  });

  test("is spent once its client has had the next one and spoken", async () => {
    const { server, ada, resumeKey } = await adaOnServer();
    const again = await greet(server, { token: "ada", resumeKey });
    await again.next("joined");
    await roundTrip(again);
    expect((await greet(server, { token: "ada", resumeKey })).id).not.toBe(ada.id);
  });

  test("is spent too when its client stays connected and says nothing", async () => {
    const { zone, seated } = accountFixture();
    const ada = await seated("ada");
    const { id, resumeKey } = ada;
    ada.resume();
    await zone.advance(24_000);
    Object.assign(ada, { resumeKey }).resume();
    await zone.tick(2);
    expect(ada.id).not.toBe(id);
  });

  test("is of no use to another account or a guest, and their tries do not spend it", async () => {
    const { server, ada, resumeKey } = await adaOnServer();
    for (const token of ["bob", ""]) expect((await greet(server, { token, resumeKey })).id).not.toBe(ada.id);
    await roundTrip(ada);
    expect((await greet(server, { token: "ada", resumeKey })).id).toBe(ada.id);
  });

  test("does not stand in for a token", async () => {
    const server = await startServer({ authenticate });
    const { resumeKey } = (await greet(server, { token: "ada" })).welcome;
    expect(await answerTo(server, { resumeKey })).toBe("UNAUTHORIZED");
  });

  test("has 144 bits, which owe nothing to the seed or the account", async () => {
    const keys = [(await adaOnServer()).resumeKey, (await adaOnServer()).resumeKey];
    expect(keys.map((key) => Buffer.from(key, "base64url").length)).toEqual([18, 18]);
    expect(keys[0]).not.toBe(keys[1]);
  });
});

describe.each([
  ["a clean close", (player) => player.close()],
  ["a leave", (player) => player.leave()],
  ["a kick", (player, zone) => zone.find({ id: player.id }).post((body) => body.kick())],
])("%s", (_, go) => {
  test("frees the seat at once, and no resume brings it back", async () => {
    const { zone, story, seated } = accountFixture();
    const ada = await seated("ada");
    go(ada, zone);
    await zone.tick(2);
    expect(story).toEqual(["join ada", "leave ada"]);
    ada.resume();
    await zone.tick(2);
    expect([ada.ending, ada.seat]).toEqual([undefined, undefined]);
  });

  test.each([
    [3000, 3000],
    [3_600_000, 60_000],
  ])(
    "under a hold of %d ms leaves the body for %d ms, which a later hold does not lengthen",
    async (askedMs, keptMs) => {
      const { zone, act, story, seated } = accountFixture();
      const ada = await seated("ada");
      const body = await act(ada, (player) => [player.hold(askedMs), player][1]);
      go(ada, zone);
      await zone.advance(keptMs - 500);
      await act(await seated("bob"), () => body.hold(10_000));
      expect(body.present).toBe(true);
      await zone.advance(500);
      expect([body.present, story.at(-1)]).toEqual([false, "leave ada"]);
    },
  );
});

test("a held player cannot escape by switching until the game lets go", async () => {
  const { zone, act, seated } = accountFixture();
  const ada = await seated("ada");
  await act(ada, (player) => player.hold(5000));
  ada.join("cave");
  await act(ada, (player) => player.hold(0));
  expect([reasons(ada), ada.seat.levelType]).toEqual([[RefusalReason.COOLDOWN], 1]);
  ada.join("cave");
  await zone.tick(3);
  expect(ada.seat.levelType).toBe(2);
});

test("a game that lets go of a player who has quit frees their seat then", async () => {
  const { zone, act, seated } = accountFixture();
  const ada = await seated("ada");
  const body = await act(ada, (player) => [player.hold(60_000), player][1]);
  ada.close();
  await zone.tick(2);
  await act(await seated("bob"), () => body.hold(0));
  expect(body.present).toBe(false);
});
