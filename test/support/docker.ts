import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { FREE_PORTS, folderWith, launch, untilListening } from "./cli.js";
import { run } from "./package.js";

const matcherOf = (name) => new RegExp(`^${name.replaceAll(".", "\\.").replaceAll("*", ".*")}$`);

/** Node 20 skips the official uWebSockets.js, and only root can give a folder to another user. */
const canRun = (command) =>
  !command.startsWith("install ") && !(command.includes("uWebSockets.js") && process.version.startsWith("v20."));

/**
 * Carries out a project's Dockerfile without Docker. Each stage is an empty folder, and this machine's Node stands in for
 * the base image. Returns the last stage: its folders, its variables and its commands.
 */
export function buildImage(project) {
  const linesOf = (name) =>
    readFileSync(join(project, name), "utf8")
      .split("\n")
      .filter((line) => /^[^#]/.test(line));
  const ignored = linesOf(".dockerignore").map((line) => matcherOf(/^\*\*\/([^/]+)$/.exec(line)[1]));
  const isSent = (path) => !ignored.some((pattern) => pattern.test(basename(path)));
  const stages = {};
  let stage = {};

  function copy(words) {
    const from = words.find((word) => word.startsWith("--from="))?.slice("--from=".length);
    const sources = words.filter((word) => !word.startsWith("--"));
    const target = join(stage.cwd, sources.pop());
    const names = sources.flatMap((name) =>
      name.includes("*") ? readdirSync(project).filter((each) => matcherOf(name).test(each)) : name,
    );
    for (const name of names) {
      const source = join(from ? stages[from].root : project, name);
      const to = statSync(source).isFile() ? join(target, basename(name)) : target;
      cpSync(source, to, { recursive: true, verbatimSymlinks: true, ...(!from && { filter: isSent }) });
    }
  }

  const steps = {
    FROM: ([, , name]) => {
      stage = stages[name] = { root: folderWith(), env: {} };
    },
    WORKDIR: ([path]) => {
      stage.cwd = join(stage.root, path);
      mkdirSync(stage.cwd);
    },
    COPY: copy,
    RUN: (words) => canRun(words.join(" ")) && run(stage.cwd, "sh", "-c", words.join(" ")),
    ENV: (pairs) => Object.assign(stage.env, Object.fromEntries(pairs.map((pair) => pair.split("=")))),
    VOLUME: ([path]) => mkdirSync(join(stage.root, path)),
    HEALTHCHECK: ([, ...words]) => Object.assign(stage, { healthCheck: JSON.parse(words.join(" ")) }),
    ENTRYPOINT: (words) => Object.assign(stage, { command: JSON.parse(words.join(" ")) }),
    CMD: (words) => stage.command.push(...JSON.parse(words.join(" "))),
    USER() {},
    EXPOSE() {},
  };
  for (const [instruction, ...words] of linesOf("Dockerfile").map((line) => line.split(" "))) steps[instruction](words);
  return stage;
}

/** Runs an image's command with its variables, but on loopback, on free ports, and with its volume inside its folder. */
export async function runImage({ root, cwd, env, command: [, bin, ...args], healthCheck }, secrets) {
  const local = {
    ZONELINE_HOST: "127.0.0.1",
    ZONELINE_OPS_HOST: "127.0.0.1",
    ZONELINE_DATABASE: join(root, env.ZONELINE_DATABASE),
  };
  const server = await untilListening(
    launch([...args, ...FREE_PORTS], { bin, cwd, env: { ...env, ...local, ...secrets } }),
  );
  const checkEnv = { ZONELINE_OPS_PORT: new URL(server.opsUrl).port };
  return {
    ...server,
    isHealthy: () => spawnSync(process.execPath, healthCheck.slice(1), { env: checkEnv }).status === 0,
  };
}
