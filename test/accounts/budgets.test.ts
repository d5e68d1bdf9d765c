import { describe, expect, test } from "vitest";
import { ChatScope, CloseCode, RefusalReason } from "../../src/index.js";
import { reasons } from "../game/fixture.js";
import { accountFixture } from "./fixture.js";

const CAMPUS = "203.0.113.7";
const FAR = { min: { x: -1e6, y: -1e6 }, max: { x: 1e6, y: 1e6 } };

function fixture(options = {}) {
  const kit = accountFixture({ allowGuests: true, ...options });
  async function guest(address = CAMPUS, request = {}) {
    const player = await kit.zone.connect("", "", address);
    player.join("test", request);
    await kit.zone.advance(0);
    return player;
  }
  return { ...kit, guest };
}

describe("travel", () => {
  const returning = {
    level: { bounds: FAR },
    hooks: { leave: (player) => Object.assign(player.data, { x: player.position.x }) },
    place: ({ data }) => ({ level: "test", position: { x: data.x ?? 0, y: 0 } }),
  };

  function rejoin(player) {
    player.leave();
    player.sendPacket({ case: "join", value: {} });
    return player;
  }

  test.each([
    ["an account's leave and join", "ada", rejoin],
    ["a guest's leave and join", "", rejoin],
    ["a new login", "ada", (_player, zone) => zone.connect("", "ada")],
  ])("is not refilled by %s", async (_, token, trick) => {
    const { zone } = fixture(returning);
    let player = await zone.connect("", token);
    while (zone.clock.now() < 10_000) {
      player = await trick(player, zone);
      await zone.tick(2);
      player.move({ x: player.self.x + 700, y: 0 });
      await zone.tick();
    }
    expect(player.self.x).toBeGreaterThan(7000);
    expect(player.self.x).toBeLessThan(800 * 1.02 * 11.6);
  });

  test.each([0, 200])("of a player whom the game slows to %d cm/s on joining is not refilled either", async (speed) => {
    const join = (player) => Object.assign(player, { topSpeedCmPerSecond: speed });
    const { zone } = fixture({ ...returning, hooks: { ...returning.hooks, join } });
    const player = await zone.connect("", "ada");
    for (let step = 0; zone.clock.now() < 10_000; step++) {
      rejoin(player);
      await zone.tick(4);
      player.move({ x: player.self.x + (step % 2 ? 700 : 150), y: 0 });
      await zone.tick();
    }
    expect(player.self.x).toBeLessThanOrEqual(speed * 1.02 * 11.6);
  });

  test("is not refilled by a visit to a level where nobody walks", async () => {
    const hooks = { leave: (player) => player.topSpeedCmPerSecond > 0 && returning.hooks.leave(player) };
    const { zone } = fixture({ ...returning, hooks, cave: { topSpeedCmPerSecond: 0, open: true } });
    const player = await zone.connect("", "ada");
    while (zone.clock.now() < 10_000) {
      player.join("cave");
      rejoin(player);
      await zone.tick(4);
      player.move({ x: player.self.x + 700, y: 0 });
      await zone.tick();
    }
    expect(player.self.x).toBeGreaterThan(7000);
    expect(player.self.x).toBeLessThan(800 * 1.02 * 11.6);
  });
});

test.each(["logins", "resumes"])("one player's %s are limited", async (kind) => {
  const { zone } = fixture({ limits: { logins: { perSecond: 1, burst: 3 } } });
  let player = await zone.connect("", "ada");
  const endings = [];
  for (let count = 0; count < 3; count++) {
    if (kind === "logins") player = await zone.connect("", "ada");
    else await zone.advance(player.resume() ?? 0);
    endings.push(player.ending);
  }
  expect(endings).toEqual([undefined, undefined, CloseCode.SERVER_FULL]);
});

