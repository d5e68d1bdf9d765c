import { spawnSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { deserialize, serialize } from "node:v8";
import { gunzipSync, gzipSync } from "node:zlib";
import type { Baked } from "./baked.js";
import { digestOf } from "./digest.js";
import { TerrainError, type TerrainSettings } from "./settings.js";
import { Terrain } from "./terrain.js";

/** Raise it whenever the same mesh would bake differently, so that older bakes are not used. */
const BAKE_VERSION = 4;

/** This path is right whether the file runs from `src/terrain` or from `dist/terrain`. */
const BAKER = new URL("../../dist/terrain/bake/main.js", import.meta.url);

/** By settings. Levels that name the same mesh share it, as do the zones of a test run. */
const loaded = new Map<string, Terrain>();

const isCurrent = ({ digest, otherFiles }: Baked, file: string): boolean => digest === digestOf(file, otherFiles);

/** The libraries are asynchronous and large, so they run in a process of their own, which this one waits for. */
function bake(settings: TerrainSettings): Baked {
  const { status, signal, error, stdout, stderr } = spawnSync(process.execPath, [fileURLToPath(BAKER)], {
    input: JSON.stringify(settings),
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (status === 0) return deserialize(stdout);
  const cause = status === 1 ? String(stderr).trim() : `the bake was stopped by ${error ?? signal}. Is memory short?`;
  throw new TerrainError(`${settings.file}: ${cause}`);
}

/** Whatever is wrong with a cache file, baking again puts it right. Gzip's checksum finds a damaged one. */
function readCache(path: string, file: string): Baked | undefined {
  try {
    const baked: Baked = deserialize(gunzipSync(readFileSync(path)));
    return isCurrent(baked, file) ? baked : undefined;
  } catch {
    return undefined;
  }
}

/** The file appears whole or not at all, however many processes write it. */
function writeCache(path: string, baked: Baked): void {
  const draft = `${path}.${randomUUID()}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(join(dirname(path), ".gitignore"), "*\n");
    try {
      writeFileSync(draft, gzipSync(serialize(baked), { level: 1 }));
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // In a folder that is read-only or full, each start bakes.
  }
}

/** Bakes a mesh, unless `.zoneline-cache` beside it has a bake of the same bytes with the same settings. */
export function loadTerrain({ file: given, ...rest }: TerrainSettings): Terrain {
  const file = resolve(given);
  const settings = { file, ...rest };
  const key = JSON.stringify(settings);
  const known = loaded.get(key);
  if (known && isCurrent(known.baked, file)) return known;

  const variant = createHash("sha256").update(JSON.stringify([BAKE_VERSION, rest]));
  const path = join(dirname(file), ".zoneline-cache", `${basename(file)}.${variant.digest("hex").slice(0, 16)}`);
  let baked = readCache(path, file);
  if (!baked) {
    const before = digestOf(file);
    baked = bake(settings);
    if (!baked.digest.startsWith(before) || !isCurrent(baked, file)) {
      throw new TerrainError(`${file} changed while it was being baked`);
    }
    writeCache(path, baked);
  }
  const terrain = new Terrain(settings, baked);
  loaded.set(key, terrain);
  return terrain;
}
