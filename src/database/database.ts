import type { Parts, SavedPlace, Storage } from "../persistence/storage.js";
import { wholeParts } from "../persistence/versions.js";
import type { BanStorage } from "./ban-storage.js";
import type { KeptCommand } from "./restored-commands.js";
import type { TrailStorage } from "./trail-storage.js";

/** One account as it is stored. */
export interface AccountCopy {
  /** From `encodeValue`. */
  readonly data: string;
  /** The data's version. */
  readonly version: number;
  readonly place?: SavedPlace | undefined;
  /** The parts that hold its characters, if it has any. `data` is then what they share. */
  readonly characters?: Parts | undefined;
  /** In the order that they were stored. If a restore has none, the account's commands are left as they are. */
  readonly commands?: readonly KeptCommand[] | undefined;
}

export function characterPartsOf(parts: Parts): Parts | undefined {
  const own = [...parts].filter(([name]) => /^(characters$|c\d+:)/.test(name));
  return own.length > 0 ? new Map(own) : undefined;
}

export function partsOfCopy({ data, version, characters = new Map() }: AccountCopy): Map<string, string> {
  return new Map([...wholeParts(data, version), ...characters]);
}

/** An operator's access to accounts. */
export interface AccountCopies {
  /** Leaves the account's fence alone. Undefined if the account has never logged in. */
  read(account: string): Promise<AccountCopy | undefined>;
  /** When the account was last saved, or 0. Undefined if it has never logged in. */
  savedMs(account: string): Promise<number | undefined>;
  /** Makes every earlier fence stale. With no copy, it erases the account, its commands and its trail. */
  replace(account: string, copy: AccountCopy | undefined): Promise<void>;
}

/** One node writes a mark and another looks for it. Unlike a stored name, this tells a database from its copy. */
export interface Marks {
  add(mark: string): Promise<void>;
  has(mark: string): Promise<boolean>;
}

/** The built-in database. */
export interface Database {
  readonly documents: Storage;
  readonly accounts: AccountCopies;
  readonly bans: BanStorage;
  readonly trails: TrailStorage;
  readonly marks: Marks;
}
