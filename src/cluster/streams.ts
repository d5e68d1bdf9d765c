import type { Directory } from "./directory.js";

/** Per stream. Far more than is sent in `leaseMs`, after which a silent node is dead and its stream is dropped. */
const MAX_UNACKNOWLEDGED = 100_000;

/** A message that has gone unacknowledged for this many heartbeats is sent again. */
const RESEND_HEARTBEATS = 3;

export interface Envelope {
  readonly era: number;
  readonly from: string;
  /** A node that has taken a new name can still be handed what was sent to its old one. */
  readonly to: string;
  /** The `sequence` of the last message that `from` has received in order from the recipient. */
  readonly ack: number;
  readonly sequence?: number;
  readonly body?: string;
}

class Stream {
  sent = 0;
  received = 0;
  /** The bodies that await an ack, oldest first. The last has the sequence number `sent`. */
  unacknowledged: string[] = [];
  heartbeatsWithoutAck = 0;
  owesAck = false;
}

/**
 * Reliable delivery over Redis pub/sub, which loses messages when a connection drops. Each message arrives exactly once
 * and in order, until either node dies or `era` (see `View.era`) changes.
 */
export class Streams {
  /** True once a full stream has dropped a message. Delivery is no longer reliable, so this node must rejoin afresh. */
  overflowed = false;
  private readonly streams = new Map<string, Stream>();
  private readonly dead = new Set<string>();

  constructor(
    private readonly directory: Directory,
    private readonly self: string,
    private readonly era: number,
    private readonly deliver: (from: string, body: string) => void,
  ) {}

  /** Every node that this one has sent to or heard from, except those marked dead. */
  get nodes(): string[] {
    return [...this.streams.keys()];
  }

  isDead(node: string): boolean {
    return this.dead.has(node);
  }

  awaitsAck(node: string): boolean {
    return !!this.streams.get(node)?.unacknowledged.length;
  }

  send(to: string, body: string): void {
    if (to === this.self) {
      queueMicrotask(() => this.deliver(to, body));
      return;
    }
    const stream = this.streamTo(to);
    if (!stream) return;
    if (stream.unacknowledged.length >= MAX_UNACKNOWLEDGED) this.overflowed = true;
    else {
      stream.unacknowledged.push(body);
      this.transmit(to, stream, ++stream.sent, body);
    }
  }

  receive({ era, from, to, ack, sequence, body }: Envelope): void {
    const stream = era === this.era && to === this.self ? this.streamTo(from) : undefined;
    if (!stream) return;
    const newlyAcknowledged = stream.unacknowledged.length - (stream.sent - ack);
    if (newlyAcknowledged > 0) {
      stream.unacknowledged.splice(0, newlyAcknowledged);
      stream.heartbeatsWithoutAck = 0;
    }
    if (body === undefined) return;
    stream.owesAck = true;
    // A message after a gap is dropped. The sender resends it, along with the missing ones.
    if (sequence !== stream.received + 1) return;
    stream.received++;
    this.deliver(from, body);
  }

  /** Runs once per heartbeat. Resends messages that seem lost, and sends the acks that no other message has carried. */
  resendAndAck(): void {
    for (const [to, stream] of this.streams) {
      const { unacknowledged, sent } = stream;
      stream.heartbeatsWithoutAck = unacknowledged.length > 0 ? stream.heartbeatsWithoutAck + 1 : 0;
      if (stream.heartbeatsWithoutAck >= RESEND_HEARTBEATS) {
        stream.heartbeatsWithoutAck = 0;
        for (const [index, body] of unacknowledged.entries()) {
          this.transmit(to, stream, sent - unacknowledged.length + index + 1, body);
        }
      }
      if (stream.owesAck) this.transmit(to, stream);
    }
  }

  /** Drops the stream for good. If the node comes back, it uses a new name. */
  markDead(node: string): void {
    this.dead.add(node);
    this.streams.delete(node);
  }

  private streamTo(node: string): Stream | undefined {
    if (this.dead.has(node)) return undefined;
    const stream = this.streams.get(node) ?? new Stream();
    this.streams.set(node, stream);
    return stream;
  }

  private transmit(to: string, stream: Stream, sequence?: number, body?: string): void {
    stream.owesAck = false;
    const envelope: Envelope = { era: this.era, from: this.self, to, ack: stream.received, sequence, body };
    this.directory.send(to, JSON.stringify(envelope));
  }
}
