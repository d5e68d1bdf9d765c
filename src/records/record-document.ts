import { Document, type Rejection } from "../persistence/document.js";
import type { DocumentWrite, Parts } from "../persistence/storage.js";
import type { PartChanges } from "../persistence/tracked-value.js";

/** A record that this node holds. Between transactions it is only text. */
export class RecordDocument extends Document {
  readonly isPeriodic = false;
  onDropped: (() => void) | undefined;
  /** Set when nobody is using a record that does not exist, so that its fence need not be kept for ever. */
  isForgotten = false;
  /** A transaction has used it. Even one that only read it must fail if another node has had it since. */
  private isUsed = false;

  get currentParts(): Parts {
    return this.parts;
  }

  get bytes(): number {
    return this.length;
  }

  override get hasChanges(): boolean {
    return super.hasChanges || this.isUsed;
  }

  apply(changes: PartChanges): void {
    this.isUsed = true;
    changes.forEach((text, name) => void this.setPart(name, text));
  }

  forgetIfEmpty(): void {
    this.isForgotten = this.parts.size === 0;
    this.mustConfirm ||= this.isForgotten;
  }

  encode(): number {
    return 1;
  }

  override takeWrite(wallMs: number): DocumentWrite | undefined {
    const write = super.takeWrite(wallMs);
    if (!write) return undefined;
    this.isUsed = false;
    return this.isForgotten ? { ...write, forgets: true } : write;
  }

  override writeEnded(write: DocumentWrite, result: "stored" | "failed" | "refused"): void {
    super.writeEnded(write, result);
    this.isUsed ||= result !== "stored" && !write.forgets;
  }

  override discardChanges(): void {
    super.discardChanges();
    this.isUsed = false;
  }

  reject(why: Rejection): void {
    this.drop(why);
    queueMicrotask(() => this.onDropped?.());
  }
}
