// What an operator can do to a level. Each runs on a node that has the level, which need not be the one that was asked.

import type { LevelHost } from "../map/level-host.js";
import { done, failure, type Outcome } from "./admin-gate.js";

export const NO_PLACEMENT = failure(503, "The level's placement cannot be reached");

interface Evacuation {
  readonly level: string;
  readonly channel: number;
  readonly cancel?: boolean | undefined;
}

interface NewCapacity {
  readonly level: string;
  readonly capacity: number;
}

export type LevelChange = Evacuation | NewCapacity;

async function evacuate({ allocator }: LevelHost, wanted: Evacuation): Promise<Outcome> {
  const answer = await allocator.evacuate(wanted.channel, wanted.cancel ? "cancel" : "start");
  if (!answer) return NO_PLACEMENT;
  if (answer === "no such channel") return failure(404, "No such channel");
  if (answer === "nowhere to go") return failure(409, "This level has no other channel for its players to go to");
  return { status: 202, body: wanted };
}

async function setCapacity({ config, allocator }: LevelHost, wanted: NewCapacity): Promise<Outcome> {
  const { game, parties } = config;
  if (game.seats !== undefined) return failure(409, `This level's game needs exactly ${game.seats} seats`);
  if (wanted.capacity <= parties.headroom) {
    return failure(409, `The capacity must be more than the party headroom, which is ${parties.headroom}`);
  }
  return (await allocator.setCapacity(wanted.capacity)) ? done(wanted) : NO_PLACEMENT;
}

export function changeLevel(level: LevelHost, change: LevelChange): Promise<Outcome> {
  return "capacity" in change ? setCapacity(level, change) : evacuate(level, change);
}
