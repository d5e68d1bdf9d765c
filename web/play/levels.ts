import type { JoinOptions, Outcome, ZoneClient } from "zoneline/client";
import { FieldRequestSchema, VirusRequestSchema } from "zoneline/games/messages";
import { confirmed } from "../common/confirm.js";
import { byId, element } from "../common/dom.js";
import type { LevelInfo, ZoneInfo } from "../common/zone-info.js";
import { onLevelShown, showLevel, shown } from "./shown-level.js";
import { toast } from "./toast.js";
import { refusalText, titleOf } from "./words.js";

const FORFEIT = { title: "Leave the match?", text: "Your opponent wins if you go.", verb: "Forfeit" };

/** The joins and leaves that the server has yet to answer. */
let unanswered = 0;

export function levelOf(zone: ZoneInfo, type: number | undefined): LevelInfo | undefined {
  return zone.levels.find((level) => level.type === type);
}

export function isField(level: LevelInfo): boolean {
  return level.input === FieldRequestSchema.typeName;
}

export function isVirusWar(level: LevelInfo | undefined): boolean {
  return level?.input === VirusRequestSchema.typeName;
}

/** Asks first, if leaving would forfeit a match. */
export async function agreesToLeave(): Promise<boolean> {
  return !shown.inMatch || confirmed(FORFEIT);
}

/**
 * Joins, or with no destination leaves, and tells the person why if the server says no. It does nothing while an earlier
 * choice is on its way, since that may start a match which this one would forfeit.
 */
export async function travel(client: ZoneClient, to: JoinOptions | undefined): Promise<Outcome> {
  if (unanswered > 0 && !client.queue) return { ok: false, why: "superseded" };
  unanswered++;
  const outcome = await (to ? client.join(to) : client.leave());
  unanswered--;
  if (!outcome.ok && outcome.why === "refused") toast(refusalText(outcome.refused));
  return outcome;
}

/** A Virus War level is only shown, since a seat there could start a match before the player has chosen with whom. */
export async function openLevel(client: ZoneClient, level: LevelInfo | undefined): Promise<Outcome> {
  if (!level || !isVirusWar(level)) return travel(client, { level: level?.type });
  const outcome: Outcome = client.seat || client.queue ? await travel(client, undefined) : { ok: true };
  if (outcome.ok) showLevel(level.type);
  return outcome;
}

export function showLevels(client: ZoneClient, zone: ZoneInfo): void {
  for (const level of zone.levels) {
    const tab = element("button", { type: "button" }, titleOf(level.name));
    tab.addEventListener("click", async () => {
      if (client.seat?.levelType === level.type || client.queue?.levelType === level.type) return;
      if (await agreesToLeave()) await openLevel(client, level);
    });
    onLevelShown((type) => tab.setAttribute("aria-current", String(type === level.type)));
    byId("levels").append(tab);
  }
  client.on("joined", ({ levelType }) => showLevel(levelType));
  addEventListener("beforeunload", (event) => {
    if (shown.inMatch) event.preventDefault();
  });
}
