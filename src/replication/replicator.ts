import type { Point, Pose } from "../game/game.js";
import type { Connection, Publisher } from "../transport/connection.js";
import type { Audience, Meter } from "./audience.js";
import type { Circle } from "./circle.js";
import { type Difference, differenceBetween } from "./difference.js";
import type { Entity } from "./entity.js";
import { type Cell, inSight } from "./grid.js";
import { type ChannelAddress, ObjectFields } from "./object-fields.js";
import { Outbox, type Source } from "./outbox.js";
import type { PacedView, Recipients } from "./paced-view.js";
import { Pacer, type Update } from "./pacer.js";
import { RestrictedAudiences } from "./restricted-audiences.js";
import type { Scene } from "./scene.js";
import { bytesIn, type Changes } from "./scratch.js";
import type { ViewBudget } from "./spending.js";
import type { TickEncoder, TickParts } from "./tick-encoder.js";
import { Viewer } from "./viewer.js";
import { isShownTo, Visibility } from "./visibility.js";

const NOTHING: readonly Uint8Array[] = [];

/**
 * Gives each client one frame a tick. Clients in one cell share theirs, published once on its topic. A client that
 * needs anything else (a baseline, a new cell, a private packet) steps off the topic and gets a frame of its own. A
 * client whose view is over the budget leaves the topic, and shares a frame with its neighbours instead.
 */
export class Replicator {
  private readonly outbox = new Outbox();
  /** The viewers who need something that their audience does not, in this tick. */
  private readonly offTopic = new Set<Viewer>();
  private readonly viewers = new Set<Viewer>();
  private readonly fields: ObjectFields;
  /** Both of these are made when an object first gets a visibility rule. */
  private audiences: RestrictedAudiences | undefined;
  private visibility: Visibility | undefined;
  private pacer: Pacer | undefined;

  constructor(
    private readonly scene: Scene,
    address: ChannelAddress,
    private readonly budget: ViewBudget,
    private readonly encoder: TickEncoder,
    private readonly publisher: Publisher,
  ) {
    this.fields = new ObjectFields(address, scene.grid.hasViewRadius);
  }

  get hasWork(): boolean {
    return (
      this.scene.dirty.length > 0 ||
      this.offTopic.size > 0 ||
      this.outbox.broadcastCount > 0 ||
      !!this.visibility?.hasWork ||
      !!this.pacer?.hasWork
    );
  }

  /** The connection gets `joinedPacket` and a baseline at the end of this tick, and every frame after. */
  watch(object: Entity, connection: Connection, joinedPacket: Uint8Array): void {
    object.viewer = new Viewer(object, connection, [joinedPacket], this.outbox.broadcastCount);
    this.viewers.add(object.viewer);
    this.offTopic.add(object.viewer);
  }

  /** Returns the packets that the client was due so far this tick. */
  unwatch(object: Entity, timeMs: number): Uint8Array[] {
    const { viewer } = object;
    if (!viewer) return [];
    object.viewer = undefined;
    viewer.moveTo(undefined);
    const circle = this.pacer?.views.get(viewer)?.circle;
    this.pacer?.remove(viewer);
    if (circle) this.outbox.locateCosmetics();
    this.viewers.delete(viewer);
    this.offTopic.delete(viewer);
    // The end of the tick, which chooses who hears restricted objects, comes too late for this client.
    this.outbox.address((source) => new Set(isShownTo(source, object) ? [viewer] : []));
    const unsent = this.outbox.takeFor(viewer, object.cell as Cell<Entity>, circle);
    if (viewer.cell) return unsent;
    // It joined and left within one tick. A client accepts game packets only after `joined` and a baseline.
    const baseline = { changes: [], fields: [this.fields.describe(object)] };
    return [(this.encoder.frame(viewer.joinedPacket, timeMs, baseline, unsent) as Uint8Array).slice()];
  }

  send(object: Entity, bytes: Uint8Array): void {
    if (!object.viewer) return;
    this.outbox.send(object.viewer, bytes);
    this.offTopic.add(object.viewer);
  }

  /** Sends the client's private packets between ticks, unless the next frame has something else that must come first. */
  sendEarly({ viewer }: Entity): void {
    const { scene, outbox } = this;
    if (!viewer?.cell || !viewer.privatePackets) return;
    if (scene.dirty.length > 0 || outbox.broadcastCount > 0 || this.visibility?.hasWork) return;
    viewer.connection.send(Buffer.concat(outbox.takeFor(viewer, viewer.cell)));
    this.offTopic.delete(viewer);
  }

