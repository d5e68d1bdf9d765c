import { describe, expect, test } from "vitest";
import { defineShared } from "../../src/index.js";
import { authenticate, delay, levelStore, memoryStore, outage } from "../accounts/store.js";
import { fixture } from "../game/fixture.js";

/** A level with a bank of one coin, on a store whose level saves the test can delay or fail. */
async function bank(options = {}) {
  const levels = levelStore();
  const store = Object.assign(memoryStore(), {
    levelSaves: 0,
    beforeLevel: () => undefined,
    loadLevel: levels.loadLevel,
    async saveLevel(...call) {
      store.levelSaves++;
      await store.beforeLevel();
      await levels.saveLevel(...call);
    },
  });
  const level = {
    initial: { coins: 1, ledger: "" },
    handle({ state }, amount) {
      if (state.coins + amount < 0) return false;
      state.coins += amount;
      return true;
    },
  };
  const { zone, act } = fixture(undefined, { rules: { level }, store, authenticate, ...options });
  const ada = await zone.join("ada", { account: "ada" });
  const pay = (player) => [Object.assign(player.data, { coins: 1 }), player.save()];
  const withdraw = (player, _room, view) => view.ask(-1, (taken) => taken && player.post(pay));
  const total = () => zone.levelState().coins + (store.rows.get("ada")?.coins ?? 0);
  return { zone, act, store, ada, withdraw, total };
}

describe("whenever the server crashes, a coin is not doubled", () => {
  async function totalsAfter(move) {
    const totals = [];
    for (let crashMs = 0; crashMs <= 1500; crashMs += 100) {
      const kit = await bank();
      await move(kit);
      await kit.zone.advance(crashMs);
      await kit.zone.crash();
      totals.push(kit.total());
    }
    return [Math.max(...totals), totals.at(-1)];
  }

  test("if an answer pays it out", async () => {
    const totals = await totalsAfter(({ zone, act, store, ada, withdraw }) => {
      store.beforeLevel = () => delay(zone.clock, 400);
      return act(ada, withdraw);
    });
    expect(totals).toEqual([1, 1]);
  });

  test("if it is paid in once its owner is saved without it", async () => {
    const totals = await totalsAfter(async ({ zone, act, ada, withdraw }) => {
      await act(ada, withdraw);
      await zone.advance(5000);
      await act(ada, (player, _room, view) => {
        player.data.coins = 0;
        player.save().then((saved) => saved && view.send(1));
      });
    });
    expect(totals).toEqual([1, 1]);
  });
});

test("questions share saves, and one that changes nothing needs none", async () => {
  const { zone, act, store, ada } = await bank();
  const answers = [];
  const [room, view] = await act(ada, (_player, ...context) => context);
  store.beforeLevel = () => delay(zone.clock, 100);
  const ask = (amount) => view.ask(amount, (answer) => answers.push(answer));
  for (let tick = 0; tick < 20; tick++) {
    room.post(() => Array(10).fill(1).forEach(ask));
    await zone.advance(50);
  }
  await zone.advance(300);
  expect(answers).toEqual(Array(200).fill(true));
  const { levelSaves } = store;
  expect(levelSaves).toBeLessThanOrEqual(12);
  await act(ada, () => ask(-1000));
  expect(answers.at(-1)).toBe(false);
  await zone.advance(2000);
  expect(store.levelSaves).toBe(levelSaves);
});

test.each([
  ["fail", outage],
  ["never end", () => new Promise(() => undefined)],
])("while a level's saves %s, no answer goes out, and each does once they work", async (_, fault) => {
  const { zone, act, store, ada } = await bank({ expectErrors: true });
  const answers = [];
  const ask = () => act(ada, (_player, _room, view) => view.ask(1, (answer) => answers.push(answer)));
  store.beforeLevel = fault;
  await ask();
  await zone.advance(100_000);
  await ask();
  expect(answers).toEqual([]);
  store.beforeLevel = () => undefined;
  await zone.advance(40_000);
  await zone.crash();
  expect([answers, zone.levelState().coins]).toEqual([[true, true], 3]);
});

test("a level's save that was given up cannot land on a later one", async () => {
  const { zone, store } = await bank({ expectErrors: true });
  store.beforeLevel = () => delay(zone.clock, 60_000);
  await zone.setLevelState({ coins: 2 });
  await zone.advance(2000);
  store.beforeLevel = () => undefined;
  await zone.setLevelState({ coins: 3 });
  await zone.advance(40_000);
  await zone.setLevelState({ coins: 4 });
  await zone.advance(30_000);
  await zone.crash();
  expect(zone.levelState().coins).toBe(4);
});

test("a level's load that was given up, and lands late, does not end its saves", async () => {
  const { zone, store } = await bank({ expectErrors: true });
  const { loadLevel } = store;
  store.loadLevel = (name) => delay(zone.clock, 60_000).then(() => loadLevel(name));
  await zone.crash();
  store.loadLevel = loadLevel;
  await zone.advance(61_000);
  await zone.setLevelState({ coins: 2 });
  await zone.advance(5000);
  await zone.crash();
  expect(zone.levelState().coins).toBe(2);
});

test("a reward that is sent as a command reaches a player who left before the answer", async () => {
  const shared = [
    defineShared({ name: "loot", commands: { pay: ({ data }) => void Object.assign(data, { coins: 1 }) } }),
  ];
  const level = { initial: { coins: 1 }, handle: ({ state }) => state.coins-- > 0 };
  const { zone, act } = fixture(undefined, { rules: { level }, shared });
  await act(await zone.join("ada", { account: "ada" }), (player, room, view) => {
    view.ask(null, (taken) => taken && room.call("ada", "loot.pay", {}));
    player.kick();
  });
  await zone.crash();
  const again = await zone.join("ada", { account: "ada" });
  await zone.tick(2);
  expect([again.data.coins, zone.levelState().coins]).toEqual([1, 0]);
});
