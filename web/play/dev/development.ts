// What the page adds under `zoneline dev`.

import type { ZoneClient } from "zoneline/client";
import { byId, element } from "../../common/dom.js";
import { fetchZoneInfo, type ZoneInfo } from "../../common/zone-info.js";
import { showCharacters } from "./characters.js";
import { showInspector } from "./inspector.js";

/** Set while the tab is logged in. A tab's own storage outlasts a reload, and no other tab shares it. */
const ROLES_KEY = "zoneline-roles";

const name = byId<HTMLInputElement>("name");
const roles = element("input", { id: "roles", autocomplete: "off", placeholder: "Optional, such as gm" });

export async function developmentToken(): Promise<string> {
  const query = new URLSearchParams({ name: name.value, roles: roles.value });
  const { token, error } = await (await fetch(`dev/token?${query}`, { method: "POST" })).json();
  if (error) throw new Error(error);
  return token;
}

/** The name is the account, so a tab that has played logs in again by itself. */
function keepAccount(client: ZoneClient): void {
  const keptRoles = sessionStorage.getItem(ROLES_KEY);
  const tokenField = byId("token-field");
  tokenField.hidden = true;
  tokenField.before(element("label", {}, element("span", { className: "label" }, "Roles"), roles));
  byId("door-intro").textContent = "Each name is an account. Open a second tab to be two players.";
  name.required = true;
  roles.value = keptRoles ?? "";
  client.on("welcome", () => sessionStorage.setItem(ROLES_KEY, roles.value));
  if (keptRoles !== null) byId("enter").click();
}

export function showDevelopment(client: ZoneClient, zone: ZoneInfo): void {
  showInspector(client);
  showCharacters(client, zone);
  client.on("welcome", async () => {
    // The rest of the page reads the levels only once. If the server is restarting again, another welcome follows.
    const now = await fetchZoneInfo().catch(() => zone);
    if (JSON.stringify(now) !== JSON.stringify(zone)) location.reload();
  });
  keepAccount(client);
}