  broadcast(bytes: Uint8Array, source?: Source): void {
    this.outbox.broadcast(bytes, source);
  }

  setVisibility(object: Entity, rule: ((viewer: Entity) => boolean) | undefined): void {
    this.visibility ??= new Visibility(this.viewers, (viewer) => this.offTopic.add(viewer));
    this.audiences ??= new RestrictedAudiences(this.encoder, this.visibility.active);
    this.visibility.setRule(object, rule);
    // The pacer relies on an audience's members seeing the same waiting objects.
    if (rule && this.pacer?.isWaiting(object)) this.visibility.activate(object);
  }

  /** For every restricted object, unless one is named. */
  refreshVisibility(object?: Entity): void {
    this.visibility?.askAgain(object);
  }

  /** Where the client of `viewer` has the object, if it has yet to be sent the object's last changes. */
  heldPose(viewer: Entity | undefined, object: Entity): Pose | undefined {
    return viewer?.viewer && this.pacer?.poseFor(viewer.viewer, object);
  }

  flush(timeMs: number): void {
    if (!this.hasWork) return;
    if (this.visibility) {
      this.visibility.update(this.scene.dirty, this.offTopic);
      this.outbox.address((object, source) => this.recipientsOf(object, source));
    }
    const touched = this.encodeChanges();
    for (const viewer of this.offTopic) viewer.moveTo(this.audienceFor(viewer));
    for (const cell of this.scene.grid.cells.values())
      if (cell.members > 0) this.publish(cell, cell, undefined, timeMs);
    for (const audience of this.audiences?.all.values() ?? []) {
      if (audience.members > 0)
        this.publish(audience, audience.cell, this.audiences?.changesTo(audience.objects), timeMs);
    }
    if (this.offTopic.size > 0) this.sendOffTopic(timeMs);
    if (this.pacer) this.sendPaced(this.pacer, timeMs);
    for (const cell of touched) cell.forgetTick();
    this.outbox.clear();
    this.scene.markSent(timeMs);
    this.visibility?.markSent();
    this.audiences?.forgetTick();
  }

  /** If the audience's view is over the budget, its subscribers step off the topic instead. */
  private publish(audience: Audience, cell: Cell<Entity>, restricted: Changes | undefined, timeMs: number): void {
    const difference = differenceBetween(cell, cell);
    if (restricted) difference.changes.push(restricted);
    const meter = audience.meter as Meter;
    meter.add(bytesIn(difference.changes), timeMs, this.budget.viewBytesPerSecond);
    if (audience.subscribers === 0) return;
    if (meter.load === "over") {
      for (const { viewer } of cell.objects) if (viewer?.audience === audience) this.pace(viewer);
      return;
    }
    const frame = this.encoder.frame(NOTHING, timeMs, this.updateOf(difference), this.outbox.forCell(cell));
    if (frame) this.publisher.publish(audience.topic, frame);
  }

  private pace(viewer: Viewer): void {
    viewer.stopListening();
    this.pacer ??= new Pacer(this.scene, this.budget, this.encoder);
    this.pacer.add(viewer);
  }

  /** The rule is asked for an object that has gone, since nobody has it any more, and its last message still matters. */
  private recipientsOf(object: Entity, source: Point): Set<Viewer> {
    const recipients = new Set<Viewer>();
    for (const viewer of this.viewers) {
      if (!inSight(source, viewer.object.cell as Cell<Entity>)) continue;
      if (!(object.cell ? viewer.known?.all.has(object.slot) : isShownTo(object, viewer.object))) continue;
      recipients.add(viewer);
      this.offTopic.add(viewer);
    }
    return recipients;
  }

  private audienceFor({ object, known }: Viewer): Audience {
    const cell = object.cell as Cell<Entity>;
    return (known && this.audiences?.audienceFor(cell, known)) ?? cell;
  }

