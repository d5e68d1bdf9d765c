import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { GAME_LIMITS } from "../../src/game/checks.js";
import { CloseCode, defineShared } from "../../src/index.js";
import { authenticate, memoryStore } from "../accounts/store.js";
import { fixture } from "../support/fixture.js";

/** `ran` fills with each run's arguments, and `calls` with the calls that a player's "account" message makes. */
function shopFixture(options = {}) {
  const [ran, calls] = [[], []];
  const shop = defineShared({
    name: "shop",
    input: StringValueSchema,
    commands: {
      grant({ data }, args) {
        ran.push(args);
        data.gold = (data.gold ?? 0) + args.gold;
        if (args.throws) throw new Error("out of stock");
        return data.gold;
      },
      wave: (_player, args) => void ran.push(args),
      forward(player, { to }, world) {
        player.data.gold = -1;
        calls.push(world.call(to, "shop.grant", { gold: 1 }));
      },
    },
    start: (world) => ({
      message({ data }, { value }) {
        calls.push(world.call(value, "shop.grant", { gold: 1 }));
        data.gold = (data.gold ?? 0) - 1;
        if (value === "throw") throw new Error("changed my mind");
      },
    }),
  });
  const { zone, act, rooms } = fixture({ shared: [shop], authenticate, expectErrors: true, ...options });
  const storage = zone.database.documents;
  const { commit } = storage;
  const control = { down: false, losesAnswers: false, commits: [] };
  storage.commit = async (writes, sent) => {
    if (control.down) throw new Error("down");
    const conflicts = await commit(writes, sent);
    if (conflicts) return conflicts;
    control.commits.push({ writes: writes.map(({ key }) => key), sent: sent.map(({ account }) => account) });
    if (control.losesAnswers) throw new Error("no answer");
  };
  const play = async (account) => {
    const player = await zone.connect(account, account);
    player.join();
    await zone.tick(3);
    return player;
  };
  const gold = (account) => zone.database.allData().get(account)?.gold;
  return { zone, act, rooms, shop, ran, calls, control, play, gold };
}

test("commands wait for a first login, run in order, and an ID that comes again gives the result", async () => {
  const { zone, play, gold } = shopFixture();
  const order = (id, gold) => zone.call("ada", "shop.grant", { gold }, id);
  expect(await Promise.all([order("z", 1), order("a", 10), order("z", 1)])).toMatchObject(
    Array(3).fill({ status: "pending" }),
  );
  await play("ada");
  expect([await order("z", 1), await order("a", 10), await order("a", 99)]).toEqual([
    { id: "z", status: "done", result: 1 },
    { id: "a", status: "done", result: 11 },
    { id: "a", status: "conflict" },
  ]);
  await zone.tick(3);
  expect(gold("ada")).toBe(11);
});

test("a command that throws is undone and reported, and its player and the next command carry on", async () => {
  const { zone, play, gold } = shopFixture();
  const ada = await play("ada");
  const bad = () => zone.call("ada", "shop.grant", { gold: 5, throws: true }, "bad");
  await Promise.all([bad(), zone.call("ada", "shop.grant", { gold: 1 })]);
  await zone.tick(3);
  expect(await bad()).toEqual({ id: "bad", status: "failed", error: "out of stock" });
  expect([gold("ada"), ada.ending, zone.errors.length]).toEqual([1, undefined, 1]);
});

test("a bad call is refused at once, and so is any with nowhere to keep it", async () => {
  const { zone, control } = shopFixture();
  await expect(zone.call("ada", "shop.toString")).rejects.toThrow("no command named shop.toString");
  await expect(zone.call("", "shop.grant")).rejects.toThrow("An account is");
  await expect(zone.call("ada", "shop.grant", {}, "")).rejects.toThrow("ID is");
  await expect(zone.call("ada", "shop.grant", "é".repeat(9000))).rejects.toThrow("commandBytes");
  for (const gold of [() => 1, Symbol("gold"), new URL("https://example.com/")]) {
    await expect(zone.call("ada", "shop.grant", { gold })).rejects.toThrow(TypeError);
  }
  expect(control.commits).toEqual([]);
  await expect(shopFixture({ store: memoryStore() }).zone.call("ada", "shop.grant")).rejects.toThrow("Commands need");
});

