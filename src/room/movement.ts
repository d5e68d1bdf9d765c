import type { LevelSettings, Pose } from "./game.js";
import { inBounds, MAX_ANIMATION } from "./pose.js";

/** Unspent travel is banked for this long, so that moves bunched by a stall of a second still pass. */
const BANK_MS = 1500;
const OPENING_BANK_MS = 1000;

/** Covers rounding to centimetres, and a client whose clock runs a little fast. */
const SPEED_TOLERANCE = 1.02;

/** Gravity is not the player's doing: at 8 m/s this allows a fall at terminal velocity. */
const FALL_FACTOR = 7;

/** A client that does not number its moves cannot say when it has seen a teleport, so we allow it this long. */
const TELEPORT_FLIGHT_MS = 1000;

/** Jumps and slopes cost nothing extra, since height is limited apart from ground covered. */
function costCm(from: Pose, to: Pose): number {
  const dx = to.x - from.x;
  const dy = to.y - from.y;
  return Math.max(Math.sqrt(dx * dx + dy * dy), to.z - from.z, (from.z - to.z) / FALL_FACTOR);
}

/** Decides whether one player could really have made a move. */
export class MoveCheck {
  /** The number of the last correction sent. */
  corrections = 0;
  /** As of the last move or question. */
  bankCm: number;
  private speed: number;

  private correctedMs = Number.NEGATIVE_INFINITY;
  private teleportedMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly level: LevelSettings,
    private readonly visit: number,
    private bankedMs: number,
    bankCm: number | undefined,
  ) {
    this.speed = level.topSpeedCmPerSecond;
    this.bankCm = bankCm ?? (this.speed * OPENING_BANK_MS) / 1000;
  }

  get topSpeedCmPerSecond(): number {
    return this.speed;
  }

  /** How far the player could move right now. */
  bankAt(nowMs: number): number {
    this.accrue(nowMs);
    return this.bankCm;
  }

  setTopSpeed(cmPerSecond: number, nowMs: number): void {
    this.accrue(nowMs);
    this.speed = cmPerSecond;
  }

  /** Whether the move left the client before it had seen this room's `joined`, or the last correction. */
  isStale(visit: number, lastCorrection: number | undefined, nowMs: number): boolean {
    if (visit !== 0 && visit !== this.visit) return true;
    if (lastCorrection === undefined) return nowMs - this.teleportedMs < TELEPORT_FLIGHT_MS;
    return lastCorrection < this.corrections;
  }

  allows(from: Pose, to: Pose, nowMs: number): boolean {
    return costCm(from, to) <= this.bankAt(nowMs) && to.animation <= MAX_ANIMATION && inBounds(to, this.level.bounds);
  }

  spend(from: Pose, to: Pose): void {
    this.bankCm -= costCm(from, to);
  }

  /** Whether a bad move needs a correction. One a tick is enough, however many were bad. */
  correct(nowMs: number): boolean {
    if (this.correctedMs === nowMs) return false;
    this.correctedMs = nowMs;
    this.corrections++;
    return true;
  }

  teleported(nowMs: number): void {
    this.teleportedMs = nowMs;
    this.corrections++;
  }

  /** A baseline tells the client where it is, so numbering starts again. */
  restart(): void {
    this.corrections = 0;
    this.teleportedMs = Number.NEGATIVE_INFINITY;
  }

  private accrue(nowMs: number): void {
    const cmPerMs = (this.speed * SPEED_TOLERANCE) / 1000;
    const earnedCm = cmPerMs * (nowMs - this.bankedMs);
    this.bankCm = Math.min(this.bankCm + earnedCm, cmPerMs * (BANK_MS + this.level.tickMs));
    this.bankedMs = nowMs;
  }
}
