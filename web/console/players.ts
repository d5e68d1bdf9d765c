import type { PlayerPage } from "../../src/ops/admin-actions.js";
import { confirmed } from "../common/confirm.js";
import { byId, element, onSubmit, setText } from "../common/dom.js";
import { linkTo } from "./account.js";
import { get, isUnlocked, onLock } from "./api.js";
import { keyedList, type Row } from "./list.js";
import { act, whileBusy } from "./outcome.js";
import type { Overview } from "./overview.js";
import { BAD_CHANNEL, nameOf, setTarget, target } from "./target.js";
import { counted, isolated, unreachedText } from "./words.js";

const PAGE = 50;

/** The server logs every request, so the list is fetched only after a change, and no more often than this. */
const REFRESH_MS = 2000;

type Player = PlayerPage["players"][number];

/** The search in force. The search box may hold the next one. */
let search = "";
/** The `after` of each page up to the one shown, except the first. */
let cursors: string[] = [];
let nextCursor: string | undefined;
/** Answers may overtake each other, and only the last one asked for is wanted. */
let requests = 0;
/** The `populationOf` the cluster when the list was last refreshed. Empty if that failed. */
let listedPopulation = "";
let refreshedMs = 0;

function placeOf({ level, channel, queuedFor, address }: Player): string {
  const parts = [level && `${level} ${channel}`, queuedFor && `queued for ${queuedFor}`];
  return [parts.filter(Boolean).join(", ") || "in no room", address ?? "link down"].join(" · ");
}

async function kick({ id, run, name }: Player): Promise<void> {
  const who = isolated(name);
  const question = { title: `Kick ${who}?`, text: "They are saved and disconnected, but not banned.", verb: "Kick" };
  if (!(await confirmed(question))) return;
  await act("kick", { id, run }, `Kicked ${who}.`, `The kick of ${who}`);
  await refresh();
}

function makeRow(player: Player): Row<Player> {
  const { id, name, account, node } = player;
  const place = element("span");
  const owner = account ? linkTo(account) : "guest";
  const detail = element("small", { className: "muted" }, owner, " · ", place);
  const button = element("button", { className: "small" }, "Kick");
  button.onclick = (): Promise<void> => whileBusy(button, () => kick(player));
  const words = element("div", {}, element("bdi", {}, name), detail);
  return {
    root: element("li", { title: `ID ${id}, on ${node}` }, words, button),
    show: (latest): void => setText(place, placeOf(latest)),
  };
}

const showRows = keyedList<Player>(byId("players"), ({ run, id }) => `${run} ${id}`, makeRow);

function showList(heading: string, page?: PlayerPage): void {
  nextCursor = page?.next;
  setText(byId("found"), heading);
  showRows(page?.players ?? []);
  byId("clear-filters").hidden = !search && target() !== undefined && target()?.level === undefined;
  byId("pages").hidden = !page || (cursors.length === 0 && !nextCursor);
  setText(byId("page-number"), `Page ${cursors.length + 1}`);
  byId("previous").ariaDisabled = String(cursors.length === 0);
  byId("next").ariaDisabled = String(!nextCursor);
}

/** Takes the list off the page, since it may no longer be true. */
export function forgetPlayers(why = ""): void {
  requests++;
  listedPopulation = "";
  showList(why);
}

async function refresh(): Promise<void> {
  const [request, where] = [++requests, target()];
  if (!isUnlocked()) return;
  if (!where) return showList(BAD_CHANNEL);
  const query = { ...where, search: search || undefined, after: cursors.at(-1), limit: PAGE };
  const answer = await get<PlayerPage>("players", query);
  if (request !== requests) return;
  if ("error" in answer) return forgetPlayers(answer.error);
  const { total, players, unreached } = answer.body;
  if (players.length === 0 && cursors.length > 0) return turnTo(cursors.slice(0, -1));
  const matching = search && ` matching “${isolated(search)}”`;
  const found = `Found ${counted(total, "player")}${matching} in ${nameOf(where)}`;
  showList(unreached.length > 0 ? `${found}. ${unreachedText(unreached)}` : found, answer.body);
}

async function turnTo(page: string[]): Promise<void> {
  cursors = page;
  await refresh();
  byId("players").scrollTop = 0;
}

/** Lists the target's players who match the search box. */
export function findPlayers(): Promise<void> {
  search = byId<HTMLInputElement>("find-text").value.trim();
  return turnTo([]);
}

/** Text that changes when anyone comes, goes or moves, and when a node restarts. */
function populationOf({ nodes }: Overview): string {
  const parts = nodes.map(({ report }) => {
    const levels = report?.levels.map(({ channels, queued }) => [channels, queued]);
    return [report?.run, report?.players, report?.connections, report?.disconnects, levels];
  });
  return JSON.stringify(parts);
}

export function showPlayers(overview: Overview): void {
  if (document.hidden || performance.now() < refreshedMs + REFRESH_MS) return;
  const population = populationOf(overview);
  if (population === listedPopulation) return;
  [listedPopulation, refreshedMs] = [population, performance.now()];
  void refresh();
}

for (const form of ["find", "target"]) onSubmit(byId(form), findPlayers);
byId("target").addEventListener("input", findPlayers);
byId("clear-filters").onclick = (): void => setTarget({});
byId("previous").onclick = (): unknown => turnTo(cursors.slice(0, -1));
byId("next").onclick = (): unknown => nextCursor && nextCursor !== cursors.at(-1) && turnTo([...cursors, nextCursor]);
onLock(() => {
  byId<HTMLFormElement>("find").reset();
  forgetPlayers();
});
