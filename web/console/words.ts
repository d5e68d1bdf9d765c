import type { PlayerRow } from "../../src/ops/roster.js";

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const roundNumbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

export function whole(value: number): string {
  return wholeNumbers.format(value);
}

export function counted(value: number, noun: string): string {
  return `${whole(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function percent(share: number): string {
  return `${whole(share * 100)}%`;
}

export function milliseconds(value: number): string {
  return `${roundNumbers.format(value)} ms`;
}

/** A histogram cannot see below its first bound or above its last. */
export function estimate(valueMs: number | undefined, boundsSeconds: readonly number[]): string {
  const [leastMs, mostMs] = [1000 * Math.min(...boundsSeconds), 1000 * Math.max(...boundsSeconds)];
  if (valueMs === undefined) return "–";
  if (valueMs < leastMs) return `<${milliseconds(leastMs)}`;
  return valueMs < mostMs ? milliseconds(valueMs) : `≥${milliseconds(mostMs)}`;
}

export function duration(durationMs: number): string {
  const seconds = durationMs / 1000;
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}

const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

/** In the browser's time zone. */
export function dateAndTime(moment: string | number): string {
  return moments.format(new Date(moment));
}

export function banLength(until: string | undefined): string {
  return until ? `until ${dateAndTime(until)}` : "for good";
}

export function nameOfPlace({ level, channel, queuedFor }: PlayerRow): string {
  const seat = level ? `in ${level} channel ${channel}` : "in no room";
  return queuedFor ? `${seat}, queued for ${queuedFor}` : seat;
}

/** The marks keep the direction of a player's text from turning the sentence around it. */
export function isolated(text: string): string {
  return `\u2068${text}\u2069`;
}

export function unreachedText(nodes: readonly string[]): string {
  return `These nodes did not answer: ${nodes.join(", ")}.`;
}
