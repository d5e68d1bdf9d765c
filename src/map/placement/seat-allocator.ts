import { RefusalReason } from "../../gen/zoneline/v1/codes_pb.js";
import type { LevelSnapshot } from "../../level/level-copy.js";
import type { LevelSaves } from "../../level/level-saves.js";
import { LevelState } from "../../level/level-state.js";
import type { RoomStatus } from "../../room/port.js";
import type { Environment } from "../../runtime/environment.js";
import type { Refusal } from "../../transport/packets.js";
import type { LevelConfig } from "../level-config.js";
import type {
  ChannelListing,
  ChannelRef,
  ChannelReport,
  EvacuationAnswer,
  EvacuationOrder,
  Grant,
  Hosts,
  OnQueued,
  SeatAllocatorApi,
  SeatQuery,
  SeatRequest,
} from "./allocator-api.js";
import { Evacuations } from "./evacuations.js";
import { isFull, JoinQueue, type Waiter } from "./join-queue.js";
import { Merger } from "./merger.js";
import { Parties } from "./parties.js";
import { type Channel, RoomManager, type Seat } from "./room-manager.js";

export const UNAVAILABLE: Refusal = { reason: RefusalReason.UNAVAILABLE, retryAfterMs: 2000 };

/** Tries per request. A node refuses a seat only over a change that it has already reported, so few are needed. */
const ATTEMPTS = 4;

function refOf({ id, epoch, instanceKey, node }: ChannelRef): ChannelRef {
  return { id, epoch, instanceKey, node };
}

/**
 * Assigns one level's seats, using a `RoomManager` and the party, queue and merge policies. It also runs the level's
 * `LevelState`. A level has one allocator, even in a cluster.
 */
export class SeatAllocator implements SeatAllocatorApi {
  readonly manager: RoomManager;
  /** Resolves once the level's state is running, and rejects if what was saved of it cannot be used. */
  readonly started: Promise<void>;
  readonly levelState: LevelState;
  private readonly parties: Parties;
  private readonly queue: JoinQueue;
  private readonly merger: Merger | undefined;
  private readonly evacuations: Evacuations;
  private overridden: boolean;
  private publishedVersion = 0;
  private stopped = false;

  constructor(
    config: LevelConfig,
    snapshot: LevelSnapshot,
    private readonly hosts: Hosts,
    environment: Environment,
    /**
     * Epochs, seat IDs, ranks and versions count up from here, so it must exceed any that an earlier allocator used.
     */
    private lastNumber = 0,
    saves?: LevelSaves,
  ) {
    this.overridden = snapshot.overridden;
    const dimensions = {
      capacity: snapshot.overridden ? snapshot.capacity : config.capacity,
      headroom: config.parties.headroom,
      maxChannels: config.maxChannels,
    };
    this.manager = new RoomManager(dimensions, hosts, () => ++this.lastNumber);
    const context = { manager: this.manager, timer: environment.timer, changed: (): void => this.changed() };
    this.evacuations = new Evacuations(this.manager);
    this.parties = new Parties(context, config.parties);
    this.queue = new JoinQueue(context, config.queue, (query) =>
      this.attempt(query, (checked) => this.parties.take(checked)),
    );
    this.merger =
      config.merge &&
      new Merger(context, config.merge, (source, order) => hosts.merge(refOf(source), order), environment.onError);
    this.levelState = new LevelState(config, environment, () => this.publish(), saves);
    this.started = this.levelState.start(snapshot);
  }

  request(query: SeatQuery, onQueued: OnQueued): SeatRequest {
    let waiter: Waiter | undefined;
    let cancelled = false;
    // Every attempt uses the same rank, so that a player keeps their position if a node refuses their seat.
    const rank = query.rank ?? ++this.lastNumber;
    const place = async (): Promise<Grant | Refusal> => {
      for (let attempt = 0; attempt < ATTEMPTS && !cancelled && !this.stopped; attempt++) {
        const seat = await new Promise<Seat | Refusal>((answered) => {
          waiter = { query, rank, onQueued, answered };
          this.seat(waiter);
        });
        if ("reason" in seat) return seat.reason === UNAVAILABLE.reason ? UNAVAILABLE : seat;
        const grant = { channel: refOf(seat.channel), seat: { id: seat.id, party: seat.party } };
        if (await this.hosts.reserve(grant)) {
          // The first order may have come before the channel had a room to take it.
          if (this.evacuations.has(seat.channel)) this.hosts.evacuate(grant.channel, "start");
          return seat.opened ? { ...grant, opened: true } : grant;
        }
        // No `changed()` here: the queue must not advance before the next attempt re-enters it, or others would pass.
        this.release(seat);
      }
      this.changed();
      return UNAVAILABLE;
    };
    const cancel = (): void => {
      cancelled = true;
      if (waiter) this.queue.answer(waiter, UNAVAILABLE);
      this.changed();
    };
    return { answer: place(), cancel };
  }

  giveBack(grant: Grant): void {
    this.hosts.unreserve(grant);
  }

  released(seatId: number): void {
    const seat = this.manager.seats.get(seatId);
    if (seat) this.release(seat);
    this.changed();
  }

  statusChanged(ref: ChannelRef, status: RoomStatus): void {
    const channel = this.manager.find(ref);
    if (channel) this.manager.setStatus(channel, status);
    this.changed();
  }

