// The rules of Zoneline's `field` game as a Colyseus room: what lasts is in the schema, hits are broadcast, and one
// timestep runs the monsters.

import { type Client, Room } from "@colyseus/core";
import { type SchemaType, schema, t } from "@colyseus/schema";
import { type BattleRules, type MonsterRules, type Point, TICK_MS, type Workload } from "../workloads.js";
import { bodyFields, move } from "./field.js";
import { Hits } from "./hits.js";

const PLAYER_HIT_POINTS = 100;
const RECOVERY_MS = 5000;
const BITE = { rangeCm: 150, periodMs: 1000 };
const CHASE_CM = 1000;
const LONGEST_REST_MS = 2000;

const Fighter = schema(
  {
    ...bodyFields(),
    hitPoints: t.uint16(),
    maxHitPoints: t.uint16(),
    look: t.uint16(),
    rangeCm: t.uint16(),
    cooldownMs: t.uint16(),
  },
  "Fighter",
);
type Fighter = SchemaType<typeof Fighter>;
const State = schema({ players: t.map(Fighter), monsters: t.map(Fighter) }, "Battle");

interface Monster {
  readonly id: string;
  readonly rules: MonsterRules;
  body: Fighter | undefined;
  foe: string | undefined;
  goal: Point | undefined;
  waitMs: number;
}

function distanceCm(from: Point, to: Point): number {
  return Math.sqrt((to.x - from.x) ** 2 + (to.y - from.y) ** 2);
}

/** False if the body is already there. */
function step(body: Fighter, goal: Point, strideCm: number): boolean {
  const dx = goal.x - body.x;
  const dy = goal.y - body.y;
  if (dx === 0 && dy === 0) return false;
  const share = Math.min(1, strideCm / Math.sqrt(dx * dx + dy * dy));
  body.x += Math.round(dx * share);
  body.y += Math.round(dy * share);
  body.yaw = Math.round((Math.atan2(dy, dx) * 180) / Math.PI);
  return true;
}

function rest(monster: Monster, waitMs: number): void {
  monster.foe = monster.goal = undefined;
  monster.waitMs = waitMs;
}

function somewhereNear({ x, y, roamCm }: MonsterRules): Point {
  const angle = Math.random() * 2 * Math.PI;
  const awayCm = Math.sqrt(Math.random()) * roamCm;
  return { x: Math.round(x + awayCm * Math.cos(angle)), y: Math.round(y + awayCm * Math.sin(angle)) };
}