test("a command whose receipt is not stored yet is not run again, even by a login that takes over the data", async () => {
  const { zone, play, ran, control, gold } = shopFixture();
  await play("ada");
  await zone.call("ada", "shop.grant", { gold: 1 });
  control.down = true;
  await zone.tick(3);
  zone.core.commands.wake("ada");
  await zone.tick(3);
  const again = await play("ada");
  expect([again.seat?.channel, gold("ada")]).toEqual([0, undefined]);
  control.down = false;
  await zone.advance(10_000);
  expect([ran.length, gold("ada")]).toEqual([1, 1]);
});

test("a receipt is stored even if its command changed no data", async () => {
  const { zone, play, ran } = shopFixture();
  await zone.call("ada", "shop.wave");
  await play("ada");
  await play("ada");
  expect(ran).toHaveLength(1);
});

test("a command whose save is refused as stale runs on the data of the next login", async () => {
  const { zone, play, gold } = shopFixture();
  const ada = await play("ada");
  await zone.database.documents.load({ kind: "account", key: "ada" });
  await zone.call("ada", "shop.grant", { gold: 1 });
  await zone.tick(3);
  expect([ada.ending, gold("ada")]).toEqual([CloseCode.REPLACED, undefined]);
  await play("ada");
  expect(gold("ada")).toBe(1);
});

test("mail is stored in one transaction with its sender, and once even if that is repeated", async () => {
  const { zone, shop, play, control, gold } = shopFixture();
  const ada = await play("ada");
  control.losesAnswers = true;
  ada.sendTo(shop, { value: "bob" });
  await zone.advance(1000);
  control.losesAnswers = false;
  expect(control.commits.slice(0, 2)).toEqual(Array(2).fill({ writes: ["ada"], sent: ["bob"] }));
  await zone.advance(2000);
  await play("bob");
  expect([gold("ada"), gold("bob")]).toEqual([-1, 1]);
});

test("what a command sends is stored with its receipt", async () => {
  const { zone, play, control } = shopFixture();
  await zone.call("ada", "shop.forward", { to: "bob" });
  await play("ada");
  expect(control.commits.at(-1)).toEqual({ writes: ["ada"], sent: ["bob"] });
});

test("what a `login` hook sends is stored with the data that it changed", async () => {
  const referrals = defineShared({
    name: "referrals",
    commands: { thank() {} },
    start: (world) => ({
      login({ data }) {
        data.thanked = true;
        void world.call("bob", "referrals.thank");
      },
    }),
  });
  const { zone, control } = shopFixture({ shared: [referrals] });
  await zone.connect("Ada", "ada");
  expect(control.commits).toEqual([{ writes: ["ada"], sent: ["bob"] }]);
});

test("mail is dropped if its hook throws, or its sender's save is rolled back", async () => {
  const { zone, shop, play, calls } = shopFixture();
  const [ada, eve] = [await play("ada"), await play("eve")];
  eve.sendTo(shop, { value: "throw" });
  await zone.tick(3);
  await zone.database.documents.load({ kind: "account", key: "ada" });
  ada.sendTo(shop, { value: "bob" });
  await zone.tick(3);
  expect(await Promise.all(calls)).toMatchObject([{ status: "dropped" }, { status: "dropped" }]);
  expect(await zone.database.documents.commands.withPending(["throw", "bob"])).toEqual([]);
});

test("a room can send a command when it has no players left", async () => {
  const { zone, play, rooms, gold } = shopFixture();
  const ada = await play("ada");
  const room = rooms.get(0);
  ada.close();
  await zone.tick(3);
  expect(await room.call("bob", "shop.grant", { gold: 3 })).toMatchObject({ status: "pending" });
  await play("bob");
  expect(gold("bob")).toBe(3);
});

test("a purchase goes ahead of any amount of mail, which all arrives", async () => {
  const { zone, act, play, ran, gold } = shopFixture();
  await play("eve");
  await act((room) => Array.from({ length: 2000 }, () => room.call("ada", "shop.grant", { gold: 1 })));
  await zone.call("ada", "shop.grant", { gold: 10_000 });
  await play("ada");
  await zone.tick(25);
  expect([ran[0], gold("ada")]).toEqual([{ gold: 10_000 }, 12_000]);
});

