// The part of an account's page that sets, changes and lifts its ban.

import type { BanStatus, ShownBan } from "../../src/ops/ban-actions.js";
import { confirmed } from "../common/confirm.js";
import { byId, onSubmit, setText } from "../common/dom.js";
import type { Answer } from "./api.js";
import { act, whileBusy } from "./outcome.js";
import { banLength, isolated } from "./words.js";

const HOUR_MS = 3_600_000;

const form = byId<HTMLFormElement>("ban");
const reasonField = byId<HTMLInputElement>("ban-reason");
const lengthField = byId<HTMLSelectElement>("ban-length");
const endField = byId<HTMLInputElement>("ban-end");
const unbanButton = byId("unban");

interface Subject extends BanStatus {
  readonly account: string;
  reload(): Promise<unknown>;
}

/** Undefined while no account is shown. An action keeps its own, since the page may move on before the answer comes. */
let shown: Subject | undefined;

/** As a `datetime-local` field holds it. */
function localTime(moment: string | number): string {
  const date = new Date(moment);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function fitEndField(): void {
  endField.hidden = endField.disabled = lengthField.value !== "date";
  endField.min = localTime(Date.now());
}

function fillForm(ban: ShownBan | undefined): void {
  form.reset();
  if (ban) {
    reasonField.value = ban.reason;
    lengthField.value = ban.until ? "date" : "never";
    endField.value = ban.until ? localTime(ban.until) : "";
  }
  setText(byId("ban-submit"), ban ? "Change ban" : "Ban");
  fitEndField();
}

function chosenEnd(ban: ShownBan | undefined): string | undefined {
  if (lengthField.value === "never") return undefined;
  if (lengthField.value !== "date") return new Date(Date.now() + Number(lengthField.value) * HOUR_MS).toISOString();
  // The field has no seconds, and to correct a reason must not move the end.
  return ban?.until && localTime(ban.until) === endField.value ? ban.until : new Date(endField.value).toISOString();
}

async function setBan({ account, seen, ban, reload }: Subject): Promise<void> {
  const [who, reason, until] = [isolated(account), reasonField.value, chosenEnd(ban)];
  const text = seen
    ? `They are disconnected, and banned ${banLength(until)}.`
    : `No such account has been seen, so this stops nobody who is playing now. The name is banned ${banLength(until)}.`;
  const question = ban
    ? { title: `Change the ban of ${who}?`, verb: "Change ban" }
    : { title: `Ban ${who}?`, verb: "Ban" };
  if (!(await confirmed({ ...question, text }))) return;
  await act("ban", { account, reason, until }, `Banned ${who}.`, `The ban of ${who}`);
  await reload();
}

async function unban({ account, reload }: Subject): Promise<void> {
  await act("unban", { account }, `Unbanned ${isolated(account)}.`, `The unban of ${isolated(account)}`);
  await reload();
}

export function clearBanForm(): void {
  shown = undefined;
  fillForm(undefined);
  form.hidden = unbanButton.hidden = true;
  form.ariaBusy = unbanButton.ariaBusy = null;
}

export function showBan(account: string, answer: Answer<BanStatus>, reload: Subject["reload"]): void {
  const ban = "body" in answer ? answer.body.ban : undefined;
  const state = ban ? `Banned ${banLength(ban.until)}: ${isolated(ban.reason)}` : "Not banned";
  setText(byId("ban-state"), "error" in answer ? answer.error : state);
  byId("ban-state").className = ban ? "outcome bad" : "muted";
  form.hidden = "error" in answer;
  unbanButton.hidden = !ban;
  if ("error" in answer) return;
  // What the operator has typed stays, unless the ban has changed.
  if (JSON.stringify(ban) !== JSON.stringify(shown?.ban)) fillForm(ban);
  shown = { ...answer.body, account, reload };
}

lengthField.oninput = fitEndField;
onSubmit(form, () => whileBusy(form, async () => shown && setBan(shown)));
unbanButton.onclick = (): Promise<void> => whileBusy(unbanButton, async () => shown && unban(shown));
