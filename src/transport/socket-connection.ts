import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { JobTimer } from "../jobs/job-timer.js";
import { type Rate, TokenBucket } from "../jobs/token-bucket.js";
import type { Connection, Ending, Session, SessionFactory } from "./connection.js";
import type { SocketThread } from "./socket-thread.js";
import { Command, closeBytes } from "./thread-protocol.js";

export interface ConnectionLimits {
  readonly packets: Rate;
  readonly deadLinkMs: number;
}

/** What a listener's connections share. */
export interface ConnectionContext<Move> {
  readonly thread: Pick<SocketThread, "command">;
  readonly limits: ConnectionLimits;
  readonly timer: JobTimer;
  readonly createSession: SessionFactory<Move>;
  ended(connection: SocketConnection<Move>, ending: Ending): void;
}

/** How often backlogs and silence are checked. A backlog can pass its limit by what is sent in this time. */
export const SWEEP_MS = 500;

/** A client is pinged after this share of `deadLinkMs` in silence, and then has a full `deadLinkMs` to answer. */
const QUIET_SHARE = 1 / 12;

/** A link that passes no more than this share of the packet rate may be holding frames back. */
const TRICKLE_SHARE = 0.2;

const NO_CLOSE_FRAME = 1006;

/** Classifies a close that the server did not start. If no close frame came, `reason` is uWS's own text. */
export function endingOf({ code, reason }: { code: number; reason: string }): Ending {
  if (code === NO_CLOSE_FRAME) return reason.includes("too big") ? CloseCode.TOO_LARGE : "lost";
  return code === CloseCode.DEAD_LINK ? "lost" : "closed";
}

/** The game thread's side of one socket. It enforces the limits that depend on the server's clock. */
export class SocketConnection<Move> implements Connection {
  readonly session: Session<Move>;
  isOpen = true;
  readsAbsoluteRows = false;
  /** Frames not yet charged to the `packets` bucket. Charging in batches spares most frames a read of the clock. */
  private uncharged = 0;
  private credit = 0;
  /** Silence is counted in sweeps, not time, so that a stall in the server does not make every client look dead. */
  private silentSweeps = 0;
  private readonly packets: TokenBucket;
  private chargedMs = 0;
  private unansweredPings = 0;
  private onDelivered: (() => void)[] | undefined;

  constructor(
    readonly slot: number,
    readonly address: string,
    private readonly context: ConnectionContext<Move>,
  ) {
    this.chargedMs = context.timer.now();
    this.packets = new TokenBucket(context.limits.packets, this.chargedMs);
    this.credit = context.limits.packets.burst;
    this.session = context.createSession(this);
  }

  send(frame: Uint8Array): void {
    this.command(Command.Send, frame);
  }

  subscribe(topic: string): void {
    this.command(Command.Subscribe, Buffer.from(topic));
  }

  unsubscribe(topic: string): void {
    this.command(Command.Unsubscribe, Buffer.from(topic));
  }

  afterDelivery(callback: () => void): void {
    this.onDelivered = [...(this.onDelivered ?? []), callback];
    this.ping();
  }

  ponged(): void {
    this.heard();
    this.unansweredPings = Math.max(0, this.unansweredPings - 1);
    if (this.unansweredPings > 0) return;
    const { onDelivered = [] } = this;
    this.onDelivered = undefined;
    for (const callback of onDelivered) callback();
  }

  /** Also takes the ending of a socket that has already closed, since the socket thread must still free its slot. */
  close(ending: Ending): void {
    if (!this.isOpen) return;
    this.command(Command.Close, closeBytes(typeof ending === "number" ? ending : NO_CLOSE_FRAME));
    this.isOpen = false;
    this.context.ended(this, ending);
  }

  /** Reads the fields that a move will, so that a whole batch's cache misses overlap. The result means nothing. */
  prefetch(): number {
    return this.silentSweeps + this.session.packets;
  }

  /** Call for every frame received. It shows that the client is alive, and counts against its rate limit. */
  heard(): void {
    this.silentSweeps = 0;
    if (++this.uncharged > this.credit) this.charge(this.context.timer.now());
  }

  /** The periodic check of the client's rate and silence. */
  sweep(nowMs: number): void {
    this.charge(nowMs);
    const { limits } = this.context;
    const quietSweeps = Math.ceil((limits.deadLinkMs * QUIET_SHARE) / SWEEP_MS);
    this.silentSweeps++;
    if ((this.silentSweeps - quietSweeps) * SWEEP_MS >= limits.deadLinkMs) this.close(CloseCode.DEAD_LINK);
    else if (this.silentSweeps === quietSweeps) this.ping();
  }

  private command(command: Command, bytes?: Uint8Array): void {
    if (this.isOpen) this.context.thread.command(command, this.slot, bytes);
  }

  private ping(): void {
    this.unansweredPings++;
    this.command(Command.Ping);
  }

  private charge(nowMs: number): void {
    const { packets, deadLinkMs } = this.context.limits;
    // Frames sent during a stall of the link or of this process arrive all at once, so allow a larger burst then.
    const trickle = (packets.perSecond * TRICKLE_SHARE * SWEEP_MS) / 1000;
    const stalled = this.uncharged <= trickle || nowMs - this.chargedMs > 2 * SWEEP_MS;
    const ceiling = packets.burst + (stalled ? (packets.perSecond * deadLinkMs) / 1000 : 0);
    this.credit = Math.floor(this.packets.settle(nowMs, this.uncharged, ceiling));
    this.chargedMs = nowMs;
    this.uncharged = 0;
    if (this.credit < 0) this.close(CloseCode.TOO_FAST);
  }
}
