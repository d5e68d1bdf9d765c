import { byId, element, setText } from "../common/dom.js";
import type { Answer } from "./api.js";
import { dateAndTime } from "./words.js";

export interface TrailEvent {
  readonly at: string;
  readonly node: string;
  readonly kind: string;
  readonly detail: string;
  readonly lost?: true;
}

const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/;

function rowOf({ at, node, kind, detail, lost }: TrailEvent): HTMLElement {
  // The server writes times in UTC, and the rest of the row is in the browser's zone.
  const toLocal = (time: string): string => (Date.parse(time) ? dateAndTime(time) : time);
  const text = kind === "crash" || kind === "ban" ? detail.replace(ISO_TIME, toLocal) : detail;
  const title = "This came after the account's last save, so whatever it changed was undone";
  const mark = lost ? [" ", element("span", { className: "state bad", title }, "lost")] : [];
  return element(
    "tr",
    { className: kind === "crash" ? "crash" : "" },
    element("td", { className: "when" }, dateAndTime(at)),
    element("td", { className: "subject" }, element("bdi", {}, kind)),
    element("td", { className: "detail" }, element(lost ? "del" : "span", {}, element("bdi", {}, text)), ...mark),
    element("td", { className: "node" }, node),
  );
}

export function showTrail(answer: Answer<{ events: TrailEvent[] }>): void {
  const events = "body" in answer ? answer.body.events : [];
  byId("trail").replaceChildren(...events.map(rowOf));
  setText(byId("trail-note"), "error" in answer ? answer.error : events.length > 0 ? "" : "Nothing is recorded.");
}
