import { driverGaveOut, holds, isCalm, type Sample, serverShare, verdictOf } from "./sample.js";
import { MOST_PLAYERS, TICK_MS } from "./workloads.js";

const GROWTH = 1.05;

/**
 * Below this share of a core and this p99 beyond a tick, steps are longer, up to a doubling. Each is the most that stays
 * below both even if they grow with the square of the players. So a long step does not pass the limit.
 */
const LIGHT_LOAD = { share: 0.55, delayMs: 20 };
const MOST_GROWTH = 2;

/** A size fails after two calm runs that do not hold, or after this many of any kind. */
const MOST_TRIES = 15;

/** Whole channels. */
const STEP = 30;

export interface Capacity {
  /** The largest run that held, if any did. */
  readonly held: Sample | undefined;
  /** The size that did not hold. */
  readonly failedAt: number;
  /** It is "host" if the last try was disturbed, and the server might hold more. */
  readonly limitedBy: "server" | "driver" | "host";
}

async function tryHolding(measure: () => Promise<Sample>): Promise<Sample> {
  for (let tries = 1, calmTries = 0; ; tries++) {
    const sample = await measure();
    if (verdictOf(sample) === "invalid") throw new Error(`the search's run of ${sample.players} was invalid`);
    if (isCalm(sample)) calmTries++;
    if (holds(sample) || calmTries === 2 || tries === MOST_TRIES) return sample;
  }
}

function causeOf(failure: Sample): Capacity["limitedBy"] {
  if (!isCalm(failure)) return "host";
  return driverGaveOut(failure) ? "driver" : "server";
}

function growthAfter(sample: Sample): number {
  const delayMs = (sample.p99Ms as number) - TICK_MS;
  const load = Math.max(serverShare(sample) / LIGHT_LOAD.share, delayMs / LIGHT_LOAD.delayMs);
  return Math.min(Math.max(GROWTH, Math.sqrt(1 / load)), MOST_GROWTH);
}

/** Adds players to one server until a size fails. */
export async function findCapacity(start: number, measure: (players: number) => Promise<Sample>): Promise<Capacity> {
  let held: Sample | undefined;
  let players = start;
  while (players <= MOST_PLAYERS) {
    const sample = await tryHolding(() => measure(players));
    if (!holds(sample)) return { held, failedAt: players, limitedBy: causeOf(sample) };
    held = sample;
    players = Math.max(players + STEP, Math.round((players * growthAfter(sample)) / STEP) * STEP);
  }
  return { held, failedAt: players, limitedBy: "driver" };
}

/** Of a search that the host cut short and its retake. If both were cut short, the one that got further. */
export function better(first: Capacity, retake: Capacity): Capacity {
  return retake.limitedBy === "host" && retake.failedAt < first.failedAt ? first : retake;
}
