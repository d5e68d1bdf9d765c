import type { Point } from "../game/game.js";
import type { Entity } from "./entity.js";
import { inSight } from "./grid.js";
import { type Disc, ranked } from "./nearest.js";
import type { Viewer } from "./viewer.js";

/** Where a broadcast comes from, if it is not for the whole channel. */
export interface Source {
  readonly cell: Point;
  /** If this is restricted, only the `recipients` get the broadcast. */
  readonly object: Entity | undefined;
  /** Set for a cosmetic broadcast, which only those get who have its source at the full rate. */
  readonly cosmeticAt: Point | undefined;
}

const NO_POINTS = new Float64Array(0);

interface Broadcast {
  readonly packet: Uint8Array;
  readonly source: Source | undefined;
  recipients: Set<Viewer> | undefined;
}

/** One tick's packets besides the tick itself. Each client gets its share in the order that they were sent. */
export class Outbox {
  private broadcasts: Broadcast[] = [];
  /** The x and y of each broadcast, or NaN if it is not cosmetic. Every circle scans them all. */
  private cosmeticPoints = NO_POINTS;
  /** The objects that those come from, by ID. */
  private cosmeticSources: Map<bigint, Entity> | undefined;

  get broadcastCount(): number {
    return this.broadcasts.length;
  }

  broadcast(packet: Uint8Array, source: Source | undefined): void {
    this.broadcasts.push({ packet, source, recipients: undefined });
  }

  /** Chooses who gets each broadcast from a restricted object. */
  address(recipientsOf: (object: Entity, source: Point) => Set<Viewer>): void {
    for (const broadcast of this.broadcasts) {
      const { source } = broadcast;
      if (source?.object?.restriction) broadcast.recipients = recipientsOf(source.object, source.cell);
    }
  }

  /** Call it before giving a `circle`. An object is ranked where it is now, so its broadcasts come from there. */
  locateCosmetics(): void {
    const points: number[] = [];
    this.cosmeticSources = new Map();
    for (const { source } of this.broadcasts) {
      const { cosmeticAt, object } = source ?? {};
      if (cosmeticAt && object) {
        points.push(ranked(object.x, object), ranked(object.y, object));
        this.cosmeticSources.set(object.id, object);
      } else points.push(cosmeticAt?.x ?? Number.NaN, cosmeticAt?.y ?? Number.NaN);
    }
    this.cosmeticPoints = new Float64Array(points);
  }

  /** Those of the objects in a focus that have a cosmetic broadcast. Undefined if none has. */
  cosmeticSourcesIn(focus: Entity["focus"]): Entity[] | undefined {
    let sources: Entity[] | undefined;
    for (const id of focus ?? []) {
      const source = this.cosmeticSources?.get(id);
      if (source) sources = [...(sources ?? []), source];
    }
    return sources;
  }

  send(viewer: Viewer, packet: Uint8Array): void {
    viewer.privatePackets ??= [];
    viewer.privatePackets.push({ packet, after: this.broadcasts.length });
  }

  /** What everyone in a cell is due, or those of them who get only a circle at the full rate. */
  forCell(cell: Point, circle?: Disc): Uint8Array[] {
    return this.collect([], cell, 0, this.broadcasts.length, undefined, circle);
  }

  /** What one client is due, its private packets among the broadcasts. */
  takeFor(viewer: Viewer, cell: Point, circle?: Disc): Uint8Array[] {
    const packets: Uint8Array[] = [];
    let next = viewer.firstBroadcast;
    for (const sent of viewer.privatePackets ?? []) {
      this.collect(packets, cell, next, sent.after, viewer, circle).push(sent.packet);
      next = sent.after;
    }
    viewer.privatePackets = undefined;
    viewer.firstBroadcast = 0;
    return this.collect(packets, cell, next, this.broadcasts.length, viewer, circle);
  }

  clear(): void {
    if (this.broadcasts.length > 0) this.broadcasts = [];
    this.cosmeticPoints = NO_POINTS;
    this.cosmeticSources = undefined;
  }

  private collect(
    packets: Uint8Array[],
    cell: Point,
    start: number,
    end: number,
    viewer?: Viewer,
    circle?: Disc,
  ): Uint8Array[] {
    const focused = circle && this.cosmeticSourcesIn(viewer?.object.focus);
    for (let index = start; index < end; index++) {
      if (circle) index = this.skipFarCosmetics(circle, focused, index, end);
      if (index === end) break;
      const { packet, source, recipients } = this.broadcasts[index] as Broadcast;
      if (source?.object?.restriction && !(viewer && recipients?.has(viewer))) continue;
      if (!source || inSight(source.cell, cell)) packets.push(packet);
    }
    return packets;
  }

  /** Returns the index of the first that is not a cosmetic broadcast from outside what the client has at the full rate. */
  private skipFarCosmetics(
    { x, y, nearSquared }: Disc,
    focused: Entity[] | undefined,
    start: number,
    end: number,
  ): number {
    const { cosmeticPoints: points } = this;
    for (let index = start; index < end; index++) {
      const dx = (points[2 * index] as number) - x;
      const dy = (points[2 * index + 1] as number) - y;
      if (!(dx * dx + dy * dy > nearSquared)) return index;
      if (focused?.includes(this.broadcasts[index]?.source?.object as Entity)) return index;
    }
    return end;
  }
}
