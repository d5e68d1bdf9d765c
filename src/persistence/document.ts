import type { Claim } from "./claim.js";
import { SaveUnit } from "./save-group.js";
import type { DocumentKey, DocumentWrite, LoadedDocument, Storage } from "./storage.js";

/** "stale": it has been loaded elsewhere since. "rolled back": its changes were grouped with some that were lost. */
export type Rejection = "stale" | "rolled back";

const NO_CHANGES: DocumentWrite["changes"] = new Map();
const NO_RECEIPTS: DocumentWrite["receipts"] = [];

/** Something that lasts, which this node holds. It keeps the text of each part, and knows which have yet to be stored. */
export abstract class Document extends SaveUnit {
  /** Undefined while it must be loaded, which its next save then does first. */
  fence: number | undefined;
  /** Set once nothing more of this copy may be saved. */
  dropped: Rejection | undefined;
  /** Changes of its were discarded, so those of the documents that it is grouped with must be too. */
  hasLostChanges = false;
  /** Its next save is sent even with no changes, to find out whether the database still has its last. */
  mustConfirm = false;
  /** One of its writes is on its way. */
  isWriting = false;
  /** Whether it is saved every `saveIntervalMs`. Otherwise it asks for its own saves. */
  abstract readonly isPeriodic: boolean;
  /** No item passes between it and another document, so nothing need be lost with it. */
  isSavedApart = false;
  /** The length of all its parts. */
  protected length = 0;
  protected parts = new Map<string, string>();
  /** The parts that have changed since its last write was taken, if any have. */
  private unsent: Map<string, string | undefined> | undefined;
  /** The revision that the database should have. Undefined if it has another. */
  private base: number | undefined;
  private lastRevision = 0;
  private loadedRevision = 0;

  constructor(
    readonly id: DocumentKey,
    readonly claim: Claim,
  ) {
    super();
  }

  /** Whether it has changes that an item could be part of, as of the last `encode`. */
  get hasChanges(): boolean {
    return this.unsent !== undefined;
  }

  /** Brings its parts up to date with its value. Returns about how many objects that took. It must not throw. */
  abstract encode(isPeriodicSave: boolean): number;

  /** The database has refused it for good. */
  abstract reject(why: Rejection): void;

  drop(why: Rejection): void {
    this.dropped ??= why;
  }

  async load(storage: Storage): Promise<LoadedDocument> {
    const loaded = await storage.load(this.id);
    const { parts, fence, revision } = loaded;
    this.fence = fence;
    this.base = this.loadedRevision = revision;
    this.lastRevision = Math.max(revision, this.lastRevision);
    this.parts = new Map(parts);
    this.length = [...parts.values()].reduce((sum, text) => sum + text.length, 0);
    this.unsent = undefined;
    return loaded;
  }

  /** A failover can lose a save that the database had confirmed. */
  confirmIfWritten(): void {
    this.mustConfirm ||= this.base !== this.loadedRevision;
  }

  /** Undefined if there is nothing to send. */
  takeWrite(wallMs: number): DocumentWrite | undefined {
    const { id, fence, base, parts, unsent } = this;
    if (fence === undefined || !(this.hasChanges || this.mustConfirm)) return undefined;
    const changes = base === undefined ? new Map(parts) : (unsent ?? NO_CHANGES);
    this.unsent = undefined;
    this.mustConfirm = false;
    this.isWriting = true;
    // From the clock, so that writes on the two sides of a failover do not get the same revision.
    this.lastRevision = Math.max(this.lastRevision + 1, Math.floor(wallMs));
    const { kind, key } = id;
    return {
      kind,
      key,
      fence,
      base,
      revision: this.lastRevision,
      changes,
      parts,
      place: undefined,
      receipts: NO_RECEIPTS,
    };
  }

  /** Unless the write was stored, its changes go into the next. "failed" means that it may have been. */
  writeEnded(write: DocumentWrite, result: "stored" | "failed" | "refused"): void {
    this.isWriting = false;
    if (result === "stored") this.base = write.revision;
    else {
      this.mustConfirm = true;
      for (const name of write.changes.keys()) this.noteUnsent(name);
    }
  }

  /** The database does not have the revision that this copy builds on. */
  writeWhole(): void {
    this.base = undefined;
  }

  discardChanges(): void {
    this.hasLostChanges ||= this.hasChanges;
    this.unsent = undefined;
  }

  /** Called when this node lets go of it. */
  close(): void {}

  protected setPart(name: string, text: string | undefined): void {
    const before = this.parts.get(name);
    if (text === before) return;
    this.length += (text?.length ?? 0) - (before?.length ?? 0);
    if (text === undefined) this.parts.delete(name);
    else this.parts.set(name, text);
    this.noteUnsent(name);
  }

  private noteUnsent(name: string): void {
    this.unsent ??= new Map();
    this.unsent.set(name, this.parts.get(name));
  }
}
