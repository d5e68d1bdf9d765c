import type { Point, Pose } from "../game/game.js";
import type { Entity } from "./entity.js";
import type { Cell, Grid } from "./grid.js";
import type { PositionHistory } from "./position-history.js";
import { SpatialIndex } from "./spatial-index.js";

/** States are short, and a loop beats a call into Node's native code. */
function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

/** A room's objects, where they are, and which have changed since the last tick. */
export class Scene {
  readonly objects = new Map<bigint, Entity>();
  dirty: Entity[] = [];
  /** Every slot in use is below this. */
  slotCount = 0;
  /** Set only in a room whose game has asked for it. */
  history: PositionHistory | undefined;
  /** Cells that an object has left, which may now be empty. */
  private vacated: Cell<Entity>[] = [];
  private readonly freeSlots: number[] = [];
  /** Built by the first `near`, so that a room which never searches does not pay to keep it up. */
  private index: SpatialIndex<Entity> | undefined;

  constructor(
    readonly grid: Grid<Entity>,
    private readonly onChange: () => void,
  ) {}

  add(object: Entity, position: Pose): void {
    object.slot = this.freeSlots.pop() ?? this.slotCount++;
    this.objects.set(object.id, object);
    this.move(object, position);
  }

  move(object: Entity, position: Pose): void {
    object.place(position);
    this.moveToCell(object, this.grid.cellFor(object, object.cell));
    this.index?.update(object);
  }

  remove(object: Entity): void {
    this.objects.delete(object.id);
    this.moveToCell(object, undefined);
    this.index?.remove(object);
  }

  /** Takes back a `remove` of this same tick. The object keeps its slot, so clients hear nothing. */
  restore(object: Entity): void {
    this.objects.set(object.id, object);
    this.move(object, object.position);
  }

  setState(object: Entity, stateBytes: Uint8Array): void {
    if (sameBytes(stateBytes, object.stateBytes)) return;
    object.stateBytes = stateBytes;
    object.spawnPrefix = undefined;
    if (object.cell) this.touch(object);
  }

  private touch(object: Entity): void {
    if (object.dirty) return;
    object.dirty = true;
    object.spawnBytes = undefined;
    this.dirty.push(object);
    this.onChange();
  }

  near(point: Point, radiusCm: number): Entity[] {
    this.index ??= new SpatialIndex(this.objects.values());
    return this.index.near(point, radiusCm);
  }

  /** Call it when a tick has been sent. Slots and cells are freed only now, so that neither means two things in one tick. */
  markSent(timeMs: number): void {
    this.history?.record(timeMs, this.dirty);
    for (const object of this.dirty) {
      object.markSent();
      if (!object.cell) this.freeSlots.push(object.slot);
    }
    this.dirty = [];
    if (this.vacated.length === 0) return;
    for (const cell of new Set(this.vacated)) {
      if (cell.objects.size === 0) this.grid.remove(cell);
    }
    this.vacated = [];
  }

  private moveToCell(object: Entity, cell: Cell<Entity> | undefined): void {
    this.touch(object);
    if (cell === object.cell) return;
    if (object.cell) {
      object.cell.objects.delete(object);
      this.vacated.push(object.cell);
    }
    cell?.objects.add(object);
    object.cell = cell;
  }
}
