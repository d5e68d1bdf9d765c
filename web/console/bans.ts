// The list of bans in force.

import type { ShownBan } from "../../src/ops/ban-actions.js";
import { byId, element, setText } from "../common/dom.js";
import { linkTo } from "./account.js";
import { get, onLock } from "./api.js";
import { banLength } from "./words.js";

const PAGE = 100;

const dialog = byId<HTMLDialogElement>("bans");

/** The `after` of each page up to the one shown, except the first. */
let cursors: string[] = [];
let nextCursor: string | undefined;

function rowOf({ account, reason, until }: ShownBan): HTMLElement {
  return element(
    "tr",
    {},
    element("td", { className: "subject" }, linkTo(account)),
    element("td", { className: "when" }, banLength(until)),
    element("td", { className: "detail" }, element("bdi", {}, reason)),
  );
}

async function turnTo(page: string[]): Promise<void> {
  cursors = page;
  const answer = await get<{ bans: ShownBan[]; next?: string }>("bans", { after: page.at(-1), limit: PAGE });
  if (cursors !== page || !dialog.open) return;
  const { bans = [], next } = "body" in answer ? answer.body : {};
  if ("body" in answer && bans.length === 0 && page.length > 0) return turnTo(page.slice(0, -1));
  nextCursor = next;
  byId("ban-list").replaceChildren(...bans.map(rowOf));
  setText(byId("bans-note"), "error" in answer ? answer.error : bans.length > 0 ? "" : "Nobody is banned.");
  byId("ban-pages").hidden = page.length === 0 && !next;
  setText(byId("ban-page-number"), `Page ${page.length + 1}`);
  byId("previous-bans").ariaDisabled = String(page.length === 0);
  byId("next-bans").ariaDisabled = String(!next);
}

const scrollToTop = (): void => byId("ban-table").scrollTo(0, 0);

dialog.onclose = (): void => {
  for (const part of dialog.querySelectorAll("[data-filled]")) part.replaceChildren();
};
byId("open-bans").onclick = (): Promise<void> => {
  dialog.showModal();
  return turnTo([]);
};
// An account's page opens in front of the list, and may have changed it.
byId("account").addEventListener("close", () => dialog.open && turnTo([...cursors]));
byId("previous-bans").onclick = (): unknown => turnTo(cursors.slice(0, -1)).then(scrollToTop);
byId("next-bans").onclick = (): unknown =>
  nextCursor && nextCursor !== cursors.at(-1) && turnTo([...cursors, nextCursor]).then(scrollToTop);
byId("bans-close").onclick = (): void => dialog.close();
onLock(() => dialog.close());
