import { expect, test, vi } from "vitest";
import { CloseCode, defineRecords, defineShared } from "../../src/index.js";
import { authenticate, memoryStore } from "../accounts/store.js";
import { fail, fixture } from "../game/fixture.js";

const toWallet = ({ gold, ...rest }) => ({ ...rest, wallet: { gold } });
const double = (data) => void Object.assign(data.wallet, { gold: data.wallet.gold * 2 });

/** Ada has 500 gold, saved by a build with no migrations. */
async function released(options = {}) {
  const { zone } = fixture(undefined, { authenticate, ...options });
  await zone.join("ada", { account: "ada", data: { gold: 500 } });
  await zone.restart();
  return zone;
}

test("each migration runs once, in order, before any hook, and a new account needs none", async () => {
  const [zone, seen] = [await released(), []];
  const shared = [
    defineShared({ name: "spy", start: () => ({ login: ({ data }) => void seen.push(JSON.stringify(data)) }) }),
  ];
  for (const migrations of [[toWallet], [toWallet], [toWallet, double], [toWallet, double]]) {
    await zone.restart(0, { migrations, shared });
    await zone.join("ada", { account: "ada" });
  }
  await zone.join("bob", { account: "bob" });
  await zone.restart();
  await zone.join("bob", { account: "bob" });
  expect(seen.map((text) => JSON.parse(text).wallet?.gold)).toEqual([500, 500, 1000, 1000, undefined, undefined]);
});

test("after a rollback a migrated player is refused with the reason, and their data is intact", async () => {
  const zone = await released();
  await zone.restart(0, { migrations: [toWallet] });
  await zone.join("ada", { account: "ada" });
  await zone.restart(0, { migrations: [] });
  expect((await zone.connect("ada", "ada")).ending).toBe(CloseCode.WRONG_VERSION);
  expect(zone.warnings).toMatchObject([{ account: "ada", err: { message: expect.stringContaining("version 1") } }]);
  await zone.restart();
  expect(await zone.savedData("ada")).toEqual({ wallet: { gold: 500 } });
});

test.each([fail, () => 5, async () => ({})])(
  "a migration that fails refuses one login, and changes nothing",
  async (step) => {
    const zone = await released({ expectErrors: true });
    await zone.restart(0, { migrations: [toWallet, step] });
    const [ada, bob] = [await zone.connect("ada", "ada"), await zone.connect("bob", "bob")];
    expect([ada.ending, bob.ending, zone.errors.length]).toEqual([CloseCode.GAME_ERROR, undefined, 1]);
    await zone.restart();
    expect(await zone.savedData("ada")).toEqual({ gold: 500 });
  },
);

test.each([{ account: "ada" }, {}])("a test can start a player from old data: %o", async (login) => {
  const { zone } = fixture(undefined, { migrations: [toWallet, double] });
  const ada = await zone.join("ada", { ...login, data: { wallet: { gold: 1 } }, version: 1 });
  expect(ada.data).toEqual({ wallet: { gold: 2 } });
});

test("a studio's store is given the version with the data, and must say that it keeps it", async () => {
  const [store, versions] = [memoryStore(), new Map()];
  const zone = await released({ store });
  await expect(zone.restart(0, { migrations: [toWallet] })).rejects.toThrow("keepsVersions");
  const keeping = {
    keepsVersions: true,
    load: async (account) => ({ ...(await store.load(account)), version: versions.get(account) ?? 0 }),
    async commit(writes) {
      await store.commit(writes);
      for (const { account, data, version } of writes) if (data) versions.set(account, version);
    },
  };
  for (const _ of [1, 2]) {
    await zone.restart(0, { store: keeping });
    await zone.join("ada", { account: "ada" });
  }
  expect([store.rows.get("ada"), versions.get("ada")]).toEqual([{ wallet: { gold: 500 } }, 1]);
});

test("a record is migrated by a transaction, once, and an old build then says that it is newer", async () => {
  const step = vi.fn(toWallet);
  const [old, next] = [{}, { migrations: [step] }].map((rules) => defineRecords({ name: "banks", ...rules }));
  const { zone } = fixture(undefined, { records: [old] });
  for (const key of ["used", "idle"])
    await zone.transact([old.at(key)], (bank) => Object.assign(bank, { value: { gold: 5 } }));
  await zone.restart(0, { records: [next] });
  expect((await zone.query(next)).rows.map(({ value }) => value)).toEqual(Array(2).fill({ wallet: { gold: 5 } }));
  await zone.advance(1000);
  step.mockClear();
  for (const _ of [1, 2]) await zone.transact([next.at("used")], (bank) => bank.value.wallet.gold++);
  expect([await zone.read(next.at("used")), step.mock.calls.length]).toEqual([{ wallet: { gold: 7 } }, 1]);
  await zone.restart(0, { records: [old] });
  expect(await zone.transact([old.at("used")], fail)).toEqual({ ok: false, reason: "newer" });
  await expect(zone.read(old.at("used"))).rejects.toThrow("version 1");
  expect(await zone.read(old.at("idle"))).toEqual({ gold: 5 });
  const { rows, incomplete } = await zone.query(old);
  expect([rows, incomplete]).toEqual([[{ key: "idle", value: { gold: 5 } }], true]);
});
