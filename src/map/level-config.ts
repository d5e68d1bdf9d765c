import { z } from "zod";
import { checkSynchronous, mistakesIn } from "../game/checks.js";
import type { Bounds, Game, Position } from "../game/game.js";
import { inBounds } from "../game/pose.js";
import { boundsAround, playerStarts, spawnFault, spawnsOn } from "../terrain/fit.js";
import { loadTerrain } from "../terrain/load.js";
import { TerrainError, type TerrainSettings, terrainSchema } from "../terrain/settings.js";
import type { Terrain } from "../terrain/terrain.js";
import { mergeSettingSchema, partyPolicySchema, queuePolicySchema } from "./placement/policies.js";

const DEFAULT_CAPACITY = 30;
const DEFAULT_BOUNDS: Bounds = { min: { x: -5000, y: -5000, z: -5000 }, max: { x: 5000, y: 5000, z: 5000 } };

/** A coordinate in centimetres, bounded so that the difference of any two fits the wire's 32 bits. */
const coordinate = z.int().min(-1e9).max(1e9);
const corner = (defaultZ: number): z.ZodType<Bounds["min"], { x: number; y: number; z?: number }> =>
  z.strictObject({ x: coordinate, y: coordinate, z: coordinate.default(defaultZ) });

const boundsSchema = z
  .strictObject({ min: corner(DEFAULT_BOUNDS.min.z), max: corner(DEFAULT_BOUNDS.max.z) })
  .refine(({ min, max }) => min.x <= max.x && min.y <= max.y && min.z <= max.z, "min must not be above max");

const spawnSchema = z.strictObject({
  x: coordinate,
  y: coordinate,
  z: coordinate.optional(),
  yaw: z.int().min(-360).max(360).default(0),
});

const gameSchema = z.custom<Game>(
  (game) => typeof (game as Partial<Game> | undefined)?.open === "function",
  "expected a game made by defineGame",
);

/** Eight points on a circle round the level's centre. The radius is 3 m, or less to stay 10 m inside the bounds. */
function defaultSpawns({ min, max }: Bounds): Position[] {
  const radius = Math.max(0, Math.min(300, (max.x - min.x) / 2 - 1001, (max.y - min.y) / 2 - 1001));
  return Array.from({ length: 8 }, (_, index) => ({
    x: Math.round((min.x + max.x) / 2 + radius * Math.cos((index * Math.PI) / 4)),
    y: Math.round((min.y + max.y) / 2 + radius * Math.sin((index * Math.PI) / 4)),
    z: Math.min(max.z, Math.max(min.z, 0)),
  }));
}

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

function parseOptions(game: Game, options: unknown, context: z.RefinementCtx): unknown {
  const report = (message: string): void => context.addIssue({ code: "custom", path: ["options"], message });
  try {
    if (game.options) return game.options.parse(options ?? {});
    if (options !== undefined) report("this game takes no options");
  } catch (error) {
    if (!(error instanceof z.ZodError)) report(messageOf(error));
    else for (const issue of error.issues) context.addIssue({ ...issue, path: ["options", ...issue.path] });
  }
  return undefined;
}

function parseTerrain(settings: TerrainSettings, context: z.RefinementCtx): Terrain {
  try {
    return loadTerrain(settings);
  } catch (error) {
    // The system's errors, such as a file that may not be read, have a code.
    if (!(error instanceof TerrainError || "code" in Object(error))) throw error;
    context.addIssue({ code: "custom", message: (error as Error).message });
    return z.NEVER;
  }
}

/** The key to look a level up by: its type, or its name in Unicode NFC. macOS often writes 마을 or café in NFD. */
export function levelKey<Key extends number | string>(typeOrName: Key): Key {
  return (typeof typeOrName === "string" ? typeOrName.normalize() : typeOrName) as Key;
}

export const capacitySchema = z.int().min(1).max(50_000);

