import { type Results, type Row, rssPerPlayerKb } from "./results.js";
import { isCalm, P99_LIMIT_MS, verdictOf } from "./sample.js";
import { SERVERS, type ServerName } from "./servers.js";
import { divide, soundRow, type Target } from "./targets.js";
import { isHuddle } from "./workloads.js";

export interface Setting {
  readonly command: string;
  readonly hardware: string;
  readonly versions: string;
}

/** The share of the measured limit to plan on. The rest is for the game, TLS and a real network. */
const PLANNED_SHARE = 0.5;

export function number(value: number | null | undefined, digits = 0): string {
  return value?.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "–";
}

/** Padded, so that it reads in a terminal too. Nothing if it has no rows. */
function table(title: string, heads: readonly string[], rows: readonly (readonly string[])[]): string[] {
  if (rows.length === 0) return [];
  const widths = heads.map((head, column) => Math.max(head.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const line = (cells: readonly string[]): string =>
    `| ${widths.map((width, column) => (cells[column] ?? "").padEnd(width)).join(" | ")} |`;
  return [`### ${title}`, [heads, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n")];
}

function targetRow({ title, rule, limit, value, met }: Target): string[] {
  const outcome = met === null ? "no figure" : met ? "met" : "**missed**";
  return [title, number(value, limit < 1 ? 3 : 2), `${rule} ${Number(limit.toFixed(3))}`, outcome];
}

/** Each of Zoneline's scenarios that Colyseus or the floor ran too. */
function comparisonRows(results: Results): string[][] {
  return results.rows.flatMap((row) => {
    const cpuOf = (server: ServerName): number | undefined => soundRow(results, { ...row, server })?.typical.cpuUs;
    const [own, peer, floor] = [cpuOf("zoneline"), cpuOf("colyseus-uws"), cpuOf("floor-paced")];
    if (row.server !== "zoneline" || (peer ?? floor) === undefined) return [];
    const ratios = [divide(peer, own), divide(peer, floor), divide(own, floor)].map((ratio) => number(ratio, 2));
    return [[`${row.workload} ${number(row.players)}`, number(own), number(peer), number(floor), ...ratios]];
  });
}

function cpuCell({ verdict, typical, counted }: Row): string {
  if (verdict !== "ok") return verdict;
  const costs = counted.map(({ cpuUs }) => cpuUs);
  const range = costs.length > 1 ? ` (${number(Math.min(...costs))}–${number(Math.max(...costs))})` : "";
  return `${number(typical.cpuUs)}${range}`;
}

function threadsCell({ typical: { cpuUs, mainThreadShare, secondThreadShare } }: Row): string {
  const restShare = Math.max(0, 1 - mainThreadShare - secondThreadShare);
  return [mainThreadShare, secondThreadShare, restShare].map((share) => number(share * cpuUs)).join(", ");
}

/** Such as "2 of 4: 1 disturbed, 1 saturated". */
function runsCell({ runs, counted }: Row): string {
  const leftOut = runs.filter((run) => !counted.includes(run));
  const reasons = leftOut.map((run) => (isCalm(run) ? verdictOf(run) : "disturbed"));
  const tally = [...new Set(reasons)].map((reason) => `${reasons.filter((each) => each === reason).length} ${reason}`);
  return leftOut.length === 0 ? String(runs.length) : `${counted.length} of ${runs.length}: ${tally.join(", ")}`;
}

function runRow(row: Row, results: Results): string[] {
  const { frames, peersSeen, bytes, p50Ms, p99Ms, driverShare, stolenShare } = row.typical;
  const sound = row.verdict === "ok";
  return [
    `${row.workload} ${number(row.players)}`,
    SERVERS[row.server].title,
    cpuCell(row),
    sound ? threadsCell(row) : "–",
    number(frames, 1),
    number(sound && peersSeen > 0 ? peersSeen : undefined),
    number(sound ? bytes : undefined),
    number(sound ? rssPerPlayerKb(results, row) : undefined, 1),
    number(p50Ms),
    number(p99Ms),
    `${number(100 * driverShare)}%`,
    `${number(100 * stolenShare)}%`,
    runsCell(row),
  ];
}

function capacityRow({ workload, server, held, failedAt, limitedBy }: Results["capacities"][number]): string[] {
  const next = {
    server: "the server failed at",
    driver: "the driver gave out first, at",
    host: "the host disturbed the tries at",
  }[limitedBy];
  return [workload, SERVERS[server].title, number(held?.players), number(held?.p99Ms), `${next} ${number(failedAt)}`];
}

function sizingRows({ capacities }: Results): string[][] {
  return capacities.flatMap(({ server, workload, held, limitedBy }) => {
    if (server !== "zoneline" || !held || limitedBy === "host") return [];
    const players = Math.floor((held.players * PLANNED_SHARE) / 50) * 50;
    const megabits = (players * held.bytes * 8) / 1e6;
    return [[workload, number(players), number(Math.ceil(held.rssKb / 1024)), number(megabits)]];
  });
}

/** The terminal gets each target's goal and outcome. The docs get only the figures. */
export function renderReport(
  results: Results,
  targets: readonly Target[],
  setting: Setting,
  reader: "terminal" | "docs" = "terminal",
): string {
  return [
    `- Command: \`${setting.command}\`\n- Hardware: ${setting.hardware}\n- Versions: ${setting.versions}`,
    ...table(
      "CPU µs for one player and one second",
      [
        "Scenario",
        "Zoneline",
        "Colyseus uWS",
        "Floor, paced",
        "Colyseus over Zoneline",
        "Colyseus over the floor",
        "Zoneline over the floor",
      ],
      comparisonRows(results),
    ),
    ...(reader === "docs"
      ? table("Ratios and other figures", ["Figure", "Measured"], targets.map(targetRow))
      : table("Targets", ["Target", "Measured", "Goal", "Outcome"], targets.map(targetRow))),
    ...table(
      "Runs, for one player and one second",
      [
        "Scenario",
        "Server",
        "CPU µs",
        "By thread: main, second, rest",
        "Frames",
        "Peers seen",
        "Bytes down",
        "Extra RSS KB",
        "p50 ms",
        "p99 ms",
        "Driver CPU",
        "Stolen",
        "Runs counted",
      ],
      results.rows.map((row) => runRow(row, results)),
    ),
    ...table(
      "What a player sees of a battle in one second",
      ["Players", "Server", "Hits", "Monsters' steps"],
      results.rows
        .filter(({ workload, server }) => workload === "battle" && SERVERS[server].protocol !== "floor")
        .map(({ players, server, typical }) => [
          number(players),
          SERVERS[server].title,
          number(typical.hits, 1),
          number(typical.monsterSteps),
        ]),
    ),
    ...table(
      "What a player sees of a huddle or a siege",
      ["Scenario", "Server", "Hits a second", "Stalest move, ms"],
      results.rows
        .filter(({ workload, server }) => isHuddle(workload) && SERVERS[server].protocol !== "floor")
        .map(({ workload, players, server, typical }) => [
          `${workload} ${number(players)}`,
          SERVERS[server].title,
          number(typical.hits || undefined),
          number(typical.stalestMs),
        ]),
    ),
    ...table(
      "Five round trips to a database",
      ["Server", "Median ms"],
      results.rows.flatMap(({ server, typical: { roundTripsMs } }) =>
        roundTripsMs ? [[SERVERS[server].title, number(roundTripsMs, 2)]] : [],
      ),
    ),
    ...table(
      "Saving, for one player and one second",
      ["Server", "CPU µs", "Bytes to disk"],
      results.rows
        .filter(({ typical }) => typical.diskBytes)
        .map((row) => [SERVERS[row.server].title, cpuCell(row), number(row.typical.diskBytes)]),
    ),
    ...table(
      `Most players on two cores shared with the driver, with p99 under ${P99_LIMIT_MS} ms`,
      ["Workload", "Server", "Players", "p99 ms", "Next step"],
      results.capacities.map(capacityRow),
    ),
    ...table(
      "What to plan on for one Zoneline process",
      ["Workload", "Players", "Memory MB, at most", "Mbit/s down, at most"],
      sizingRows(results),
    ),
    ...table(
      "Cost of one operation",
      ["Operation", "Size", "µs", "µs at a tenth of the size"],
      Object.entries(results.scalings).map(([name, { size, largeUs, smallUs }]) => [
        name,
        number(size),
        number(largeUs, 2),
        number(smallUs, 2),
      ]),
    ),
  ].join("\n\n");
}

const START = "<!-- results: written by `npm run bench -- --write-docs` -->";
const END = "<!-- end of results -->";

export function replaceResults(page: string, report: string): string {
  const [start, end] = [page.indexOf(START), page.indexOf(END)];
  if (start < 0 || end < start) throw new Error(`The page needs the lines ${START} and ${END}`);
  return `${page.slice(0, start)}${START}\n\n${report}\n\n${page.slice(end)}`;
}
