import type { Scenario } from "./plan.js";
import { about, type Results, type Row, rssPerPlayerKb, type Scaling, unequalBattles } from "./results.js";
import { P99_LIMIT_MS, type Sample, verdictOf } from "./sample.js";
import type { ServerName } from "./servers.js";
import { TICK_MS } from "./workloads.js";

export interface Target {
  readonly name: string;
  readonly title: string;
  readonly rule: "at most" | "at least" | "under";
  readonly limit: number;
  /** Null, as `met` is, if a run that it needs was not made or was not sound. */
  readonly value: number | null;
  readonly met: boolean | null;
}

const walk = (server: ServerName, players = 990): Scenario => ({ server, workload: "walk", players });
const crowd = (server: ServerName, players = 500): Scenario => ({ server, workload: "crowd", players });
const battle = (server: ServerName): Scenario => ({ server, workload: "battle", players: 990 });
const huddle: Scenario = { server: "zoneline", workload: "huddle", players: 2000 };
const siege = (server: ServerName, players = 2000): Scenario => ({ server, workload: "siege", players });
const wss = (server: ServerName): Scenario => ({ server, workload: "wss", players: 990 });

export function divide(over: number | undefined, under: number | undefined): number | undefined {
  return over === undefined || !under ? undefined : over / under;
}

function subtract(from: number | undefined, amount: number | undefined): number | undefined {
  return from === undefined || amount === undefined ? undefined : from - amount;
}

function target(name: string, title: string, rule: Target["rule"], limit: number, value: number | undefined): Target {
  if (value === undefined) return { name, title, rule, limit, value: null, met: null };
  const met = { "at most": value <= limit, "at least": value >= limit, under: value < limit }[rule];
  return { name, title, rule, limit, value, met };
}

export function soundRow({ rows }: Results, scenario: Scenario): Row | undefined {
  const row = about(rows, scenario).find(({ players }) => players === scenario.players);
  return row?.verdict === "ok" && !unequalBattles(rows).includes(row) ? row : undefined;
}

function ratio(results: Results, name: keyof Sample, over: Scenario, under: Scenario): number | undefined {
  return divide(soundRow(results, over)?.typical[name], soundRow(results, under)?.typical[name]);
}

/** The lowest ratio of CPU among three or more pairs of runs. Disturbed runs count only if the calm are too few. */
function lowestOfThree(results: Results, over: Scenario, under: Scenario): number | undefined {
  const costs = (scenario: Scenario): number[] => {
    const { counted = [], runs = [] } = soundRow(results, scenario) ?? {};
    return (counted.length >= 3 ? counted : runs.filter((run) => verdictOf(run) === "ok")).map(({ cpuUs }) => cpuUs);
  };
  const unders = costs(under);
  const ratios = costs(over).flatMap((cost, round) => divide(cost, unders[round]) ?? []);
  return ratios.length >= 3 ? Math.min(...ratios) : undefined;
}

function mostInSiege({ capacities }: Results, server: ServerName): number | undefined {
  const [capacity] = about(capacities, siege(server));
  return capacity?.limitedBy === "host" ? undefined : capacity?.held?.players;
}

function growth(scaling: Scaling | undefined): number | undefined {
  return divide(scaling?.largeUs, scaling?.smallUs);
}

