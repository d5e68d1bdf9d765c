import { ObjectType, type Point, type Position, type WalkOptions, type WalkOutcome } from "../../index.js";
import {
  type FieldNpc,
  type FieldPlayer,
  type FieldRoom,
  flatDistanceCm,
  hitPointsOf,
  reaches,
  setHitPoints,
} from "./combat.js";
import type { MonsterKind } from "./options.js";

const BITE_RANGE_CM = 150;
const BITE_PERIOD_MS = 1000;
/** How far beyond its roaming area a monster chases the player who hit it. */
const CHASE_CM = 1000;
const KNOCK_BACK_MS = 300;
const LONGEST_REST_MS = 2000;
/** After a handoff to another node, how long a monster waits for its target to arrive. */
const PATIENCE_MS = 3000;
const STROLL_SHARE_OF_SPEED = 0.5;

export interface PackedMonster {
  /** It has durations and no clock times, so that it means the same on another node. */
  readonly mind: { readonly foe: string | undefined; readonly goal: Point | undefined; readonly waitMs: number };
  readonly body?: { readonly position: Position; readonly hitPoints: number } | undefined;
}

/** A monster that strolls near its home, and fights only players who hit it. */
export class Monster {
  /** Undefined while the monster waits to respawn. */
  body: FieldNpc | undefined;
  /** The object ID of the player that the monster is chasing. */
  private foe: bigint | undefined;
  /** That player, since looking them up by their ID at every step is slow. */
  private foeFound: FieldPlayer | undefined;
  /** The time until the monster next bites, strolls or respawns. */
  private waitMs = 0;
  private goal: Point | undefined;
  private patientUntilMs = Number.NEGATIVE_INFINITY;
  private readonly walk: WalkOptions;

  constructor(
    private readonly room: FieldRoom,
    readonly kind: MonsterKind,
    private readonly bite: (monster: FieldNpc, victim: FieldPlayer, damage: number) => void,
  ) {
    this.walk = { stepMs: kind.stepMs, done: (outcome): void => this.walked(outcome) };
    this.spawn();
  }

  get fighting(): boolean {
    return this.foe !== undefined;
  }

  provoke(attacker: FieldPlayer): void {
    // Only the first hit sets the wait, or repeated hits would keep delaying the bite.
    if (this.fighting) this.chase(attacker.id);
    else if (this.body && !this.canGetAt(this.body, attacker)) this.giveUp(this.body);
    else {
      this.rest(BITE_PERIOD_MS / 2);
      this.chase(attacker.id);
    }
  }

  die(): void {
    this.body?.despawn();
    this.body = undefined;
    this.rest(this.kind.respawnMs);
  }

  pack(): PackedMonster {
    const { foe, goal, waitMs, body } = this;
    return {
      mind: { foe: foe?.toString(), goal, waitMs },
      body: body && { position: body.position, hitPoints: hitPointsOf(body) },
    };
  }

  unpack({ mind, body }: PackedMonster): void {
    if (body && this.body) {
      this.body.moveTo(body.position);
      setHitPoints(this.body, Math.min(body.hitPoints, this.kind.hitPoints));
    } else {
      this.die();
    }
    this.chase(mind.foe ? BigInt(mind.foe) : undefined);
    this.goal = mind.goal;
    this.waitMs = mind.waitMs;
    this.patientUntilMs = this.room.now + PATIENCE_MS;
  }

  private spawn(): void {
    const { name, look, hitPoints, x, y, z } = this.kind;
    // Its home may be in a wall.
    const position = this.room.terrain.nearest({ x, y, z }) ?? { x, y, z };
    const state = { hitPoints, maxHitPoints: hitPoints, look, rangeCm: BITE_RANGE_CM };
    this.body = this.room.spawn({ type: ObjectType.MONSTER, name, position, state });
  }

  /** Runs the AI for the time since it last ran. */
  think(elapsedMs: number): void {
    const { body, foe } = this;
    this.waitMs = Math.max(0, this.waitMs - elapsedMs);
    if (body && foe !== undefined) this.fight(body, this.find(foe));
    else if (this.waitMs > 0 || body?.walking) return;
    else if (body) this.stroll(body);
    else this.spawn();
  }

