import { expect, test } from "vitest";
import { RefusalReason } from "../../src/index.js";
import { accountFixture } from "../accounts/fixture.js";

/** Ada stands where `request` puts her in the cave, and Bob is on the other level. */
async function apart(request, options) {
  const { zone, act, seated } = accountFixture(options);
  const ada = await zone.connect("Ada", "ada");
  ada.join("cave", request);
  const bob = await seated("bob");
  await act(ada, (player) => player.teleport({ x: 300, y: 400 }));
  const [{ place }] = await zone.locate(["ada"]);
  const refusals = [];
  const follow = () => act(bob, (player) => player.transfer(place, (reason) => refusals.push(reason)));
  return { zone, act, ada, bob, follow, refusals };
}

test("200 accounts are located in one call, in the order asked", async () => {
  const { zone, act, ada, bob } = await apart({ channel: 3 });
  const cy = await zone.connect("Cy", "cy");
  const absent = Array.from({ length: 197 }, (_, index) => `absent ${index}`);
  const place = { level: "cave", channel: 3, position: { x: 300, y: 400, z: 0 }, exact: true };
  expect(await act(bob, (_, room) => room.locate(["cy", ...absent, "ada", "cy"]))).toEqual([
    { account: "cy", status: "online", id: cy.id, name: "Cy", place: undefined },
    ...absent.map((account) => ({ account, status: "offline" })),
    { account: "ada", status: "online", id: ada.id, name: "Ada", place },
    { account: "cy", status: "online", id: cy.id, name: "Cy", place: undefined },
  ]);
});

test("a player who has quit is offline, though the game still holds their body", async () => {
  const { zone, act, ada } = await apart();
  await act(ada, (player) => player.hold(5000));
  ada.close();
  expect(await zone.locate(["ada"])).toEqual([{ account: "ada", status: "offline" }]);
});

test("too many accounts, or anything but a list of them, throws at once", () => {
  const { zone } = accountFixture();
  expect(() => zone.locate(Array(1001).fill("ada"))).toThrow("accountsPerLocate is limited to 1000");
  expect(() => zone.locate("ada")).toThrow("an array of accounts");
});

const PLACES = [
  ["channel", { channel: 3 }],
  ["private instance", { instanceKey: "vault" }],
];

test.each(PLACES)("a transfer to a located player ends beside them, in their %s", async (_, request) => {
  const { ada, bob, follow, refusals } = await apart(request);
  await follow();
  expect([bob.objects.has(ada.id), bob.self.x, bob.self.y, refusals]).toEqual([true, 300, 400, []]);
});

test.each(PLACES)("it is refused if their %s is full, and does not end in another", async (_, request) => {
  const { bob, follow, refusals } = await apart(request, { cave: { capacity: 1 } });
  await follow();
  expect([bob.seat.levelType, refusals]).toEqual([1, [RefusalReason.CHANNEL_FULL]]);
});

test.each(PLACES)("it is refused if their %s has closed, and does not open it again", async (_, request) => {
  const { zone, ada, bob, follow, refusals } = await apart(request);
  ada.close();
  await zone.tick(2);
  await follow();
  expect([bob.seat.levelType, refusals]).toEqual([1, [RefusalReason.UNAVAILABLE]]);
});
