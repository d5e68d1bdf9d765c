import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../../load/cluster/free-port.js";
import { mintToken } from "../../../src/cli/mint.js";
import { createZoneClient } from "../../../src/client/node.js";
import { seededRandom } from "../../../src/runtime/random.js";
import { SECRET } from "../../accounts/store.js";
import { admin, TOKEN } from "../../ops/operator.js";
import { folderWith, ROOT, serve } from "../../support/cli.js";
import { startPostgres } from "../../support/postgres.js";
import { startSettledRedis } from "../../support/redis.js";
import { SOON, total } from "./fleet.js";

const [ORDERS, BUYERS, SENDERS] = [1000, 20, 20];

const DATABASES = {
  SQLite: async () => join(folderWith(), "zoneline.db"),
  PostgreSQL: async () => (await startPostgres()).url,
};

async function startShops(database) {
  const redis = await startSettledRedis();
  const levels = [{ type: 1, name: "base", game: "field", capacity: 5 }];
  const config = { hooks: join(ROOT, "test/support/shop.ts"), levels, database };
  const file = join(folderWith({ "zoneline.json": JSON.stringify(config) }), "zoneline.json");
  const env = { ZONELINE_JWT_SECRET: SECRET, ZONELINE_ADMIN_TOKEN: TOKEN };
  const start = async () => {
    const port = await freePort();
    const place = ["--port", port, "--ops-port", 0, "--public-url", `ws://127.0.0.1:${port}`, "--redis", redis.url];
    return serve([...place, "--config", file].map(String), { env });
  };
  return Promise.all([start(), start(), start()]);
}

test.each(Object.keys(DATABASES))(
  "on %s, 1,000 orders that are each sent twice count once, while buyers switch, log out and lose a node",
  async (kind) => {
    const nodes = await startShops(await DATABASES[kind]());
    const [victim, ...survivors] = nodes;
    const random = seededRandom(1);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const accounts = Array.from({ length: BUYERS }, (_, index) => `buyer ${index}`);

    const clients = new Map();
    const logIn = async (account, among) => {
      clients.get(account)?.close();
      const token = await mintToken({ secret: SECRET, account, name: account, ttlSeconds: 3600 });
      const client = createZoneClient({ url: [pick(among).url, ...among.map(({ url }) => url)], token });
      onTestFinished(() => client.close());
      clients.set(account, client);
      return (await client.connect()).ok && (await client.join({ level: 1 })).ok;
    };
    await Promise.all(accounts.map((account) => logIn(account, nodes)));

    const stir = (account) => {
      const roll = random();
      if (roll < 0.6) void clients.get(account).join({ level: 1, channel: Math.floor(random() * 8) });
      else if (roll < 0.8) clients.get(account).close();
      else void logIn(account, nodes);
    };
    // Each is for another number of gems, so that one lost and one doubled cannot cancel out.
    const orders = Array.from({ length: ORDERS }, (_, index) => ({
      account: pick(accounts),
      command: "shop.grant",
      args: { gems: index + 1 },
      id: `order-${index}`,
    }));
    const send = async (order) => {
      const attempt = () => admin(pick(nodes), "call", order).catch(() => ({}));
      await expect.poll(async () => (await attempt()).status, SOON).toMatch(/^(pending|done)$/);
    };
    const waiting = orders.entries();
    const sender = async () => {
      for (const [index, order] of waiting) {
        if (index % 10 === 0) stir(pick(accounts));
        if (index === ORDERS / 2) victim.child.kill("SIGKILL");
        await Promise.all([send(order), send(order)]);
      }
    };
    await Promise.all(Array.from({ length: SENDERS }, sender));

    await Promise.all(accounts.map((account) => expect.poll(() => logIn(account, survivors), SOON).toBe(true)));
    const gems = async (account) => (await admin(survivors[0], `account?account=${account}`)).data.gems;
    const paidFor = (buyer) => orders.reduce((sum, { account, args }) => sum + (account === buyer ? args.gems : 0), 0);
    await expect.poll(() => Promise.all(accounts.map(gems)), SOON).toEqual(accounts.map(paidFor));
    expect(await total(survivors, "zoneline_redirects_total")).toBeGreaterThan(0);
    expect(nodes.flatMap(({ logs }) => logs.filter(({ msg }) => msg === "internal error"))).toEqual([]);
  },
);
