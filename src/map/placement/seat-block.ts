import type { JobTimer, Timer } from "../../jobs/job-timer.js";
import { type Channel, isAccepting, type RoomManager, type Seat } from "./room-manager.js";

/** What the placement policies work with. */
export interface PolicyContext {
  readonly manager: RoomManager;
  readonly timer: JobTimer;
  /** A policy calls this after it frees seats, so that the queue can advance. */
  readonly changed: () => void;
}

/** Seats in one channel, set aside for a party or a merge. Those not claimed within `durationMs` are freed. */
export class SeatBlock {
  private readonly seats: Seat[];
  private readonly expiry: Timer;

  constructor(
    private readonly context: PolicyContext,
    readonly channel: Channel,
    count: number,
    durationMs: number,
    /** Called for each seat that leaves the block, whether claimed or freed. */
    private readonly onEach: () => void = (): void => undefined,
  ) {
    this.seats = Array.from({ length: count }, () =>
      Object.assign(context.manager.seatIn(channel), { unfilled: true }),
    );
    this.expiry = context.timer.after(durationMs, () => {
      this.drop();
      context.changed();
    });
  }

  claim(): Seat | undefined {
    const { channel } = this;
    // The channel may have closed, or the capacity been lowered, since the seats were set aside.
    if (!isAccepting(channel) || channel.seats.size > this.context.manager.dimensions.capacity) this.drop();
    const seat = this.next();
    if (seat) seat.unfilled = false;
    return seat;
  }

  drop(): void {
    for (let seat = this.next(); seat; seat = this.next()) this.context.manager.release(seat);
  }

  private next(): Seat | undefined {
    const seat = this.seats.pop();
    if (seat) this.onEach();
    if (this.seats.length === 0) this.expiry.cancel();
    return seat;
  }
}
