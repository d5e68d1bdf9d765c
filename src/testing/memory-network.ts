import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { Connection, Ending, Publisher, Session, SessionFactory } from "../transport/connection.js";

/** The client's side of a connection with no socket. */
export interface Peer {
  frame(bytes: Uint8Array): void;
  closed(ending: Ending): void;
}

export class MemoryConnection implements Connection {
  readonly topics = new Set<string>();
  readsAbsoluteRows = false;
  private session: Session | undefined;

  constructor(
    private readonly network: MemoryNetwork,
    private readonly peer: Peer,
    readonly address: string,
  ) {}

  open(createSession: SessionFactory): void {
    this.session = createSession(this);
    this.session.connected();
  }

  /** Hands the server a message. As with a real socket, its bytes do not survive the call. */
  receive(bytes: Uint8Array): void {
    const borrowed = new Uint8Array(bytes);
    this.session?.received(borrowed);
    borrowed.fill(0xff);
  }

  send(frame: Uint8Array): void {
    if (this.session) this.peer.frame(new Uint8Array(frame));
  }

  subscribe(topic: string): void {
    if (!this.session) return;
    const { subscribers } = this.network;
    subscribers.set(topic, (subscribers.get(topic) ?? new Set()).add(this));
    this.topics.add(topic);
  }

  unsubscribe(topic: string): void {
    const { subscribers } = this.network;
    subscribers.get(topic)?.delete(this);
    if (subscribers.get(topic)?.size === 0) subscribers.delete(topic);
    this.topics.delete(topic);
  }

  afterDelivery(callback: () => void): void {
    callback();
  }

  close(ending: Ending): void {
    const { session } = this;
    this.closeClientSide(ending);
    session?.disconnected(ending);
  }

  /** The server is not told. */
  closeClientSide(ending: Ending): void {
    if (!this.session) return;
    this.session = undefined;
    this.network.connections.delete(this);
    for (const topic of this.topics) this.unsubscribe(topic);
    this.peer.closed(ending);
  }
}

/** Connections and topics in memory, so that the real core runs with no sockets. */
export class MemoryNetwork implements Publisher {
  readonly subscribers = new Map<string, Set<MemoryConnection>>();
  readonly connections = new Set<MemoryConnection>();

  connect(createSession: SessionFactory, peer: Peer, address = "127.0.0.1"): MemoryConnection {
    const connection = new MemoryConnection(this, peer, address);
    this.connections.add(connection);
    connection.open(createSession);
    return connection;
  }

  close(): void {
    for (const connection of this.connections) connection.close(CloseCode.SHUTDOWN);
  }

  /** The server's process has died, so its clients lose their links and it hears nothing. */
  sever(): void {
    for (const connection of this.connections) connection.closeClientSide("lost");
  }

  publish(topic: string, frame: Uint8Array): void {
    for (const connection of this.subscribers.get(topic) ?? []) connection.send(frame);
  }

  multicast(connections: readonly Connection[], frame: Uint8Array): void {
    for (const connection of connections) connection.send(frame);
  }
}
