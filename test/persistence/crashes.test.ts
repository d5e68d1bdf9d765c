import { describe, expect, test } from "vitest";
import { defineShared } from "../../src/index.js";
import { delay, outage } from "../accounts/store.js";
import { fixture } from "../game/fixture.js";

const earn = ({ data }) => void Object.assign(data, { coins: (data.coins ?? 0) + 1 });
const spend = ({ data }) => void data.coins--;

/**
 * A level and Ada each have one coin, in the built-in database. `database.before` runs ahead of each commit. An event is
 * a number of coins to add to the level, or an account to pay one to.
 */
async function bank(options = {}) {
  const level = {
    initial: { coins: 1 },
    handle(owner, event) {
      owner.state.coins += typeof event === "string" ? -1 : event;
      if (typeof event === "string") owner.call(event, "bank.pay");
      return true;
    },
  };
  const shared = [defineShared({ name: "bank", commands: { pay: earn } })];
  const { zone, act } = fixture(undefined, { rules: { level }, shared, ...options });
  const { documents } = zone.database;
  const { commit } = documents;
  const database = { before: () => undefined, commits: [] };
  documents.commit = async (writes, sent) => {
    database.commits.push(writes);
    await database.before(writes);
    return commit(writes, sent);
  };
  const ada = await zone.join("ada", { account: "ada", data: { coins: 1 } });
  const [player, room, view] = await act(ada, (...context) => context);
  await zone.advance(5000);
  const slowBy = (delayMs) => Object.assign(database, { before: () => delay(zone.clock, delayMs) });
  /** What Ada, Bob and the level have on the next server, once any commands have run. */
  async function afterCrash() {
    database.before = () => new Promise(() => undefined);
    await zone.crash();
    database.before = () => undefined;
    await zone.advance(1000);
    const players = [await zone.join("ada", { account: "ada" }), await zone.join("bob", { account: "bob" })];
    await zone.tick(2);
    return [...players.map(({ data }) => data.coins ?? 0), zone.levelState().coins];
  }
  return { zone, act, ada, player, room, view, database, slowBy, afterCrash };
}

/** Crashes at each of many moments after `begin`, and returns the different outcomes, in order. */
async function outcomes(begin, untilMs, stepMs) {
  const seen = new Set();
  for (let crashMs = 0; crashMs <= untilMs; crashMs += stepMs) {
    const kit = await bank();
    kit.slowBy(300);
    await begin(kit);
    await kit.zone.advance(crashMs);
    seen.add(`${await kit.afterCrash()}`);
  }
  return [...seen];
}

describe("whenever the server crashes, a coin is in one place", () => {
  test("if the level pays it by a command", async () => {
    expect(await outcomes(({ view }) => view.send("bob"), 800, 100)).toEqual(["1,0,1", "1,1,0"]);
  });

  test("if the level pays it by a command to a player who is online", async () => {
    expect(await outcomes(({ view }) => view.send("ada"), 1000, 100)).toEqual(["1,0,1", "2,0,0"]);
  });

  test.each([false, true])("if a room puts it into the level's state, with a save of its owner: %s", async (saves) => {
    const deposit = ({ act, ada }) =>
      act(ada, (player, _room, view) => [spend(player), view.send(1), saves && player.save()]);
    expect(await outcomes(deposit, 1600, 200)).toEqual(["1,0,1", "0,0,2"]);
  });

  test("if a room pays it from level state that another room changed, and saves at once", async () => {
    const payOut = async ({ zone, act, ada }) => {
      await zone.setLevelState({ coins: 0, winner: "ada" });
      await act(ada, (player, _room, view) => view.state.winner && [earn(player), player.save()]);
    };
    expect(await outcomes(payOut, 1400, 200)).toEqual(["1,0,1", "2,0,0"]);
  });

  test("if it is a gift whose job waits for over a second, since its player is in no room", async () => {
    const give = async ({ zone, act, ada }) => {
      const bob = await zone.join("bob", { account: "bob", level: "cave" });
      const friend = await act(bob, (player) => player);
      bob.leave();
      await zone.advance(1000);
      await act(ada, (player) => [spend(player), friend.post(earn), player.save()]);
    };
    expect(await outcomes(give, 2000, 250)).toEqual(["1,0,1", "0,1,1"]);
  });
});