export const levelSchema = z
  .strictObject({
    type: z.int32().min(1),
    // The name goes into pub/sub topics, metrics and Redis keys, so its characters are restricted.
    name: z
      .string()
      .normalize()
      .regex(/^[\p{L}\p{M}\p{N}_.-]{1,64}$/u, "use up to 64 letters, digits, dots, dashes and underscores"),
    game: gameSchema,
    options: z.unknown().optional(),
    capacity: capacitySchema.optional(),
    maxChannels: z.int().min(1).max(100_000).default(1000),
    tickMs: z.int().min(5).max(1000).default(50),
    terrain: terrainSchema.transform(parseTerrain).optional(),
    bounds: boundsSchema.optional(),
    spawns: z.array(spawnSchema).min(1).optional(),
    topSpeedCmPerSecond: z.int().min(0).max(1e7).default(800),
    viewRadiusCm: z.int().min(100).max(1e9).optional(),
    viewBytesPerSecond: z.int().min(1).default(24_000),
    open: z.boolean().optional(),
    parties: partyPolicySchema.prefault({}),
    queue: queuePolicySchema.prefault({}),
    merge: mergeSettingSchema.optional(),
    switchCooldownMs: z.int().min(0).default(0),
  })
  .transform((level, context) => {
    const { game, terrain, capacity = game.seats ?? DEFAULT_CAPACITY } = level;
    const { bounds = terrain ? boundsAround(terrain) : DEFAULT_BOUNDS } = level;
    const spawns = terrain
      ? spawnsOn(terrain, level.spawns)
      : (level.spawns?.map((spawn) => ({ ...spawn, z: spawn.z ?? 0 })) ?? defaultSpawns(bounds));
    const starts = terrain && !level.spawns ? playerStarts(terrain) : [];
    for (const message of mistakesIn(game)) context.addIssue({ code: "custom", path: ["game"], message });
    if (capacity !== (game.seats ?? capacity)) {
      context.addIssue({ code: "custom", path: ["capacity"], message: `this game needs exactly ${game.seats} seats` });
    }
    if (level.parties.headroom >= capacity) {
      context.addIssue({ code: "custom", path: ["parties", "headroom"], message: "must be less than the capacity" });
    }
    if (terrain?.baked.hint && !level.spawns && starts.length === 0) {
      const message = `${terrain.baked.hint}. If they are right, give the level its spawns`;
      context.addIssue({ code: "custom", path: ["terrain"], message });
    }
    spawns.forEach((spawn, index) => {
      const message = inBounds(spawn, bounds) ? terrain && spawnFault(terrain, spawn) : "outside the level's bounds";
      const start = starts[index];
      if (message)
        context.addIssue({ code: "custom", path: start ? ["terrain", start.name] : ["spawns", index], message });
    });
    const options = parseOptions(game, level.options, context);
    try {
      if (context.issues.length === 0)
        checkSynchronous("checkMarkers", game.checkMarkers?.(terrain?.markers ?? [], options));
    } catch (error) {
      context.addIssue({ code: "custom", path: ["terrain"], message: messageOf(error) });
    }
    return { ...level, capacity, bounds, spawns, options };
  });

export const levelsSchema = z
  .array(levelSchema)
  .min(1)
  .max(10_000)
  .superRefine((levels, context) => {
    for (const field of ["type", "name"] as const) {
      const seen = new Set<unknown>();
      levels.forEach((level, index) => {
        if (seen.has(level[field])) {
          context.addIssue({ code: "custom", path: [index, field], message: `another level has this ${field}` });
        }
        seen.add(level[field]);
      });
    }
    // The check below needs parsed `options`, which a level that failed validation lacks.
    if (context.issues.length > 0) return;
    const known = new Set(levels.flatMap(({ type, name }) => [type, name]));
    levels.forEach(({ game, options }, index) => {
      for (const level of game.destinations?.(options) ?? []) {
        if (known.has(levelKey(level))) continue;
        const message = `the game sends players to ${JSON.stringify(level)}, and there is no such level`;
        context.addIssue({ code: "custom", path: [index, "options"], message });
      }
    });
  });

/** A level as a studio declares it. */
export type LevelOptions = z.input<typeof levelSchema>;
export type LevelConfig = z.output<typeof levelSchema>;
