import { dirname, resolve } from "node:path";
import { z } from "zod";
import { DEFAULT_DATABASE_FILE, isFilePath, NO_DATABASE } from "../database/location.js";
import {
  filledSecretSchema,
  parseSettings,
  type ServerOptions,
  SettingError,
  serverSchema,
} from "../server/options.js";
import { coerce } from "./coerce.js";
import { SHIPPED_GAMES } from "./default-levels.js";
import { loadHooks } from "./hooks.js";
import { importGame } from "./modules.js";
import { readYaml } from "./yaml-file.js";

/** Covers only the settings that the file writes differently from `createZoneServer`, which validates the rest. */
function fileSchema(folder: string) {
  const path = z
    .string()
    .min(1)
    .transform((relative) => resolve(folder, relative));
  const terrain = z.union([path.transform((file) => ({ file })), z.looseObject({ file: path }), z.unknown()]);
  return z.looseObject({
    levels: z.array(z.looseObject({ game: z.string(), terrain: terrain.optional() })).optional(),
    hooks: z.string().min(1).optional(),
    auth: z.looseObject({ secret: filledSecretSchema.optional(), publicKeyFile: path.optional() }).optional(),
    tls: z.looseObject({ certFile: path, keyFile: path }).optional(),
  });
}

function isModule(game: string): boolean {
  return /[./\\]/.test(game);
}

async function findGame(setting: string, folder: string, name: string): Promise<unknown> {
  if (isModule(name)) return importGame(setting, folder, name);
  const shipped = SHIPPED_GAMES.get(name);
  if (shipped) return shipped;
  const names = [...SHIPPED_GAMES.keys()].join(", ");
  throw new SettingError(`${setting}: unknown game "${name}". Use ${names}, or a path such as ./game.ts`);
}

/** The modules and meshes that a configuration file names. It loads none of them. */
export async function filesNamedIn(file: string): Promise<{ modules: string[]; meshes: string[] }> {
  const folder = dirname(resolve(file));
  const { levels = [], hooks } = parseSettings(fileSchema(folder), (await readYaml(file)).values);
  const games = levels.flatMap(({ game }) => (isModule(game) ? game.split("#", 1) : []));
  return {
    modules: [...new Set(games.concat(hooks ?? []))].map((path) => resolve(folder, path)),
    meshes: levels.map(({ terrain }) => Object(terrain).file).filter((path) => typeof path === "string"),
  };
}

/** Paths in the file are relative to the file. */
export async function loadConfigFile(file: string): Promise<Partial<ServerOptions>> {
  const folder = dirname(resolve(file));
  const { values, texts } = await readYaml(file);
  const { hooks, ...settings } = parseSettings(fileSchema(folder), values);
  // As in Docker Compose, `x-` keys exist only to define YAML anchors.
  for (const key of Object.keys(settings)) if (key.startsWith("x-")) delete settings[key];
  for (const [index, level] of settings.levels?.entries() ?? []) {
    Object.assign(level, { game: await findGame(`levels[${index}].game`, folder, level.game) });
  }
  coerce(settings, texts, serverSchema);
  const options = {
    ...settings,
    ...(hooks !== undefined && (await loadHooks(folder, hooks))),
  } as Partial<ServerOptions>;
  const { database = options.store ? NO_DATABASE : DEFAULT_DATABASE_FILE } = options;
  const isPath = typeof database === "string" && isFilePath(database);
  return { ...options, database: isPath ? resolve(folder, database) : database };
}
