import type { FieldEventSchema, FieldStateSchema, RejectReason } from "../../gen/zoneline/field/v1/field_pb.js";
import type { Npc, Player, Point, Room, Spot } from "../../index.js";

export type FieldRoom = Room<typeof FieldEventSchema, typeof FieldStateSchema>;
export type FieldPlayer = Player<typeof FieldEventSchema, typeof FieldStateSchema>;
export type FieldNpc = Npc<typeof FieldStateSchema>;

/** As seen from above. */
export function flatDistanceCm(from: Point, to: Point): number {
  // Math.hypot is many times slower.
  return Math.sqrt((to.x - from.x) ** 2 + (to.y - from.y) ** 2);
}

/** Height counts only on terrain. Without it, a client could claim any height to get out of reach. */
export function distanceCm(room: FieldRoom, from: Spot, to: Spot): number {
  const dz = room.terrain.hasMesh ? to.z - from.z : 0;
  return Math.sqrt((to.x - from.x) ** 2 + (to.y - from.y) ** 2 + dz ** 2);
}

export function reaches(room: FieldRoom, from: Spot, to: Spot, rangeCm: number): boolean {
  return distanceCm(room, from, to) <= rangeCm && room.terrain.canSee(from, to);
}

export function reject(player: FieldPlayer, reason: RejectReason, retryInMs = 0): void {
  player.send({ kind: { case: "rejected", value: { reason, retryInMs: Math.ceil(retryInMs) } } });
}

export function hitPointsOf(object: FieldPlayer | FieldNpc): number {
  return object.state?.hitPoints ?? 0;
}

export function setHitPoints(object: FieldPlayer | FieldNpc, hitPoints: number): void {
  if (!object.state || object.state.hitPoints === hitPoints) return;
  // Spread copies get ever more shapes in V8, which slows all code that reads a state.
  const { $typeName, maxHitPoints, look, rangeCm, cooldownMs } = object.state;
  object.setState({ $typeName, hitPoints, maxHitPoints, look, rangeCm, cooldownMs });
}

/** Takes hit points from the target, and shows the blow to all who see it. */
export function strike(room: FieldRoom, attackerId: bigint, target: FieldPlayer | FieldNpc, damage: number): void {
  const left = Math.max(0, hitPointsOf(target) - damage);
  setHitPoints(target, left);
  const { x, y } = target.position;
  const value = { attackerId, targetId: target.id, damage, defeated: left === 0, x, y };
  room.broadcastNear(target, { kind: { case: "hit", value } });
}
