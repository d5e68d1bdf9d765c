import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { renderChart } from "../../../load/bench/chart.js";
import { makePlan } from "../../../load/bench/plan.js";
import { renderReport, replaceResults } from "../../../load/bench/report.js";
import { rssPerPlayerKb, unequalBattles } from "../../../load/bench/results.js";
import { summarize } from "../../../load/bench/sample.js";
import { checkTargets, ratiosOf } from "../../../load/bench/targets.js";
import { row, sample } from "./samples.js";

const nothing = { rows: [], capacities: [], scalings: {} };
const rounds = (server, costs, changes = {}) => ({
  ...row(server, "walk", 990),
  ...summarize(costs.map((cpuUs) => sample({ cpuUs, ...changes }))),
});
const measured = {
  rows: [
    row("zoneline", "walk", 600, { cpuUs: 100, rssKb: 80_000 }),
    rounds("zoneline", [120, 100, 125], { bytes: 1800 }),
    row("zoneline", "walk", 6000, { cpuUs: 115, rssKb: 107_000 }),
    row("floor", "walk", 990, { cpuUs: 100 }),
    row("floor-paced", "walk", 990, { cpuUs: 96 }),
    rounds("colyseus-uws", [240, 250, 225], { bytes: 7200 }),
    row("zoneline", "battle", 990, { cpuUs: 168 }),
    row("colyseus-uws", "battle", 990, { cpuUs: 672 }),
    row("floor-paced", "battle", 990, { cpuUs: 112, hits: 0, monsterSteps: 0 }),
    row("zoneline", "wss", 990, { cpuUs: 200 }),
    row("colyseus-uws", "wss", 990, { cpuUs: 320 }),
    row("database", "walk", 990, { roundTripsMs: 3 }),
    row("database-unpaused", "walk", 990, { roundTripsMs: 2 }),
    row("accounts", "walk", 3000, { cpuUs: 130, tickLagP99Ms: 12 }),
    row("guests", "walk", 3000, { cpuUs: 100, tickLagP99Ms: 4 }),
    row("small-characters", "walk", 990, { cpuUs: 100, diskBytes: 40 }),
    row("large-characters", "walk", 990, { cpuUs: 110, diskBytes: 100 }),
    row("requests", "walk", 990, { cpuUs: 150, replyP50Ms: 120 }),
    row("unchanged-characters", "walk", 990, { cpuUs: 100 }),
    row("terrain", "walk", 990, { cpuUs: 132 }),
    row("hidden", "walk", 990, { cpuUs: 156 }),
    row("colyseus-ws", "walk", 990, { cpuUs: 300 }),
    row("zoneline", "crowd", 500, { cpuUs: 150, bytes: 4000 }),
    row("colyseus-uws", "crowd", 500, { cpuUs: 750, bytes: 5000 }),
    row("floor-paced", "crowd", 500, { cpuUs: 125 }),
    row("floor-paced", "siege", 2000, { cpuUs: 150 }),
    row("zoneline", "crowd", 2000, { p99Ms: 75 }),
    row("zoneline", "huddle", 2000, { bytes: 23_000, p99Ms: 70, stalestMs: 1300 }),
    row("zoneline", "siege", 2000, { cpuUs: 240, bytes: 29_000, stalestMs: 2000 }),
    row("zoneline", "siege", 300, { cpuUs: 200 }),
    row("colyseus-uws", "siege", 300, { cpuUs: 1200 }),
    row("colyseus-no-views", "siege", 300, { cpuUs: 500 }),
  ],
  capacities: [
    { server: "zoneline", workload: "siege", held: sample({ players: 1500 }) },
    { server: "colyseus-uws", workload: "siege", held: sample({ players: 300 }) },
  ],
  scalings: {
    timers: { size: 10, smallUs: 2, largeUs: 3 },
    churn: { size: 10, smallUs: 2, largeUs: 8 },
    joins: { size: 10, smallUs: 10, largeUs: 30 },
  },
};
const saturatedPeer = {
  ...nothing,
  rows: [row("zoneline", "walk", 990), row("colyseus-ws", "walk", 990, { frames: 12, cpuUs: 777 })],
};

