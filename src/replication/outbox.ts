import type { Point } from "../game/game.js";
import { type Disc, ranked, squared } from "./disc.js";
import type { Entity } from "./entity.js";
import type { Focus } from "./focus.js";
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
  recipients: Set<Viewer> | undefined;
}

/** Which cosmetic broadcasts a paced client gets: those whose point is in the circle, or is NaN. */
interface FullRate {
  readonly circle: Disc;
  readonly points: readonly number[];
}

/** One tick's packets besides the tick itself. Each client gets its share in the order that they were sent. */
export class Outbox {
  private broadcasts: Broadcast[] = [];
  /** The x and y of each broadcast, or NaN if it is not cosmetic. Every circle scans them all. */
  private cosmeticPoints: number[] = [];
  /** The indexes of the cosmetic broadcasts, by the ID of their source. Made only if some client has a focus. */
  private cosmeticsById: Map<bigint, number[]> | undefined;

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
    this.cosmeticsById = undefined;
    for (const { source } of this.broadcasts) {
      const { cosmeticAt, object } = source ?? {};
      if (cosmeticAt && object) points.push(ranked(object.x, object), ranked(object.y, object));
      else points.push(cosmeticAt?.x ?? Number.NaN, cosmeticAt?.y ?? Number.NaN);
    }
    this.cosmeticPoints = points;
  }

  hasCosmeticsFrom(focus: Focus | undefined): boolean {
    if (focus) for (const id of focus.ids) if (this.cosmeticsFrom(id)) return true;
    return false;
  }

  send(viewer: Viewer, packet: Uint8Array): void {
    viewer.privatePackets ??= [];
    viewer.privatePackets.push({ packet, after: this.broadcasts.length });
  }

  /** What everyone in a cell is due, or those of them who get only a circle and a focus at the full rate. */
  forCell(cell: Point, circle?: Disc, focus?: Focus): Uint8Array[] {
    return this.collect([], cell, 0, this.broadcasts.length, undefined, circle && this.fullRate(circle, focus));
  }

  /** What one client is due, its private packets among the broadcasts. */
  takeFor(viewer: Viewer, cell: Point, circle?: Disc): Uint8Array[] {
    const packets: Uint8Array[] = [];
    const fullRate = circle && this.fullRate(circle, viewer.object.focus);
    let next = viewer.firstBroadcast;
    for (const sent of viewer.privatePackets ?? []) {
      this.collect(packets, cell, next, sent.after, viewer, fullRate).push(sent.packet);
      next = sent.after;
    }
    viewer.privatePackets = undefined;
    viewer.firstBroadcast = 0;
    return this.collect(packets, cell, next, this.broadcasts.length, viewer, fullRate);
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
    fullRate?: FullRate,
  ): Uint8Array[] {
    for (let index = start; index < end; index++) {
      if (fullRate) index = skipFarCosmetics(fullRate, index, end);
      if (index === end) break;
      const { packet, source, recipients } = this.broadcasts[index] as Broadcast;
      if (source?.object?.restriction && !(viewer && recipients?.has(viewer))) continue;
      if (!source || inSight(source.cell, cell)) packets.push(packet);
    }
    return packets;
  }

  private fullRate(circle: Disc, focus: Focus | undefined): FullRate {
    if (!this.hasCosmeticsFrom(focus)) return { circle, points: this.cosmeticPoints };
    const points = [...this.cosmeticPoints];
    for (const id of focus?.ids ?? []) for (const index of this.cosmeticsFrom(id) ?? []) points[2 * index] = Number.NaN;
    return { circle, points };
  }

  private cosmeticsFrom(id: bigint): number[] | undefined {
    this.cosmeticsById ??= cosmeticsById(this.broadcasts);
    return this.cosmeticsById.get(id);
  }
}

function cosmeticsById(broadcasts: readonly Broadcast[]): Map<bigint, number[]> {
  const byId = new Map<bigint, number[]>();
  for (const [index, { source }] of broadcasts.entries()) {
    if (!source?.cosmeticAt || !source.object) continue;
    const indexes = byId.get(source.object.id) ?? [];
    indexes.push(index);
    byId.set(source.object.id, indexes);
  }
  return byId;
}

/** Returns the index of the first broadcast from `start` on that is not a far cosmetic one. */
function skipFarCosmetics({ circle: { x, y, nearSquared }, points }: FullRate, start: number, end: number): number {
  for (let index = start; index < end; index++) {
    const dx = (points[2 * index] as number) - x;
    const dy = (points[2 * index + 1] as number) - y;
    if (!(squared(dx, dy) > nearSquared)) return index;
  }
  return end;
}
