import type { Pose } from "../game/game.js";
import type { Audience } from "./audience.js";
import { Backlog, poseAt } from "./backlog.js";
import type { Difference } from "./difference.js";
import type { Entity } from "./entity.js";
import { FarRows } from "./far-rows.js";
import type { Cell } from "./grid.js";
import { Nearest } from "./nearest.js";
import { PacedView, Sight } from "./paced-view.js";
import { Picks } from "./picks.js";
import type { Scene } from "./scene.js";
import type { ViewBudget } from "./spending.js";
import type { Viewer } from "./viewer.js";

/**
 * Chooses the changes for the clients whose views are over the budget. Each gets its nearest objects in every tick,
 * and the rest when they have a turn. A room has a pacer only while it has such a client.
 *
 * A move is a difference from what the client has, and clients who walk apart soon have different versions of their
 * neighbours. So they cannot share a frame. They share its rows.
 */
export class Pacer {
  readonly views = new Map<Viewer, PacedView>();
  private readonly viewsBySlot: (PacedView | undefined)[] = [];
  private readonly backlog = new Backlog();
  private readonly picks = new Picks(this.backlog);
  /** What is ranked in this tick: the waiting objects, and the viewers. */
  private readonly nearest = new Nearest();
  /** This tick's, by audience. */
  private readonly farRows = new Map<Audience | undefined, FarRows>();
  private readonly farRowsPool: FarRows[] = [];

  constructor(
    private readonly scene: Scene,
    private readonly budget: ViewBudget,
  ) {}

  get hasWork(): boolean {
    return this.backlog.waitingCount > 0;
  }

  isWaiting(object: Entity): boolean {
    return this.backlog.waiting[object.slot]?.object === object;
  }

  /** The client must have all that was sent up to the last tick. */
  add(viewer: Viewer): void {
    if (this.views.has(viewer)) return;
    const view = new PacedView(viewer, this.budget);
    this.backlog.latest.forEach((version, slot) => void (version > 0 && view.held.set(slot, version)));
    this.backlog.delivered.fill(1);
    this.views.set(viewer, view);
    this.viewsBySlot[viewer.object.slot] = view;
  }

  remove(viewer: Viewer): void {
    if (this.views.delete(viewer)) this.viewsBySlot[viewer.object.slot] = undefined;
  }

  /** Calls `send` for each client, which must call `changesFor`. */
  flush(send: (view: PacedView) => void): void {
    this.prepare();
    for (const view of this.views.values()) send(view);
    for (const slot of this.backlog.turns) this.backlog.remove(slot);
  }

  /** The client's moves and states, as fields of a tick. Valid until the next call. */
  changesFor(view: PacedView, { spawned, despawned }: Difference): Uint8Array {
    const { backlog, nearest, picks, scene } = this;
    const { held, spending, viewer } = view;
    for (const { slot } of despawned) held.set(slot, 0);
    for (const { slot } of spawned) {
      held.set(slot, backlog.latest[slot] as number);
      backlog.delivered[slot] = 1;
    }
    picks.begin(held);
    view.hasCaughtUp = viewer.audience?.meter?.load === "calm" && this.canCatchUp(view);
    picks.addAll(nearest.found, view.hasCaughtUp ? nearest.within(view, Number.POSITIVE_INFINITY) : nearest.to(view));
    if (viewer.object.focus) this.addFocus(view, viewer.object.focus);
    const far = this.farRowsFor(view);
    picks.end(held, far);
    scene.history?.notePaced(viewer.object, picks.keep(), backlog.waiting);
    const changes = picks.encode();
    spending.charge(changes.length, far.turnBytes, backlog.turnBytes);
    if (view.hasCaughtUp) this.remove(viewer);
    return changes;
  }

  /** The object as the client has it, if the client is behind on it. */
  poseFor(viewer: Viewer, object: Entity): Pose | undefined {
    const { slot } = object;
    const waiting = this.backlog.waiting[slot];
    const version = this.views.get(viewer)?.held.get(slot);
    if (waiting?.object !== object || version === undefined || !viewer.has(object)) return undefined;
    return version === this.backlog.latest[slot] ? undefined : poseAt(waiting, version);
  }

  private prepare(): void {
    const { backlog, scene } = this;
    const { slotCount } = scene;
    backlog.reserve(slotCount);
    this.picks.reserve(slotCount);
    this.farRows.clear();
    const sights = new Map<Cell<Entity>, Sight>();
    let allowedBytes = Number.POSITIVE_INFINITY;
    for (const view of this.views.values()) {
      view.locate();
      allowedBytes = Math.min(allowedBytes, view.spending.allowedTurnBytes);
      const cell = view.viewer.object.cell as Cell<Entity>;
      view.sight = sights.get(cell) ?? new Sight();
      sights.set(cell, view.sight);
    }
    const seenBy = new Map<Cell<Entity> | undefined, Sight[]>();
    for (const [from, sight] of sights) {
      sight.reserve(slotCount);
      for (const cell of from.around) seenBy.set(cell, [...(seenBy.get(cell) ?? []), sight]);
    }
    for (const object of scene.dirty) {
      // One that has left every sight is spawned afresh if it comes back.
      if (!seenBy.has(object.cell)) backlog.remove(object.slot);
      else if (object.sentCell && object.hasChanged) backlog.add(object);
    }
    backlog.giveTurns(allowedBytes, slotCount, this.budget.tickMs);
    this.rank(seenBy);
    for (const sight of sights.values()) sight.isEverything = sight.count === this.nearest.count;
  }

  /** `seenBy` has, for each cell that is in sight, the sights that take it in. */
  private rank(seenBy: ReadonlyMap<Cell<Entity> | undefined, Sight[]>): void {
    const { backlog, nearest, viewsBySlot } = this;
    const { slotCount } = this.scene;
    nearest.reset(slotCount);
    for (let slot = 0; slot < slotCount; slot++) {
      const object = backlog.waiting[slot]?.object ?? viewsBySlot[slot]?.viewer.object;
      const sights = object && seenBy.get(object.cell);
      if (!sights) continue;
      nearest.add(object);
      if (object.restriction) continue;
      for (const sight of sights) {
        sight.add(slot);
        sight.count++;
      }
    }
    nearest.sort();
  }

  /** Once its view is under the budget again, a client gets all that it lacks, if a second's budget pays for that. */
  private canCatchUp(view: PacedView): boolean {
    const { nearest, picks } = this;
    let bytes = 0;
    for (const slot of nearest.found.subarray(0, nearest.within(view, Number.POSITIVE_INFINITY))) {
      bytes += picks.sizeOf(slot);
      if (bytes > this.budget.viewBytesPerSecond) return false;
    }
    return true;
  }

  private addFocus(view: PacedView, focus: ReadonlySet<bigint>): void {
    for (const id of focus) {
      const object = this.scene.objects.get(id);
      if (object && view.sees(object.slot)) this.picks.add(object.slot);
    }
  }

  /** An audience's members see the same waiting objects. */
  private farRowsFor(view: PacedView): FarRows {
    const { backlog, farRows, farRowsPool } = this;
    const { audience } = view.viewer;
    let rows = farRows.get(audience);
    if (rows) return rows;
    rows = farRowsPool[farRows.size] ??= new FarRows();
    farRows.set(audience, rows);
    const slots = backlog.turns.filter((slot) => view.sees(slot));
    return rows.encode(backlog, slots);
  }
}
