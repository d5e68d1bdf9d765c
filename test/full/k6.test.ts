import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { defineGame } from "../../src/index.js";
import { scriptedServer, seat, welcome } from "../client/fixture.js";
import { folderWith } from "../support/cli.js";
import { metricsReach, startServer } from "../support/server.js";
import { startFleet } from "./cluster/fleet.js";

const thresholdsFailed = 99;
// Wide enough for an emulated k6 on a busy machine.
const lenient = "--duration 4 --join-ms 10000 --echo-ms 10000";

async function load(flags, env = {}) {
  const folder = await mkdtemp(join(tmpdir(), "zoneline-k6-test-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, "summary.json");
  const args = ["dist/cli/main.js", "k6", ...flags.split(" "), "--", "--quiet", `--summary-export=${file}`];
  const { code, stderr } = await new Promise((resolve) => {
    execFile(process.execPath, args, { env: { ...process.env, ...env } }, (error, _, stderr) =>
      resolve({ code: error?.code ?? 0, stderr }),
    );
  });
  const { metrics } = JSON.parse(await readFile(file, "utf8").catch(() => '{ "metrics": {} }'));
  // In k6's export, true marks a threshold that failed.
  const failed = Object.keys(metrics).filter((name) => Object.values(metrics[name].thresholds ?? {}).includes(true));
  return { code, stderr, metrics, failed: failed.sort() };
}

test("walkers and churners log in with tokens, pass the thresholds, and leave nothing behind", async () => {
  const secret = "a secret of at least thirty-two bytes";
  const server = await startServer({ auth: { secret }, limits: { resumeGraceMs: 600_000 } });
  const run = await load(`--url ${server.url} --walkers 2 --churners 2 ${lenient}`, { ZONELINE_JWT_SECRET: secret });
  expect(run, run.stderr).toMatchObject({ code: 0, failed: [] });
  expect(run.metrics.zoneline_joins.count).toBeGreaterThanOrEqual(6);
  expect(run.metrics.zoneline_echoes.count).toBeGreaterThan(0);
  await metricsReach(server, { zoneline_connections: 0, 'zoneline_channels{level="base"}': 0 });
});

test("players log in with a studio's tokens, and the latency thresholds can fail", async () => {
  const accounts = new Set();
  const game = defineGame({ open: () => ({ join: (player) => void accounts.add(player.account) }) });
  const authenticate = ({ token }) => ({ account: `[${token}]` });
  const server = await startServer({ authenticate, gameVersion: "2", levels: [{ type: 1, name: "base", game }] });
  const tokens = join(folderWith({ "tokens.txt": "\ufeffada\r\n\r\nada\r\n bob \r\n" }), "tokens.txt");
  const flags = `--url ${server.url} --tokens ${tokens} --game-version 2 --churners 0 --duration 4`;
  const tooFew = await load(`${flags} --walkers 3`);
  expect(tooFew).toMatchObject({ code: 1, stderr: expect.stringMatching(/3 players need a token each.* has 2/) });
  const run = await load(`${flags} --walkers 2 --join-ms 0 --echo-ms 0`);
  expect([...accounts].sort()).toEqual(["[ada]", "[bob]"]);
  expect(run).toMatchObject({ code: thresholdsFailed, failed: ["zoneline_echo_time", "zoneline_join_time"] });
});

test("a kick is an error, reported by its close code's name", async () => {
  const game = defineGame({ open: () => ({ join: (player) => player.kick() }) });
  const server = await startServer({ levels: [{ type: 1, name: "base", game }] });
  const run = await load(`--url ${server.url} --walkers 0 --churners 1 ${lenient}`);
  expect(run).toMatchObject({ code: thresholdsFailed, stderr: expect.stringContaining("k6-1: kicked") });
  expect(run.failed).toContain("zoneline_errors");
});

test("a player follows a redirect, and a run with no echo fails", async () => {
  const [door, home] = [await scriptedServer(), await scriptedServer()];
  const running = load(`--url ${door.url} --walkers 1 --churners 0 ${lenient}`);
  const script = async () => {
    const probe = await door.accept();
    probe.send(welcome());
    const player = await door.accept();
    player.send(welcome());
    const { requestId } = (await player.next()).join;
    player.send({ redirect: { url: home.url, ticket: "표🎲" } });
    const arrival = await home.accept();
    arrival.send(welcome({ resumed: true }), seat({ requestId }));
    return arrival.hello.ticket;
  };
  expect(await Promise.race([script(), running])).toBe("표🎲");
  const metrics = { zoneline_redirects: { count: 1 }, zoneline_joins: { count: 1 } };
  expect(await running).toMatchObject({ code: thresholdsFailed, failed: ["zoneline_echoes"], metrics });
});

test("without k6 it says how to install it", async () => {
  const run = await load(`--url ${(await startServer()).url}`, { K6: join(tmpdir(), "no-such-k6") });
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining("install-k6") });
});

test("walkers follow a real cluster's redirects", async () => {
  const { urls, env } = await startFleet({ count: 2, capacity: 1 });
  const run = await load(`--url ${urls[0]} --walkers 2 --churners 0 ${lenient}`, env);
  expect(run, run.stderr).toMatchObject({ code: 0, failed: [], metrics: { zoneline_redirects: { count: 1 } } });
});
