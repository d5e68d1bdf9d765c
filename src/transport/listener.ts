import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import { deferred } from "../jobs/deferred.js";
import type { JobTimer, Timer } from "../jobs/job-timer.js";
import type { Connection, Ending, Publisher, SessionFactory } from "./connection.js";
import type { SocketClock } from "./socket-clock.js";
import {
  type ConnectionContext,
  type ConnectionLimits,
  endingOf,
  SocketConnection,
  SWEEP_MS,
} from "./socket-connection.js";
import { SocketThread } from "./socket-thread.js";
import { activeMs, Command, parseClose, Report, type SocketSettings, sharedMs, slotsBytes } from "./thread-protocol.js";
import { loadUws } from "./uws.js";

export interface ListenerOptions<Move> extends Pick<SocketSettings, "trustedProxies" | "tls"> {
  readonly timer: JobTimer;
  /** The socket thread keeps this clock's alarm for as long as it listens. */
  readonly clock: SocketClock;
  readonly limits: ConnectionLimits & SocketSettings["limits"];
  readonly createSession: SessionFactory<Move>;
  /** Returns undefined unless the message is a move. */
  readonly decodeMove: (bytes: Uint8Array) => Move | undefined;
  /** Called when a session throws. Only that session's connection is closed. */
  readonly onError: (error: unknown) => void;
  /** Called when the socket thread has died, and every connection with it. */
  readonly onFailure: (error: unknown) => void;
}

/** The reports of a broken limit. */
const CLOSE_CODES: Partial<Record<Report, CloseCode>> = {
  [Report.Text]: CloseCode.TEXT_FRAME,
  [Report.Oversize]: CloseCode.TOO_LARGE,
  [Report.SlowReader]: CloseCode.SLOW_READER,
  [Report.Overflowed]: CloseCode.TOO_FAST,
};

/** Gives each WebSocket that the socket thread accepts a `Session`. It decodes only moves, and passes on the rest. */
export class Listener<Move> implements Publisher {
  connections = 0;
  /** Stored only because V8 removes reads whose result nothing uses. */
  prefetched = 0;
  private readonly thread = new SocketThread({
    preview: (kind, slot): void => {
      if (kind === Report.Message) this.prefetched ^= this.slots[slot]?.prefetch() ?? 0;
    },
    report: (kind, number, bytes) => this.hear(kind, number, bytes),
    ended: (error) => this.threadEnded(error),
  });
  private readonly context: ConnectionContext<Move>;
  private readonly slots: (SocketConnection<Move> | undefined)[] = [];
  private readonly stopped = deferred<void>();
  private starting: { resolve(port: number): void; reject(error: unknown): void } | undefined;
  private isClosing = false;
  private sweeper: Timer | undefined;

  constructor(private readonly options: ListenerOptions<Move>) {
    // Loaded here first, so that a failure is told plainly, and since a worker cannot set what uWS reads as it loads.
    loadUws();
    this.context = { ...options, thread: this.thread, ended: (connection, ending) => this.forget(connection, ending) };
    options.timer.beforeFlush = this.thread.read;
  }

  get subscriptions(): number {
    return Atomics.load(this.thread.status.subscriptions, 0);
  }

  /** How long each thread has worked since it started. */
  get busyMs(): Record<"game" | "socket", number> {
    return { game: Math.round(activeMs()), socket: Math.round(this.thread.status.busyMs[0] as number) };
  }

  /** Resolves after `close`, once the port is free. */
  get closed(): Promise<void> {
    return this.stopped.promise;
  }

  /** Resolves with the port, which matters when 0 was asked for. */
  listen(host: string, port: number): Promise<number> {
    const { limits, trustedProxies, tls } = this.options;
    return new Promise((resolve, reject) => {
      this.starting = { resolve, reject };
      this.thread.start({ host, port, limits, trustedProxies, tls });
    });
  }

  publish(topic: string, frame: Uint8Array): void {
    const name = Buffer.from(topic);
    this.thread.command(Command.Publish, name.length, name, frame);
  }

