import { join } from "node:path";
import { UInt32ValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished } from "vitest";
import { freePort } from "../../../load/cluster/free-port.js";
import { mintToken } from "../../../src/cli/mint.js";
import { createZoneClient } from "../../../src/client/node.js";
import { decodeValue } from "../../../src/index.js";
import { folderWith, serve } from "../../support/cli.js";
import { afterHeartbeats, startRedis, startSettledRedis } from "../../support/redis.js";
import { scrape, startServer } from "../../support/server.js";
import { startProxy } from "./proxy.js";

const SECRET = "a secret that is only for these tests";

export const SOON = { interval: 50, timeout: 60_000 };

export const next = (source, ...name) => new Promise((resolve) => source.on(...name, resolve));

/** A node in this process. It resolves once the others know that it takes players. */
export async function startNode(redis, options) {
  const port = await freePort();
  const node = await startServer({ port, redis: redis.url, publicUrl: `ws://127.0.0.1:${port}`, ...options });
  await afterHeartbeats(redis);
  return node;
}

/** Node processes on a real Redis, with tokens, and with saves in a second Redis that no test disturbs. */
export async function startFleet({
  count = 3,
  capacity = 10,
  config = {},
  env: extraEnv = {},
  proxied = false,
  started = count,
} = {}) {
  const [redis, storage] = await Promise.all([startSettledRedis(), startRedis()]);
  const env = { ZONELINE_JWT_SECRET: SECRET, STORE_REDIS_URL: storage.url, ...extraEnv };
  const ports = await Promise.all(Array.from({ length: count }, freePort));
  const urls = ports.map((port) => `ws://127.0.0.1:${port}`);
  /** If `proxied`, each node reaches Redis through its own. */
  const proxies = proxied ? await Promise.all(ports.map(() => startProxy(redis.port))) : [];
  const nodes = [];
  /** `changes` to the configuration stand for a new build. */
  const start = async (index, changes = {}) => {
    const settings = { hooks: join(import.meta.dirname, "hooks.ts"), ...config, ...changes };
    const file = join(folderWith({ "zoneline.json": JSON.stringify(settings) }), "zoneline.json");
    const redisUrl = (proxies[index] ?? redis).url;
    const place = ["--port", ports[index], "--ops-port", 0, "--public-url", urls[index], "--redis", redisUrl];
    nodes[index] = await serve([...place, "--capacity", capacity, "--config", file].map(String), { env });
    const { logs } = nodes[index];
    onTestFinished(() => expect(logs.filter(({ msg }) => msg === "internal error")).toEqual([]));
    await afterHeartbeats(redis);
  };
  await Promise.all(ports.slice(0, started).map((_, index) => start(index)));
  const tokenFor = (account) => mintToken({ secret: SECRET, account, name: account, ttlSeconds: 3600 });

  /** A client that starts at node `first`, and notes what happens to it. */
  const connect = async (account, first = 0, options = {}) => {
    const url = urls.map((_, index) => urls[(first + index) % count]);
    const client = createZoneClient({ url, token: await tokenFor(account), ...options });
    onTestFinished(() => client.close());
    const tally = client.game({ handler: "tally", input: UInt32ValueSchema, output: UInt32ValueSchema });
    const player = { account, client, tally, counts: [], problems: [] };
    tally.on(({ value }) => player.counts.push(value));
    for (const problem of ["reconnecting", "closed", "left"]) client.on(problem, () => player.problems.push(problem));
    expect(await client.connect()).toMatchObject({ ok: true });
    return player;
  };

  return {
    redis,
    storage,
    proxies,
    tokenFor,
    nodes,
    urls,
    env,
    start,
    connect,
    /** They connect first, spread over the nodes, and then all join at once. */
    async crowd(size, level = 1) {
      const players = await Promise.all(Array.from({ length: size }, (_, index) => connect(`p${index}`, index)));
      const outcomes = await Promise.all(players.map(({ client }) => client.join({ level })));
      expect(outcomes.filter(({ ok }) => !ok)).toEqual([]);
      return players;
    },
    stored: async (account) => decodeValue((await storage.call("HGET", `player:${account}`, "data")) ?? "{}"),
  };
}

/** Adds to the player's count, and resolves with the total. */
export async function add(player, value) {
  player.tally.send({ value });
  return (await next(player.tally)).value;
}

export async function drain(node) {
  node.child.kill("SIGTERM");
  expect((await node.exited).code).toBe(0);
}

export function logged(node, text) {
  return node.logs.some((line) => JSON.stringify(line).includes(text));
}

/** By each node's own /metrics: a list per node of [channel, players]. */
export function channelsOn(nodes, level = "base") {
  const pattern = new RegExp(`^zoneline_channel_players\\{level="${level}",channel="(\\d+)"\\}$`);
  const read = async (node) =>
    Object.entries(await scrape(node)).flatMap(([name, players]) => {
      const [, channel] = pattern.exec(name) ?? [];
      return channel === undefined ? [] : [[Number(channel), players]];
    });
  return Promise.all(nodes.map(read));
}

/** One owner for each channel, and one object for each account: the nodes and the clients tell the same story. */
export async function expectWhole(nodes, players) {
  const story = async () => {
    const owned = (await channelsOn(nodes)).flat().sort(([a], [b]) => a - b);
    const seats = players.map(({ client }) => (client.status === "connected" ? client.seat?.channel : undefined));
    const seen = [...new Set(seats)]
      .sort((a, b) => a - b)
      .map((id) => [id, seats.filter((seat) => seat === id).length]);
    const names = ({ client }) => [...client.objects.values()].filter(({ type }) => type === 1).map(({ name }) => name);
    const company = (index) =>
      players.filter((_, other) => seats[other] === seats[index]).map(({ account }) => account);
    expect(owned).toEqual(seen);
    players.forEach((player, index) => void expect(names(player).sort()).toEqual(company(index).sort()));
    return true;
  };
  await expect.poll(story, SOON).toBe(true);
  expect(new Set(players.map(({ client }) => client.id)).size).toBe(players.length);
}

export async function total(nodes, sample) {
  return (await Promise.all(nodes.map(scrape))).reduce((sum, samples) => sum + samples[sample], 0);
}
