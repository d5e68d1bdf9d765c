// What the engine needs from wherever documents are kept. The built-in database implements this, and so does the
// adapter for a studio's own `store`.

import type { Pose } from "../game/game.js";
import type { CommandStorage, Receipt, SentCommand } from "./command-storage.js";
import type { RecordStorage } from "./record-storage.js";

export interface DocumentKey {
  readonly kind: "account" | "level" | "record";
  /** The account, the level's name, or a record's kind and key. */
  readonly key: string;
}

/** A text that names only this document. */
export function nameOf({ kind, key }: DocumentKey): string {
  return `${kind}:${key}`;
}

/**
 * A document's value, as named texts. A storage gives them back in the order that they were first written. Each part of
 * an account is `encodeValue` of an object that has some of its top-level fields.
 */
export type Parts = ReadonlyMap<string, string>;

/** The name of a part that holds a whole value, such as an account that an operator has restored. */
export const WHOLE = "";

/** False for a part that the engine keeps beside the value, such as its version. Those are named by a bare word. */
export function isValuePart(name: string): boolean {
  return name === WHOLE || name.startsWith('"') || name.startsWith("[");
}

/** Where a player last was in a public channel. */
export interface SavedPlace {
  /** The level's name. */
  readonly level: string;
  readonly position: Pose;
}

export interface LoadedDocument {
  /** Empty for a new document. */
  readonly parts: Parts;
  readonly place?: SavedPlace | undefined;
  /** Higher than any handed out for this document before. */
  readonly fence: number;
  /** That of its last write, or 0. */
  readonly revision: number;
}

/** One document's share of a commit. */
export interface DocumentWrite extends DocumentKey {
  readonly fence: number;
  /** The revision that `changes` build on. Undefined if they are the whole document, and replace all that is stored. */
  readonly base: number | undefined;
  /**
   * Higher than that of any earlier write of this document, whether or not that one was stored. It comes from the wall
   * clock, so it also says when the document was saved.
   */
  readonly revision: number;
  /** Undefined deletes a part. With no changes, the write still checks its fence and its base. */
  readonly changes: ReadonlyMap<string, string | undefined>;
  /** An account's parts with `changes` applied, for a storage that cannot write some of them alone. */
  readonly parts: Parts;
  /** Undefined if it has not changed. */
  readonly place?: SavedPlace | undefined;
  /** For the commands that the account has run. */
  readonly receipts: readonly Receipt[];
  /** The document is empty, and is being let go. Its fence need not be kept, if no lower one is ever accepted. */
  readonly forgets?: true;
}

/**
 * Why a write was refused. "stale": a higher fence has been handed out. "other base": the stored revision is not the
 * write's `base`, or is higher than the `revision` of a whole write under the same fence.
 */
export type Conflict = "stale" | "other base";

/** Texts that are stored with a commit, so that it can be told later whether one that threw was stored. */
export interface CommitMarks {
  readonly add: readonly string[];
  /** Those of earlier commits that are no longer needed. */
  readonly remove: readonly string[];
}

export interface Storage {
  /** Undefined if it cannot keep records. */
  readonly records?: RecordStorage | undefined;
  /** Undefined if it keeps no marks. */
  hasMark?(mark: string): Promise<boolean>;
  /** Undefined if it cannot keep commands. */
  readonly commands?: CommandStorage | undefined;
  load(document: DocumentKey): Promise<LoadedDocument>;
  /**
   * Stores all of the writes and `sent` commands or none, and resolves with undefined when they are durable. If it
   * refuses them, it resolves with each write's conflict. A throw means that they may or may not have been stored. A
   * stored fence that is lower than the write's, as after a failover, is no conflict and is raised.
   */
  commit(
    writes: readonly DocumentWrite[],
    sent: readonly SentCommand[],
    marks?: CommitMarks,
  ): Promise<readonly (Conflict | undefined)[] | undefined>;
}
