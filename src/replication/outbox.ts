import type { Point } from "../game/game.js";
import { type Disc, ranked, squared } from "./disc.js";
import type { Entity } from "./entity.js";
import { inSight } from "./grid.js";
import type { Viewer } from "./viewer.js";

/** Where a broadcast comes from, if it is not for the whole channel. */
export interface Source {
  readonly cell: Point;
  /** If this is restricted, only the `recipients` get the broadcast. */
  readonly object: Entity | undefined;
  /** Set for a cosmetic broadcast, which only those get who have its source at the full rate. */
  readonly cosmeticAt: Point | undefined;
}

interface Broadcast {
  readonly packet: Uint8Array;
  readonly source: Source | undefined;
  /** Set by `address` if it is from a restricted object. */
  recipients: Set<Viewer> | undefined;
}

/** One tick's packets besides the tick itself. Each client gets its share in the order that they were sent. */
export class Outbox {
  private broadcasts: Broadcast[] = [];
  /** The x and y of each broadcast, or NaN if it is not cosmetic. Every circle scans them all. */
  private cosmeticPoints: number[] = [];
  /** The IDs of the objects that those come from. Made only if some client has a focus. */
  private cosmeticIds: Set<bigint | undefined> | undefined;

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
    this.cosmeticIds = undefined;
    for (const { source } of this.broadcasts) {
      const { cosmeticAt, object } = source ?? {};
      if (cosmeticAt && object) points.push(ranked(object.x, object), ranked(object.y, object));
      else points.push(cosmeticAt?.x ?? Number.NaN, cosmeticAt?.y ?? Number.NaN);
    }
    this.cosmeticPoints = points;
  }

  hasCosmeticsFrom(focus: Entity["focus"]): boolean {
    if (!focus) return false;
    this.cosmeticIds ??= new Set(this.broadcasts.map(({ source }) => source?.cosmeticAt && source.object?.id));
    for (const id of focus) if (this.cosmeticIds.has(id)) return true;
    return false;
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
  }

  private collect(
    packets: Uint8Array[],
    cell: Point,
    start: number,
    end: number,
    viewer?: Viewer,
    circle?: Disc,
  ): Uint8Array[] {
    const focus = viewer?.object.focus;
    for (let index = start; index < end; index++) {
      if (circle) index = this.skipFarCosmetics(circle, focus, index, end);
      if (index === end) break;
      const { packet, source, recipients } = this.broadcasts[index] as Broadcast;
      if (recipients && !(viewer && recipients.has(viewer))) continue;
      if (!source || inSight(source.cell, cell)) packets.push(packet);
    }
    return packets;
  }

  /** Returns the index of the first that is not a cosmetic broadcast from outside what the client has at the full rate. */
  private skipFarCosmetics({ x, y, nearSquared }: Disc, focus: Entity["focus"], start: number, end: number): number {
    const { cosmeticPoints: points } = this;
    for (let index = start; index < end; index++) {
      const dx = (points[2 * index] as number) - x;
      const dy = (points[2 * index + 1] as number) - y;
      if (!(squared(dx, dy) > nearSquared)) return index;
      if (focus?.has(this.broadcasts[index]?.source?.object?.id as bigint)) return index;
    }
    return end;
  }
}
