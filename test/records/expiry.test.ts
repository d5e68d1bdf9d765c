import { expect, test } from "vitest";
import { defineRecords } from "../../src/index.js";
import { fail, fixture } from "../game/fixture.js";
import { mail } from "./fixture.js";

const HOUR = 3_600_000;

function market(run, options = {}) {
  const lots = defineRecords({ name: "lots", expiry: { at: (lot) => lot.endsMs, run } });
  const { zone } = fixture(undefined, { records: [lots], shared: [mail], ...options });
  const list = (key, endsMs) => zone.transact([lots.at(key)], (lot) => Object.assign(lot, { value: { endsMs } }));
  return { zone, lots, list };
}

test("an unsold lot goes back by mail once, even if the server was down at its time", async () => {
  const { zone, lots, list } = market((lot, { call }) => {
    void call("ada", "mail.pay", { gold: 1 });
    lot.value = undefined;
  });
  for (let lot = 0; lot < 250; lot++) await list(`${lot}`, HOUR + lot);
  await list("later", 9 * HOUR);
  await zone.crash(2 * HOUR);
  await zone.crash();
  const ada = await zone.join("ada", { account: "ada" });
  await zone.advance(1000);
  expect([ada.data.gold, (await zone.query(lots)).rows.map(({ key }) => key)]).toEqual([250, ["later"]]);
});

test("it runs at its time, once for each time that the record has had", async () => {
  const ran = [];
  const { zone, list } = market((lot, { wallTimeMs }) => void ran.push([lot.key, wallTimeMs]));
  await list("kept", 5000);
  await list("put off", 1000);
  await list("put off", HOUR);
  await list("never", undefined);
  await zone.advance(2 * HOUR);
  await zone.restart();
  await list("kept", 2 * HOUR + 500);
  await zone.advance(HOUR);
  expect(ran).toEqual([
    ["kept", 5000],
    ["put off", HOUR],
    ["kept", 2 * HOUR + 500],
  ]);
});

test("one that is put off just after the index was read does not run", async () => {
  const { zone, lots, list } = market(fail);
  await list("lot", 1000);
  await zone.advance(500);
  const { records } = zone.database.documents;
  const { scan } = records;
  records.scan = async (range) => {
    const rows = await scan(range);
    records.scan = scan;
    await zone.core.recordAccess.transact([lots.at("lot")], (lot) => Object.assign(lot.value, { endsMs: HOUR }));
    return rows;
  };
  await zone.advance(2000);
  expect(await zone.read(lots.at("lot"))).toEqual({ endsMs: HOUR });
});

test("one that throws holds up no other, and is run again later", async () => {
  const state = { isBroken: true };
  const run = (lot) => (lot.key === "bad" && state.isBroken ? fail() : void Object.assign(lot, { value: undefined }));
  const { zone, lots, list } = market(run, { expectErrors: true });
  const keys = async () => (await zone.query(lots)).rows.map(({ key }) => key);
  await list("bad", 1000);
  await list("good", 2000);
  await zone.advance(3000);
  expect([await keys(), zone.errors.length]).toEqual([["bad"], 1]);
  state.isBroken = false;
  await zone.advance(30_000);
  expect(await keys()).toEqual([]);
});
