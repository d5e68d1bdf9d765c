import type { Receipt } from "../persistence/command-storage.js";
import type { DocumentKey, DocumentWrite, SavedPlace } from "../persistence/storage.js";

/** A `DocumentWrite` as a list, which costs the game thread less to send. */
export type PackedWrite = readonly [
  kind: DocumentKey["kind"],
  key: string,
  fence: number,
  base: number | undefined,
  revision: number,
  place: string | null,
  changes?: ReadonlyMap<string, string | undefined> | undefined,
  receipts?: readonly Receipt[],
  forgets?: true | undefined,
];

export function packWrite(write: DocumentWrite): PackedWrite {
  const { kind, key, fence, base, revision, place, changes, receipts, forgets } = write;
  const where = packPlace(place);
  if (receipts.length > 0 || forgets) return [kind, key, fence, base, revision, where, changes, receipts, forgets];
  return [kind, key, fence, base, revision, where, changes.size > 0 ? changes : undefined];
}

/** Short, since a place is most of what a walking player's save writes. */
export function packPlace(place: SavedPlace | undefined): string | null {
  if (!place) return null;
  const { x, y, z, yaw, animation } = place.position;
  return JSON.stringify([place.level, x, y, z, yaw, animation]);
}

export function unpackPlace(text: string | null): SavedPlace | undefined {
  const place = text ? JSON.parse(text) : undefined;
  // Schema 1 wrote the place as it is.
  if (!Array.isArray(place)) return place;
  const [level, x, y, z, yaw, animation] = place;
  return { level, position: { x, y, z, yaw, animation } };
}
