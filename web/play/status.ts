import { type Notice, NoticeKind, RefusalReason, RequestKind, type ZoneClient } from "zoneline/client";
import { byId, setText } from "../common/dom.js";
import type { ZoneInfo } from "../common/zone-info.js";
import { isVirusWar, levelOf } from "./levels.js";
import { onLevelShown, shown } from "./shown-level.js";
import { toast } from "./toast.js";
import { closeText, refusalText, titleOf } from "./words.js";

const PING_PERIOD_MS = 2000;

export function noticeText({ kind, text, delayMs }: Notice): string {
  const when = delayMs > 0 ? `in ${Math.ceil(delayMs / 1000)} s` : "now";
  if (kind === NoticeKind.MERGE) return text || `This channel merges into another ${when}.`;
  if (kind === NoticeKind.SHUTDOWN) return text || `The server shuts down ${when}.`;
  return text;
}

/** The link's light, the banner for whatever the player is waiting on, and the server's passing words. */
export function showStatus(client: ZoneClient, zone: ZoneInfo): void {
  const link = byId("link");
  const leaveQueue = byId("leave-queue");
  let roundTripMs: number | undefined;
  let interruption = "";

  function waitingOn(): string {
    const { status, queue, seat } = client;
    // Virus War keeps its own screen up between matches.
    const adrift = !seat && shown.level !== undefined && !isVirusWar(levelOf(zone, shown.level));
    if (status === "reconnecting") return interruption;
    if (!queue) return adrift && status === "connected" ? "You are in no level. Pick one above." : "";
    const level = titleOf(levelOf(zone, queue.levelType)?.name ?? "level");
    return `${level} is full. You are number ${queue.position} in the queue.`;
  }

  function render(): void {
    const { status } = client;
    const online = roundTripMs === undefined ? "Online" : `${Math.round(roundTripMs)} ms`;
    link.dataset.status = status;
    setText(link, status === "connected" ? online : titleOf(status));
    setText(byId("banner-text"), waitingOn());
    byId("banner").hidden = !waitingOn();
    leaveQueue.hidden = status !== "connected" || !client.queue;
  }

  client.on("reconnecting", ({ cause, attempt }) => {
    interruption = `${closeText(cause)} Reconnecting, try ${attempt}…`;
  });
  for (const start of ["closed", "playing"] as const) {
    client.on(start, () => {
      shown.level = undefined;
    });
  }
  client.on("redirecting", () => {
    interruption = "Moving to another server…";
  });
  const changes = [
    "welcome",
    "playing",
    "joined",
    "queued",
    "left",
    "refused",
    "reconnecting",
    "redirecting",
    "closed",
  ] as const;
  for (const change of changes) client.on(change, render);
  onLevelShown(render);
  client.on("refused", (refused) => {
    // The chat box reports its own refusals. So do the login form and the character screen, for a join with no character.
    const needsCharacter = refused.request === RequestKind.JOIN && refused.reason === RefusalReason.NO_CHARACTER;
    if (refused.request !== RequestKind.CHAT && !needsCharacter) toast(refusalText(refused));
  });
  client.on("notice", (notice) => toast(noticeText(notice)));
  leaveQueue.addEventListener("click", () => void client.leave().then(render));

  setInterval(async () => {
    const pong = await client.ping();
    roundTripMs = pong.ok ? pong.roundTripMs : undefined;
    render();
  }, PING_PERIOD_MS);
}
