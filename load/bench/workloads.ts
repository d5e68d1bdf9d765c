import { seededRandom } from "../../src/runtime/random.js";

export const HOST = "127.0.0.1";
export const TICK_MS = 50;

/** The driver's limit, which is also inside Zoneline's default `maxConnections`. */
export const MOST_PLAYERS = 16_000;

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface MonsterRules extends Point {
  readonly hitPoints: number;
  readonly damage: number;
  readonly speedCmPerSecond: number;
  readonly roamCm: number;
  readonly stepMs: number;
  readonly respawnMs: number;
}

/** Options of Zoneline's `field` game, which peers/battle.ts follows too. */
export interface BattleRules {
  readonly skill: { readonly rangeCm: number; readonly cooldownMs: number; readonly damage: number };
  readonly monsters: readonly MonsterRules[];
}

/** A square level, described once for every server. The walking itself is in driver/walker.c. */
export interface Workload {
  readonly capacity: number;
  readonly minCm: number;
  readonly maxCm: number;
  readonly spawns: readonly Point[];
  /** What the floor sends to each player in a tick: about what Zoneline does, at the size that is compared. */
  readonly floorBytes: number;
  readonly viewRadiusCm?: number;
  readonly tls?: boolean;
  /** With this, each player also casts once a second. */
  readonly battle?: BattleRules;
  /** Everyone sees everyone, and far moves may be held back. So latency is timed for each probe's nearest 40. */
  readonly isHuddle?: boolean;
  /** With this, each player also hits their nearest neighbour once a second, by the rules in `SIEGE`. */
  readonly siege?: boolean;
}

export const SIEGE = { hitPoints: 100, damage: 7, rangeCm: 1500 };

/** A player who would fall is healed instead, so that every hit changes their state. */
export function woundedTo(hitPoints: number): number {
  return hitPoints > SIEGE.damage ? hitPoints - SIEGE.damage : SIEGE.hitPoints;
}

const CELL_CM = 5000;
/** A cell is a quarter wider than the radius. */
const VIEW_RADIUS_CM = CELL_CM / 1.25;

function square(minCm: number, maxCm: number, spawnCount: number): Pick<Workload, "minCm" | "maxCm" | "spawns"> {
  const random = seededRandom(1);
  const coordinate = (): number => minCm + Math.floor(random() * (maxCm - minCm));
  return { minCm, maxCm, spawns: Array.from({ length: spawnCount }, () => ({ x: coordinate(), y: coordinate() })) };
}

const walk = { capacity: 30, floorBytes: 88, ...square(-5000, 5000, 30) };

/** The game's defaults, but with a long reach and a quick respawn, so that casts land and the monsters stay many. */
const battle: BattleRules = {
  skill: { rangeCm: 1500, cooldownMs: 600, damage: 20 },
  monsters: Array.from({ length: 100 }, (_, index) => ({
    x: -4500 + 1000 * (index % 10),
    y: -4500 + 1000 * Math.floor(index / 10),
    hitPoints: 60,
    damage: 10,
    speedCmPerSecond: 240,
    roamCm: 500,
    stepMs: 100,
    respawnMs: 1000,
  })),
};

/** The worst case for interest management: everyone in one cell. */
const huddle = {
  capacity: MOST_PLAYERS,
  viewRadiusCm: VIEW_RADIUS_CM,
  isHuddle: true,
  floorBytes: 1150,
  ...square(0, 4999, 500),
};

export const WORKLOADS = {
  walk,
  wss: { ...walk, tls: true },
  battle: { ...walk, battle, floorBytes: 366 },
  crowd: { capacity: MOST_PLAYERS, viewRadiusCm: VIEW_RADIUS_CM, floorBytes: 140, ...square(0, 49_999, 4000) },
  huddle,
  siege: { ...huddle, siege: true, floorBytes: 1200 },
} satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof WORKLOADS;

/** How many others a player sees, on average. */
export function peersInSight({ capacity, minCm, maxCm, viewRadiusCm }: Workload, players: number): number {
  const cellsAcross = viewRadiusCm ? Math.ceil((maxCm - minCm) / CELL_CM) : 1;
  // Three columns of cells, or two at an edge.
  const shareAcross = (3 * cellsAcross - 2) / cellsAcross ** 2;
  return (Math.min(players, capacity) - 1) * shareAcross ** 2;
}

export function isHuddle(name: WorkloadName): boolean {
  return "isHuddle" in WORKLOADS[name];
}
