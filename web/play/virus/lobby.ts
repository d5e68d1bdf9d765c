import type { ZoneClient } from "zoneline/client";
import { byId, onSubmit, setText } from "../../common/dom.js";
import type { ZoneInfo } from "../../common/zone-info.js";
import { levelOf, openLevel, travel } from "../levels.js";
import { shown } from "../shown-level.js";
import { summonBot } from "./bot.js";
import { type Card, RULES } from "./words.js";

interface Choice {
  readonly opponent: "anyone" | "friend" | "bot";
  readonly waiting: Card;
  readonly instanceKey?: string;
}

const ANYONE: Choice = { opponent: "anyone", waiting: ["Waiting for an opponent…", RULES] };

/** Friends read a key out to each other, so its case, its spacing and the forms of its letters do not count. */
function instanceKeyOf(typed: string): string {
  return typed.normalize("NFKC").toUpperCase().toLowerCase().replace(/\s/g, "");
}

/** The card over the board. It says how things stand, and offers the choice of an opponent. */
export class Lobby {
  private choice = ANYONE;

  constructor(
    private readonly client: ZoneClient,
    private readonly zone: ZoneInfo,
  ) {
    // The bot has no token of its own, and the person's would log them out.
    byId("play-bot").hidden = zone.token === "required";
    byId("play-bot").addEventListener("click", () => this.playBot());
    byId("play-anyone").addEventListener("click", () => this.choose(ANYONE));
    byId("stop-waiting").addEventListener("click", () => openLevel(client, levelOf(zone, shown.level)));
    onSubmit(byId("friend"), () => {
      const key = byId<HTMLInputElement>("friend-key").value.trim();
      const waiting: Card = ["Waiting for your friend…", `Ask them to open Virus War and enter the key “${key}”.`];
      void this.choose({ opponent: "friend", waiting, instanceKey: instanceKeyOf(key) });
    });
  }

  get againstBot(): boolean {
    return this.choice.opponent === "bot";
  }

  /** For a player who has a seat and no match yet. */
  showWaiting(): void {
    this.fill(this.choice.waiting);
    byId("play-anyone").hidden = this.choice === ANYONE;
    byId("stop-waiting").hidden = false;
  }

  /** For a player who has no seat. It stays until they choose. */
  offer(card: Card): void {
    this.choice = ANYONE;
    this.fill(card);
    byId("play-anyone").hidden = false;
    byId("stop-waiting").hidden = true;
  }

  hide(): void {
    byId("lobby").hidden = true;
  }

  private fill([title, text]: Card): void {
    byId("lobby").hidden = false;
    setText(byId("lobby-title"), title);
    setText(byId("lobby-text"), text);
  }

  /** The choice is noted first, since the seat is shown before the join resolves. */
  private async choose(choice: Choice): Promise<boolean> {
    const before = this.choice;
    this.choice = choice;
    const { ok: seated } = await travel(this.client, { level: shown.level, instanceKey: choice.instanceKey });
    if (!seated && this.choice === choice) this.choice = before;
    return seated;
  }

  private async playBot(): Promise<void> {
    const table = { level: shown.level ?? 0, instanceKey: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const choice: Choice = { opponent: "bot", waiting: ["Calling the bot…", RULES], instanceKey: table.instanceKey };
    if (!(await this.choose(choice)) || (await summonBot(this.zone.gameUrl, table))) return;
    if (this.choice === choice) this.fill(["The bot could not join", "Try again."]);
  }
}
