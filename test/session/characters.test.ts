import { describe, expect, test } from "vitest";
import { defineShared, RefusalReason } from "../../src/index.js";
import { memoryStore } from "../accounts/store.js";
import { fixture, heard, reasons, say, TEXT } from "../game/fixture.js";

const DAY_MS = 86_400_000;
const OK = { ok: true, result: undefined };
const refused = (reason) => ({ ok: false, reason });

/** `ask` runs code in a shared handler's `request` hook, and gives what that code resolved with. */
function lobbyFixture(options = {}) {
  const [actions, events] = [[], []];
  const lobby = defineShared({
    name: "lobby",
    ...TEXT,
    commands: { pay: ({ data }, gold) => void Object.assign(data, { gold: (data.gold ?? 0) + gold }) },
    start: (world) => ({
      login: ({ name }) => void events.push(`login ${name}`),
      logout: ({ name }) => void events.push(`logout ${name}`),
      request: (player) => actions.shift()(player, world),
    }),
  });
  const { zone, act } = fixture(undefined, { characters: { max: 2 }, shared: [lobby], ...options });
  const start = (client, action) => {
    const results = [];
    actions.push(async (...context) => [results.push(await action(...context)), {}][1]);
    return client.startRequest(lobby, {}).then(({ ok, why }) => (ok ? results[0] : why));
  };
  const ask = async (client, action) => [start(client, action), await zone.tick(6)][0];
  const logIn = (account, name = account) => zone.join(name, { account });
  const playing = async (account, name, data = {}) => {
    const client = await logIn(account);
    await ask(client, (player) => player.createCharacter(name, data));
    await ask(client, (player) => player.play(name));
    client.join();
    await zone.tick(2);
    return client;
  };
  return { zone, act, lobby, events, start, ask, logIn, playing };
}

const list = (player) => player.listCharacters().map(({ name, data }) => [name, data.gold]);

test("a login starts with no character, no seat, no data and no chat", async () => {
  const { zone, ask, logIn, events } = lobbyFixture({ expectErrors: true });
  const ada = await logIn("ada");
  ada.chat("hello");
  expect([ada.seat, reasons(ada), events]).toEqual([undefined, Array(2).fill(RefusalReason.NO_CHARACTER), []]);
  expect(await ask(ada, (player) => [player.character, list(player)])).toEqual([undefined, []]);
  expect(await ask(ada, ({ data }) => data)).toBe("threw");
  expect(zone.errors[0].message).toMatch(/none is being played/);
  expect(zone.find({ name: "ada" })).toBeUndefined();
});

test("each character has its own data, name and place, and all share accountData, through a restart", async () => {
  const { zone, act, ask, events, playing, logIn } = lobbyFixture();
  const ada = await playing("ada", "Ann", { gold: 1 });
  await act(ada, (player) => [
    player.teleport({ x: 70, y: 0 }),
    player.data.gold++,
    Object.assign(player.accountData, { gems: 9 }),
  ]);
  expect(await ask(ada, (player) => player.createCharacter("Bea", { gold: 7 }))).toEqual(OK);
  expect(await ask(ada, (player) => player.play("bea"))).toEqual(OK);
  expect([ada.name, ada.seat, ada.data, events]).toEqual([
    "Bea",
    undefined,
    { gold: 7 },
    ["login Ann", "logout Ann", "login Bea"],
  ]);
  ada.join(0);
  await zone.tick(2);
  expect([ada.self.name, ada.self.x]).toEqual(["Bea", 0]);

  await zone.restart();
  const again = await logIn("ada");
  expect(await ask(again, (player) => [list(player), { ...player.accountData }])).toEqual([
    [
      ["Ann", 2],
      ["Bea", 7],
    ],
    { gems: 9 },
  ]);
  await ask(again, (player) => player.play("Ann"));
  again.join(0);
  await zone.tick(2);
  expect(again.self.x).toBe(70);
});

