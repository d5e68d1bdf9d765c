// usage: floor.js WORKLOAD.json READ_PAUSE_MS [CERT_FILE KEY_FILE]
// The least that a server on uWebSockets.js can do: ignore every message, and publish fixed bytes each tick.
// With a pause, it also reads in batches as Zoneline does.

import { readFileSync } from "node:fs";
import { loadUws, type UwsBehavior, type UwsSocket } from "../../src/transport/uws.js";
import { ReadPacer } from "./read-pacer.js";
import { HOST, TICK_MS, type Workload } from "./workloads.js";

const { capacity, floorBytes }: Workload = JSON.parse(readFileSync(process.argv[2] as string, "utf8"));
const [certFile, keyFile] = process.argv.slice(4);
const frame = new Uint8Array(floorBytes);
const uws = loadUws();
const app = certFile && keyFile ? uws.SSLApp({ cert_file_name: certFile, key_file_name: keyFile }) : uws.App();
const topics: string[] = [];
let players = 0;
const schedule = { now: (): number => performance.now(), nextDeadlineMs: performance.now() };
const readPauseMs = Number(process.argv[3]);
const pacer = readPauseMs > 0 ? new ReadPacer(schedule, readPauseMs) : undefined;

const behavior: Partial<UwsBehavior<UwsSocket<unknown>>> = {
  idleTimeout: 0,
  open(socket): void {
    if (players++ % capacity === 0) topics.push(`channel/${topics.length}`);
    socket.subscribe(Buffer.from(topics.at(-1) as string));
  },
  message: (): void => pacer?.heard(players),
};
app.ws("/*", behavior as UwsBehavior<UwsSocket<unknown>>);

// setInterval drifts, and fewer ticks would lower the floor.
function tick(): void {
  for (const topic of topics) app.publish(topic, frame, true);
  schedule.nextDeadlineMs = Math.max(schedule.nextDeadlineMs + TICK_MS, performance.now());
  setTimeout(tick, Math.ceil(schedule.nextDeadlineMs - performance.now()));
}

app.listen(HOST, 0, 0, (socket) => {
  console.log(JSON.stringify({ url: `${certFile ? "wss" : "ws"}://${HOST}:${uws.us_socket_local_port(socket)}` }));
  tick();
});
