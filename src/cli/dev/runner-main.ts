// The process that runs one version of a project under `zoneline dev`. It can start its server again after a stop, which
// is how the last good version comes back when the next one fails to start.

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Worker } from "node:worker_threads";
import { pino, stdSerializers } from "pino";
import { Development } from "../../server/development.js";
import { parseServerOptions, type ServerOptions, SettingError } from "../../server/options.js";
import { startServer, type ZoneServer } from "../../server/server.js";
import { optionsFrom } from "../settings.js";
import { onSignals } from "../signals.js";
import type { Answer, DevFlags, Order } from "./protocol.js";
import { describeError, readableLog } from "./readable-log.js";
import { tryRooms } from "./trial.js";

const HOST = "127.0.0.1";

const { logLevel, ...flags }: DevFlags = JSON.parse(process.argv[2] as string);
const log = readableLog(logLevel);
let running: { readonly server: ZoneServer; readonly development: Development } | undefined;

/** One node on loopback, whatever the file says for production. */
function forDevelopment({ redis, publicUrl, tls, trustedProxies, ...options }: ServerOptions): ServerOptions {
  const hasLogin = options.auth || options.authenticate;
  return {
    ...options,
    // With some way to log in, accounts are saved. Clients that have no token still get in, as they do under `serve`.
    ...(!hasLogin && { authenticate: async (): Promise<undefined> => undefined, allowGuests: true }),
    host: HOST,
    opsHost: HOST,
    strict: true,
    log,
  };
}

/**
 * Port 0 stands for a free port, which later versions must take too. Node picks it: one that uWebSockets.js picked could
 * not be taken again until its closed connections had timed out.
 */
async function portFor(port: number | undefined, lastUrl: string | undefined): Promise<number | undefined> {
  if (port !== 0) return port;
  if (lastUrl) return Number(new URL(lastUrl).port);
  const probe = createServer().listen(0, HOST);
  await once(probe, "listening");
  const free = (probe.address() as AddressInfo).port;
  await once(probe.close(), "close");
  return free;
}

async function stop(): Promise<Answer> {
  const stopping = running;
  running = undefined;
  await stopping?.server.close().catch((error: Error) => log.error(error.message));
  return { kind: "stopped", places: stopping?.development.places ?? new Map() };
}

async function obey(order: Order, options: ServerOptions): Promise<Answer> {
  if (order.kind === "stop") return stop();
  if (order.kind === "try") {
    // A real server outlives these too.
    process.on("unhandledRejection", () => undefined);
    // If the trial itself cannot run, the real start will say what is wrong.
    const errors = await tryRooms(options).catch(() => []);
    const thrown = errors.map((error) => ({ message: error.message, description: describeError(error) }));
    return { kind: "tried", thrown };
  }
  const development = new Development(order.secret, order.places);
  const port = await portFor(options.port, order.last?.url);
  const opsPort = await portFor(options.opsPort, order.last?.opsUrl);
  const server = await startServer({ ...options, port, opsPort }, development);
  running = { server, development };
  // The server may also stop by itself, as on the admin API's word.
  void server.stopped.then(() => running?.server === server && exit());
  return { kind: "listening", url: server.url, opsUrl: server.opsUrl };
}

/** The work under way. A server must finish starting or saving before the process exits. */
let working: Promise<unknown> = Promise.resolve();

function exit(): void {
  working = working.then(stop).then(() => process.exit());
}

async function answerWith(work: Promise<Answer>): Promise<void> {
  const answer = await work.catch((error: Error): Answer => {
    const isSetting = error instanceof SettingError;
    return { kind: "failed", problem: isSetting ? error.message : describeError(stdSerializers.err(error)) };
  });
  process.send?.({ zoneline: answer }, undefined, undefined, () => undefined);
}

async function load(): Promise<Answer> {
  const options = forDevelopment(await optionsFrom(flags));
  // Checks the settings and bakes the terrain while the last version still has the players.
  parseServerOptions(options);
  process.on("message", (order: Order) => {
    working = working.then(() => answerWith(obey(order, options)));
  });
  return { kind: "loaded" };
}

new Worker(new URL("watchdog.js", import.meta.url), { workerData: process.ppid }).unref();
// Ctrl-C reaches the supervisor too, which logs it.
onSignals(pino({ enabled: false }), exit);
process.once("disconnect", exit);
if (!process.connected) exit();
process.on("uncaughtException", (error) => {
  log.fatal({ err: error }, "uncaught error: saving and stopping");
  process.exitCode = 1;
  exit();
});
await answerWith(load());
