import type { Place } from "zoneline";
import { bag } from "./bag.js";
import { characters } from "./characters.js";
import { gm } from "./gm.js";
import { guild, guilds } from "./guild.js";

export const shared = [characters, bag, guild, gm];
export const records = [guilds];

/** A player starts in their unfinished run, or else where they last were outside a dungeon, or else in the town. */
export const place: Place = ({ data: { run } }, last) =>
  run ? { level: "dungeon", instanceKey: run.instanceKey } : (last ?? { level: "town" });
