import type { Party } from "../../game/game.js";
import { RefusalReason } from "../../gen/zoneline/v1/codes_pb.js";
import type { Refusal } from "../../transport/packets.js";
import type { SeatQuery } from "./allocator-api.js";
import type { PartyPolicy } from "./policies.js";
import { type Channel, isAccepting, type Seat } from "./room-manager.js";
import { type PolicyContext, SeatBlock } from "./seat-block.js";

interface Group {
  readonly members: Set<Seat>;
  block?: SeatBlock;
}

/** Keeps each party in one channel: the first member to arrive sets seats aside, and the rest follow. */
export class Parties {
  private readonly groups = new Map<string, Group>();
  private readonly unfilledByHost = new Map<string, number>();

  constructor(
    private readonly context: PolicyContext,
    private readonly policy: PartyPolicy,
  ) {}

  /** A seat in a channel that the player's party is in. Undefined if there is no such channel, or none has room. */
  follow(query: SeatQuery): Seat | Refusal | undefined {
    const { manager } = this.context;
    const { party } = query;
    if (!party) return undefined;
    const here = manager.seats.get(query.current ?? -1)?.channel;
    const channels = this.channelsOf(party, query).filter(({ id }) => id === (query.channel ?? id));
    if (here && channels.includes(here)) return { reason: RefusalReason.ALREADY_THERE };
    const block = this.groups.get(party.key)?.block;
    const claimed = block && channels.includes(block.channel) ? block.claim() : undefined;
    if (claimed) return this.add(claimed, party.key);
    const withRoom = channels.find((channel) => manager.spareIn(channel) > 0);
    if (withRoom) return this.add(manager.seatIn(withRoom), party.key);
    // A player seated in an open channel is refused and stays there. One whose channel is closing must go elsewhere.
    return here && isAccepting(here) && channels.length > 0 ? { reason: RefusalReason.CHANNEL_FULL } : undefined;
  }

  /** A seat for any player: with their party if possible, and otherwise wherever `manager` puts them. */
  take(query: SeatQuery): Seat | Refusal {
    const { manager } = this.context;
    const { party } = query;
    if (!party) return manager.take(query);
    const followed = this.follow(query);
    if (followed) return followed;
    const choosing = query.channel !== undefined && query.current !== undefined;
    if (!choosing && this.channelsOf(party, query).length === 0) return this.seatFirstMember(query, party);
    const seat = manager.take(query);
    return "reason" in seat ? seat : this.add(seat, party.key);
  }

  add(seat: Seat, key: string | undefined): Seat {
    if (key === undefined) return seat;
    const group = this.groups.get(key) ?? { members: new Set() };
    this.groups.set(key, group);
    group.members.add(seat);
    seat.party = key;
    return seat;
  }

  /**
   * Forgets a member's seat. The party's `SeatBlock` is dropped when its channel has no member left, so one connection
   * can never tie up more than one party's seats.
   */
  remove(seat: Seat): void {
    const { party = "", channel } = seat;
    const group = this.groups.get(party);
    if (!group?.members.delete(seat)) return;
    const { members, block } = group;
    if (block?.channel === channel && ![...members].some((member) => member.channel === channel)) block.drop();
    if (members.size === 0) this.groups.delete(party);
  }

  /** Seats a party's first member in a channel with room for the whole party, and sets the other seats aside. */
  private seatFirstMember(query: SeatQuery, { key, size }: Party): Seat | Refusal {
    const { manager } = this.context;
    const { holdMs, maxHeldPerHost } = this.policy;
    const { guestHost } = query;
    if (size > 1 && guestHost !== undefined && (this.unfilledByHost.get(guestHost) ?? 0) >= maxHeldPerHost) {
      return { reason: RefusalReason.TOO_FREQUENT, retryAfterMs: holdMs };
    }
    // A seated player who starts a party is placed as if unseated, so that their channel has room for the party.
    const forming = manager.seats.get(query.current ?? -1)?.party !== key;
    const seat = manager.take(forming ? { ...query, current: undefined } : query, size);
    if ("reason" in seat) return seat;
    const group = this.groups.get(this.add(seat, key).party as string) as Group;
    group.block?.drop();
    if (size > 1) {
      this.countUnfilled(guestHost, size - 1);
      group.block = new SeatBlock(this.context, seat.channel, size - 1, holdMs, () =>
        this.countUnfilled(guestHost, -1),
      );
    }
    return seat;
  }

  /** The channels that the party's other members are in, if those accept this player. */
  private channelsOf(party: Party, query: SeatQuery): Channel[] {
    const others = [...(this.groups.get(party.key)?.members ?? [])].filter(({ id }) => id !== query.current);
    const channels = [...new Set(others.map(({ channel }) => channel))];
    return channels.filter((channel) => isAccepting(channel) && this.context.manager.suits(channel.node, query));
  }

  private countUnfilled(guestHost: string | undefined, seats: number): void {
    if (guestHost === undefined) return;
    const unfilled = (this.unfilledByHost.get(guestHost) ?? 0) + seats;
    if (unfilled > 0) this.unfilledByHost.set(guestHost, unfilled);
    else this.unfilledByHost.delete(guestHost);
  }
}
