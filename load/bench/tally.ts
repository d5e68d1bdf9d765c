// A scenario's runs so far, and whether it is worth another.

import type { Capacity } from "./capacity.js";
import type { Scenario } from "./plan.js";
import type { Row } from "./results.js";
import { isCalm, LEAST_FRAMES_PER_SECOND, type Sample, summarize, verdictOf } from "./sample.js";

export interface Tally {
  readonly scenario: Scenario;
  readonly rounds: number;
  readonly runs: Sample[];
}

export function toRow({ scenario, runs }: Tally): Row {
  return { ...scenario, ...summarize(runs) };
}

/** So far gone that a second try would only waste time. */
export function isSwamped(sample: Sample): boolean {
  return verdictOf(sample) === "saturated" && sample.frames < LEAST_FRAMES_PER_SECOND / 2;
}

/** Of those that the host disturbed, the one with the fewest calm runs, then the fewest of any. */
function neediest(tallies: readonly Tally[], isPatient: boolean): Tally | undefined {
  const calm = ({ runs }: Tally): number => runs.filter(isCalm).length;
  const mayRunAgain = ({ runs, rounds }: Tally): boolean => isPatient || runs.length <= 2 * rounds;
  return tallies
    .filter((tally) => calm(tally) < tally.rounds && mayRunAgain(tally) && !tally.runs.some(isSwamped))
    .sort((a, b) => calm(a) - calm(b) || a.runs.length - b.runs.length)[0];
}

/** A scenario with no calm run comes first, then a search that the host cut short, then a scenario with too few. */
export function nextRetake<Search extends Capacity>(
  tallies: readonly Tally[],
  searches: readonly Search[] = [],
  isPatient = false,
): Tally | Search | undefined {
  const tally = neediest(tallies, isPatient);
  if (tally && !tally.runs.some(isCalm)) return tally;
  return searches.findLast(({ limitedBy }) => limitedBy === "host") ?? tally;
}