describe("the targets", () => {
  it("each compare the runs that they name", () => {
    const outcomes = checkTargets(measured).map(({ name, value, met }) => [name, [value, met]]);
    expect(Object.fromEntries(outcomes)).toEqual({
      walkOverFloor: [1.2, true],
      colyseusWsOverWalk: [2.5, false],
      colyseusUwsOverWalk: [2, true],
      colyseusUwsOverWalkLowest: [1.8, false],
      colyseusUwsOverWss: [1.6, false],
      colyseusUwsOverBattle: [4, true],
      battleOverWalk: [1.4, true],
      gameThreadOverProcess: [0.2, true],
      roundTripsOverUnpaused: [1.5, true],
      accountsOverGuests: [1.3, true],
      accountsExtraLagMs: [8, false],
      largeCharactersCpu: [1.1, true],
      largeCharactersDiskBytes: [2.5, false],
      requestsOverWalk: [1.5, true],
      replyMs: [120, false],
      terrainOverWalk: [1.1, true],
      hiddenOverWalk: [1.3, false],
      colyseusUwsOverCrowd: [5, true],
      walkBytesOverColyseus: [0.25, true],
      crowdBytesOverColyseus: [0.8, false],
      crowdP99Ms: [75, false],
      huddleBytes: [23, true],
      siegeBytes: [29, false],
      huddleStalestMs: [1300, false],
      siegeStalestMs: [2000, true],
      huddleNearP99Ms: [70, true],
      siegeOverWalk: [2, false],
      colyseusUwsOverSiege: [6, true],
      siegePlayersOverColyseus: [5, false],
      walkRssPerPlayerKb: [5, true],
      walkCpuGrowth: [1.15, false],
      timerCostGrowth: [1.5, true],
      joinCostGrowth: [3, false],
    });
  });

  it("are joined in the JSON by the ratios that have no goal", () => {
    expect(ratiosOf(measured)).toMatchObject({
      walkOverFloor: 1.2,
      walkOverPacedFloor: 1.25,
      timerChurnGrowth: 4,
      colyseusNoViewsOverSiege: 2.5,
      crowdOverPacedFloor: 1.2,
      siegeOverPacedFloor: 1.6,
      colyseusUwsOverWalkFloor: 2.5,
      colyseusUwsOverBattleFloor: 6,
      colyseusUwsOverCrowdFloor: 6,
      siegeFloorOverWalk: 1.25,
    });
  });

  it("go to the docs as figures beside the floors, with no goals", () => {
    const [terminal, docs] = ["terminal", "docs"].map((reader) =>
      renderReport({ ...measured, capacities: [] }, checkTargets(measured), {}, reader).replace(/ +/g, " "),
    );
    expect(terminal).toContain("siege of 2,000 over walk of 990 | 2.00 | at most 1.75 | **missed** |");
    expect(docs).toContain("siege of 2,000 over walk of 990 | 2.00 |\n");
    expect(docs).toContain("| crowd 500 | 150 | 750 | 125 | 5.00 | 6.00 | 1.20 |");
    expect(docs).not.toMatch(/Goal|Target|missed|\bmet\b/);
  });

  it.each([{ hits: 26 }, { monsterSteps: 900 }, { hits: 0 }])("take no ratio from a battle with %o", (changes) => {
    const rows = [row("zoneline", "battle", 990), row("colyseus-uws", "battle", 990, changes)];
    expect(unequalBattles(rows)).toEqual([rows[1]]);
    expect(ratiosOf({ ...nothing, rows }).colyseusUwsOverBattle).toBeNull();
  });

  it("need three rounds for the lowest of three", () => {
    const rows = [rounds("zoneline", [100, 100]), rounds("colyseus-uws", [200, 200, 200])];
    expect(ratiosOf({ ...nothing, rows })).toMatchObject({ colyseusUwsOverWalk: 2, colyseusUwsOverWalkLowest: null });
  });

  it("take no ratio from a saturated run, and show no CPU for it", () => {
    const targets = checkTargets(saturatedPeer);
    expect(ratiosOf(saturatedPeer).colyseusWsOverWalk).toBeNull();
    for (const shown of [renderReport(saturatedPeer, targets, {}), renderChart(saturatedPeer.rows)]) {
      expect(shown).toContain("saturated");
      expect(shown).not.toContain("777");
    }
  });

  it("say which runs were left out of a figure", () => {
    const rows = [
      { ...row("zoneline", "walk", 990), ...summarize([{}, {}, { frames: 9 }, { stolenShare: 0.1 }].map(sample)) },
    ];
    expect(renderReport({ ...nothing, rows }, [], {})).toContain("2 of 4: 1 saturated, 1 disturbed");
  });

  it("take memory from a capacity search when the larger size was saturated", () => {
    const subject = { server: "colyseus-ws", workload: "walk" };
    const rows = [
      row("colyseus-ws", "walk", 1000),
      row("colyseus-ws", "walk", 1500),
      row("colyseus-ws", "walk", 3000, { frames: 9, rssKb: 9e6 }),
    ];
    const slope = (held) => rssPerPlayerKb({ ...nothing, rows, capacities: [{ ...subject, held }] }, subject);
    expect(slope(sample({ players: 2000, rssKb: 120_000 }))).toBe(30);
    expect(slope(sample({ players: 1100, rssKb: 120_000 }))).toBeUndefined();
  });
});

