import { describe, expect, test, vi } from "vitest";
import { GAME_LIMITS } from "../../src/game/checks.js";
import { CloseCode, defineRecords, defineShared } from "../../src/index.js";
import { delay, memoryStore, outage } from "../accounts/store.js";
import { fail, fixture, heard, say } from "../game/fixture.js";
import { startServer } from "../support/server.js";
import { bankFixture, banks, deposit } from "./fixture.js";

const owls = banks.at("Owls");
const refused = (reason) => [{ ok: false, reason }];

test("a player, a record and a command are stored together whenever the server crashes, and before the result", async () => {
  const seen = new Set();
  for (let crashMs = 0; crashMs <= 1000; crashMs += 100) {
    const { zone, act, ada, storage, stored } = await bankFixture();
    storage.before = storage.after = () => delay(zone.clock, 200);
    const outcomes = [];
    await act(ada, (player, room) => {
      const change = (own, bank) => [room.call("bob", "mail.pay", { gold: 0 }, "note"), deposit(own, bank)][1];
      void player.transact([owls], change).then((outcome) => outcomes.push(outcome));
    });
    await zone.advance(crashMs);
    const [state, command] = [await stored(), await zone.core.commands.state("bob", "note")];
    seen.add(JSON.stringify([...state, command?.status, outcomes[0]]));
  }
  expect([...seen].map((each) => JSON.parse(each))).toEqual([
    [5, null, null, null],
    [4, 1, "pending", null],
    [4, 1, "pending", { ok: true, result: 1 }],
  ]);
});

test("a throw undoes the player, the record and the commands, and closes nobody", async () => {
  const { zone, ada, begin, stored } = await bankFixture({ expectErrors: true });
  await begin([owls], deposit);
  const outcomes = await begin([owls], (player, bank) => [deposit(player, bank), fail()]);
  await zone.advance(5000);
  expect([outcomes, await stored(), ada.ending, zone.errors.length]).toEqual([refused("threw"), [4, 1], undefined, 1]);
});

describe("it does not run, and says why, if", () => {
  test.each([
    ["left", ({ zone, ada }) => [ada.close(), zone.advance(2000)][1]],
    ["left", ({ zone, ada }) => [ada.join("cave"), zone.advance(2000)][1]],
    ["timed out", ({ zone }) => zone.advance(20_000), 16_000],
  ])("its player has %s while the record loads", async (reason, meanwhile, loadMs = 1000) => {
    const kit = await bankFixture();
    const change = vi.fn();
    kit.storage.before = (call) => call === "load" && delay(kit.zone.clock, loadMs);
    const outcomes = await kit.begin([owls], change);
    await meanwhile(kit);
    expect([outcomes, change.mock.calls]).toEqual([refused(reason), []]);
  });

  test("the record cannot be loaded", async () => {
    const { storage, begin } = await bankFixture({ expectErrors: true });
    storage.before = outage;
    expect(await begin([owls], fail)).toEqual(refused("unavailable"));
  });

  test("the player is a guest", async () => {
    const { zone, begin } = await bankFixture();
    expect(await begin([owls], fail, await zone.join("guest"))).toEqual(refused("guest"));
  });

  test.each(["", undefined, "x".repeat(257)])("a key is bad", async (key) => {
    const { zone, begin } = await bankFixture();
    expect([await begin([banks.at(key)], fail), await zone.read(banks.at(key))]).toEqual([
      refused("bad key"),
      undefined,
    ]);
  });

  test("its hook is undone", async () => {
    const { act, ada } = await bankFixture({ expectErrors: true });
    const [change, outcomes] = [vi.fn(), []];
    await act(ada, (player) => [outcomes.push(player.transact([owls], change)), fail()]);
    expect([await Promise.all(outcomes), change.mock.calls]).toEqual([refused("undone"), []]);
  });

  test("its player has too many under way", async () => {
    const { act, ada } = await bankFixture();
    const length = GAME_LIMITS.transactionsPerPlayer + 1;
    const all = await act(ada, (player) => Array.from({ length }, () => player.transact([owls], deposit)));
    expect((await Promise.all(all)).slice(-2)).toEqual([{ ok: true, result: length - 1 }, ...refused("busy")]);
  });
});

test("while the database is down it waits, and is then stored once", async () => {
  const { zone, storage, begin, stored } = await bankFixture({ expectErrors: true });
  await begin([owls], deposit);
  storage.after = outage;
  const outcomes = await begin([owls], deposit);
  await zone.advance(60_000);
  expect(outcomes).toEqual([]);
  storage.after = () => undefined;
  await zone.advance(9000);
  expect([outcomes, await stored()]).toEqual([[{ ok: true, result: 2 }], [3, 2]]);
});

