import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { createZoneClient } from "../../client/node.js";
import { cannotConnect, levelOption, numberFrom, urlOption } from "../bots/flags.js";
import type { Settings } from "./settings.js";
import { mintTokens, readTokens } from "./tokens.js";

interface Flags extends Settings {
  tokens?: string;
}

/** A token must outlast k6's start and its graceful stop. */
const spareTokenSeconds = 600;

export function k6Command(): Command {
  const players = numberFrom(0, 50_000, "whole number");
  const milliseconds = numberFrom(0, 60_000, "number");
  return new Command("k6")
    .description("run k6 against a server, and check its join times and latency")
    .argument("[k6 arguments...]", "passed to `k6 run`, after --")
    .addOption(urlOption())
    .addOption(levelOption())
    .option("--tokens <file>", "a file with a token for each player, one to a line")
    .option("--game-version <version>", "for a server that checks it")
    .option("--walkers <players>", "players who join and walk", players, 60)
    .option("--churners <players>", "players who keep joining and leaving", players, 10)
    .option("--duration <seconds>", "how long to run", numberFrom(1, 86_400, "whole number"), 30)
    .option("--rate <moves>", "moves a second for each walker", numberFrom(0.1, 100, "number"), 10)
    .option("--join-ms <ms>", "threshold on the 95th percentile of join time", milliseconds, 250)
    .option("--echo-ms <ms>", "threshold on the 95th percentile of move-to-echo latency", milliseconds, 150)
    .addHelpText("after", "\nK6 names the k6 program. With ZONELINE_JWT_SECRET set, each player logs in with a token.")
    .action(run);
}

async function run(k6Arguments: string[], { tokens: tokenFile, ...settings }: Flags): Promise<void> {
  const count = settings.walkers + settings.churners;
  if (count === 0) throw new Error("--walkers and --churners are both 0");
  const tokens = await (tokenFile === undefined
    ? mintTokens(count, settings.duration + spareTokenSeconds)
    : readTokens(tokenFile, count));
  const k6 = process.env.K6 || "k6";
  const websockets = websocketsModule(k6);
  for (const url of settings.url) await probe(url, tokens[0], settings.gameVersion);
  // Only now, so that no other command loads the bundler.
  const { build } = await import("esbuild");

  // Only its owner can read this folder, which holds the tokens.
  const folder = await mkdtemp(join(tmpdir(), "zoneline-k6-"));
  const script = join(folder, "scenarios.js");
  try {
    await writeFile(join(folder, "settings.json"), JSON.stringify(settings));
    await writeFile(join(folder, "tokens.json"), JSON.stringify(tokens));
    await build({
      entryPoints: [fileURLToPath(new URL("scenarios.js", import.meta.url))],
      outfile: script,
      bundle: true,
      format: "esm",
      target: "es2020",
      external: ["k6", "k6/*"],
      alias: { "k6/websockets": websockets },
    });
    const child = spawn(k6, ["run", "--no-usage-report", "--address=", ...k6Arguments, script], { stdio: "inherit" });
    // Ctrl-C reaches k6 by itself, and it has a summary to print before this process ends.
    process.on("SIGINT", () => {}).on("SIGTERM", () => child.kill());
    const [code] = await once(child, "exit");
    process.exitCode = code ?? 1;
  } finally {
    await rm(folder, { recursive: true });
  }
}

function websocketsModule(k6: string): string {
  const version = /k6\S* v(\d+)\.(\d+)/.exec(spawnSync(k6, ["version"], { encoding: "utf8" }).stdout ?? "");
  if (!version) {
    throw new Error(
      `cannot run k6 as "${k6}"\n` +
        "Install it (https://grafana.com/docs/k6/latest/set-up/install-k6/) and put it on PATH, or set K6 to its path.",
    );
  }
  const [major, minor] = [Number(version[1]), Number(version[2])];
  return major > 1 || (major === 1 && minor >= 6) ? "k6/websockets" : "k6/experimental/websockets";
}

/** One clear message now is better than a whole run of errors. */
async function probe(url: string, token: string | undefined, gameVersion: string | undefined): Promise<void> {
  const client = createZoneClient({ url, token, gameVersion, name: "k6-probe" });
  const outcome = await client.connect();
  if (!outcome.ok) throw new Error(cannotConnect([url], outcome.closed, "--tokens"));
  await client.close();
}
