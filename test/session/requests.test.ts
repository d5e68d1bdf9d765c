import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { defineShared } from "../../src/index.js";
import { testGame } from "../../src/testing/index.js";
import { delay, memoryStore } from "../accounts/store.js";
import { fail, say, TEXT, textGame } from "../game/fixture.js";
import { banks, deposit, mail } from "../records/fixture.js";

const owls = banks.at("Owls");
const text = ({ ok, reply, why }) => (ok ? reply.value : why);

/** Each is a way to write a request that costs one gold. */
const PURCHASES = {
  write: (player) => say(--player.data.gold),
  transaction: (player) => player.transact([owls], deposit).then(() => say(player.data.gold)),
  "transaction that is not returned": (player) => [player.transact([owls], deposit), say(4)][1],
  async "transaction after a read"(player, room) {
    await room.read(owls);
    await player.transact([owls], deposit);
    return say(player.data.gold);
  },
  async "write after a read"({ data }, room) {
    await room.read(owls);
    return say(--data.gold);
  },
  "posted job": (player, room) => new Promise((done) => room.post(() => done(say(--player.data.gold)))),
  command: (_, room) => [room.call("ada", "mail.pay", { gold: -1 }), say(4)][1],
};

/** Ada has 5 gold, which is saved. `slow.ms` delays each commit, before and after it takes effect. */
async function fixture(options = {}, account = "ada") {
  const runs = [];
  const hooks = {
    ...PURCHASES,
    look: (player) => say(player.data.gold),
    throw: (player) => [player.data.gold--, fail()],
    reject: async () => fail(),
    "bad reply": (player) => [player.data.gold--, say("x".repeat(300_000))][1],
    never: () => new Promise(() => undefined),
    kept: (player) => say(player.data.kept.push(1)),
    present: (player) => say(player.present),
  };
  const run = (player, { value }, room) => [runs.push(value), hooks[value](player, room)][1];
  const game = textGame((room) => ({ request: (player, input) => run(player, input, room) }));
  const shop = defineShared({ name: "shop", ...TEXT, start: () => ({ request: run }) });
  const records = options.store ? [] : [banks];
  const zone = testGame(game, { records, shared: [mail, shop], ...options });
  const slow = { ms: 0 };
  const { documents } = zone.database;
  const { commit } = documents;
  documents.commit = async (...args) => {
    const { core } = zone;
    if (slow.ms) await delay(zone.clock, slow.ms);
    if (core !== zone.core) return new Promise(() => undefined);
    const result = await commit(...args);
    if (slow.ms) await delay(zone.clock, slow.ms);
    return result;
  };
  const ada = await zone.join("ada", { account: account || undefined, data: { gold: 5, kept: [] } });
  await zone.advance(6000);
  const start = (value, rules = game) => {
    const outcome = [];
    void ada.startRequest(rules, say(value)).then((replied) => outcome.push(text(replied)));
    return outcome;
  };
  return { zone, ada, game, shop, runs, slow, start };
}

test("a request that changes nothing is answered in the same tick, even while the database is stuck", async () => {
  const { zone, slow, start } = await fixture();
  slow.ms = 60_000;
  const [bought, looked] = [start("write"), start("look")];
  await zone.tick();
  expect([bought, looked]).toEqual([[], ["4"]]);
  await zone.advance(119_000);
  expect(bought).toEqual([]);
  await zone.advance(2000);
  expect(bought).toEqual(["4"]);
});

test("a reply goes as soon as its changes are stored, with no wait for a tick", async () => {
  const { zone, runs, slow, start } = await fixture();
  slow.ms = 5;
  const bought = start("write");
  while (runs.length === 0) await zone.advance(1);
  expect(bought).toEqual([]);
  await zone.advance(10);
  expect(bought).toEqual(["4"]);
});

test.each(Object.keys(PURCHASES))(
  "a %s counts once, and is never told before it is stored, whenever the server crashes",
  async (kind) => {
    const told = new Set();
    for (let crashMs = 0; crashMs <= 600; crashMs += 50) {
      const { zone, ada, slow, start } = await fixture();
      slow.ms = 100;
      const outcome = start(kind);
      await zone.advance(crashMs);
      const wasTold = outcome.length > 0;
      slow.ms = 0;
      await zone.crash(500);
      ada.resume();
      if (wasTold) ada.join();
      await zone.advance(1000);
      expect([crashMs, ada.data.gold, outcome.length]).toEqual([crashMs, 4, 1]);
      told.add(outcome[0]);
    }
    expect([...told].sort()).toEqual(kind.match(/^transaction( after.*)?$/) ? ["4", "ran"] : ["4"]);
  },
);

test("a change to an object that the game made and kept is waited for too", async () => {
  const { zone, ada } = await fixture();
  await ada.request(say("kept"));
  expect((await zone.savedData("ada")).kept).toEqual([1]);
});

test.each(["write", "look", "transaction"])("a %s whose reply is lost with the link is not run again", async (kind) => {
  for (const ticks of [0, 1, 2]) {
    const { zone, ada, runs, slow, start } = await fixture();
    slow.ms = 30;
    const outcome = start(kind);
    if (ticks > 0) await zone.advance(ticks * 50 - 49);
    ada.drop();
    await zone.tick(ticks);
    ada.resume();
    await zone.tick(10);
    expect([runs, outcome]).toEqual([[kind], [kind === "look" ? "5" : "4"]]);
  }
});

