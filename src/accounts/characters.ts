import type { CharacterFailure, CharacterOutcome } from "../game/characters.js";
import { defineRecords, type RecordHandle } from "../game/records.js";
import { WHOLE } from "../persistence/storage.js";
import type { Records } from "../records/records.js";
import type { Transactor } from "../records/transactions.js";
import { type Environment, wallTimeOf } from "../runtime/environment.js";
import { foldName } from "../runtime/fold-name.js";
import { isTooLong, truncate } from "../runtime/limits.js";
import type { Character, CharacterList } from "./character-list.js";
import type { StoredAccount } from "./stored-account.js";

/** An account with this many deleted characters that are still kept can create no more, so that it cannot hoard names. */
const MAX_DELETED_CHARACTERS = 100;

/** How many suffixes are tried for a first character's name, before its login fails. */
const MAX_NAME_SUFFIXES = 20;

const DAY_MS = 86_400_000;

export interface CharacterSettings {
  readonly max: number;
  readonly keepDeletedDays: number;
}

/** Whose a name is. */
export interface NameOwner {
  readonly account: string;
  readonly id: number;
  readonly name: string;
  /** Set once the character has been deleted. */
  readonly keptUntilMs?: number | undefined;
}

export type FindCharacter = Characters["ownerOf"];

/** Each is kept under `foldName` of the name, which is what makes names unique across a cluster. */
export const characterNames = defineRecords<NameOwner>({
  name: "zoneline-character-names",
  expiry: {
    at: ({ keptUntilMs }) => keptUntilMs,
    run(record): void {
      record.value = undefined;
    },
  },
});

/** Who asks for a change, if it is not the engine or an operator. */
type Asker = Pick<Transactor, "player" | "refusal">;

type Change = (record: RecordHandle<NameOwner>, list: CharacterList) => CharacterFailure | undefined;

/** Creates, deletes and restores characters. Each of those changes an account and a name in one transaction. */
export class Characters {
  constructor(
    private readonly settings: CharacterSettings,
    private readonly maxNameLength: number,
    private readonly records: Records,
    private readonly environment: Environment,
  ) {}

  /** It reads the database, and rejects if that fails. A deleted character is found too. */
  ownerOf(name: string): Promise<NameOwner | undefined> {
    return this.records.own.read(characterNames.at(foldName(name)));
  }

  /**
   * Readies an account for a login, and makes what it had before the game had characters into its first. `keepsPlaying`
   * is for a client that is coming back. False if the login must fail.
   */
  async open(stored: StoredAccount, loginName: string, keepsPlaying: boolean): Promise<boolean> {
    const list = stored.characters as CharacterList;
    const isOld = !list.exists && (stored.own.parts.size > 0 || stored.place !== undefined);
    if (isOld && !(await this.convert(stored, loginName))) return false;
    list.removeExpired(wallTimeOf(this.environment));
    stored.play(keepsPlaying ? list.playing : undefined);
    return true;
  }

  /** `data` is as `encodeValue` gives it. */
  create(stored: StoredAccount, given: unknown, data: string, asker: Asker): CharacterOutcome {
    const name = this.clean(given);
    if (!name) return Promise.resolve({ ok: false, reason: "bad name" });
    return this.change(stored, name, asker, (record, list) => {
      const { length } = list.living;
      if (length >= this.settings.max || list.entries.length - length >= MAX_DELETED_CHARACTERS) return "too many";
      return this.add(stored, record, name, () => list.add(name, new Map([[WHOLE, data]])));
    });
  }

  delete(stored: StoredAccount, name: unknown, asker: Asker): CharacterOutcome {
    if (!this.clean(name)) return Promise.resolve({ ok: false, reason: "no such character" });
    return this.change(stored, name as string, asker, (record, list) => {
      const character = list.find(name);
      if (!character) return "no such character";
      if (character === list.playing) return "playing";
      const keptUntilMs = wallTimeOf(this.environment) + this.settings.keepDeletedDays * DAY_MS;
      list.setKeptUntil(character.id, keptUntilMs);
      if (record.value?.account === stored.account) record.value = { ...record.value, keptUntilMs };
      return undefined;
    });
  }

