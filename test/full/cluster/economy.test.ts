import { join } from "node:path";
import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished, test } from "vitest";
import { createZoneClient } from "../../../src/client/node.js";
import { SqlDatabase } from "../../../src/database/sql-database.js";
import { decodeValue } from "../../../src/index.js";
import { joinParts } from "../../../src/persistence/tracked-value.js";
import { folderWith } from "../../support/cli.js";
import { startPostgres } from "../../support/postgres.js";
import { viewIn } from "../../support/redis.js";
import { drain, logged, SOON, startFleet } from "./fleet.js";

const ACCOUNTS = ["ada", "bob", "cy", "dee", "eve", "fay", "gus", "hal", "ivy"];
const ITEMS = ACCOUNTS.flatMap((account) => [`shield-${account}`, `sword-${account}`]);

/** Players who trade all the time, and come back whatever ends their visit. `outcomes` has what they were told. */
async function startTraders({ urls, tokenFor }) {
  const outcomes = [];
  let trades = 0;
  for (const [index, account] of ACCOUNTS.entries()) {
    const url = urls.map((_, step) => urls[(index + step) % urls.length]);
    const client = createZoneClient({ url, token: await tokenFor(account) });
    const trader = client.game({ handler: "trader", input: StringValueSchema, output: StringValueSchema });
    trader.on(({ value }) => outcomes.push({ account, ...JSON.parse(value) }));
    let isEntering = false;
    const timer = setInterval(async () => {
      if (client.status === "connected" && client.seat) trader.send({ value: String(++trades) });
      else if (!isEntering) {
        isEntering = true;
        if ((await client.connect()).ok && !client.seat) await client.join({ level: 1 });
        isEntering = false;
      }
    }, 150);
    onTestFinished(() => [clearInterval(timer), client.close()][1]);
  }
  /** Resolves when this many of them have each had another trade confirmed. */
  const confirmed = (count) => {
    const since = trades;
    const traders = () => new Set(outcomes.filter(({ id, ok }) => ok && id > since).map(({ account }) => account)).size;
    return expect.poll(traders, SOON).toBeGreaterThanOrEqual(count);
  };
  return { outcomes, confirmed };
}

/** The accounts, and every other place where gold or an item can be. */
async function readAll(location) {
  const database = new SqlDatabase(location);
  onTestFinished(() => database.close());
  const { records, commands } = database.documents;
  const recordAt = async (key) => joinParts(await records.read(key));
  const accounts = {};
  const elsewhere = [await recordAt("guilds:Owls")];
  for (const { item } of await Promise.all(ITEMS.map((id) => recordAt(`lots:${id}`)))) {
    if (item) elsewhere.push({ gold: 0, items: [item] });
  }
  for (const account of ACCOUNTS) {
    accounts[account] = decodeValue((await database.accounts.read(account)).data);
    const mail = await commands.pending({ account, names: ["economy.receive"], limit: 1000 });
    elsewhere.push(...mail.map(({ args }) => decodeValue(args)));
  }
  return { accounts, goods: [...Object.values(accounts), ...elsewhere] };
}

test.each([
  ["SQLite", async () => join(folderWith(), "zoneline.db")],
  ["PostgreSQL", async () => (await startPostgres()).url],
])("on %s, a bank and a market lose and double nothing, whatever befalls three nodes", async (_, newDatabase) => {
  const database = await newDatabase();
  const hooks = join(import.meta.dirname, "economy-hooks.ts");
  const fleet = await startFleet({ capacity: 3, config: { hooks, database, leaseMs: 1000 } });
  const { nodes, redis } = fleet;
  const { outcomes, confirmed } = await startTraders(fleet);
  const kill = (node) => [node.child.kill("SIGKILL"), node.exited][1];
  await confirmed(ACCOUNTS.length);

  // Every other time, two die one after the other.
  for (let round = 0, kills = 0; kills < 20; round++) {
    const victims = [round % 3, (round + 1) % 3].slice(0, 1 + (round % 2));
    for (const index of victims) await kill(nodes[index]);
    kills += victims.length;
    await Promise.all(victims.map((index) => fleet.start(index)));
    await confirmed(ACCOUNTS.length - 3);
  }

  for (const index of nodes.keys()) {
    await drain(nodes[index]);
    await fleet.start(index);
    await confirmed(ACCOUNTS.length - 3);
  }

  // SQLite has one lock, so a node that freezes while it has that stops the others until it wakes.
  const members = async () => Object.keys((await viewIn(redis)).nodes).length;
  await expect.poll(members, SOON).toBe(3);
  nodes[0].child.kill("SIGSTOP");
  await expect.poll(members, SOON).toBeLessThan(3);
  if (database.startsWith("postgres")) await confirmed(3);
  nodes[0].child.kill("SIGCONT");
  await confirmed(ACCOUNTS.length);

  const seen = nodes.map(({ logs }) => logs.length);
  const hasNoticed = ({ logs }, index) => logged({ logs: logs.slice(seen[index]) }, "cannot reach Redis");
  await redis.stop();
  await expect.poll(() => nodes.every(hasNoticed), SOON).toBe(true);
  await redis.start();
  await confirmed(ACCOUNTS.length);

  await Promise.all(nodes.map(kill));
  const { accounts, goods } = await readAll(database);
  expect(goods.flatMap(({ items }) => items.map(({ id }) => id)).sort()).toEqual(ITEMS.toSorted());
  expect(goods.reduce((sum, { gold }) => sum + gold, 0)).toBe(100 * ACCOUNTS.length);
  const times = ({ account, id }) => accounts[account].trades.filter((trade) => trade === id).length;
  expect(outcomes.filter((outcome) => times(outcome) !== Number(outcome.ok))).toEqual([]);
  const results = outcomes.map(({ result }) => result);
  expect(results).toEqual(expect.arrayContaining(["Deposited", "Withdrawn", "Listed", "Bought"]));
});
