import { deepStrictEqual } from "node:assert";
import { expect, onTestFinished, test } from "vitest";
import { SqlDatabase } from "../../src/database/sql-database.js";
import { TRAIL_LIFE_MS } from "../../src/database/trail-storage.js";
import { decodeValue, encodeValue } from "../../src/persistence/codec.js";
import { WHOLE } from "../../src/persistence/storage.js";
import { everything, ODD_NAME, PLACE } from "./values.js";

/** An open database, closed when the test ends. */
export async function openSql(location) {
  const database = new SqlDatabase(location);
  onTestFinished(() => database.close());
  await database.open(true);
  return database;
}

const encode = (value) => encodeValue(value, expect.unreachable);

/** A part for each field. Data that refers to itself is one part. */
export const partsOf = (data) =>
  new Map(
    data.self
      ? [[WHOLE, encode(data)]]
      : Object.keys(data).map((key) => [JSON.stringify(key), encode({ [key]: data[key] })]),
  );

export const load = ({ documents }, key, kind = "account") => documents.load({ kind, key });

/** Loads an account, and gives its data. */
export async function loadData(database, account) {
  const parts = [...(await load(database, account)).parts.values()].map(decodeValue);
  return parts.length === 1 ? parts[0] : Object.assign({}, ...parts);
}

/** A whole write of an account that has been loaded once, unless `more` says otherwise. */
export function write(key, data, more = {}) {
  const changes = more.changes ?? partsOf(data);
  return {
    kind: "account",
    key,
    fence: 1,
    base: undefined,
    revision: 1,
    changes,
    parts: changes,
    receipts: [],
    ...more,
  };
}

export const commit = ({ documents }, ...writes) => documents.commit(writes, []);

export async function store(database, account, data, place = undefined) {
  const { fence, revision } = await load(database, account);
  expect(await commit(database, write(account, data, { fence, revision: revision + 1, place }))).toBeUndefined();
  return fence;
}

export const command = (account, id, more) => ({
  account,
  id,
  name: "a.b",
  args: "1",
  isMail: false,
  hasMadeUpId: false,
  ...more,
});

