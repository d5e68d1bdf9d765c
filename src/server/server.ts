import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { createSecureContext } from "node:tls";
import { setFlagsFromString } from "node:v8";
import { type ClusterOptions, NODE_NUMBER_BITS } from "../cluster/cluster.js";
import { WrongDatabaseError } from "../cluster/database-check.js";
import type { Call, Contact, Locate, RecordAccess, Who } from "../game/game.js";
import { deferred } from "../jobs/deferred.js";
import { JobTimer } from "../jobs/job-timer.js";
import type { Audience } from "../messaging/cluster-message.js";
import { registerGauges } from "../ops/gauges.js";
import { OpsListener } from "../ops/http.js";
import { Metrics } from "../ops/metrics.js";
import { demoUrl } from "../ops/pages.js";
import { opsRoutes } from "../ops/routes.js";
import type { Environment } from "../runtime/environment.js";
import { authority } from "../transport/address.js";
import { Listener } from "../transport/listener.js";
import { decodeMove, type MoveInput } from "../transport/move-decoder.js";
import { SocketClock } from "../transport/socket-clock.js";
import { uwsBuild } from "../transport/uws.js";
import { systemClock, watchWallClock } from "./clock.js";
import type { Development } from "./development.js";
import { createLog, discreet, droppedLogLines } from "./log.js";
import { DATABASE_SETTING, openDatabase } from "./open-database.js";
import { HOOKS, parseServerOptions, type ServerOptions, type ServerSettings, SettingError } from "./options.js";
import { version } from "./version.js";
import { Zone } from "./zone.js";

export interface ZoneServer extends RecordAccess {
  /** Where clients connect. */
  readonly url: string;
  readonly opsUrl: string;
  /** Here it rejects, where a game's `call` throws. */
  readonly call: Call;
  /** Sends a notice to the world, a level or a channel. False if there is no such level, or channel on this node. */
  announce(text: string, audience?: Audience): boolean;
  find(who: Who): Contact | undefined;
  readonly locate: Locate;
  /**
   * Hands players to other nodes if there are any, closes the rest and waits for their saves.
   * Rejects at the deadline, naming what was not saved.
   */
  close(): Promise<void>;
  /** Resolves when the server has stopped, whoever asked it to, with what was not saved: accounts, and "level NAME". */
  readonly stopped: Promise<string[]>;
}

/** uWS says only that it failed, so Node reads the files first to say why. */
function checkTls({ certFile, keyFile }: NonNullable<ServerSettings["tls"]>): void {
  try {
    createSecureContext({ cert: readFileSync(certFile), key: readFileSync(keyFile) });
  } catch (error) {
    throw new SettingError(`tls: cannot use certFile and keyFile: ${(error as Error).message}`);
  }
}

const PORT_FLAGS = { port: "--host, --port", opsPort: "--ops-host, --ops-port" };

async function listen(
  setting: keyof typeof PORT_FLAGS,
  listener: { listen(host: string, port: number): Promise<number> },
  host: string,
  port: number,
): Promise<string> {
  try {
    return authority(host, await listener.listen(host, port));
  } catch (error) {
    throw new SettingError(
      `${setting} (${PORT_FLAGS[setting]}): cannot listen on ${authority(host, port)}: ${(error as Error).message}`,
    );
  }
}

/** Lets go of the port at once. A server that is started twice by mistake thus ends before it has touched the database. */
const portProbe = {
  async listen(host: string, port: number): Promise<number> {
    const server = createServer().listen({ host, port, exclusive: true });
    await once(server, "listening");
    await once(server.close(), "close");
    return port;
  },
};

async function connectCluster(settings: ServerSettings): Promise<ClusterOptions | undefined> {
  const { redis, redisPrefix, publicUrl, leaseMs } = settings;
  if (!redis || !publicUrl) return undefined;
  // Only now, so that a lone server never loads ioredis.
  const { RedisDirectory } = await import("../cluster/redis-directory.js");
  const directory = new RedisDirectory(redis, redisPrefix, leaseMs);
  await directory.connect().catch((error: Error & { code?: string }) => {
    // Only the host: the URL may hold a password.
    throw new SettingError(`redis (--redis): cannot use ${new URL(redis).host}: ${error.message || error.code}`);
  });
  const newNodeNumber = (): number => randomInt(1, 2 ** NODE_NUMBER_BITS);
  return { directory, publicUrl, leaseMs, newNodeNumber };
}

/**
 * Node ends a process at an unhandled rejection, so one game's stray promise would cost everyone their seat. Returns a
 * function that gives that default back.
 */
function surviveRejections({ log, stats }: Environment): () => void {
  const report = (error: unknown): void => {
    log.error({ err: error }, "unhandled rejection");
    stats.count("hook_errors", "");
  };
  process.on("unhandledRejection", report);
  // Node reports a rejection only after the microtasks, so one that follows the last save is yet to come.
  return (): void => void setImmediate(() => process.off("unhandledRejection", report));
}