  /** For an operator. The account may then have more than `max`. */
  undelete(stored: StoredAccount, name: string): CharacterOutcome {
    return this.change(stored, name, {}, (record, list) => {
      const { account, id, keptUntilMs = 0, name: exact = "" } = record.value ?? {};
      const isKept = account === stored.account && list.entries.some((entry) => entry.id === id);
      if (!isKept || !id || keptUntilMs <= wallTimeOf(this.environment)) return "no such character";
      list.setKeptUntil(id, undefined);
      record.value = { account, id, name: exact };
      return undefined;
    });
  }

  /** For an operator's restore, before it is written. It reserves one name as the copy has it. */
  async reserve(owner: NameOwner): CharacterOutcome {
    if (this.clean(owner.name) !== owner.name) return { ok: false, reason: "bad name" };
    return this.transact(owner.name, {}, (record) => {
      if (record.value?.account !== owner.account && this.isTaken(record)) return "name taken";
      record.value = owner;
      return undefined;
    });
  }

  /** For a name that its account no longer has, after an operator's restore or erase. */
  release(account: string, name: string): CharacterOutcome {
    return this.transact(name, {}, (record) => {
      if (record.value?.account === account) record.value = undefined;
      return undefined;
    });
  }

  private isTaken({ value }: RecordHandle<NameOwner>): boolean {
    return value !== undefined && (value.keptUntilMs ?? Number.POSITIVE_INFINITY) > wallTimeOf(this.environment);
  }

  /** Undefined if no character can have this name. */
  private clean(given: unknown): string | undefined {
    const name = typeof given === "string" ? given.normalize().trim() : "";
    const isBad = foldName(name) === "" || isTooLong(name, this.maxNameLength) || /[\p{Cc}\p{Cs}]/u.test(name);
    return isBad ? undefined : name;
  }

  private async convert(stored: StoredAccount, loginName: string): Promise<boolean> {
    const base = this.clean(loginName) ?? "Player";
    for (let tried = 0; tried <= MAX_NAME_SUFFIXES; tried++) {
      // Past the first few, the suffix is from the clock, so that a name which thousands share takes few tries.
      const number = tried < 9 ? tried + 1 : (Math.floor(wallTimeOf(this.environment)) + tried) % 1_000_000;
      const suffix = tried === 0 ? "" : String(number);
      const name = truncate(base, this.maxNameLength - suffix.length) + suffix;
      const outcome = await this.change(stored, name, {}, (record, list) =>
        this.add(stored, record, name, () => {
          const character = list.add(name, stored.own.parts);
          character.place = stored.place;
          stored.own.replace(new Map());
          list.playing = character;
          return character;
        }),
      );
      if (outcome.ok || outcome.reason !== "name taken") return outcome.ok;
    }
    return false;
  }

  private add(
    { account }: StoredAccount,
    record: RecordHandle<NameOwner>,
    name: string,
    make: () => Character,
  ): "name taken" | undefined {
    if (this.isTaken(record)) return "name taken";
    record.value = { account, id: make().id, name };
    return undefined;
  }

  private change(stored: StoredAccount, name: string, asker: Asker, change: Change): CharacterOutcome {
    const list = stored.characters as CharacterList;
    return this.transact(name, { ...asker, saveUnit: stored }, (record) => change(record, list));
  }

  private async transact(
    name: string,
    transactor: Omit<Transactor, "run">,
    change: (record: RecordHandle<NameOwner>) => CharacterFailure | undefined,
  ): CharacterOutcome {
    const transact = this.records.transactFor<[]>({ ...transactor, run: (code) => code([]) });
    const outcome = await transact([characterNames.at(foldName(name))], change);
    if (!outcome.ok) return outcome.reason === "bad key" ? { ok: false, reason: "bad name" } : outcome;
    return outcome.result ? { ok: false, reason: outcome.result } : { ok: true, result: undefined };
  }
}
