import { deferred } from "../jobs/deferred.js";
import type { Environment } from "../runtime/environment.js";
import { type Claim, type Claimant, type ClaimDocument, UNCONTESTED } from "./claim.js";
import type { Document } from "./document.js";
import { type Lock, Locks } from "./locks.js";
import type { Saves } from "./saves.js";
import { type DocumentKey, nameOf } from "./storage.js";
import { VersionError } from "./versions.js";

/** Sole use of a document, on this node and every other, from before its load until after its last save. */
export interface Lease<Held extends Document> {
  /** Undefined if it is not stored. */
  readonly document: Held | undefined;
  /** It came from the last holder on this node, who could not save it. */
  readonly isInherited: boolean;
  /** Takes the lease over from its claimant. `evict` is called when someone else wants the document. */
  onEvicted(evict: () => void): void;
  /** Makes the last save. Resolves when that is stored, or a later holder has taken up the document instead. */
  release(): Promise<void>;
}

/** Resolves with undefined if there is nothing to save. */
type Load<Held extends Document> = (claim: Claim) => Promise<Held | undefined>;

interface Open {
  readonly id: DocumentKey;
  readonly claim: Claim;
  readonly document: Document | undefined;
}

const always = (): boolean => true;

const ANOTHER_NODE: Claimant = { evicts: true, takesUnsaved: true, stillWants: always, evicted: () => undefined };

/** The documents that this node holds. It gives each to one holder at a time. */
export class Documents {
  private readonly locks = new Locks<Open>();
  private readonly open = new Map<string, Open>();

  constructor(
    /** Undefined if nothing is stored. */
    readonly saves: Saves | undefined,
    /** Undefined on a server that is in no cluster. */
    private readonly claim: ClaimDocument | undefined,
    private readonly environment: Environment,
  ) {}

  /** Those whose last save has yet to be made. */
  get unsaved(): DocumentKey[] {
    return [...this.open.values()].map(({ id }) => id);
  }

  find(id: DocumentKey): Document | undefined {
    return this.open.get(nameOf(id))?.document;
  }

  allReleased(kind?: DocumentKey["kind"]): Promise<void> {
    return this.locks.allReleased(kind ? `${kind}:` : "");
  }

  /**
   * Resolves true when whoever has the document has saved it, or someone here has asked for it since. Resolves false as
   * soon as their save fails. The document then stays here, until it is stored or a holder takes it up.
   */
  async evict(id: DocumentKey): Promise<boolean> {
    const lock = await this.locks.acquire(nameOf(id), ANOTHER_NODE);
    if (lock?.inherited) this.release(lock.inherited, lock).catch(this.environment.onError);
    else lock?.release();
    return !lock?.inherited;
  }

  /**
   * Waits until whoever had the document has let go and it is saved, and only then loads. A claimant who no longer
   * wants it by then must release it at once.
   */
  async lease<Held extends Document>(
    id: DocumentKey,
    claimant: Claimant,
    load: Load<Held>,
  ): Promise<Lease<Held> | "overtaken" | "failed"> {
    const name = nameOf(id);
    if (!claimant.evicts && this.locks.isWanted(name)) return "overtaken";
    const lock = await this.locks.acquire(name, claimant);
    if (!lock) return "overtaken";
    const open = lock.inherited ?? (await this.load(id, claimant, load));
    if (!open) {
      lock.release();
      return "failed";
    }
    this.open.set(name, open);
    if (open.document) this.saves?.add(open.document);
    return {
      document: open.document as Held | undefined,
      isInherited: lock.inherited !== undefined,
      onEvicted(evict): void {
        lock.evict = evict;
        lock.isWanted = always;
      },
      release: (): Promise<void> => this.release(open, lock),
    };
  }

  private async release(open: Open, lock: Lock<Open>): Promise<void> {
    const { id, document, claim } = open;
    const { saves } = this;
    const { evict } = lock;
    let isOver = !document || !saves;
    while (!isOver && document && saves) {
      // The storage may never take these changes, and to wait for that would lock the document for good.
      if (saves.isFailing(document) && !document.dropped && lock.canPassOn()) return lock.release(open);
      const wanted = deferred<undefined>();
      lock.evict = (): void => {
        evict();
        if (saves.isFailing(document)) wanted.resolve(undefined);
      };
      const isStored = await Promise.race([wanted.promise, saves.save(document)]);
      // Those who are grouped with a dropped document must first have learnt of the changes that it has lost.
      if (document.dropped) document.encode(false);
      isOver = isStored === true || (!!document.dropped && !document.hasChanges);
    }
    if (document) saves?.remove(document);
    // Its group's next commit may have begun already, and a load would make that stale.
    if (document?.isWriting) await saves?.save(document);
    document?.close();
    this.open.delete(nameOf(id));
    await claim.release();
    lock.release();
  }

  /** Undefined if it fails, since a blank document in its place would be saved over the real one. */
  private async load(id: DocumentKey, claimant: Claimant, load: Load<Document>): Promise<Open | undefined> {
    // A level needs no claim, since only its leader asks for it.
    const claim = this.claim && id.kind !== "level" ? await this.claim(id, claimant) : UNCONTESTED;
    if (!claim) return undefined;
    try {
      return { id, claim, document: await load(claim) };
    } catch (error) {
      // While a patch is rolled out, it is usual for a login to reach a node that is too old for it.
      const level = error instanceof VersionError && error.reason === "newer" ? "warn" : "error";
      this.environment.log[level]({ err: error, [id.kind]: id.key }, "load failed");
      await claim.release();
      return undefined;
    }
  }
}
