import { Command } from "commander";
import type { LevelType } from "../../client/index.js";
import { cannotConnect, levelOption, numberFrom, urlOption } from "./flags.js";
import { loadScript } from "./load-script.js";
import { progressLine, summary } from "./report.js";
import { Swarm } from "./swarm.js";

interface Flags {
  count: number;
  script?: string;
  url: string[];
  level: LevelType;
  duration?: number;
  speed: number;
  rate: number;
  roam: number;
  partySize: number;
}

export function botsCommand(): Command {
  return new Command("bots")
    .description("play on a server with a swarm of bots, and report what they saw")
    .requiredOption("--count <bots>", "how many bots", numberFrom(1, 50_000, "whole number"))
    .option("--script <file>", "a module that says what each bot does (default: join and wander)")
    .addOption(urlOption())
    .addOption(levelOption())
    .option("--duration <seconds>", "how long to run (default: until Ctrl-C)", numberFrom(0.1, 1_000_000, "number"))
    .option("--speed <m/s>", "walking speed, held under the level's top speed", numberFrom(0, 1000, "number"), 5)
    .option("--rate <moves>", "moves a second for each bot", numberFrom(0.1, 100, "number"), 10)
    .option("--roam <metres>", "how far a bot wanders from its spawn point", numberFrom(0, 100_000, "number"), 9)
    .option("--party-size <bots>", "join in parties of this size", numberFrom(1, 1000, "whole number"), 1)
    .addHelpText("after", "\nWith ZONELINE_JWT_SECRET set, each bot logs in with a token of its own.")
    .action(runBots);
}

async function runBots(flags: Flags): Promise<void> {
  const swarm = new Swarm({
    count: flags.count,
    urls: flags.url,
    level: flags.level,
    partySize: flags.partySize,
    gait: { speedCmPerSecond: flags.speed * 100, movesPerSecond: flags.rate, roamCm: flags.roam * 100 },
    secret: process.env.ZONELINE_JWT_SECRET,
    script: flags.script === undefined ? undefined : await loadScript(flags.script),
  });
  // A script can also throw from a listener, a timer or a promise that it does not await.
  process.on("uncaughtException", (error) => swarm.measures.threw(error));
  process.on("unhandledRejection", (error) => swarm.measures.threw(error));
  // A reader that has gone, such as `head`, is no fault of the script's.
  process.stdout.on("error", () => undefined);
  const interrupted = new Promise<undefined>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => resolve(undefined));
  });
  const endProgress = showProgress(swarm);

  const problem = await Promise.race([swarm.start(), interrupted]);
  if (!problem) await Promise.race([interrupted, swarm.spent, elapse(flags.duration)]);
  endProgress();
  if (problem) throw new Error(cannotConnect(flags.url, problem, "--script"));

  const [text, failure] = [summary(swarm), failureOf(swarm)];
  await Promise.all([swarm.stop(), new Promise((resolve) => process.stdout.write(text, resolve))]);
  if (failure) throw new Error(failure);
  // The script may have left timers or sockets open.
  process.exit();
}

function failureOf({ failed, measures, options }: Swarm): string | undefined {
  if (measures.errors.size > 0) return "the script threw";
  if (failed.size === 0) return undefined;
  const hint = measures.refusals.has("no_character") ? "\nThis game has characters. Play one in a --script." : "";
  return `${failed.size} of ${options.count} bots were refused or closed for good${hint}`;
}

function elapse(seconds: number | undefined): Promise<void> {
  return new Promise((resolve) => {
    if (seconds !== undefined) setTimeout(resolve, seconds * 1000).unref();
  });
}

/** Rewrites one line on a terminal, and prints a line now and then anywhere else. */
function showProgress(swarm: Swarm): () => void {
  const { stdout } = process;
  const startedAtMs = performance.now();
  const eraseLine = "\r\x1b[K";
  const timer = setInterval(
    () => {
      const line = progressLine(swarm, performance.now() - startedAtMs);
      stdout.write(stdout.isTTY ? eraseLine + line.slice(0, (stdout.columns || 80) - 1) : `${line}\n`);
    },
    stdout.isTTY ? 250 : 2000,
  );
  return () => {
    clearInterval(timer);
    if (stdout.isTTY) stdout.write(eraseLine);
  };
}
