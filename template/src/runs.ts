import { randomUUID } from "node:crypto";
import { RefusalReason } from "zoneline";
import { exchange } from "./bag.js";
import type { GameRoom, Hero } from "./combat.js";
import { goods } from "./goods.js";
import { type Guild, guildNamed } from "./guild.js";
import { type Answer, answerOf } from "./replies.js";

declare module "zoneline" {
  interface PlayerData {
    /** A key buys a run, which lasts until its chest is opened. A reload, a crash or a trip to town does not end it. */
    run?: { instanceKey: string; slain: number[] };
  }
}

const PARTY_SIZE = 5;

/** The members of a guild share one copy of the dungeon, until it is full or cleared. */
function joinParty(guild: Guild): string {
  if (!guild.party || guild.party.size >= PARTY_SIZE) guild.party = { instanceKey: randomUUID(), size: 0 };
  guild.party.size++;
  return guild.party.instanceKey;
}

function enter(player: Hero, guild?: Guild): Answer {
  const { data } = player;
  if (!data.run && exchange(player, goods({ items: ["key"] }))) return { error: "Buy a key from the merchant first" };
  data.run ??= { instanceKey: guild ? joinParty(guild) : randomUUID(), slain: [] };
  // A refusal needs no refund, since the player still has their run.
  player.transfer({ level: "dungeon", instanceKey: data.run.instanceKey }, (reason) => {
    if (reason !== RefusalReason.ALREADY_THERE) player.send({ text: "The dungeon cannot take you now. Try again" });
  });
  return { text: "You set off for the dungeon" };
}

export function enterDungeon(player: Hero): Answer | Promise<Answer> {
  if (!player.data.guild) return enter(player);
  return player.transact([guildNamed(player.data.guild)], (hero, guild) => enter(hero, guild.value)).then(answerOf);
}

/** Called when a dungeon is cleared, so that the guild's next key opens a new one. */
export function closeParty(room: GameRoom): void {
  const guilds = [...room.players.values()].flatMap(({ data }) => (data.guild ? guildNamed(data.guild) : []));
  if (guilds.length === 0) return;
  void room.transact(guilds, (...records) => {
    for (const { value } of records) if (value && value.party?.instanceKey === room.instanceKey) delete value.party;
  });
}
