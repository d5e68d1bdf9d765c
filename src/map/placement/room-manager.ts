import { RefusalReason } from "../../gen/zoneline/v1/codes_pb.js";
import type { RoomStatus } from "../../room/port.js";
import type { Refusal } from "../../transport/packets.js";
import {
  type ChannelRef,
  type ChannelReport,
  canServe,
  type Hosts,
  type SeatQuery,
  type Versions,
} from "./allocator-api.js";
import { FirstFit } from "./first-fit.js";

export interface Channel extends ChannelRef {
  readonly seats: Set<Seat>;
  node: string;
  status: RoomStatus;
  /** The number of `RoomManager.close` calls in force. Above 0, the channel accepts no new players. */
  closeCount: number;
}

export interface Seat {
  readonly id: number;
  readonly channel: Channel;
  party?: string | undefined;
  /** True while the seat is in a `SeatBlock`, set aside for a player who has not asked for it yet. */
  unfilled: boolean;
  /** True if the channel was opened for this seat. */
  opened?: boolean;
}

export interface Dimensions {
  readonly capacity: number;
  /** The last seats of each channel, which only someone joining their party may take. */
  readonly headroom: number;
  readonly maxChannels: number;
}

export function isAccepting(channel: Channel): boolean {
  return channel.status === "open" && channel.closeCount === 0;
}

/**
 * One level's channels and seats, as plain records. Fullness is counted in seats, since a room adds a player to its
 * members only on its next tick.
 */
export class RoomManager {
  readonly channels = new Map<number, Channel>();
  readonly seats = new Map<number, Seat>();
  private readonly instances = new Map<string, Channel>();
  /** By channel ID: 1 if the ID is free, and 0 if it is in use. */
  private readonly freeIds: FirstFit;
  /** `vacanciesIn` each channel, by channel ID. */
  private readonly vacancies: FirstFit;

  constructor(
    public dimensions: Dimensions,
    private readonly nodes: Pick<Hosts, "pickNode" | "versionsOf">,
    /** Gives the next channel epoch or seat ID. */
    private readonly nextNumber: () => number,
  ) {
    this.freeIds = new FirstFit(dimensions.maxChannels, 1);
    this.vacancies = new FirstFit(dimensions.maxChannels, 0);
  }

  /** Picks a channel with `size` free seats and takes one. It is synchronous, so no other request can come between. */
  take(query: SeatQuery, size = 1): Seat | Refusal {
    const channel = this.choose(query, size);
    if (channel === RefusalReason.TOO_FREQUENT) return { reason: channel, retryAfterMs: query.opensInMs };
    if (typeof channel === "number") return { reason: channel };
    const opened = channel.seats.size === 0;
    return Object.assign(this.seatIn(channel), { opened });
  }

  /** Takes a seat in a channel that the caller has picked. The caller must check `spareIn` first. */
  seatIn(channel: Channel): Seat {
    if (channel.seats.size >= this.dimensions.capacity) throw new Error(`Channel ${channel.id} would be overfull`);
    return this.add({ id: this.nextNumber(), channel, unfilled: false, opened: false });
  }

  /** Frees a seat, and removes its channel if that was the last. Does nothing for a seat that is already free. */
  release(seat: Seat): void {
    const { channel } = seat;
    if (!channel.seats.delete(seat)) return;
    this.seats.delete(seat.id);
    if (channel.seats.size > 0) {
      this.index(channel);
      return;
    }
    this.setStatus(channel, "ended");
    this.channels.delete(channel.id);
    this.freeIds.set(channel.id, 1);
  }

  /** The number of free seats that any player may take, which leaves out `headroom`. */
  vacanciesIn(channel: Channel): number {
    const { capacity, headroom } = this.dimensions;
    const fillLimit = Math.max(1, capacity - headroom);
    return channel.instanceKey === undefined && isAccepting(channel) ? Math.max(0, fillLimit - channel.seats.size) : 0;
  }

  /** The number of free seats with `headroom` included, for party members and players with an instance's key. */
  spareIn(channel: Channel): number {
    return isAccepting(channel) ? Math.max(0, this.dimensions.capacity - channel.seats.size) : 0;
  }

  /** Whether the player who asks can play on this node. */
  suits(node: string, query: SeatQuery): boolean {
    return node === (query.node ?? node) && canServe(this.versionsOf(node), query);
  }

  versionsOf(node: string): Versions {
    return this.nodes.versionsOf?.(node) ?? { dataVersion: Number.POSITIVE_INFINITY };
  }

