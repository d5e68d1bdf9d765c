import { driverGaveOut, holds, type Sample, verdictOf } from "./sample.js";
import { MOST_PLAYERS } from "./workloads.js";

const GROWTH = 1.1;

/** While the server has this much of its core to spare, steps are longer. */
const LIGHT_LOAD = 0.4;
const LIGHT_GROWTH = 1.3;

/** Whole channels. */
const STEP = 30;

export interface Capacity {
  /** The largest run that held, if any did. */
  readonly held: Sample | undefined;
  /** The size that did not hold. */
  readonly failedAt: number;
  readonly limitedBy: "server" | "driver";
}

/** Adds players to one server until it fails twice running at one size, since once may be a neighbour's noise. */
export async function findCapacity(start: number, measure: (players: number) => Promise<Sample>): Promise<Capacity> {
  let held: Sample | undefined;
  let players = start;
  while (players <= MOST_PLAYERS) {
    const first = await measure(players);
    const sample = holds(first) ? first : await measure(players);
    if (verdictOf(sample) === "invalid") throw new Error(`the search's run of ${players} was invalid`);
    if (!holds(sample)) return { held, failedAt: players, limitedBy: driverGaveOut(sample) ? "driver" : "server" };
    held = sample;
    const growth = (sample.cpuUs * players) / 1e6 < LIGHT_LOAD ? LIGHT_GROWTH : GROWTH;
    players = Math.max(players + STEP, Math.round((players * growth) / STEP) * STEP);
  }
  return { held, failedAt: players, limitedBy: "driver" };
}
