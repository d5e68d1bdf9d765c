import { describe, expect, test } from "vitest";
import { CloseCode } from "../../src/index.js";
import { heard } from "../game/fixture.js";
import { accountFixture, earn } from "./fixture.js";
import { delay, outage } from "./store.js";

const savesOf = (store) => store.calls.filter((call) => call.startsWith("save")).length;

/** Every way for a player to go. */
const GOODBYES = {
  "closes cleanly": ({ player }) => player.close(),
  "drops for good": ({ player }) => player.drop(),
  "is kicked": ({ zone, player }) => void zone.find({ id: player.id }).post((body) => body.kick()),
  "is replaced": ({ zone }) => zone.connect("ada", "ada"),
  "breaks the protocol": ({ player }) => player.sendBytes(Uint8Array.of(0xff)),
  "leaves and closes": ({ player }) => [player.leave(), player.close()],
  "closes during a switch": async ({ zone, player }) => {
    player.join("cave");
    await zone.advance(0);
    player.close();
  },
};

describe("a player's data is saved", () => {
  test.each(Object.keys(GOODBYES))("after the game's leave hook, when the player %s", async (how) => {
    const { zone, store, story, seated } = accountFixture({ hooks: { leave: earn } });
    await GOODBYES[how]({ zone, player: await seated("ada") });
    await zone.advance(16_000);
    const gold = story.filter((line) => line === "leave ada").length;
    expect([story.at(-1), store.rows.get("ada"), store.overlaps]).toEqual(["leave ada", { gold }, 0]);
  });

  test("when they leave their room and stay connected", async () => {
    const { zone, store, seated } = accountFixture({ hooks: { leave: earn } });
    (await seated("ada")).leave();
    await zone.tick(2);
    expect(store.rows.get("ada")).toEqual({ gold: 1 });
  });

  test("every 4 s while it changes, even through a reference that the game kept, and no more once they have gone", async () => {
    const { zone, act, store, seated } = accountFixture();
    const ada = await seated("ada");
    const bag = await act(ada, ({ data }) => Object.assign(data, { bag: [] }).bag);
    await zone.advance(3700);
    expect(savesOf(store)).toBe(0);
    await zone.advance(60_000);
    expect(savesOf(store)).toBe(1);
    bag.push("sword");
    await zone.advance(4000);
    expect(store.rows.get("ada")).toEqual({ bag: ["sword"] });
    ada.close();
    await zone.advance(200_000);
    expect([savesOf(store), zone.timers]).toEqual([2, 0]);
  });

  test("when the game asks, as it stands when the hook has ended, and the game hears when it is stored", async () => {
    const { zone, act, store, seated } = accountFixture();
    const [ada, answers] = [await seated("ada"), []];
    store.before = () => delay(zone.clock, 1000);
    await act(ada, (player) => {
      player.save().then((saved) => answers.push([saved, store.rows.get("ada")]));
      earn(player);
    });
    await act(ada, earn);
    expect(answers).toEqual([]);
    await zone.advance(1000);
    expect(answers).toEqual([[true, { gold: 1 }]]);
  });

  test("one call at a time: requests during a save share the next, which has their changes", async () => {
    const { zone, act, store, seated } = accountFixture();
    const [ada, stored] = [await seated("ada"), []];
    store.before = () => delay(zone.clock, 5000);
    for (let count = 0; count < 5; count++) {
      await act(ada, (player) => [earn(player), player.save().then(() => stored.push(store.rows.get("ada").gold))]);
    }
    await zone.advance(10_000);
    expect([stored, savesOf(store), store.overlaps]).toEqual([[1, 5, 5, 5, 5], 2, 0]);
  });

  test("without waiting for another room's", async () => {
    const { zone, store, seated } = accountFixture({ hooks: { leave: earn } });
    const players = [await seated("ada"), await seated("bob")];
    players[1].join("cave");
    await zone.advance(5000);
    store.before = (_, account) => account === "ada" && delay(zone.clock, 60_000);
    for (const player of players) player.close();
    await zone.tick(2);
    expect([...store.rows]).toEqual([["bob", { gold: 2 }]]);
  });
});

describe("a failed save", () => {
  test("is reported to the game, counted, and tried again at growing intervals until it is stored", async () => {
    const { zone, act, store, seated } = accountFixture({ expectErrors: true });
    const [ada, times] = [await seated("ada"), []];
    store.before = () => times.push(zone.clock.now()) < 8 && outage();
    expect(await (await act(ada, (player) => [earn(player), player.save()]))[1]).toBe(false);
    ada.close();
    await zone.advance(60_000);
    expect(times.slice(1).map((time, index) => time - times[index])).toEqual([500, 1000, 2000, 4000, 8000, 8000, 8000]);
    expect([store.rows.get("ada"), zone.metric("saves:failed"), zone.timers]).toEqual([{ gold: 1 }, 7, 0]);
  });

  test("is not tried again if its fence is stale: the player is closed, and the newer data stands", async () => {
    const { zone, act, store, seated } = accountFixture({ expectErrors: true, hooks: { leave: earn } });
    const ada = await seated("ada");
    await store.overwrite("ada", { gold: 50 });
    expect(await act(ada, (player) => [earn(player), player.save()][1])).toBe(false);
    await zone.advance(60_000);
    expect([ada.ending, savesOf(store), zone.metric("saves:stale")]).toEqual([CloseCode.REPLACED, 2, 1]);
    expect(heard(await seated("ada"))).toEqual(["50"]);
  });
});

