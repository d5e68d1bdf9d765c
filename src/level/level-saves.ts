import type { SentCommand } from "../persistence/command-storage.js";
import type { Documents, Lease } from "../persistence/documents.js";
import type { SaveUnit } from "../persistence/save-group.js";
import type { Saves } from "../persistence/saves.js";
import { LevelDocument, type LevelHolder } from "./level-document.js";

/** How levels' state is saved on this server. */
export interface LevelPersistence {
  readonly documents: Documents;
  readonly saves: Saves;
  /** Resolves when the server has started. Nothing is written before, so that a start which fails changes nothing. */
  readonly started: Promise<void>;
  /** Whether a level can be in one commit with the players in its rooms. They must be on its node, and in its storage. */
  readonly isSavedWithRooms: boolean;
  /** In a cluster, a node that was cut off may ask again after every other has restarted. A lone server uses its IDs again. */
  readonly keepsAnswers: boolean;
  /** Undefined unless commands are in the same storage. */
  readonly commands: LevelCommands | undefined;
}

export interface LevelCommands {
  /** Throws if the command cannot be sent. */
  prepare(account: string, name: string, args: unknown, id: string | undefined, isMail: boolean): SentCommand;
  store(command: SentCommand, sender: SaveUnit): Promise<unknown>;
}

/** One owner's hold on a level's document, from its start until its last save. */
export class LevelSaves {
  /** Undefined until the last owner on this node has let go of it. */
  document: LevelDocument | undefined;
  private lease: Promise<Lease<LevelDocument> | string> | undefined;

  constructor(
    private readonly name: string,
    readonly persistence: LevelPersistence,
    readonly isLeader: () => boolean,
  ) {}

  /** Has the level loaded, with as many tries as that takes. */
  async open(holder: LevelHolder, revision: number): Promise<void> {
    const id = { kind: "level", key: this.name } as const;
    // The next owner on this node starts from all that this one has published, so it need not wait for it to be saved.
    const claimant = { evicts: true, stillWants: () => true, evicted: () => this.document?.drop("stale") };
    const { documents, isSavedWithRooms } = this.persistence;
    this.lease = documents.lease(id, claimant, async () =>
      Object.assign(new LevelDocument(id, holder, revision), { isSavedApart: !isSavedWithRooms }),
    );
    const lease = await this.lease;
    if (typeof lease === "string") return;
    this.document = lease.document;
    this.request(0);
  }

  request(delayMs: number): void {
    if (this.document) this.persistence.saves.request(this.document, delayMs);
  }

  /** Makes the last save, if `mustSave`. */
  async close(mustSave: boolean): Promise<void> {
    const lease = await this.lease;
    if (typeof lease !== "object") return;
    if (!mustSave) this.document?.drop("stale");
    else if (this.isLeader()) this.document?.confirmIfWritten();
    await lease.release();
  }
}
