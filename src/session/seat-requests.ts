import { RefusalReason } from "../gen/zoneline/v1/codes_pb.js";
import { type Join, RequestKind } from "../gen/zoneline/v1/packets_pb.js";
import type { LevelHost } from "../map/level-host.js";
import { UNAVAILABLE } from "../map/placement/seat-allocator.js";
import type { Refusal } from "../transport/packets.js";
import type { Seating } from "./seating.js";
import { isEnding, isIdle, type SeatRequest, transferOf } from "./seating-state.js";
import type { Askers, ClientRequest, Transfer, TransferHistory, UnfinishedTransfers } from "./transfer.js";

/** Each takes a tick or two, so an honest client never has this many joins and leaves waiting. */
const MAX_WAITING_REQUESTS = 32;

/** Starts a player's requests one at a time, and answers each of them once. */
export class SeatRequests {
  /** Resolves when the games have heard every refusal so far, so that a refund is in the player's last save. */
  told: Promise<unknown> | undefined;
  /** The request that is under way. It is empty if there is none. */
  current: SeatRequest | (Askers & { kind?: undefined }) = { kind: undefined };
  private waiting: SeatRequest[] = [];
  /** What the client may send again after a resume: a join that was in a queue, and then its latest request. */
  private recent: readonly ClientRequest[] = [];
  /** Goes up whenever the player's connection drops or comes back. */
  link = 0;
  private advancing = false;

  constructor(
    private readonly seating: Seating,
    private readonly onError: (error: unknown) => void,
  ) {}

  get anyWaiting(): boolean {
    return this.waiting.length > 0;
  }

  /** True while the client should think that it is queued, which includes the way from the queue to the seat. */
  get isQueuing(): boolean {
    const { queued, state } = this.seating;
    const comesFromQueue = this.waiting.some((request) => request.kind === "place" && request.transfer.wasQueued);
    return queued !== undefined || comesFromQueue || !!transferOf(state)?.wasQueued;
  }

  get seatedJoin(): ClientRequest | undefined {
    return this.recent.find(({ hasSeat }) => hasSeat);
  }

  /** The join that the next `joined` on this connection answers. */
  get openJoin(): ClientRequest | undefined {
    return this.seatedJoin?.answeredOn === this.link ? undefined : this.seatedJoin;
  }

  noteSeated(join: ClientRequest | undefined): void {
    for (const request of this.recent) request.hasSeat = request === join;
  }

  join(join: Join): void {
    this.add({ kind: "join", join, client: { id: join.requestId, sentOn: this.link } });
  }

  leave(id: number): void {
    this.add({ kind: "leave", client: { id, sentOn: this.link } });
  }

  /** The studio's choice of a level at login. */
  place(transfer: Transfer): void {
    this.add({ kind: "place", transfer, client: { id: 0 } });
  }

  /** For a player who has come from another node. `level` is that of their seat. */
  carryOn({ seat, queued }: UnfinishedTransfers, history: TransferHistory, level: LevelHost | undefined): void {
    const [inQueue, seated] = [{ id: queued?.requestId ?? 0 }, { id: seat?.transfer.requestId ?? 0 }];
    this.seating.history = history;
    this.recent = [inQueue, seated];
    if (seat && level) this.add({ kind: "take", level, ...seat, client: seated });
    if (queued) this.add({ kind: "place", transfer: { ...queued, wasQueued: true }, client: inQueue });
  }

  /** Only joins, leaves and a game's transfers can come without limit. */
  add(request: SeatRequest): void {
    const isLimited = request.kind === "join" || request.kind === "leave" || request.game;
    if (isLimited && this.waiting.length + 1 >= MAX_WAITING_REQUESTS)
      return void this.finish(request, { reason: RefusalReason.TOO_FREQUENT });
    this.addLater(request);
    this.advance();
  }

  /** For the middle of a change of state: the caller calls `advance` afterwards. A lost seat is replaced first. */
  addLater(request: SeatRequest): void {
    if (request.kind === "reseat") this.waiting.unshift(request);
    else this.waiting.push(request);
  }

  /** Runs the current request's next step, if one is given, and then starts requests for as long as the state is idle. */
  advance(step?: () => void): void {
    if (this.advancing) return;
    this.advancing = true;
    if (step) this.attempt(step);
    while (isIdle(this.seating.state)) {
      this.finish(this.current, "dropped");
      const request = this.waiting.shift();
      this.current = request ?? { kind: undefined };
      if (!request) break;
      this.attempt(() => this.isToRun(request) && this.seating.start(request));
    }
    this.advancing = false;
    // An array that `shift` has emptied keeps its memory.
    if (this.waiting.length === 0) this.waiting = [];
  }

  /** Gives every final answer. A game's transfer may have a price, so only its first outcome counts. */
  finish(request: typeof this.current, outcome: Refusal | "arrived" | "joined" | "left" | "dropped"): void {
    const { status } = this.seating;
    const { client, game } = request;
    const refusal = typeof outcome === "string" ? undefined : outcome;
    request.game = undefined;
    if (game && outcome !== "arrived")
      this.told = Promise.all([this.told, game.refuse(refusal ?? UNAVAILABLE)]).then(() => undefined);
    // A client hears of its seat from the room, which writes the `joined` itself.
    if (outcome === "arrived" || outcome === "dropped") return;
    if (client) client.answeredOn = this.link;
    if (outcome === "left") status.left(client?.id);
    // The text that `admit` gave is meant for the player, whoever asked.
    if (refusal && (client || refusal.reason === RefusalReason.VETOED))
      status.refused(refusal, client?.id ?? 0, request.kind === "leave" ? RequestKind.LEAVE : RequestKind.JOIN);
  }

  /** After a resume a client sends its unanswered request again, so the first on a connection may be a repeat. */
  private isToRun(request: SeatRequest): boolean {
    if (request.kind !== "join" && request.kind !== "leave") return true;
    const { state, queued, stay, status } = this.seating;
    const { client } = request;
    // The client of a player who is changing nodes asks again there.
    if (isEnding(state)) return false;
    // A repeat that was put off is now out of order. If its connection has gone, the client sends what it still wants.
    if (request.wasPutOff && client.sentOn !== this.link) return false;
    const isFirst = client.id !== 0 && this.recent.every(({ sentOn }) => sentOn !== client.sentOn);
    const original = isFirst ? this.recent.findLast(({ id }) => id === client.id) : undefined;
    if (original && original === this.openJoin && stay) {
      // The `joined` that follows the resume should answer it. It is looked at again then, in case the room has ended.
      stay.repeat = { ...request, wasPutOff: true };
    } else if (original && (original.answeredOn === this.link || original === queued?.client)) {
      original.sentOn = client.sentOn;
      if (original.answeredOn !== this.link) status.queued(queued);
    } else {
      this.recent = queued?.client ? [queued.client, client] : [client];
      return true;
    }
    return false;
  }

  private attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.onError(error);
    }
  }
}