describe("an answer to `level.ask`", () => {
  test("and the job that it posts run before the last save of a player who quits", async () => {
    const { zone, act, ada, slowBy, afterCrash } = await bank();
    slowBy(2000);
    await act(ada, (player, _room, view) => view.ask(-1, (isTaken) => isTaken && player.post(earn)));
    ada.close();
    await zone.advance(10_000);
    expect([await afterCrash(), zone.warnings]).toEqual([[2, 0, 0], []]);
  });

  test("comes before a clean stop ends, and so does the command that it sends", async () => {
    const { zone, act, ada, slowBy, afterCrash } = await bank();
    slowBy(2000);
    await act(ada, (_player, room, view) => view.ask(-1, (isTaken) => isTaken && room.call("bob", "bank.pay")));
    await zone.restart();
    expect(await afterCrash()).toEqual([1, 1, 0]);
  });

  test("does not go out while the database is down for 5.3 s", async () => {
    const { zone, act, ada, database, afterCrash } = await bank({ expectErrors: true });
    const answers = [];
    database.before = outage;
    await act(ada, (player, _room, view) => view.ask(-1, () => answers.push(player.post(earn), player.save())));
    await zone.advance(5300);
    database.before = (writes) => writes.some(({ kind }) => kind === "level") && outage();
    await zone.advance(5000);
    expect([answers, await afterCrash()]).toEqual([[], [1, 0, 1]]);
  });

  test("waits for its own save, even if an overdue job links the level to another while an earlier one is on its way", async () => {
    const { zone, act, view, slowBy } = await bank();
    const giver = await zone.join("cy", { account: "cy", channel: 1 });
    const taker = await zone.join("bob", { account: "bob", level: "cave" });
    const friend = await act(taker, (player) => player);
    taker.leave();
    await zone.advance(1000);
    slowBy(3000);
    const answers = [];
    view.ask(1, () => answers.push("first"));
    await zone.tick();
    view.ask(1, () => answers.push("second"));
    await act(giver, (player, _room, own) => [earn(player), player.save(), friend.post(() => own.send(1))]);
    await zone.advance(4000);
    expect(answers).toEqual(["first"]);
    await zone.advance(3000);
    expect(answers).toEqual(["first", "second"]);
  });
});

describe("when a standby that lacks the last saves is promoted", () => {
  test("all that the server holds is written whole, in one commit, and nobody is closed", async () => {
    const { zone, act, ada, database, afterCrash } = await bank();
    const standby = structuredClone(zone.database.rows);
    const bob = await zone.join("bob", { account: "bob", level: "cave" });
    const friend = await act(bob, (player) => player);
    await act(ada, (player, _room, view) => [spend(player), friend.post(earn), view.send(4)]);
    await zone.advance(5000);
    zone.database.rows = standby;
    await act(bob, (player) => [Object.assign(player.data, { hat: true }), player.save()]);
    const whole = database.commits.at(-1).filter(({ base }) => base === undefined);
    expect(whole.map(({ key }) => key).sort()).toEqual(["ada", "bob", "test"]);
    expect([ada.ending, bob.ending, await afterCrash()]).toEqual([undefined, undefined, [0, 1, 5]]);
  });

  test("a clean stop writes a level that has not changed since", async () => {
    const { zone, ada, view } = await bank();
    ada.close();
    await zone.tick(2);
    const standby = structuredClone(zone.database.rows);
    view.send(4);
    await zone.advance(2000);
    zone.database.rows = standby;
    await zone.restart();
    expect(zone.levelState().coins).toBe(5);
  });
});

test("when the database is slow, saves slow down and say so, none is sent twice, and a login does not wait", async () => {
  const { zone, act, ada, database, slowBy } = await bank();
  await act(ada, (player, room) => room.every(100, () => earn(player)));
  slowBy(45_000);
  database.commits = [];
  await zone.advance(60_000);
  const startMs = zone.clock.now();
  await zone.join("bob", { account: "bob" });
  expect(zone.clock.now() - startMs).toBeLessThanOrEqual(100);
  await zone.advance(40_000);
  const writes = database.commits.flat().filter(({ key }) => key === "ada");
  expect(writes.slice(1).map(({ base }) => base)).toEqual([writes[0].revision, writes[1].revision]);
  expect(zone.warnings.map(({ msg }) => msg)).toEqual(Array(2).fill(expect.stringContaining("cannot keep up")));
});

test("a login waits for a confirming write that began just as the account's last save ended", async () => {
  const { zone, act, ada, slowBy } = await bank();
  const bob = await zone.join("bob", { account: "bob", level: "cave" });
  await act(ada, earn);
  zone.database.rows.get("account:bob").revision++;
  slowBy(1000);
  await act(bob, (player) => [earn(player), player.save()]);
  const again = await zone.join("ada", { account: "ada" });
  await zone.advance(3000);
  expect([again.data.coins, zone.errors]).toEqual([2, []]);
});