  multicast(connections: readonly Connection[], frame: Uint8Array): void {
    const slots: number[] = [];
    for (const { isOpen, slot } of connections as readonly SocketConnection<Move>[]) if (isOpen) slots.push(slot);
    const list = slotsBytes(slots);
    this.thread.command(Command.Multicast, list.length, list, frame);
  }

  /** Stops listening, and closes every connection. */
  close(): void {
    if (this.isClosing) return;
    this.isClosing = true;
    this.options.clock.useThread(undefined);
    for (const connection of this.slots) connection?.close(CloseCode.SHUTDOWN);
    if (this.thread.isRunning) this.thread.command(Command.Stop, 0);
    else this.stopped.resolve();
  }

  private hear(kind: Report, number: number, bytes: Uint8Array): void {
    if (kind < Report.AlarmRang) this.hearClient(kind, number, bytes);
    else if (kind === Report.AlarmRang) this.options.clock.rang(number);
    else if (kind === Report.Time) this.noteArrival(number);
    else if (kind === Report.Listening) {
      if (!this.isClosing) this.options.clock.useThread(this.thread);
      this.starting?.resolve(number);
      this.starting = undefined;
    } else {
      this.thread.command(Command.End, 0);
      this.stopped.resolve();
    }
  }

  private noteArrival(readMs: number): void {
    const { timer } = this.options;
    timer.arrivedMs = Math.floor(timer.now()) - ((sharedMs() - readMs) | 0);
  }

  private hearClient(kind: Report, slot: number, bytes: Uint8Array): void {
    const connection = this.slots[slot];
    try {
      if (kind === Report.Opened) this.accept(slot, Buffer.from(bytes).toString());
      else if (!connection) return;
      else if (kind === Report.Message) this.receive(connection, bytes);
      else if (kind === Report.Pinged) connection.heard();
      else if (kind === Report.Ponged) connection.ponged();
      else connection.close(CLOSE_CODES[kind] ?? endingOf(parseClose(bytes)));
    } catch (error) {
      this.options.onError(error);
      this.slots[slot]?.close(CloseCode.SERVER_ERROR);
    }
  }

  private accept(slot: number, address: string): void {
    const { timer, limits } = this.options;
    const connection = new SocketConnection(slot, address, this.context);
    this.slots[slot] = connection;
    this.connections++;
    // Phase 0 aligns sweeps with the rooms' ticks, which saves wake-ups.
    this.sweeper ??= timer.every(SWEEP_MS, () => this.sweep(), 0);
    connection.session.connected();
    if (this.isClosing) connection.close(CloseCode.SHUTDOWN);
    else if (this.connections > limits.maxConnections) connection.close(CloseCode.SERVER_FULL);
  }

  private receive(connection: SocketConnection<Move>, bytes: Uint8Array): void {
    connection.heard();
    if (!connection.isOpen) return;
    const move = this.options.decodeMove(bytes);
    if (move) connection.session.moved(move);
    else connection.session.received(bytes);
  }

  private sweep(): void {
    const nowMs = this.options.timer.now();
    for (const connection of this.slots) connection?.sweep(nowMs);
    // uWS's own backpressure limit would skip frames, so all are buffered, and a client too far behind is closed.
    this.thread.command(Command.CheckBacklogs, 0);
  }

  private forget(connection: SocketConnection<Move>, ending: Ending): void {
    this.slots[connection.slot] = undefined;
    if (--this.connections === 0) {
      this.sweeper?.cancel();
      this.sweeper = undefined;
    }
    try {
      connection.session.disconnected(ending);
    } catch (error) {
      this.options.onError(error);
    }
  }

  private threadEnded(error: unknown): void {
    for (const connection of this.slots) connection?.close("lost");
    this.options.clock.useThread(undefined);
    this.stopped.resolve();
    const cause = error ?? new Error("The socket thread ended");
    if (this.starting) this.starting.reject(cause);
    else if (error || !this.isClosing) this.options.onFailure(cause);
  }
}