export function checkTargets(results: Results): Target[] {
  const figure = (name: keyof Sample, scenario: Scenario): number | undefined =>
    soundRow(results, scenario)?.typical[name];
  const cpu = (over: Scenario, under: Scenario): number | undefined => ratio(results, "cpuUs", over, under);
  const bytes = (on: typeof walk): number | undefined => ratio(results, "bytes", on("zoneline"), on("colyseus-uws"));
  const { timers, joins } = results.scalings;

  // biome-ignore format: it reads as a table
  return [
    target("walkOverFloor", "CPU, walk of 990: Zoneline over the floor", "at most", 1.2,
      cpu(walk("zoneline"), walk("floor"))),
    target("colyseusWsOverWalk", "CPU, walk of 990: Colyseus ws over Zoneline", "at least", 2.6,
      cpu(walk("colyseus-ws"), walk("zoneline"))),
    target("colyseusUwsOverWalk", "CPU, walk of 990: Colyseus uWS over Zoneline", "at least", 2,
      cpu(walk("colyseus-uws"), walk("zoneline"))),
    target("colyseusUwsOverWalkLowest", "The same, in the lowest of three rounds", "at least", 1.85,
      lowestOfThree(results, walk("colyseus-uws"), walk("zoneline"))),
    target("colyseusUwsOverWss", "CPU, walk of 990 over wss: Colyseus uWS over Zoneline", "at least", 1.7,
      cpu(wss("colyseus-uws"), wss("zoneline"))),
    target("colyseusUwsOverBattle", "CPU, battle of 990: Colyseus uWS over Zoneline", "at least", 3,
      cpu(battle("colyseus-uws"), battle("zoneline"))),
    target("battleOverWalk", "CPU, Zoneline with 990: battle over walk", "at most", 1.5,
      cpu(battle("zoneline"), walk("zoneline"))),
    target("gameThreadOverProcess", "CPU, walk of 990: the game thread's share", "at most", 0.3,
      figure("mainThreadShare", walk("zoneline"))),
    target("roundTripsOverUnpaused", "Five database round trips, walk of 990: over readPauseMs 0", "at most", 2,
      ratio(results, "roundTripsMs", walk("database"), walk("database-unpaused"))),
    target("accountsOverGuests", "CPU, walk of 3,000: saved accounts over guests", "at most", 1.35,
      cpu(walk("accounts", 3000), walk("guests", 3000))),
    target("accountsExtraLagMs", "The same: extra p99 tick lag, in ms", "at most", 5,
      subtract(figure("tickLagP99Ms", walk("accounts", 3000)), figure("tickLagP99Ms", walk("guests", 3000)))),
    target("largeCharactersCpu", "CPU, 990 who change a small field: 100 KB characters over 4 KB", "at most", 1.3,
      cpu(walk("large-characters"), walk("small-characters"))),
    target("largeCharactersDiskBytes", "The same, in bytes written to the disk", "at most", 2,
      ratio(results, "diskBytes", walk("large-characters"), walk("small-characters"))),
    target("requestsOverWalk", "CPU, 990 with 100 KB characters: a saving request a second over only walking", "at most", 2,
      cpu(walk("requests"), walk("unchanged-characters"))),
    target("replyMs", "The same: the median reply in ms, at 20 Hz", "at most", 2 * TICK_MS,
      figure("replyP50Ms", walk("requests"))),
    target("terrainOverWalk", "CPU, walk of 990: on terrain over the plain walk", "at most", 1.15,
      cpu(walk("terrain"), walk("zoneline"))),
    target("hiddenOverWalk", "CPU, walk of 990: one in ten hidden over the plain walk", "at most", 1.25,
      cpu(walk("hidden"), walk("zoneline"))),
    target("colyseusUwsOverCrowd", "CPU, crowd of 500: Colyseus uWS over Zoneline", "at least", 5,
      cpu(crowd("colyseus-uws"), crowd("zoneline"))),
    target("walkBytesOverColyseus", "Bytes down, walk of 990: Zoneline over Colyseus", "at most", 1 / 3,
      bytes(walk)),
    target("crowdBytesOverColyseus", "Bytes down, crowd of 500: Zoneline over Colyseus", "at most", 0.7,
      bytes(crowd)),
    target("crowdP99Ms", "One channel of 2,000 at 20 Hz: p99 in ms", "under", P99_LIMIT_MS,
      figure("p99Ms", crowd("zoneline", 2000))),
    target("huddleBytes", "Bytes down, huddle of 2,000: KB a second", "at most", 24,
      divide(figure("bytes", huddle), 1000)),
    target("siegeBytes", "Bytes down, siege of 2,000: KB a second", "at most", 28,
      divide(figure("bytes", siege("zoneline")), 1000)),
    target("huddleStalestMs", "Huddle of 2,000: the stalest move, in ms", "at most", 1250,
      figure("stalestMs", huddle)),
    target("siegeStalestMs", "Siege of 2,000: the stalest move, in ms", "at most", 3000,
      figure("stalestMs", siege("zoneline"))),
    target("huddleNearP99Ms", "Huddle of 2,000, the nearest 40: p99 in ms", "under", P99_LIMIT_MS,
      figure("p99Ms", huddle)),
    target("siegeOverWalk", "CPU, Zoneline: siege of 2,000 over walk of 990", "at most", 1.75,
      cpu(siege("zoneline"), walk("zoneline"))),
    target("colyseusUwsOverSiege", "CPU, siege of 300: Colyseus uWS over Zoneline", "at least", 5,
      cpu(siege("colyseus-uws", 300), siege("zoneline", 300))),
    target("siegePlayersOverColyseus", "Most players in one siege: Zoneline over Colyseus uWS", "at least", 6,
      divide(mostInSiege(results, "zoneline"), mostInSiege(results, "colyseus-uws"))),
    target("walkRssPerPlayerKb", "Extra RSS a walker, in KB", "at most", 6,
      rssPerPlayerKb(results, walk("zoneline"))),
    target("walkCpuGrowth", "CPU a walker: 6,000 over 600", "at most", 1.1,
      cpu(walk("zoneline", 6000), walk("zoneline", 600))),
    target("timerCostGrowth", "Cost of a timer: 100,000 live over 10,000, with 1,000 busy", "at most", 2,
      growth(timers)),
    target("joinCostGrowth", "Cost of a join: 5,000 channels open over 500", "at most", 2,
      growth(joins)),
  ];
}

/** The targets that are ratios, and the ratios that have no goal. */
export function ratiosOf(results: Results): Record<string, number | null> {
  const targets = checkTargets(results).filter(({ name }) => /Over|Growth/.test(name));
  const overFloor = (scenario: Scenario): number | null =>
    ratio(results, "cpuUs", scenario, { ...scenario, server: "floor-paced" }) ?? null;
  return {
    ...Object.fromEntries(targets.map(({ name, value }) => [name, value])),
    walkOverPacedFloor: overFloor(walk("zoneline")),
    crowdOverPacedFloor: overFloor(crowd("zoneline")),
    siegeOverPacedFloor: overFloor(siege("zoneline")),
    // The best that any server on this transport could do, for the target of the same name.
    colyseusUwsOverWalkFloor: overFloor(walk("colyseus-uws")),
    colyseusUwsOverWssFloor: overFloor(wss("colyseus-uws")),
    colyseusUwsOverBattleFloor: overFloor(battle("colyseus-uws")),
    colyseusUwsOverCrowdFloor: overFloor(crowd("colyseus-uws")),
    colyseusUwsOverSiegeFloor: overFloor(siege("colyseus-uws", 300)),
    siegeFloorOverWalk: ratio(results, "cpuUs", siege("floor-paced"), walk("zoneline")) ?? null,
    colyseusNoViewsOverSiege: ratio(results, "cpuUs", siege("colyseus-no-views", 300), siege("zoneline", 300)) ?? null,
    timerChurnGrowth: growth(results.scalings.churn) ?? null,
  };
}
