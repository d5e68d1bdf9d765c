import type { Pose } from "../game/game.js";
import { Backlog, type Waiting } from "./backlog.js";
import type { Circle } from "./circle.js";
import { Circles } from "./circles.js";
import type { Difference } from "./difference.js";
import { isInside } from "./disc.js";
import type { Entity } from "./entity.js";
import { HeldVersions } from "./held-versions.js";
import { PacedView, type Recipients } from "./paced-view.js";
import { Picker } from "./picker.js";
import { Picks } from "./picks.js";
import type { Scene } from "./scene.js";
import { bytesIn, type Changes, rowsIn } from "./scratch.js";
import { Allowance, type ViewBudget } from "./spending.js";
import { Survey } from "./survey.js";
import type { TickEncoder, TickParts } from "./tick-encoder.js";
import type { Viewer } from "./viewer.js";

/** A difference, with its spawns and despawns as fields of a tick. */
export interface Update extends Difference {
  readonly fields: readonly Uint8Array[];
}

/**
 * Chooses the changes for the clients whose views are over the budget. Each gets the objects in its circle in every
 * tick, and the rest when they have a turn. A room has a pacer only while it has such a client.
 */
export class Pacer {
  readonly views = new Map<Viewer, PacedView>();
  private readonly backlog = new Backlog();
  private readonly picker: Picker;
  private readonly survey: Survey;
  private readonly circles: Circles;
  private readonly allowance: Allowance;
  /** A copy of the backlog for the room's history, if it has one. */
  private waitedInTick: readonly (Waiting | undefined)[] = [];

  constructor(
    private readonly scene: Scene,
    private readonly budget: ViewBudget,
    encoder: TickEncoder,
  ) {
    this.allowance = new Allowance(budget);
    this.survey = new Survey(scene, this.backlog);
    this.picker = new Picker(this.backlog, this.survey.nearest, encoder);
    this.circles = new Circles(this.survey);
  }

  get hasWork(): boolean {
    return this.backlog.waitingCount > 0;
  }

  isWaiting(object: Entity): boolean {
    return !!this.backlog.of(object);
  }

  /** The client must have all that was sent up to the last tick. */
  add(viewer: Viewer): void {
    if (this.views.has(viewer)) return;
    const view = new PacedView(viewer);
    this.views.set(viewer, view);
    this.allowance.open(view.slot);
    this.heldBy(view);
  }

  remove(viewer: Viewer): void {
    const view = this.views.get(viewer);
    if (view) this.circles.leave(view);
    this.views.delete(viewer);
  }

  /** Call `partsFor` once for each group of a circle's sharers and for each of its others, and then `endTick`. */
  beginTick(): Iterable<Circle> {
    const { backlog, survey, circles, scene, views, budget, allowance } = this;
    survey.lookFrom(views.keys());
    backlog.reserve(scene.slotCount);
    for (const object of scene.dirty) {
      // One that has left every sight is spawned afresh if it comes back.
      if (!survey.isSeen(object)) backlog.remove(object);
      else if (object.sentCell && object.hasChanged) backlog.add(object);
    }
    backlog.giveTurns(allowance.turnBytes, budget.tickMs);
    if (scene.history) this.waitedInTick = [...backlog.bySlot];
    survey.finish(views.keys(), budget.viewBytesPerSecond);
    // Now, since what is encoded for one circle is forgotten before the next.
    for (const { far, origin } of survey.outlooks.values()) this.picker.encodeAbsolute(far, origin);
    circles.resize(allowance.nearShare, views.size);
    circles.update(views.values(), scene.slotCount);
    allowance.reset();
    return circles.all;
  }

