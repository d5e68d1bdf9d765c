import { driverGaveOut, holds, isCalm, type Sample, serverShare, verdictOf } from "./sample.js";
import { MOST_PLAYERS } from "./workloads.js";

const GROWTH = 1.05;

/**
 * Below this share of a core, steps are longer, up to a doubling. Each is the most that stays below it even if the
 * cost grows with the square of the players.
 */
const LIGHT_LOAD = 0.55;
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

/** Adds players to one server until a size fails. */
export async function findCapacity(start: number, measure: (players: number) => Promise<Sample>): Promise<Capacity> {
  let held: Sample | undefined;
  let players = start;
  while (players <= MOST_PLAYERS) {
    const sample = await tryHolding(() => measure(players));
    if (!holds(sample)) return { held, failedAt: players, limitedBy: causeOf(sample) };
    held = sample;
    const growth = Math.min(Math.max(GROWTH, Math.sqrt(LIGHT_LOAD / serverShare(sample))), MOST_GROWTH);
    players = Math.max(players + STEP, Math.round((players * growth) / STEP) * STEP);
  }
  return { held, failedAt: players, limitedBy: "driver" };
}
