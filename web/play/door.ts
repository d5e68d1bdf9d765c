import { RefusalReason, type ZoneClient } from "zoneline/client";
import { byId, onSubmit } from "../common/dom.js";
import type { ZoneInfo } from "../common/zone-info.js";
import { agreesToLeave, isField, isVirusWar, openLevel } from "./levels.js";
import { shown } from "./shown-level.js";
import { closeText } from "./words.js";

const NAMES = ["Aspen", "Birch", "Clover", "Fennel", "Hazel", "Juniper", "Maple", "Rowan", "Sorrel", "Willow"];
const OWN_GAME =
  "Here you can walk and chat in this server’s game. To send the game’s own messages, start it with “zoneline dev”.";
const NO_CHARACTER = "This account needs a character, and the page has a character screen only under “zoneline dev”.";
const AS_GUEST = "Leave the token empty to enter as a guest.";

const door = byId<HTMLDialogElement>("door");
const name = byId<HTMLInputElement>("name");
const token = byId<HTMLInputElement>("token");
const enter = byId<HTMLButtonElement>("enter");

door.showModal();

export function credentials(): { name: string; token: string } {
  return { name: name.value.trim(), token: token.value.trim() };
}

export function showProblem(text: string): void {
  byId("door-problem").textContent = text;
}

/** The page is loaded again, so that the next player sees nothing of this one's. */
export async function logOut(client: ZoneClient): Promise<void> {
  if (!(await agreesToLeave())) return;
  await client.close();
  sessionStorage.clear();
  sessionStorage.setItem("name", credentials().name);
  location.reload();
}

/** A name for the form. Under `zoneline dev` it is an account, so a number keeps two tabs from being offered the same. */
function suggestName(zone: ZoneInfo): string {
  const number = zone.token === "development" ? 100 + Math.floor(Math.random() * 900) : "";
  return `${NAMES[Math.floor(Math.random() * NAMES.length)]}${number}`;
}

async function openFirstLevel(client: ZoneClient, zone: ZoneInfo): Promise<void> {
  const outcome = await openLevel(client, zone.levels[0]);
  const reason = !outcome.ok && outcome.why === "refused" && outcome.refused.reason;
  if (reason !== RefusalReason.NO_CHARACTER || zone.token === "development") return;
  await client.close();
  showProblem(zone.token === "optional" ? `${NO_CHARACTER} ${AS_GUEST}` : NO_CHARACTER);
}

/** The login form. It stands in front of everything whenever the client is closed. */
export function showDoor(client: ZoneClient, zone: ZoneInfo): void {
  name.maxLength = zone.maxNameLength;
  // Each tab has its own name, so that a second tab is a second player.
  name.value ||= sessionStorage.getItem("name") ?? suggestName(zone);
  name.select();
  byId("token-field").hidden = zone.token === "unused";
  token.required = zone.token === "required";
  if (!zone.levels.some((level) => isField(level) || isVirusWar(level))) byId("door-intro").textContent = OWN_GAME;
  enter.disabled = false;

  onSubmit(door, async () => {
    enter.disabled = true;
    showProblem("");
    const connected = await client.connect();
    enter.disabled = false;
    if (!connected.ok) return;
    sessionStorage.setItem("name", credentials().name);
    door.close();
    const hasPlace = connected.welcome.placing || shown.level !== undefined;
    if (!hasPlace && client.character === 0) await openFirstLevel(client, zone);
  });
  client.on("playing", ({ character, placing }) => {
    if (character !== 0 && !placing) void openLevel(client, zone.levels[0]);
  });
  byId("log-out").addEventListener("click", () => logOut(client));

  client.on("closed", (closed) => {
    showProblem(closed.reason === "unreachable" ? `${closeText(closed)} Tried ${zone.gameUrl}.` : closeText(closed));
    if (!door.open) door.showModal();
  });
  // Escape closes a dialog, and there is nothing to do behind this one.
  door.addEventListener("close", () => {
    if (client.status === "closed" || client.status === "connecting") door.showModal();
  });
}
