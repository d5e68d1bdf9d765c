// The script that k6 runs, once `command.ts` has bundled it.
import "./text-encoding.js";
import { SharedArray } from "k6/data";
import execution from "k6/execution";
import { Counter, Trend } from "k6/metrics";
import { createZoneClient, type Outcome, RefusalReason, type ZoneClient } from "../../client/index.js";
import { Walker } from "../bots/walker.js";
import { clock, K6Socket } from "./platform.js";
import type { Settings } from "./settings.js";

declare function open(path: string): string;

const settings: Settings = JSON.parse(open("./settings.json"));
const tokens = new SharedArray<string>("tokens", () => JSON.parse(open("./tokens.json")));
const gait = { speedCmPerSecond: 500, movesPerSecond: settings.rate, roamCm: 900 };
const joinTimeoutMs = 10_000;

const joinTime = new Trend("zoneline_join_time", true);
const echoTime = new Trend("zoneline_echo_time", true);
const joins = new Counter("zoneline_joins");
const echoes = new Counter("zoneline_echoes");
const redirects = new Counter("zoneline_redirects");
const errors = new Counter("zoneline_errors");

const scenario = { executor: "constant-vus", duration: `${settings.duration}s`, gracefulStop: "30s" };

export const options = {
  scenarios: {
    ...(settings.walkers > 0 && { walk: { ...scenario, exec: "walk", vus: settings.walkers } }),
    ...(settings.churners > 0 && { churn: { ...scenario, exec: "churn", vus: settings.churners } }),
  },
  thresholds: {
    zoneline_join_time: [`p(95)<${settings.joinMs}`],
    zoneline_errors: ["count==0"],
    // A percentile of no samples passes any threshold, so the counts have their own.
    zoneline_joins: ["count>0"],
    ...(settings.walkers > 0 && { zoneline_echo_time: [`p(95)<${settings.echoMs}`], zoneline_echoes: ["count>0"] }),
  },
  summaryTrendStats: ["med", "p(95)", "p(99)", "max"],
};

/** Joins once, and walks until the scenario ends. */
export function walk(): Promise<void> {
  return play(async (client) => {
    const walker = new Walker(client, gait, clock, (latencyMs) => {
      echoTime.add(latencyMs);
      echoes.add(1);
    });
    walker.wander();
    if (await join(client)) await pause(execution.scenario.startTime + settings.duration * 1000 - clock.now());
    walker.stop();
  });
}

/** Joins and leaves on one connection, then joins again and hangs up while seated. */
export function churn(): Promise<void> {
  return play(async (client) => {
    if (!(await join(client))) return;
    await pause(250 + 500 * Math.random());
    if (succeeded(await client.leave()) && (await join(client))) await pause(250 + 500 * Math.random());
  });
}

async function play(visit: (client: ZoneClient) => Promise<void>): Promise<void> {
  const index = execution.vu.idInTest - 1;
  const client = createZoneClient({
    url: settings.url[index % settings.url.length] ?? settings.url,
    name: `k6-${index + 1}`,
    token: tokens[index],
    gameVersion: settings.gameVersion,
    WebSocket: K6Socket,
    clock,
  });
  client.on("redirecting", () => redirects.add(1));
  client.on("correction", () => fail("corrected"));
  client.on("reconnecting", ({ cause }) => fail(cause.reason));
  client.on("closed", ({ reason }) => {
    if (reason !== "closed_by_client") fail(reason);
  });
  if ((await client.connect()).ok) await visit(client);
  const failed = !client.seat;
  await client.close();
  // Without it, a server that turns everyone away would be asked again as fast as k6 can go.
  if (failed) await pause(1000);
}

async function join(client: ZoneClient): Promise<boolean> {
  const askedAtMs = clock.now();
  const cancelTimeout = clock.after(joinTimeoutMs, () => {
    fail("join_timeout");
    void client.close();
  });
  const outcome = await client.join({ level: settings.level });
  cancelTimeout();
  // A studio may have placed the player on this level at login.
  const placed = !outcome.ok && outcome.why === "refused" && outcome.refused.reason === RefusalReason.ALREADY_THERE;
  if (!placed && !succeeded(outcome)) return false;
  joinTime.add(clock.now() - askedAtMs);
  joins.add(1);
  return true;
}

/** A close has been counted by its own listener. */
function succeeded(outcome: Outcome): boolean {
  if (!outcome.ok && outcome.why === "refused") fail(RefusalReason[outcome.refused.reason]?.toLowerCase() ?? "refused");
  return outcome.ok;
}

const reported = new Set<string>();

function fail(reason: string): void {
  errors.add(1, { reason });
  if (!reported.has(reason)) console.warn(`k6-${execution.vu.idInTest}: ${reason}`);
  reported.add(reason);
}

function pause(delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(Math.max(0, delayMs), resolve));
}
