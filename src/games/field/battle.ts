import { RejectReason } from "../../gen/zoneline/field/v1/field_pb.js";
import type { History } from "../../index.js";
import {
  type FieldNpc,
  type FieldPlayer,
  type FieldRoom,
  hitPointsOf,
  reaches,
  reject,
  setHitPoints,
  strike,
} from "./combat.js";
import { Monster, type PackedMonster, startThinking } from "./monster.js";
import { LOOKS, type MonsterKind, type Skill } from "./options.js";

const PLAYER_HIT_POINTS = 100;
/** A player regains all hit points this long after the last bite. */
const RECOVERY_MS = 5000;

/** Damage that is kept in a player's `data` between rooms, so that changing rooms does not heal them. */
interface Wound {
  readonly hitPoints: number;
  readonly healedInMs: number;
}

export interface PackedBattle {
  readonly monsters: readonly PackedMonster[];
  /** The time until each player can cast, by object ID. */
  readonly cooldowns: readonly [string, number][];
}

/** One channel's fighting: its monsters, and its players' casts and wounds. */
export class Battle {
  private readonly monsters: readonly Monster[];
  private readonly readyAtMs = new Map<FieldPlayer, number>();
  private readonly healedAtMs = new Map<FieldPlayer, number>();
  /** After a handoff from another node: the cooldowns of the players who have not arrived yet, by object ID. */
  private expected = new Map<string, number>();
  /** With no monsters there is nothing to aim at, and so no need for it. */
  private readonly history: History | undefined;
  private readonly defeats: { add(): void };
  private readonly casts: { caster: FieldPlayer; monster: Monster; body: FieldNpc }[] = [];

  constructor(
    private readonly room: FieldRoom,
    private readonly skill: Skill,
    kinds: readonly MonsterKind[],
  ) {
    this.monsters = kinds.map((kind) => new Monster(room, kind, this.bite));
    startThinking(room, this.monsters);
    if (kinds.length > 0) this.history = room.keepHistory();
    this.defeats = room.counter("monsters_defeated", "Monsters that players have defeated");
  }

  get raging(): boolean {
    return this.monsters.some((monster) => monster.fighting);
  }

  enter(player: FieldPlayer): void {
    const wound = player.data.fieldWound as Wound | undefined;
    delete player.data.fieldWound;
    const hitPoints = wound?.hitPoints ?? PLAYER_HIT_POINTS;
    const readyInMs = this.expected.get(String(player.id)) ?? 0;
    this.expected.delete(String(player.id));
    const { rangeCm, cooldownMs } = this.skill;
    const look = Number(player.id % BigInt(LOOKS));
    player.setState({ hitPoints, maxHitPoints: PLAYER_HIT_POINTS, look, rangeCm, cooldownMs });
    this.readyAtMs.set(player, this.room.now + readyInMs);
    if (wound) this.healedAtMs.set(player, this.room.now + wound.healedInMs);
  }

  exit(player: FieldPlayer): void {
    const healedInMs = this.until(this.healedAtMs.get(player));
    if (healedInMs > 0) player.data.fieldWound = { hitPoints: hitPointsOf(player), healedInMs } satisfies Wound;
    this.readyAtMs.delete(player);
    this.healedAtMs.delete(player);
  }

  /** Checks a cast against the player's current position. The damage is applied later, in `tick`. */
  cast(caster: FieldPlayer, targetId: bigint): void {
    const { room, skill } = this;
    const waitMs = this.until(this.readyAtMs.get(caster));
    const monster = targetId ? this.monsters.find(({ body }) => body?.id === targetId) : this.nearestTo(caster);
    const body = monster?.body;
    if (hitPointsOf(caster) === 0) reject(caster, RejectReason.KNOCKED_OUT);
    else if (waitMs > 0) reject(caster, RejectReason.COOLING_DOWN, waitMs);
    else if (!body) reject(caster, RejectReason.NO_TARGET);
    else if (!this.inRange(caster, body)) reject(caster, RejectReason.OUT_OF_RANGE);
    else {
      this.readyAtMs.set(caster, room.now + skill.cooldownMs);
      // Only this room knows the cooldown, so keep the player here, or switching channels would reset it.
      caster.hold(skill.cooldownMs);
      this.casts.push({ caster, monster, body });
    }
  }

  tick(): void {
    if (this.casts.length > 0) this.landCasts();
    if (this.healedAtMs.size > 0) this.heal();
  }

  pack(): PackedBattle {
    // Apply the accepted casts now, since the room will not tick again on this node.
    this.landCasts();
    const cooldowns = [...this.readyAtMs].map(([{ id }, atMs]): [string, number] => [String(id), this.until(atMs)]);
    return { cooldowns, monsters: this.monsters.map((monster) => monster.pack()) };
  }

  /** Restores a packed battle. This node's options may list fewer monsters than were packed, or more. */
  unpack({ monsters, cooldowns }: PackedBattle): void {
    for (const [index, packed] of monsters.entries()) this.monsters[index]?.unpack(packed);
    this.expected = new Map(cooldowns);
  }

  /** Players aim at where they saw the monster, which is a little in the past. */
  private inRange(caster: FieldPlayer, body: FieldNpc): boolean {
    const { room, history, skill } = this;
    return (
      reaches(room, caster.position, body.position, skill.rangeCm) ||
      (history !== undefined && reaches(room, caster.position, history.seenBy(caster, body), skill.rangeCm))
    );
  }

  private until(atMs: number | undefined): number {
    return atMs === undefined ? 0 : Math.max(0, atMs - this.room.now);
  }

  /** Applies all of a tick's casts before any monster dies, so that none misses for being later in the queue. */
  private landCasts(): void {
    const casts = this.casts.splice(0);
    for (const { caster, monster, body } of casts) {
      strike(this.room, caster.id, body, this.skill.damage);
      monster.provoke(caster);
    }
    for (const { monster, body } of casts) {
      if (!body.present || hitPointsOf(body) > 0) continue;
      monster.die();
      this.defeats.add();
    }
  }

  private heal(): void {
    for (const [player, atMs] of this.healedAtMs) {
      if (atMs > this.room.now) continue;
      setHitPoints(player, PLAYER_HIT_POINTS);
      this.healedAtMs.delete(player);
    }
  }

  private readonly bite = (monster: FieldNpc, victim: FieldPlayer, damage: number): void => {
    strike(this.room, monster.id, victim, damage);
    this.healedAtMs.set(victim, this.room.now + RECOVERY_MS);
  };

  /** It passes over a monster that is near enough but behind a wall. */
  private nearestTo(caster: FieldPlayer): Monster | undefined {
    const { x, y, z } = caster.position;
    const { hasMesh } = this.room.terrain;
    const rangeSquared = this.skill.rangeCm ** 2;
    let nearest: Monster | undefined;
    let nearestSquared = Number.POSITIVE_INFINITY;
    for (const monster of this.monsters) {
      const { body } = monster;
      if (!body) continue;
      const at = body.position;
      const squared = (at.x - x) ** 2 + (at.y - y) ** 2 + (hasMesh ? (at.z - z) ** 2 : 0);
      if (squared >= nearestSquared || (hasMesh && squared <= rangeSquared && !this.inRange(caster, body))) continue;
      nearest = monster;
      nearestSquared = squared;
    }
    return nearest;
  }
}
