// Carries out an operator's action, and says how it went.

import { byId, setText } from "../common/dom.js";
import { isUnlocked, onLock, post } from "./api.js";
import { unreachedText } from "./words.js";

/** A message describes one moment, so it does not stay. */
const SHOWN_MS = { good: 6000, warn: 20_000, bad: 20_000 };

let shownIn = byId("outcome");
let expiry: number | undefined;

/** Shows a message on the page that is in front. That may not be where the action began, so it must name its subject. */
export function tell(text: string, tone: keyof typeof SHOWN_MS = "good"): void {
  setText(shownIn, "");
  shownIn = [...document.querySelectorAll<HTMLElement>("dialog[open] [data-outcome]")].at(-1) ?? byId("outcome");
  shownIn.className = `outcome ${tone}`;
  setText(shownIn, text);
  clearTimeout(expiry);
  if (text) expiry = window.setTimeout(() => tell(""), SHOWN_MS[tone]);
}

/** Ignores the control until the work is done. It is not disabled, which would take away the keyboard's focus. */
export async function whileBusy(control: HTMLElement, work: () => Promise<unknown>): Promise<void> {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await work();
  } finally {
    control.ariaBusy = null;
  }
}

/** False if it failed. `subject` starts the message in that case. */
export async function act(action: string, input: object, success: string, subject = ""): Promise<boolean> {
  tell("");
  const answer = await post<{ unreached?: string[]; warning?: string }>(action, input);
  if (!isUnlocked()) return false;
  if ("error" in answer) {
    tell(subject ? `${subject}: ${answer.error}` : answer.error, "bad");
    return false;
  }
  const { unreached = [], warning } = answer.body;
  const warnings = [warning && `${warning}.`, unreached.length > 0 && unreachedText(unreached)].filter(Boolean);
  tell([success, ...warnings].join(" "), warnings.length > 0 ? "warn" : "good");
  return true;
}

onLock(() => tell(""));
