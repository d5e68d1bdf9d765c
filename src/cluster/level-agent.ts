import { GAME_LIMITS } from "../game/checks.js";
import { deferred } from "../jobs/deferred.js";
import { within } from "../jobs/waits.js";
import { isGameEvent } from "../level/level-asks.js";
import type { ChannelSnapshot, HostedChannel } from "../map/hosted-channel.js";
import type { LevelHost } from "../map/level-host.js";
import type {
  ChannelListing,
  ChannelRef,
  ChannelReport,
  EvacuationOrder,
  Grant,
  OnQueued,
  SeatAllocatorApi,
  SeatQuery,
  SeatRequest,
  Versions,
} from "../map/placement/allocator-api.js";
import { UNAVAILABLE } from "../map/placement/seat-allocator.js";
import type { RoomStatus } from "../room/port.js";
import type { Refusal } from "../transport/packets.js";
import type { Arguments, Handlers, HostCalls, Result } from "./calls.js";
import { LeaderClient } from "./leader-client.js";
import { LevelEvents } from "./level-events.js";
import type { Node } from "./node.js";

/**
 * Connects this node's `LevelHost` to the level's leader, the node that assigns its seats. It forwards
 * `SeatAllocatorApi` calls to the leader, and `handlers` serves the leader's calls.
 */
export class LevelAgent implements SeatAllocatorApi {
  readonly leader: LeaderClient;
  private readonly queueing = new Map<number, OnQueued>();
  private readonly events: LevelEvents;
  /** Channels being handed to another node. `sync` reports them, or a new leader would reuse their IDs. */
  private readonly inTransit = new Set<ChannelReport>();
  private requests = 0;

  readonly handlers: Handlers<HostCalls> = {
    sync: ({ epoch }, from) => this.sync(from, epoch),
    queued: ({ id, position, rank }) => this.queueing.get(id)?.(position, rank),
    reserve: ({ epoch, grant }) => epoch === this.leader.epoch && !this.self.isStopping && this.level.reserve(grant),
    unreserve: ({ grant }) => this.level.unreserve(grant),
    merge: ({ channel, order }) => this.level.merge(channel, order),
    clear: ({ channel, order }) => this.level.evacuate(channel, order),
    disband: ({ channel }) => this.level.disband(channel),
    publish: ({ news }) => this.level.publish(news),
    adopt: ({ snapshot }) => this.adopt(snapshot),
  };

  constructor(
    readonly level: LevelHost,
    private readonly self: Node,
  ) {
    this.leader = new LeaderClient(level.config.name, self);
    this.events = new LevelEvents(this.leader, self.environment.onError);
  }

  /** The number of level events that the leader has not acknowledged. */
  get unsentEvents(): number {
    return this.events.size;
  }

  /** True until each channel's new node has told the leader of it. The leader frees the IDs of a node that leaves sooner. */
  get isHandingOver(): boolean {
    return this.inTransit.size > 0;
  }

  request(query: SeatQuery, onQueued: OnQueued): SeatRequest {
    const id = ++this.requests;
    let { rank } = query;
    const answer = deferred<Grant | Refusal>();
    let over = false;
    const end = (outcome: Grant | Refusal | undefined): void => {
      if (over && outcome && !("reason" in outcome)) this.giveBack(outcome);
      over = true;
      timeout.cancel();
      this.queueing.delete(id);
      answer.resolve(outcome ?? UNAVAILABLE);
    };
    const cancel = (): void => {
      if (!over) this.leader.tell("cancel", { id });
      end(undefined);
    };
    const timeout = this.leader.startTimeout(cancel);
    this.queueing.set(id, (position, given) => {
      timeout.cancel();
      rank = given;
      onQueued(position, rank);
    });
    // Each new leader gets the request with its latest `rank`, so that the queue keeps its order.
    const call = (): Arguments<"request"> => ({ id, query: { ...query, rank } });
    void this.leader.callUntilAnswered("request", call, () => !over).then(end);
    return { answer: answer.promise, cancel };
  }

  giveBack(grant: Grant): void {
    this.self.rpc.tell(grant.channel.node, "unreserve", { grant }, this.level.config.name);
  }

  released(seatId: number): void {
    this.leader.tell("released", { seatId });
  }

  statusChanged(channel: ChannelRef, status: RoomStatus): void {
    this.leader.tell("statusChanged", { channel, status });
  }

  list(): Promise<ChannelListing[] | undefined> {
    return this.leader.callWithTimeout("list", {});
  }

  send(event: string): void {
    // All rooms share this queue. When it is full the event is dropped, since a throw would fail an unrelated room.
    // Questions have a limit of their own.
    if (this.events.size >= GAME_LIMITS.levelEventsWaiting && isGameEvent(event)) {
      this.self.environment.log.error(
        { levelName: this.level.config.name },
        "too many level events are waiting: one is dropped",
      );
      return;
    }
    this.events.push(event);
  }

  async setCapacity(capacity: number): Promise<boolean> {
    return (await this.leader.callWithTimeout("setCapacity", { capacity })) === true;
  }

  evacuate(channelId: number, order: EvacuationOrder = "start"): Promise<Result<"evacuate">> {
    return this.leader.callWithTimeout("evacuate", { channelId, order });
  }

  stop(): void {
    this.leader.close();
  }

  /** Gives a channel to another node, with its number and its players, unless no node can take it. */
  async handOver(channel: HostedChannel, needs: Versions[]): Promise<void> {
    const node = (await this.leader.callWithTimeout("prepareMove", { channel: channel.ref, needs }))?.node;
    if (node === undefined || this.self.isStopping) return;
    const { rpc, environment, membership } = this.self;
    await channel.handOff(node, async (snapshot) => {
      const report: ChannelReport = { channel: channel.ref, status: "ended", seats: snapshot.seats };
      this.inTransit.add(report);
      const adoption =
        snapshot.seats.length > 0
          ? rpc.call(node, "adopt", { snapshot }, this.level.config.name)
          : Promise.resolve(false);
      void adoption.then(() => {
        this.inTransit.delete(report);
        this.leader.tell("handedOver", { channel: channel.ref });
      });
      // While Redis is down, `adoption` stays pending. The channel's ID stays in `inTransit` until it ends, but the
      // players' last saves cannot wait that long.
      return (await within(environment.timer, membership.leaseMs, adoption)) === true;
    });
  }

  private sync(node: string, epoch: number): Result<"sync"> {
    if (!this.leader.follow({ node, epoch })) return undefined;
    this.level.questions.askAgain();
    const ours = [...this.level.channels.values()].filter(({ ref, moved }) => ref.node === this.self.node && !moved);
    return { reports: [...ours.map((channel) => channel.report()), ...this.inTransit], snapshot: this.level.snapshot };
  }

  private async adopt(snapshot: ChannelSnapshot): Promise<boolean> {
    const channel = this.self.isStopping ? undefined : this.level.adopt(snapshot);
    // Tell the leader before answering. Otherwise the sender could leave first, and the leader would free the ID.
    if (channel) await this.leader.call("adopted", { report: channel.report() });
    return channel !== undefined;
  }
}
