// Everything that one node can ask of another. Arguments and results are JSON. Call and field names are the protocol
// between nodes: renaming one needs a new `CLUSTER_FORMAT`.

import type { LevelSnapshot, LevelUpdate } from "../level/level-copy.js";
import type { ChannelSnapshot } from "../map/hosted-channel.js";
import type {
  ChannelListing,
  ChannelRef,
  ChannelReport,
  EvacuationAnswer,
  EvacuationOrder,
  Grant,
  MergeOrder,
  SeatQuery,
  Versions,
} from "../map/placement/allocator-api.js";
import type { Sighting } from "../messaging/locator.js";
import type { NameUse } from "../messaging/names.js";
import type { DocumentKey } from "../persistence/storage.js";
import type { RoomStatus } from "../room/port.js";
import type { Redirect } from "../session/redirects.js";
import type { Refusal } from "../transport/packets.js";
import type { HandoffState } from "./handoff.js";

/** Calls to a level's leader, the node that has its lease. A result of undefined means "ask the next leader". */
export interface LeaderCalls {
  request(call: { id: number; query: SeatQuery }): Grant | Refusal;
  cancel(call: { id: number }): void;
  released(call: { seatId: number }): void;
  statusChanged(call: { channel: ChannelRef; status: RoomStatus }): void;
  list(call: object): ChannelListing[];
  /** `first` is the number of the first event, counted by the calling node. The rest follow on. */
  events(call: { first: number; events: string[] }): true;
  setCapacity(call: { capacity: number }): boolean;
  evacuate(call: { channelId: number; order: EvacuationOrder }): EvacuationAnswer;
  /** Closes a channel to newcomers, and picks a node to take it that can serve all of these players. */
  prepareMove(call: { channel: ChannelRef; needs: Versions[] }): { node: string | undefined };
  adopted(call: { report: ChannelReport }): void;
  handedOver(call: { channel: ChannelRef }): void;
}

/** Calls from a level's leader or a draining node to a node that runs the level's channels. */
export interface HostCalls {
  /**
   * Announces a new leader, and asks what the node runs. The node then refuses an earlier leader's `sync` or `reserve`.
   */
  sync(call: { epoch: number }): { reports: ChannelReport[]; snapshot: LevelSnapshot };
  queued(call: { id: number; position: number; rank: number }): void;
  reserve(call: { epoch: number; grant: Grant }): boolean;
  unreserve(call: { grant: Grant }): void;
  merge(call: { channel: ChannelRef; order: MergeOrder }): boolean;
  /** Evacuates the channel: each player leaves as soon as they get another seat. */
  clear(call: { channel: ChannelRef; order: EvacuationOrder }): void;
  disband(call: { channel: ChannelRef }): void;
  publish(call: { news: LevelSnapshot | LevelUpdate }): void;
  adopt(call: { snapshot: ChannelSnapshot }): boolean;
}

export interface NodeCalls {
  /** Answers true when the document has been saved and let go, or false as soon as that save fails. */
  evict(call: { id: DocumentKey; waitedMs: number | undefined }): boolean;
  findResumable(call: { resumeKey: string; account: string | undefined }): Redirect;
  /** Takes over a player from the calling node. The result tells the client where to reconnect. */
  receivePlayer(call: { state: HandoffState }): Redirect;
  /** Repeats the result of an earlier era's `receivePlayer`. */
  repeatAnswer(call: { key: string }): Redirect;
  /** The names of the levels that the node has, and of those that it would lead. */
  listLevels(call: object): { names: string[]; wanted: string[] };
  /** A message to a shared handler, in base64, that a player sent to the node that they have just left. */
  handlerMessage(call: { id: string; handler: string; payload: string }): void;
  locate(call: { accounts: string[] }): Sighting[];
  /** Players who have come to the calling node or left it. With `replaces`, all that it told before is out of date. */
  names(call: { changes: { use: NameUse; change: 1 | -1 }[]; replaces: boolean }): void;
  /** Whether this node's database has the mark that a starting node wrote to its own. */
  hasMark(call: { mark: string }): boolean;
  /** Answers a request from another node's console or admin API. */
  operate(call: { question: unknown }): unknown;
}

export interface Calls extends LeaderCalls, HostCalls, NodeCalls {}

export type Arguments<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
export type Result<Name extends keyof Calls> = ReturnType<Calls[Name]> | undefined;

export type Handlers<Group extends Partial<Calls>> = {
  [Name in keyof Group & keyof Calls]: (call: Arguments<Name>, from: string) => Result<Name> | Promise<Result<Name>>;
};
