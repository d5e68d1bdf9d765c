import { Redis } from "ioredis";
import { CLUSTER_FORMAT } from "../../src/cluster/directory.js";
import { RedisDirectory } from "../../src/cluster/redis-directory.js";

/** What nodes send. The commands inside their scripts are not counted again. */
const SENT = ["eval", "evalsha", "publish", "ping", "subscribe"];

export interface Cost {
  readonly seconds: number;
  readonly commands: number;
  readonly cpuSeconds: number;
}

async function reading(redis: Redis): Promise<Cost> {
  const info = await redis.info("all");
  const figure = (pattern: string): number => Number(new RegExp(`^${pattern}([\\d.]+)`, "m").exec(info)?.[1] ?? 0);
  return {
    seconds: performance.now() / 1000,
    commands: SENT.reduce((sum, command) => sum + figure(`cmdstat_${command}:calls=`), 0),
    cpuSeconds: figure("used_cpu_sys:") + figure("used_cpu_user:"),
  };
}

/** What Redis does while `work` runs, by its own counters. */
export async function costOf(url: string, work: () => Promise<unknown>): Promise<Cost> {
  const redis = new Redis(url);
  const before = await reading(redis);
  await work();
  const after = await reading(redis);
  redis.disconnect();
  return {
    seconds: after.seconds - before.seconds,
    commands: after.commands - before.commands,
    cpuSeconds: after.cpuSeconds - before.cpuSeconds,
  };
}

/** Redis's CPU for one heartbeat, which grows with the record of nodes that it rewrites. */
export async function heartbeatSeconds(url: string, nodes: number): Promise<number> {
  const directory = new RedisDirectory(url, `bench${nodes}`, 60_000);
  await directory.connect();
  const beat = (index: number): Promise<unknown> => {
    const database = { kind: "a store", checked: true };
    const url = `wss://zone${index}.example.com:7777`;
    const info = { format: CLUSTER_FORMAT, url, seats: 3000, hasRoom: true, dataVersion: 0, database };
    const lease = { leaseMs: 60_000, eraMs: 60_000, levels: ["base", "test", "virus_war"] };
    return directory.heartbeat({ node: `node${index}`, info, known: false, ...lease });
  };
  const beats = async (count: number): Promise<void> => {
    for (let index = 0; index < count; index++) await beat(index % nodes);
  };
  await beats(nodes);
  const count = 1000;
  const { cpuSeconds } = await costOf(url, () => beats(count));
  await directory.close();
  return cpuSeconds / count;
}
