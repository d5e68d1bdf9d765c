import { crc32 } from "node:zlib";
import { GAME_LIMITS } from "../game/checks.js";
import type { Migrations, RecordKind } from "../game/records.js";
import { INDEX_PART } from "../persistence/record-storage.js";
import type { Parts } from "../persistence/storage.js";
import { joinParts } from "../persistence/tracked-value.js";
import { migrate, VERSION_PART, versionOf } from "../persistence/versions.js";
import { keyText, prefixOf, sortText } from "./sort-text.js";

/** The engine's own indexes. A game's cannot have these names. */
export const BY_KEY = "~key";
export const BY_EXPIRY = "~expiry";
/** Its value says which build's index functions placed the record, so those that need placing again can be found. */
export const BY_BUILD = "~build";

/** The time of the record's last expiry, so that one which leaves `at` as it was does not run again. */
export const EXPIRED_PART = "expired";

function digestOf(...texts: unknown[]): string {
  return crc32(texts.join(" ")).toString(16).padStart(8, "0");
}

export function isValidKey(key: unknown): key is string {
  return typeof key === "string" && key.length > 0 && key.length <= GAME_LIMITS.recordKeyLength;
}

/** How one kind's records are laid out as parts: those of the value, its version, and one for each index. */
export class RecordLayout {
  readonly migrations: Migrations;
  /** By index, a digest of its name and its function's source. */
  readonly digests = new Map<string, string>();
  /** The data version and every digest. A record that was placed under any other must be placed again. */
  readonly build: string;
  private readonly buildPrefix: string;
  /** By index, the name of its part. */
  private readonly partNames = new Map<string, string>();
  private readonly indexNames: ReadonlySet<string>;

  constructor(readonly kind: RecordKind) {
    this.migrations = kind.migrations ?? [];
    const sources = { ...kind.indexes, ...(kind.expiry && { [BY_EXPIRY]: kind.expiry.at }) };
    for (const [index, source] of Object.entries(sources)) this.digests.set(index, digestOf(index, source));
    this.build = [this.migrations.length, ...[...this.digests.values()].sort()].join(".");
    this.buildPrefix = prefixOf(this.build);
    for (const index of [BY_KEY, BY_BUILD, ...this.digests.keys()]) this.partNames.set(index, this.partOf(index));
    this.indexNames = new Set(this.partNames.values());
  }

  documentKey(key: string): string {
    return `${this.kind.name}:${key}`;
  }

  recordKey(documentKey: string): string {
    return documentKey.slice(this.kind.name.length + 1);
  }

  partOf(index: string): string {
    return this.partNames.get(index) ?? `${INDEX_PART}${this.kind.name}:${index}`;
  }

  /** Whether a part is a place in an index that this build does not have. */
  isOtherBuilds(name: string): boolean {
    return name.startsWith(INDEX_PART) && !this.indexNames.has(name);
  }

  /** A copy of the record's value at the newest version. Undefined if there is no record. */
  valueOf(parts: Parts): unknown {
    return parts.has(VERSION_PART) ? migrate(joinParts(parts), versionOf(parts), this.migrations) : undefined;
  }

  /** Adds a part for each index that the record is in. If an index's function throws, so does this, unless `onError` is given. */
  addIndexParts(
    parts: Map<string, string>,
    key: string,
    value: unknown,
    expiredMs: number,
    onError?: (error: unknown) => void,
  ): void {
    parts.set(this.partOf(BY_KEY), keyText(key));
    parts.set(this.partOf(BY_BUILD), sortText(this.buildPrefix, key));
    for (const index of this.digests.keys()) {
      try {
        const indexValue = index === BY_EXPIRY ? this.expiryOf(value, expiredMs) : this.kind.indexes?.[index]?.(value);
        if (indexValue !== undefined) parts.set(this.partOf(index), sortText(prefixOf(indexValue), key));
      } catch (error) {
        if (!onError) throw error;
        onError(error);
      }
    }
  }

  expiryOf(value: unknown, expiredMs: number): number | undefined {
    const atMs = this.kind.expiry?.at(value);
    if (atMs !== undefined && typeof atMs !== "number")
      throw new TypeError("expiry.at must give a number or undefined");
    return atMs === expiredMs ? undefined : atMs;
  }
}
