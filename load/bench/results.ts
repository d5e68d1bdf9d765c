import type { Capacity } from "./capacity.js";
import type { ScalingName, Scenario } from "./plan.js";
import type { Subject } from "./rig.js";
import { didSameWork, type Sample, type Summary } from "./sample.js";
import { SERVERS } from "./servers.js";

export type Row = Scenario & Summary;

/** Microseconds for one operation at `size`, and at a tenth of it. */
export interface Scaling {
  readonly size: number;
  readonly smallUs: number;
  readonly largeUs: number;
}

export interface Results {
  readonly rows: readonly Row[];
  readonly capacities: readonly (Subject & Capacity)[];
  readonly scalings: Partial<Record<ScalingName, Scaling>>;
}

export function about<Item extends Subject>(items: readonly Item[], { server, workload }: Subject): Item[] {
  return items.filter((item) => item.server === server && item.workload === workload);
}

/** The figures of a subject's sizes that may be compared, smallest first. */
export function soundSamples(rows: readonly Row[], subject: Subject): Sample[] {
  const sound = about(rows, subject).filter((row) => row.verdict === "ok");
  return sound.map((row) => row.typical).sort((a, b) => a.players - b.players);
}

/** The sound battles in which a peer's players saw more or less fighting than Zoneline's did. */
export function unequalBattles(rows: readonly Row[]): Row[] {
  const games = rows.filter(({ server }) => SERVERS[server].protocol !== "floor");
  const battles = games.filter(({ workload, verdict }) => workload === "battle" && verdict === "ok");
  return battles.filter(({ players, typical }) =>
    battles.some((own) => own.server === "zoneline" && own.players === players && !didSameWork(typical, own.typical)),
  );
}

/**
 * The slope from the smallest size to the largest, which leaves out Node's own memory. A capacity search stands in
 * for a large size that was saturated.
 */
export function rssPerPlayerKb({ rows, capacities }: Results, subject: Subject): number | undefined {
  const [small, ...larger] = soundSamples(rows, subject);
  if (!small) return undefined;
  const candidates = [larger.at(-1), about(capacities, subject)[0]?.held];
  // Over a short span, one step of the heap's growth would be the whole answer.
  const large = candidates.find((each) => each && each.players >= 2 * small.players);
  return large && (large.rssKb - small.rssKb) / (large.players - small.players);
}
