import type { GameObject, Player, Room } from "zoneline";
import type { BodySchema, EventSchema, OffersSchema } from "./gen/game_pb.js";

export type GameRoom = Room<typeof EventSchema, typeof BodySchema, typeof OffersSchema>;
export type Hero = Player<typeof EventSchema, typeof BodySchema, typeof OffersSchema>;
type Located = Pick<GameObject, "position">;

const REACH_CM = 500;
const SWING_MS = 500;

const readyAt = new WeakMap<Hero, number>();

export const distance = ({ position: a }: Located, { position: b }: Located) =>
  Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

export const nearest = <Found extends Located>(to: Located, objects: Iterable<Found>): Found | undefined =>
  [...objects].sort((a, b) => distance(a, to) - distance(b, to))[0];

export const reaches = (room: GameRoom, player: Hero, target: Located) =>
  distance(player, target) <= REACH_CM && room.terrain.canSee(player.position, target.position);

/** The damage of one swing, or why there is none. A client can ask at any time, and from anywhere. */
export function swing(room: GameRoom, player: Hero, target: Located): number | string {
  if (room.now < (readyAt.get(player) ?? 0)) return "You are not ready to swing again";
  if (!reaches(room, player, target)) return "Nothing to hit is within reach";
  readyAt.set(player, room.now + SWING_MS);
  // Otherwise a player could skip the wait by leaving the room and joining it again.
  player.hold(SWING_MS);
  return player.data.items.includes("sword") ? 25 : 10;
}