  private find(foe: bigint): FieldPlayer | undefined {
    if (!this.foeFound?.present) this.foeFound = this.room.players.get(foe);
    return this.foeFound;
  }

  private fight(body: FieldNpc, foe: FieldPlayer | undefined): void {
    const { kind, room } = this;
    if (!foe && room.now < this.patientUntilMs) return;
    const to = foe?.position;
    if (!to || hitPointsOf(foe) === 0 || flatDistanceCm(kind, to) > kind.roamCm + CHASE_CM) {
      this.giveUp(body);
    } else if (!reaches(room, body.position, to, BITE_RANGE_CM)) {
      // On terrain the height says which floor the foe is on. Without it, the monster would follow them into the air.
      const { x, y, z } = to;
      body.walkTo(room.terrain.hasMesh ? { x, y, z } : { x, y }, kind.speedCmPerSecond, this.walk);
    } else {
      body.stop();
      if (this.waitMs > 0) return;
      this.waitMs = BITE_PERIOD_MS;
      this.bite(body, foe, kind.damage);
      if (kind.knockBackCm > 0) this.knockBack(body.position, foe);
    }
  }

  private knockBack(from: Point, foe: FieldPlayer): void {
    const { x, y } = foe.position;
    const [angle, { knockBackCm }] = [Math.atan2(y - from.y, x - from.x), this.kind];
    foe.push({ x: x + knockBackCm * Math.cos(angle), y: y + knockBackCm * Math.sin(angle) }, KNOCK_BACK_MS);
  }

  /** Asked at the first hit, or a player on a plank could kill the monster before its walk found that it was blocked. */
  private canGetAt(body: FieldNpc, { position }: FieldPlayer): boolean {
    const { room } = this;
    if (!room.terrain.hasMesh || reaches(room, body.position, position, BITE_RANGE_CM)) return true;
    const nearest = room.terrain.path(body.position, position)?.at(-1);
    return nearest !== undefined && reaches(room, nearest, position, BITE_RANGE_CM);
  }

  /** Heals too, or a player could wear the monster down from out of its reach. */
  private giveUp(body: FieldNpc): void {
    body.stop();
    setHitPoints(body, this.kind.hitPoints);
    this.rest(0);
  }

  private chase(foe: bigint | undefined): void {
    this.foe = foe;
    this.foeFound = undefined;
  }

  private rest(waitMs: number): void {
    this.chase(undefined);
    this.goal = undefined;
    this.waitMs = waitMs;
  }

  private stroll(body: FieldNpc): void {
    this.goal ??= this.somewhereNearHome();
    body.walkTo(this.goal, this.kind.speedCmPerSecond * STROLL_SHARE_OF_SPEED, this.walk);
  }

  private walked(outcome: WalkOutcome): void {
    if (!this.fighting) this.rest(Math.ceil(this.room.random() * LONGEST_REST_MS));
    else if (outcome === "blocked" && this.body) this.giveUp(this.body);
  }

  private somewhereNearHome(): Point {
    const { x, y, roamCm } = this.kind;
    const [angle, radiusCm] = [this.room.random() * 2 * Math.PI, Math.sqrt(this.room.random()) * roamCm];
    return { x: Math.round(x + radiusCm * Math.cos(angle)), y: Math.round(y + radiusCm * Math.sin(angle)) };
  }
}

/** Runs the monsters' AI, with one timer for all that share a `stepMs`. */
export function startThinking(room: FieldRoom, monsters: readonly Monster[]): void {
  for (const stepMs of new Set(monsters.map(({ kind }) => kind.stepMs))) {
    const group = monsters.filter(({ kind }) => kind.stepMs === stepMs);
    let thoughtMs = room.now;
    room.every(stepMs, () => {
      // Timers run on ticks, so this can be longer than `stepMs`.
      const elapsedMs = room.now - thoughtMs;
      thoughtMs = room.now;
      for (const monster of group) monster.think(elapsedMs);
    });
  }
}
