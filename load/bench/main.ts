import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command, Option } from "commander";
import { numberFrom } from "../../src/cli/bots/flags.js";
import { renderChart } from "./chart.js";
import { describeHardware, describeVersions } from "./machine.js";
import { CACHE, ROOT } from "./paths.js";
import { type Choices, makePlan, ONLY_HELP } from "./plan.js";
import { prepare } from "./prepare.js";
import { renderReport, replaceResults } from "./report.js";
import { unequalBattles } from "./results.js";
import { runPlan } from "./run.js";
import { SERVERS } from "./servers.js";
import { checkTargets, ratiosOf } from "./targets.js";

interface Flags extends Choices {
  readonly json?: boolean;
  readonly out: string;
  readonly profile?: boolean;
  readonly writeDocs?: boolean;
}

function say(line: string): void {
  const seconds = Math.floor(process.uptime());
  console.error(`[${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}] ${line}`);
}

function writeDocs(report: string, chart: string): void {
  const page = join(ROOT, "docs/performance.md");
  writeFileSync(page, replaceResults(readFileSync(page, "utf8"), report));
  writeFileSync(join(ROOT, "docs/performance.svg"), chart);
}

async function bench(flags: Flags): Promise<void> {
  const plan = makePlan(flags);
  const subjects = [...plan.scenarios, ...plan.searches];
  if (subjects.length + plan.scalings.length === 0) throw new Error("--only and --servers leave nothing to run");
  const out = resolve(flags.out);
  mkdirSync(out, { recursive: true });
  say("building the driver and the other servers");
  prepare(subjects.some(({ server }) => SERVERS[server].protocol === "colyseus"));

  const results = await runPlan(plan, say, flags.profile ? out : undefined);
  const targets = checkTargets(results);
  const given = process.argv.slice(2);
  const command = ["npm run bench", ...(given.length > 0 ? ["--", ...given] : [])].join(" ");
  const setting = { command, hardware: describeHardware(), versions: describeVersions() };
  const partial = flags.only ?? flags.servers;
  const shown = partial ? targets.filter(({ met }) => met !== null) : targets;
  const report = renderReport(results, shown, setting);
  const chart = renderChart(results.rows);
  const json = JSON.stringify({ ratios: ratiosOf(results), targets, ...setting, ...results });

  writeFileSync(join(out, "results.md"), `${report}\n`);
  writeFileSync(join(out, "results.json"), `${json}\n`);
  writeFileSync(join(out, "chart.svg"), chart);
  say(`wrote the table, chart and figures to ${out}`);
  console.log(flags.json ? `${report}\n\n${json}` : report);
  if (results.rows.some(({ verdict }) => verdict === "invalid"))
    throw new Error("a run was invalid: see the progress above");
  if (unequalBattles(results.rows).length > 0) throw new Error("the servers did not do the same work in a battle");
  if (flags.writeDocs) writeDocs(renderReport(results, shown, setting, "docs"), chart);
}

// Exiting is what stops the servers.
process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));

await new Command("npm run bench --")
  .description("measure Zoneline against Colyseus and the bare transport, on loopback")
  .option("--quick", "fewer rounds, and no capacity search")
  .option("--json", "end the output with one line of JSON")
  .option("--only <parts...>", ONLY_HELP)
  .addOption(new Option("--servers <names...>", "run only these").choices(Object.keys(SERVERS)))
  .option("--rounds <count>", "runs of each scenario", numberFrom(1, 100, "whole number"))
  .option("--seconds <seconds>", "how long each run is measured", numberFrom(1, 600, "whole number"))
  .option("--minutes <minutes>", "take disturbed runs again for up to this long", numberFrom(1, 600, "whole number"))
  .addOption(
    new Option("--out <folder>", "where results go").default(join(CACHE, "results"), "load/bench/.cache/results"),
  )
  .addOption(new Option("--profile", "write Zoneline's CPU profiles there too, which slows it").conflicts("writeDocs"))
  .option("--write-docs", "put the table and chart in docs/performance.md")
  .action((flags: Flags) =>
    bench(flags).catch((error: Error) => {
      console.error(`error: ${error.message}`);
      process.exitCode = 1;
    }),
  )
  .parseAsync();
