import type { LostNode } from "../../src/ops/fleet.js";
import { byId, element } from "../common/dom.js";
import { isUnlocked } from "./api.js";
import { keyedList, type Row } from "./list.js";
import { act } from "./outcome.js";
import type { Overview } from "./overview.js";
import { counted, dateAndTime } from "./words.js";

/** Prefixes a dismissed node's name in the browser's storage. A name is never used twice. */
const DISMISSED = "dismissed ";

export function undismissed({ lost }: Overview): LostNode[] {
  return lost.filter(({ node }) => !localStorage.getItem(DISMISSED + node));
}

function makeRow({ node, url, atMs, players }: LostNode): Row<LostNode> {
  // Without the token, an operator can dismiss it only in their own browser.
  const dismiss = async (): Promise<void> => {
    const success = `Dismissed ${node} on every console.`;
    if (isUnlocked() && !(await act("dismiss-node", { node }, success, `Dismissing ${node}`))) return;
    localStorage.setItem(DISMISSED + node, "yes");
    root.hidden = true;
  };
  const root = element(
    "tr",
    { className: "lost" },
    element("th", { scope: "row" }, node, element("small", { className: "muted" }, url)),
    element("td", {}, element("span", { className: "state bad" }, "lost")),
    element("td", { colSpan: 8 }, `Lost on ${dateAndTime(atMs)}, with ${counted(players, "player")}`),
    element("td", { className: "figure" }, element("button", { className: "small", onclick: dismiss }, "Dismiss")),
  );
  return { root, show: (): void => undefined };
}

const showRows = keyedList(byId("lost-nodes"), ({ node }) => node, makeRow);

export function showLostNodes(overview: Overview): void {
  showRows(undismissed(overview));
}
