import { readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { createRequire } from "node:module";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { limitsSchema } from "../../src/runtime/limits.js";
import { uwsBuild } from "../../src/transport/uws.js";
import { CACHE, PEERS, ROOT, TLS_FILES } from "./paths.js";
import { VARIANTS, type VariantName } from "./variants/index.js";
import type { Setup } from "./variants/variant.js";
import { HOST, TICK_MS, type Workload } from "./workloads.js";

export interface Server {
  readonly title: string;
  readonly protocol: "zoneline" | "differences" | "colyseus" | "floor";
  /** Only a variant has this. */
  start?(): Promise<Setup>;
  /** Node's arguments. The server's first line is JSON with its `url`. */
  launch(workload: Workload, setup?: Setup): string[];
  variables?(): NodeJS.ProcessEnv;
  /** The path that a player connects to, if a seat must be reserved first. */
  reserve?(url: URL, name: string): Promise<string>;
}

function settingsFile(settings: unknown): string {
  const file = join(CACHE, "settings.json");
  writeFileSync(file, JSON.stringify(settings));
  return file;
}

function tlsFilesFor({ tls }: Workload): string[] {
  return tls ? [TLS_FILES.certFile, TLS_FILES.keyFile] : [];
}

/** Only the level is set. Limits, checks and metrics are the defaults. */
function launchZoneline(
  { minCm, maxCm, tls, battle, isHuddle: _, floorBytes: __, siege, ...rest }: Workload,
  setup: Setup = {},
): string[] {
  const bounds = { min: { x: minCm, y: minCm }, max: { x: maxCm, y: maxCm } };
  const game = siege ? join(CACHE, "siege-game.js") : "field";
  const level = { type: 1, name: "base", game, options: battle, tickMs: TICK_MS, bounds, ...rest };
  const file = settingsFile({ levels: [{ ...level, ...setup.level }], tls: tls && TLS_FILES, ...setup.settings });
  return [join(ROOT, "dist/cli/main.js"), "serve", "--config", file, "--port", "0", "--ops-port", "0"];
}

async function matchmake({ protocol, port }: URL, name: string): Promise<string> {
  const path = "/matchmake/joinOrCreate/field";
  const headers = { "content-type": "application/json" };
  const [client, ca] = protocol === "wss:" ? [https, readFileSync(TLS_FILES.certFile)] : [http];
  const seat = await new Promise<Record<string, string>>((resolve, reject) => {
    client
      .request({ host: HOST, port, path, method: "POST", headers, ca }, (response) => resolve(json(response) as never))
      .on("error", reject)
      .end(JSON.stringify({ name }));
  });
  if (!seat.sessionId) throw new Error(`Colyseus gave no seat: ${JSON.stringify(seat)}`);
  return `/${seat.processId}/${seat.roomId}?sessionId=${seat.sessionId}`;
}

function colyseus(title: string, transport: string, changes: object = {}): Server {
  return {
    title,
    protocol: "colyseus",
    launch: (workload) => [
      join(PEERS, ".cache/colyseus.js"),
      settingsFile({ ...workload, ...changes }),
      transport,
      ...tlsFilesFor(workload),
    ],
    variables: () => ({ BENCH_UWS_PATH: createRequire(import.meta.url).resolve(uwsBuild.module) }),
    reserve: matchmake,
  };
}

function floor(title: string, readPauseMs: number): Server {
  return {
    title,
    protocol: "floor",
    launch: (workload) => [
      join(CACHE, "floor.js"),
      settingsFile(workload),
      String(readPauseMs),
      ...tlsFilesFor(workload),
    ],
  };
}

const servers = {
  zoneline: { title: "Zoneline", protocol: "zoneline", launch: launchZoneline },
  differences: { title: "Zoneline, no absolute rows", protocol: "differences", launch: launchZoneline },
  floor: floor("Floor", 0),
  "floor-paced": floor("Floor, paced", limitsSchema.parse({}).readPauseMs),
  "colyseus-uws": colyseus("Colyseus uWS", "uws"),
  /** Where everyone sees everyone, Colyseus can do without interest management, and encode one patch for all. */
  "colyseus-no-views": colyseus("Colyseus uWS, no views", "uws", { viewRadiusCm: undefined }),
  "colyseus-ws": colyseus("Colyseus ws", "ws"),
} satisfies Record<string, Server>;

const variants = Object.fromEntries(
  Object.entries(VARIANTS).map(([name, { title, start }]) => [name, { ...servers.zoneline, title, start }]),
) as Record<string, Server> as Record<VariantName, Server>;

export type ServerName = keyof typeof servers | VariantName;
export const SERVERS: Record<ServerName, Server> = { ...servers, ...variants };
