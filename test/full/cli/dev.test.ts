import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mintToken } from "../../../src/cli/mint.js";
import { folderWith, ROOT } from "../../support/cli.js";
import { clientOf, devToken, launchDev } from "../../support/dev.js";
import { box, objOf } from "../../terrain/meshes.js";

const SECRET = "the project's own secret, of 32 bytes or more";

/** Each join spawns an object whose name tells the version, the instance and how often that account has joined. */
const game = (version, more = "") => `export default { ${more} open: (room) => ({
  join(player) {
    player.data.joins = (player.data.joins ?? 0) + 1;
    room.spawn({ type: 9, position: { x: 0, y: 0 }, name: ["${version}", room.instanceKey, player.data.joins].join() });
  },
  allowChat(player, text) {
    if (text === "in") player.transfer({ level: "cave", instanceKey: "ours", position: { x: 1234, y: -567 } });
    if (text === "throw") throw new Error("bad\\u001b[2J rule");
    if (text === "spin") for (room.log.info("spinning");;);
    return true;
  },
}) };`;

const CONFIG = `
host: 0.0.0.0
levels:
  - { type: 1, name: town, game: ./game.mjs }
  - { type: 2, name: cave, game: ./game.mjs, open: false }`;

const GATED_CORRIDOR = objOf([
  box([-300, 1200], [-200, 200], [-20, 0]),
  box([480, 520], [-200, 200], [0, 300], "Gate"),
]);

const signOf = (client) => [...client.objects.values()].findLast(({ type }) => type === 9)?.name;

function startDev(source = game("one"), env = {}) {
  const cwd = folderWith({ "zoneline.yaml": CONFIG, "game.mjs": source });
  return { ...launchDev({ cwd, env }), cwd, edit: (text) => writeFileSync(join(cwd, "game.mjs"), text) };
}

async function enter(server, token) {
  const client = clientOf(server, token ?? (await devToken(server, "name=Ada")));
  await client.connect();
  await client.join();
  return client;
}

test("a player keeps their data and their spot in a private instance, through good edits and bad", async () => {
  const dev = startDev();
  const server = await dev.listening();
  expect(new URL(server.url).hostname).toBe("127.0.0.1");
  const ada = await enter(server);
  const isInCave = async (sign) => {
    await expect.poll(() => signOf(ada)).toBe(sign);
    expect(ada.position).toMatchObject({ x: 1234, y: -567 });
  };
  ada.chat("in");
  await isInCave("one,ours,2");

  dev.edit(game("two"));
  await isInCave("two,ours,3");

  dev.edit(`\n\nthrow new Error("oops");`);
  await dev.says(/error .*oops\n +at game\.mjs:3:7\n.*the last good version is still running/);
  await isInCave("two,ours,3");

  dev.edit(game("typo").replace("({\n", "({ spot: room.instanceKey && room.terain.markers,\n"));
  await dev.says(/error .*reading 'markers'.*\n +at .*game\.mjs:1:\d+\)?\n.*the last good version is still running/);
  await isInCave("two,ours,3");

  // This one loads, and fails only once the last version has made way for it.
  dev.edit(game("three", `level: { initial: {}, handle() {} },`));
  await isInCave("three,ours,4");
  writeFileSync(join(dev.cwd, "hooks.mjs"), `export const shared = [{ name: "a", start() { null.x; } }];`);
  writeFileSync(join(dev.cwd, "zoneline.yaml"), `${CONFIG}\nhooks: ./hooks.mjs`);
  await dev.says(/reading 'x'.*\n +at .*hooks\.mjs:1:\d+\)?\n.*the last good version is still running/);
  await isInCave("three,ours,5");

  ada.chat("throw");
  await dev.says(/levelName="cave".*\n +bad\\x1b\[2J rule\n +at .*game\.mjs:8:\d+/);
});

test("a project that is broken at the start runs once it is mended, and its own tokens still work", async () => {
  const dev = startDev("export default 1;", { ZONELINE_JWT_SECRET: SECRET });
  await dev.says(/does not name one game.*\n.*waiting for a change/);
  dev.edit("await new Promise(() => setInterval(() => {}, 1000));");
  await dev.says(/changed: game\.mjs/);
  dev.edit(`process.send("ready"); ${game("one")}`);
  const server = await dev.listening();
  const own = await enter(server, await mintToken({ secret: SECRET, account: "Ada", ttlSeconds: 600 }));
  const ada = await enter(server);
  expect([own.status, signOf(ada)]).toEqual(["connected", "one,,1"]);
  expect(await clientOf(server, "").connect()).toMatchObject({ closed: { reason: "unauthorized" } });
});

