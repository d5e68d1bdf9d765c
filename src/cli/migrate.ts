import { resolve } from "node:path";
import { Command } from "commander";
import { z } from "zod";
import { charactersIn } from "../accounts/character-copies.js";
import { characterNames } from "../accounts/characters.js";
import { allDocuments } from "../database/all-documents.js";
import { DEFAULT_DATABASE_FILE, describeLocation, isNone, isPostgresUrl } from "../database/location.js";
import type { Game } from "../game/game.js";
import { LevelUpgrade } from "../level/level-upgrade.js";
import { levelKey } from "../map/level-config.js";
import { decodeValue, encodeExactly } from "../persistence/codec.js";
import type { DocumentKey, Parts } from "../persistence/storage.js";
import { joinParts } from "../persistence/tracked-value.js";
import { migrateData, versionOf } from "../persistence/versions.js";
import { RecordLayout } from "../records/record-layout.js";
import type { ServerOptions } from "../server/options.js";
import { setting } from "./flags.js";
import { type Flags, findConfigFile, optionsFrom } from "./settings.js";

/** Opens a document as a server would. It throws if that fails, or if the next save would lose something. */
type Opener = (parts: Parts) => void;

function levelOpener({ level }: Game): Opener {
  const upgrade = new LevelUpgrade(level);
  return (parts): void => void upgrade.entriesFor(upgrade.restore(parts), encodeExactly);
}

function recordOpener(layout: RecordLayout, documentKey: string): Opener {
  return (parts): void => {
    const value = layout.valueOf(parts);
    encodeExactly(value);
    layout.addIndexParts(new Map(), layout.recordKey(documentKey), value, Number.NaN);
  };
}

/** The function gives undefined for a level or a kind of record that this build lacks. */
function openersOf({ migrations = [], records = [], levels }: ServerOptions): (id: DocumentKey) => Opener | undefined {
  const layouts = new Map([...records, characterNames].map((kind) => [kind.name, new RecordLayout(kind)]));
  const byLevel = new Map(levels.map(({ name, game }) => [levelKey(name), levelOpener(game as Game)]));
  const account: Opener = (parts) => {
    const values = charactersIn(parts)?.map(({ data }) => decodeValue(data)) ?? [joinParts(parts)];
    for (const value of values) encodeExactly(migrateData(value, versionOf(parts), migrations));
  };
  return ({ kind, key }): Opener | undefined => {
    if (kind !== "record") return kind === "account" ? account : byLevel.get(levelKey(key));
    const layout = layouts.get(key.slice(0, key.indexOf(":")));
    return layout && recordOpener(layout, key);
  };
}

async function check({ config, database }: Flags): Promise<void> {
  const options = await optionsFrom({ config: findConfigFile(config), ...(database && { database }) } as Flags);
  const given = options.database ?? DEFAULT_DATABASE_FILE;
  if (options.store) throw new Error("migrate --check reads the built-in database, and this server has a `store`");
  if (isNone(given)) throw new Error("migrate --check reads the built-in database, and this server has none");
  const [location, openerOf] = [isPostgresUrl(given) ? given : resolve(given), openersOf(options)];
  let [checked, failed, skipped] = [0, 0, 0];
  try {
    for await (const [id, parts] of allDocuments(location)) {
      if (parts.size === 0) continue;
      const open = openerOf(id);
      if (open) checked++;
      else skipped++;
      try {
        open?.(parts);
      } catch (error) {
        failed++;
        // Quoted, since both may hold what a player typed.
        console.log(`${id.kind} ${JSON.stringify(id.key)}: ${JSON.stringify(String(Object(error).message ?? error))}`);
      }
    }
  } catch (error) {
    throw new Error(`cannot read ${describeLocation(location)}: ${(error as Error).message}`);
  }
  if (skipped > 0) console.log(`${skipped} skipped, since this build lacks their level or kind of record.`);
  console.log(`${checked} checked, ${failed} failed. Nothing was written.`);
  // The game's modules may have started timers or connections.
  process.stdout.write("", () => process.exit(failed > 0 ? 1 : 0));
}

export function migrateCommand(): Command {
  const text = z.string().min(1);
  return new Command("migrate")
    .description("try this build's migrations on a whole database. A server runs them by itself, as it loads")
    .requiredOption("--check", "write nothing, and list the documents that fail")
    .addOption(setting("--config <file>", "the configuration file (default: ./zoneline.yaml)", text))
    .addOption(setting("--database <location>", "a SQLite file or a postgres:// URL", text))
    .action(check);
}