/** Wires the core to real sockets and the real clock, and resolves once it is listening. */
export function createZoneServer(options: ServerOptions): Promise<ZoneServer> {
  return startServer(options);
}

export async function startServer(options: ServerOptions, development?: Development): Promise<ZoneServer> {
  const settings = parseServerOptions(options);
  const { levels, limits, tls, trustedProxies, seed = randomInt(2 ** 31) } = settings;
  const log = settings.log ? discreet(settings.log) : createLog();
  if (tls) checkTls(tls);
  await listen("opsPort", portProbe, settings.opsHost, settings.opsPort);
  await listen("port", portProbe, settings.host, settings.port);
  // A rush of joins would teach V8 that a tick's arrays are long-lived, and every move after would reach the old heap.
  setFlagsFromString("--no-allocation-site-pretenuring");

  const stats = new Metrics(
    levels.map((level) => level.name),
    droppedLogLines,
  );
  const onError = (error: unknown): void => {
    log.error({ err: error }, "internal error");
    stats.count("internal_errors");
  };
  const clock = new SocketClock(systemClock);
  const timer = new JobTimer(settings.clock ?? clock, onError);
  const listener: Listener<MoveInput> = new Listener({
    timer,
    clock,
    limits,
    tls,
    trustedProxies,
    onError,
    onFailure(error): void {
      log.fatal({ err: error }, "uncaught error: saving and stopping");
      process.exitCode = 1;
      void stop();
    },
    decodeMove,
    createSession: (connection) => zone.createSession(connection),
  });
  const newKey = (): string => randomBytes(18).toString("base64url");
  const environment = { timer, log, stats, onError };
  const authenticate = settings.auth?.(environment) ?? settings.authenticate;
  const studio = { ...settings, seed, authenticate, ...development?.hooks(authenticate) };
  const cluster = await connectCluster(settings);
  const database = await openDatabase(settings).catch(async (error: unknown) => {
    await cluster?.directory.close();
    throw error;
  });
  // With a clock of the caller's own, wall time must pass as that does.
  const offsetMs = Date.now() - timer.now();
  const wallClock = (): number => (settings.clock ? offsetMs + timer.now() : Date.now());
  const zone = new Zone(studio, { ...environment, network: listener, newKey, cluster, database, wallClock });
  const stopWatching = watchWallClock(() => {
    for (const level of zone.map.levels) level.followWallClock();
  });
  const build = { version, node: process.versions.node, uws: uwsBuild.name };

  const stopped = deferred<string[]>();
  void stopped.promise.then(surviveRejections(environment));
  const stop = async (): Promise<string[]> => {
    development?.notePlaces(zone);
    const unsaved = await zone.stop();
    stopWatching();
    await listener.closed;
    await database?.close();
    ops.close();
    stopped.resolve(unsaved);
    return unsaved;
  };

  let url = "";
  const sources = { zone, listener, cluster: zone.cluster, stats, build, url: (): string => url, stop };
  registerGauges(sources);
  const ops = new OpsListener(opsRoutes(sources, { ...studio, development }), onError);

  try {
    // Operators can see a node while it waits to join its cluster. Players cannot reach it until it has.
    const opsUrl = `http://${await listen("opsPort", ops, settings.opsHost, settings.opsPort)}`;
    await zone.start(async () => {
      url = `${tls ? "wss" : "ws"}://${await listen("port", listener, settings.host, settings.port)}`;
    });
    const hooks = HOOKS.filter((hook) => [settings[hook] ?? []].flat().length > 0);
    const game = { seed, levels: levels.map((level) => level.name), hooks };
    log.info({ url, opsUrl, ...build, ...game, database: database?.description }, "listening");
    log.info(`play in a browser at ${demoUrl(opsUrl)}`);
    log.info(`watch the console at ${new URL("/", demoUrl(opsUrl))}`);
    return {
      ...zone.recordAccess,
      url,
      opsUrl,
      stopped: stopped.promise,
      call: async (...call) => zone.commands.callFrom()(...call),
      announce: (text, audience): boolean => zone.announcer.announce(text, audience),
      find: (who): Contact | undefined => zone.find(who),
      locate: (accounts) => zone.locate(accounts),
      async close(): Promise<void> {
        const unsaved = await stop();
        if (unsaved.length > 0) throw new Error(`Not saved by the shutdown deadline: ${JSON.stringify(unsaved)}`);
      },
    };
  } catch (error) {
    await stop();
    throw error instanceof WrongDatabaseError ? new SettingError(`${DATABASE_SETTING}: ${error.message}`) : error;
  }
}