export function battleRoom({ capacity, spawns }: Workload, { skill, monsters }: BattleRules): new () => Room {
  let joins = 0;

  return class Battle extends Room {
    override maxClients = capacity;
    override patchRate = TICK_MS;
    override state = new State();
    private readonly monsters = monsters.map(
      (rules, index): Monster => ({
        id: `m${index}`,
        rules,
        body: undefined,
        foe: undefined,
        goal: undefined,
        waitMs: 0,
      }),
    );
    private readonly readyAtMs = new Map<string, number>();
    private readonly healedAtMs = new Map<Fighter, number>();
    private readonly hits = new Hits();

    override messages = {
      move: ({ sessionId }: Client, pose: Fighter): void => move(this.player(sessionId), pose),
      cast: (client: Client): void => this.cast(client),
    };

    override onCreate(): void {
      for (const monster of this.monsters) this.spawn(monster);
      this.setTimestep(() => this.simulate(), monsters[0]?.stepMs);
    }

    override onBeforePatch(): void {
      this.hits.broadcast(this);
    }

    override onJoin({ sessionId }: Client, { name }: { name: string }): void {
      const { rangeCm, cooldownMs } = skill;
      const stats = { hitPoints: PLAYER_HIT_POINTS, maxHitPoints: PLAYER_HIT_POINTS, look: 0, rangeCm, cooldownMs };
      this.state.players.set(
        sessionId,
        new Fighter({ name, ...(spawns[joins++ % spawns.length] as Point), z: 0, yaw: 0, ...stats }),
      );
    }

    override onLeave({ sessionId }: Client): void {
      this.healedAtMs.delete(this.player(sessionId));
      this.readyAtMs.delete(sessionId);
      this.state.players.delete(sessionId);
    }

    private player(sessionId: string): Fighter {
      return this.state.players.get(sessionId) as Fighter;
    }

    private spawn(monster: Monster): void {
      const { x, y, hitPoints } = monster.rules;
      // The other fields stay unset, so that they are not sent.
      const fields = { name: "Slime", x, y, hitPoints, maxHitPoints: hitPoints, rangeCm: BITE.rangeCm };
      monster.body = new Fighter(fields as Fighter);
      this.state.monsters.set(monster.id, monster.body);
    }

    private cast(client: Client): void {
      const caster = this.player(client.sessionId);
      const retryInMs = (this.readyAtMs.get(client.sessionId) ?? 0) - this.clock.currentTime;
      const target = this.nearestInRange(caster);
      if (caster.hitPoints === 0) client.send("rejected", { reason: "knocked out" });
      else if (retryInMs > 0) client.send("rejected", { reason: "cooling down", retryInMs });
      else if (!target) client.send("rejected", { reason: "out of range" });
      else this.land(client.sessionId, target);
    }

    private nearestInRange({ x, y }: Point): Monster | undefined {
      const from = { x, y };
      let nearest: Monster | undefined;
      let nearestCm = skill.rangeCm;
      for (const monster of this.monsters) {
        if (!monster.body) continue;
        const awayCm = distanceCm(from, monster.body);
        if (awayCm > nearestCm) continue;
        nearest = monster;
        nearestCm = awayCm;
      }
      return nearest;
    }

    private land(casterId: string, monster: Monster): void {
      this.readyAtMs.set(casterId, this.clock.currentTime + skill.cooldownMs);
      if (this.strike(casterId, monster.id, monster.body as Fighter, skill.damage)) {
        this.state.monsters.delete(monster.id);
        monster.body = undefined;
        rest(monster, monster.rules.respawnMs);
      } else {
        if (!monster.foe) rest(monster, BITE.periodMs / 2);
        monster.foe = casterId;
      }
    }

    /** True if the blow defeats the target. */
    private strike(attackerId: string, targetId: string, target: Fighter, damage: number): boolean {
      target.hitPoints = Math.max(0, target.hitPoints - damage);
      const defeated = target.hitPoints === 0;
      this.hits.add([attackerId, targetId, damage, defeated, target.x, target.y]);
      return defeated;
    }

    private simulate(): void {
      for (const monster of this.monsters) this.think(monster);
      for (const [player, atMs] of this.healedAtMs) {
        if (atMs > this.clock.currentTime) continue;
        player.hitPoints = PLAYER_HIT_POINTS;
        this.healedAtMs.delete(player);
      }
    }

    private think(monster: Monster): void {
      const { body, foe, rules } = monster;
      const strideCm = (rules.speedCmPerSecond * rules.stepMs) / 1000;
      monster.waitMs = Math.max(0, monster.waitMs - rules.stepMs);
      if (body && foe) this.fight(monster, body, foe, strideCm);
      else if (monster.waitMs > 0) return;
      else if (!body) this.spawn(monster);
      else {
        monster.goal ??= somewhereNear(rules);
        if (!step(body, monster.goal, strideCm / 2)) rest(monster, Math.random() * LONGEST_REST_MS);
      }
    }

    private fight(monster: Monster, body: Fighter, foeId: string, strideCm: number): void {
      const { rules } = monster;
      const foe = this.state.players.get(foeId);
      if (!foe?.hitPoints || distanceCm(rules, foe) > rules.roamCm + CHASE_CM) {
        body.hitPoints = rules.hitPoints;
        rest(monster, 0);
      } else if (distanceCm(body, foe) > BITE.rangeCm) {
        step(body, foe, strideCm);
      } else if (monster.waitMs === 0) {
        monster.waitMs = BITE.periodMs;
        this.strike(monster.id, foeId, foe, rules.damage);
        this.healedAtMs.set(foe, this.clock.currentTime + RECOVERY_MS);
      }
    }
  };
}
