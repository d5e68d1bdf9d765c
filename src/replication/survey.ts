import type { Pose } from "../game/game.js";
import { ORIGIN } from "../game/pose.js";
import { TickSchema } from "../gen/zoneline/v1/world_pb.js";
import { encodeFast } from "../transport/message-encoder.js";
import type { Audience } from "./audience.js";
import type { Backlog } from "./backlog.js";
import type { Entity } from "./entity.js";
import type { Cell } from "./grid.js";
import { Nearest } from "./nearest.js";
import { Picks } from "./picks.js";
import type { Scene } from "./scene.js";
import { CellSight, Sight } from "./sight.js";
import type { Viewer } from "./viewer.js";

/** What the members of one audience who are over their budget have in common in one tick. */
export class Outlook {
  /** The far turns that they see. */
  readonly far = new Picks();
  /** What their absolute rows are measured from. */
  origin: Pose = ORIGIN;
  /** Whether they get all that they lack in this tick, after which they are no longer paced. */
  catchesUp = false;
  private encodedOrigin: Uint8Array | undefined;

  constructor(readonly sight: Sight) {}

  get originField(): Uint8Array {
    this.encodedOrigin ??= encodeFast(TickSchema, { origin: this.origin });
    return this.encodedOrigin;
  }

  /** The origin goes in the middle of those that they see. That keeps rows short, and gives away nothing that is hidden. */
  takeTurns(turns: readonly Entity[]): void {
    const seen = turns.filter(({ slot }) => this.sight.has(slot));
    const mean = (part: "x" | "y"): number => (seen.reduce((sum, object) => sum + object[part], 0) / seen.length) | 0;
    for (const { slot } of seen) this.far.uncertain.push(slot);
    if (seen[0]) this.origin = { ...seen[0].position, x: mean("x"), y: mean("y") };
  }
}

/** Works out, once a tick, what each audience sees of the waiting objects, and where they are. */
export class Survey {
  /** It ranks the waiting objects, and the viewers. */
  readonly nearest = new Nearest();
  readonly outlooks = new Map<Audience | undefined, Outlook>();
  private readonly sights = new Map<Cell<Entity>, CellSight>();
  /** For each cell that is in sight, the sights that take it in. */
  private readonly sightsOn = new Map<Cell<Entity> | undefined, CellSight[]>();

  constructor(
    private readonly scene: Scene,
    private readonly backlog: Backlog,
  ) {}

  /** Starts a tick. */
  lookFrom(viewers: Iterable<Viewer>): void {
    const { outlooks, sights, sightsOn } = this;
    for (const map of [outlooks, sights, sightsOn]) map.clear();
    let last: Audience | undefined;
    for (const { audience, object, known } of viewers) {
      if (audience === last || outlooks.has(audience)) continue;
      last = audience;
      const cell = object.cell as Cell<Entity>;
      if (!sights.has(cell)) sights.set(cell, new CellSight());
      // An audience's members see the same waiting objects.
      outlooks.set(audience, new Outlook(new Sight(sights.get(cell) as CellSight, known?.all)));
    }
    for (const [from, sight] of sights) {
      sight.reserve(this.scene.slotCount);
      for (const cell of from.around) sightsOn.set(cell, [...(sightsOn.get(cell) ?? []), sight]);
    }
  }

  isSeen({ cell }: Entity): boolean {
    return this.sightsOn.has(cell);
  }

  /** Call it once the backlog has this tick's changes and turns. */
  finish(viewers: Iterable<Viewer>, bytesPerSecond: number): void {
    const { backlog, nearest } = this;
    nearest.reset(this.scene.slotCount);
    for (const waiting of backlog.bySlot) if (waiting) this.rank(waiting.object);
    // An audience's members may differ on a restricted object that has never changed.
    for (const { object } of viewers) if (!backlog.bySlot[object.slot] && !object.restriction) this.rank(object);
    nearest.sort();
    for (const sight of this.sights.values()) sight.isEverything = sight.count === nearest.count;
    for (const [audience, outlook] of this.outlooks) {
      outlook.takeTurns(backlog.turns);
      outlook.catchesUp = audience?.meter?.load === "calm" && this.waitsAtMost(outlook.sight, bytesPerSecond);
    }
  }

  private rank(object: Entity): void {
    const sights = this.sightsOn.get(object.cell);
    if (!sights) return;
    this.nearest.add(object);
    if (object.restriction) return;
    for (const sight of sights) {
      sight.add(object.slot);
      sight.count++;
    }
  }

  private waitsAtMost(sight: Sight, mostBytes: number): boolean {
    let bytes = 0;
    for (const waiting of this.backlog.bySlot) {
      if (waiting && sight.has(waiting.object.slot)) bytes += this.backlog.bytesOf(waiting);
      if (bytes > mostBytes) return false;
    }
    return true;
  }
}
