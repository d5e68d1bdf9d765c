// The socket thread's entry point and loop: carry out commands, read the sockets, hand over the reports, pause.

import { writeFileSync } from "node:fs";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Multicasts } from "./multicasts.js";
import { PipeReader, PipeWriter } from "./pipe.js";
import { Sockets } from "./sockets.js";
import {
  activeMs,
  Command,
  parseAlarm,
  parseSlots,
  Report,
  type Signal,
  sharedMs,
  type WorkerData,
} from "./thread-protocol.js";
import { WORLD_TOPIC } from "./topics.js";

/** Below this many connections the thread never pauses: there is little to batch, and CPU to spare. */
const READ_PAUSE_CONNECTIONS = 200;

/** In a busy room, moves and games' messages wait for a tick anyway. So they are kept for an alarm that is this near. */
const MAX_HOLD_MS = 60;

/** Once this many `bytes` are kept, they go `leadMs` before the alarm. A large tick then does not start by decoding them. */
const LARGE_INPUT = { bytes: 16 * 1024, leadMs: 4 };

/** Node treats a longer delay as 1 ms. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** How often the thread checks whether the game thread has stalled. */
const STALL_CHECK_MS = 1000;

/** A `ServerFrame` whose one packet has no kind, which clients ignore. Written out so that this thread needs no codec. */
const KEEP_ALIVE = Uint8Array.of(0x0a, 0);

const port = parentPort as MessagePort;
const { settings, status, ...pipes } = workerData as WorkerData;
const wakeGame = (): void => port.postMessage("wake" satisfies Signal);
const commands = new PipeReader(pipes.commands, wakeGame);
const reports = new PipeWriter(pipes.reports, wakeGame);
let sockets: Sockets;
const multicasts = new Multicasts((slot, frame) => sockets.apply(Command.Send, slot, frame));

let turnIsScheduled = false;
let hasReadSincePause = false;
let mayPause = false;
/** The game thread's alarm. Once it is due, it rings at the end of the next turn, which has read the sockets. */
let alarm: { readonly number: number; readonly dueMs: number; isDue: boolean } | undefined;
let alarmTimeout: NodeJS.Timeout | undefined;
/** Whether there is a report that should not wait. */
let isUrgent = false;
let moreFollows = false;
let pausedMs = 0;

function scheduleEndOfTurn(): void {
  if (!turnIsScheduled) setImmediate(endTurn);
  turnIsScheduled = true;
}

function obey(command: Command, number: number, bytes: Uint8Array): void {
  moreFollows = command === Command.MoreFollows;
  if (moreFollows) return;
  if (command !== Command.Multicast) multicasts.flush();
  if (command === Command.Multicast) multicasts.add(parseSlots(bytes.subarray(0, number)), bytes.subarray(number));
  else if (command === Command.Publish) sockets.publish(bytes.subarray(0, number), bytes.subarray(number));
  else if (command === Command.SetAlarm) alarm = { number, dueMs: parseAlarm(bytes), isDue: false };
  else if (command === Command.CheckBacklogs) checkBacklogs();
  else if (command === Command.Stop) stop();
  else if (command === Command.End) port.unref();
  else sockets.apply(command, number, bytes);
  // uWS sends publishes as the event loop turns, so a pause now would delay them.
  mayPause = false;
  scheduleEndOfTurn();
}

function obeyBatch(): void {
  commands.read(obey);
  multicasts.flush();
}

/** While a long tick is being sent, reads wait. They would delay its last frames, and are needed only for the next tick. */
function obeyAll(): void {
  obeyBatch();
  if (!moreFollows) return;
  const untilMs = sharedMs() + MAX_HOLD_MS;
  while (moreFollows && sharedMs() < untilMs) {
    moreFollows = false;
    pause();
    obeyBatch();
  }
}

function endTurn(): void {
  turnIsScheduled = false;
  if (status.closed[0]) return;
  sockets.endRound();
  if (alarm?.isDue) {
    reportNow(Report.AlarmRang, alarm.number);
    alarm = undefined;
  }
  const isBusy = hasReadSincePause && sockets.count >= READ_PAUSE_CONNECTIONS && settings.limits.readPauseMs > 0;
  if (!isBusy || isUrgent || msUntilAlarm() > MAX_HOLD_MS || msUntilHandOver() <= 0) handOver();
  if (isBusy && !isUrgent) {
    // Pause one turn later. epoll rechecks each socket that was just ready, which is cheap only while those sockets are
    // still in the CPU's cache.
    mayPause = !mayPause;
    if (!mayPause) pause();
    // If nothing more is read after a pause, that turn hands over what was waiting.
    scheduleEndOfTurn();
  }
  planNextTurn();
}