test.each([
  ["a guest", {}, ""],
  ["a studio's store", { store: memoryStore() }, "ada"],
])("after a crash, %s can only say that it may have run", async (_, options, account) => {
  const { zone, ada, runs, start } = await fixture(options, account);
  const outcome = start("write");
  await zone.crash(100);
  ada.resume();
  await zone.tick(5);
  expect([outcome, runs]).toEqual([["may_have_run"], []]);
});

test("a later login does not get an earlier one's reply, and old logins are forgotten", async () => {
  const { zone, ada, runs, slow, start } = await fixture();
  slow.ms = 100;
  const outcome = start("write");
  await zone.advance(175);
  slow.ms = 0;
  await zone.crash();
  for (const left of ["3", "2", "1", "0", "-1"]) {
    const again = await zone.join("ada", { account: "ada" });
    expect(text(await again.request(say("write")))).toBe(left);
    await zone.restart();
  }
  ada.resume();
  await zone.tick(5);
  expect([outcome, runs.length]).toEqual([["may_have_run"], 6]);
});

describe("every request ends", () => {
  test.each(["throw", "bad reply", "reject"])("%s: nothing is changed, and the player stays", async (kind) => {
    const { zone, ada } = await fixture({ expectErrors: true });
    const outcome = text(await ada.request(say(kind)));
    expect([outcome, ada.data.gold, ada.ending, zone.errors.length]).toEqual(["threw", 5, undefined, 1]);
  });

  test("a promise that never settles", async () => {
    const { ada } = await fixture();
    expect(text(await ada.request(say("never")))).toBe("ran");
  });

  test("a handler that does not exist, or has no hook", async () => {
    const { ada } = await fixture();
    for (const name of ["nobody", "mail"]) expect(text(await ada.requestTo({ ...TEXT, name }, {}))).toBe("invalid");
  });

  test("with no room, a handler answers and the game does not", async () => {
    const { zone, ada, shop } = await fixture();
    ada.leave();
    await zone.tick(2);
    expect(text(await ada.request(say("look")))).toBe("not_seated");
    expect(text(await ada.requestTo(shop, say("present")))).toBe("false");
    expect(text(await ada.requestTo(shop, say("write")))).toBe("4");
    expect((await zone.savedData("ada")).gold).toBe(4);
  });

  test("too many behind one that is unanswered", async () => {
    const { zone, start } = await fixture();
    start("never");
    const outcomes = Array.from({ length: 1000 }, () => start("look"));
    await zone.tick();
    expect(outcomes.slice(-2)).toEqual([["5"], ["busy"]]);
  });
});

describe("private state", () => {
  const bag = defineShared({
    name: "bag",
    privateState: StringValueSchema,
    start: (world) => ({ login: (player) => world.setPrivateState(player, say("sword")) }),
  });
  const game = textGame(
    () => ({
      request(player, { value }) {
        player.setPrivateState(say(value));
        return value === "throw" ? fail() : {};
      },
    }),
    { privateState: StringValueSchema },
  );
  const states = (player) => [player.privateState?.value, player.privateStateFrom(bag)?.value];
  const start = () =>
    testGame(game, { shared: [bag], otherLevels: [{ type: 2, name: "cave", game }], expectErrors: true });

  test("goes to its player alone, when it changes, and not if its hook is undone", async () => {
    const zone = start();
    const [ada, bob] = [await zone.join("ada"), await zone.join("bob")];
    const before = ada.received("privateState").length;
    for (const value of ["ready", "ready", "throw"]) await ada.request(say(value));
    expect([states(ada), states(bob)]).toEqual([
      ["ready", "sword"],
      [undefined, "sword"],
    ]);
    expect(ada.received("privateState").length - before).toBe(1);
  });

  test("a handler's can be set by a game, or by another handler for a player in no room", async () => {
    const request = (player, { value }) => {
      player.setPrivateStateOf(bag, say(value));
      return value === "throw" ? fail() : {};
    };
    const shop = defineShared({
      name: "shop",
      input: StringValueSchema,
      output: StringValueSchema,
      start: () => ({ request }),
    });
    const zone = testGame(
      textGame(() => ({ request })),
      { shared: [bag, shop], expectErrors: true },
    );
    const ada = await zone.connect("ada");
    await ada.requestTo(shop, say("shield"));
    expect(ada.privateStateFrom(bag).value).toBe("shield");
    ada.join();
    for (const value of ["key", "throw"]) await ada.request(say(value));
    ada.resume();
    await zone.tick(2);
    expect(states(ada)).toEqual([undefined, "key"]);
  });

  test("a handler's needs no room, both come again after a resume, and a game's ends with its room", async () => {
    const zone = start();
    const ada = await zone.connect("ada");
    expect(states(ada)).toEqual([undefined, "sword"]);
    ada.join();
    await ada.request(say("ready"));
    const before = ada.received("privateState").length;
    ada.resume();
    await zone.tick(2);
    expect([states(ada), ada.received("privateState").length - before]).toEqual([["ready", "sword"], 2]);
    ada.join("cave");
    await zone.tick(3);
    ada.resume();
    await zone.tick(2);
    expect([ada.seat.levelType, ...states(ada)]).toEqual([2, undefined, "sword"]);
  });
});
