import { describe, expect, test } from "vitest";
import { CloseCode } from "../../src/index.js";
import { fail } from "../game/fixture.js";
import { handlerFixture } from "../room/handler-fixture.js";
import { accountFixture, earn } from "./fixture.js";
import { delay, memoryStore, outage } from "./store.js";

function pay(from, to) {
  to.data.gold = (to.data.gold ?? 0) + 1;
  from.data.gold = (from.data.gold ?? 0) - 1;
}

async function market(options = {}) {
  const kit = accountFixture({ store: memoryStore(), ...options });
  const [ada, bob, cy] = [await kit.seated("ada"), await kit.seated("bob"), await kit.seated("cy")];
  const trade = (from, to) => kit.act(from, (player, room) => pay(player, room.players.get(to.id)));
  const gold = () => Object.fromEntries([...kit.store.rows].map(([account, data]) => [account, data.gold]));
  return { ...kit, ada, bob, cy, trade, gold };
}

describe("both sides of a trade are in one transaction, and an unchanged bystander is in none", () => {
  test.each([
    ["nothing else happens", () => undefined],
    ["one logs out", ({ ada }) => ada.close()],
    ["one leaves", ({ ada }) => ada.leave()],
    ["one switches level and logs out", ({ ada, zone }) => [ada.join("cave"), zone.tick(4).then(() => ada.close())][1]],
    ["one is taken over", ({ zone }) => zone.connect("ada", "ada")],
    ["the game saves one", ({ ada, act }) => act(ada, (player) => player.save())],
  ])("when %s", async (_, then) => {
    const kit = await market();
    await kit.trade(kit.ada, kit.bob);
    await then(kit);
    await kit.zone.advance(5000);
    expect([kit.store.commits, kit.gold()]).toEqual([[["ada", "bob"]], { ada: -1, bob: 1 }]);
  });
});

test("a guest who carries a coin from one room to another links their saves", async () => {
  const { zone, act, store, ada, bob, trade } = await market({ allowGuests: true });
  const guest = await zone.join("guest");
  bob.join("cave");
  await zone.advance(4100);
  await trade(ada, guest);
  guest.join("cave");
  await zone.tick(3);
  await trade(guest, bob);
  await act(bob, (player) => player.save());
  expect(store.commits).toEqual([["ada", "bob"]]);
});

test("a save waits for a job that its room has posted to another, and takes both rooms", async () => {
  const { zone, act, store, ada, bob } = await market({ cave: { tickMs: 500 } });
  bob.join("cave");
  await zone.advance(4100);
  await act(ada, (player, room) => {
    player.data.gold = -1;
    room.find({ account: "bob" }).post(earn);
    player.save();
  });
  await zone.advance(1000);
  expect(store.commits).toEqual([["ada", "bob"]]);
});

describe("players in two rooms are saved together after", () => {
  const payByPost = (from, to) => [Object.assign(from.data, { gold: -1 }), to.post(earn)];
  test.each([
    ["a message hook changes both", ({ act, ada }, from, to) => act(ada, () => pay(from, to))],
    ["a shared handler's timer changes both", ({ world }, from, to) => world.after(0, () => pay(from, to))],
    [
      "such a timer changes one and posts to the other",
      ({ world }, from, to) => world.after(0, () => payByPost(from, to)),
    ],
    ["a job from no room does that", ({ world }, from, to) => world.find(from).post((own) => payByPost(own, to))],
  ])("%s", async (_, trade) => {
    const online = [];
    const kit = handlerFixture(() => ({ login: (player) => void online.push(player) }), { store: memoryStore() });
    const [ada, bob] = [await kit.seated("ada"), await kit.seated("bob")];
    bob.join("cave");
    await kit.zone.advance(4100);
    const trading = trade({ ...kit, ada }, ...online);
    await kit.zone.advance(5000);
    await trading;
    expect(kit.store.commits).toEqual([["ada", "bob"]]);
  });
});

test("a save that was asked for by a hook which then threw resolves false, since what it covered was undone", async () => {
  const { act, ada } = await market({ expectErrors: true });
  const saves = [];
  await act(ada, (player) => [earn(player), saves.push(player.save()), fail()]);
  expect(await saves[0]).toBe(false);
});

