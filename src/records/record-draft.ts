import { checkLimit } from "../game/checks.js";
import type { RecordHandle } from "../game/records.js";
import { INDEX_PART } from "../persistence/record-storage.js";
import { type Parts, WHOLE } from "../persistence/storage.js";
import { differences, type PartChanges, splitValue } from "../persistence/tracked-value.js";
import { VERSION_PART, versionOf } from "../persistence/versions.js";
import { LazyFields } from "./lazy-fields.js";
import { BY_EXPIRY, EXPIRED_PART, type RecordLayout } from "./record-layout.js";

/** A record of up to this size is quicker to decode whole than field by field. */
const SMALL_RECORD_BYTES = 256;

function lengthOf(parts: Parts): number {
  let length = 0;
  for (const text of parts.values()) length += text.length;
  return length;
}

class Handle implements RecordHandle<unknown> {
  readonly #draft: { value: unknown; readonly isOpen: boolean };

  constructor(
    readonly key: string,
    draft: RecordDraft,
  ) {
    this.#draft = draft;
  }

  get value(): unknown {
    return this.#open().value;
  }

  set value(value) {
    this.#open().value = value;
  }

  #open(): { value: unknown } {
    if (this.#draft.isOpen) return this.#draft;
    throw new TypeError("A record can be used only inside its transaction's function");
  }
}

/**
 * One transaction's copy of a record. Nothing else has its objects, so a throw need undo nothing, and references that the
 * game keeps no longer reach the record. Only the fields that are used are decoded, and encoded again.
 */
export class RecordDraft {
  /** What the game is given. */
  readonly handle: RecordHandle<unknown>;
  /** Set when its expiry runs. */
  expiredMs: number;
  /** Its text in the index of expiries, once `changes` has been called. */
  expiryText: string | undefined;
  value: unknown;
  /** Undefined if the record was decoded whole. */
  private readonly lazy: LazyFields | undefined;
  isOpen = true;

  /** Throws `VersionError` if this build cannot read the record. */
  constructor(
    readonly layout: RecordLayout,
    readonly key: string,
    private readonly parts: Parts,
    private readonly encode: (value: unknown) => string,
  ) {
    const isLazy =
      lengthOf(parts) > SMALL_RECORD_BYTES &&
      parts.has(VERSION_PART) &&
      !parts.has(WHOLE) &&
      versionOf(parts) === layout.migrations.length;
    this.expiredMs = Number(parts.get(EXPIRED_PART));
    this.lazy = isLazy ? new LazyFields(parts) : undefined;
    this.value = this.lazy?.value ?? layout.valueOf(parts);
    this.handle = new Handle(key, this);
  }

  /** The parts that differ now. It throws if the record has grown past its limit, or an index's function does. */
  changes(): PartChanges {
    const { value, parts, layout, expiredMs } = this;
    const next = value === undefined ? new Map<string, string>() : this.valueParts();
    if (value !== undefined) {
      next.set(VERSION_PART, String(layout.migrations.length));
      if (!Number.isNaN(expiredMs)) next.set(EXPIRED_PART, String(expiredMs));
      layout.addIndexParts(next, this.key, value, expiredMs);
      this.expiryText = next.get(layout.partOf(BY_EXPIRY));
      // While a patch is rolled out, other nodes may have indexes that this build lacks.
      for (const name of parts.keys()) if (layout.isOtherBuilds(name)) next.set(name, parts.get(name) as string);
    }
    const length = lengthOf(next);
    if (length > lengthOf(parts)) checkLimit("recordBytes", length);
    return differences(parts, next);
  }

  close(): void {
    this.isOpen = false;
  }

  private valueParts(): Map<string, string> {
    const { value, lazy, encode } = this;
    return (lazy && lazy.value === value && lazy.split(encode)) || splitValue(value, encode);
  }
}

/** Places a record in this build's indexes, and takes it out of any other. Its value is stored as it was. */
export function reindexed(
  layout: RecordLayout,
  key: string,
  parts: Parts,
  onError: (error: unknown) => void,
): PartChanges {
  const value = layout.valueOf(parts);
  if (value === undefined) return new Map();
  const next = new Map([...parts].filter(([name]) => !name.startsWith(INDEX_PART)));
  layout.addIndexParts(next, key, value, Number(parts.get(EXPIRED_PART)), onError);
  return differences(parts, next);
}
