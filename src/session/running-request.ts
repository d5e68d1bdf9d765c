import type { LoggedRequest, RequestLog, RequestOutcome } from "../accounts/request-log.js";
import { RequestFailure } from "../gen/zoneline/v1/packets_pb.js";
import type { JobTimer } from "../jobs/job-timer.js";
import { within } from "../jobs/waits.js";
import type { SaveUnit } from "../persistence/save-group.js";
import type { RequestCall } from "../room/port.js";
import type { PlayerSaves } from "./player-saves.js";

/** How long a hook's promise has to give a reply. It is longer than a `hold`, which `play` waits for. */
const REQUEST_PROMISE_MS = 90_000;

interface Parts {
  readonly log: RequestLog;
  readonly saves: PlayerSaves | undefined;
  readonly timer: JobTimer;
  /** It is in this set while its promise has yet to settle. */
  readonly awaited: Set<RunningRequest>;
}

/** A request whose hook has started. Its reply is sent once it exists, and all that the request changed is stored. */
export class RunningRequest implements RequestCall {
  /** Set if its hook returned a promise. It resolves when that has given an outcome, or is too late to. */
  awaited: Promise<void> | undefined;
  private readonly logged: LoggedRequest;
  private hasOutcome = false;
  private isUnstored = false;
  /** How many commits and transactions its reply is waiting for. */
  private waits = 0;

  constructor(
    private readonly session: number,
    id: number,
    private readonly parts: Parts,
  ) {
    this.logged = parts.log.add(session, id);
  }

  get unit(): SaveUnit | undefined {
    return this.parts.saves?.unit;
  }

  get isRunning(): boolean {
    return !this.hasOutcome;
  }

  /** The log changes along with the data, so the request's ID is in the first commit that has any of its changes. */
  changed(unit: SaveUnit | undefined): void {
    const { log, saves } = this.parts;
    if (!saves) return;
    if (unit) saves.groupWith(unit);
    this.isUnstored = this.logged.lasts = log.hasChanges = true;
  }

  waitFor(work: Promise<unknown>): void {
    this.waits++;
    void work.then(() => {
      this.waits--;
      this.settle();
    });
  }

  end(outcome: RequestOutcome | Promise<RequestOutcome>): void {
    this.parts.awaited.delete(this);
    if (this.hasOutcome) return;
    if (outcome instanceof Promise) {
      const inTime = within(this.parts.timer, REQUEST_PROMISE_MS, outcome);
      this.awaited = inTime.then((late = RequestFailure.RAN) => this.end(late));
      this.parts.awaited.add(this);
      return;
    }
    this.hasOutcome = true;
    this.parts.log.setOutcome(this.session, this.logged, outcome);
    this.settle();
  }

  private settle(): void {
    const { session, logged } = this;
    const { log, saves } = this.parts;
    if (!this.hasOutcome || this.waits > 0 || logged.isSettled) return;
    // A player who has been rolled back logs in again, and their client then sends the request again.
    if (logged.lasts && saves?.isDropped) return;
    if (!this.isUnstored) {
      logged.isSettled = true;
      return void log.onSettled?.(session, logged);
    }
    this.isUnstored = false;
    this.waits++;
    saves?.whenStored((isStored) => {
      if (!isStored) log.setOutcome(session, logged, RequestFailure.MAY_HAVE_RUN);
      this.waits--;
      this.settle();
    });
  }
}