describe("when another server has taken the record", () => {
  const take = ({ zone }) => zone.database.rows.get("record:banks:Owls").fence++;

  test.each([
    ["changed", deposit],
    ["only read", (player, bank) => void Object.assign(player.data, { gold: 9 + bank.value.gold })],
  ])("a transaction that %s it is rolled back with its player, and the next loads it again", async (_, change) => {
    const kit = await bankFixture({ expectErrors: true });
    await kit.begin([owls], deposit);
    take(kit);
    expect([await kit.begin([owls], change), kit.ada.ending]).toEqual([refused("rolled back"), CloseCode.SERVER_ERROR]);
    await kit.begin([owls], deposit, await kit.zone.join("ada", { account: "ada" }));
    expect(await kit.stored()).toEqual([3, 2]);
  });

  test("one whose commit threw, but had been stored, is still ok", async () => {
    const kit = await bankFixture({ expectErrors: true });
    await kit.begin([owls], deposit);
    kit.storage.after = () => {
      kit.storage.after = () => undefined;
      take(kit);
      outage();
    };
    const outcomes = await kit.begin([owls], deposit);
    await kit.zone.advance(2000);
    expect([outcomes, await kit.stored()]).toEqual([[{ ok: true, result: 2 }], [3, 2]]);
  });
});

test("a record that is named twice is one handle, and can be created, emptied and deleted", async () => {
  const { zone } = await bankFixture();
  const put = async (value) => {
    const { result } = await zone.transact([owls, owls], (a, b) => Object.assign(a, { value }) === b);
    return [result, await zone.read(owls)];
  };
  const everything = { at: new Date(5), gold: undefined, tags: new Set([1n]) };
  for (const value of [everything, {}, "a name", undefined]) expect(await put(value)).toEqual([true, value]);
});

test("references into a record end with the function, and what moves to a player is theirs", async () => {
  const { zone, act, ada, begin } = await bankFixture();
  await zone.transact([owls], (bank) => Object.assign(bank, { value: { gold: 0, items: [{ hp: 1 }] } }));
  const [{ result: kept }] = await begin([owls], ({ data }, bank) => {
    data.sword = bank.value.items[0];
    return { bank, value: bank.value };
  });
  await act(ada, ({ data }) => [data.sword.hp++, kept.value.gold++]);
  await begin([owls], (_, bank) => void Object.assign(bank.value.items[0], { hp: bank.value.items[0].hp + 10 }));
  await zone.restart();
  expect([await zone.read(owls), (await zone.savedData("ada")).sword]).toEqual([
    { gold: 0, items: [{ hp: 11 }] },
    { hp: 2 },
  ]);
  expect(() => kept.bank.value).toThrow("inside its transaction");
});

test.each([
  ["reads one field", (value) => value.gold],
  ["writes one unread", (value) => Object.assign(value, { leader: 1 })],
  ["deletes one unread", (value) => delete value.roster],
  ["changes an object that two fields share", (value) => value.leader.rank++],
  ["makes two fields share one", (value) => Object.assign(value, { gold: value.motto.length, best: value.motto })],
  ["refers to the whole record", (value) => Object.assign(value.leader, { guild: value })],
  ["spreads it", (value, handle) => Object.assign(handle, { value: { ...value, gold: 2 } })],
])("a function that %s leaves what it would of a plain object", async (_, change) => {
  const { zone } = await bankFixture();
  const make = (leader = { rank: 1 }) => ({ gold: 1, roster: [leader], leader, motto: ["Hoot".repeat(100)] });
  await zone.transact([owls], (bank) => Object.assign(bank, { value: make() }));
  const plain = { value: make() };
  change(plain.value, plain);
  await zone.transact([owls], (bank) => void change(bank.value, bank));
  const stored = await zone.read(owls);
  const sharing = (value) => [
    value.roster?.[0] === value.leader,
    value.best === value.motto,
    value.leader.guild === value,
  ];
  expect([stored, sharing(stored)]).toEqual([plain.value, sharing(plain.value)]);
});

test("only the fields that change are written", async () => {
  const { zone, begin } = await bankFixture();
  await zone.transact([owls], (bank) => Object.assign(bank, { value: { gold: 0, roster: ["ada"] } }));
  const commit = vi.spyOn(zone.database.documents, "commit");
  await begin([owls], (player, bank) => bank.value.roster.includes(player.account) && deposit(player, bank));
  const written = commit.mock.calls.flatMap(([writes]) => writes.flatMap(({ changes }) => [...changes.keys()]));
  expect(written.sort()).toEqual(['"gold"', '"gold"', "index:banks:gold"]);
});

test("a record cannot grow past its limit", async () => {
  const { zone } = await bankFixture({ expectErrors: true });
  const grow = (bank) => Object.assign(bank, { value: { log: "x".repeat(GAME_LIMITS.recordBytes) } });
  expect([await zone.transact([owls], grow)]).toEqual(refused("threw"));
});

test.each([
  ["goes before the next tick, behind the player's earlier messages", (_, player) => player.send(say("first")), true],
  ["waits for the tick that has an earlier broadcast", (room) => room.broadcast(say("first")), false],
  [
    "waits for the tick that shows a new object",
    (room, player) => [room.spawn({ type: 2, name: "chest", position: { x: 1, y: 1 } }), player.send(say("first"))],
    false,
  ],
])("the answer to a transaction %s", async (_, before, isEarly) => {
  const message = (room) => (player) =>
    void player.transact([owls], deposit).then(() => [before(room, player), player.send(say("answer"))]);
  const { zone } = fixture((room) => ({ message: message(room) }), { records: [banks] });
  const ada = await zone.join("ada", { account: "ada", data: { gold: 5 } });
  ada.send({});
  while (ada.data.gold === 5) await zone.advance(1);
  await zone.advance(10);
  expect(heard(ada)).toEqual(isEarly ? ["first", "answer"] : []);
  await zone.tick();
  expect(heard(ada)).toEqual(["first", "answer"]);
});

