// Follows each guide as its reader would: writes its files into a new project, and runs its commands.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { freePort } from "../../load/cluster/free-port.js";
import { freePortForTwo, ROOT } from "../support/cli.js";
import { run } from "../support/package.js";
import { startPostgres } from "../support/postgres.js";
import { startSettledRedis } from "../support/redis.js";

const scratch = mkdtempSync(join(tmpdir(), "zoneline-guides-"));
const project = join(scratch, "my-game");
const [port, opsPort, tlsPort] = [await freePortForTwo(), await freePortForTwo(), await freePort()];
const ZONELINE = join(ROOT, "dist/cli/main.js");

/** What a guide says, and what stands for it here. */
const LOCAL = {
  "127.0.0.1:7777": `127.0.0.1:${port}`,
  "127.0.0.1:7778": `127.0.0.1:${port + 1}`,
  "127.0.0.1:9777": `127.0.0.1:${opsPort}`,
  "listen 443": `listen 127.0.0.1:${tlsPort}`,
  "zone.example.com": `127.0.0.1:${tlsPort}`,
  "/etc/ssl/zone": scratch,
  "npx zoneline bots --url": `node ${ZONELINE} bots --url`,
  "npx zoneline bots": `node ${ZONELINE} bots --url ws://127.0.0.1:${port}`,
  "npx zoneline": `node ${ZONELINE}`,
  "npx ": "",
};

const replaceAll = (text, words) => Object.entries(words).reduce((made, pair) => made.replaceAll(...pair), text);

/** A block that follows "Create `name`:" is a file. A `text` block is part of what the commands above it print. */
function readGuide(name) {
  const page = replaceAll(readFileSync(join(ROOT, "docs/guides", name), "utf8"), LOCAL);
  const guide = { name, files: [], commands: [] };
  for (const [, file, language, code] of page.matchAll(/(?:^Create `(\S+)`:\n\n)?^```(\w+)\n(.*?)^```$/gms)) {
    if (file) guide.files.push({ file, code });
    else if (language === "sh") guide.commands.push({ script: code, prints: [] });
    else if (language === "text") guide.commands.at(-1).prints = code.trimEnd().split("\n");
    else throw new Error(`${name} has a ${language} block that is not a whole file, so nothing would check it`);
  }
  return guide;
}

const guides = readdirSync(join(ROOT, "docs/guides")).map(readGuide);
const CHECK = /^buf generate && tsc && tsx --test (\S+)\n$/;
const SERVER = /main\.js (dev|serve)\b/;

/** One terminal. Its whole process group is stopped, as Ctrl-C would. */
function terminal(script) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("ZONELINE_"));
  const env = {
    ...Object.fromEntries(inherited),
    PATH: `${join(ROOT, "node_modules/.bin")}:${process.env.PATH}:/usr/sbin`,
    ZONELINE_PORT: port,
    ZONELINE_OPS_PORT: opsPort,
    ...(script.includes("wss://") && { NODE_EXTRA_CA_CERTS: join(scratch, "fullchain.pem") }),
  };
  const child = spawn("bash", ["-ec", script], { cwd: project, env, detached: true });
  const closed = once(child, "close");
  const shell = {
    output: "",
    hasEnded: false,
    async succeeds() {
      const [code] = await closed;
      expect(code, `${script}\n${shell.output}`).toBe(0);
      return shell.output;
    },
    async stop() {
      if (!shell.hasEnded) process.kill(-child.pid, "SIGINT");
      await closed;
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (shell.output += text));
  child.on("close", () => (shell.hasEnded = true));
  return shell;
}

async function startServer(script) {
  const server = terminal(script);
  onTestFinished(server.stop);
  onTestFinished(() => expect(server.output).not.toMatch(/threw|"level":[56]0/));
  const workers = Number(/--workers (\d+)/.exec(script)?.[1] ?? 1);
  const started = () => server.output.match(/"msg":"listening"|clients: ws/g)?.length === workers;
  await expect.poll(() => server.hasEnded || started(), { timeout: 60_000 }).toBe(true);
  expect(started(), server.output).toBe(true);
  return server;
}

/** Stands in for `sudo`: an nginx of the test's own, which includes the guide's file. */
async function startNginx() {
  const subject = ["-subj", "/CN=zone", "-addext", "subjectAltName=IP:127.0.0.1"];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "privkey.pem"];
  run(scratch, "openssl", "req", "-x509", ...key, ...subject, "-out", "fullchain.pem");
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const http = `access_log off; ${folders.join(" ")} include ${project}/zone.nginx.conf;`;
  writeFileSync(join(scratch, "nginx.conf"), `daemon off; pid nginx.pid; events {} http { ${http} }`);
  const nginx = terminal(`nginx -p ${scratch} -c nginx.conf -e stderr -g 'error_log stderr notice;'`);
  onTestFinished(nginx.stop);
  await expect.poll(() => nginx.output).toContain("start worker process");
}

beforeAll(async () => {
  run(scratch, process.execPath, ZONELINE, "init", project, "--from", ROOT);
  // These links stand for `npm install`, which the template's test runs.
  symlinkSync(join(ROOT, "node_modules"), join(scratch, "node_modules"));
  mkdirSync(join(project, "node_modules"));
  symlinkSync(ROOT, join(project, "node_modules/zoneline"));
  for (const { file, code } of guides.flatMap(({ files }) => files)) {
    mkdirSync(dirname(join(project, file)), { recursive: true });
    // No guide may overwrite a file of the starter's, or of another guide's.
    writeFileSync(join(project, file), code, { flag: "wx" });
  }
  await terminal("buf generate").succeeds();
});

afterAll(() => rmSync(scratch, { recursive: true }));

test("the guides' code passes a strict type check beside the starter game, and passes its tests", async () => {
  const files = guides.flatMap(({ commands }) => commands.flatMap(({ script }) => CHECK.exec(script)?.[1] ?? []));
  const written = guides.flatMap((guide) => guide.files).filter(({ file }) => file.endsWith(".test.ts"));
  expect(files).toEqual(written.map(({ file }) => file));
  const count = written.flatMap(({ code }) => code.match(/^test\(/gm)).length;
  // One process for all, since loading the engine costs more than the tests do.
  writeFileSync(join(project, "all.mjs"), files.map((file) => `import "./${file}";\n`).join(""));
  const report = await terminal("tsc && tsx --test --test-reporter=tap all.mjs").succeeds();
  expect(report).toContain(`# pass ${count}\n`);
});

test.each(guides)("the commands in $name work, and print what it says", async ({ commands }) => {
  const needs = (text) => commands.some(({ script }) => script.includes(text));
  const services = {
    ...(needs("postgres://") && { "postgres://game:PASSWORD@127.0.0.1:5432/game": (await startPostgres()).url }),
    ...(needs("redis://") && { "redis://127.0.0.1:6379": (await startSettledRedis()).url }),
  };
  let server: Awaited<ReturnType<typeof startServer>>;
  for (const { script: written, prints } of commands) {
    const script = replaceAll(written, services);
    // The tests have no Docker. Another test follows the Dockerfile's steps.
    if (CHECK.test(script) || script.startsWith("docker ")) continue;
    if (script.startsWith("sudo ")) await startNginx();
    else if (SERVER.test(script)) {
      await server?.stop();
      server = await startServer(script);
    } else {
      const output = await terminal(script).succeeds();
      for (const line of prints) expect(output).toContain(line);
    }
  }
});