  /** The tick for some clients that need the same one. */
  partsFor(views: Recipients, update: Update): TickParts {
    const first = views[0];
    const { outlook } = first.circle as Circle;
    const picks = [outlook.far, this.nearFor(first, update)];
    if (first.object.focus) picks.push(withoutSpawns(this.focusFor(first), update));
    const keepsVersions = this.heldBy(first) !== undefined;
    if (keepsVersions) for (const view of views) this.noteDifference(view, update);

    const changes: Changes[] = [];
    let farBytes = 0;
    for (const each of picks) {
      if (first.readsAbsoluteRows) this.picker.addAbsolute(changes, each, outlook.origin);
      else this.picker.addDifferences(changes, each, first.held as HeldVersions);
      if (each === outlook.far) farBytes = bytesIn(changes);
    }
    const absoluteRows = first.readsAbsoluteRows ? rowsIn(changes) : 0;
    for (const each of picks) this.picker.addSteps(changes, each);
    this.allowance.charge(views, bytesIn(changes), farBytes, this.backlog.turnBytes);
    if (keepsVersions) for (const view of views) this.notePicks(view, picks, outlook.far);
    const absolute = absoluteRows > 0 ? { rows: absoluteRows, originField: outlook.originField } : undefined;
    return { changes, fields: update.fields, absolute };
  }

  /** Returns the clients that have caught up, and can share their audience's frame again. */
  endTick(): Viewer[] {
    const caughtUp: Viewer[] = [];
    this.backlog.endTick();
    this.picker.forgetTick();
    for (const circle of this.circles.all) {
      if (circle.outlook.catchesUp)
        for (const { viewer } of [...circle.sharers.flat(), ...circle.others]) caughtUp.push(viewer);
      circle.endTick();
    }
    for (const viewer of caughtUp) this.remove(viewer);
    return caughtUp;
  }

  /** The object as the client has it, if the client is behind on it. */
  poseFor(viewer: Viewer, object: Entity): Pose | undefined {
    return this.isWaiting(object) && viewer.has(object) ? this.views.get(viewer)?.held?.of(object.slot) : undefined;
  }

  private nearFor(view: PacedView, difference: Difference): Picks {
    const circle = view.circle as Circle;
    const { isSettled } = view;
    if (isSettled && circle.picks) return circle.picks;
    const picks = withoutSpawns(this.picker.inCircle(circle.slots, view.lastDisc), difference);
    if (isSettled) circle.picks = picks;
    return picks;
  }

  private focusFor({ circle, object: { focus }, lastFocus }: PacedView): Picks {
    const exact: number[] = [];
    const uncertain: number[] = [];
    for (const id of focus?.ids ?? []) {
      const object = this.scene.objects.get(id);
      if (!object || !circle?.sight.has(object.slot) || isInside(circle, object)) continue;
      (lastFocus === focus || lastFocus?.ids.has(id) ? exact : uncertain).push(object.slot);
    }
    return this.picker.among(exact, uncertain);
  }

  /** If a history starts after the client was paced, what it has of far objects is not known until their next turns. */
  private heldBy(view: PacedView): HeldVersions | undefined {
    if (!view.held && (this.scene.history || !view.readsAbsoluteRows)) {
      view.held = new HeldVersions(this.backlog);
      view.held.advance(slotsOf(this.backlog.objects().filter((object) => view.viewer.has(object))));
    }
    view.held?.reserve();
    return view.held;
  }

  private noteDifference(view: PacedView, { spawned, despawned }: Difference): void {
    const held = this.heldBy(view) as HeldVersions;
    if (despawned.length > 0) held.forget(slotsOf(despawned));
    if (spawned.length > 0) held.advance(slotsOf(spawned));
  }

  private notePicks({ held, object }: PacedView, picks: readonly Picks[], far: Picks): void {
    if (!held) return;
    this.scene.history?.notePaced(object, held.keep(picks, this.waitedInTick));
    for (const each of picks) {
      held.advance(each.stepped);
      if (each === far) held.forget(each.uncertain);
      else held.advance(each.uncertain);
    }
  }
}

function slotsOf(objects: readonly Entity[]): number[] {
  return objects.map(({ slot }) => slot);
}

/** A spawn is already up to date. */
function withoutSpawns(picks: Picks, { spawned }: Difference): Picks {
  if (spawned.length === 0) return picks;
  const slots = new Set(slotsOf(spawned));
  const had = (slot: number): boolean => !slots.has(slot);
  return new Picks(picks.stepped.filter(had), picks.uncertain.filter(had));
}
