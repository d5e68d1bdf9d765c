import type { CloseCode } from "../gen/zoneline/v1/codes_pb.js";

/** One client. Every method is harmless after a close, and bytes are copied before a call returns. */
export interface Connection {
  /** The client's IP address. */
  readonly address: string;
  /** What its `hello` said. */
  readsAbsoluteRows: boolean;
  send(frame: Uint8Array): void;
  subscribe(topic: string): void;
  unsubscribe(topic: string): void;
  /** Calls back once the client is known to have received every frame sent so far, which may never happen. */
  afterDelivery(callback: () => void): void;
  /** Reports `disconnected` to the session before it returns. */
  close(code: CloseCode): void;
}

/** How a connection ended: the server's close code, "closed" by the client, or "lost" with no close frame. */
export type Ending = CloseCode | "closed" | "lost";

/** Receives a connection's events. `disconnected` comes last, and exactly once. */
export interface Session<Move = never> {
  /** How many it has received. */
  readonly packets: number;
  connected(): void;
  /** The bytes are valid only during the call. */
  received(bytes: Uint8Array): void;
  /** Called instead of `received` for a message that the listener decoded as a move. */
  moved(move: Move): void;
  disconnected(ending: Ending): void;
}

export type SessionFactory<Move = never> = (connection: Connection) => Session<Move>;

export interface Publisher {
  /** Sends `frame` to the topic's current subscribers, in order with each one's other frames. */
  publish(topic: string, frame: Uint8Array): void;
  /** Sends `frame` to each, for a group that changes too often to be worth a topic. */
  multicast(connections: readonly Connection[], frame: Uint8Array): void;
}
