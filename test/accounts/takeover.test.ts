import { describe, expect, test } from "vitest";
import { CloseCode } from "../../src/index.js";
import { heard } from "../game/fixture.js";
import { accountFixture, earn } from "./fixture.js";
import { delay, outage } from "./store.js";

describe("a second login to an account", () => {
  test("closes the first, waits until it has left and saved, and starts unseated with its data", async () => {
    const { zone, store, story, seated } = accountFixture({ hooks: { leave: earn } });
    const [first, bob] = [await seated("ada", "first"), await seated("bob")];
    store.before = (call) => call === "save" && delay(zone.clock, 2000);
    const second = await zone.connect("second", "ada");
    expect(first.ending).toBe(CloseCode.REPLACED);
    await zone.advance(1999);
    expect([second.frames, story.at(-1), [...bob.objects.keys()]]).toEqual([[], "leave first", [bob.id]]);

    await zone.advance(100);
    expect([second.received("welcome").length, second.seat]).toEqual([1, undefined]);
    expect(second.id).not.toBe(first.id);
    second.join();
    await zone.tick();
    expect(heard(second)).toEqual(["1"]);
    expect(store.calls).toEqual(["load ada", "load bob", "save ada", "load ada"]);
  });

  test("does not wait out the grace period of a first that has dropped, whose key is then useless", async () => {
    const { zone, seated } = accountFixture();
    const first = await seated("ada");
    const { id } = first;
    first.drop();
    const second = await zone.connect("ada", "ada");
    await zone.tick(2);
    expect(second.received("welcome")).toHaveLength(1);
    first.resume();
    await zone.tick(2);
    expect([first.received("welcome").at(-1).resumed, first.id === id]).toEqual([false, false]);
  });

  test("is no way out of combat: it waits for the game's hold", async () => {
    const { zone, act, story, seated } = accountFixture();
    await act(await seated("ada"), (player) => player.hold(5000));
    const second = await zone.connect("ada", "ada");
    await zone.advance(4500);
    expect([story, second.frames]).toEqual([["join ada"], []]);
    await zone.advance(600);
    expect([story, second.frames.length]).toEqual([["join ada", "leave ada"], 1]);
  });

  test("takes up the first's data if that cannot be saved, and never loads the older data", async () => {
    const { zone, act, store, seated } = accountFixture({ expectErrors: true });
    await act(await seated("ada"), earn);
    store.before = (call) => call === "save" && outage();
    const second = await seated("ada");
    await zone.tick(2);
    expect([second.ending, heard(second)]).toEqual([undefined, ["1"]]);

    await act(second, earn);
    store.before = () => undefined;
    await zone.advance(8000);
    expect([store.rows.get("ada"), store.fences.get("ada"), store.overlaps]).toEqual([{ gold: 2 }, 1, 0]);
  });

  test("gets in long after a player whose data the store can never take, and a game can then mend it", async () => {
    const { zone, act, store, seated } = accountFixture({ expectErrors: true });
    const { commit } = store;
    store.commit = async (writes) => commit(JSON.parse(JSON.stringify(writes)));
    const first = await seated("ada");
    await act(first, (player) => Object.assign(player.data, { gold: 5, partner: player.id }));
    first.close();
    await zone.advance(600_000);
    const second = await seated("ada");
    expect(heard(second)).toEqual(["5"]);
    await act(second, (player) => delete player.data.partner);
    second.close();
    await zone.advance(8000);
    expect([store.rows.get("ada"), zone.timers]).toEqual([{ gold: 5 }, 0]);
  });

  test("with a bad token disturbs nobody", async () => {
    const { zone, seated } = accountFixture();
    const ada = await seated("ada");
    expect((await zone.connect("ada", "")).ending).toBe(CloseCode.UNAUTHORIZED);
    expect(ada.ending).toBeUndefined();
  });
});

test.each([0, 7, 30, 130])("of twenty logins %d ms apart only the last stays, and no two overlap", async (gapMs) => {
  const { zone, store, story } = accountFixture({ hooks: { join: earn } });
  store.before = () => delay(zone.clock, 40);
  const logins = [];
  for (let count = 0; count < 20; count++) {
    logins.push(await zone.connect("ada", "ada"));
    logins.at(-1).join();
    await zone.advance(gapMs);
  }
  await zone.advance(1000);
  expect(logins.map(({ ending }) => ending)).toEqual([...Array(19).fill(CloseCode.REPLACED), undefined]);
  expect(story).toEqual(story.map((_, index) => (index % 2 ? "leave ada" : "join ada")));
  expect([heard(logins.at(-1)), store.overlaps]).toEqual([[String((story.length - 1) / 2)], 0]);
});

test("on a full server, an account can still take over from its own dropped player", async () => {
  const { zone, seated } = accountFixture({ limits: { maxConnections: 1 } });
  (await seated("ada")).drop();
  const again = await zone.connect("ada", "ada");
  await zone.tick(2);
  expect([again.ending, again.received("welcome").length]).toEqual([undefined, 1]);
});