test("a burst of transactions is stored in several commits, and runs in order", async () => {
  const { zone } = fixture(undefined, { records: [banks] });
  const commit = vi.spyOn(zone.database.documents, "commit");
  const add = (bank) => Object.assign(bank, { value: { gold: (bank.value?.gold ?? 0) + 1 } }).value.gold;
  const burst = Promise.all(Array.from({ length: 300 }, () => zone.core.recordAccess.transact([owls], add)));
  await zone.advance(100);
  expect((await burst).map(({ result }) => result)).toEqual(Array.from({ length: 300 }, (_, at) => at + 1));
  expect(commit.mock.calls.length).toBeGreaterThan(1);
});

test("a record that always has some user is still let go for another node, and then used again", async () => {
  const { zone, ada, storage, begin } = await bankFixture();
  storage.before = (call) => call === "load" && delay(zone.clock, 300);
  const [outcomes, evicted] = [[], vi.fn()];
  for (let round = 0; round < 30; round++) {
    if (round === 10) void zone.core.documents.evict({ kind: "record", key: "banks:Owls" }).then(evicted);
    outcomes.push(await begin([owls, banks.at(`Wrens ${round}`)], deposit, ada));
  }
  expect(evicted.mock.calls).toEqual([[true]]);
  await zone.advance(2000);
  expect(outcomes.map(([{ ok }]) => ok)).toEqual(Array(30).fill(true));
});

test("idle records are let go, and nothing is kept of one that does not exist", async () => {
  const { zone } = fixture(undefined, { records: [banks] });
  await zone.transact([owls, banks.at("Nobody")], (bank) => Object.assign(bank, { value: { gold: 1 } }));
  expect(zone.core.records.held.size).toBe(2);
  await zone.advance(11_000);
  expect([zone.core.records.held.size, zone.timers, [...zone.database.rows.keys()]]).toEqual([
    0,
    0,
    ["record:banks:Owls"],
  ]);
});

test("idle records are let go at once while they are too large together", async () => {
  const { zone } = fixture(undefined, { records: [banks] });
  const value = { log: "x".repeat(GAME_LIMITS.recordBytes - 1000) };
  for (let key = 0; key < 18; key++)
    await zone.transact([banks.at(`${key}`)], (bank) => void Object.assign(bank, { value }));
  await zone.tick();
  expect(zone.core.records.held.size).toBe(16);
});

test("nothing is kept of a record that was deleted just before a stop", async () => {
  const { zone } = fixture(undefined, { records: [banks] });
  for (const value of [{ gold: 1 }, undefined]) await zone.transact([owls], (bank) => Object.assign(bank, { value }));
  await zone.restart();
  expect([...zone.database.rows.keys()]).toEqual([]);
});

test("a whole value can move to a player, another record or a command", async () => {
  const { zone, act, ada, begin } = await bankFixture();
  const value = { gold: 2, gems: [1n], motto: "Hoot".repeat(100) };
  await zone.transact([owls], (bank) => Object.assign(bank, { value }));
  const larks = banks.at("Larks");
  await begin([owls, larks], (_, from, to) => {
    [to.value, from.value] = [from.value, undefined];
  });
  await zone.transact([larks], (bank) => void zone.call("ada", "mail.pay", bank.value));
  await begin([larks], ({ data }, bank) => {
    [data.bank, bank.value] = [bank.value, undefined];
  });
  await act(ada, ({ data }) => data.bank.gold++);
  await zone.restart();
  expect(await zone.savedData("ada")).toEqual({ gold: 7, bank: { ...value, gold: 3 } });
});

test("a shared handler can transact at a login, and at the logout that a stop brings", async () => {
  const count = (bank) => Object.assign(bank, { value: { gold: (bank.value?.gold ?? 0) + 1 } });
  const start = (world) => ({
    login: (player) => void player.transact([owls], (_, bank) => count(bank)),
    logout: () => void world.transact([owls], count),
  });
  const { zone } = await bankFixture({ shared: [defineShared({ name: "roster", start })] });
  await zone.restart();
  expect(await zone.read(owls)).toEqual({ gold: 2 });
});

test("a kind that is not listed, a misspelt rule and a server with no built-in database are refused", async () => {
  const { zone } = await bankFixture();
  expect(() => zone.transact([defineRecords({ name: "lots" }).at("1")], fail)).toThrow("does not list lots");
  expect(() => fixture(undefined, { records: [defineRecords({ name: "lots", indices: {} })] })).toThrow("indices");
  expect(() => fixture(undefined, { records: [banks], store: memoryStore() })).toThrow("built-in database");
  await expect(startServer({ records: [banks], database: "none" })).rejects.toThrow("built-in database");
});
