import { RefusalReason } from "../gen/zoneline/v1/codes_pb.js";
import type { Join } from "../gen/zoneline/v1/packets_pb.js";
import type { LevelHost } from "../map/level-host.js";
import type { Grant } from "../map/placement/allocator-api.js";
import { UNAVAILABLE } from "../map/placement/seat-allocator.js";
import type { Mailbox } from "../messaging/mailbox.js";
import { OPENING_BANK_MS } from "../room/movement.js";
import type { Departure, LeaveTiming } from "../room/port.js";
import type { Environment } from "../runtime/environment.js";
import type { Refusal } from "../transport/packets.js";
import type { Joiner, JoinRules } from "./join-rules.js";
import type { PendingSeat } from "./pending-seat.js";
import { AcceptedSeat, RoomStay, type SeatListener } from "./room-stay.js";
import { SeatRequests } from "./seat-requests.js";
import type { SeatStatus } from "./seat-status.js";
import * as states from "./seating-state.js";
import { remember, type Transfer, type TransferHistory, type UnfinishedTransfers } from "./transfer.js";

/** Redirects in a row before a player is given up. Three allow for the target node draining, and then the next. */
const MAX_HOPS = 3;

export interface SeatedPlayer extends Joiner {
  readonly mailbox: Mailbox;
  /** Called after every change of state. */
  seatingChanged(): void;
  handOff(node: string, unfinished: UnfinishedTransfers): void;
}

export interface SeatingDependencies extends Pick<Environment, "timer" | "onError"> {
  readonly rules: JoinRules;
  readonly thisNode: () => string;
}

/** Takes one player from seat to seat. Every change of their `SeatingState` is made here. */
export class Seating implements SeatListener {
  /** Resolves when the rooms that the player has left have run the answers that they were waiting for then. */
  answered: Promise<void> | undefined;
  /** Their place in a level's queue. It is apart from the state, since they play on meanwhile. */
  queued: PendingSeat | undefined;
  history: TransferHistory = { party: undefined, chose: false, visits: 0, hops: 0 };
  readonly requests: SeatRequests;
  private current: states.SeatingState = { kind: "unseated" };

  constructor(
    readonly player: SeatedPlayer,
    readonly status: SeatStatus,
    private readonly dependencies: SeatingDependencies,
  ) {
    this.requests = new SeatRequests(this, dependencies.onError);
  }

  get state(): states.SeatingState {
    return this.current;
  }

  get stay(): RoomStay | undefined {
    return states.stayOf(this.state);
  }

  get isBusy(): boolean {
    return !states.isIdle(this.state) || this.requests.anyWaiting;
  }

  /** Only `SeatRequests` calls this, when the request's turn has come. */
  start(request: states.SeatRequest): void {
    if (request.kind === "join") this.join(request.join);
    else if (request.kind === "leave") this.leave();
    else if (request.kind === "place") this.request(request.transfer);
    else if (request.kind === "take") this.take(request.level, request.grant, request.transfer);
    else if (request.kind === "move") this.move(request.from, request.transfer);
    else if (request.kind === "reseat") this.reseat(request.from, request.transfer, request.failed);
    else if (request.kind === "dequeue") this.dequeue(request.pending, request.answer);
    else if (request.kind === "report") this.reportIfUnseated();
    else request.resolve?.();
  }

  /** Sends an unseated player to another node, with their place in any queue. */
  redirect(node: string, seat?: UnfinishedTransfers["seat"]): void {
    const { queued: pending } = this;
    const waitedMs = pending && this.dependencies.timer.now() - pending.sinceMs;
    // A game's `refused` callback cannot go to another node. So its queued transfer is refused here, and one that has
    // a seat on that node counts as having arrived.
    const cannotMove = !pending || pending.game?.awaitsOutcome;
    const queued = cannotMove ? undefined : { ...pending.transfer, rank: pending.rank, waitedMs };
    this.leaveQueue();
    this.set({ kind: "redirecting" });
    if (seat) this.requests.finish(this.requests.current, "arrived");
    this.player.handOff(node, { seat, queued });
  }

  /** Takes effect at once, whatever is under way. A later call with "now" ends a hold that is being waited out. */
  close(when: LeaveTiming): void {
    const { state } = this;
    this.leaveQueue();
    if (state.kind === "requesting") state.pending.abandon();
    if (state.kind === "reserved") state.seat.release();
    if (state.kind === "leaving" && state.after.to === "seat") {
      const { level, grant, accepted } = state.after.next;
      if (accepted) accepted.release();
      else level.allocator.giveBack(grant);
    }
    this.leaveRoom(when, { to: "closed" });
    this.requests.advance();
  }