/** What every database must do. `create()` makes an empty one, and returns a function that connects a node to it. */
export function databaseSuite(create) {
  const connectOne = async () => (await create())();

  test("data and names come back as they went in, on another node", async () => {
    const connect = await create();
    const [first, second] = await Promise.all([connect(), connect()]);
    await store(first, ODD_NAME, everything(), PLACE);
    deepStrictEqual(await loadData(second, ODD_NAME), everything());
    expect((await load(second, ODD_NAME)).place).toEqual(PLACE);
    const empty = { parts: new Map(), fence: 1, revision: 0 };
    for (const lookalike of [ODD_NAME.toWellFormed(), ODD_NAME.toLowerCase(), "Ad"]) {
      expect(await load(second, lookalike)).toEqual(empty);
    }
    expect(await load(second, ODD_NAME, "level")).toEqual(empty);
  });

  test.each(["account", "level"])("a write to one %s changes only its parts, which keep their order", async (kind) => {
    const database = await connectOne();
    const [long, large] = [Array.from({ length: 3000 }, (_, index) => index ** 3).join(), "x".repeat(9000)];
    const { fence } = await load(database, "ada", kind);
    const change = (base, entries, more) =>
      commit(database, write("ada", {}, { kind, fence, base, revision: base + 1, changes: new Map(entries), ...more }));
    await change(0, Object.entries({ z: "1", a: "2", gone: "3", [long]: large, [ODD_NAME]: '4,"meta":{', b: "" }));
    await change(1, [], { place: PLACE });
    await change(2, Object.entries({ last: "5", [long]: "6", z: large, a: undefined, gone: undefined }));
    await change(3, [["a", "7"]]);
    const { parts, ...rest } = await load(database, "ada", kind);
    expect([...parts]).toEqual(
      Object.entries({ z: large, [long]: "6", [ODD_NAME]: '4,"meta":{', b: "", last: "5", a: "7" }),
    );
    expect(rest).toEqual({ fence: fence + 1, revision: 4, place: PLACE });
    expect(await change(4, [])).toEqual(["stale"]);
  });

  test("an account's parts are read as the text of its whole value", async () => {
    const database = await connectOne();
    const { self, held, bag, ...fields } = everything();
    const traps = { meta: { a: 1, meta: { values: new Set([1]) } }, "é🐉": new Date(0), note: ',"meta":{"v":1}}' };
    for (const data of [{}, { gold: 1 }, { b: 1, a: [] }, { ...fields, bag, ...traps }, everything()]) {
      await store(database, "ada", data);
      expect((await database.accounts.read("ada")).data).toBe(encode(data));
    }
    const changes = new Map([[`"empty"`, encode({})], ["version", "3"], ...partsOf({ gold: 1n })]);
    await commit(database, write("bob", {}, { changes }));
    expect((await database.accounts.read("bob")).data).toBe(encode({ gold: 1n }));
  });

  test("a partial write lands only on its own base, and a whole one never on a later write", async () => {
    const database = await connectOne();
    await store(database, "ada", { gold: 1, gone: 1 });
    const save = (gold, more) => commit(database, write("ada", { gold }, more));
    expect(await save(2, { base: 2, revision: 3 })).toEqual(["other base"]);
    expect(await save(2, { base: 0, revision: 3 })).toEqual(["other base"]);
    expect([await save(3, { revision: 4 }), await save(3, { revision: 4 })]).toEqual([undefined, undefined]);
    expect(await save(2, { revision: 3 })).toEqual(["other base"]);
    const together = [save(4, { base: 4, revision: 5 }), save(5, { base: 4, revision: 6 })];
    expect(await Promise.all(together)).toEqual([undefined, ["other base"]]);
    expect(await loadData(database, "ada")).toEqual({ gold: 4 });
    expect(await save(6, { fence: 9, revision: 1 })).toBeUndefined();
  });

  test("a database that has lost a load or a whole document takes the holder's write, and its fence", async () => {
    const database = await connectOne();
    await store(database, "ada", { gold: 1 });
    expect(await commit(database, write("ada", { gems: 1 }, { fence: 5, base: 1, revision: 2 }))).toBeUndefined();
    expect(await commit(database, write("bob", { gold: 1 }, { base: 3, revision: 4 }))).toEqual(["other base"]);
    expect(await database.accounts.read("bob")).toBeUndefined();
    const lost = [write("bob", { gold: 2 }, { fence: 7, revision: 5 }), write("cy", { gold: 3 }, { base: 0 })];
    expect(await commit(database, ...lost)).toBeUndefined();
    const loaded = await Promise.all(["ada", "bob", "cy"].map((account) => load(database, account)));
    expect(loaded).toEqual([
      { parts: partsOf({ gold: 1, gems: 1 }), fence: 6, revision: 2 },
      { parts: partsOf({ gold: 2 }), fence: 8, revision: 5 },
      { parts: partsOf({ gold: 3 }), fence: 2, revision: 1 },
    ]);
  });

  test("a stale fence fails the whole of its own commit, and none of those beside it", async () => {
    const database = await connectOne();
    const names = Array.from({ length: 200 }, (_, index) => `player ${index}`);
    await Promise.all([...names, "player 7"].map((name) => load(database, name)));
    const rooms = Array.from({ length: 40 }, (_, room) => names.slice(5 * room, 5 * room + 5));
    const save = (room) => commit(database, ...room.map((name) => write(name, { name }, { place: PLACE })));
    const outcomes = await Promise.all(rooms.map(save));
    expect(outcomes.filter(Boolean)).toEqual([[undefined, undefined, "stale", undefined, undefined]]);
    const stored = await Promise.all(names.map((name) => database.accounts.read(name)));
    expect(names.filter((name, index) => !stored[index].data.includes(name))).toEqual(rooms[1]);
    expect(names.filter((_, index) => !stored[index].place)).toEqual(rooms[1]);
  });

  test("a commit that races another node's load is either in that load or refused", async () => {
    const connect = await create();
    const [writer, reader] = await Promise.all([connect(), connect()]);
    for (let round = 1; round <= 10; round++) {
      const { fence } = await load(writer, "ada");
      const saving = commit(writer, write("ada", { round }, { fence, revision: round }));
      const [conflicts, data] = await Promise.all([saving, loadData(reader, "ada")]);
      expect(conflicts).toEqual(data.round === round ? undefined : ["stale"]);
    }
  });

  test("reading an account leaves its fence alone, and replacing or erasing it makes every earlier fence stale", async () => {
    const database = await connectOne();
    const { accounts } = database;
    const save = (fence) => commit(database, write("ada", { gold: 9 }, { fence, revision: 9 }));
    const first = await store(database, "ada", { gold: 1 }, PLACE);
    await accounts.read("ada");
    expect(await save(first)).toBeUndefined();
    const data = encode({ gold: 2n });
    await accounts.replace("ada", { data, version: 0 });
    expect(await save(first)).toEqual(["stale"]);
    const restored = await load(database, "ada");
    expect([restored.parts, restored.place]).toEqual([new Map([[WHOLE, data]]), undefined]);
    await accounts.replace("ada", undefined);
    expect(await save(restored.fence)).toEqual(["stale"]);
    expect(await accounts.read("ada")).toBeUndefined();
    const reborn = await load(database, "ada");
    expect([reborn.parts.size, reborn.fence > restored.fence]).toEqual([0, true]);
    expect(await commit(database, write("lair", { a: 1 }, { kind: "level", fence: 0, base: 0 }))).toBeUndefined();
  });

  test("a command is stored once and in order, and only along with the rest of its commit", async () => {
    const database = await connectOne();
    const { documents, accounts } = database;
    const { commands } = documents;
    const account = ODD_NAME;
    const to = (id, more) => command(account, id, more);
    const pending = async (limit = 9) =>
      (await commands.pending({ account, names: ["x.y", "a.b"], limit })).map(({ id }) => id);
    await documents.commit([], [to("mail", { isMail: true }), to("z"), to("z", { args: "2" })]);
    await documents.commit([], [to("new", { name: "c.d" }), to(ODD_NAME), to("z", { args: "3" })]);
    expect(await Promise.all([pending(), pending(1)])).toEqual([["z", ODD_NAME, "mail"], ["z"]]);

    const { fence } = await load(database, account);
    const ran = (fence) => [write(account, {}, { fence, receipts: [{ id: "z", outcome: "{}" }] })];
    expect(await documents.commit(ran(fence - 1), [to("lost")])).toEqual(["stale"]);
    expect(await pending()).toEqual(["z", ODD_NAME, "mail"]);
    await documents.commit(ran(fence), [to("z")]);
    expect(await pending()).toEqual([ODD_NAME, "mail"]);
    expect(await commands.read(account, "z")).toEqual({ name: "a.b", args: "1", outcome: "{}" });
    expect(await commands.withPending(["bob", account])).toEqual([account]);
    await accounts.replace(account, undefined);
    expect([await commands.read(account, "z"), await pending()]).toEqual([undefined, []]);
  });

  test("an export has an account's version, commands and receipts, and a restore brings all of them back", async () => {
    const { documents, accounts } = await connectOne();
    const account = ODD_NAME;
    const send = (...ids) =>
      documents.commit(
        [],
        ids.map((id) => command(account, id, { isMail: id === "gift" })),
      );
    const run = async (id, data) => {
      const { fence, revision } = await load({ documents }, account);
      const changes = new Map([...partsOf(data), ["version", "2"]]);
      const more = { fence, revision: revision + 1, changes, receipts: [{ id, outcome: '{"status":"done"}' }] };
      expect(await commit({ documents }, write(account, data, more))).toBeUndefined();
    };
    const pending = async () =>
      (await documents.commands.pending({ account, names: ["a.b"], limit: 9 })).map(({ id }) => id);
    await send("paid", "gift", ODD_NAME, "b", "a");
    await run("paid", { gems: 1n });
    const exported = await accounts.read(account);
    expect(exported).toMatchObject({ data: encode({ gems: 1n }), version: 2, commands: { length: 5 } });

    await accounts.replace(account, undefined);
    expect(await pending()).toEqual([]);
    await accounts.replace(account, exported);
    await send("paid");
    expect(await accounts.read(account)).toEqual(exported);
    expect(await pending()).toEqual([ODD_NAME, "b", "a", "gift"]);

    // A restore takes away what has been paid since, so those commands must run again.
    await send("later");
    await run("later", { gems: 2n });
    await run("b", { gems: 3n });
    await accounts.replace(account, exported);
    expect(await pending()).toEqual([ODD_NAME, "b", "a", "later", "gift"]);
    expect((await accounts.read(account)).data).toBe(exported.data);
  });

  test("a failed command is listed, and only one retry makes it pending again", async () => {
    const { documents } = await connectOne();
    const { commands } = documents;
    const outcome = '{"status":"failed","error":"no"}';
    const receipts = [
      { id: ODD_NAME, outcome },
      { id: "done", outcome: '{"status":"done"}' },
    ];
    const accounts = [ODD_NAME, "bob"];
    const sent = accounts.flatMap((name) => [ODD_NAME, "done", "later"].map((id) => command(name, id, { name })));
    await documents.commit([], sent);
    await commit({ documents }, ...accounts.map((account) => write(account, {}, { receipts })));
    const [odd, bobs] = accounts.map((account) => ({ account, id: ODD_NAME, name: account, args: "1", outcome }));
    const queries = [{}, { limit: 1 }, { account: ODD_NAME }, { name: "bob" }, { account: "bob", name: ODD_NAME }];
    const lists = await Promise.all(queries.map((query) => commands.failed({ limit: 9, ...query })));
    expect(lists).toEqual([[odd, bobs], [odd], [odd], [bobs], []]);
    const retries = [ODD_NAME, ODD_NAME, "done", "later", "none"].map((id) => commands.retry("bob", id));
    expect(await Promise.all(retries)).toEqual([true, false, false, false, false]);
    expect(await commands.failed({ limit: 9 })).toEqual([odd]);
    expect(await commands.pending({ account: "bob", names: ["bob"], limit: 1 })).toMatchObject([{ id: ODD_NAME }]);
  });

  test("an account's last save has a time, which a load leaves alone", async () => {
    const { documents, accounts } = await connectOne();
    const id = { kind: "account", key: ODD_NAME };
    const times = [await accounts.savedMs(ODD_NAME)];
    const { fence } = await documents.load(id);
    times.push(await accounts.savedMs(ODD_NAME));
    await documents.commit([{ ...id, fence, base: 0, revision: 2e12, changes: new Map(), receipts: [] }], []);
    await documents.load(id);
    expect([...times, await accounts.savedMs(ODD_NAME)]).toEqual([undefined, 0, 2e12]);
  });

  test("a ban is found and listed until it ends, is replaced or is lifted", async () => {
    const { bans } = await connectOne();
    const [odd, zed] = [
      { account: ODD_NAME, reason: ODD_NAME },
      { account: "zed", reason: "again", untilMs: 2e12 },
    ];
    for (const ban of [odd, { account: "zed", reason: "first" }, zed]) await bans.put(ban, 0);
    const among = (nowMs) => bans.among(["bob", "zed", ODD_NAME], nowMs);
    expect(await Promise.all([among(2e12 - 1), among(2e12)])).toEqual([["zed", ODD_NAME], [ODD_NAME]]);
    const found = [bans.find(ODD_NAME, 0), bans.find("zed", 0), bans.find("zed", 2e12), bans.find("Zed", 0)];
    expect(await Promise.all(found)).toEqual([odd, zed, undefined, undefined]);
    const pages = [bans.list("", 1, 0), bans.list(ODD_NAME, 9, 0), bans.list("", 9, 2e12)];
    expect(await Promise.all(pages)).toEqual([[odd], [zed], [odd]]);
    expect([await bans.lift(ODD_NAME, 0), await bans.lift(ODD_NAME, 0), await among(0)]).toEqual([
      true,
      false,
      ["zed"],
    ]);
  });

  test("a trail keeps its newest entries once each, until they are old or the account is erased", async () => {
    const { trails, accounts } = await connectOne();
    const [account, nowMs] = [ODD_NAME, 2e12];
    const entry = (sequence) => ({
      account,
      atMs: nowMs + (sequence >> 2),
      sequence,
      node: "",
      kind: "a",
      detail: ODD_NAME,
    });
    const entries = Array.from({ length: 300 }, (_, sequence) => entry(sequence));
    const bobs = { ...entry(0), account: "bob" };
    for (const batch of [[bobs, ...entries], entries.slice(-9)]) await trails.add(batch, nowMs);
    expect(await trails.read(account, nowMs)).toEqual(entries.slice(100).reverse());
    await accounts.replace(account, undefined);
    expect([await trails.read(account, nowMs), await trails.read("bob", nowMs)]).toEqual([[], [bobs]]);
    expect(await trails.read("bob", nowMs + TRAIL_LIFE_MS)).toEqual([]);
  });

  test("one node's mark is seen by another", async () => {
    const connect = await create();
    const [first, second] = await Promise.all([connect(), connect()]);
    await first.marks.add("mine");
    expect([await second.marks.has("mine"), await second.marks.has("other")]).toEqual([true, false]);
  });
}
