import { type Deferred, deferred } from "../jobs/deferred.js";
import type { Claimant } from "./claim.js";

export interface Lock<Unsaved> {
  /** Called when someone else wants the document. It must lead to `release`. */
  evict: () => void;
  /** False once whoever asked for the lock has given up, as a login does when its client goes. */
  isWanted: () => boolean;
  /** What the last holder could not save, and passed on with the lock. */
  inherited?: Unsaved | undefined;
  /** Whether whoever is waiting for the lock can take unsaved data with it. */
  canPassOn(): boolean;
  release(unsaved?: Unsaved): void;
}

interface Entry<Unsaved> {
  holder: Lock<Unsaved>;
  ended?: Deferred<void>;
  waiter?:
    | {
        readonly lock: Lock<Unsaved>;
        readonly inherits: boolean;
        readonly turn: Deferred<Lock<Unsaved> | undefined>;
      }
    | undefined;
}

/** One lock for each document that is in use on this node, with at most one waiter. */
export class Locks<Unsaved> {
  private readonly entries = new Map<string, Entry<Unsaved>>();

  isWanted(name: string): boolean {
    const entry = this.entries.get(name);
    return entry !== undefined && (entry.holder.isWanted() || entry.waiter?.lock.isWanted() === true);
  }

  /** Resolves when nobody holds a lock whose name starts with `prefix`. */
  async allReleased(prefix: string): Promise<void> {
    // A Map's iterator also visits the entries that are added meanwhile.
    for (const [name, entry] of this.entries) {
      if (!name.startsWith(prefix)) continue;
      entry.ended ??= deferred();
      await entry.ended.promise;
    }
  }

  /** Evicts the holder and waits for it. Only the latest caller waits: one that is overtaken gets undefined. */
  acquire(name: string, claimant: Claimant): Promise<Lock<Unsaved> | undefined> {
    const lock: Lock<Unsaved> = {
      evict: claimant.evicted,
      isWanted: claimant.stillWants,
      canPassOn: (): boolean => this.entries.get(name)?.waiter?.inherits ?? false,
      release: (unsaved): void => this.release(name, lock, unsaved),
    };
    const entry = this.entries.get(name);
    if (!entry) {
      this.entries.set(name, { holder: lock });
      return Promise.resolve(lock);
    }
    const turn = deferred<Lock<Unsaved> | undefined>();
    entry.waiter?.turn.resolve(undefined);
    entry.waiter = { lock, inherits: claimant.takesUnsaved ?? false, turn };
    entry.holder.evict();
    return turn.promise;
  }

  private release(name: string, lock: Lock<Unsaved>, unsaved: Unsaved | undefined): void {
    const entry = this.entries.get(name);
    if (entry?.holder !== lock) return;
    const { waiter } = entry;
    if (waiter) {
      waiter.lock.inherited = unsaved;
      entry.holder = waiter.lock;
      entry.waiter = undefined;
      waiter.turn.resolve(waiter.lock);
      return;
    }
    this.entries.delete(name);
    entry.ended?.resolve();
  }
}
