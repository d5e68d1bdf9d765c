import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createSecureContext, createServer } from "node:tls";
import { expect, test } from "vitest";
import { CLUSTER_FORMAT } from "../../../src/cluster/directory.js";
import { nameOf } from "../../../src/persistence/storage.js";
import { SECRET } from "../../accounts/store.js";
import { FREE_PORTS, folderWith, launch, serve } from "../../support/cli.js";
import { CLUSTER_KEY as KEY, startRedis, viewIn } from "../../support/redis.js";
import { add, expectWhole, logged, next, SOON, startFleet, total } from "./fleet.js";
import { startProxy } from "./proxy.js";

/** Periodic saves would hide a last save that was lost. */
const config = { limits: { saveIntervalMs: 600_000 } };

/** For a lone node, whose lease is short only so that it starts sooner. */
function argsFor(redisUrl) {
  const file = join(folderWith({ "zoneline.json": '{ "leaseMs": 1000 }' }), "zoneline.json");
  return [...FREE_PORTS, "--redis", redisUrl, "--public-url", "ws://127.0.0.1:7777", "--config", file];
}

/** Logs in to the account again on each node in turn. Each login must close the one before, and find what it did. */
async function expectOneObject(fleet, first) {
  let [player, count] = [first, await add(first, 1)];
  for (const index of fleet.nodes.keys()) {
    const replaced = next(player.client, "closed");
    player = await fleet.connect(first.account, index);
    await player.client.join({ level: 1 });
    expect([await add(player, 1), (await replaced).reason]).toEqual([++count, "replaced"]);
  }
}

test("a node that gets back to an empty Redis too late saves its players before it closes them", async () => {
  const fleet = await startFleet({ count: 2, capacity: 2, config, proxied: true, env: { STORE_DELAY_MS: "100" } });
  const players = await fleet.crowd(4);
  await Promise.all(players.map((player) => add(player, 5)));
  fleet.proxies[1].refusing = true;
  await fleet.redis.restart();
  await expect.poll(async () => (await viewIn(fleet.redis)).settled, SOON).toBe(true);
  fleet.proxies[1].refusing = false;
  await expect.poll(() => players.filter(({ problems }) => problems.length > 0).length, SOON).toBe(2);
  await expectWhole(fleet.nodes, players);
  expect(await Promise.all(players.map((player) => add(player, 1)))).toEqual([6, 6, 6, 6]);
});

test("a node whose connections a NAT has forgotten reconnects within its lease", async () => {
  const fleet = await startFleet({ count: 2, capacity: 2, config, proxied: true });
  const players = await fleet.crowd(4);
  const names = async () => Object.keys((await viewIn(fleet.redis)).nodes).sort();
  const before = await names();
  fleet.proxies[1].forget();
  await expect.poll(() => logged(fleet.nodes[1], "Redis is back"), SOON).toBe(true);
  expect([await names(), players.flatMap(({ problems }) => problems)]).toEqual([before, []]);
  await expectOneObject(fleet, players[0]);
});

test("after a failover that leaves them connected to the old primary, nodes find the new one and restore its claims", async () => {
  const [fleet, replica] = await Promise.all([startFleet({ count: 2, config, proxied: true }), startRedis()]);
  const { redis, proxies } = fleet;
  const [player] = await fleet.crowd(1);
  const claims = async (server) => (await server.call("HKEYS", KEY)).filter((field) => field.startsWith("account:"));
  // The replica has the cluster's record, but lags too far to have the last claim.
  await replica.call("HSET", KEY, ...(await redis.call("HGETALL", KEY)));
  await replica.call("HDEL", KEY, ...(await claims(redis)));
  for (const proxy of proxies) proxy.targetPort = replica.port;
  await redis.call("REPLICAOF", "127.0.0.1", replica.port);

  await expect.poll(() => fleet.nodes.every((node) => logged(node, "Redis is back")), SOON).toBe(true);
  await expect.poll(() => claims(replica), SOON).toHaveLength(1);
  expect([logged(fleet.nodes[0], "READONLY"), player.problems]).toEqual([true, []]);
  await expectOneObject(fleet, player);
});

