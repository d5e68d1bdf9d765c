import { element } from "../../common/dom.js";
import type { Heights, LevelInfo } from "../../common/zone-info.js";
import { fetchJson } from "../fetch-json.js";
import type { Camera } from "./camera.js";
import { type Brush, clamp, HERE, spotOf } from "./paint.js";

/** Ground that is this much higher or lower is a roof or a pit, and not where the player is walking. */
const OTHER_FLOOR_CM = 100;

/** The height of a level's ground, which the page shades and keeps the player on. */
export class Hills {
  /** False until it has loaded. A player who walked before then might walk into a hill. */
  ready: boolean;
  private heights: Heights | undefined;
  private shading: HTMLCanvasElement | undefined;

  constructor({ heightsPath }: LevelInfo, levelLeft: AbortSignal) {
    this.ready = heightsPath === undefined;
    if (heightsPath) void this.load(heightsPath, levelLeft);
  }

  /** The height of the ground at a point, for feet that were last at `z`. */
  heightAt(x: number, y: number, z: number): number {
    if (!this.heights) return z;
    const { min, stepCm, rows } = this.heights;
    const [row, column] = [(x - min.x) / stepCm, (y - min.y) / stepCm];
    let [sum, total] = [0, 0];
    for (const down of [Math.floor(row), Math.floor(row) + 1]) {
      for (const across of [Math.floor(column), Math.floor(column) + 1]) {
        const height = rows[down]?.[across] ?? Number.NaN;
        if (!(Math.abs(height - z) <= OTHER_FLOOR_CM)) continue;
        const weight = (1 - Math.abs(down - row)) * (1 - Math.abs(across - column));
        sum += height * weight;
        total += weight;
      }
    }
    return total > 0 ? sum / total : z;
  }

  draw(brush: Brush, camera: Camera): void {
    const { heights, shading } = this;
    if (!heights || !shading) return;
    const { min, stepCm } = heights;
    const corner = spotOf({ x: min.x + (shading.height - 0.5) * stepCm, y: min.y - stepCm / 2 });
    camera.at(brush, HERE, "cm", () =>
      brush.drawImage(shading, corner.x, corner.y, shading.width * stepCm, shading.height * stepCm),
    );
  }

  private async load(path: string, levelLeft: AbortSignal): Promise<void> {
    this.heights = await fetchJson<Heights>(path, "The map", levelLeft);
    if (!this.heights) return;
    this.shading = shade(this.heights);
    this.ready = true;
  }
}

/** One pixel for each height, lit from the top left of the screen. */
function shade({ stepCm, rows }: Heights): HTMLCanvasElement {
  const canvas = element("canvas", { width: rows[0]?.length ?? 1, height: rows.length });
  const brush = canvas.getContext("2d") as Brush;
  rows.forEach((heights, row) => {
    heights.forEach((z, column) => {
      const dropCm = (z ?? Number.NaN) - (rows[row + 1]?.[column - 1] ?? Number.NaN);
      if (!(Math.abs(dropCm) <= OTHER_FLOOR_CM) || dropCm === 0) return;
      brush.fillStyle = dropCm > 0 ? "#fffbe0" : "#04161a";
      brush.globalAlpha = clamp((0.7 * Math.abs(dropCm)) / stepCm, 0, 0.5);
      brush.fillRect(column, rows.length - 1 - row, 1, 1);
    });
  });
  return canvas;
}