test("a resume or a crash brings back the same character, and a new login none", async () => {
  const { zone, playing, logIn } = lobbyFixture();
  const ada = await playing("ada", "Ann", { gold: 1 });
  for (const trouble of [() => undefined, () => zone.crash(), () => zone.restart()]) {
    await trouble();
    ada.resume();
    await zone.tick(2);
    expect([ada.name, ada.data]).toEqual(["Ann", { gold: 1 }]);
  }
  const fresh = await logIn("ada");
  await zone.crash();
  fresh.resume();
  await zone.tick(2);
  expect(fresh.received("welcome").map(({ character }) => character)).toEqual([0, 0]);
});

test("a name is one character's, whatever its case, width and invisible characters", async () => {
  const { ask, start, zone, logIn } = lobbyFixture();
  const [ada, bob] = [await logIn("ada"), await logIn("bob")];
  const race = [ada, bob].map((client) => start(client, (player) => player.createCharacter("Ann")));
  await zone.tick(5);
  expect(await Promise.all(race)).toEqual([OK, refused("name taken")]);
  const create = (client, name) => ask(client, (player) => player.createCharacter(name));
  for (const name of ["ANN", "Ａｎｎ", "A\u200bnn", " ann "])
    expect(await create(bob, name)).toEqual(refused("name taken"));
  for (const name of ["", "\u200b", "a\nb", "x".repeat(500), 7])
    expect(await create(bob, name)).toEqual(refused("bad name"));
  expect([await create(ada, "Bea"), await create(ada, "Cat")]).toEqual([OK, refused("too many")]);
});

test("a deleted character keeps its name for the stated time, and is then gone", async () => {
  const { zone, ask, playing, logIn } = lobbyFixture({ characters: { max: 1, keepDeletedDays: 2 } });
  const ada = await playing("ada", "Ann");
  const remove = (player) => player.deleteCharacter("Ann");
  expect(await ask(ada, remove)).toEqual(refused("playing"));
  await ask(ada, (player) => player.play(undefined));
  expect([await ask(ada, remove), await ask(ada, remove)]).toEqual([OK, refused("no such character")]);
  expect([await ask(ada, list), await ask(ada, (player) => player.play("Ann"))]).toEqual([
    [],
    refused("no such character"),
  ]);
  for (const outcome of [refused("name taken"), OK]) {
    await zone.restart(DAY_MS);
    expect(await ask(await logIn("bob"), (player) => player.createCharacter("ann"))).toEqual(outcome);
  }
  const { id } = await logIn("ada");
  expect(zone.core.players.find({ id }).lease.document.characters.entries).toEqual([]);
});

describe("changing character", () => {
  test("waits out a hold, keeps the budgets, and lets nothing of the last character reach the next", async () => {
    const { zone, act, ask, start, lobby, playing } = lobbyFixture({
      limits: { chat: { perSecond: 0.001, burst: 1 } },
    });
    const [ada, bob] = [await playing("ada", "Ann", { gold: 1 }), await playing("bob", "Bob")];
    await ask(
      ada,
      (player, world) => [world.group("guild").add(player), player.createCharacter("Bea", { gold: 0 })][1],
    );
    ada.chat("one");
    const ann = await act(ada, (player) => [player.hold(3000), player][1]);
    const outcomes = [start(ada, (player) => player.play("Bea"))];
    await zone.advance(2000);
    outcomes.push(ada.startRequest(lobby, {}));
    expect([bob.objects.has(ann.id), ada.name]).toEqual([true, "Ann"]);
    await zone.advance(1500);
    expect(await Promise.all(outcomes)).toEqual([OK, { ok: false, why: "other_character" }]);
    ada.join();
    await zone.tick(2);
    ada.chat("two");
    await ask(bob, (_, world) => world.group("guild").send(say("secret")));
    ann.data.gold++;
    expect([await ann.post(() => undefined), heard(ada, lobby), bob.objects.has(ann.id)]).toEqual([false, [], false]);
    expect(reasons(ada).at(-1)).toBe(RefusalReason.TOO_FREQUENT);
    expect(await ask(ada, list)).toEqual([
      ["Ann", 2],
      ["Bea", 0],
    ]);
  });

  test("goes on while the link is down, and ends if the player quits", async () => {
    const { zone, act, ask, start, events, playing } = lobbyFixture();
    const ada = await playing("ada", "Ann");
    await ask(ada, (player) => player.createCharacter("Bea"));
    await act(ada, (player) => player.hold(1000));
    const outcome = start(ada, (player) => player.play("Bea"));
    await zone.tick(2);
    ada.drop();
    await zone.advance(2000);
    ada.resume();
    ada.join();
    await zone.tick(2);
    expect([await outcome, ada.self.name]).toEqual([OK, "Bea"]);
    await act(ada, (player) => [player.hold(1000), player.play("Ann")]);
    ada.close();
    await zone.advance(5000);
    expect([events.slice(2), zone.core.players.byId.size]).toEqual([["login Bea", "logout Bea"], 0]);
  });
});

