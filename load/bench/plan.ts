import type { Subject } from "./rig.js";
import type { ServerName } from "./servers.js";
import { VARIANTS } from "./variants/index.js";
import type { Variant } from "./variants/variant.js";
import { MOST_PLAYERS, WORKLOADS, type WorkloadName } from "./workloads.js";

export interface Scenario extends Subject {
  readonly players: number;
}

export const SCALING_SIZES = { timers: 100_000, churn: 100_000, joins: 5000, seats: 5000 };
export type ScalingName = keyof typeof SCALING_SIZES;

export interface Plan {
  readonly measureMs: number;
  /** No disturbed run is taken again once the benchmark is this old. */
  readonly retakeUntilMs: number;
  /** Otherwise a scenario also stops at twice its rounds and one. */
  readonly isPatient: boolean;
  readonly scenarios: readonly (Scenario & { readonly rounds: number })[];
  /** Searches for the most players that one process holds. */
  readonly searches: readonly Subject[];
  readonly scalings: readonly ScalingName[];
}

export interface Choices {
  readonly quick?: boolean;
  readonly only?: readonly string[];
  readonly servers?: readonly ServerName[];
  readonly rounds?: number;
  readonly seconds?: number;
  readonly minutes?: number;
}

/** A workload, its players, who runs it, and its rounds in a full run and under --quick. */
type Size = readonly [WorkloadName, number, readonly ServerName[], number, number];

const PAIR: readonly ServerName[] = ["zoneline", "colyseus-uws"];
const REAL: readonly ServerName[] = [...PAIR, "colyseus-ws"];
const RUNS_ON: Record<WorkloadName, readonly ServerName[]> = {
  walk: [...REAL, "floor", "floor-paced"],
  wss: [...PAIR, "floor-paced"],
  battle: [...REAL, "floor-paced"],
  crowd: REAL,
  huddle: [...REAL, "colyseus-no-views", "floor-paced"],
  siege: [...REAL, "colyseus-no-views", "floor-paced"],
};

const SIZES: readonly Size[] = [
  ["walk", 600, ["zoneline"], 2, 1],
  ["walk", 990, PAIR, 3, 3],
  ["walk", 990, ["floor", "floor-paced"], 2, 1],
  ["walk", 990, ["colyseus-ws"], 1, 1],
  ["battle", 990, [...PAIR, "floor-paced"], 2, 1],
  ["wss", 990, [...PAIR, "floor-paced"], 2, 1],
  ["walk", 3000, ["zoneline"], 1, 0],
  ["walk", 6000, ["zoneline"], 2, 1],
  ["crowd", 500, [...PAIR, "floor-paced"], 2, 1],
  ["crowd", 2000, ["zoneline"], 1, 1],
  ["huddle", 2000, ["zoneline"], 1, 1],
  ["siege", 300, PAIR, 3, 1],
  ["siege", 300, ["colyseus-no-views", "floor-paced"], 1, 1],
  ["siege", 2000, ["zoneline", "floor-paced"], 2, 1],
  ["siege", 2000, ["differences"], 1, 0],
];

const SEARCHES: readonly Subject[] = [
  ...(["walk", "crowd", "siege"] as const).flatMap((workload) => PAIR.map((server) => ({ workload, server }))),
  { workload: "siege", server: "colyseus-no-views" },
];

const SEARCH_PARTS = new Set(SEARCHES.map(({ workload }) => `capacity:${workload}`));
const PARTS = ["capacity", ...SEARCH_PARTS, ...Object.keys(VARIANTS), ...Object.keys(SCALING_SIZES)];
export const ONLY_HELP = `${Object.keys(WORKLOADS).join(", ")}, with a size if you like (walk:990); or ${PARTS.join(", ")}`;

/** A variant, and what it is compared with. */
function variantSize(name: string): Size {
  const { players, against = "zoneline", rounds = 2 } = (VARIANTS as Record<string, Variant>)[name] as Variant;
  return ["walk", players, [name, against] as ServerName[], rounds, 1];
}

/** A size that the standard plan lacks is run on every server that can. */
function sizesFor(part: string): readonly Size[] {
  if (Object.hasOwn(VARIANTS, part)) return [variantSize(part)];
  if (PARTS.includes(part)) return [];
  const [, name = "", size] = /^(\w+)(?::([1-9]\d*))?$/.exec(part) ?? [];
  if (!Object.hasOwn(WORKLOADS, name)) throw new Error(`--only ${part}: expected ${ONLY_HELP}`);
  if (Number(size) > MOST_PLAYERS) throw new Error(`--only ${part}: the most players is ${MOST_PLAYERS}`);
  const workload = name as WorkloadName;
  const standard = SIZES.filter(([each, players]) => each === workload && (!size || players === Number(size)));
  return standard.length > 0 ? standard : [[workload, Number(size), RUNS_ON[workload], 3, 1]];
}

export function makePlan({ quick, only, servers, rounds, seconds, minutes }: Choices): Plan {
  const isChosen = (server: ServerName): boolean => servers?.includes(server) ?? true;
  const isSearched = (workload: WorkloadName): boolean =>
    only?.some((part) => part === "capacity" || part === `capacity:${workload}`) ?? !quick;
  const standard = [...SIZES, ...Object.keys(VARIANTS).map(variantSize)];
  // What --only names is run even if --quick would leave it out.
  const sizes = only?.flatMap(sizesFor) ?? standard.filter(([, , , , quickRounds]) => !quick || quickRounds > 0);
  const scenarios = new Map<string, Plan["scenarios"][number]>();
  for (const [workload, players, names, fullRounds, quickRounds] of sizes) {
    for (const server of names.filter(isChosen)) {
      // Several parts may want one scenario, which gets the most rounds that any asks for.
      const key = `${workload} ${players} ${server}`;
      const most = Math.max(quick ? quickRounds : fullRounds, scenarios.get(key)?.rounds ?? 1);
      scenarios.set(key, { workload, players, server, rounds: rounds ?? most });
    }
  }
  return {
    measureMs: 1000 * (seconds ?? (quick ? 4 : 5)),
    retakeUntilMs: 60_000 * (minutes ?? (quick ? 7 : 25)),
    isPatient: minutes !== undefined,
    scenarios: [...scenarios.values()],
    searches: SEARCHES.filter(({ server, workload }) => isChosen(server) && isSearched(workload)),
    scalings: (Object.keys(SCALING_SIZES) as ScalingName[]).filter((name) => only?.includes(name) ?? true),
  };
}