describe("chat", () => {
  async function worldLinesIn11Seconds(logIn) {
    const kit = fixture();
    const { zone } = kit;
    const honest = await kit.seated("honest");
    for (let second = 0; second < 11; second++) {
      for (let round = 0; round < 4; round++) {
        const cheat = await logIn(kit);
        await zone.tick(2);
        for (let line = 0; line < 10; line++) cheat.chat("spam", ChatScope.WORLD);
        await zone.tick(2);
      }
      honest.chat("hello", ChatScope.WORLD);
    }
    await zone.tick();
    expect(reasons(honest)).toEqual([]);
    return honest.received("chat").filter(({ text }) => text === "spam").length;
  }

  test("is not refilled by a new login", async () => {
    expect(await worldLinesIn11Seconds(({ seated }) => seated("cheat"))).toBeLessThanOrEqual(10 + 2 * 11);
  });

  test("by one guest after another from one address leaves room for everyone else", async () => {
    expect(await worldLinesIn11Seconds(({ guest }) => guest())).toBeLessThanOrEqual(20 + 4 * 11);
  });
});

test("the budget for channel lists is not refilled by a new login", async () => {
  const { zone } = fixture();
  const first = await zone.connect("", "ada");
  const list = (player) => player.sendPacket({ case: "listChannels", value: { levelType: 1 } });
  for (let count = 0; count < 50; count++) list(first);
  const second = await zone.connect("", "ada");
  list(second);
  await zone.advance(0);
  expect(reasons(second)).toEqual([RefusalReason.TOO_FREQUENT]);
});

test.each([
  ["a resume", (player) => [player.resume(), player][1]],
  ["a new login", (player, zone) => [player.close(), zone.connect("", "ada")][1]],
])("%s is no way to a fresh burst of packets", async (_, reconnect) => {
  const { zone } = fixture();
  let player = await zone.connect("", "ada");
  for (let round = 0; round < 2; round++) {
    for (let count = 0; count < 300; count++) player.sendPacket({ case: "ping", value: {} });
    player = await reconnect(player, zone);
    await zone.advance(0);
  }
  expect(player.ending).toBe(CloseCode.SERVER_FULL);
  await zone.advance(2000);
  expect((await zone.connect("", "ada")).ending).toBeUndefined();
});

describe("new channels", () => {
  test.each([
    ["channel", (index) => ({ channel: 1 + (index % 2) })],
    ["instance", (index) => ({ instanceKey: `${index}` })],
  ])("that an account opens by %s are limited across its logins", async (_, request) => {
    const { zone } = fixture();
    let player = await zone.connect("", "ada");
    for (let index = 0; index < 40; index++) {
      player = await zone.connect("", "ada");
      await zone.tick(2);
      player.join("test", request(index));
      await zone.tick(2);
    }
    expect(zone.metric("channels_opened")).toBe(20);
    expect(player.received("refused")).toMatchObject([{ reason: RefusalReason.TOO_FREQUENT }]);
    await zone.advance(player.received("refused")[0].retryAfterMs);
    player.join("test", request(0));
    await zone.tick(2);
    expect(player.seat).toBeDefined();
  });

  test("being used up keeps nobody from a friend's instance, or from automatic placement", async () => {
    const { zone, seated } = fixture({ limits: { newChannels: { burst: 1 } } });
    const [ada, bob] = [await seated("ada"), await seated("bob")];
    bob.join("test", { instanceKey: "bob's" });
    for (const instanceKey of ["one", "two", "bob's"]) ada.join("test", { instanceKey });
    ada.join("cave");
    await zone.tick(12);
    expect([reasons(ada), ada.received("joined").length]).toEqual([[RefusalReason.TOO_FREQUENT], 4]);
  });

  test("that leaving and joining an empty level opens are limited too", async () => {
    const { zone, seated } = fixture();
    const ada = await seated("ada");
    while (zone.clock.now() < 60_000) {
      ada.leave();
      ada.join();
      await zone.tick(2);
    }
    expect(zone.metric("channels_opened")).toBeLessThanOrEqual(200 + 60);
  });

  test.each([
    [CAMPUS, 100],
    ["127.0.0.1", 300],
  ])("of guests from %s who cut the link and come back stop at %d of 300", async (address, channels) => {
    const { zone, guest } = fixture();
    for (let index = 0; index < 300; index++) (await guest(address, { instanceKey: `${index}` })).drop();
    expect(zone.metric("channels_opened")).toBe(channels);
  });
});