test("an item that is dropped and picked up is stored as dropped before it is stored as picked up", async () => {
  const { zone, act, store, ada, bob } = await market({ expectErrors: true });
  store.before = () => delay(zone.clock, 1000).then(outage);
  await act(ada, (player) => [Object.assign(player.data, { gold: -1 }), player.save()]);
  store.before = () => undefined;
  await act(bob, (player) => [earn(player), player.save()]);
  await zone.advance(2000);
  expect(store.commits).toEqual([["ada", "bob"]]);
});

test("while the database is down, play goes on, and the last state is then stored in one commit", async () => {
  const { zone, store, ada, bob, trade, gold } = await market({ expectErrors: true });
  store.before = outage;
  for (let round = 0; round < 50; round++) {
    await trade(ada, bob);
    await zone.advance(4000);
  }
  store.before = () => undefined;
  await zone.advance(8000);
  expect([store.commits, gold()]).toEqual([[["ada", "bob"]], { ada: -50, bob: 50 }]);
});

test("while the database is down, nothing is kept of the guests who have come and gone", async () => {
  const { zone, store, ada, bob, trade, gold } = await market({ expectErrors: true, allowGuests: true });
  store.before = () => delay(zone.clock, 100).then(outage);
  await trade(ada, bob);
  for (let round = 0; round < 10; round++) {
    (await zone.join("guest")).close();
    await zone.advance(300);
  }
  await zone.advance(1000);
  expect(zone.core.players.find({ account: "ada" }).saves.unit.group.members.size).toBe(3);
  store.before = () => undefined;
  await zone.advance(9000);
  expect(gold()).toEqual({ ada: -1, bob: 1 });
});

describe("a stale fence", () => {
  test("fails the whole transaction: its player is replaced, the partner may retry, and a bystander plays on", async () => {
    const { zone, store, ada, bob, cy, trade, gold } = await market({ expectErrors: true });
    await store.load("ada");
    await trade(ada, bob);
    await zone.advance(5000);
    expect([ada.ending, bob.ending, cy.ending]).toEqual([CloseCode.REPLACED, CloseCode.SERVER_ERROR, undefined]);
    expect([gold(), store.places.has("cy")]).toEqual([{}, true]);
  });

  test("takes back a trade that was made while the transaction was on its way", async () => {
    const { zone, act, store, ada, cy, trade, gold } = await market({ expectErrors: true });
    await store.load("ada");
    store.before = () => delay(zone.clock, 1000);
    await act(ada, (player) => [earn(player), player.save()]);
    await trade(ada, cy);
    await zone.advance(10_000);
    expect([cy.ending, gold()]).toEqual([CloseCode.SERVER_ERROR, {}]);
  });

  test("of a player who has only moved costs nobody else anything", async () => {
    const { zone, store, ada, bob, cy, trade, gold } = await market({ expectErrors: true });
    await store.load("cy");
    await trade(ada, bob);
    await zone.advance(5000);
    expect([ada.ending, cy.ending, gold()]).toEqual([undefined, CloseCode.REPLACED, { ada: -1, bob: 1 }]);
  });
});

test("data past the size limit is stored with its partner's, and its player is closed only while it grows", async () => {
  const { zone, act, store, ada, bob, seated } = await market({ expectErrors: true });
  await act(ada, (player, room) => {
    pay(player, room.players.get(bob.id));
    player.data.diary = "x".repeat(5_000_000);
  });
  await zone.advance(4000);
  expect([store.commits, ada.ending]).toEqual([[["ada", "bob"]], CloseCode.GAME_ERROR]);
  const again = await seated("ada");
  await zone.advance(9000);
  expect(again.ending).toBeUndefined();
});

test("the departures from a big room share a few commits", async () => {
  const { zone, store, seated } = accountFixture({
    store: memoryStore(),
    level: { capacity: 400 },
    hooks: { leave: earn },
  });
  const players = [];
  for (let index = 0; index < 400; index++) players.push(await seated(`a${index}`));
  for (const player of players.slice(0, 20)) await zone.tick(player.close());
  await zone.advance(1000);
  expect(store.commits.flat()).toHaveLength(20);
  expect(store.commits.length).toBeLessThan(8);
});
