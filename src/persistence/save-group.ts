import type { Deferred } from "../jobs/deferred.js";
import type { Timer } from "../jobs/job-timer.js";
import type { SentCommand } from "./command-storage.js";

/**
 * Something that an item can be in, and that is therefore grouped with others when one may have passed: a document, a
 * guest or a room.
 */
export class SaveUnit {
  /** For a player, the room that they stay grouped with after each save. */
  room: SaveUnit | undefined;
  private ownGroup: SaveGroup | undefined;

  get group(): SaveGroup {
    this.ownGroup = this.ownGroup?.current ?? new SaveGroup();
    return this.ownGroup;
  }

  set group(group: SaveGroup) {
    this.ownGroup = group;
  }
}

/** A command, or a transaction's result, that is waiting for its group to be stored. */
export interface Outgoing {
  readonly command: SentCommand | undefined;
  /** Set once it has been sent. The storage has this mark if, and only if, it has been stored. */
  mark: string | undefined;
  /** It will not be sent again. */
  isDropped?: boolean;
  /** Rises with each command that this node sends. */
  readonly order: number;
  /** Called once: with true when it is stored, or false when it is rolled back. */
  settle(isStored: boolean): void;
}

/** Jobs that cannot wait may post more, which are run too, this many times over. */
export const MAX_JOB_ROUNDS = 4;

/** A job that one unit has posted to another. Until it has run, what it carries is in neither. */
export interface WaitingJob {
  runNow(): void;
}

/** One pass over a group's documents. Its cost is counted in objects that were encoded or compared. */
export interface EncodingPass {
  readonly done: Set<SaveUnit>;
  objects: number;
  /** What the pass before it cost, or 0 if this must be the last. */
  readonly lastObjects: number;
}

/** The units that have been grouped since they were last saved. Their next commit holds all of their changes. */
export class SaveGroup {
  /** Its documents and guests. Rooms point here, but are not listed, so nothing need be told when they end. */
  readonly members = new Set<SaveUnit>();
  /** How many members are saved periodically. */
  periodicCount = 0;
  outgoing: Outgoing[] = [];
  readonly waitingJobs = new Set<WaitingJob>();
  /** What must end before its next save: the commits on their way that it builds on, and any `Saves.postpone`. */
  readonly waitsFor = new Set<object>();
  /** When its next periodic save is due. */
  dueMs = Number.POSITIVE_INFINITY;
  /** When someone wants it saved by. */
  requestedMs = Number.POSITIVE_INFINITY;
  /** After a failure, it is not saved before this. */
  earliestMs = 0;
  /** After a large save, it is not saved before this, unless it `isAwaited`. */
  restUntilMs = 0;
  /** A player is waiting to hear of its next save. */
  isAwaited = false;
  /** When its save began to wait for `waitingJobs`. */
  jobWaitStartMs = Number.POSITIVE_INFINITY;
  /** Failed attempts in a row. */
  failures = 0;
  /** The size of the largest room in it, when that was last saved. */
  roomSize = 0;
  /** Set while a save that is too large for one turn is being encoded. */
  encoding: EncodingPass | undefined;
  /** Resolves when its next attempt ends. */
  outcome: Deferred<boolean> | undefined;
  timer: Timer | undefined;
  private mergedInto: SaveGroup | undefined;

  /** This group, or the one that it has become part of. */
  get current(): SaveGroup {
    let group: SaveGroup = this;
    while (group.mergedInto) group = group.mergedInto;
    return group;
  }

  /** Returns the group that has all of both. */
  merge(other: SaveGroup): SaveGroup {
    if (other === this) return this;
    if (other.members.size > this.members.size) return other.merge(this);
    other.mergedInto = this;
    other.timer?.cancel();
    for (const member of other.members) this.members.add(member);
    for (const job of other.waitingJobs) this.waitingJobs.add(job);
    for (const blocker of other.waitsFor) this.waitsFor.add(blocker);
    // A unit may point at `other` for long, and must not keep these in memory.
    for (const moved of [other.members, other.waitingJobs, other.waitsFor]) moved.clear();
    for (const outgoing of other.outgoing.splice(0)) this.outgoing.push(outgoing);
    this.isAwaited ||= other.isAwaited;
    this.periodicCount += other.periodicCount;
    for (const time of ["dueMs", "requestedMs", "jobWaitStartMs"] as const)
      this[time] = Math.min(this[time], other[time]);
    for (const most of ["earliestMs", "restUntilMs", "failures", "roomSize"] as const)
      this[most] = Math.max(this[most], other[most]);
    if (other.outcome) this.takeOutcome(other.outcome);
    return this;
  }

  /** `outcome` is resolved along with this group's own. */
  takeOutcome(outcome: Deferred<boolean>): void {
    if (this.outcome) void this.outcome.promise.then(outcome.resolve);
    else this.outcome = outcome;
  }

  /** Leaves only players grouped with their rooms. Returns the groups that are left, this one among them. */
  split(isPeriodic: (member: SaveUnit) => boolean): SaveGroup[] {
    const groups = new Map<SaveUnit, SaveGroup>();
    this.periodicCount = 0;
    for (const member of this.members) {
      const roomOrSelf = member.room ?? member;
      const group = groups.get(roomOrSelf) ?? (groups.size === 0 ? this : new SaveGroup());
      groups.set(roomOrSelf, group);
      group.periodicCount += Number(isPeriodic(member));
      if (group === this) continue;
      this.members.delete(member);
      group.members.add(member);
      member.group = roomOrSelf.group = group;
    }
    for (const group of groups.values()) group.roomSize = group.members.size;
    return groups.size > 0 ? [...groups.values()] : [this];
  }
}