  /** Resolves when every request so far has ended. */
  settled(): Promise<void> {
    return new Promise((resolve) => this.requests.add({ kind: "wait", resolve }));
  }

  /** The player's connection has dropped or come back, and they may have missed anything. */
  relink(): void {
    const { stay } = this;
    this.requests.link++;
    if (stay) stay.room.relink(stay.member);
    else if (this.player.connection) this.requests.addLater({ kind: "report" });
    this.enterIfReady();
    this.requests.advance();
  }

  // Events from their channel and their room.

  mayMerge(seat: AcceptedSeat): boolean {
    const { stay, history, state } = this;
    if (stay?.seat !== seat || state.kind === "entering" || stay.heldMs > 0) return false;
    const sinceMergeMs = this.dependencies.timer.now() - (history.mergedMs ?? Number.NEGATIVE_INFINITY);
    return !history.chose && sinceMergeMs >= (seat.level.config.merge?.restMs ?? 0);
  }

  entered(stay: RoomStay, joinedSent: boolean): void {
    if (this.state.kind === "entering") this.set({ kind: "seated", stay });
    this.history.hops = 0;
    this.noteArrived(stay.seat);
    if (joinedSent) this.noteJoined(stay);
    // A client stops waiting when it gets `joined` for the level that it queued for, so tell it if it still waits.
    this.status.queued(this.queued);
    this.player.mailbox.deliver();
    this.afterEvent(stay);
  }

  exited(stay: RoomStay, departure: Departure): void {
    const { seat, transfer } = stay;
    const { exit, position, travelMs, carried, unsent, joinedUnsent } = departure;
    const { state } = this;
    this.player.quota.own.leftRoom(travelMs);
    if (departure.answered) this.answered = Promise.all([this.answered, departure.answered]).then(() => undefined);
    const byFault = exit === "failed" || exit === "bounced";
    // Only a player who got into the room has a position.
    if (position) this.history.hops = 0;
    if (position && !byFault) this.noteArrived(seat);
    if (joinedUnsent) this.noteJoined(stay);
    this.status.exited(unsent, departure.result);
    this.set(states.isWaiting(state) ? { ...state, stay: undefined } : { kind: "unseated" });
    seat.release();
    if (state.kind === "leaving") this.afterLeaving(state.after, true);
    else if (exit === "closed") this.requests.addLater({ kind: "report" });
    else {
      if (position && byFault && state.kind !== "entering") this.status.roomFailed();
      this.loseSeat(seat, { ...transfer, position: position ?? transfer.position, carried }, exit === "failed");
    }
    // What a room gave them should not wait for the next periodic save, or for another node to adopt the room.
    if (state.kind !== "leaving" && exit !== "bounced") void this.player.save();
    this.afterEvent(stay);
  }

  // The steps between states.

  private set(state: states.SeatingState): void {
    this.current = state;
    this.player.seatingChanged();
  }

  private afterEvent(stay: RoomStay): void {
    if (stay.repeat) this.requests.addLater(stay.repeat);
    stay.repeat = undefined;
    this.requests.advance();
  }

  private noteArrived(seat: AcceptedSeat): void {
    if (seat.request) this.requests.finish(seat.request, "arrived");
    seat.request = undefined;
  }

  private noteJoined({ seat, echoed }: RoomStay): void {
    this.requests.finish({ client: echoed }, "joined");
    this.status.joined(seat.level);
  }

  /** Stays in `state` until the answer comes, and then calls `next`, unless the player has been closed meanwhile. */
  private waitFor<T>(state: states.Waiting, answer: Promise<T>, next: (answer: T) => void): void {
    this.set(state);
    void answer.then((value) => {
      if (!states.isWaiting(this.state)) return;
      const { stay } = this.state;
      this.requests.advance(() => {
        this.set(stay ? { kind: "seated", stay } : { kind: "unseated" });
        next(value);
      });
    });
  }

  /** A client's own join must pass the rules, and the `allowSwitch` hook of the room that they are in. */
  private join(join: Join): void {
    const { stay } = this;
    this.history.hops = 0;
    const transfer = this.dependencies.rules.check(this.player, join, stay);
    if ("reason" in transfer) return void this.refuse(transfer);
    if (states.isEnding(this.state)) return;
    const { level, channel, instanceKey } = transfer;
    const proceed = (veto: Refusal | undefined): void => {
      if (veto) this.refuse(veto);
      else if (this.queued?.isFor(transfer)) this.keepQueuing(this.queued, transfer);
      else this.request(transfer);
    };
    const verdict = stay?.room.askSwitch(stay.member, { level, channel, instanceKey });
    if (verdict) this.waitFor({ kind: "asking game", transfer, stay }, verdict, proceed);
    else proceed(undefined);
  }

