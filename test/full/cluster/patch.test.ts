import { join } from "node:path";
import { StringValueSchema, UInt32ValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished, test } from "vitest";
import { allDocuments } from "../../../src/database/all-documents.js";
import { joinParts } from "../../../src/persistence/tracked-value.js";
import { seededRandom } from "../../../src/runtime/random.js";
import { startPostgres } from "../../support/postgres.js";
import { drain, SOON, startFleet } from "./fleet.js";

const [PLAYERS, STALLS] = [300, 60];

const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

/** `told` is the highest count of their trades that they have been answered with. */
async function addTrader(fleet, index, refusals) {
  const trader = await fleet.connect(`p${index}`, index);
  const market = trader.client.game({ handler: "market", input: UInt32ValueSchema, output: StringValueSchema });
  market.on(({ value }) => {
    if (Number(value)) trader.told = Math.max(trader.told, Number(value));
    else refusals.add(value);
  });
  expect(await trader.client.join({ level: 1 })).toMatchObject({ ok: true });
  return Object.assign(trader, { market, told: 0 });
}

async function storedIn(database) {
  const stored = { account: new Map(), record: new Map() };
  for await (const [{ kind, key }, parts] of allDocuments(database)) stored[kind]?.set(key, joinParts(parts));
  return stored;
}

test("300 traders ride through a patch of their data and of a record, with a kill in the middle, and it all adds up", async () => {
  const { url: database } = await startPostgres();
  const levels = [{ type: 1, name: "base", game: "field" }];
  const config = { hooks: join(import.meta.dirname, "market.ts"), levels, database };
  const fleet = await startFleet({ capacity: 30, config });
  const [traders, refusals, random] = [[], new Set(), seededRandom(1)];
  // In batches, since an address may have only so many logins under way.
  while (traders.length < PLAYERS) {
    const batch = Array.from({ length: 100 }, (_, index) => addTrader(fleet, traders.length + index, refusals));
    traders.push(...(await Promise.all(batch)));
  }

  const below = (count) => Math.floor(random() * count);
  let [turn, channels] = [0, 12];
  const playing = setInterval(() => {
    for (let count = 0; count < 10; count++, turn++) {
      traders[turn % PLAYERS].market.send({ value: 2 * ((turn + Math.floor(turn / PLAYERS)) % STALLS) + below(2) });
    }
    void traders[below(PLAYERS)].client.join({ level: 1, channel: below(channels) });
  }, 50);
  onTestFinished(() => clearInterval(playing));
  const until = (isDone) => expect.poll(isDone, SOON).toBe(true);
  const untilEachHasTraded = () => {
    const before = traders.map(({ told }) => told);
    return until(() => traders.every(({ told }, index) => told > before[index]));
  };
  await untilEachHasTraded();

  fleet.env.PATCHED = "yes";
  await drain(fleet.nodes[0]);
  await fleet.start(0);
  // New channels open on the node that has the fewest players, which is the patched one.
  channels += 4;
  await until(() => refusals.has("newer"));
  fleet.nodes[1].child.kill("SIGKILL");
  await fleet.nodes[1].exited;
  await fleet.start(1);
  await drain(fleet.nodes[2]);
  await fleet.start(2);
  await untilEachHasTraded();
  clearInterval(playing);
  expect(traders.filter(({ problems }) => problems.includes("closed")).map(({ account }) => account)).toEqual([]);
  expect([...refusals].filter((reason) => ["threw", "migration failed"].includes(reason))).toEqual([]);
  await Promise.all(traders.map(({ client }) => client.close()));
  await Promise.all(fleet.nodes.map(drain));

  const stored = await storedIn(database);
  const [accounts, stalls] = [[...stored.account.values()], [...stored.record.values()]];
  for (const { account, told } of traders) {
    const { paid, trades, ...rest } = stored.account.get(account);
    expect(rest).toEqual({ wallet: { gold: 10 * (1000 - paid) } });
    expect(trades).toBeGreaterThanOrEqual(told);
  }
  expect(stalls.map((stall) => Object.keys(stall).sort())).toEqual(Array(STALLS).fill(["till", "trades"]));
  expect(sum(stalls, ({ till }) => till.gold) + sum(accounts, ({ wallet }) => wallet.gold)).toBe(PLAYERS * 10_000);
  expect(sum(stalls, ({ trades }) => trades)).toBe(sum(accounts, ({ trades }) => trades));
});
