import { Document } from "./document.js";
import type { EncodingPass, SaveGroup } from "./save-group.js";

/** A pass must cost less than this share of the one before it, or the next is the last. */
const SHORTER_PASS = 0.8;

const UNLIMITED = Number.POSITIVE_INFINITY;

/** A stretch of saving between two pauses. */
export interface Turn {
  objectsLeft: number;
}

export function documentsOf({ members }: SaveGroup): Document[] {
  return [...members].filter((member) => member instanceof Document);
}

/**
 * Encodes the group's documents, and returns true if they are all up to date. A large group takes several turns, and
 * then another pass for what has changed meanwhile. The last pass is in one turn, so that the save is of one moment.
 */
export function encodeGroup(group: SaveGroup, nowMs: number, turn: Turn = { objectsLeft: UNLIMITED }): boolean {
  const pass: EncodingPass = group.encoding ?? { done: new Set(), objects: 0, lastObjects: UNLIMITED };
  const isInOneTurn = pass.done.size === 0;
  // Once passes have stopped getting shorter, only a longer turn can finish.
  const isLast = isInOneTurn && pass.lastObjects === 0;
  group.encoding = pass;
  for (const document of documentsOf(group)) {
    if (pass.done.has(document)) continue;
    if (turn.objectsLeft <= 0 && !isLast) return false;
    const objects = document.encode(group.dueMs <= nowMs);
    turn.objectsLeft -= objects;
    pass.objects += objects;
    pass.done.add(document);
  }
  const lastObjects = pass.objects < pass.lastObjects * SHORTER_PASS ? pass.objects : 0;
  group.encoding = isInOneTurn ? undefined : { done: new Set(), objects: 0, lastObjects };
  return isInOneTurn || encodeGroup(group, nowMs, turn);
}
