import { z } from "zod";
import type { Marker } from "../../index.js";

export const LOOKS = 8;

const HOUR_MS = 3_600_000;
const coordinate = z.int().min(-1e9).max(1e9);
const point = { x: coordinate, y: coordinate, z: coordinate.optional() };
const amount = z.int().min(0).max(1e6);
const duration = z.int().min(0).max(HOUR_MS);

const monsterSchema = z.strictObject({
  ...point,
  name: z.string().max(64).default("Slime"),
  look: amount.max(LOOKS - 1).default(0),
  hitPoints: amount.min(1).default(60),
  damage: amount.default(10),
  knockBackCm: amount.default(0),
  speedCmPerSecond: amount.default(240),
  roamCm: amount.default(500),
  stepMs: duration.min(5).default(250),
  respawnMs: duration.default(8000),
});

/** A marker's other properties are an editor's own. */
const markedMonsterSchema = z.object(monsterSchema.shape);

const portalSchema = z.strictObject({
  ...point,
  to: z.string().min(1),
  arrival: z.strictObject(point).optional(),
  rangeCm: amount.default(250),
});

const gateSchema = z.strictObject({ ...point, door: z.string().min(1) });

const skillSchema = z.strictObject({
  rangeCm: amount.default(600),
  cooldownMs: duration.default(600),
  damage: amount.default(20),
});

export const optionsSchema = z.strictObject({
  monsters: z.array(monsterSchema).max(5000).default([]),
  portal: portalSchema.optional(),
  gates: z.array(gateSchema).max(250).default([]),
  skill: skillSchema.prefault({}),
});

/** The markers named `Monster`, `Monster.001` and so on. */
export function monstersAt(markers: readonly Marker[]): MonsterKind[] {
  return markers
    .filter(({ name }) => /^Monster[ ._(]*\d*\)?$/.test(name))
    .map(({ name, position, properties }) => {
      const { data, error } = markedMonsterSchema.safeParse({ ...properties, ...position });
      if (data) return data;
      const faults = error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
      // Several markers may share a name.
      const place = [position.x, position.y, position.z].join(", ");
      throw new Error(`the marker ${name} at (${place}) has a wrong property. ${faults.join(". ")}`);
    });
}

/** A `field` level's `options`, as a studio writes them. */
export type FieldOptions = z.input<typeof optionsSchema>;
export type MonsterKind = z.output<typeof monsterSchema>;
export type PortalOptions = z.output<typeof portalSchema>;
export type GateOptions = z.output<typeof gateSchema>;
export type Skill = z.output<typeof skillSchema>;
