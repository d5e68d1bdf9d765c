import type { DocumentKey } from "./storage.js";

/** This node's sole right to a document. */
export interface Claim {
  /** False once another node has had the document. True if that cannot be known, so that the storage's fence decides. */
  isCurrent(): Promise<boolean>;
  release(): Promise<void>;
}

export interface Claimant {
  /** A login takes the account from whoever has it. A player arriving from another node waits only for those who have given up. */
  readonly evicts: boolean;
  /** A login carries on with the data in memory if the last player's saves are failing. Anyone else waits for them. */
  readonly takesUnsaved?: boolean;
  stillWants(): boolean;
  /** If this is given, a node that lets go of the document passes it straight to whoever has waited longest. */
  waitedMs?(): number;
  /** Called when someone else on this node wants the document, until `Lease.onEvicted` says otherwise. */
  evicted(): void;
  /** Called before a claim fails because another node has changes to the document that it cannot save. */
  unsavedOn?(node: string): void;
}

/** Resolves with undefined if another node keeps the document. */
export type ClaimDocument = (id: DocumentKey, claimant: Claimant) => Promise<Claim | undefined>;

const CURRENT = Promise.resolve(true);

/** For a document that no other node can ask for. */
export const UNCONTESTED: Claim = { isCurrent: () => CURRENT, release: async () => undefined };
