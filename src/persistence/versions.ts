// A document's data version is one of its parts. A document with none is version 0.

import { isDeepStrictEqual } from "node:util";
import { checkSynchronous } from "../game/checks.js";
import type { PlayerData } from "../game/game.js";
import type { Migrations } from "../game/records.js";
import { type Parts, WHOLE } from "./storage.js";

export const VERSION_PART = "version";

/** A document cannot be opened by this build. What is stored is as it was. */
export class VersionError extends Error {
  constructor(
    readonly reason: "newer" | "migration failed",
    readonly version: number,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function versionOf(parts: Parts): number {
  return Number(parts.get(VERSION_PART) ?? 0);
}

/** The parts of a document that is given as one text. */
export function wholeParts(text: string, version: number): Map<string, string> {
  const parts = new Map([[WHOLE, text]]);
  return version > 0 ? parts.set(VERSION_PART, String(version)) : parts;
}

export function checkVersion(version: number, { length }: Migrations): void {
  if (version <= length) return;
  throw new VersionError("newer", version, `its data is version ${version}, and this build knows up to ${length}`);
}

/** Like `migrate`, for a player's data, which must stay an object. */
export function migrateData(data: unknown, version: number, migrations: Migrations): PlayerData {
  checkVersion(version, migrations);
  // Empty data is what a new player has, and looks the same in every version.
  const migrated = isDeepStrictEqual(data, {}) ? data : migrate(data, version, migrations);
  if (Object.getPrototypeOf(migrated ?? 0) === Object.prototype) return migrated as PlayerData;
  throw new VersionError("migration failed", version, "the migrations must leave a plain object");
}

/** Brings a value from `version` to the newest. A function that returns nothing has changed its argument. */
export function migrate(value: unknown, version: number, migrations: Migrations): unknown {
  if (version === migrations.length) return value;
  checkVersion(version, migrations);
  return migrations.slice(version).reduce((data, step, done) => {
    try {
      return checkSynchronous("migrations", step(data)) ?? data;
    } catch (cause) {
      const message = `migration ${version + done + 1} threw: ${Object(cause).message ?? cause}`;
      throw new VersionError("migration failed", version, message, { cause });
    }
  }, value);
}
