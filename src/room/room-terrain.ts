import { checkAtLeast, checkPosition } from "../game/checks.js";
import type * as api from "../game/game.js";
import { ORIGIN } from "../game/pose.js";
import type { Journal } from "../persistence/journal.js";
import { Body } from "../terrain/body.js";
import { raised, rounded, type Vector } from "../terrain/geometry.js";
import { groundAt } from "../terrain/ground.js";
import { freely, type OpenDoors } from "../terrain/solid.js";
import { MAX_SNAP_CM, type Terrain } from "../terrain/terrain.js";

/** A level's terrain with one room's doors. With no terrain, everything is ground and nothing is in the way. */
export class RoomTerrain implements api.Terrain {
  /** Replaced, and never changed, so that whoever kept the old set can tell that a door has moved. */
  open: OpenDoors = new Set();
  readonly doors: readonly string[];
  readonly closedAtMs = new Map<number, number>();
  private readonly openedAtMs = new Map<number, number>();

  constructor(
    readonly shared: Terrain | undefined,
    private readonly journal: Journal,
    private readonly loop: { readonly nowMs: number },
    private readonly spawns: readonly api.Position[] = [ORIGIN],
  ) {
    this.doors = Object.freeze([...(shared?.settings.doors ?? [])]);
  }

  get hasMesh(): boolean {
    return this.shared !== undefined;
  }

  get markers(): readonly api.Marker[] {
    return this.shared?.markers ?? [];
  }

  /**
   * Gives a position that has no z the height of the ground. Of several floors, it takes one that can be walked to from
   * `near`, which is the nearest spawn unless it is given.
   */
  grounded(position: api.Position, near?: Vector): api.Position {
    if (!this.shared || position.z !== undefined) return position;
    const from = near ?? this.spawnNearest(position);
    const ground = groundAt(this.shared, checkPosition(position), from, freely(this.open));
    return { ...position, z: (ground ?? from).z };
  }

  nearest(position: api.Position, withinCm: number = MAX_SNAP_CM): Vector | undefined {
    checkAtLeast("withinCm", Math.min(withinCm, Number.MAX_VALUE), 0);
    const point = this.vectorOf(position);
    const ground = this.shared ? this.shared.nearest(point, withinCm, this.open) : point;
    return ground && rounded(ground);
  }

  path(from: api.Position, to: api.Position): Vector[] | undefined {
    const start = this.vectorOf(from);
    const end = this.vectorOf(to, start);
    return (this.shared ? this.shared.path(start, end, this.open) : [start, end])?.map(rounded);
  }

  canSee(from: api.Position, to: api.Position, heightCm?: number): boolean {
    const { shared } = this;
    if (!shared) return true;
    const upCm = heightCm ?? shared.agent.heightCm / 2;
    checkAtLeast("heightCm", upCm, 0);
    const start = this.vectorOf(from);
    return shared.isClear(raised(start, upCm), raised(this.vectorOf(to, start), upCm), this.open);
  }

  isOpen(door: string): boolean {
    return this.open.has(this.numberOf(door));
  }

  openDoor(door: string): void {
    const opened = this.numberOf(door);
    if (this.open.has(opened)) return;
    this.setOpen([...this.open, opened]);
    this.journal.defer(() => this.openedAtMs.set(opened, this.loop.nowMs));
  }

  closeDoor(door: string): void {
    const closed = this.numberOf(door);
    if (!this.open.has(closed)) return;
    this.setOpen([...this.open].filter((other) => other !== closed));
    this.journal.defer(() => {
      // No client saw it open if it opened in this same tick.
      if (this.openedAtMs.get(closed) !== this.loop.nowMs) this.closedAtMs.set(closed, this.loop.nowMs);
    });
  }

  /** True if closed doors, and nothing else, lie between a position and every spawn. */
  isShutOff(position: api.Position): boolean {
    if (this.open.size === this.doors.length) return false;
    const isReached = (open: OpenDoors): boolean =>
      this.spawns.some((spawn) => this.shared?.path(this.vectorOf(spawn), this.vectorOf(position), open));
    return !isReached(this.open) && isReached(new Set(this.doors.keys()));
  }

  newBody(): Body | undefined {
    return this.shared && new Body(this.shared, this);
  }

  /** Adds the open doors to a game's packed JSON, as a second line. */
  pack(gameJson: string): string {
    const open = this.doors.filter((door) => this.isOpen(door));
    return open.length > 0 ? `${gameJson}\n${JSON.stringify(open)}` : gameJson;
  }

  /** Sets the doors as they were packed, and returns the game's JSON. This node's level may have other doors. */
  unpack(packed: string): string {
    const [gameJson = "", doorsJson = "[]"] = packed.split("\n");
    const open: string[] = JSON.parse(doorsJson);
    this.open = new Set(this.doors.flatMap((door, number) => (open.includes(door) ? [number] : [])));
    return gameJson;
  }

  private setOpen(doors: readonly number[]): void {
    const before = this.open;
    this.journal.onUndo(() => {
      this.open = before;
    });
    this.open = new Set(doors);
  }

  private vectorOf(position: api.Position, near?: Vector): Vector {
    const { x, y, z = near?.z ?? 0 } = this.grounded(checkPosition(position), near);
    return { x, y, z };
  }

  private spawnNearest({ x, y }: api.Point): Vector {
    const awayCm = (spawn: api.Point): number => (spawn.x - x) ** 2 + (spawn.y - y) ** 2;
    const spawn = this.spawns.reduce((best, next) => (awayCm(next) < awayCm(best) ? next : best));
    return { x: spawn.x, y: spawn.y, z: spawn.z ?? 0 };
  }

  private numberOf(door: string): number {
    const number = this.doors.indexOf(String(door).normalize());
    if (number >= 0) return number;
    throw new RangeError(`There is no door ${JSON.stringify(door)}. The level's are ${JSON.stringify(this.doors)}`);
  }
}