describe("guests from one address", () => {
  test("can be a campus of 500, who all get seats and chat", async () => {
    const { zone, guest } = fixture();
    const students = [];
    for (let index = 0; index < 500; index++) students.push(await guest());
    await zone.tick();
    for (const student of students) student.chat("hello");
    await zone.tick();
    expect(students.filter((student) => !student.seat || reasons(student).length > 0)).toEqual([]);
  });

  test("hold a limited number of places, dropped ones included, and other addresses and accounts are not affected", async () => {
    const { zone, guest } = fixture({ limits: { maxGuestsPerAddress: 2 } });
    (await guest("2001:db8::1")).drop();
    await guest("2001:db8::2");
    const later = [await guest("2001:db8::3"), await guest(), await zone.connect("", "ada", "2001:db8::3")];
    expect(later.map(({ ending }) => ending)).toEqual([CloseCode.SERVER_FULL, undefined, undefined]);
    await zone.advance(15_100);
    expect((await guest("2001:db8::3")).ending).toBeUndefined();
  });

  test("log in at a limited rate, though each has gone before the next comes", async () => {
    const { zone } = fixture({ limits: { guestLoginsPerAddress: { perSecond: 1, burst: 3 } } });
    const endings = [];
    for (let index = 0; index < 4; index++) {
      const player = await zone.connect("", "", CAMPUS);
      endings.push(player.ending);
      player.close();
      await zone.advance(0);
    }
    expect(endings).toEqual([undefined, undefined, undefined, CloseCode.SERVER_FULL]);
  });
});

describe("a switch cooldown", () => {
  test.each([
    ["leaving and naming an instance", (player) => [player.leave(), player][1], { instanceKey: "new" }],
    ["going by way of another level", (player) => [player.join("cave"), player][1], { channel: 3 }],
    ["a new login", (_player, zone) => zone.connect("", "ada"), { channel: 3 }],
  ])("holds through %s", async (_, trick, request) => {
    const { zone, seated } = fixture({ level: { switchCooldownMs: 30_000 } });
    const first = await seated("ada");
    first.join("test", { channel: 2 });
    await zone.tick(3);
    const player = await trick(first, zone);
    await zone.tick(3);
    player.join("test", request);
    await zone.tick(3);
    expect(reasons(player)).toEqual([RefusalReason.COOLDOWN]);
  });

  test("holds through leaving and naming a party", async () => {
    const { zone, guest } = fixture({ level: { switchCooldownMs: 30_000 }, party: (_player, asked) => asked });
    const player = await guest();
    player.join("test", { channel: 2 });
    player.leave();
    player.join("test", { party: { key: "alone", size: 30 } });
    await zone.tick(6);
    expect(reasons(player)).toEqual([RefusalReason.COOLDOWN]);
  });

  test.each([
    ["lets a player back into the instance that they were just in", true, []],
    ["does not let them open that instance afresh", false, [RefusalReason.TOO_FREQUENT]],
  ])("%s", async (_, friendStays, refusals) => {
    const { zone, seated } = fixture({ level: { switchCooldownMs: 30_000 } });
    const [ada, bob] = [await seated("ada"), await seated("bob")];
    for (const player of friendStays ? [ada, bob] : [ada]) player.join("test", { instanceKey: "raid" });
    await zone.tick(3);
    const again = await zone.connect("", "ada");
    again.join("test", { instanceKey: "raid" });
    await zone.tick(4);
    expect([reasons(again), again.seat !== undefined]).toEqual([refusals, friendStays]);
  });

  test("is each guest's own", async () => {
    const { zone, guest } = fixture({ level: { switchCooldownMs: 30_000 } });
    const guests = [await guest(), await guest()];
    for (const each of guests) each.join("test", { channel: 2 });
    await zone.tick(4);
    expect(guests.map(({ seat }) => seat.channel)).toEqual([2, 2]);
  });
});

test("a name from the login that is too long is cut, between characters", async () => {
  const { zone } = fixture({ authenticate: async () => ({ account: "ada", name: "😀".repeat(65) }) });
  expect((await zone.connect("", "ada")).received("welcome")[0].name).toBe("😀".repeat(64));
});
