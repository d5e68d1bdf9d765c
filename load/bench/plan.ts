import type { Subject } from "./rig.js";
import { SERVERS, type ServerName } from "./servers.js";
import { MOST_PLAYERS, WORKLOADS, type WorkloadName } from "./workloads.js";

export interface Scenario extends Subject {
  readonly players: number;
}

export const SCALING_SIZES = { timers: 100_000, churn: 100_000, "churn-floor": 100_000, joins: 5000, seats: 5000 };
export type ScalingName = keyof typeof SCALING_SIZES;

export interface Plan {
  readonly measureMs: number;
  /** No disturbed run is taken again once the benchmark is this old. */
  readonly retakeUntilMs: number;
  readonly scenarios: readonly (Scenario & { readonly rounds: number })[];
  /** Searches for the most players on a core. */
  readonly searches: readonly Subject[];
  readonly scalings: readonly ScalingName[];
}

export interface Choices {
  readonly quick?: boolean;
  readonly only?: readonly string[];
  readonly servers?: readonly ServerName[];
  readonly rounds?: number;
  readonly seconds?: number;
}

const FULL_ROUNDS = 3;
const ALL = Object.keys(SERVERS) as ServerName[];
const REAL = ALL.filter((server) => SERVERS[server].protocol !== "floor");

/** Each size, who runs it, and its rounds under --quick. */
const SIZES: readonly [WorkloadName, number, readonly ServerName[], number][] = [
  ["walk", 600, ["zoneline"], 1],
  ["walk", 600, ["floor-paced", "colyseus-ws"], 0],
  ["walk", 990, ["zoneline", "floor", "colyseus-uws", "colyseus-ws"], 3],
  ["walk", 990, ["floor-paced"], 0],
  ["walk", 3000, ["zoneline"], 1],
  ["walk", 3000, ["floor", "colyseus-uws", "colyseus-ws"], 0],
  ["walk", 6000, ["zoneline", "floor"], 1],
  ["walk", 6000, ["floor-paced"], 0],
  ["crowd", 250, REAL, 0],
  ["crowd", 500, ["zoneline", "colyseus-uws"], 3],
  ["crowd", 500, ["colyseus-ws"], 0],
  ["crowd", 2000, ["zoneline"], 1],
  ["crowd", 2000, ["colyseus-uws", "colyseus-ws"], 0],
  ["huddle", 500, ["zoneline"], 0],
  ["huddle", 2000, ["zoneline"], 0],
];

/** Each search, and whether --quick makes it. */
const SEARCHES: readonly [WorkloadName, readonly ServerName[], boolean][] = [
  ["walk", ["zoneline"], true],
  ["walk", ["colyseus-uws", "colyseus-ws"], false],
  ["crowd", REAL, false],
  ["huddle", ["zoneline"], false],
];

export const ONLY_HELP =
  "walk, crowd or huddle, with a size if you like (walk:990); capacity; timers; churn; churn-floor; joins; seats";

/** A size that the standard plan lacks is run on every server that can. */
function sizesFor(part: string): typeof SIZES {
  if (part === "capacity" || Object.hasOwn(SCALING_SIZES, part)) return [];
  const [, workload = "", size] = /^(\w+)(?::([1-9]\d*))?$/.exec(part) ?? [];
  if (!Object.hasOwn(WORKLOADS, workload)) throw new Error(`--only ${part}: expected ${ONLY_HELP}`);
  if (Number(size) > MOST_PLAYERS) throw new Error(`--only ${part}: the most players is ${MOST_PLAYERS}`);
  const standard = SIZES.filter(([name, players]) => name === workload && (!size || players === Number(size)));
  return standard.length > 0
    ? standard
    : [[workload as WorkloadName, Number(size), workload === "walk" ? ALL : REAL, 1]];
}

export function makePlan({ quick, only, servers = ALL, rounds, seconds }: Choices): Plan {
  const wanted = (part: string): boolean => !only || only.includes(part);
  const chosen = (names: readonly ServerName[]): ServerName[] => names.filter((name) => servers.includes(name));
  // What --only names is run even if --quick would leave it out.
  const sizes = only ? [...new Set(only.flatMap(sizesFor))] : SIZES.filter((size) => !quick || size[3] > 0);
  return {
    measureMs: 1000 * (seconds ?? (quick ? 4 : 5)),
    retakeUntilMs: 60_000 * (quick ? 7 : 28),
    scenarios: sizes.flatMap(([workload, players, names, quickRounds]) =>
      chosen(names).map((server) => ({
        workload,
        players,
        server,
        rounds: rounds ?? (quick ? Math.max(quickRounds, 1) : FULL_ROUNDS),
      })),
    ),
    searches: SEARCHES.filter(([, , inQuick]) => wanted("capacity") && (inQuick || !quick)).flatMap(
      ([workload, names]) => chosen(names).map((server) => ({ workload, server })),
    ),
    scalings: (Object.keys(SCALING_SIZES) as ScalingName[]).filter(wanted),
  };
}