test("a command waits for the next character played, or for the one that it names", async () => {
  const { zone, ask, logIn } = lobbyFixture();
  const ada = await logIn("ada");
  for (const name of ["Ann", "Bea"]) await ask(ada, (player) => player.createCharacter(name, { gold: 0 }));
  const calls = [
    ["ada", 1],
    [{ name: "BEA" }, 10],
    [{ name: "Cat" }, 100],
  ].map(([to, gold]) => zone.call(to, "lobby.pay", gold));
  await zone.tick(2);
  expect((await Promise.all(calls)).map(({ status }) => status)).toEqual(["pending", "pending", "no such character"]);
  for (const [name, gold] of [
    ["Ann", 1],
    ["Bea", 10],
  ]) {
    await ask(ada, (player) => player.play(name));
    ada.join();
    await zone.tick(5);
    expect(ada.data.gold).toBe(gold);
  }
  const found = await zone.locate([{ name: "bea" }, { name: "Ann" }, { name: "Cat" }, "ada"]);
  expect(found.map(({ account, status }) => `${account} ${status}`)).toEqual([
    "ada online",
    "ada offline",
    " offline",
    "ada online",
  ]);
  expect(zone.find({ name: "Bea" }).id).toBe(ada.id);
});

test("when a live game turns them on, each account's data becomes its first character", async () => {
  const { zone, ask, logIn } = lobbyFixture({ characters: undefined });
  for (const [account, gold] of [
    ["ada", 1],
    ["bob", 2],
  ])
    await zone.join("Sam", { account, data: { gold } });
  await zone.restart(0, { characters: { max: 2 }, migrations: [({ gold }) => ({ gold: gold * 10 })] });
  const [ada, bob] = [await logIn("ada", "Sam"), await logIn("bob", "sam")];
  expect([await ask(ada, list), await ask(bob, list)]).toEqual([[["Sam", 10]], [["sam2", 20]]]);
  expect(await ask(ada, ({ accountData }) => Object.assign(accountData, { gems: 1 }).gold)).toBeUndefined();

  await zone.restart(0, { migrations: [() => ({}), ({ gold }) => ({ gold: gold + 1 })] });
  expect(await ask(await logIn("ada"), (player) => [list(player), { ...player.accountData }])).toEqual([
    [["Sam", 11]],
    { gems: 1 },
  ]);
  await zone.restart(0, { characters: undefined });
  await expect(logIn("ada")).rejects.toThrow("WRONG_VERSION");
});

test("a character who has never been played is left empty by a migration", async () => {
  const { zone, ask, logIn } = lobbyFixture();
  const ada = await logIn("ada");
  await ask(ada, (player) => player.createCharacter("Old", { gold: { coins: 3 } }));
  await ask(ada, (player) => player.createCharacter("New"));
  await zone.restart(0, { migrations: [({ gold }) => ({ gold: gold.coins })] });
  expect(await ask(await logIn("ada"), list)).toEqual([
    ["Old", 3],
    ["New", undefined],
  ]);
});

test("a guest plays as before, and a studio's store is refused", async () => {
  const { zone, ask } = lobbyFixture();
  const guest = await zone.join("guest");
  expect([guest.self.name, await ask(guest, (player) => player.createCharacter("Ann"))]).toEqual([
    "guest",
    refused("guest"),
  ]);
  expect(() => lobbyFixture({ store: memoryStore() })).toThrow("characters: they need the built-in database");
});
