import type { Pose } from "../game/game.js";
import type { HostedSeat, Occupant } from "../map/hosted-channel.js";
import type { LevelHost } from "../map/level-host.js";
import type { Grant } from "../map/placement/allocator-api.js";
import type { Arrival, Departure, Member, MemberEvents, RoomPlayer, RoomPort, TransferRequest } from "../room/port.js";
import type { SeatRequest } from "./seating-state.js";
import type { Askers, ClientRequest, Transfer } from "./transfer.js";

/** A player's `Seating`, as their channel and their room report to it. Each event says which seat it is about. */
export interface SeatListener {
  readonly player: RoomPlayer;
  readonly requests: { readonly openJoin: ClientRequest | undefined; add(request: SeatRequest): void };
  mayMerge(seat: AcceptedSeat): boolean;
  settled(): Promise<void>;
  enterIfReady(): void;
  entered(stay: RoomStay, joinedSent: boolean): void;
  exited(stay: RoomStay, departure: Departure): void;
}

/** A seat on this node, from when a player claims it until it is released. */
export class AcceptedSeat implements Occupant {
  /** Undefined if the grant had already lapsed. */
  readonly hosted: HostedSeat | undefined;
  leaving = false;

  constructor(
    private readonly listener: SeatListener,
    readonly level: LevelHost,
    readonly grant: Grant,
    readonly visit: number,
    /** Who is waiting for them to get in. It is forgotten once they have. */
    public request: Askers | undefined,
  ) {
    this.hosted = level.find(grant.channel)?.claim(grant.seat.id, this);
  }

  get mergeable(): boolean {
    return this.listener.mayMerge(this);
  }

  relocate(blockId: number | undefined): Promise<void> {
    const transfer: Transfer = { by: "server", level: this.level.config.type, blockId };
    this.listener.requests.add({ kind: "move", from: this, transfer });
    return this.listener.settled();
  }

  roomEnded(): void {
    this.listener.enterIfReady();
  }

  release(): void {
    this.hosted?.channel.release(this.hosted);
  }
}

/** A player in a room, from the `join` call until the `exited` event. */
export class RoomStay implements MemberEvents {
  readonly member: Member;
  /** Where they stood when they exited. */
  lastPosition: Pose | undefined;
  /** The join that the room answered in its last `joined`. */
  echoed: ClientRequest | undefined;
  /** A join that the client sent again, which waits for the room's next `entered` or `exited`. */
  repeat: SeatRequest | undefined;

  constructor(
    private readonly listener: SeatListener,
    readonly seat: AcceptedSeat,
    readonly room: RoomPort,
    /** What brought them here. */
    readonly transfer: Transfer,
    travelMs: number,
  ) {
    const { position, afterRestart, carried = false } = transfer;
    const arrival: Arrival = { visit: seat.visit, position, afterRestart, carried, travelMs };
    this.member = room.join(this, arrival);
  }

  get player(): RoomPlayer {
    return this.listener.player;
  }

  requestIdForJoined(): number {
    // While they leave, an unanswered join is for their next room.
    this.echoed = this.seat.leaving ? undefined : this.listener.requests.openJoin;
    return this.echoed?.id ?? 0;
  }

  get levelName(): string {
    return this.seat.level.config.name;
  }

  /** How much longer the game holds their body. */
  get heldMs(): number {
    return this.room.heldMs(this.member);
  }

  entered(joinedSent: boolean): void {
    this.listener.entered(this, joinedSent);
  }

  exited(departure: Departure): void {
    this.lastPosition = departure.position;
    this.listener.exited(this, departure);
  }

  transferRequested(game: TransferRequest): void {
    this.listener.requests.add({ kind: "move", from: this.seat, transfer: { ...game.destination, by: "game" }, game });
  }

  /** A level's public channels are copies of one map, so a player who moves between them keeps their position. */
  positionAfter(level: LevelHost, { position, instanceKey }: Transfer): Transfer["position"] {
    const { seat } = this;
    const sameMap = seat.level === level && seat.grant.channel.instanceKey === undefined && instanceKey === undefined;
    return position ?? (sameMap ? this.lastPosition : undefined);
  }
}
