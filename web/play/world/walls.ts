import type { LevelInfo, Wall } from "../../common/zone-info.js";
import { fetchJson } from "../fetch-json.js";
import type { Camera } from "./camera.js";
import { apart, type Brush, between, clamp, HERE, type Spot, spotOf } from "./paint.js";

/** How near the player's centre comes to a wall. */
const RADIUS_CM = 45;
/** Walls are drawn low, so that they hide nobody. */
const HEIGHT_CM = 60;
const STROKE_CM = 32;
const STONE = { side: "#575e6b", top: "#b3b9c4" };
const WOOD = { side: "#6b3f1d", top: "#c98a45" };

interface Line {
  readonly from: Spot;
  readonly to: Spot;
  readonly door: string | undefined;
}

function nearestOn({ from, to }: Line, spot: Spot): Spot {
  const along = (spot.x - from.x) * (to.x - from.x) + (spot.y - from.y) * (to.y - from.y);
  return between(from, to, clamp(along / apart(from, to) ** 2 || 0, 0, 1));
}

/** The walls of a level's terrain, which the page draws and keeps the player out of. */
export class Walls {
  /** False until they have loaded. A player who walked before then might walk into one. */
  ready: boolean;
  private lines: Line[] = [];
  private doors = new Set<string | undefined>();

  constructor(
    { wallsPath }: LevelInfo,
    private readonly isShut: (door: string) => boolean,
    levelLeft: AbortSignal,
  ) {
    this.ready = wallsPath === undefined;
    if (wallsPath) void this.load(wallsPath, levelLeft);
  }

  hasDoor(name: string): boolean {
    return this.doors.has(name);
  }

  /** Where a walk ends, sliding along any wall in its way. */
  slide(from: Spot, to: Spot): Spot {
    const lines = this.standing().filter(
      (line) => apart(from, nearestOn(line, from)) < apart(from, to) + 2 * RADIUS_CM,
    );
    // Each step is shorter than the player's radius, so none can end beyond a wall.
    const steps = Math.ceil((2 * apart(from, to)) / RADIUS_CM);
    let spot = from;
    for (let step = 0; step < steps; step++) {
      spot = { x: spot.x + (to.x - from.x) / steps, y: spot.y + (to.y - from.y) / steps };
      for (const line of lines) {
        const nearest = nearestOn(line, spot);
        const gapCm = apart(nearest, spot);
        if (gapCm > 0 && gapCm < RADIUS_CM) spot = between(nearest, spot, RADIUS_CM / gapCm);
      }
    }
    return spot;
  }

  draw(brush: Brush, camera: Camera): void {
    const lines = this.standing().filter((line) => camera.sees(nearestOn(line, camera.centre), camera.width));
    const stroke = (some: Line[], colour: string, upCm: number): void => {
      brush.beginPath();
      for (const { from, to } of some) {
        brush.moveTo(from.x, from.y - upCm);
        brush.lineTo(to.x, to.y - upCm);
      }
      brush.strokeStyle = colour;
      brush.stroke();
    };
    camera.at(brush, HERE, "cm", () => {
      brush.lineWidth = STROKE_CM;
      stroke(lines, "#04161a40", -14);
      for (const material of [WOOD, STONE]) {
        const some = lines.filter(({ door }) => (door === undefined ? STONE : WOOD) === material);
        for (let upCm = 0; upCm < HEIGHT_CM; upCm += STROKE_CM / 2) stroke(some, material.side, upCm);
        stroke(some, material.top, HEIGHT_CM);
      }
    });
  }

  private standing(): Line[] {
    return this.lines.filter(({ door }) => door === undefined || this.isShut(door));
  }

  private async load(path: string, levelLeft: AbortSignal): Promise<void> {
    const walls = await fetchJson<Wall[]>(path, "The map", levelLeft);
    if (!walls) return;
    this.lines = walls.map(({ ends: [x, y, toX, toY], door }) => ({
      from: spotOf({ x, y }),
      to: spotOf({ x: toX, y: toY }),
      door,
    }));
    this.doors = new Set(this.lines.map(({ door }) => door));
    this.ready = true;
  }
}
