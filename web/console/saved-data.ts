// The part of an account's page that shows its characters and its data.

import { confirmed } from "../common/confirm.js";
import { byId, element, setText } from "../common/dom.js";
import type { Answer } from "./api.js";
import { act, whileBusy } from "./outcome.js";
import { dateAndTime, isolated } from "./words.js";

interface Stored {
  readonly data: unknown;
  readonly place?: { readonly level: string };
}

interface Character extends Stored {
  readonly name: string;
  readonly keptUntilMs?: number;
}

/** The body of `/admin/account`. */
export interface Saved extends Stored {
  readonly characters?: readonly Character[];
  readonly current: boolean;
}

type Reload = () => Promise<unknown>;

async function undelete(name: string, reload: Reload): Promise<void> {
  const [who, text] = [isolated(name), "If the account is online, its player is disconnected."];
  if (!(await confirmed({ title: `Bring back ${who}?`, text, verb: "Bring back" }))) return;
  await act("undelete-character", { name }, `Brought back ${who}.`, `Bringing back ${who}`);
  await reload();
}

function rowOf({ name, data, place, keptUntilMs }: Character, isOpen: boolean, reload: Reload): HTMLElement {
  const note = keptUntilMs
    ? [element("span", { className: "state warn" }, "deleted"), ` kept until ${dateAndTime(keptUntilMs)}`]
    : [place ? `last on ${place.level}` : ""];
  const summary = element(
    "summary",
    {},
    element("bdi", {}, name),
    " ",
    element("span", { className: "muted" }, ...note),
  );
  const text = element("pre", { className: "scrolls" }, JSON.stringify(data, undefined, 2));
  const row = element("li", {}, element("details", { open: isOpen }, summary, text));
  if (!keptUntilMs) return row;
  const button = element("button", { className: "small", type: "button" }, "Bring back");
  button.onclick = (): Promise<void> => whileBusy(button, () => undelete(name, reload));
  row.append(button);
  return row;
}

function noteOn({ current, place, characters }: Saved): string {
  const notes = [
    place && !characters && `Last on ${place.level}.`,
    !current && "Its player could not be saved first, so it may be old.",
  ];
  return notes.filter(Boolean).join(" ");
}

export function showSaved(answer: Answer<Saved>, reload: Reload): void {
  const characters = "body" in answer ? answer.body.characters : undefined;
  // A refresh leaves open the characters that the operator was reading.
  const open = [...byId("characters").querySelectorAll("[open] > summary > bdi")].map((name) => name.textContent);
  byId("characters").replaceChildren(
    ...(characters ?? []).map((each) => rowOf(each, open.includes(each.name), reload)),
  );
  setText(byId("data-heading"), characters ? "Data that its characters share" : "Data");
  setText(byId("data"), "body" in answer ? JSON.stringify(answer.body.data, undefined, 2) : "");
  setText(byId("data-note"), "body" in answer ? noteOn(answer.body) : answer.error);
}
