import type { Pose } from "../game/game.js";
import { ChangeTable } from "./change-table.js";
import type { Entity } from "./entity.js";
import { grown } from "./grown.js";

/** However small the budget, the far turns go round in this time. So no change waits for a minute. */
const LONGEST_LAP_MS = 50_000;

/** A guess, which `Allowance` corrects by what the turns really come to. */
const ROW_BYTES = 9;

/** Replaced states may take this much, besides as much as the present ones. So dropping them is seldom needed. */
const SPARE_STATE_BYTES = 64 * 1024;

// When an object last changed. It is 0 if the object does not wait, or has its far turn, which brings everyone up to date.
const CHANGED_BEFORE = 1;
export const CHANGED_NOW = 2;

export interface Version extends Pose {
  /** How many times the state had changed since the object's last far turn. */
  readonly stateChanges: number;
}

/** An object that has changed since it was last sent to everyone. */
export class Waiting {
  hasMoved = false;
  stateChanges = 0;
  /** The versions before the latest that clients may have. The first is the one from its last far turn. */
  readonly versions: Version[] = [];

  constructor(readonly object: Entity) {}
}

/** The changes that clients over their budget have yet to get. Far turns go round the slots, and each sends one object to everyone. */
export class Backlog {
  waitingCount = 0;
  readonly bySlot: (Waiting | undefined)[] = [];
  /** Each waiting object as it is now, with a row if it has moved and its state if that has changed. */
  readonly latest = new ChangeTable();
  // By slot. Flat arrays stay in the processor's cache.
  lastChanges = new Uint8Array(0);
  versionCounts = new Uint16Array(0);
  /** 1 if some client may have the latest version. If none has, the next change replaces it. */
  isLatestHeld = new Uint8Array(0);

  /** Those that have their far turn in this tick. */
  turns: Entity[] = [];
  turnBytes = 0;
  private lastTurn = -1;
  /** What a large turn has overdrawn is taken from the next ticks. */
  private overdrawnBytes = 0;
  /** How many slots the turns must pass to keep to the longest lap. */
  private overdueSlots = 0;
  private mostStateBytes = SPARE_STATE_BYTES;

  reserve(slots: number): void {
    // An array with a long gap would turn into a slow dictionary.
    while (this.bySlot.length < slots) this.bySlot.push(undefined);
    if (slots <= this.versionCounts.length) return;
    this.versionCounts = grown(this.versionCounts, new Uint16Array(Math.ceil(1.5 * slots)));
    this.isLatestHeld = grown(this.isLatestHeld, new Uint8Array(this.versionCounts.length));
    this.lastChanges = grown(this.lastChanges, new Uint8Array(this.versionCounts.length));
  }

  objects(): Entity[] {
    return this.bySlot.flatMap((waiting) => waiting?.object ?? []);
  }

  of(object: Entity): Waiting | undefined {
    const waiting = this.bySlot[object.slot];
    return waiting?.object === object ? waiting : undefined;
  }

  /** About what it takes to send. */
  bytesOf({ hasMoved, object }: Waiting): number {
    return (hasMoved ? ROW_BYTES : 0) + this.latest.stateBytesOf(object.slot);
  }

  /** Call it before the change is marked as sent. */
  add(object: Entity): void {
    const { slot } = object;
    const isNew = !this.bySlot[slot];
    const waiting = this.bySlot[slot] ?? new Waiting(object);
    if (isNew) {
      this.bySlot[slot] = waiting;
      this.waitingCount++;
    }
    if (isNew || this.isLatestHeld[slot]) {
      const { sentX: x, sentY: y, sentZ: z, sentYaw: yaw, sentAnimation: animation } = object;
      this.versionCounts[slot] = waiting.versions.push({ x, y, z, yaw, animation, stateChanges: waiting.stateChanges });
    }
    this.isLatestHeld[slot] = 0;
    waiting.hasMoved ||= object.hasMoved;
    this.lastChanges[slot] = CHANGED_NOW;
    this.latest.setPose(object, waiting.hasMoved);
    if (object.stateBytes !== object.sentStateBytes) {
      waiting.stateChanges++;
      this.latest.setState(slot, object.stateBytes);
    } else if (isNew) this.latest.setState(slot, undefined);
  }

  remove({ slot }: Entity): void {
    if (!this.bySlot[slot]) return;
    this.bySlot[slot] = undefined;
    this.versionCounts[slot] = 0;
    this.lastChanges[slot] = 0;
    this.waitingCount--;
  }

  /** Gives this tick's far turns to as many objects as `allowedBytes` pays for. */
  giveTurns(allowedBytes: number, tickMs: number): void {
    const slotCount = this.bySlot.length;
    const bytes = allowedBytes - this.overdrawnBytes;
    this.turns = [];
    this.turnBytes = 0;
    this.overdueSlots += (slotCount * tickMs) / LONGEST_LAP_MS;
    for (let left = slotCount; left > 0 && (this.turnBytes < bytes || this.overdueSlots >= 1); left--) {
      this.lastTurn = (this.lastTurn + 1) % slotCount;
      this.overdueSlots = Math.max(0, this.overdueSlots - 1);
      const waiting = this.bySlot[this.lastTurn];
      if (!waiting) continue;
      this.lastChanges[this.lastTurn] = 0;
      this.turns.push(waiting.object);
      this.turnBytes += this.bytesOf(waiting);
    }
    this.overdrawnBytes = Math.max(0, this.turnBytes - bytes);
  }

  endTick(): void {
    const { lastChanges } = this;
    for (const object of this.turns) this.remove(object);
    for (let slot = 0; slot < this.bySlot.length; slot++)
      lastChanges[slot] = Math.min(lastChanges[slot] as number, CHANGED_BEFORE);
    if (this.latest.heldStateBytes > this.mostStateBytes) this.dropReplacedStates();
  }

  private dropReplacedStates(): void {
    const { latest } = this;
    latest.clearStates();
    for (const waiting of this.bySlot) {
      if (waiting?.stateChanges) latest.setState(waiting.object.slot, waiting.object.stateBytes);
    }
    this.mostStateBytes = 2 * latest.heldStateBytes + SPARE_STATE_BYTES;
  }
}
