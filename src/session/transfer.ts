import type { Destination, Party } from "../game/game.js";
import type { Grant } from "../map/placement/allocator-api.js";
import type { TransferRequest } from "../room/port.js";

/** A client's `join` or `leave`. The ID is 0 if it gave none, or waits for something that it did not ask for. */
export interface ClientRequest {
  readonly id: number;
  hasSeat?: boolean;
  /** These two are values of `SeatRequests.link`. An answer on an earlier connection may have been lost. */
  sentOn?: number;
  answeredOn?: number;
}

/** Who is waiting to hear how a request ends. */
export interface Askers {
  client?: ClientRequest | undefined;
  game?: TransferRequest | undefined;
}

/** One attempt to get a player a seat. It is JSON, since it may be finished on another node. */
export interface Transfer extends Destination {
  /** The "server" moves a player only within a level that has admitted them: for a merge, a drain or a failed room. */
  readonly by: "client" | "game" | "server";
  /** Of the client's `join`. */
  readonly requestId?: number | undefined;
  readonly party?: Party | undefined;
  /** Names the seats that a merge has set aside. */
  readonly blockId?: number | undefined;
  /** The player was in this same room on another node. */
  readonly carried?: boolean | undefined;
  /** The `place` hook sent the player back to the level that they last left. */
  readonly toLastPlace?: boolean;
  /** `zoneline dev` is putting the player back where they stood, in a room that has opened afresh. */
  readonly afterRestart?: boolean;
  /** It starts the level's switch cooldown. */
  readonly isSwitch?: boolean;
  /** Which of the player's budgets pays if it opens a channel. The game's own transfers have none. */
  readonly opening?: "chosen" | "automatic";
  /** The client still thinks that it is queued for this. */
  readonly wasQueued?: boolean;
  /** These two keep the player's place in a queue that they joined through another node. */
  readonly rank?: number | undefined;
  readonly waitedMs?: number | undefined;
}

/** What a player's past transfers mean for their next. It is JSON, and goes with them from node to node. */
export interface TransferHistory {
  /** The party that they last joined with. */
  party?: Party | undefined;
  /** They picked the channel that they are in, so it is not merged. */
  chose: boolean;
  mergedMs?: number | undefined;
  visits: number;
  /** Nodes that they have been sent to since they were last in a room. */
  hops: number;
}

/** What a player was in the middle of, for their next node to finish. */
export interface UnfinishedTransfers {
  readonly seat?: { readonly grant: Grant; readonly transfer: Transfer } | undefined;
  readonly queued?: Transfer | undefined;
}

/** Notes a transfer that has ended in a seat. */
export function remember(history: TransferHistory, transfer: Transfer, { channel }: Grant, nowMs: number): void {
  history.party = transfer.party;
  if (transfer.by !== "server" || transfer.channel === undefined) history.chose = transfer.channel === channel.id;
  if (transfer.blockId !== undefined) history.mergedMs = nowMs;
}
