import { describe, expect, test } from "vitest";
import { NoticeKind } from "../../src/gen/zoneline/v1/packets_pb.js";
import { CloseCode, defineShared, RefusalReason } from "../../src/index.js";
import { accountFixture } from "../accounts/fixture.js";
import { fail, fixture, TEXT } from "../game/fixture.js";

function payAndGo(player) {
  player.data.keys--;
  player.transfer({ level: "cave" }, () => player.data.keys++);
}

async function withKeys(options = {}) {
  const kit = accountFixture({ cave: { capacity: 1, maxChannels: 1 }, ...options });
  kit.store.rows.set("ada", { keys: 2 });
  const ada = await kit.seated("ada");
  async function keysSaved() {
    ada.close();
    await kit.zone.advance(16_000);
    return kit.store.rows.get("ada").keys;
  }
  async function fillCave() {
    const bob = await kit.zone.connect("bob", "bob");
    bob.join("cave");
    await kit.zone.tick();
    return bob;
  }
  return { ...kit, ada, keysSaved, fillCave };
}

describe("a transfer that has a price arrives or is refunded, once, before the last save", () => {
  test("when the player double-clicks", async () => {
    const { act, ada, keysSaved } = await withKeys();
    await act(ada, (player) => [payAndGo(player), payAndGo(player)]);
    expect([ada.seat.levelType, await keysSaved()]).toEqual([2, 1]);
  });

  test("when the player double-clicks into a queue, and keeps their place", async () => {
    const { zone, act, ada, keysSaved, fillCave } = await withKeys();
    const bob = await fillCave();
    await act(ada, payAndGo);
    await act(ada, payAndGo);
    bob.close();
    await zone.tick(5);
    expect([ada.received("queued").length, ada.seat.levelType, await keysSaved()]).toEqual([1, 2, 1]);
  });

  test.each([
    ["quits", (ada) => ada.close()],
    ["drops for good", (ada) => ada.drop()],
    ["leaves", (ada) => ada.leave()],
    ["switches channel", (ada) => ada.join("test", { channel: 5 })],
  ])("when the player queues and then %s", async (_, go) => {
    const { zone, act, ada, keysSaved, fillCave } = await withKeys();
    await fillCave();
    await act(ada, payAndGo);
    go(ada);
    await zone.tick(5);
    expect(await keysSaved()).toBe(2);
  });

  test("when the player is kicked in the same tick", async () => {
    const { act, ada, keysSaved } = await withKeys();
    await act(ada, (player) => [payAndGo(player), player.kick()]);
    expect(await keysSaved()).toBe(2);
  });

  test("when the level that it leads to fails every time", async () => {
    const hooks = { join: (player) => player.data.keys < 2 && fail() };
    const { zone, act, ada, keysSaved } = await withKeys({ hooks, expectErrors: true });
    await act(ada, payAndGo);
    await zone.tick(20);
    expect(await keysSaved()).toBe(2);
  });

  test("when the server stops", async () => {
    const { zone, act, store, ada, fillCave } = await withKeys();
    await fillCave();
    await act(ada, (player) => [payAndGo(player), player.save()]);
    await Promise.all([zone.core.stop(), zone.advance(1000)]);
    expect(store.rows.get("ada").keys).toBe(2);
  });
});

test("the text that `admit` refuses a transfer with reaches the player and the callback", async () => {
  const { zone, act } = fixture(undefined, { rules: { admit: (_, { name }) => name !== "cave" || "Level 10 needed" } });
  const [ada, heard] = [await zone.join("Ada"), []];
  await act(ada, (player) => player.transfer({ level: "cave" }, (...refusal) => heard.push(refusal)));
  expect([heard, ada.received("refused")]).toMatchObject([
    [[RefusalReason.VETOED, "Level 10 needed"]],
    [{ detail: "Level 10 needed" }],
  ]);
});

test("a shared handler's `join` that throws for one player closes only that player", async () => {
  const bank = defineShared({
    name: "bank",
    ...TEXT,
    start: () => ({ join: ({ name }) => name === "Corrupt" && fail() }),
  });
  const { zone } = fixture(undefined, { shared: [bank], expectErrors: true });
  const [ada, corrupt] = [await zone.join("Ada"), await zone.join("Corrupt")];
  await zone.tick(3);
  expect([corrupt.ending, ada.received("joined").length, ada.objects.size]).toEqual([CloseCode.GAME_ERROR, 1, 1]);
});

test("the players of a room that fails are told, and those of one that closes are not", async () => {
  const { zone, act } = fixture(undefined, { expectErrors: true });
  const ada = await zone.join("Ada");
  await act(ada, (_, room) => room.post(fail));
  await act(ada, (_, room) => room.close());
  expect(ada.received("notice")).toMatchObject([{ kind: NoticeKind.RESTART }]);
});

test("a message for a handler that does not exist is refused by name", async () => {
  const { zone } = fixture();
  const ada = await zone.join("Ada");
  ada.sendTo({ name: "walet", ...TEXT }, {});
  await zone.tick();
  expect(ada.received("refused")[0].detail).toContain('"walet"');
});
