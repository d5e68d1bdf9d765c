import { defineRecords, defineShared } from "../../src/index.js";
import { fixture } from "../game/fixture.js";

export const banks = defineRecords({ name: "banks", indexes: { gold: (bank) => bank.gold } });

export const mail = defineShared({
  name: "mail",
  commands: { pay: ({ data }, { gold }) => void Object.assign(data, { gold: (data.gold ?? 0) + gold }) },
});

export function deposit({ data }, bank) {
  bank.value ??= { gold: 0 };
  bank.value.gold++;
  data.gold--;
  return bank.value.gold;
}

/** Ada has 5 gold, which is saved. `storage.before` may delay a call to the database or throw, and so may `storage.after`. */
export async function bankFixture(options = {}) {
  const { zone, act } = fixture(undefined, { records: [banks], shared: [mail], ...options });
  const { documents } = zone.database;
  const storage = { before: (_call) => undefined, after: (_call) => undefined };
  for (const call of ["load", "commit"]) {
    const real = documents[call];
    documents[call] = async (...args) => {
      await storage.before(call);
      const result = await real(...args);
      await storage.after(call);
      return result;
    };
  }
  const ada = await zone.join("ada", { account: "ada", data: { gold: 5 } });
  await act(ada, (player) => void player.save());
  /** Starts a transaction in a hook. Its outcome is added to the list that is returned. */
  const begin = async (records, change, player = ada) => {
    const outcomes = [];
    await act(player, (own) => void own.transact(records, change).then((outcome) => outcomes.push(outcome)));
    return outcomes;
  };
  const stored = async () => [(await zone.savedData("ada")).gold, (await zone.read(banks.at("Owls")))?.gold];
  return { zone, act, ada, storage, begin, stored };
}
