import { readFile } from "node:fs/promises";
import earcut from "earcut";
import ObjFile from "obj-file-parser";
import { cross, dot, minus, type Vector } from "../geometry.js";
import { TerrainError } from "../settings.js";
import type { Mesh } from "./mesh.js";

/**
 * A face is cut into a fan from its first corner, as is usual. The other diagonal of a twisted quad is at another height.
 * A face may be concave, as a wall with a doorway is, and is then cut up in the plane that it most nearly lies in.
 */
function triangulate(face: readonly Vector[]): (readonly Vector[])[] {
  if (face.length === 3) return [face];
  const first = face[0] as Vector;
  const fan = face.map((corner, at) => cross(minus(corner, first), minus(face[at + 1] ?? first, first)));
  const total = (axis: keyof Vector): number => fan.reduce((sum, part) => sum + part[axis], 0);
  const normal = { x: total("x"), y: total("y"), z: total("z") };
  if (fan.slice(1, -1).every((part) => dot(part, normal) > 0))
    return face.slice(2).map((corner, at) => [first, face[at + 1] as Vector, corner]);
  const plane = (["x", "y", "z"] as const).toSorted((a, b) => Math.abs(normal[a]) - Math.abs(normal[b])).slice(0, 2);
  const corners = earcut(face.flatMap((corner) => plane.map((axis) => corner[axis]))).map((index) => face[index]);
  return Array.from({ length: corners.length / 3 }, (_, triangle) => {
    const [a, b, c] = corners.slice(3 * triangle, 3 * triangle + 3) as [Vector, Vector, Vector];
    // Earcut winds all triangles one way, whichever way the face points.
    return dot(cross(minus(b, a), minus(c, a)), normal) < 0 ? [a, c, b] : [a, b, c];
  });
}

/** Unity's exporters write numbers as the computer's language does, with a decimal comma or a true minus sign. */
function plainVertex(line: string, text: string): string {
  const numbers = text.replaceAll(",", ".").replaceAll("\u2212", "-").trim().split(/\s+/).slice(0, 3).map(Number);
  if (numbers.length === 3 && numbers.every(Number.isFinite)) return `v ${numbers.join(" ")}`;
  throw new TerrainError(
    `it has a vertex that is not three finite numbers: ${JSON.stringify(line.trim().slice(0, 80))}`,
  );
}

export async function readObj(file: string, mesh: Mesh): Promise<void> {
  // The parser refuses names with spaces, and counts negative indices by object. So it is given numbered groups only.
  const groups: string[][] = [];
  let object = "";
  const text = new TextDecoder()
    .decode(await readFile(file))
    .replace(/\\\r?\n/g, " ")
    .replace(/^[ \t]*v[ \t]([^#\r\n]*)/gim, plainVertex)
    .replace(/^[ \t]*([ogsl])(?:[ \t](.*))?$/gm, (_, keyword: string, name = "") => {
      if (keyword === "o") object = name.trim();
      return "og".includes(keyword) ? `g ${groups.push([name.trim(), object]) - 1}` : "";
    });
  const { vertices = [], faces = [] } = new ObjFile(text).parse().models[0] ?? {};
  let current: string | undefined;
  for (const { group, vertices: indices } of faces) {
    if (group !== current) mesh.begin((group && groups[Number(group)]) || []);
    current = group;
    const face = indices.map(({ vertexIndex }) => {
      const vertex = vertices[vertexIndex - 1];
      if (!vertex) throw new TerrainError(`a face uses vertex ${vertexIndex}, but it has ${vertices.length}`);
      return vertex;
    });
    for (const triangle of triangulate(face)) mesh.add(triangle);
  }
}
