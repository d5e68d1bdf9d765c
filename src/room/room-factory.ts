import { TickPhases } from "../jobs/tick-phases.js";
import { NO_RECORDS } from "../records/records.js";
import { TickEncoder } from "../replication/tick-encoder.js";
import { seededRandom } from "../runtime/random.js";
import { LevelBounds } from "./level-bounds.js";
import type { RoomPort } from "./port.js";
import { Room, type RoomDependencies, type RoomPlan } from "./room.js";

/** Opens a server's rooms, and owns what they share: the encoder, the tick phases and the source of their seeds. */
export class RoomFactory {
  private readonly encoder = new TickEncoder();
  private readonly phases: TickPhases;
  private readonly bounds = new Map<number, LevelBounds>();
  private readonly seeds: () => number;

  constructor(
    private readonly dependencies: Omit<RoomDependencies, "encoder" | "phase" | "random" | "bounds">,
    seed: number,
  ) {
    this.phases = new TickPhases(dependencies.records !== NO_RECORDS);
    this.seeds = seededRandom(seed);
  }

  /** Runs `action` now, or if a hook is running that could yet be undone, when it has succeeded. */
  unlessUndone(action: () => void): void {
    this.dependencies.journal.defer(action);
  }

  open(plan: RoomPlan): RoomPort {
    const phase = this.phases.take(plan.level.tickMs, plan.capacity);
    const random = seededRandom(this.seeds() * 2 ** 32);
    const bounds = this.bounds.get(plan.level.type) ?? new LevelBounds(plan.level, this.dependencies.environment.log);
    this.bounds.set(plan.level.type, bounds);
    return new Room(plan, { ...this.dependencies, encoder: this.encoder, phase, random, bounds });
  }
}
