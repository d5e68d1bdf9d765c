import type { Connection, Session } from "./connection.js";
import type { SocketConnection } from "./socket-connection.js";

/** A full batch goes at once, so a flooder is cut off within this many moves of its limit. */
const MAX_BATCH_MOVES = 512;

/** Both are on the socket itself: `getUserData` is a native call, and side by side they are fetched together. */
export interface Sender<Move> {
  connection: SocketConnection<Move>;
  session: Session<Move>;
}

/**
 * Holds the moves that one turn of the event loop reads. Each object from a socket to its room is a cache miss. Between
 * system calls the processor waits for them one by one, and in a short loop it fetches many at once.
 */
export class MoveBatch<Move> {
  private senders: Sender<Move>[] = [];
  private moves: Move[] = [];

  constructor(private readonly sessionThrew: (connection: Connection, error: unknown) => void) {}

  add(sender: Sender<Move>, move: Move): void {
    this.senders.push(sender);
    const size = this.moves.push(move);
    if (size === 1) setImmediate(this.deliver);
    else if (size === MAX_BATCH_MOVES) this.deliver();
  }

  /** Call it before anything that must come after the moves read so far. */
  readonly deliver = (): void => {
    const { senders, moves } = this;
    if (moves.length === 0) return;
    this.senders = [];
    this.moves = [];
    // Only fetches them, which is worth a loop of its own.
    for (const { connection, session } of senders) void [connection.isOpen, session.moved];
    for (const { connection } of senders) connection.heard();
    for (let at = 0; at < moves.length; at++) {
      const { connection, session } = senders[at] as Sender<Move>;
      try {
        if (connection.isOpen) session.moved(moves[at] as Move);
      } catch (error) {
        this.sessionThrew(connection, error);
      }
    }
  };
}
