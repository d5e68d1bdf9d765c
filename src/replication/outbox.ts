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

  send(viewer: Viewer, packet: Uint8Array): void {
    viewer.privatePackets ??= [];
    viewer.privatePackets.push({ packet, after: this.broadcasts.length });
  }

  /** What everyone in a cell is due. */
  forCell(cell: Point, fullRate?: FullRate): Uint8Array[] {
    return this.collect([], cell, 0, this.broadcasts.length, undefined, fullRate);
  }

  /** What a circle's members are due, by their focus. Most focuses add nothing, and those get the same list. */
  forCircle(cell: Point, circle: Disc): (focus: Focus | undefined) => Uint8Array[] {
    let usual: Uint8Array[] | undefined;
    return (focus) => {
      const points = this.pointsFor(focus);
      if (points !== this.cosmeticPoints) return this.forCell(cell, { circle, points });
      usual ??= this.forCell(cell, { circle, points });
      return usual;
    };
  }

  /** What one client is due, its private packets among the broadcasts. */
  takeFor(viewer: Viewer, cell: Point, circle?: Disc): Uint8Array[] {
    const packets: Uint8Array[] = [];
    const fullRate = circle && { circle, points: this.pointsFor(viewer.object.focus) };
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

  /** A copy of `cosmeticPoints` in which the focused objects' broadcasts are NaN, or the original if they have none. */
  private pointsFor(focus: Focus | undefined): readonly number[] {
    if (!focus) return this.cosmeticPoints;
    this.cosmeticsById ??= cosmeticsById(this.broadcasts);
    let points: number[] | undefined;
    for (const id of focus.ids) {
      const indexes = this.cosmeticsById.get(id);
      if (!indexes) continue;
      points ??= [...this.cosmeticPoints];
      for (const index of indexes) points[2 * index] = Number.NaN;
    }
    return points ?? this.cosmeticPoints;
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