  async list(): Promise<ChannelListing[]> {
    return [...this.manager.channels.values()]
      .filter(({ instanceKey, status }) => instanceKey === undefined && status !== "ended")
      .sort((a, b) => a.id - b.id)
      .map(({ id, seats, status, closeCount }) => {
        const players = [...seats].filter(({ unfilled }) => !unfilled).length;
        return { channel: id, players, locked: status === "locked" || closeCount > 0 };
      });
  }

  send(event: string): void {
    this.levelState.post(event);
  }

  async setCapacity(capacity: number): Promise<boolean> {
    this.overridden = true;
    this.manager.setCapacity(capacity);
    this.publish();
    this.changed();
    return true;
  }

  async evacuate(channelId: number, order: EvacuationOrder = "start"): Promise<EvacuationAnswer> {
    const channel = this.manager.channels.get(channelId);
    if (!channel) return "no such channel";
    if (order === "start" && this.evacuations.wouldStrand(channel)) return "nowhere to go";
    this.evacuations[order](channel);
    this.hosts.evacuate(refOf(channel), order);
    if (order === "cancel") this.stopWaitingToLeave(channel);
    return "done";
  }

  /** Records channels that nodes are running. If two have the same ID, the older is disbanded. */
  restore(reports: readonly ChannelReport[]): void {
    const { manager } = this;
    for (const report of reports) {
      const { id, epoch } = report.channel;
      const rival = manager.channels.get(id);
      if (id >= manager.dimensions.maxChannels || (rival && rival.epoch > epoch)) {
        this.hosts.disband(report.channel);
        continue;
      }
      // After a handoff, the old node reports the channel as ended. The new node's report takes precedence.
      if (rival?.epoch === epoch && report.status === "ended") continue;
      if (rival) this.forget(rival);
      if (rival && rival.epoch < epoch) this.hosts.disband(refOf(rival));
      for (const seat of manager.restore(report)) this.parties.add(seat, seat.party);
      const evacuating = report.evacuating && manager.find(report.channel);
      if (evacuating) this.evacuations.start(evacuating);
    }
    this.changed();
  }

  /** Called when a channel has left `ref.node`. It is forgotten unless another node has reported adopting it. */
  handedOver(ref: ChannelRef): void {
    const channel = this.manager.find(ref);
    if (channel?.node === ref.node) this.forget(channel);
    this.changed();
  }

  forgetNode(node: string): void {
    for (const channel of this.manager.channels.values()) if (channel.node === node) this.forget(channel);
    this.changed();
  }

  /** Tells every node what has changed, or all there is if one of them is new. */
  publish(whole = false): void {
    const news = this.levelState.takeNews(whole);
    if (!news) return;
    const { overridden, publishedVersion: base } = this;
    this.publishedVersion = ++this.lastNumber;
    const heading = { version: this.publishedVersion, capacity: this.manager.dimensions.capacity, overridden };
    this.hosts.publish("edits" in news ? { ...heading, ...news, base } : { ...heading, ...news });
  }

  stop(): void {
    this.stopped = true;
    this.levelState.stop();
    this.queue.answerAll(UNAVAILABLE);
    for (const channel of this.manager.channels.values()) this.forget(channel);
    this.changed();
  }

  private seat(waiter: Waiter): void {
    const outcome = this.attempt(waiter.query, (checked) => this.seatWithoutWaiting(checked));
    if (outcome && !isFull(outcome)) waiter.answered(outcome);
    else this.queue.enter(waiter);
    this.changed();
  }

  /** Refuses an impossible query. Runs again at the front of the queue, since the capacity may have been lowered. */
  private attempt<Outcome>(query: SeatQuery, seat: (checked: SeatQuery) => Outcome): Outcome | Refusal {
    const { channel = 0, party, partyMaySplit } = query;
    const { maxChannels, capacity } = this.manager.dimensions;
    if (channel >= maxChannels) return { reason: RefusalReason.NO_SUCH_CHANNEL };
    if (!party || party.size <= capacity) return seat(query);
    return partyMaySplit ? seat({ ...query, party: undefined }) : { reason: RefusalReason.PARTY_TOO_LARGE };
  }

  /**
   * Seats a player who may skip the queue: one who is merged, follows their party, enters an instance, or gives up a
   * seat on this level. Undefined if the player must queue.
   */
  private seatWithoutWaiting(query: SeatQuery): Seat | Refusal | undefined {
    if (query.blockId !== undefined) {
      const seat = this.merger?.claim(query.blockId);
      return seat ? this.parties.add(seat, query.party?.key) : { reason: RefusalReason.CHANNEL_FULL };
    }
    return query.current !== undefined || query.instanceKey !== undefined
      ? this.parties.take(query)
      : this.parties.follow(query);
  }

  /** Takes out of the queue those who are in `channel` and wait for any other public one. */
  private stopWaitingToLeave(channel: Channel): void {
    const isLeaving = ({ query }: Waiter): boolean =>
      this.manager.seats.get(query.current ?? -1)?.channel === channel && query.instanceKey === undefined;
    this.queue.answerAll({ reason: RefusalReason.ALREADY_THERE }, isLeaving);
    this.changed();
  }

  private release(seat: Seat): void {
    this.parties.remove(seat);
    this.manager.release(seat);
  }

  private forget(channel: Channel): void {
    for (const seat of channel.seats) this.release(seat);
  }

  private changed(): void {
    this.queue.advance();
    this.merger?.refresh();
  }
}
