// Records: keyed documents that any room or handler, on any node, can change together with a player.

import type { Logger } from "pino";
import type { Call } from "./call.js";

/** Each function takes data from one version to the next. The version of data is how many of them it has been through. */
// biome-ignore lint/suspicious/noExplicitAny: old data has shapes that the game's types no longer describe.
export type Migrations = readonly ((data: any) => unknown)[];

/** Lists are ordered by their first item, then their second, and so on. Numbers come before texts. */
export type IndexValue = number | string | readonly (number | string)[];

export interface RecordHandle<Value> {
  readonly key: string;
  /** Undefined if there is no such record. Assign a value to create it, or undefined to delete it. */
  value: Value | undefined;
}

export interface Expiry<Value> {
  /** When the record expires, as `Date.now()` gives it. Undefined if it does not. */
  at(value: Value): number | undefined;
  /** Runs once for each such time, as a transaction on the record. */
  run(
    record: { readonly key: string; get value(): Value; set value(value: Value | undefined) },
    context: { readonly call: Call; readonly log: Logger; readonly wallTimeMs: number },
  ): void;
}

export interface RecordRules<Value, Index extends string> {
  /** Up to 64 letters, digits, `_` and `-`. */
  readonly name: string;
  /** Each gives a record's place in one order. Undefined leaves the record out. */
  readonly indexes?: Readonly<Record<Index, { of(value: Value): IndexValue | undefined }["of"]>>;
  readonly expiry?: Expiry<Value>;
  readonly migrations?: Migrations;
}

/** One kind of record, such as guilds. */
export interface RecordKind<Value = unknown, Index extends string = string> extends RecordRules<Value, Index> {
  at(key: string): RecordRef<Value, Index>;
}

export interface RecordRef<Value = unknown, Index extends string = string> {
  readonly kind: RecordKind<Value, Index>;
  readonly key: string;
}

export type Outcome<Result, Reason extends string> =
  { readonly ok: true; readonly result: Result } | { readonly ok: false; readonly reason: Reason };

/** Why nothing of a transaction will ever be stored. docs/records.md explains each. */
export type TransactionFailure =
  | "bad key"
  | "busy"
  | "guest"
  | "left"
  | "migration failed"
  | "newer"
  | "rolled back"
  | "stopped"
  | "threw"
  | "timed out"
  | "unavailable"
  | "undone";

export type Handles<Refs extends readonly RecordRef[]> = {
  -readonly [At in keyof Refs]: Refs[At] extends RecordRef<infer Value> ? RecordHandle<Value> : never;
};

/**
 * Waits until this node holds the records, and runs `change` once. All that it does is stored together or not at all,
 * and the promise resolves after that. It never rejects. `Lead` is what `change` is given before the records.
 */
export type Transact<Lead extends readonly unknown[] = []> = {
  transact<const Refs extends readonly RecordRef[], Result>(
    records: Refs,
    change: (...handles: [...Lead, ...Handles<Refs>]) => Result,
  ): Promise<Outcome<Result, TransactionFailure>>;
}["transact"];

export interface Query<Index extends string = string> {
  /** Without one, a record's key is its value. */
  readonly index?: Index | undefined;
  /** The lowest and the highest value, whichever way the rows go. A list stands for all the lists that start with it. */
  readonly from?: IndexValue | undefined;
  readonly to?: IndexValue | undefined;
  readonly descending?: boolean | undefined;
  readonly limit?: number | undefined;
  /** The last page's `next`. */
  readonly after?: string | undefined;
}

export interface Page<Value> {
  readonly rows: { readonly key: string; readonly value: Value }[];
  /** Undefined on the last page. */
  readonly next: string | undefined;
  /** Records may be missing or out of order: the index is being built, or this build cannot read one of them. */
  readonly incomplete?: true;
}

/** All but `transact` read the database, give copies, and reject if it fails. */
export interface RecordAccess {
  readonly transact: Transact;
  read<Value>(record: RecordRef<Value>): Promise<Value | undefined>;
  /** Its position when the highest value comes first, counted from 1. Undefined if it is not in the index. */
  rank<Index extends string>(record: RecordRef<unknown, Index>, index: NoInfer<Index>): Promise<number | undefined>;
  query<Value, Index extends string>(
    kind: RecordKind<Value, Index>,
    query?: Query<NoInfer<Index>>,
  ): Promise<Page<Value>>;
}

export function defineRecords<Value, Index extends string = string>(
  rules: RecordRules<Value, Index>,
): RecordKind<Value, Index> {
  const kind: RecordKind<Value, Index> = { ...rules, at: (key) => ({ kind, key }) };
  return kind;
}