/** Carries out the commands that have come, and makes sure that the thread wakes for the alarm. */
function planNextTurn(): void {
  obeyAll();
  // Read once: by a second reading it could be negative, and Node 24 prints a warning for such a timeout.
  const waitMs = msUntilAlarm();
  if (alarm && waitMs <= 0) {
    alarm.isDue = true;
    scheduleEndOfTurn();
  }
  if (turnIsScheduled) commands.stayAwake();
  else goIdle(waitMs);
}

function goIdle(waitMs: number): void {
  noteBusyTime();
  clearTimeout(alarmTimeout);
  if (alarm) alarmTimeout = setTimeout(scheduleEndOfTurn, Math.min(Math.ceil(waitMs), LONGEST_DELAY_MS)).unref();
}

function msUntilAlarm(): number {
  return alarm ? alarm.dueMs - sharedMs() : Number.POSITIVE_INFINITY;
}

function msUntilHandOver(): number {
  return msUntilAlarm() - (reports.unflushedBytes >= LARGE_INPUT.bytes ? LARGE_INPUT.leadMs : 0);
}

function reportNow(kind: Report, number: number): void {
  reports.write(kind, number);
  isUrgent = true;
}

function handOver(): void {
  reports.flush();
  isUrgent = reports.unflushedBytes > 0;
}

/** Moves wait for the tick anyway, and waking for each costs more than handling it. Any command ends the pause. */
function pause(): void {
  const startMs = sharedMs();
  hasReadSincePause = false;
  commands.wait(Math.min(settings.limits.readPauseMs, msUntilHandOver()));
  pausedMs += sharedMs() - startMs;
}

function noteBusyTime(): void {
  status.busyMs[0] = activeMs() - pausedMs;
}

function checkBacklogs(): void {
  const { writtenBytes } = reports;
  sockets.checkBacklogs();
  isUrgent ||= reports.writtenBytes > writtenBytes;
  // A thread that always has work notes its time only here.
  noteBusyTime();
}

/**
 * Clients give up on a server that does not answer their `ping`. So while the game thread leaves its input unread,
 * players get `KEEP_ALIVE`. That ends after `deadLinkMs`, so that they do leave a server that has hung.
 */
function coverForStalls(): void {
  let writtenAtLastCheck = 0;
  let readAtLastCheck = 0;
  let stalledMs = 0;
  setInterval(() => {
    const { readBytes, writtenBytes } = reports;
    const isBehind = readBytes < writtenAtLastCheck && !status.closed[0];
    stalledMs = readBytes === readAtLastCheck && isBehind ? stalledMs + STALL_CHECK_MS : 0;
    if (isBehind && stalledMs < settings.limits.deadLinkMs) sockets.publish(WORLD_TOPIC, KEEP_ALIVE);
    writtenAtLastCheck = writtenBytes;
    readAtLastCheck = readBytes;
  }, STALL_CHECK_MS).unref();
}

function stop(): void {
  sockets.stopListening();
  reportNow(Report.Stopped, 0);
}

/** uWS aborts the process if its thread ends with a socket open, so every way out leads through here. */
function destroy(): void {
  if (status.closed[0]) return;
  sockets?.destroy();
  port.unref();
  Atomics.store(status.closed, 0, 1);
  Atomics.notify(status.closed, 0);
}

process.on("exit", destroy);
process.on("uncaughtException", (error) => {
  port.postMessage(error);
  // Not at once, since uWS may be on the stack.
  setImmediate(destroy);
});
port.on("message", (signal: Signal) => {
  if (status.closed[0]) return;
  obeyAll();
  if (signal === "exit") destroy();
  else scheduleEndOfTurn();
});

// The name that `top -H` and profilers show. Only Linux has this file, and nothing depends on it.
try {
  writeFileSync("/proc/thread-self/comm", "zoneline-socket");
} catch {}

sockets = new Sockets(settings, reports, status, (waitsForTick) => {
  isUrgent ||= !waitsForTick;
  hasReadSincePause = true;
  scheduleEndOfTurn();
});
reports.write(Report.Listening, sockets.listen());
reports.flush();
coverForStalls();
