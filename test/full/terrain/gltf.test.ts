import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Document, NodeIO } from "@gltf-transform/core";
import { describe, expect, test } from "vitest";
import { field } from "../../../src/games/field/field.js";
import { loadTerrain } from "../../../src/terrain/load.js";
import { terrainSchema } from "../../../src/terrain/settings.js";
import { testGame } from "../../../src/testing/index.js";
import { folderWith, launch } from "../../support/cli.js";
import { fixture } from "../../support/fixture.js";

const load = (file, rest = {}) => loadTerrain(terrainSchema.parse({ file, ...rest }));

/** A floor of 10 by 10 m, as `change` leaves it. */
async function floorFile(change, file = join(folderWith(), "a.gltf")) {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const square = document
    .createPrimitive()
    .setAttribute("POSITION", accessor("VEC3", Float32Array.of(0, 0, 0, 0, 0, 10, 10, 0, 10, 10, 0, 0)))
    .setIndices(accessor("SCALAR", Uint16Array.of(0, 1, 2, 0, 2, 3)));
  const node = document.createNode("Floor").setMesh(document.createMesh().addPrimitive(square));
  const scene = document.createScene().addChild(node);
  const add = (name) => {
    const added = document.createNode(name);
    scene.addChild(added);
    return added;
  };
  change({ document, buffer, accessor, square, node, add });
  await new NodeIO().write(file, document);
  return file;
}

const each = (...values) => [0, 1, 2, 3].flatMap(() => values);

function morphed({ document, accessor, square, node }) {
  square.addTarget(
    document.createPrimitiveTarget().setAttribute("POSITION", accessor("VEC3", Float32Array.from(each(0, 4, 0)))),
  );
  node.getMesh().setWeights([0.5]);
}

function skinned({ document, accessor, square, node, add }) {
  square.setAttribute("JOINTS_0", accessor("VEC4", Uint8Array.from(each(0, 1, 0, 0))));
  square.setAttribute("WEIGHTS_0", accessor("VEC4", Uint8Array.from(each(51, 204, 0, 0))).setNormalized(true));
  const binds = [0, -1].flatMap((y) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1]);
  const skin = document.createSkin().setInverseBindMatrices(accessor("MAT4", Float32Array.from(binds)));
  for (const y of [0, 6]) skin.addJoint(add("Bone").setTranslation([0, y, 0]));
  node.setSkin(skin).setTranslation([0, 90, 0]);
}

test.each([
  ["a morph target, by its mesh's weight", morphed, 200],
  ["a morph target, by its node's weight", (parts) => [morphed(parts), parts.node.setWeights([0.25])], 100],
  ["a skin, in place of the node's transform", skinned, 400],
])("a floor is moved by %s", async (_, change, z) => {
  const { bounds, markers } = load(await floorFile(change)).baked;
  expect([Math.round(bounds.min.z), Math.round(bounds.max.z), markers]).toEqual([z, z, []]);
});

test("a buffer is part of the cache's key whatever its name, and is named if it is missing", async () => {
  const file = join(folderWith(), "a.gltf");
  const named = ({ buffer }) => buffer.setURI("__level data.bin");
  load(await floorFile(named, file));
  const bin = join(file, "../__level data.bin");
  const bytes = readFileSync(bin);
  const ten = Buffer.from(Float32Array.of(10).buffer);
  for (let at = bytes.indexOf(ten); at >= 0; at = bytes.indexOf(ten)) bytes.writeFloatLE(20, at);
  writeFileSync(bin, bytes);
  expect(load(file).baked.bounds.max.x).toBe(2000);
  rmSync(bin);
  expect(() => load(file, { from: "unity" })).toThrow(/no such file.*__level data\.bin/);
});

test("an unknown extension that a file requires stops the start, and one about its looks does not", async () => {
  const file = await floorFile(() => undefined);
  const requiring = (name) => {
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), extensionsRequired: [name] }));
    return load(file);
  };
  expect(requiring("KHR_texture_basisu").baked.solid.tags).toHaveLength(2);
  expect(() => requiring("ACME_bent_meshes")).toThrow("it requires ACME_bent_meshes");
});

describe("markers", () => {
  const marked = ({ document, add }) => {
    add("PlayerStart.001").setTranslation([2, 0.92, 3]).setRotation([0, -Math.SQRT1_2, 0, Math.SQRT1_2]);
    const trap = document.createNode("<Trap>").setTranslation([1, 0, 0]).setScale([1, 2, 3]).setExtras({ damage: 5 });
    add("").setTranslation([4, 0, 5]).setScale([2, 1, 1]).addChild(trap);
  };

  test.each([
    ["unreal", { x: 600, y: 500, z: 0 }, { x: 200, y: 300, z: 200 }],
    ["unity", { x: 500, y: -600, z: 0 }, { x: 300, y: 200, z: 200 }],
  ])("from %s have their place, size and properties, and give the spawns", async (from, position, size) => {
    const { crowd, act } = fixture({ level: { terrain: { file: await floorFile(marked), from } } });
    const [ada] = await crowd(1);
    const [start, trap] = await act((room) => room.terrain.markers);
    expect(trap).toEqual({ name: "<Trap>", position, yaw: 0, size, properties: { damage: 5 } });
    expect([start.yaw, start.position.z, Object.isFrozen(trap.properties)]).toEqual([90, 92, true]);
    expect(ada.self).toMatchObject({ ...start.position, z: 0, yaw: 90 });
  });

  test("are listed and drawn by `zoneline terrain`", async () => {
    const cwd = folderWith();
    await floorFile(marked, join(cwd, "a.glb"));
    const { code, stdout } = await launch(["terrain", "a.glb"], { cwd }).exited;
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/marker +<Trap> at \(600, 500, 0\).*\n +spawn 0 +\(200, 300, 0\)/),
    ]);
    expect(readFileSync(join(cwd, "a.svg"), "utf8")).toContain(">&#60;Trap&#62;</text>");
  });

  test.each([
    [
      { hitPoints: "lots" },
      /terrain: the marker Monster\.002 at \(300, 300, 0\) has a wrong property\. hitPoints: .*expected number/,
    ],
    [{ look: 99, stepMs: 0 }, /the marker Monster\.002 .* look: .* stepMs: /],
  ])("stop the start, by name and property, if a `Monster` has %j", async (extras, message) => {
    const terrain = await floorFile(({ add }) => {
      add("Monster.001").setTranslation([2, 0, 2]).setExtras({ hitPoints: 5, editorColour: "red" });
      add("Monster.002").setTranslation([3, 0, 3]).setExtras(extras);
    });
    expect(() => testGame(field, { level: { terrain } })).toThrow(message);
  });

  test("stop the start, by name, if a `PlayerStart` is off the ground", async () => {
    const terrain = await floorFile(({ add }) => add("PlayerStart2").setTranslation([13, 0, 3]));
    expect(() => fixture({ level: { terrain } })).toThrow(/terrain\.PlayerStart2: \(1300, 300, 0\) is off/);
  });
});
