// One account's page: where it is, its ban, its trail, its characters and its saved data.

import type { PlayerPage } from "../../src/ops/admin-actions.js";
import type { BanStatus } from "../../src/ops/ban-actions.js";
import { byId, element, onSubmit, setText } from "../common/dom.js";
import { type Answer, get, onLock } from "./api.js";
import { clearBanForm, showBan } from "./ban-form.js";
import { whileBusy } from "./outcome.js";
import { type Saved, showSaved } from "./saved-data.js";
import { showTrail, type TrailEvent } from "./trail.js";
import { isolated, nameOfPlace, unreachedText } from "./words.js";

const MOST_SUGGESTIONS = 5;

const dialog = byId<HTMLDialogElement>("account");

/** Empty while the page is closed. */
let account = "";

export function linkTo(name: string): HTMLElement {
  return element("button", { className: "link", onclick: () => openAccount(name) }, element("bdi", {}, name));
}

function presenceOf(answer: Answer<PlayerPage>, isSeen: boolean): [state: string, tone: string, text: string] {
  if ("error" in answer) return ["Unknown", "warn", answer.error];
  const { players, unreached } = answer.body;
  const [player] = players;
  if (player) {
    const { name, node, address } = player;
    const where = `as ${isolated(name)}, ${nameOfPlace(player)}, on node ${node}`;
    return address ? ["Online", "good", `${where}, from ${address}`] : ["Reconnecting", "warn", where];
  }
  if (unreached.length > 0) return ["Unknown", "warn", unreachedText(unreached)];
  if (isSeen) return ["Offline", "idle", ""];
  return ["Not found", "warn", "No such account has been seen. Check its spelling and letter case."];
}

/** Offers the name in lower case, and the accounts of online players who have such a name. */
async function suggestFor(name: string): Promise<void> {
  const lower = name.toLowerCase();
  const [status, online] = await Promise.all([
    get<BanStatus>("ban-status", { account: lower }),
    get<PlayerPage>("players", { search: name, limit: MOST_SUGGESTIONS }),
  ]);
  const names = new Set("body" in status && status.body.seen ? [lower] : []);
  for (const { account } of "body" in online ? online.body.players : []) if (account) names.add(account);
  if (name !== account || names.size === 0) return;
  byId("suggestions").replaceChildren("Did you mean", ...[...names].map(linkTo));
}

/** Resolves false if no such account has been seen. It does nothing if the page has moved on. */
async function load(name: string): Promise<boolean> {
  if (name !== account) return true;
  const [status, online, trail, saved] = await Promise.all([
    get<BanStatus>("ban-status", { account }),
    get<PlayerPage>("players", { account }),
    get<{ events: TrailEvent[] }>("trail", { account }),
    get<Saved>("account", { account }),
  ]);
  if (name !== account) return true;
  const isSeen = "error" in status || status.body.seen;
  const reload = (): Promise<unknown> => load(name);
  const [state, tone, text] = presenceOf(online, isSeen);
  byId("presence").replaceChildren(element("span", { className: `state ${tone}` }, state), " ", text);
  showBan(name, status, reload);
  showTrail(trail);
  showSaved(saved, reload);
  if (!isSeen) await suggestFor(name);
  return isSeen;
}

function clear(): void {
  account = "";
  clearBanForm();
  for (const part of dialog.querySelectorAll("[data-filled]")) part.replaceChildren();
}

function openAccount(name: string): Promise<boolean> {
  clear();
  account = name;
  setText(byId("account-name"), name);
  setText(byId("presence"), "Loading…");
  dialog.showModal();
  return load(name);
}

/** An account of that name comes first. */
async function openAccountOrCharacter(text: string): Promise<void> {
  if (await openAccount(text)) return;
  const owner = await get<{ account: string }>("character", { name: text });
  if ("body" in owner && account === text) await openAccount(owner.body.account);
}

// The event comes late, so another account may be open by then.
dialog.onclose = (): unknown => dialog.open || clear();
onSubmit(byId("open-account"), () => openAccountOrCharacter(byId<HTMLInputElement>("account-text").value.trim()));
byId("account-refresh").onclick = (): Promise<void> => whileBusy(byId("account-refresh"), () => load(account));
byId("account-close").onclick = (): void => dialog.close();
onLock(() => {
  byId<HTMLFormElement>("open-account").reset();
  dialog.close();
});