  private sendOffTopic(timeMs: number): void {
    for (const viewer of this.offTopic) {
      if (viewer.audience?.meter?.load === "over") this.pace(viewer);
      const paced = this.pacer?.views.get(viewer);
      if (paced) {
        paced.needsOwnFrame = true;
        continue;
      }
      const difference = this.differenceFor(viewer);
      const restricted = viewer.known && this.audiences?.changesTo(viewer.known.all, viewer.known.toggled);
      if (restricted) difference.changes.push(restricted);
      const frame = this.ownFrame(viewer, this.updateOf(difference), timeMs);
      if (frame) viewer.connection.send(frame);
      viewer.listen();
    }
    this.offTopic.clear();
  }

  private sendPaced(pacer: Pacer, timeMs: number): void {
    this.outbox.locateCosmetics();
    const circles = pacer.beginTick();
    const { position } = this.encoder;
    const updates = new Map<Cell<Entity>, Update>();
    for (const circle of circles) {
      const { cell } = circle;
      if (!updates.has(cell)) updates.set(cell, this.updateOf(differenceBetween(cell, cell)));
      // Using the same memory for each circle keeps it in the processor's cache.
      this.encoder.forgetAfter(position);
      this.sendToCircle(pacer, circle, updates.get(cell) as Update, timeMs);
    }
    for (const viewer of pacer.endTick()) viewer.listen();
    if (pacer.views.size === 0) this.pacer = undefined;
  }

  private sendToCircle(pacer: Pacer, circle: Circle, update: Update, timeMs: number): void {
    const packetsFor = this.outbox.forCircle(circle.cell, circle);
    const send = (views: Recipients): void => {
      const parts = pacer.partsFor(views, update);
      this.multicast(views, this.encoder.frame(NOTHING, timeMs, parts, packetsFor(views[0].object.focus)));
    };
    for (const views of circle.sharers) send(views);
    for (const view of circle.others) {
      if (view.needsOwnFrame) this.sendOwnPaced(pacer, view, timeMs);
      else send([view]);
    }
  }

  private sendOwnPaced(pacer: Pacer, view: PacedView, timeMs: number): void {
    const parts = pacer.partsFor([view], this.updateOf(this.differenceFor(view.viewer)));
    this.multicast([view], this.ownFrame(view.viewer, parts, timeMs, view.circle));
  }

  private multicast(views: Recipients, frame: Uint8Array | undefined): void {
    const connections = views.map(({ connection }) => connection);
    if (frame) this.publisher.multicast(connections, frame);
  }

  private updateOf(difference: Difference): Update {
    // Not a spread, which V8 makes slow when a property is added to it.
    const { spawned, despawned, changes } = difference;
    return { spawned, despawned, changes, fields: this.fields.of(difference) };
  }

  /** It has restricted objects' spawns and despawns, but not their changes. */
  private differenceFor({ object, cell, known }: Viewer): Difference {
    const difference = differenceBetween(cell, object.cell as Cell<Entity>);
    if (!known?.toggled.size) return difference;
    for (const each of known.toggled) (known.all.has(each.slot) ? difference.spawned : difference.despawned).push(each);
    return difference;
  }

  private ownFrame(viewer: Viewer, parts: TickParts, timeMs: number, circle?: Circle): Uint8Array | undefined {
    const packets = this.outbox.takeFor(viewer, viewer.object.cell as Cell<Entity>, circle);
    const frame = this.encoder.frame(viewer.joinedPacket, timeMs, parts, packets);
    viewer.markSent();
    return frame;
  }

  /** Files each changed object under its cells, and encodes each change once. Returns the cells. */
  private encodeChanges(): Cell<Entity>[] {
    const { encoder } = this;
    const touched: Cell<Entity>[] = [];
    encoder.beginTick();
    for (const object of this.scene.dirty) {
      const { sentCell: from, cell: to } = object;
      if (from && to) encoder.noteChange(object);
      if (object.restriction) {
        if (from && to) this.audiences?.noteChange(object);
        if (from !== to && object.viewer) this.offTopic.add(object.viewer);
        continue;
      }
      if (from === to) {
        to?.touch(touched).stayers.push(object.slot);
        continue;
      }
      from?.touch(touched).departures.push(object);
      to?.touch(touched).arrivals.push(object);
      if (from && to) object.changes = encoder.encodeChanges([object.slot]);
      if (object.viewer) this.offTopic.add(object.viewer);
    }
    for (const cell of touched) cell.changes = encoder.encodeChanges(cell.stayers);
    return touched;
  }
}