describe("a call that the store does not answer", () => {
  const never = () => new Promise(() => undefined);

  /** Ada has earned a coin, and its save is held up by `stall`. Later calls work. */
  async function stalled(stall) {
    const kit = accountFixture({ expectErrors: true });
    const { zone, act, store } = kit;
    const ada = await kit.seated("ada");
    store.before = () => stall(zone);
    const [, saved] = await act(ada, (player) => [earn(player), player.save()]);
    store.before = () => undefined;
    return { ...kit, ada, saved };
  }

  test("counts as a failed save, which is tried again, so that the account can log in", async () => {
    const { zone, ada, saved, seated } = await stalled(never);
    ada.close();
    await zone.advance(31_000);
    expect([zone.metric("saves:failed"), zone.timers]).toEqual([1, 0]);
    expect([await saved, heard(await seated("ada"))]).toEqual([false, ["1"]]);
  });

  test("cannot land on a later save", async () => {
    const { zone, act, store, ada } = await stalled(({ clock }) => delay(clock, 60_000));
    await zone.advance(35_000);
    await act(ada, earn);
    await zone.advance(5000);
    expect(store.rows.get("ada")).toEqual({ gold: 2 });
    await zone.advance(60_000);
    expect([store.rows.get("ada"), ada.ending]).toEqual([{ gold: 2 }, undefined]);
  });

  test("does not take the account back from a server that has loaded it since", async () => {
    const { zone, store, ada } = await stalled(never);
    await store.overwrite("ada", { gold: 50 });
    await zone.advance(35_000);
    expect([store.rows.get("ada"), store.fences.get("ada"), ada.ending]).toEqual([{ gold: 50 }, 2, CloseCode.REPLACED]);
  });

  test("fails only that login, if it is a load", async () => {
    const { zone, store, seated } = accountFixture({ expectErrors: true });
    store.before = never;
    const refused = await seated("ada");
    store.before = () => undefined;
    await zone.advance(31_000);
    expect([refused.ending, heard(await seated("ada"))]).toEqual([CloseCode.LOGIN_FAILED, ["0"]]);
  });
});

test.each([
  ["rejects", async () => outage()],
  ["throws", outage],
  ["finds nothing", async () => undefined],
  ["has no data", async () => ({ data: null, fence: 1 })],
  ["has no fence", async () => ({ data: {} })],
])("a load that %s refuses the login, and no blank character is saved", async (_, badLoad) => {
  const { zone, store, seated } = accountFixture({ expectErrors: true });
  const { load } = store;
  store.rows.set("ada", { gold: 9 });
  store.load = badLoad;
  const refused = await seated("ada");
  await zone.advance(120_000);
  expect([refused.ending, refused.frames, savesOf(store)]).toEqual([CloseCode.LOGIN_FAILED, [], 0]);
  store.load = load;
  expect(heard(await seated("ada"))).toEqual(["9"]);
});

test.each(Object.keys(GOODBYES))(
  "a purchase at any moment while its player %s is either saved or reported undelivered",
  async (how) => {
    const { zone, store, seated } = accountFixture({ limits: { resumeGraceMs: 100 } });
    const player = await seated("ada");
    const contact = zone.find({ account: "ada" });
    const purchases = [];
    function buy() {
      const item = purchases.length;
      const add = ({ data }) => Object.assign(data, { items: [...(data.items ?? []), item] });
      purchases.push(contact.post(add).then((delivered) => (delivered ? [item] : [])));
    }
    /** One in each turn of the microtask queue, to land between any two awaits of the leaving. */
    async function buyBetweenAwaits() {
      for (let turn = 0; turn < 20; turn++) await buy();
    }
    store.before = () => delay(zone.clock, 60);
    for (let timeMs = 100; timeMs < 600; timeMs += 10) zone.clock.wakeAt(timeMs, buyBetweenAwaits);
    await zone.advance(120);
    await GOODBYES[how]({ zone, player });
    await zone.advance(1000);

    const delivered = (await Promise.all(purchases)).flat();
    expect(store.rows.get("ada").items).toEqual(delivered);
    expect(delivered.length).toBeLessThan(purchases.length);
  },
);

test("a StaleFenceError from another copy of the package is still stale", async () => {
  const { act, store, seated } = accountFixture({ expectErrors: true });
  const ada = await seated("ada");
  store.before = () => Promise.reject(Object.assign(new Error(), { name: "StaleFenceError" }));
  await act(ada, (player) => [earn(player), player.save()]);
  expect(ada.ending).toBe(CloseCode.REPLACED);
});

test("a purchase for a held player whose fence is stale is reported undelivered", async () => {
  const { zone, act, store, seated } = accountFixture({ expectErrors: true });
  const ada = await seated("ada");
  const contact = zone.find({ account: "ada" });
  await store.load("ada");
  await act(ada, (player) => [player.hold(5000), earn(player), player.save()]);
  const delivered = contact.post(earn);
  await zone.advance(6000);
  expect(await delivered).toBe(false);
});
