import type { Level, RoomLevel } from "../game/game.js";
import { deferred } from "../jobs/deferred.js";
import type { Journal } from "../persistence/journal.js";
import type { SaveUnit } from "../persistence/save-group.js";
import type { RoomLoop } from "./room-loop.js";

/** A player who leaves waits for an answer that asks again, but a game may go on asking for ever. */
const MAX_FOLLOW_UPS = 4;

/** What a room needs of its level's owner, beyond what a game is given. */
export interface LevelOwnerPort {
  /** Checks an event, and returns a function that sends it and calls back once with the answer. */
  prepareQuestion(event: unknown): (id: string, answered: (answer: unknown) => void) => void;
  /** The room has sent an event or read the state, so an item may have passed between the two. */
  groupWith(room: SaveUnit, hasSent: boolean): void;
}

interface Parts {
  readonly loop: RoomLoop;
  readonly journal: Journal;
  readonly owner: LevelOwnerPort;
  /** Its IDs are unique in the cluster, as a question's must be. */
  readonly nextObjectId: () => bigint;
}

/** A level as one room sees it, which adds `ask` to what all of its rooms share. */
export class RoomLevelView {
  readonly api: RoomLevel;
  /** One for each question. It resolves when its answer has run, and so have those of any questions that that asked. */
  private readonly waiting = new Set<Promise<unknown>>();
  /** Set while an answer runs. */
  private followUps: Promise<unknown>[] | undefined;
  /** How many answers in a row have led to the one that is running. */
  private depth = 0;

  constructor(level: Level, { loop, journal, owner, nextObjectId }: Parts) {
    this.api = {
      ...level,
      get state(): Level["state"] {
        owner.groupWith(loop.saveUnit, false);
        return level.state;
      },
      send(event): void {
        level.send(event);
        journal.noteChange(loop.saveUnit);
        journal.defer(() => owner.groupWith(loop.saveUnit, true));
      },
      ask: (event, answered): void => {
        if (typeof answered !== "function") throw new TypeError("level.ask needs a function to call with the answer");
        const send = owner.prepareQuestion(event);
        const { witness } = journal;
        journal.noteChange(loop.saveUnit);
        journal.defer(() => {
          const run = this.track((answer) => journal.attributeTo(witness, () => answered(answer)));
          // The owner has acted on the event by then, so a reward must not be lost with the room.
          send(String(nextObjectId()), (answer) => void loop.runEvenIfEnded(() => run(answer)));
          owner.groupWith(loop.saveUnit, true);
        });
      },
    };
  }

  get isWaiting(): boolean {
    return this.waiting.size > 0;
  }

  /** Resolves when the questions asked so far have been dealt with. Undefined if there are none. */
  get answered(): Promise<unknown> | undefined {
    return this.isWaiting ? Promise.all(this.waiting) : undefined;
  }

  private track(answered: (answer: unknown) => void): (answer: unknown) => unknown {
    const { promise, resolve } = deferred<unknown>();
    this.waiting.add(promise);
    if (this.depth < MAX_FOLLOW_UPS) this.followUps?.push(promise);
    const depth = this.followUps ? this.depth + 1 : 0;
    return (answer): unknown => {
      const followUps: Promise<unknown>[] = [];
      [this.followUps, this.depth] = [followUps, depth];
      try {
        return answered(answer);
      } finally {
        this.followUps = undefined;
        this.waiting.delete(promise);
        resolve(Promise.all(followUps));
      }
    };
  }
}