  /** A move counts only from the seat that it was asked for, so a portal that is used twice moves the player once. */
  private move(from: AcceptedSeat, transfer: Transfer): void {
    const { queued } = this;
    const hasMoved = from.leaving || from.visit !== this.history.visits;
    if (transfer.by === "game" ? hasMoved : this.stay?.seat !== from) this.refuse({ reason: RefusalReason.NOT_SEATED });
    else if (transfer.by === "game" && queued?.transfer.by === "game" && queued.isFor(transfer))
      this.refuse({ reason: RefusalReason.TOO_FREQUENT });
    else this.request(transfer);
  }

  private refuse(refusal: Refusal): void {
    const { stay, requests } = this;
    const { current } = requests;
    const position =
      current.kind === "move" && refusal.reason === RefusalReason.ALREADY_THERE && current.transfer.position;
    if (current.kind === "reseat") return void this.giveUp(refusal);
    if (position && stay) stay.room.teleport(stay.member, position);
    requests.finish(current, position && stay ? "arrived" : refusal);
  }

  /** Asks for a seat. Every refusal comes before the player leaves their room. */
  private request(transfer: Transfer): void {
    if (states.isEnding(this.state)) return;
    const { stay } = this;
    const from = { current: stay, lastParty: this.history.party };
    const pending = this.dependencies.rules.requestSeat(this.player, transfer, from, (moved) => {
      if (moved === this.queued) this.status.queued(moved);
    });
    if ("reason" in pending) return void this.refuse(pending);
    // `requestSeat` runs the studio's hooks, and closes the player if one throws.
    if (states.isEnding(this.state)) return void pending.abandon();
    const state = { kind: "requesting", transfer: pending.transfer, pending, stay } as const;
    this.waitFor(state, pending.firstAnswer, (answer) => {
      if (!answer) this.enterQueue(pending);
      else if ("reason" in answer) this.refuse(answer);
      else this.take(pending.level, answer, pending.transfer, stay);
    });
  }

  /** Accepts a granted seat, leaves the current room, and then goes on to the seat. */
  private take(level: LevelHost, grant: Grant, transfer: Transfer, origin = this.stay): void {
    if (states.isEnding(this.state)) return void level.allocator.giveBack(grant);
    const { current } = this.requests;
    const isHere = grant.channel.node === this.dependencies.thisNode();
    const accepted = isHere ? new AcceptedSeat(this, level, grant, ++this.history.visits, current) : undefined;
    // Any seat on a level answers a join that is queued for that level.
    const endsWait = this.queued?.level === level;
    const join = endsWait && !current.client?.id ? this.queued?.client : current.client;
    if (join?.id) this.requests.noteSeated(join);
    if (transfer.by === "client" || endsWait) this.leaveQueue();
    // The game may have called `player.hold` while they queued. A client's own request must wait for that to end.
    const when = transfer.by === "client" ? "after hold" : "now";
    this.leaveRoom(when, { to: "seat", next: { level, grant, transfer, accepted, origin } });
  }

  /** The place in the queue takes the askers over. The client is told of it, so it waits even if it did not ask. */
  private enterQueue(pending: PendingSeat): void {
    const { current } = this.requests;
    this.leaveQueue();
    this.queued = pending;
    pending.client = current.client ?? { id: 0 };
    pending.client.hasSeat = false;
    [pending.game, current.game] = [current.game, undefined];
    if (!this.stay) this.status.leftIfSeated();
    this.status.queued(pending);
    void pending.answer.then((answer) => this.requests.add({ kind: "dequeue", pending, answer }));
  }

  private dequeue(pending: PendingSeat, answer: Grant | Refusal): void {
    if (this.queued !== pending) return;
    this.queued = undefined;
    this.requests.current = pending;
    if ("reason" in answer) this.refuse(answer);
    else this.take(pending.level, answer, { ...pending.transfer, wasQueued: true });
  }

  /** A client whose `queued` was lost with its link asks again, and so do impatient players. */
  private keepQueuing(pending: PendingSeat, { requestId }: Transfer): void {
    pending.transfer = { ...pending.transfer, requestId };
    pending.client = this.requests.current.client;
    this.status.queued(pending);
  }

  private leaveQueue(): void {
    // The game hears that its transfer was dropped once the request that drops it has ended.
    if (this.queued?.game) this.requests.addLater({ kind: "wait", game: this.queued.game });
    this.queued?.abandon();
    this.queued = undefined;
  }

