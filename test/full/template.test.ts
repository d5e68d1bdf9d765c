import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium, openPage, press } from "../support/browser.js";
import { FREE_PORTS, launch, ROOT, untilListening } from "../support/cli.js";
import { launchDev } from "../support/dev.js";
import { buildImage, runImage } from "../support/docker.js";
import { checkout, manifest, run } from "../support/package.js";

const scratch = mkdtempSync(join(tmpdir(), "zoneline-template-"));
const project = join(scratch, "my-game");
const read = (...path) => readFileSync(join(...path), "utf8");

beforeAll(() => {
  const clone = checkout(join(scratch, "clone"));
  symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"), "junction");
  run(clone, "npm", "pack", "--pack-destination", scratch);
  run(scratch, "tar", "-xzf", `zoneline-${manifest.version}.tgz`);
  symlinkSync(join(ROOT, "node_modules"), join(scratch, "package/node_modules"), "junction");
  run(scratch, process.execPath, join("package", manifest.bin.zoneline), "init", "my-game");
  run(project, "npm", "install", "--prefer-offline", "--no-audit");
});

afterAll(() => rmSync(scratch, { recursive: true }));

function edit(name, from, to) {
  expect(read(project, name)).toContain(from);
  writeFileSync(join(project, name), read(project, name).replace(from, to));
}

async function send(page, kind, json) {
  await page.locator("#message-kind").selectOption(kind);
  if (json) await page.getByLabel("JSON").fill(JSON.stringify(json));
  await press(page, "Request");
}

async function createCharacter(page, name) {
  await page.getByLabel("New character").fill(name);
  await press(page, "Create");
}

const characterList = (page) => expect.poll(() => page.locator("#characters li div").allTextContents());

const hears = (page, text) =>
  expect.poll(() => page.locator("#message-log .heard").last().textContent()).toContain(text);

const owns = (page, json) => expect.poll(() => page.locator("#private-states").textContent()).toContain(`bag ${json}`);

test("a project made from the tarball passes its own tests, and has the manual", () => {
  const { length } = read(project, "game.test.ts").match(/^test\(/gm);
  expect(run(project, "npm", "test")).toContain(`pass ${length}\n`);
  const wanted = [".gitignore", ".npmrc", "node_modules/zoneline/docs/game-guide.md"];
  expect(wanted.filter((name) => !existsSync(join(project, name)))).toEqual([]);
});

test("the load script's bots bank, trade and clear the dungeon on a production server", async () => {
  const { scripts } = JSON.parse(read(project, "package.json"));
  const env = { ZONELINE_JWT_SECRET: "a secret that the server and its bots both know" };
  const bin = join(project, "node_modules/.bin/zoneline");
  const npmRun = (name, ...args) => launch([...scripts[name].split(" ").slice(1), ...args], { cwd: project, bin, env });
  const server = await untilListening(npmRun("start", ...FREE_PORTS, "--database", join(scratch, "load.db")));
  const bots = npmRun("bots", "--url", server.url, "--count", "6", "--duration", "100");
  const chests = async () => {
    const metrics = await (await fetch(`${server.opsUrl}/metrics`)).text();
    return Number(/^zoneline_game_chests_total\S* (\d+)/m.exec(metrics)?.[1] ?? 0);
  };
  await expect.poll(chests, { timeout: 60_000, interval: 250 }).toBeGreaterThanOrEqual(6);
  bots.child.kill("SIGINT");
  const { code, stdout } = await bots.exited;
  expect(code, stdout).toBe(0);
  for (const name of ["deposit", "accept", "hit dragon", "hit skeleton", "open chest"]) {
    expect(stdout).toMatch(new RegExp(`${name} .*p50`));
  }
  expect(server.logs.filter(({ level }) => level >= 50)).toEqual([]);
});

test("under dev, two tabs are two accounts with their own characters, and an edit shows in the game with the same gold", async () => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const dev = launchDev({ cwd: project, bin: join(project, "node_modules/.bin/zoneline") });
  const { opsUrl, url } = await dev.listening();
  // Bots are guests, who need no character.
  const bots = await launch(["bots", "--url", url, "--level", "1", "--count", "2", "--duration", "1"]).exited;
  expect(bots).toMatchObject({ code: 0 });
  const enter = async (name, roles) => {
    const page = await openPage(browser, `${opsUrl}/play`);
    await page.getByLabel("Roles").fill(roles);
    await page.getByLabel("Name").fill(`${name}'s account`);
    await page.locator("#enter").click();
    await createCharacter(page, name);
    await press(page, `Play ${name}`);
    await owns(page, '{"gold":100,');
    return page;
  };

  const ada = await enter("Ada", "");
  await send(ada, "level: buy", { buy: "key" });
  await owns(ada, '{"gold":90,"items":["key"],');
  const bob = await enter("Bob", "gm");
  await send(bob, "gm: Grant", { to: "Ada", gold: 7 });
  await owns(ada, '{"gold":97,');
  await press(bob, "Characters");
  await createCharacter(bob, "ADA");
  await bob.getByText("That name is taken").waitFor();
  await createCharacter(bob, "<b>Bea</b>");
  await characterList(bob).toEqual(["Bob100 gold", "<b>Bea</b>New"]);

  edit("src/town.ts", "key: 10", "key: 500");
  await dev.says(/restarted/);
  await expect.poll(() => ada.locator("#object-list").textContent()).toContain("Merchant");
  await send(ada, "level: buy", { buy: "key" });
  await hears(ada, '"error":"You have too little gold"');
  await owns(ada, '{"gold":97,"items":["key"],');

  // Bob was at the character screen during the restart.
  await press(bob, "Delete Bob");
  await press(bob, "Delete");
  await characterList(bob).toEqual(["<b>Bea</b>New"]);
  await press(bob, "Play <b>Bea</b>");
  await expect.poll(() => bob.locator("#object-list").textContent()).toContain("<b>Bea</b>");
  await bob.close();

  await send(ada, "level: enter");
  await owns(ada, '{"gold":97,"items":[],');
  await ada.reload();
  await expect.poll(() => ada.locator("#object-list").textContent()).toContain('Skeleton {"hitPoints":30}');

  edit("proto/game.proto", "Empty leave = 3;", "Empty leave = 3;\n    Nothing dance = 4;");
  await dev.says(/game\.proto:\d+:\d+.*\n.*the last good version is still running/s);
  edit("proto/game.proto", "Nothing dance", "Empty dance");
  await ada.locator("option", { hasText: "level: dance" }).waitFor({ state: "attached" });
  await send(ada, "level: take", { take: 1 });
  await ada.locator("#message-log .problem").waitFor();
  await expect.poll(() => ada.locator("#seat").textContent()).toContain("Dungeon");
  dev.child.kill("SIGINT");
  expect((await dev.exited).code).toBe(0);
});

