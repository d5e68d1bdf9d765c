import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Redis } from "ioredis";
import { onTestFinished } from "vitest";
import { freePort } from "../../load/cluster/free-port.js";

function ready(child) {
  const lines = [];
  return new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      lines.push(line);
      if (line.includes("Ready to accept connections")) resolve();
    });
    child.on("error", (cause) => reject(new Error("These tests need redis-server on the PATH", { cause })));
    child.on("close", () => reject(new Error(`redis-server did not start:\n${lines.join("\n")}`)));
  });
}

/**
 * A real redis-server on a free loopback port, killed when the test ends. It forgets everything when it stops, unless
 * it is `durable`.
 */
export async function startRedis({ durable = false, password = "" } = {}) {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), "zoneline-redis-"));
  const settings = {
    bind: "127.0.0.1",
    port,
    dir,
    save: "",
    requirepass: password,
    appendonly: durable ? "yes" : "no",
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  let child: ChildProcess;
  let exited: Promise<unknown>;
  const redis = {
    port,
    url: `redis://${password && `:${password}@`}127.0.0.1:${port}`,
    /** Starts it again after `stop`, on the same port. */
    async start() {
      child = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
      exited = new Promise((resolve) => child.on("close", resolve));
      await ready(child);
    },
    /** As a crash would: its connections are reset. */
    async stop() {
      child.kill("SIGKILL");
      await exited;
    },
    async restart() {
      await redis.stop();
      await redis.start();
    },
    /** Freezes it: its connections stay open, and nothing is answered until `resume`. */
    pause: () => void child.kill("SIGSTOP"),
    resume: () => void child.kill("SIGCONT"),
    /** Runs one command, on a connection of its own. */
    async call(...command) {
      const client = new Redis(redis.url, { retryStrategy: null });
      return client.call(...command).finally(() => client.disconnect());
    },
  };
  onTestFinished(async () => {
    await redis.stop();
    rmSync(dir, { recursive: true, force: true });
  });
  await redis.start();
  return redis;
}