describe("the plan", () => {
  it.each([false, true])("feeds every target, but for those that need a search, with quick %s", (quick) => {
    const { scenarios, searches, scalings } = makePlan({ quick });
    const targets = checkTargets({
      ...nothing,
      rows: scenarios.map(({ rounds, ...scenario }) => ({
        ...scenario,
        ...summarize(
          Array(rounds).fill(
            sample({ players: scenario.players, roundTripsMs: 1, tickLagP99Ms: 1, diskBytes: 1, replyP50Ms: 1 }),
          ),
        ),
      })),
      capacities: searches.map((subject) => ({ ...subject, held: sample() })),
      scalings: Object.fromEntries(scalings.map((name) => [name, measured.scalings[name]])),
    });
    const unfed = targets.flatMap(({ name, value }) => (value === null ? [name] : []));
    expect(unfed).toEqual(quick ? ["siegePlayersOverColyseus"] : []);
  });

  it("runs only what is asked for, at any size", () => {
    expect(makePlan({ only: ["crowd:750", "timers"], servers: ["zoneline"], rounds: 2 })).toMatchObject({
      scenarios: [{ server: "zoneline", workload: "crowd", players: 750, rounds: 2 }],
      searches: [],
      scalings: ["timers"],
    });
  });

  it("searches one workload's capacity alone", () => {
    const plan = makePlan({ only: ["capacity:siege"], servers: ["zoneline"] });
    expect(plan).toMatchObject({ scenarios: [], searches: [{ workload: "siege", server: "zoneline" }] });
  });

  it("runs a variant with what it is compared with, and each once", () => {
    const { scenarios } = makePlan({ only: ["database", "database-unpaused"] });
    expect(scenarios.map(({ server }) => server)).toEqual(["database", "database-unpaused"]);
  });

  it.each(["stroll", "walk:0", "walk:many", "walk:99999", "constructor"])("refuses --only %s", (part) => {
    expect(() => makePlan({ only: [part] })).toThrow(`--only ${part}: `);
  });
});

describe("writing the docs", () => {
  it("replaces the results and keeps the rest of the page", () => {
    const page = readFileSync(new URL("../../../docs/performance.md", import.meta.url), "utf8");
    const rewritten = replaceResults(replaceResults(page, "old figures"), "new figures");
    expect(rewritten).toContain("new figures");
    expect(rewritten).not.toContain("old figures");
    expect(rewritten.match(/^## .*/gm)).toEqual(page.match(/^## .*/gm));
  });

  it("refuses a page that has lost its marks", () => {
    expect(() => replaceResults("# Performance\n", "figures")).toThrow("needs the lines");
  });
});

it("gives no ratio of players from a search that the host cut short", () => {
  const [ours, theirs] = measured.capacities;
  const results = { ...measured, capacities: [ours, { ...theirs, limitedBy: "host" }] };
  expect(ratiosOf(results).siegePlayersOverColyseus).toBeNull();
  expect(renderReport(results, [], {})).toContain("the host disturbed the tries at");
});

it("gives nothing to plan on from a search that the host cut short", () => {
  const reportOf = (limitedBy) =>
    renderReport({ ...measured, capacities: [{ ...measured.capacities[0], limitedBy }] }, [], {});
  expect(reportOf("server")).toContain("What to plan on");
  expect(reportOf("host")).not.toContain("What to plan on");
});
