// The starter game's character screen. It reads the handler's schemas from the server, so a studio can add fields to them.

import { fromJson, toJson } from "@bufbuild/protobuf";
import type { ZoneClient } from "zoneline/client";
import { confirmed } from "../../common/confirm.js";
import { byId, element, onSubmit, setText } from "../../common/dom.js";
import type { ZoneInfo } from "../../common/zone-info.js";
import { logOut } from "../door.js";
import { failureText } from "../words.js";
import { fetchSchemas, type Rules } from "./schemas.js";

const HANDLER = "characters";
const KINDS = ["list", "create", "delete", "play"];
/** The character that this tab plays. A reload is a new login, which would otherwise start at the screen. */
const CHARACTER_KEY = "zoneline-character";

type CharacterRequest = { list: Record<string, never> } | { create: string } | { delete: string } | { play: string };

interface Character {
  readonly name: string;
  readonly description?: string;
}

interface CharacterList {
  readonly characters?: readonly Character[];
  readonly error?: string;
}

/** Undefined if the game has no handler like the starter game's. */
async function fetchRules(): Promise<Rules | undefined> {
  const rules = (await fetchSchemas()).shared.get(HANDLER);
  return KINDS.every((kind) => rules?.input?.fields.some(({ name }) => name === kind)) ? rules : undefined;
}

async function request(client: ZoneClient, rules: Rules | undefined, json: CharacterRequest): Promise<CharacterList> {
  const { input, output } = rules ?? {};
  if (!input || !output) return { error: "The game has no list of characters" };
  const outcome = await client.game({ handler: HANDLER, input, output }).request(fromJson(input, json));
  if (!outcome.ok) return { error: `The ${failureText(outcome.why)}` };
  return { characters: [], ...(toJson(output, outcome.reply) as CharacterList) };
}

/** It stands in front of everything while the login has no character. */
export function showCharacters(client: ZoneClient, zone: ZoneInfo): void {
  const list = element("ul");
  const name = element("input", {
    ariaLabel: "New character",
    placeholder: "New character",
    autocomplete: "off",
    maxLength: zone.maxNameLength,
    required: true,
  });
  const form = element("form", { className: "row" }, name, element("button", { type: "submit" }, "Create"));
  const problem = element("p", { className: "problem", role: "alert" });
  const leave = element("button", { type: "button" }, "Log out");
  const card = element("div", { className: "card" }, element("h1", {}, "Characters"), list, form, problem, leave);
  const screen = element("dialog", { id: "characters", className: "door panel", ariaLabel: "Characters" }, card);
  const change = element("button", { type: "button", hidden: true }, "Characters");
  document.body.append(screen);
  byId("log-out").before(change);

  let rules: Rules | undefined;

  async function ask(json: CharacterRequest): Promise<boolean> {
    const { characters, error = "" } = await request(client, rules, json);
    if (characters) list.replaceChildren(...characters.map(rowOf));
    setText(problem, error);
    return error === "";
  }

  function rowOf({ name, description = "" }: Character): HTMLElement {
    const play = element("button", { type: "button", className: "primary", ariaLabel: `Play ${name}` }, "Play");
    const remove = element("button", { type: "button", ariaLabel: `Delete ${name}` }, "Delete");
    play.addEventListener("click", () => ask({ play: name }));
    remove.addEventListener("click", async () => {
      const question = { title: `Delete ${name}?`, text: "Only an operator can bring them back.", verb: "Delete" };
      if (await confirmed(question)) await ask({ delete: name });
    });
    const words = element("div", {}, element("bdi", {}, name), element("p", { className: "muted" }, description));
    return element("li", { className: "row" }, words, play, remove);
  }

  function render(): void {
    const isOffered = rules !== undefined && client.status !== "closed";
    change.hidden = !isOffered || client.character === 0;
    if (!isOffered || client.character !== 0) screen.close();
    else if (!screen.open) screen.showModal();
  }

  // A restart may have changed the schemas.
  client.on("welcome", async () => {
    rules = await fetchRules();
    const kept = sessionStorage.getItem(CHARACTER_KEY);
    if (rules && client.character === 0) await ask(kept ? { play: kept } : { list: {} });
    render();
  });
  client.on("playing", ({ character, name }) => {
    sessionStorage.setItem(CHARACTER_KEY, character === 0 ? "" : name);
    render();
  });
  client.on("closed", ({ reason }) => {
    // The page closes the client when it reloads. After any other close, the next login may be another account's.
    if (reason !== "closed_by_client") sessionStorage.removeItem(CHARACTER_KEY);
    render();
  });
  // Escape closes a dialog, and there is nothing to do behind this one.
  screen.addEventListener("close", render);
  change.addEventListener("click", () => ask({ play: "" }));
  leave.addEventListener("click", () => logOut(client));
  onSubmit(form, async () => {
    if (await ask({ create: name.value })) form.reset();
  });
}
