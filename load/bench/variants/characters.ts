// The walk by accounts whose characters are loaded from SQLite, and change five times a second, by request, or never.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SqlDatabase } from "../../../src/database/sql-database.js";
import { encodeValue } from "../../../src/persistence/codec.js";
import { Journal } from "../../../src/persistence/journal.js";
import { type PartChanges, TrackedValue } from "../../../src/persistence/tracked-value.js";
import { limitsSchema } from "../../../src/runtime/limits.js";
import { CACHE } from "../paths.js";
import type { Setup, Variant } from "./variant.js";

const PLAYERS = 990;

/** Nine tenths of it is a bag, whose items are about 113 bytes each as JSON. The rest is mostly quests. */
function character(kilobytes: number): object {
  const bag = Array.from({ length: 8 * kilobytes }, (_, slot) => ({
    id: 1_000_000 + slot,
    kind: `item-of-kind-${slot % 97}`,
    count: 1 + (slot % 20),
    durability: 1000,
    bound: slot % 3 === 0,
    stats: { power: slot % 50, speed: slot % 7 },
  }));
  const quests = Array.from({ length: Math.round(2.4 * kilobytes) }, (_, index) => [
    `quest-${index}`,
    { step: 3, kills: [4, 0, 12] },
  ]);
  return { gold: 0, level: 60, bag, quests: Object.fromEntries(quests) };
}

/** Gives the driver's accounts this data, as an earlier save would have left it. */
async function storeCharacters(file: string, own: object): Promise<void> {
  const encode = (value: unknown): string => encodeValue(value, () => undefined);
  const changes = new TrackedValue({ own }, { journal: new Journal(), encode }).takeChanges() as PartChanges;
  const write = { kind: "account", fence: 1, base: undefined, revision: 1, changes, parts: new Map() } as const;
  const writes = Array.from({ length: PLAYERS }, (_, index) => ({ ...write, key: `account ${index}`, receipts: [] }));
  const database = new SqlDatabase(file);
  await database.documents.commit(writes, []).finally(() => database.close());
}

function bytesWrittenBy(pid: number): number {
  return Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, "utf8"))?.[1]);
}

async function start(kilobytes: number, change: "gold" | "item" | "request" | "none"): Promise<Setup> {
  // Not in the system's temporary folder, which may be in memory.
  const folder = mkdtempSync(join(CACHE, "characters-"));
  const [game, database] = [join(CACHE, "variants/characters.server.js"), join(folder, "zoneline.db")];
  await storeCharacters(database, character(kilobytes));
  return {
    settings: { hooks: game, database },
    level: { game },
    ...(change === "request" && { driverTask: change }),
    variables: { BENCH_CHANGE: change },
    // Players who joined together are saved together, so any other length would catch some of them once more than others.
    periodMs: limitsSchema.parse({}).saveIntervalMs,
    watch(pid) {
      const [earlier, startMs] = [bytesWrittenBy(pid), performance.now()];
      return async () => ({
        diskBytes: (1000 * (bytesWrittenBy(pid) - earlier)) / (performance.now() - startMs) / PLAYERS,
      });
    },
    stop: async () => rmSync(folder, { recursive: true }),
  };
}

export const smallCharacters: Variant = {
  title: "Zoneline, 4 KB characters",
  players: PLAYERS,
  against: "large-characters",
  rounds: 1,
  start: () => start(4, "gold"),
};

export const largeCharacters: Variant = {
  title: "Zoneline, 100 KB characters",
  players: PLAYERS,
  against: "small-characters",
  rounds: 1,
  start: () => start(100, "gold"),
};

export const requests: Variant = {
  title: "Zoneline, 100 KB, a request a second",
  players: PLAYERS,
  against: "unchanged-characters",
  start: () => start(100, "request"),
};

export const unchangedCharacters: Variant = {
  title: "Zoneline, 100 KB, no changes",
  players: PLAYERS,
  against: "requests",
  start: () => start(100, "none"),
};

export const bags: Variant = {
  title: "Zoneline, 100 KB, bags change",
  players: PLAYERS,
  against: "small-characters",
  rounds: 1,
  start: () => start(100, "item"),
};