test("what the project uses is watched wherever it is, and a restart leaves nobody behind a shut door", async () => {
  const folder = folderWith({
    "server/zoneline.yaml": `levels:
      - { type: 1, name: keep, game: ./keep.ts, terrain: { file: ../art/keep.obj, doors: [Gate] }, spawns: [{ x: 0, y: 0 }] }
      - { type: 2, name: odd, game: ./missing/odd.mjs, open: false }`,
    "server/package.json": '{ "type": "module" }',
    "server/keep.ts": `import { sign, isOpen } from "./Library/rules.js";
      export default { open(room) {
        if (isOpen) room.terrain.openDoor("Gate");
        room.spawn({ type: 9, position: { x: 0, y: 0 }, name: sign });
        return { allowChat: (player, x) => void player.teleport({ x: Number(x), y: 0 }) };
      } };`,
    "server/Library/rules.ts": 'export { sign } from "../../common/sign.mjs"; export const isOpen = true;',
    "common/sign.mjs": "export const sign = ;",
    "art/keep.obj": GATED_CORRIDOR,
  });
  const edit = (name, text) => writeFileSync(join(folder, name), text);
  const dev = launchDev({ cwd: join(folder, "server") });
  await dev.says(/waiting for a change/);
  // This level throws in every trial, so its throw holds no version back.
  mkdirSync(join(folder, "server/missing"));
  edit("server/missing/odd.mjs", "export default { open: (room) => void JSON.parse(room.instanceKey) };");
  await dev.says(/waiting for a change/);
  edit("common/sign.mjs", 'export const sign = "one";');
  const ada = await enter(await dev.listening());
  const sees = (sign, x) => expect.poll(() => [signOf(ada), ada.position?.x], { timeout: 30_000 }).toEqual([sign, x]);
  ada.chat("800");
  await sees("one", 800);

  rmSync(join(folder, "common/sign.mjs"));
  await dev.says(/the last good version is still running/);
  edit("server/Library/rules.ts", 'export const sign = "two", isOpen = true;');
  await sees("two", 800);
  edit("server/Library/rules.ts", 'export const sign = "three", isOpen = false;');
  await sees("three", 0);

  ada.chat("200");
  await sees("three", 200);
  edit("art/keep.obj", `${GATED_CORRIDOR}\n`);
  await dev.says(/changed: \.\..art.keep\.obj\n(.*\n)*.*channel opened/);
  await sees("three", 200);
});

test("a write to an object's state throws, with its file and line", async () => {
  const dev = startDev(`import { createRequire } from "node:module";
    const { Int32ValueSchema } = createRequire(${JSON.stringify(join(ROOT, "package.json"))})("@bufbuild/protobuf/wkt");
    export default { state: Int32ValueSchema, open: (room) => ({ allowChat() {
      room.spawn({ type: 9, position: { x: 0, y: 0 }, state: { value: 5 } }).state.value -= 1;
    } }) };`);
  (await enter(await dev.listening())).chat("hit");
  await dev.says(/read only property 'value'.*\n +at .*game\.mjs:4:\d+/);
});

/** The server's process shares the supervisor's standard output, so `exited` waits for both to end. */
test.each(["SIGINT", "SIGKILL"])("after %s no process is left, and players have been saved", async (signal) => {
  const dev = startDev();
  await enter(await dev.listening());
  dev.child.kill(signal);
  expect((await dev.exited).code).toBe(signal === "SIGINT" ? 0 : null);
  expect(readFileSync(join(dev.cwd, "zoneline.db"), "latin1")).toContain('"joins":1');
});

test("a game that is stuck in a loop does not outlive a killed supervisor", async () => {
  const dev = startDev();
  const server = await dev.listening();
  (await enter(server)).chat("spin");
  await dev.says(/spinning/);
  dev.child.kill("SIGKILL");
  await dev.exited;
  expect(await clientOf(server, "").connect()).toMatchObject({ ok: false });
});
