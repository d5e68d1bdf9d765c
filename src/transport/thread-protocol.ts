// What the game thread and the socket thread say to each other. A record's number is a connection's slot, unless its
// kind says otherwise.

import { performance } from "node:perf_hooks";

/** The first byte of a `ClientPacket` that is a move, or a game's message. Written out, as the socket thread has no codec. */
export const MOVE_TAG = 0x22;
export const GAME_TAG = 0x32;

/** From the game thread. */
export enum Command {
  Send,
  /** The number is the length of a list of slots, which comes before the frame. */
  Multicast,
  /** The number is the length of the topic, which comes before the frame. */
  Publish,
  Subscribe,
  Unsubscribe,
  Ping,
  /** Ends the socket, if it is still open, with the close code in the bytes. Only this frees a slot for reuse. */
  Close,
  /** Asks for `SlowReader` for each socket whose backlog is over the limit. No slot. */
  CheckBacklogs,
  /** Asks for a round of reads at the time in the bytes, and then `AlarmRang`. It replaces any earlier alarm. No slot. */
  SetAlarm,
  /** Ends a batch that the game thread has handed over in the middle of its work. No slot. */
  MoreFollows,
  /** Stops listening, and asks for `Stopped`. No slot. */
  Stop,
  /** The last command. The thread ends once its close frames have been sent. No slot. */
  End,
}

/** From the socket thread. Those before `AlarmRang` are about one client. */
export enum Report {
  /** The bytes are the client's address. */
  Opened,
  Message,
  Text,
  Oversize,
  Pinged,
  Ponged,
  SlowReader,
  /** The client has sent more than its share of a full queue, and is no longer heard. */
  Overflowed,
  /** The bytes are a close code and a reason. */
  Closed,
  /** The number is the one that came with `SetAlarm`. */
  AlarmRang,
  /** The number is the whole `sharedMs`, wrapped to 32 bits, at which the reports that follow were read. */
  Time,
  /** The number is the port. */
  Listening,
  /** The port is free, and no `Opened` follows. No slot. */
  Stopped,
}

export function closeBytes(code: number): Uint8Array {
  return Uint8Array.of(code >> 8, code);
}

export function parseClose(bytes: Uint8Array): { code: number; reason: string } {
  const buffer = Buffer.from(bytes);
  return { code: buffer.readUInt16BE(), reason: buffer.toString("utf8", 2) };
}

const SLOT_BYTES = 4;

export function slotsBytes(slots: readonly number[]): Uint8Array {
  const bytes = Buffer.allocUnsafe(SLOT_BYTES * slots.length);
  let at = 0;
  for (const slot of slots) at = bytes.writeInt32LE(slot, at);
  return bytes;
}

export function parseSlots(bytes: Uint8Array): number[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const slots: number[] = [];
  for (let at = 0; at < bytes.length; at += SLOT_BYTES) slots.push(view.getInt32(at, true));
  return slots;
}

/** Monotonic milliseconds that are the same on both threads. */
export function sharedMs(): number {
  return process.uptime() * 1000;
}

export function alarmBytes(dueMs: number): Uint8Array {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeDoubleLE(dueMs);
  return bytes;
}

export function parseAlarm(bytes: Uint8Array): number {
  return new DataView(bytes.buffer, bytes.byteOffset).getFloat64(0, true);
}

export interface SocketSettings {
  readonly host: string;
  readonly port: number;
  readonly limits: Readonly<
    Record<"maxConnections" | "maxMessageBytes" | "maxBacklogBytes" | "deadLinkMs" | "readPauseMs", number>
  >;
  readonly trustedProxies: readonly string[];
  readonly tls?: { readonly certFile: string; readonly keyFile: string } | undefined;
}

/** Each has one element, in shared memory. The socket thread writes them. */
export interface SocketStatus {
  readonly subscriptions: Int32Array;
  readonly busyMs: Float64Array;
  /** 1 once the thread holds no socket. */
  readonly closed: Int32Array;
}

export interface WorkerData {
  readonly settings: SocketSettings;
  readonly commands: SharedArrayBuffer;
  readonly reports: SharedArrayBuffer;
  readonly status: SocketStatus;
}

/** What goes through the worker's port, beside the error that ends the socket thread. */
export type Signal = "wake" | "exit";

/** How long the calling thread has spent outside its event loop's wait. */
export function activeMs(): number {
  return performance.eventLoopUtilization().active;
}
