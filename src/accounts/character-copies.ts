// An account's characters apart from its document, for an operator's export and restore.

import { encodeValue } from "../persistence/codec.js";
import { SaveUnit } from "../persistence/save-group.js";
import { type Parts, type SavedPlace, WHOLE } from "../persistence/storage.js";
import { joinParts, NOT_RECORDING } from "../persistence/tracked-value.js";
import { CHARACTERS_PART, Character, type CharacterEntry, CharacterList, type Roster } from "./character-list.js";
import type { DataContext } from "./stored-data.js";

export interface CharacterCopy extends CharacterEntry {
  /** From `encodeValue`. */
  readonly data: string;
  readonly place?: SavedPlace | undefined;
}

const encode = (value: unknown): string => encodeValue(value, () => undefined);

function contextOf(parts: Map<string, string>): DataContext {
  const setPart = (name: string, text: string | undefined): void => void (text && parts.set(name, text));
  return { unit: new SaveUnit(), journal: NOT_RECORDING, parts, setPart, encode };
}

/** The deleted ones too. Undefined for an account that has never logged in to a game with characters. */
export function charactersIn(parts: Parts = new Map()): CharacterCopy[] | undefined {
  const context = contextOf(new Map(parts));
  const list = new CharacterList(context);
  if (!list.exists) return undefined;
  return list.entries.map((entry) => {
    const character = new Character(context, entry.id, entry.name);
    return { ...entry, data: encode(joinParts(character.parts)), place: character.place };
  });
}

/** `before` is what they replace. Its IDs stay used, since a command may be waiting for one. */
export function partsOf(copies: readonly CharacterCopy[], before: Parts | undefined): Map<string, string> {
  const { lastId = 0 } = JSON.parse(before?.get(CHARACTERS_PART) ?? "{}") as Partial<Roster>;
  const entries = copies.map(({ id, name, keptUntilMs }) => ({ id, name, keptUntilMs }));
  const roster: Roster = { lastId: Math.max(lastId, ...copies.map(({ id }) => id)), playing: 0, entries };
  const parts = new Map([[CHARACTERS_PART, JSON.stringify(roster)]]);
  for (const { id, name, data, place } of copies) {
    const character = new Character(contextOf(parts), id, name);
    character.replace(new Map([[WHOLE, data]]));
    character.place = place;
  }
  return parts;
}
