import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { freePort } from "../../load/cluster/free-port.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const FREE_PORTS = ["--port", "0", "--ops-port", "0"];

/** A free port whose successor is free too, as two workers need. */
export async function freePortForTwo() {
  const [port, next] = [await freePort(), await freePort()];
  return next === port + 1 ? port : freePortForTwo();
}

/** A temporary folder that holds these files, removed when the test ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "zoneline-"));
  // A server whose supervisor has just been killed may still be making its last save there.
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 10 }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A studio's folder that holds these files, with this checkout and Protobuf as its packages. */
export function projectWith(files) {
  const folder = folderWith({ "package.json": '{ "type": "module" }', ...files });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/zoneline"), "junction");
  symlinkSync(join(ROOT, "node_modules/@bufbuild"), join(folder, "node_modules/@bufbuild"), "junction");
  return folder;
}

/** Starts the built command, with no ZONELINE_ variables but those in `env`. It is killed when the test ends. */
export function launch(args, { env = {}, bin = join(ROOT, "dist/cli/main.js"), cwd } = {}) {
  // With no configuration file the database is made in the working folder, which must not be the checkout.
  cwd ??= args.includes("--config") ? undefined : folderWith();
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("ZONELINE_"));
  const child = spawn(process.execPath, [bin, ...args], { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  onTestFinished(() => child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  return { child, exited: once(child, "close").then(([code]) => ({ code, ...output })) };
}

/** `zoneline serve`, once it is listening. */
export function serve(args, options) {
  return untilListening(launch(["serve", ...args], options));
}

/** `logs` fills with what the launched server logs. */
export async function untilListening({ child, exited }) {
  const logs = [];
  const listening = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      logs.push(JSON.parse(line));
      if (logs.at(-1).msg === "listening") resolve(logs.at(-1));
    });
    exited.then(({ code, stderr }) => reject(new Error(`Exited with ${code}: ${stderr}`)));
  });
  return { child, exited, logs, listening, url: listening.url, opsUrl: listening.opsUrl };
}
