// Banks and lots, as records, and what the game does with them.

import { defineRecords } from "../../src/game/game.js";
import { encodeValue } from "../../src/persistence/codec.js";
import { nameOf } from "../../src/persistence/storage.js";
import { joinParts, splitValue } from "../../src/persistence/tracked-value.js";
import { putItem, RECEIVE, takeItem } from "./items.js";
import { INJECTED } from "./studio.js";

const BANKS = ["a", "b", "c"];
const LOTS = ["x", "y"];

/** A bank's expiry leaves its time as it was. */
export const banks = defineRecords({
  name: "banks",
  expiry: {
    at: (bank) => bank.dueMs,
    run({ value }, { wallTimeMs }) {
      value.expiries = [...(value.expiries ?? []), value.dueMs];
      if (wallTimeMs < value.dueMs) value.hasExpiredEarly = true;
    },
  },
});

export const lots = defineRecords({
  name: "lots",
  expiry: {
    at: (lot) => lot.endsMs,
    run(lot, { call }) {
      void call(lot.value.seller, RECEIVE, { item: lot.value.items[0] });
      lot.value = undefined;
    },
  },
});

/** `change` is given the player's data, if there is a player, and then the handles. Each bank is made if need be. */
export function transact({ observed: { node }, room, player, world, dice }, records, change) {
  const { trades } = world.database;
  const trade = world.serial();
  const isBank = (at) => records[at].kind === banks;
  world.trace?.(`  transaction ${trade} wants ${records.map(({ key }) => key)}`);
  const run = (data, handles) => {
    if (trades.changed.has(trade)) world.fail(`Transaction ${trade} ran twice`);
    const changed = new Map(data ? [[`account:${player.account}`, data]] : []);
    for (const bank of handles.filter((_, at) => isBank(at))) {
      bank.value ??= {};
      changed.set(`record:banks:${bank.key}`, bank.value);
    }
    trades.changed.set(trade, [...changed.keys()]);
    for (const value of changed.values()) value.trades = [...(value.trades ?? []), trade];
    change(data, ...handles);
    if (dice.chance(world.faults.hookThrows)) throw INJECTED;
  };
  const promise = player
    ? player.transact(records, ({ data }, ...handles) => run(data, handles))
    : room.transact(records, (...handles) => run(undefined, handles));
  return world.expectSettled("a transaction", node, promise).then((outcome) => {
    world.trace?.(`${node.url}: transaction ${trade} gives ${outcome.reason ?? "ok"}`);
    if (node.dead) return undefined;
    trades.ended(trade, outcome);
    if (outcome.reason === "rolled back" && !world.lossy) world.fail(`Transaction ${trade} was rolled back`);
    return outcome;
  });
}

function move(world, from, to) {
  putItem(to, takeItem(world, from));
  from.gold = (from.gold ?? 0) - 1;
  to.gold = (to.gold ?? 0) + 1;
}

function useBank(step) {
  const { world, dice, room } = step;
  return transact(step, [banks.at(dice.pick(BANKS))], (data, { value }) => {
    if (dice.chance(0.5)) move(world, data, value);
    else move(world, value, data);
    if (dice.chance(0.2)) value.dueMs = room.wallTimeMs + dice.int(0, 3000) + world.serial() / 2 ** 20;
  });
}

/** In any order, and sometimes the same one twice. */
export function moveBetweenBanks(step) {
  const { world, dice } = step;
  const both = [banks.at(dice.pick(BANKS)), banks.at(dice.pick(BANKS))];
  return transact({ ...step, player: undefined }, both, (_, from, to) => move(world, from.value, to.value));
}

/** Buys the lot, or lists one if there is none. */
function useMarket(step) {
  const { world, dice, room, player } = step;
  return transact(step, [lots.at(dice.pick(LOTS))], (data, lot) => {
    if (lot.value) putItem(data, lot.value.items[0]);
    const endsMs = room.wallTimeMs + dice.pick([0, 500, 5000]);
    lot.value = lot.value ? undefined : { items: [takeItem(world, data)], seller: player.account, endsMs };
  });
}

/** Only the player changes, by what the bank has. So the bank must not have changed elsewhere by the time that is stored. */
export function readBank({ observed: { node }, player, world, dice }) {
  const key = dice.pick(BANKS);
  const reading = player.transact([banks.at(key)], ({ data }, { value }) => {
    data.readings = [...(data.readings ?? []), { id: world.serial(), key, trades: value?.trades ?? [] }];
  });
  return world.expectSettled("a reading", node, reading);
}

/** Moves a bank's time to soon, which may be just after the node has found that it is due. */
export function putOffBank(step) {
  const { world, dice, room } = step;
  return transact({ ...step, player: undefined }, [banks.at(dice.pick(BANKS))], (_, { value }) => {
    value.dueMs = room.wallTimeMs + dice.int(0, 300) + world.serial() / 2 ** 20;
  });
}

/** Another process takes a bank and trades with it, and the node that holds the bank is not told. */
export async function tradeElsewhere({ world, dice }) {
  const { database } = world;
  const id = { kind: "record", key: `banks:${dice.pick(BANKS)}` };
  if (!database.values.get(nameOf(id))?.trades) return;
  world.lossy = true;
  const { fence, revision, parts } = await database.memory.documents.load(id);
  const trade = world.serial();
  database.trades.changed.set(trade, [nameOf(id)]);
  const changed = { trades: [...joinParts(parts).trades, trade] };
  const changes = splitValue(changed, (value) => encodeValue(value, () => undefined));
  await database.commit([{ ...id, fence, base: revision, revision: revision + 1, changes, receipts: [] }], []);
}

export const MARKET_ACTIONS = {
  useBank: { weight: 12, act: useBank, always: true },
  useMarket: { weight: 12, act: useMarket },
  moveBetweenBanks: { weight: 8, alone: true, act: moveBetweenBanks },
};