  /** The channel with the most vacancies, if any has one. */
  emptiest(): Channel | undefined {
    return this.channels.get(this.vacancies.first(Math.max(1, this.vacancies.largest)) ?? -1);
  }

  find({ id, epoch }: ChannelRef): Channel | undefined {
    const channel = this.channels.get(id);
    return channel?.epoch === epoch ? channel : undefined;
  }

  setStatus(channel: Channel, status: RoomStatus): void {
    if (channel.status === "ended") return;
    channel.status = status;
    // An ended instance frees its key at once, so that its players can open a new instance with the same key.
    const { instanceKey = "" } = channel;
    if (status === "ended" && this.instances.get(instanceKey) === channel) this.instances.delete(instanceKey);
    this.vacancies.set(channel.id, this.vacanciesIn(channel));
  }

  /** Closes the channel to new players until the returned function is called. */
  close(channel: Channel): () => void {
    channel.closeCount++;
    this.index(channel);
    return (): void => {
      channel.closeCount--;
      this.index(channel);
    };
  }

  /** Lowering the capacity evicts nobody. */
  setCapacity(capacity: number): void {
    this.dimensions = { ...this.dimensions, capacity };
    for (const channel of this.channels.values()) this.index(channel);
  }

  /** Records a channel that is already running. Its ID must be free in this manager. */
  restore({ channel: ref, status, seats }: ChannelReport): Seat[] {
    const channel = this.list(ref);
    this.setStatus(channel, status);
    return seats.map((seat) => this.add({ ...seat, channel, unfilled: false }));
  }

  private choose(query: SeatQuery, size: number): Channel | RefusalReason {
    const { channel: id, instanceKey, current, exact } = query;
    const here = this.seats.get(current ?? -1)?.channel;
    if (instanceKey !== undefined) {
      const instance = this.instances.get(instanceKey);
      if (!instance) return exact ? RefusalReason.UNAVAILABLE : this.open(this.freeIds.first(1), query);
      if (instance === here) return RefusalReason.ALREADY_THERE;
      if (!this.suits(instance.node, query)) return RefusalReason.UNAVAILABLE;
      return this.spareIn(instance) > 0 ? instance : RefusalReason.CHANNEL_FULL;
    }
    if (id !== undefined) {
      const named = this.channels.get(id);
      if (!named) return exact ? RefusalReason.UNAVAILABLE : this.open(id, query);
      if (named === here) return RefusalReason.ALREADY_THERE;
      if (this.vacanciesIn(named) >= size && this.suits(named.node, query)) return named;
      if (here || exact) return RefusalReason.CHANNEL_FULL;
    }
    if (here && here.instanceKey === undefined && isAccepting(here)) return RefusalReason.ALREADY_THERE;
    return this.firstWithRoom(query, size) ?? this.open(this.freeIds.first(1), query);
  }

  private firstWithRoom(query: SeatQuery, size: number): Channel | undefined {
    for (let from = 0; ; ) {
      const channel = this.channels.get(this.vacancies.first(size, from) ?? -1);
      if (!channel || this.suits(channel.node, query)) return channel;
      from = channel.id + 1;
    }
  }

  private open(id: number | undefined, query: SeatQuery): Channel | RefusalReason {
    const { instanceKey, opensInMs } = query;
    // A new instance is refused before it would queue, so that nobody waits their turn only to be refused.
    if (opensInMs && (id !== undefined || instanceKey !== undefined)) return RefusalReason.TOO_FREQUENT;
    if (id === undefined) return RefusalReason.LEVEL_FULL;
    const node = this.nodes.pickNode((each) => this.suits(each, query));
    return node === undefined
      ? RefusalReason.UNAVAILABLE
      : this.list({ id, epoch: this.nextNumber(), instanceKey, node });
  }

  private list({ id, epoch, instanceKey, node }: ChannelRef): Channel {
    const channel: Channel = { id, epoch, instanceKey, node, seats: new Set(), status: "open", closeCount: 0 };
    this.freeIds.set(id, 0);
    this.channels.set(id, channel);
    if (instanceKey !== undefined && !this.instances.has(instanceKey)) this.instances.set(instanceKey, channel);
    return channel;
  }

  private add(seat: Seat): Seat {
    seat.channel.seats.add(seat);
    this.seats.set(seat.id, seat);
    this.index(seat.channel);
    return seat;
  }

  private index(channel: Channel): void {
    // An ended channel's ID may belong to a new channel by now.
    if (channel.status !== "ended") this.vacancies.set(channel.id, this.vacanciesIn(channel));
  }
}
