import { execSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { z } from "zod";
import { SettingError } from "../server/options.js";
import { version } from "../server/version.js";
import { flag } from "./flags.js";

const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
const TEMPLATE = join(PACKAGE, "template");
const TARBALL = `zoneline-${version}.tgz`;
const VENDORED = `vendor/${TARBALL}`;

const TOOLS = ["@bufbuild/buf", "@bufbuild/protoc-gen-es", "@types/node", "tsx", "typescript"];

/** npm leaves some dot files out of a package, so the template holds none. */
const DOT_FILES = {
  ".dockerignore":
    "# Packages are installed afresh. Saves and secrets stay out of the image.\n" +
    "**/node_modules\n**/.git\n**/*.db\n**/*.db-*\n**/*.db.*\n**/.env*\n**/.npmrc\n**/*.key\n",
  ".gitignore": "node_modules/\n*.db\n*.db-*\n*.db.*\n",
  ".npmrc":
    "# uWebSockets.js is published only on GitHub, and npm 12 asks before installing from git.\nallow-git=all\n",
};

/**
 * The start of a project's lock file. With this entry's `engines`, npm on Node 20 skips uWebSockets.js without asking
 * GitHub. Without the entry, a lock that is made where GitHub is out of reach is one that `npm ci` refuses.
 */
const LOCK = {
  lockfileVersion: 3,
  packages: {
    "node_modules/uWebSockets.js": {
      version: "20.71.0",
      resolved: "git+ssh://git@github.com/uNetworking/uWebSockets.js.git#9ec36de7709996c58dce03d63796216c90a17136",
      license: "Apache-2.0",
      optional: true,
      engines: { node: ">=22" },
    },
  },
};

interface Manifest {
  readonly files: readonly string[];
  readonly dependencies: Record<string, string>;
  readonly devDependencies: Record<string, string>;
}

function readManifest(): Manifest {
  return JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
}

/** It takes Zoneline's own versions. With a second copy of `@bufbuild/protobuf`, no schema's type would fit. */
function projectManifest(folder: string, zoneline: string): string {
  const { dependencies, devDependencies } = readManifest();
  const versions = { ...devDependencies, ...dependencies };
  const words = basename(folder)
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const manifest = {
    name: words?.join("-") ?? "game",
    private: true,
    type: "module",
    scripts: {
      dev: "zoneline dev",
      start: "zoneline serve",
      bots: "zoneline bots --script bot.ts",
      test: "buf generate && tsc && tsx --test game.test.ts",
    },
    dependencies: { "@bufbuild/protobuf": versions["@bufbuild/protobuf"], zoneline },
    devDependencies: Object.fromEntries(TOOLS.map((name) => [name, versions[name]])),
  };
  return `${JSON.stringify(manifest, undefined, 2)}\n`;
}

/** `--from` as a dependency's value. A path is given from the working folder, and npm reads it from the project's. */
function dependencyOn(from: string, folder: string): string {
  const [isRegistry, range = "latest"] = /^zoneline(?:@(.+))?$/.exec(from) ?? [];
  if (isRegistry) return range;
  const path = from.replace(/^file:(?!\/\/)/, "");
  if (existsSync(path)) return `file:${relative(folder, path).replaceAll("\\", "/")}`;
  const isPath = /^[./\\]|^[a-z]:[/\\]/i.test(path) || /^[^:]+\.(tgz|tar\.gz)$/.test(path);
  if (isPath) throw new SettingError(`--from ${from}: there is no such file`);
  return from;
}

/** Packs the Zoneline that is running. It packs a copy that has no scripts, since npm would otherwise build it again. */
async function packSelf(): Promise<Buffer> {
  const manifest = readManifest();
  const copy = mkdtempSync(join(tmpdir(), "zoneline-"));
  try {
    for (const name of [...manifest.files, "README.md", "LICENSE"]) {
      // `cpSync` ends the process on Windows if a path is not ASCII: https://github.com/nodejs/node/issues/54476
      await cp(join(PACKAGE, name), join(copy, name), { recursive: true });
    }
    writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, scripts: {} }, undefined, 2));
    execSync("npm pack --loglevel error --pack-destination .", { cwd: copy, stdio: "pipe" });
    return readFileSync(join(copy, TARBALL));
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

/** Leaves out what running the template in place has left there. */
function templateFiles(folder = ""): string[] {
  return readdirSync(join(TEMPLATE, folder), { withFileTypes: true })
    .filter(({ name }) => !/^(\.|node_modules$|zoneline\.db)/.test(name))
    .flatMap((entry) => (entry.isDirectory() ? templateFiles(join(folder, entry.name)) : join(folder, entry.name)));
}

async function init(given: string, { from }: { from?: string }): Promise<void> {
  const folder = resolve(given);
  const files = new Map<string, Buffer | string>([
    ...templateFiles().map((name) => [name, readFileSync(join(TEMPLATE, name))] as const),
    ...Object.entries(DOT_FILES),
    ["package-lock.json", `${JSON.stringify(LOCK, undefined, 2)}\n`],
    ["package.json", projectManifest(folder, from ? dependencyOn(from, folder) : `file:${VENDORED}`)],
  ]);
  const taken = [...files.keys(), ...(from ? [] : [VENDORED])].filter((name) => existsSync(join(folder, name)));
  if (taken.length > 0) throw new SettingError(`${given} already has ${taken.join(", ")}. Nothing was written`);
  if (!from) files.set(VENDORED, await packSelf());
  for (const [name, content] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { flag: "wx" });
  }
  console.log(`Wrote a game to ${folder}. In that folder:\n\n  npm install\n  npm test\n  npm run dev\n`);
}

export function initCommand(): Command {
  const help =
    "where the project installs Zoneline from: a tarball, a folder or a git URL (default: a copy of this one)";
  return new Command("init")
    .description("start a project with a small MMO in it")
    .argument("<folder>", "where to write it. No file is overwritten")
    .addOption(flag("--from <package>", help, z.string().min(1)))
    .action(init);
}
