// The walk, while the game thread also talks to a Redis on the driver's core.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Redis } from "ioredis";
import { freePort } from "../../cluster/free-port.js";
import { CACHE } from "../paths.js";
import { Program } from "../program.js";
import { median } from "../sample.js";
import { HOST } from "../workloads.js";
import type { Setup, Variant } from "./variant.js";

async function start(limits: object): Promise<Setup> {
  const port = String(await freePort());
  const server = new Program("Redis", "driver", ["redis-server", "--bind", HOST, "--port", port, "--save", ""]);
  const url = `redis://${HOST}:${port}`;
  // It is refused until Redis has started, and tries again.
  const redis = new Redis(url).on("error", () => undefined);
  const stop = (): Promise<void> => {
    redis.disconnect();
    return server.stop();
  };
  await redis.ping().catch(async (cause: unknown) => {
    await stop();
    throw new Error("The benchmark needs redis-server", { cause });
  });
  return {
    settings: { limits },
    nodeArguments: ["--import", pathToFileURL(join(CACHE, "variants/database.server.js")).href],
    variables: { BENCH_REDIS_URL: url },
    watch() {
      const earlier = redis.llen("timesMs");
      return async () => {
        const timesMs = await redis.lrange("timesMs", await earlier, -1);
        return timesMs.length > 0 ? { roundTripsMs: median(timesMs.map(Number)) } : {};
      };
    },
    stop,
  };
}

export const database: Variant = {
  title: "Zoneline, database",
  players: 990,
  rounds: 1,
  against: "database-unpaused",
  start: () => start({}),
};

export const databaseUnpaused: Variant = {
  title: "Zoneline, database, no pause",
  players: 990,
  rounds: 1,
  against: "database",
  start: () => start({ readPauseMs: 0 }),
};
