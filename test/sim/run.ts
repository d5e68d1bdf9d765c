import { setImmediate } from "node:timers/promises";
import { Dice } from "./dice.js";
import { brokenStore, newLevels, newVersion, overlap, straggler } from "./scenarios/bad-timing.js";
import { cluster } from "./scenarios/cluster.js";
import { crowd } from "./scenarios/crowd.js";
import { economy, races, rush } from "./scenarios/economy.js";
import { orders } from "./scenarios/orders.js";
import { patch } from "./scenarios/patch.js";
import { burst, death, drain, outage } from "./scenarios/promises.js";
import { long, single } from "./scenarios/single.js";
import { type Watchers, World } from "./world.js";

/** Weights are each one's share of the default mix, in seeds per thousand. */
export const SCENARIOS = {
  single: { weight: 858, play: single },
  long: { weight: 2, play: long },
  cluster: { weight: 40, play: cluster },
  crowd: { weight: 10, play: crowd },
  orders: { weight: 10, play: orders },
  economy: { weight: 56, play: economy },
  races: { weight: 4, play: races },
  rush: { weight: 2, play: rush },
  burst: { weight: 2, play: burst },
  drain: { weight: 2, play: drain },
  death: { weight: 2, play: death },
  outage: { weight: 2, play: outage },
  straggler: { weight: 2, play: straggler },
  overlap: { weight: 2, play: overlap },
  newLevels: { weight: 2, play: newLevels },
  newVersion: { weight: 2, play: newVersion },
  patch: { weight: 10, play: patch },
  brokenStore: { weight: 2, play: brokenStore },
};

const MIX = Object.entries(SCENARIOS).map(([name, { weight }]) => ({ name, weight }));

export function scenarioOf(seed: number) {
  return new Dice(~seed).weighted(MIX).name;
}

/** Plays one seed. `failure` is the first thing that went wrong, if anything did. */
export async function runSeed(seed: number, scenario = scenarioOf(seed), watchers: Watchers = {}) {
  const world = new World(seed, watchers);
  const onRejection = (error) => world.fail(new Error(`Unhandled rejection: ${error}`, { cause: error }));
  process.on("unhandledRejection", onRejection);
  try {
    await SCENARIOS[scenario].play(world);
    // Node reports a rejection only on the next turn of its loop.
    await setImmediate();
    world.check();
    return { world };
  } catch (failure) {
    await setImmediate();
    return { world, failure };
  } finally {
    process.off("unhandledRejection", onRejection);
  }
}