test.each(["volatile-lru", "allkeys-lru"])("on a full Redis under %s, an account has one object", async (policy) => {
  const fleet = await startFleet({ count: 2, config });
  const { redis } = fleet;
  const [player] = await fleet.crowd(1);
  // So low a limit evicts all that the policy allows, and leaves Redis full.
  await redis.call("CONFIG", "SET", "maxmemory-policy", policy, "maxmemory", 1);
  if (policy === "allkeys-lru") {
    expect(await redis.call("INFO", "stats")).toMatch(/^evicted_keys:[1-9]/m);
    await redis.call("CONFIG", "SET", "maxmemory", 0);
  }
  await expectOneObject(fleet, player);
  await expect.poll(() => total(fleet.nodes, "zoneline_redis_up"), SOON).toBe(2);
});

test("the claims that a dead node left behind are deleted once they expire", async () => {
  const redis = await startRedis();
  const claimsOf = (key) => [nameOf({ kind: "account", key }), nameOf({ kind: "record", key: `banks:${key}` })];
  for (const claim of claimsOf("expired")) await redis.call("HSET", KEY, claim, "dead 1");
  for (const claim of claimsOf("current")) await redis.call("HSET", KEY, claim, `dead ${Date.now() + 3_600_000}`);
  await serve(argsFor(redis.url));
  const claims = async () => (await redis.call("HKEYS", KEY)).filter((field) => field.includes(":")).sort();
  await expect.poll(claims, SOON).toEqual(claimsOf("current"));
});

test("rediss:// connects through a front that chooses its certificate by SNI", async () => {
  const [redis, folder] = [await startRedis(), folderWith()];
  const [right, other] = ["localhost", "other.invalid"].map((name) => {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`;
    execFileSync("openssl", `${request} -keyout ${name}.key -out ${name}.pem`.split(" "), {
      cwd: folder,
      stdio: "pipe",
    });
    return { key: readFileSync(join(folder, `${name}.key`)), cert: readFileSync(join(folder, `${name}.pem`)) };
  });
  const SNICallback = (name, done) => done(null, createSecureContext(name === "localhost" ? right : other));
  const front = await startProxy(redis.port, (accept) => createServer({ ...other, SNICallback }, accept));
  await serve(argsFor(`rediss://localhost:${front.port}`), {
    env: { NODE_EXTRA_CA_CERTS: join(folder, "localhost.pem") },
  });
  expect(Object.keys((await viewIn(redis)).nodes)).toHaveLength(1);
});

test.each([
  ["/16", "DB index is out of range"],
  ["/game", "not a database number"],
])("a Redis URL that ends in %s is refused at the start", async (path, message) => {
  const redis = await startRedis();
  const { code, stderr } = await launch(["serve", ...argsFor(redis.url + path)]).exited;
  expect([code, stderr, await redis.call("DBSIZE")]).toEqual([1, expect.stringContaining(message), 0]);
});

test.each([
  ["no channels", ["resetchannels"]],
  ["no right to publish", ["allchannels", "-publish"]],
])("an ACL user with %s is told of in the log", async (_, rules) => {
  const redis = await startRedis();
  await redis.call("ACL", "SETUSER", "zone", "on", ">secret", "allkeys", "allcommands", ...rules);
  const { child } = launch(["serve", ...argsFor(redis.url.replace("//", "//zone:secret@"))]);
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  await expect.poll(() => output, SOON).toMatch(/"level":(50|"error").*NOPERM/);
});

test("a node refuses a cluster of another format, names its nodes, and touches neither Redis nor the database", async () => {
  const redis = await startRedis();
  const other = { format: CLUSTER_FORMAT - 1, url: "ws://127.0.0.1:7778", expires: Date.now() + 60_000 };
  const view = JSON.stringify({ era: 1, renewed: 1, epoch: 1, settled: true, nodes: { other }, leases: {} });
  await redis.call("HSET", KEY, "view", view);
  const folder = folderWith();
  const args = [...argsFor(redis.url), "--database", join(folder, "zoneline.db")];
  const env = { ZONELINE_JWT_SECRET: SECRET };
  const { code, stderr } = await launch(["serve", ...args], { env }).exited;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/another Zoneline release.*ws:\/\/127\.0\.0\.1:7778/)]);
  expect([await redis.call("DBSIZE"), await redis.call("HGETALL", KEY)]).toEqual([1, ["view", view]]);
  expect(readdirSync(folder)).toEqual([]);

  await redis.call("HSET", KEY, "view", view.replace(other.expires, Date.now() - 1));
  await serve(args, { env });
  expect(readdirSync(folder)).toContain("zoneline.db");
});
