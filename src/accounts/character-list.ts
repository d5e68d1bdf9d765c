import type { Parts, SavedPlace } from "../persistence/storage.js";
import { foldName } from "../runtime/fold-name.js";
import { type DataContext, StoredData } from "./stored-data.js";

/** The part of an account that holds its `Roster`. A character's own parts are named `c<ID>:<part>`. */
export const CHARACTERS_PART = "characters";

export interface CharacterEntry {
  /** Counts from 1 in each account, and is never used again. */
  readonly id: number;
  readonly name: string;
  /** Set once it has been deleted: the wall time when it goes for good. */
  readonly keptUntilMs?: number | undefined;
}

export interface Roster {
  readonly lastId: number;
  /** The character that the latest login played last, or 0. */
  readonly playing: number;
  readonly entries: readonly CharacterEntry[];
}

export class Character extends StoredData {
  constructor(
    context: DataContext,
    readonly id: number,
    readonly name: string,
  ) {
    super(context, `c${id}:`);
  }

  get place(): SavedPlace | undefined {
    const text = this.context.parts.get(`${this.prefix}place`);
    return text ? JSON.parse(text) : undefined;
  }

  set place(place: SavedPlace | undefined) {
    this.context.setPart(`${this.prefix}place`, place && JSON.stringify(place));
  }
}

/** An account's characters. They are parts of its document, so they share its lock and its commits. */
export class CharacterList {
  private readonly byId = new Map<number, Character>();
  private roster: Roster;

  constructor(private readonly context: DataContext) {
    const text = context.parts.get(CHARACTERS_PART);
    this.roster = text ? JSON.parse(text) : { lastId: 0, playing: 0, entries: [] };
    for (const { id, name } of this.roster.entries) this.byId.set(id, new Character(context, id, name));
  }

  /** False for an account that has never logged in to a game with characters. */
  get exists(): boolean {
    return this.context.parts.has(CHARACTERS_PART);
  }

  /** The deleted ones too. */
  get entries(): readonly CharacterEntry[] {
    return this.roster.entries;
  }

  get all(): Iterable<Character> {
    return this.byId.values();
  }

  get living(): Character[] {
    return this.entries.flatMap(({ id, keptUntilMs }) => (keptUntilMs ? [] : (this.byId.get(id) as Character)));
  }

  get playing(): Character | undefined {
    return this.byId.get(this.roster.playing);
  }

  set playing(character: Character | undefined) {
    this.change({ playing: character?.id ?? 0 });
  }

  find(name: unknown): Character | undefined {
    return typeof name === "string" ? this.living.find((each) => foldName(each.name) === foldName(name)) : undefined;
  }

  add(name: string, parts: Parts): Character {
    const id = this.roster.lastId + 1;
    const character = new Character(this.context, id, name);
    this.byId.set(id, character);
    character.replace(parts);
    this.change({ lastId: id, entries: [...this.entries, { id, name }] });
    return character;
  }

  /** Undefined brings it back. */
  setKeptUntil(id: number, keptUntilMs: number | undefined): void {
    this.change({ entries: this.entries.map((entry) => (entry.id === id ? { ...entry, keptUntilMs } : entry)) });
  }

  /** Removes for good the deleted characters whose time is over. */
  removeExpired(wallMs: number): void {
    const expired = this.entries.filter(({ keptUntilMs }) => keptUntilMs && keptUntilMs <= wallMs);
    for (const { id } of expired) {
      const character = this.byId.get(id) as Character;
      character.replace(new Map());
      character.place = undefined;
      this.byId.delete(id);
    }
    if (expired.length > 0) this.change({ entries: this.entries.filter((entry) => !expired.includes(entry)) });
  }

  private change(fields: Partial<Roster>): void {
    this.roster = { ...this.roster, ...fields };
    this.context.setPart(CHARACTERS_PART, JSON.stringify(this.roster));
  }
}