  private leave(): void {
    this.leaveQueue();
    this.leaveRoom("after hold", { to: "unseated", request: this.requests.current });
  }

  private leaveRoom(when: LeaveTiming, after: states.AfterLeaving): void {
    const { stay } = this;
    if (!stay) return void this.afterLeaving(after, false);
    stay.seat.leaving = true;
    this.set({ kind: "leaving", stay, after });
    stay.room.leave(stay.member, when);
  }

  private afterLeaving(after: states.AfterLeaving, hadRoom: boolean): void {
    if (after.to === "closed") this.set({ kind: "closed" });
    else if (after.to === "seat") this.goTo(after.next);
    else {
      this.requests.finish(after.request, "left");
      if (hadRoom) void this.player.save();
    }
  }

  private goTo({ level, grant, transfer: asked, accepted, origin }: states.NextSeat): void {
    const transfer = origin ? { ...asked, position: origin.positionAfter(level, asked) } : asked;
    this.status.goingTo(level);
    if (accepted) {
      this.dependencies.rules.noteSeat(this.player, level, grant, transfer);
      remember(this.history, transfer, grant, this.dependencies.timer.now());
      this.set({ kind: "reserved", transfer, seat: accepted });
      this.enterIfReady();
    } else if (++this.history.hops <= MAX_HOPS) {
      this.redirect(grant.channel.node, { grant, transfer: { ...transfer, requestId: this.requests.seatedJoin?.id } });
    } else {
      level.allocator.giveBack(grant);
      this.giveUp(UNAVAILABLE);
    }
  }

  enterIfReady(): void {
    if (this.state.kind !== "reserved") return;
    const { seat, transfer } = this.state;
    const channel = seat.hosted?.channel;
    if (!channel) {
      this.set({ kind: "unseated" });
      this.loseSeat(seat, { ...transfer, carried: false }, false);
    } else if (this.player.connection || channel.status === "ended") {
      // A room that has ended turns them away with `exited`, which is what gets them placed again.
      const travelMs = this.player.quota.own.travelForRoom(OPENING_BANK_MS);
      this.set({ kind: "entering", stay: new RoomStay(this, seat, channel.room, transfer, travelMs) });
    }
  }

  /** The join or the transfer that brought them to the seat is still open if they never got in. */
  private loseSeat(from: AcceptedSeat, transfer: Transfer, failed: boolean): void {
    this.requests.addLater({ kind: "reseat", from, transfer, failed, game: from.request?.game });
    if (from.request) from.request.game = undefined;
  }

  /** Finds another seat on the level for a player who lost theirs: in the same room, if that has moved to another node. */
  private reseat(lost: AcceptedSeat, { position, carried }: Transfer, failed: boolean): void {
    const { level } = lost;
    const { current, openJoin } = this.requests;
    const { instanceKey } = lost.grant.channel;
    const requestId = openJoin?.id;
    const transfer: Transfer = { by: "server", level: level.config.type, instanceKey, position, requestId };
    current.client = openJoin;
    const placeAgain = (): void => {
      // To ask again would cost them their place in the queue, and their request its answer.
      if (this.queued?.isFor(transfer)) this.reportIfUnseated();
      else if (failed && !this.player.quota.own.take("secondChances"))
        this.giveUp({ reason: RefusalReason.ROOM_FAILED });
      else this.request(transfer);
    };
    // If the room has moved, this is the player's seat on its new node. It is given back unless they take it.
    const { forwarded } = lost.hosted ?? {};
    let taken = false;
    // A request that was already under way may have found them a seat.
    if (this.state.kind === "unseated" && !forwarded) placeAgain();
    else if (this.state.kind === "unseated" && forwarded) {
      this.waitFor({ kind: "following room", transfer, stay: undefined }, forwarded, (grant) => {
        taken = true;
        if (grant)
          this.take(level, grant, { ...transfer, channel: grant.channel.id, party: this.history.party, carried });
        else placeAgain();
      });
    }
    void forwarded?.then((grant) => grant && !taken && level.allocator.giveBack(grant));
  }

  private giveUp(refusal: Refusal): void {
    this.status.leftIfSeated();
    this.requests.finish({ client: this.requests.openJoin ?? { id: 0 } }, refusal);
    this.requests.noteSeated(undefined);
    this.status.queued(this.queued);
  }

  private reportIfUnseated(): void {
    if (this.state.kind !== "unseated") return;
    // A queued client that has never had a seat gets no `left`, which it might take as a reason to join again.
    if (!this.queued || this.history.visits > 0) this.status.left();
    this.status.queued(this.queued);
  }
}
