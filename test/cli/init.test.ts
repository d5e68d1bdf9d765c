import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FREE_PORTS, folderWith, launch, ROOT, serve } from "../support/cli.js";

const init = (cwd, ...args) => launch(["init", ...args], { cwd }).exited;

test.each([
  ["ours.tgz", "file:../ours.tgz"],
  ["git+https://example.invalid/zoneline.git#main", "git+https://example.invalid/zoneline.git#main"],
  ["zoneline@^1.2.0", "^1.2.0"],
])("a project made with --from %s depends on %s", async (from, zoneline) => {
  const cwd = folderWith({ "ours.tgz": "" });
  expect(await init(cwd, "My Game", "--from", from)).toMatchObject({ code: 0 });
  const manifest = JSON.parse(readFileSync(join(cwd, "My Game/package.json")));
  expect(manifest).toMatchObject({ name: "my-game", dependencies: { zoneline } });
});

test("a project made in a folder whose name is not ASCII starts with this package's pin of uWebSockets.js", async () => {
  const cwd = folderWith();
  await init(cwd, "Zoë 게임", "--from", "zoneline");
  const pinIn = (folder) =>
    JSON.parse(readFileSync(join(folder, "package-lock.json"))).packages["node_modules/uWebSockets.js"];
  expect(pinIn(join(cwd, "Zoë 게임"))).toEqual(pinIn(ROOT));
});

test("init writes nothing if it would overwrite a file, or if --from names none", async () => {
  const cwd = folderWith({ "src/town.ts": "mine" });
  expect(await init(cwd, ".")).toMatchObject({ code: 1, stderr: expect.stringMatching(/already has src.town\.ts/) });
  expect(await init(cwd, "new", "--from", "gone.tgz")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/gone/),
  });
  expect(readdirSync(cwd, { recursive: true })).toEqual(["src", join("src", "town.ts")]);
  expect(readFileSync(join(cwd, "src/town.ts"), "utf8")).toBe("mine");
});

test("serve reads the zoneline.yaml in its working folder, and dev needs one", async () => {
  const cwd = folderWith({ "zoneline.yaml": "levels: [{ type: 5, name: ours, game: field }]" });
  expect((await serve(FREE_PORTS, { cwd })).listening.levels).toEqual(["ours"]);
  expect(await launch(["dev"]).exited).toMatchObject({ code: 1, stderr: expect.stringContaining("zoneline init") });
});
