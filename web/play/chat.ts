import { ChatScope, RefusalReason, RequestKind, type ZoneClient } from "zoneline/client";
import { byId, element, onSubmit } from "../common/dom.js";
import type { ZoneInfo } from "../common/zone-info.js";
import { noticeText } from "./status.js";
import { toast } from "./toast.js";
import { refusalText, titleOf } from "./words.js";

const SCOPES = [ChatScope.CHANNEL, ChatScope.LEVEL, ChatScope.WORLD];
const MAX_LINES = 200;

function nameOf(scope: ChatScope): string {
  return titleOf(ChatScope[scope] ?? "chat");
}

/** A line leaves the box only when the server has sent it back, so a refusal or a dead link loses nothing. */
function sendLines(client: ZoneClient, input: HTMLInputElement, scope: HTMLSelectElement): void {
  let pending: { typed: string; scope: ChatScope } | undefined;

  function fail(why: string): void {
    if (pending) toast(why);
    pending = undefined;
  }

  onSubmit(byId("chat-form"), () => {
    input.blur();
    if (!input.value.trim() || input.value === pending?.typed) return;
    pending = { typed: input.value, scope: Number(scope.value) };
    if (!client.chat(pending.typed.trim(), pending.scope)) fail("Not sent: you are offline.");
  });
  client.on("chat", ({ senderId, text }) => {
    if (senderId !== client.id || text !== pending?.typed.trim()) return;
    // They may have begun the next line already.
    if (input.value.startsWith(pending.typed)) input.value = input.value.slice(pending.typed.length);
    pending = undefined;
  });
  client.on("refused", (refused) => {
    if (refused.request !== RequestKind.CHAT) return;
    const needsWorld = refused.reason === RefusalReason.NOT_SEATED && pending?.scope !== ChatScope.WORLD;
    fail(needsWorld ? "You are in no level, so try World chat." : refusalText(refused));
  });
  for (const event of ["reconnecting", "redirecting", "closed"] as const) {
    client.on(event, () => fail("Your line may not have been sent. It is still in the box."));
  }
}

export function showChat(client: ZoneClient, zone: ZoneInfo): void {
  const log = byId("chat-log");
  const scope = byId<HTMLSelectElement>("chat-scope");
  const input = byId<HTMLInputElement>("chat-text");
  input.maxLength = zone.maxChatLength;
  scope.append(...SCOPES.map((value) => element("option", { value: String(value) }, nameOf(value))));

  function append(kind: string, ...parts: (Node | string)[]): void {
    log.append(element("p", { className: kind.toLowerCase() }, element("small", {}, kind), " ", ...parts));
    if (log.children.length > MAX_LINES) log.firstElementChild?.remove();
  }

  client.on("welcome", () => {
    byId("chat").hidden = false;
  });
  // `bdi` keeps a right-to-left name from reordering the rest of its line.
  client.on("chat", ({ scope, senderName, text }) =>
    append(nameOf(scope), element("bdi", { className: "sender" }, senderName), " ", element("bdi", {}, text)),
  );
  client.on("notice", (notice) => append("Notice", element("bdi", {}, noticeText(notice))));

  sendLines(client, input, scope);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") input.blur();
    if (event.key !== "Enter" || (event.target !== document.body && event.target !== scope)) return;
    event.preventDefault();
    input.focus();
  });
}
