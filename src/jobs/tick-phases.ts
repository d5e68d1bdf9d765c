import { Schedule } from "./schedule.js";

/**
 * Each phase's offset, as a fraction of the tick period, in the order that spreads ticks most evenly. More phases would
 * leave too little time to read sockets.
 */
const FRACTIONS = [0, 0.5, 0.25, 0.75];

/** Sending to this many players takes a few milliseconds, which is as long as one room should wait for others. */
const SEATS_PER_PHASE = 1024;

/** A transaction is stored and answered after its tick. With half as many, that can overlap the next phase's hooks. */
const SEATS_PER_PHASE_WITH_RECORDS = 512;

interface TickPhase {
  readonly fraction: number;
  seats: number;
}

export interface PhaseShare {
  readonly schedule: Schedule;
  release(): void;
}

/**
 * Gives each room a phase: the offset in the tick period at which it ticks. At low load rooms share a phase, since each
 * wake-up costs CPU. As load grows they spread over more, to keep latency down.
 */
export class TickPhases {
  private readonly phases: TickPhase[] = FRACTIONS.map((fraction) => ({ fraction, seats: 0 }));
  private readonly seatsPerPhase: number;

  constructor(hasRecords = false) {
    this.seatsPerPhase = hasRecords ? SEATS_PER_PHASE_WITH_RECORDS : SEATS_PER_PHASE;
  }

  take(tickMs: number, seats: number): PhaseShare {
    const phase =
      this.phases.find((each) => each.seats < this.seatsPerPhase) ??
      this.phases.reduce((least, each) => (each.seats < least.seats ? each : least));
    phase.seats += seats;
    return {
      schedule: new Schedule(tickMs, Math.floor(phase.fraction * tickMs)),
      release: (): void => {
        phase.seats -= seats;
      },
    };
  }
}