test("while the database is down, mail is refused past its limit, and purchases are still taken", async () => {
  const { zone, play, rooms, control } = shopFixture();
  await play("eve");
  control.down = true;
  const letter = "x".repeat(15_000);
  const flood = () => {
    for (let bytes = 0; bytes < GAME_LIMITS.unstoredCommandBytes; bytes += letter.length) {
      rooms.get(0).call("ada", "shop.wave", letter);
    }
  };
  expect(flood).toThrow("unstoredCommandBytes");
  const purchase = zone.call("ada", "shop.wave", letter);
  await zone.tick();
  control.down = false;
  await zone.advance(2000);
  expect(await purchase).toMatchObject({ status: "pending" });
});

test("a command that this node does not know stays pending, and holds up no other", async () => {
  const { zone, play, gold } = shopFixture();
  const newer = Array.from({ length: 150 }, (_, id) => ({
    account: "ada",
    id: `${id}`,
    name: "pets.hatch",
    args: "{}",
  }));
  await zone.database.documents.commit([], newer);
  await zone.call("ada", "shop.grant", { gold: 1 });
  await play("ada");
  expect([gold("ada"), await zone.core.commands.state("ada", "0")]).toEqual([1, { id: "0", status: "pending" }]);
});

test("a studio's store with `commands` is given them, and their receipts, in its `commit`", async () => {
  const [pending, commits] = [[], []];
  const store = {
    load: async () => ({ data: {}, fence: 1 }),
    async commit(writes, sent) {
      pending.push(...sent);
      commits.push(...writes);
    },
    commands: { pending: async () => pending.splice(0) },
  };
  const { zone, play } = shopFixture({ store });
  const { id } = await zone.call("ada", "shop.grant", { gold: 2 });
  await play("ada");
  expect(commits).toMatchObject([{ data: { gold: 2 }, receipts: [{ id, outcome: '{"status":"done","result":2}' }] }]);
});

test("arguments and a result arrive as `player.data` would keep them", async () => {
  const echo = defineShared({ name: "post", commands: { echo: (_player, args) => args } });
  const { zone, play } = shopFixture({ shared: [echo] });
  const args = { sent: new Date(5), seal: Uint8Array.of(1), gold: 7n, items: new Map([["gem", Number.NaN]]) };
  await zone.call("ada", "post.echo", args, "letter");
  await play("ada");
  expect(await zone.call("ada", "post.echo", args, "letter")).toEqual({ id: "letter", status: "done", result: args });
});

describe("mail whose command throws", () => {
  /** Ada has mailed Bob a gem. `broken` names the commands that throw. */
  async function mailed(onFailure, ...broken) {
    const give = (name) => (player, args, world) => {
      if (name === "sendBack") void world.call(args.from, "mail.refund");
      else player.data.gems = (player.data.gems ?? 0) + 1;
      if (broken.includes(name)) throw new Error(`${name} is broken`);
    };
    const commands = Object.fromEntries(["deliver", "sendBack", "refund"].map((name) => [name, give(name)]));
    const { zone, play } = shopFixture({ shared: [defineShared({ name: "mail", commands, onFailure })] });
    await zone.call("bob", "mail.deliver", { from: "ada" }, "gem");
    const settle = async () => {
      for (const account of ["bob", "ada"]) await play(account);
      await zone.restart();
      const gems = await Promise.all(["ada", "bob"].map(async (account) => (await zone.savedData(account)).gems ?? 0));
      return [(await zone.core.commands.state("bob", "gem")).status, ...gems];
    };
    return { zone, play, broken, settle };
  }

  test.each([[{}], [{ deliver: "sendBack" }]])(
    "is kept, and counts once when it is run again: %o",
    async (onFailure) => {
      const { zone, broken, settle } = await mailed(onFailure, "deliver", "sendBack");
      expect(await settle()).toEqual(["failed", 0, 0]);
      broken.length = 0;
      expect([await zone.core.commands.retry("bob", "gem"), await zone.core.commands.retry("bob", "gem")]).toEqual([
        true,
        false,
      ]);
      expect(await settle()).toEqual(["done", 0, 1]);
    },
  );

  test("returns once if the game names a command for that, whenever the server crashes, and cannot then be run again", async () => {
    for (let ticks = 0; ticks < 4; ticks++) {
      const { zone, settle } = await mailed({ deliver: "sendBack" }, "deliver");
      (await zone.connect("bob", "bob")).join();
      await zone.tick(ticks);
      await zone.crash();
      expect([await settle(), await zone.core.commands.retry("bob", "gem")]).toEqual([["returned", 1, 0], false]);
    }
  });

  test("cannot name a command that is not there", async () => {
    await expect(mailed({ deliver: "bounce" })).rejects.toThrow("onFailure names bounce");
  });
});
