import { increment, type Timing } from "./measures.js";
import type { Swarm } from "./swarm.js";

const mostChannelsListed = 8;

export function progressLine(swarm: Swarm, elapsedMs: number): string {
  const { seated, queued, channels } = census(swarm);
  const thrown = [...swarm.measures.errors.values()].reduce((sum, count) => sum + count, 0);
  return [
    `${Math.round(elapsedMs / 1000)} s`,
    `${number(seated)}/${number(swarm.options.count)} joined`,
    queued > 0 && `${number(queued)} queued`,
    swarm.failed.size > 0 && `${number(swarm.failed.size)} failed`,
    plural(channels.length, "channel"),
    thrown > 0 && plural(thrown, "script error"),
    `echo ${percentiles(swarm.measures.echo)}`,
  ]
    .filter(Boolean)
    .join(" | ");
}

export function summary(swarm: Swarm): string {
  const { seated, queued, channels, levels } = census(swarm);
  const { playerSeconds, join, echo, corrections, refusals, closes, timings, errors } = swarm.measures;
  const rate = (unit: "frames" | "bytes"): number =>
    swarm.clients.reduce((sum, client) => sum + client.traffic[unit], 0) / playerSeconds;
  const rows = {
    joined: `${number(seated)} of ${number(swarm.options.count)}${queued > 0 ? `, ${number(queued)} queued` : ""}`,
    channels: describeChannels(channels),
    // A game may place or move the bots, so they need not be on the level that they asked for.
    levels: describeCounts(levels),
    "join time": percentiles(join),
    "move to echo": percentiles(echo),
    down:
      playerSeconds > 0 ? `${rate("frames").toFixed(1)} frames, ${number(rate("bytes"))} bytes per player-second` : "-",
    corrections: number(corrections),
    refusals: describeCounts(refusals),
    closes: describeCounts(closes),
  };
  const scriptRows = [
    ...[...timings].map(([name, timing]): Row => [name, describeTiming(timing)]),
    ...[...errors].map(([text, count]): Row => ["script threw", `${plural(count, "time")}: ${text}`]),
  ];
  return [Object.entries(rows), scriptRows].map(table).filter(Boolean).join("\n");
}

type Row = [label: string, value: string];

function table(rows: Row[]): string {
  const width = Math.max(12, ...rows.map(([label]) => label.length));
  return rows.map(([label, value]) => `${label.padEnd(width)}  ${value}\n`).join("");
}

function describeTiming(timing: Timing): string {
  const { microseconds, failures } = timing;
  const parts = [
    microseconds.count > 0 && `${plural(microseconds.count, "time")}, ${percentiles(timing)}`,
    failures.size > 0 && `failed: ${describeCounts(failures)}`,
  ];
  return parts.filter(Boolean).join("; ") || "-";
}

interface Channel {
  id: number;
  bots: number;
}

interface Census {
  seated: number;
  queued: number;
  channels: Channel[];
  levels: Map<string, number>;
}

function census({ clients }: Swarm): Census {
  const channels = new Map<string, Channel>();
  const levels = new Map<string, number>();
  let [seated, queued] = [0, 0];
  for (const { seat, queue, status } of clients) {
    if (status !== "connected") continue;
    if (queue) queued += 1;
    if (!seat) continue;
    seated += 1;
    increment(levels, `on level ${seat.levelType}`);
    const key = `${seat.levelType}/${seat.channel}`;
    channels.set(key, { id: seat.channel, bots: (channels.get(key)?.bots ?? 0) + 1 });
  }
  return { seated, queued, levels, channels: [...channels.values()].sort((a, b) => a.id - b.id) };
}

function describeChannels(channels: Channel[]): string {
  if (channels.length === 0) return "0";
  const sizes = new Map<number, number>();
  for (const { bots } of channels) increment(sizes, bots);
  const parts =
    channels.length <= mostChannelsListed
      ? channels.map(({ id, bots }) => `#${id}: ${bots}`)
      : [...sizes].sort(([a], [b]) => b - a).map(([bots, count]) => `${number(count)} with ${plural(bots, "bot")}`);
  return `${number(channels.length)} (${parts.join(", ")})`;
}

function describeCounts(counts: Map<string, number>): string {
  return [...counts].map(([reason, count]) => `${number(count)} ${reason}`).join(", ") || "none";
}

function percentiles({ microseconds }: Timing): string {
  if (microseconds.count === 0) return "-";
  return [50, 99].map((rank) => `p${rank} ${number(microseconds.percentile(rank) / 1000)} ms`).join(", ");
}

function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function number(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}
