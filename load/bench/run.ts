import { join } from "node:path";
import { better, type Capacity, findCapacity } from "./capacity.js";
import { CACHE } from "./paths.js";
import { type Plan, SCALING_SIZES, type ScalingName, type Scenario } from "./plan.js";
import { Program } from "./program.js";
import { type Results, type Row, type Scaling, soundSamples } from "./results.js";
import { type Subject, withRig } from "./rig.js";
import { holds, type Sample, serverShare, verdictOf } from "./sample.js";
import { SERVERS } from "./servers.js";
import { isSwamped, nextRetake, type Tally, toRow } from "./tally.js";
import { isHuddle } from "./workloads.js";

type Say = (line: string) => void;

/** Where a search starts if no scenario has held. */
const SMALL_START = 240;
/** Of a core. */
const EASY_LOAD = 0.6;
const SEARCH_STEP = { warmMs: 1000, measureMs: 3000 };
/** In a huddle, far moves take some seconds to start arriving. */
const HUDDLE_SEARCH_STEP = { ...SEARCH_STEP, warmMs: 3000 };

function describe({ server, workload }: Subject, sample: Sample): string {
  const { players, cpuUs, frames, peersSeen, peersDue, p99Ms, corrections, mismatches, disconnects } = sample;
  const faults = Object.entries({ corrections, mismatches, disconnects }).filter(([, count]) => count > 0);
  const figures = [`${cpuUs.toFixed(0)} µs`, `${frames.toFixed(1)} frames/s`, ...(p99Ms ? [`p99 ${p99Ms} ms`] : [])];
  if (peersDue > 0) figures.push(`${peersSeen.toFixed(0)} of ${peersDue.toFixed(0)} peers seen`);
  if (isHuddle(workload)) figures.push(`${sample.bytes.toFixed(0)} bytes/s`);
  if (isHuddle(workload) && sample.stalestMs) figures.push(`${sample.stalestMs} ms stale at most`);
  if (sample.hits > 0) figures.push(`${sample.hits.toFixed(1)} hits/s`);
  if (sample.monsterSteps > 0) figures.push(`${sample.monsterSteps.toFixed(0)} steps/s`);
  if (sample.roundTripsMs) figures.push(`five round trips in ${sample.roundTripsMs.toFixed(2)} ms`);
  if (sample.tickLagP99Ms) figures.push(`p99 tick lag ${sample.tickLagP99Ms} ms`);
  if (sample.replies > 0) {
    figures.push(`${sample.replies.toFixed(2)} replies/s in ${sample.replyP50Ms} ms (p99 ${sample.replyP99Ms} ms)`);
  }
  if (sample.diskBytes) figures.push(`${sample.diskBytes.toFixed(0)} bytes/s to disk`);
  figures.push(`main thread ${(100 * sample.mainThreadShare).toFixed(0)}%`);
  const outcome = [
    ...figures,
    ...faults.map(([name, count]) => `${count} ${name}`),
    `${(100 * sample.stolenShare).toFixed(0)}% stolen`,
    verdictOf(sample),
  ];
  return `${workload} ${players}, ${SERVERS[server].title}: ${outcome.join(", ")}`;
}

/**
 * V8 compiles on the server's own core for most of 10 s. Among thousands of players, that is too little to see. With only
 * a few hundred it goes on for longer, since V8 compiles a function only after it has run many times.
 */
function warmUpMs({ server, players }: Scenario): number {
  // A floor has almost nothing to compile.
  if (SERVERS[server].protocol === "floor") return 3000;
  if (players < 500) return 20_000;
  return players < 2000 ? 10_000 : 5000;
}

function profileFile(folder: string | undefined, { server, workload, players }: Scenario): string | undefined {
  return folder && server === "zoneline" ? join(folder, `${workload}-${players}.cpuprofile`) : undefined;
}

/** It starts from the largest scenario that held with room to spare, since it cannot go down. The server gets both cores. */
function search(subject: Subject, rows: readonly Row[], say: Say): Promise<Capacity> {
  const heldEasily = (sample: Sample): boolean => holds(sample) && serverShare(sample) < EASY_LOAD;
  const start = soundSamples(rows, subject).findLast(heldEasily)?.players ?? SMALL_START;
  return withRig(
    subject,
    async (measure) => {
      await measure(start, { warmMs: 3000, measureMs: 1 });
      return findCapacity(start, async (players) => {
        const sample = await measure(players, isHuddle(subject.workload) ? HUDDLE_SEARCH_STEP : SEARCH_STEP);
        say(`capacity ${describe(subject, sample)}`);
        return sample;
      });
    },
    { side: "both" },
  );
}

export async function measureScaling(name: ScalingName, size: number): Promise<Scaling> {
  const program = new Program(name, "server", [process.execPath, join(CACHE, "scaling.js"), name, String(size)]);
  return program.answer<Scaling>().finally(() => program.stop());
}

export async function runPlan(plan: Plan, say: Say, profileFolder?: string): Promise<Results> {
  const tallies = plan.scenarios.map(({ rounds, ...scenario }): Tally => ({ scenario, rounds, runs: [] }));
  const run = async ({ scenario, runs }: Tally, label: string): Promise<void> => {
    const timing = { warmMs: warmUpMs(scenario), measureMs: plan.measureMs };
    const file = profileFile(profileFolder, scenario);
    const sample = await withRig(scenario, (measure) => measure(scenario.players, timing), { profileFile: file });
    runs.push(sample);
    say(`${label} ${describe(scenario, sample)}`);
  };

  // Round by round, so that a slow minute on the machine falls on every server alike.
  const total = tallies.reduce((sum, { rounds }) => sum + rounds, 0);
  for (let round = 0, count = 0; count < total; round++) {
    for (const tally of tallies.filter(({ rounds }) => round < rounds)) {
      count++;
      if (!tally.runs.some(isSwamped)) await run(tally, `${count}/${total}`);
    }
  }

  const rows = tallies.map(toRow);
  const capacities: (Subject & Capacity)[] = [];
  for (const subject of plan.searches) capacities.push({ ...subject, ...(await search(subject, rows, say)) });
  const scalings: Results["scalings"] = {};
  for (const name of plan.scalings) {
    const scaling = await measureScaling(name, SCALING_SIZES[name]);
    say(`${name}: ${scaling.largeUs.toFixed(2)} µs each, against ${scaling.smallUs.toFixed(2)} at a tenth of the size`);
    scalings[name] = scaling;
  }
  // Last, because a host's busy spells go on for minutes.
  while (performance.now() < plan.retakeUntilMs) {
    const next = nextRetake(tallies, capacities, plan.isPatient);
    if (!next) break;
    if ("runs" in next) await run(next, "again");
    else Object.assign(next, better(next, await search(next, tallies.map(toRow), say)));
  }
  return { rows: tallies.map(toRow), capacities, scalings };
}
