// A node that crashes cannot say so. Instead, a trail records each time that a node loads the account and releases it,
// and a reader takes a load with no release for a crash.

import type { TrailEntry } from "../database/trail-storage.js";

/** Its detail is the time of the save that was loaded. */
export const LOADED = "zoneline:loaded";
/** Its detail is empty if the last save was stored. */
export const RELEASED = "zoneline:released";

/** A node can add these without having the account. */
const OUTSIDE_KINDS = new Set(["login refused", "ban", "unban", "restore", "data"]);
/** These change nothing in the account's data. Any other entry is a command's or the game's. */
const CONNECTION_KINDS = new Set([
  ...["login", "resume", "disconnect", "logout", "handoff", "kick"],
  ...["seat", "transfer", "play", "save failed", "error"],
]);

export interface TrailEvent extends Pick<TrailEntry, "atMs" | "node" | "kind" | "detail"> {
  /** It came after the account's last save, so whatever it changed in the account is gone. */
  lost?: true;
}

/** What is known of an account when its trail is read. */
export interface AccountNow {
  /** When it was last saved. Undefined if its storage does not say. */
  readonly savedMs: number | undefined;
  /** The nodes that have it loaded, or did not answer. */
  readonly loadedOn: readonly string[];
}

/** An account's time on one node. */
interface Stay {
  readonly node: string;
  /** Undefined if it is too old to be in the trail. */
  readonly load: TrailEvent | undefined;
  readonly events: TrailEvent[];
  release?: TrailEvent;
}

export function isShown({ kind }: Pick<TrailEntry, "kind">): boolean {
  return kind !== LOADED && kind !== RELEASED;
}

/** Events and stays are both oldest first. */
function staysIn(events: readonly TrailEvent[]): Stay[] {
  const stays: Stay[] = [];
  for (const event of events.filter(({ kind }) => !OUTSIDE_KINDS.has(kind))) {
    const { node, kind } = event;
    const stay = stays.findLast((each) => each.node === node);
    const load = kind === LOADED ? event : undefined;
    if (load || (!stay && kind !== RELEASED)) stays.push({ node, load, events: [event] });
    else if (stay && kind === RELEASED) stay.release = event;
    else if (!stay?.release) stay?.events.push(event);
  }
  // Release 0.1.0 recorded no loads, so a stay that has none may also end with its logout.
  const hasLeft = ({ kind }: TrailEvent): boolean => kind === "logout" || kind === "handoff";
  return stays.filter(({ load, events }) => load || !events.some(hasLeft));
}

function crashDetail(savedMs: number | undefined, loadedMs: number, lost: number): string {
  const crash = "The session never ended.";
  if (savedMs === undefined) return `${crash} The account went back to its last save.`;
  const save =
    savedMs < loadedMs
      ? "None of it was saved"
      : `The account went back to its save of ${new Date(savedMs).toISOString()}`;
  return `${crash} ${save}${lost > 0 ? `, so ${lost} ${lost === 1 ? "entry was" : "entries were"} lost` : ""}.`;
}

/** When the account was last saved before its next load, if that is known. */
function lastSaveOf({ load }: Stay, later: readonly Stay[], now: AccountNow): number | undefined {
  if (now.savedMs === undefined) return undefined;
  const savedMs = Number(later.find((stay) => stay.load)?.load?.detail ?? now.savedMs);
  // Release 0.1.0 did not record when it saved.
  return load || savedMs > 0 ? savedMs : undefined;
}

/** Adds a `crash` after each session that never ended, and marks what was not saved. Both lists are newest first. */
export function withCrashes(entries: readonly TrailEntry[], now: AccountNow): TrailEvent[] {
  const events = entries.map(({ atMs, node, kind, detail }): TrailEvent => ({ atMs, node, kind, detail })).reverse();
  const stays = staysIn(events);
  for (const [index, stay] of stays.entries()) {
    const { node, load, events: own, release } = stay;
    const later = stays.slice(index + 1);
    const isOngoing = !release && now.loadedOn.includes(node) && !later.some((each) => each.node === node);
    if (isOngoing || release?.detail === "") continue;
    const savedMs = lastSaveOf(stay, later, now);
    const changes = own.filter((event) => isShown(event) && !CONNECTION_KINDS.has(event.kind));
    const lost = changes.filter(({ atMs }) => savedMs !== undefined && atMs > savedMs);
    for (const event of lost) event.lost = true;
    if (release) continue;
    const last = own.at(-1) as TrailEvent;
    const crash = { atMs: last.atMs, node, kind: "crash", detail: crashDetail(savedMs, load?.atMs ?? 0, lost.length) };
    events.splice(events.indexOf(last) + 1, 0, crash);
  }
  return events.filter(isShown).reverse();
}
