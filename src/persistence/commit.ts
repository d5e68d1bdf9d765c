import type { Deferred } from "../jobs/deferred.js";
import type { Environment } from "../runtime/environment.js";
import type { Document } from "./document.js";
import type { Outgoing, SaveGroup } from "./save-group.js";
import type { CommitMarks, Conflict, DocumentKey, DocumentWrite, Storage } from "./storage.js";

/** About what a write costs the database beside its parts. */
const WRITE_OVERHEAD_BYTES = 1024;

export type CommitResult =
  | { readonly kind: "stored" | "loaded" }
  | { readonly kind: "refused"; readonly conflicts: readonly (Conflict | undefined)[] }
  | { readonly kind: "failed"; readonly error: unknown };

/** See `CommitMarks`. */
export interface MarkSource {
  /** Returns a text that no node has used. */
  make(): string;
  /** The marks that the next commit can remove. */
  readonly spent: string[];
}

/** For a log line. */
function namesOf(ids: readonly DocumentKey[]): object {
  const [account, levelName] = ["account", "level"].map((kind) => ids.find((id) => id.kind === kind)?.key);
  return { account, levelName, documents: ids.length };
}

/** One attempt to store a group's changes, or to load those of its documents that need it first. */
export class Commit {
  private readonly writes = new Map<Document, DocumentWrite>();
  private readonly outcome: Deferred<boolean> | undefined;
  private outgoing: Outgoing[];
  private loading: readonly Document[] = [];

  constructor(
    private readonly storage: Storage,
    private readonly marks: MarkSource,
    group: SaveGroup,
    /** What is left of `group`, which must wait for this commit. */
    private readonly successors: readonly SaveGroup[],
  ) {
    this.outcome = group.outcome;
    this.outgoing = group.outgoing.sort((a, b) => a.order - b.order);
    group.outcome = undefined;
    group.outgoing = [];
    for (const successor of successors) successor.waitsFor.add(this);
  }

  async load(documents: readonly Document[]): Promise<CommitResult> {
    this.loading = documents;
    try {
      for (const document of documents) await document.load(this.storage);
      return { kind: "loaded" };
    } catch (error) {
      return { kind: "failed", error };
    }
  }

  /** Takes the changes of documents that have just been encoded. Returns about how many bytes they are. */
  take(documents: readonly Document[], wallMs: number): number {
    for (const document of documents) if (document.dropped) document.discardChanges();
    // The lost changes may be one side of a trade, so no other changes that are grouped with them can be kept.
    if (documents.some(({ hasLostChanges }) => hasLostChanges)) {
      for (const document of documents) {
        if (document.hasChanges) document.reject("rolled back");
        document.discardChanges();
        document.hasLostChanges = false;
      }
      for (const outgoing of this.outgoing) outgoing.isDropped = true;
    }
    let bytes = 0;
    for (const document of documents) {
      const write = document.dropped ? undefined : document.takeWrite(wallMs);
      if (!write) continue;
      this.writes.set(document, write);
      bytes += WRITE_OVERHEAD_BYTES;
      for (const text of write.changes.values()) bytes += text?.length ?? 0;
    }
    return bytes;
  }

  async send(): Promise<CommitResult> {
    const { writes } = this;
    try {
      if (this.outgoing.some(({ isDropped }) => isDropped)) await this.settleDropped();
      const sent = this.outgoing.map(({ command }) => command).filter((command) => command !== undefined);
      if (writes.size + sent.length === 0) return { kind: "stored" };
      const current = [...writes.keys()].map(({ claim }) => claim.isCurrent());
      // Most claims give the same promise.
      const conflicts = (await Promise.all(new Set(current))).includes(false)
        ? (await Promise.all(current)).map((isCurrent) => (isCurrent ? undefined : "stale"))
        : await this.storage.commit([...writes.values()], sent, this.takeMarks());
      return conflicts ? { kind: "refused", conflicts } : { kind: "stored" };
    } catch (error) {
      return { kind: "failed", error };
    }
  }

  /** Returns the groups that can go on. Unless all was stored, they have become one again, and it has the changes back. */
  end(result: CommitResult, { log, stats }: Environment): SaveGroup[] {
    const { writes, outgoing, outcome, successors } = this;
    for (const { current } of successors) current.waitsFor.delete(this);
    if (result.kind === "stored") {
      this.settle(outgoing, true);
      writes.forEach((write, document) => {
        stats.count("saves", "saved");
        document.writeEnded(write, "stored");
      });
      outcome?.resolve(true);
      // Many may have been merged again meanwhile.
      return [...new Set(successors.map(({ current }) => current))];
    }

    const group = successors.reduce((merged, { current }) => merged.current.merge(current)).current;
    group.outgoing = outgoing.concat(group.outgoing);
    if (outcome) group.takeOutcome(outcome);
    for (const [document, write] of writes) document.writeEnded(write, result.kind === "failed" ? "failed" : "refused");
    if (result.kind === "failed") {
      const ids = [...writes.keys(), ...this.loading].map(({ id }) => id);
      for (const _ of writes) stats.count("saves", "failed");
      const what = this.loading.length > 0 ? "load" : "save";
      log.error({ err: result.error, ...namesOf(ids) }, `${what} failed, and will be tried again`);
      group.outcome?.resolve(false);
      group.outcome = undefined;
    } else if (result.kind === "refused") {
      for (const [index, [document, { base }]] of [...writes].entries()) {
        const conflict = result.conflicts[index];
        if (conflict === "other base" && base !== undefined) document.writeWhole();
        else if (conflict) {
          stats.count("saves", "stale");
          document.reject("stale");
        }
      }
    }
    return [group];
  }

  private takeMarks(): CommitMarks | undefined {
    const { outgoing, marks, storage } = this;
    if (outgoing.length === 0 || !storage.hasMark) return undefined;
    const mark = marks.make();
    for (const each of outgoing) each.mark ??= mark;
    return { add: [...new Set(outgoing.map(({ mark }) => mark as string))], remove: marks.spent.splice(0) };
  }

  /** An earlier attempt may have been stored although it threw. Nobody may then be told that it was not. */
  private async settleDropped(): Promise<void> {
    for (const mark of new Set(this.outgoing.filter(({ isDropped }) => isDropped).map(({ mark }) => mark))) {
      const isStored = mark !== undefined && (await this.storage.hasMark?.(mark)) === true;
      const isSettled = (outgoing: Outgoing): boolean => outgoing.isDropped === true && outgoing.mark === mark;
      this.settle(this.outgoing.filter(isSettled), isStored);
      this.outgoing = this.outgoing.filter((outgoing) => !isSettled(outgoing));
    }
  }

  private settle(outgoing: readonly Outgoing[], isStored: boolean): void {
    for (const mark of new Set(outgoing.map(({ mark }) => mark))) if (mark !== undefined) this.marks.spent.push(mark);
    for (const { settle } of outgoing) settle(isStored);
  }
}