test("a studio's types hold, and the reference's samples compile", () => {
  const folder = join(project, ".types");
  const pages = "game-api movement visibility level-state shared-handlers testing requests records patches accounts";
  const samples = pages
    .split(" ")
    .flatMap((page) => [...read(ROOT, `docs/${page}.md`).matchAll(/^```ts\n(.*?)^```/gms)]);
  expect(samples).not.toEqual([]);
  cpSync(new URL("dice", import.meta.url), folder, { recursive: true });
  cpSync(new URL("studio-types.ts", import.meta.url), join(folder, "studio-types.ts"));
  writeFileSync(
    join(folder, "tsconfig.json"),
    '{ "extends": "../tsconfig.json", "compilerOptions": { "skipLibCheck": false } }',
  );
  for (const [index, [, code]] of samples.entries()) writeFileSync(join(folder, `sample-${index}.ts`), code);
  expect(run(project, "npm", "exec", "--call", "cd .types && buf generate && tsc")).toBe("");
});

test("the guide quotes the template as it is", () => {
  const squeeze = (code) => code.replace(/\s+/g, " ").trim();
  const quotes = [...read(ROOT, "docs/game-guide.md").matchAll(/^From `([\w./]+)`:\n\n```\w+\n(.*?)^```/gms)];
  expect(quotes.length).toBeGreaterThan(5);
  for (const [, name, code] of quotes) expect(squeeze(read(ROOT, "template", name))).toContain(squeeze(code));
});

test("npm ci passes, and the Dockerfile's steps make a folder that serves the game and holds no secret", async () => {
  run(project, "npm", "ci", "--dry-run", "--prefer-offline");
  const kept = [".env", "zoneline.db.bak", "bank.db", "tls.key"];
  for (const name of kept) writeFileSync(join(project, name), "private");
  const image = buildImage(project);
  expect([...kept, ".npmrc", "node_modules/@bufbuild/buf"].filter((name) => existsSync(join(image.cwd, name)))).toEqual(
    [],
  );

  const server = await runImage(image, { ZONELINE_JWT_SECRET: "a secret of at least thirty-two bytes" });
  expect([server.listening.levels, server.isHealthy()]).toEqual([expect.arrayContaining(["town"]), true]);
  server.child.kill("SIGTERM");
  expect([(await server.exited).code, server.isHealthy()]).toEqual([0, false]);
  expect(server.listening.database).toBe(join(image.root, "data/zoneline.db"));
});
