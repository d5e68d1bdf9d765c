// All that passes between a room and the layers above it. Calls go in through `RoomPort`, and events come out.

import type {
  Addressee,
  Call,
  CharacterActions,
  Destination,
  Game,
  Identity,
  Player,
  PlayerData,
  Pose,
  Position,
  SharedHandler,
  Who,
  World,
} from "../game/game.js";
import type { AccountLocation, PlayerPlace } from "../game/location.js";
import type { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { ChatScope, RequestFailure } from "../gen/zoneline/v1/packets_pb.js";
import type { DataOwner } from "../persistence/journal.js";
import type { SaveUnit } from "../persistence/save-group.js";
import type { Witness } from "../persistence/witness.js";
import type { Connection } from "../transport/connection.js";
import type { MoveInput } from "../transport/move-decoder.js";
import type { Refusal } from "../transport/packets.js";
import type { Cause } from "./message-budget.js";

/** The handle that `join` returns, which names a player in later calls. Its one field only keeps other types from fitting. */
export interface Member {
  readonly isPlayer: true;
}

/** A game calls `player.hold` to keep a body in its room, as in combat. "after hold" waits until that has run out. */
export type LeaveTiming = "now" | "after hold";

/** A call about a player is queued, and runs in order in the room's next tick, unless it says otherwise. */
export interface RoomPort {
  /** Its players are saved together. */
  readonly saveUnit: SaveUnit;
  /** The caller has a seat, and keeps it until `exited`. */
  join(events: MemberEvents, arrival: Arrival): Member;
  leave(member: Member, when: LeaveTiming): void;
  /** The player's connection has dropped, come back, or both. */
  relink(member: Member): void;
  move(member: Member, move: MoveInput): void;
  /** `payload` must be the caller's own copy, since it waits for the tick. `missed` runs if the room cannot take it then. */
  message(member: Member, handler: string, payload: Uint8Array, missed?: () => void): void;
  /** As `message`, for a `request` hook. */
  request(member: Member, mail: RequestMail, missed: () => void): void;
  /** Asks each `allowChat` hook, and then calls `deliver`, which sends the chat line or refuses it. */
  chat(member: Member, text: string, scope: ChatScope, deliver: () => Refusal | undefined): void;
  /** At once. */
  teleport(member: Member, position: Position): void;
  /** Sends with this tick's frame. False if the player has yet to enter, or is leaving. */
  send(member: Member, mail: PacketMail): boolean;
  /** Like `send`, but true only if the frame will go to the connection that the player has now. */
  tell(member: Member, packet: Uint8Array): boolean;
  /** The player's next packet is one that they are waiting for, so it goes before the next tick if it can keep its order. */
  expectAnswer(member: Member): void;
  /** Runs or sends what is in the inbox. */
  deliverMail(member: Member, inbox: Inbox): void;
  /** At once. False if the player is not in the room, or it has ended. */
  runJob(member: Member, mail: JobMail): boolean;
  /** Whether the game lets the player switch. Undefined if it has no hook for that, so there is nothing to wait for. */
  askSwitch(member: Member, to: Destination): Promise<Refusal | undefined> | undefined;
  /** Undefined unless the player is in the room now. */
  positionOf(member: Member): Pose | undefined;
  /** How much of the player's `player.hold` is left. */
  heldMs(member: Member): number;

  broadcast(packet: Uint8Array): void;
  /** Runs `job` when this tick's frames have been sent. */
  afterSending(job: () => void): void;
  /** Runs `job` in a tick after `delayMs`, unless the room has ended by then. */
  after(delayMs: number, job: () => void): void;
  /** The level's shared state has changed, so the game's `levelChanged` hook should run. */
  levelChanged(): void;
  /** True if, in one tick, the room is open, `playersAgree` returns true, and the game's `allowMerge` allows it. */
  askMerge(playersAgree: () => boolean): Promise<boolean>;
  /**
   * For a room that moves to another node. In one job it runs the game's `pack`, calls `beforeEnd` with the result, and
   * ends the room. Resolves with what `beforeEnd` returned, or undefined if the room ended some other way first.
   */
  pack<T>(beforeEnd: (packed: string | undefined) => T): Promise<T | undefined>;
  /** Ends the room at once, with nothing packed. Its players exit as "moved", so that they are placed again. */
  disband(): void;
  /** Only for a room with no seats left. Nothing of it runs afterwards. */
  dispose(): void;
  count(): { readonly players: number; readonly objects: number };
}

export type RoomStatus = "open" | "locked" | "ended";

export type RoomEnding = "closed" | "failed" | "moved";

export interface RoomEvents {
  /** Once "ended", the status never changes again. */
  statusChanged(status: RoomStatus): void;
}

/** Adds to one player's trail. */
export interface TrailWriter {
  readonly hasDatabase: boolean;
  add(kind: string, detail: string): void;
}

/** A player as a room needs them. They outlast any one room or connection. */
export interface RoomPlayer extends Identity, Recipient {
  /** Undefined while they are in no room. */
  readonly place: PlayerPlace | undefined;
  readonly roundTripMs: number;
  readonly trail: TrailWriter;
  readonly dataOwner: DataOwner<PlayerData>;
  readonly accountOwner: DataOwner<PlayerData>;
  readonly character: string | undefined;
  readonly characterActions: CharacterActions;
  save(): Promise<boolean>;
  close(code: CloseCode): void;
}

export interface Arrival {
  /** Differs for each room that the player enters. */
  readonly visit: number;
  /** If it is undefined, the room picks one of the level's spawn points. */
  readonly position: Position | undefined;
  /** They stood at `position` before the room opened afresh. If a door has shut it off since, they go to a spawn point. */
  readonly afterRestart?: boolean | undefined;
  /** How far the speed check lets them move at once, as time at top speed. It goes with them from room to room. */
  readonly travelMs: number;
  /** The room has moved here from another node with them in it, so they get in even if the game has locked it. */
  readonly carried: boolean;
}

/**
 * Why a player is out of a room. "left" is as they asked. "bounced" is through no fault of theirs: the room had stopped
 * taking players, or a hook threw for another player. A room that ends before it has taken anyone counts as "failed".
 */
export type Exit = "left" | "bounced" | RoomEnding;

export interface Departure {
  readonly exit: Exit;
  /** Undefined if they never got in. */
  readonly position: Pose | undefined;
  /** These two are for their next `Arrival`. */
  readonly travelMs: number;
  readonly carried: boolean;
  /** The packet that the game gave to `room.close`, which their client may have missed. */
  readonly result: Uint8Array | undefined;
  /** What the last tick still had for their client. */
  readonly unsent: Uint8Array[];
  /** They joined or resumed in that same tick, so `unsent` begins with `joined`, and no `entered` came for it. */
  readonly joinedUnsent: boolean;
  /** Resolves when the answers that the room was waiting for have run, since any of them may pay this player. */
  readonly answered: Promise<unknown> | undefined;
}

export interface TransferRequest {
  readonly destination: Destination;
  /** The game gave a `refused` callback, so it must hear if the player never arrives. */
  readonly awaitsOutcome: boolean;
  /** Resolves when the callback has run. */
  refuse(refusal: Refusal): Promise<void>;
}

/** One player's events. Each comes at the end of a tick, when the room has sent its frames. */
export interface MemberEvents {
  readonly player: RoomPlayer;
  /** Called for each `joined` that the room writes. It returns the request ID to echo, or 0. */
  requestIdForJoined(): number;
  /** Comes when they have joined, and again after each resume. `joinedSent` is false if their link was down. */
  entered(joinedSent: boolean): void;
  /** Comes exactly once. */
  exited(departure: Departure): void;
  transferRequested(request: TransferRequest): void;
}

export interface PacketMail {
  readonly packet: Uint8Array;
  /** The levels whose game can read it. It is dropped on any other. Undefined means every level. */
  readonly levels: readonly string[] | undefined;
}

export interface JobMail {
  readonly job: (player: Player) => void;
  /** The room that posted the job. If the job throws, that room fails, and not the one that ran it. */
  readonly poster: { runPosted(job: () => unknown, cause: Cause): void } | undefined;
  /** The messages that the job sends count against this one's limit. */
  readonly cause: Cause;
  /** What the code that posted the job is saved with, which the job must be saved with too. */
  readonly origin?: SaveUnit | undefined;
  done(ran: boolean): void;
}

/** A client's request that has yet to run. */
export interface RequestMail {
  readonly handler: string;
  /** The level that it is meant for, or 0 for any. */
  readonly levelType: number;
  readonly payload: Uint8Array;
  /** Undefined if it must not run after all. */
  start(): RequestCall | undefined;
  refuse(failure: RequestFailure): void;
}

export interface RequestCall extends Witness {
  /** Takes the reply's payload. A promise must not reject. */
  end(outcome: Uint8Array | RequestFailure | Promise<Uint8Array | RequestFailure>): void;
}

export interface Inbox {
  readonly size: number;
  take(): PacketMail | JobMail;
}

/** Who sent a piece of mail. Each sender may have only so much waiting for a player. */
export interface MailSender {
  readonly name: string;
  /** The player whose message caused it, if any. */
  readonly playerId?: bigint | undefined;
}

export interface Recipient {
  readonly id: bigint;
  readonly name: string;
  readonly mailbox: {
    /** True once nothing more that a job does could be saved. */
    readonly isClosed: boolean;
    post(mail: JobMail, sender: MailSender): void;
    /** At once, with or without a room. */
    run(mail: JobMail): void;
    expectAnswer(): void;
  };
  /** Undefined while their link is down. */
  readonly connection: Connection | undefined;
  /** The topics of the groups that they are in. Each new connection of theirs subscribes to these. */
  groups: readonly string[];
  /** The last `private_state` packet of each handler, and of their room's game under the empty name. */
  privateStates: Map<string, Uint8Array> | undefined;
  /** Sends with their room's next frame, or at once if they have none. */
  tell(packet: Uint8Array): void;
}

/** How games and shared handlers send commands to accounts. */
export interface CommandSender {
  declare(handler: SharedHandler, world: World): void;
  callFrom(room?: SaveUnit): Call;
}

/** How a room reaches players who are not in it. */
export interface PlayerFinder {
  /** Only on this node. */
  find(who: Who): Recipient | undefined;
  /** To any node. With a `game`, only to a room that runs it. */
  deliver(who: Who, packet: Uint8Array, sender: MailSender, game?: Game): void;
  /** To a group's topic, on every node. */
  publish(topic: string, packet: Uint8Array): void;
  locate(accounts: readonly Addressee[]): Promise<AccountLocation[]>;
}
