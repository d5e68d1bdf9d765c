import type { Migrations } from "../game/game.js";
import type { Claim } from "../persistence/claim.js";
import { encodeValue } from "../persistence/codec.js";
import { FAILED_OUTCOME, type Receipt } from "../persistence/command-storage.js";
import { Document, type Rejection } from "../persistence/document.js";
import type { Journal } from "../persistence/journal.js";
import type { DocumentWrite, LoadedDocument, SavedPlace, Storage } from "../persistence/storage.js";
import { checkVersion, VERSION_PART, VersionError, versionOf } from "../persistence/versions.js";
import type { Environment } from "../runtime/environment.js";
import { CHARACTERS_PART, type Character, CharacterList } from "./character-list.js";
import { REQUESTS_PART, RequestLog } from "./request-log.js";
import { StoredData } from "./stored-data.js";
import type { Trails } from "./trails.js";

/** Larger data is still saved, since leaving it out would split a transaction. Its player is closed if it grows. */
const MAX_DATA_BYTES = 4 * 1024 * 1024;

/** How many of the values that cannot be stored one log line names. */
const REPORTED_PATHS = 20;

/** How many receipts are kept after they are stored, to write again if a failover loses them. */
const KEPT_RECEIPTS = 1000;

/** Why a player must be closed. */
export type SaveTrouble = Rejection | "too large";

/** What a build needs of the accounts that it opens. */
export interface AccountBuild {
  readonly migrations: Migrations;
  readonly hasCharacters: boolean;
}

/** The player who has an account now. */
export interface AccountHolder {
  /** Undefined unless they are in a public channel. */
  currentPlace(): SavedPlace | undefined;
  troubled(trouble: SaveTrouble): void;
  savesBeganToFail(): void;
}

function isSamePlace(a: SavedPlace | undefined, b: SavedPlace | undefined): boolean {
  if (!a || !b) return a === b;
  const [from, to] = [a.position, b.position];
  return a.level === b.level && from.x === to.x && from.y === to.y && from.z === to.z && from.yaw === to.yaw;
}

/** An account's document: its player's data or characters, their place, and the receipts of the commands that they have run. */
export class StoredAccount extends Document {
  readonly isPeriodic = true;
  /** Where the player last was in a public channel. */
  place: SavedPlace | undefined;
  holder: AccountHolder | undefined;
  /** A ban has come for the account since it was loaded. */
  wasBanned = false;
  /** Made on first use, since many games have no requests. */
  requests: RequestLog | undefined;
  /** The player's data, or with characters, what they all share. */
  own!: StoredData;
  /** Undefined without the `characters` setting. */
  characters: CharacterList | undefined;
  private sentPlace: SavedPlace | undefined;
  private receipts: Receipt[] = [];
  private storedReceipts: Receipt[] = [];
  private isSaveFailing = false;
  /** What cannot be stored, as it is being found and as it was last reported. */
  private readonly leftOut = { found: [] as string[], reported: "" };

  constructor(
    readonly account: string,
    claim: Claim,
    private readonly build: AccountBuild,
    private readonly journal: Journal,
    private readonly environment: Pick<Environment, "log" | "stats">,
    private readonly trails: Trails | undefined,
  ) {
    super({ kind: "account", key: account }, claim);
  }

  override get hasChanges(): boolean {
    return super.hasChanges || this.receipts.length > 0;
  }

  override async load(storage: Storage): Promise<LoadedDocument> {
    const loaded = await super.load(storage);
    this.place = this.sentPlace = loaded.place;
    const { parts, journal, encodeValue: encode } = this;
    const { migrations, hasCharacters } = this.build;
    const context = { unit: this, journal, parts, encode, setPart: this.setPart.bind(this) };
    const version = versionOf(parts);
    const list = hasCharacters || parts.has(CHARACTERS_PART) ? new CharacterList(context) : undefined;
    if (!hasCharacters && list?.entries.length) {
      throw new VersionError("newer", version, "it has characters, and this server has no `characters` setting");
    }
    this.own = new StoredData(context, "");
    this.characters = hasCharacters ? list : undefined;
    checkVersion(version, migrations);
    if (version < migrations.length) {
      for (const data of list?.exists ? list.all : [this.own]) data.migrate(version, migrations);
      this.setPart(VERSION_PART, String(migrations.length));
    }
    this.own.open();
    const requests = parts.get(REQUESTS_PART);
    if (requests) this.requests = new RequestLog(true, requests);
    this.trails?.noteLoad(this.account, loaded.revision);
    return loaded;
  }

  /** From now on `place` is this character's. */
  play(character: Character | undefined): void {
    (this.characters as CharacterList).playing = character;
    this.place = character?.place;
  }

  /** What cannot be stored is left out, and reported at the next save. */
  readonly encodeValue = (value: unknown): string =>
    encodeValue(value, (path, why) => void this.leftOut.found.push(`${path}: ${why}`));

  /** It goes into the same write as the data that its command changed. */
  addReceipt(receipt: Receipt): void {
    this.receipts.push(receipt);
  }

  /** After a failover the database may say that such a command is still pending. */
  hasCompleted(commandId: string): boolean {
    return this.storedReceipts.some(({ id }) => id === commandId);
  }

  notePlace(): void {
    this.place = this.holder?.currentPlace() ?? this.place;
    const character = this.characters?.playing;
    if (character) character.place = this.place;
  }

  /** A place is no part of any trade, so it is left out of a save that someone else has asked for. */
  encode(isPeriodicSave: boolean): number {
    const { account, environment, length, requests } = this;
    let work = 1;
    try {
      work += this.own.encode();
      for (const character of this.characters?.all ?? []) work += character.encode();
    } catch (error) {
      environment.log.error({ err: error, account }, "player.data cannot be read");
      this.hasLostChanges = true;
      this.reject("rolled back");
    }
    if (requests?.isStored && requests.hasChanges) {
      this.setPart(REQUESTS_PART, requests.toText());
      requests.hasChanges = false;
    }
    if (isPeriodicSave || this.hasChanges) this.notePlace();
    if (this.leftOut.found.length > 0) this.reportLeftOut();
    if (this.length > Math.max(MAX_DATA_BYTES, length)) {
      environment.log.error({ account, bytes: this.length, limit: MAX_DATA_BYTES }, "player.data is too large");
      environment.stats.count("hook_errors", "");
      queueMicrotask(() => this.holder?.troubled("too large"));
    }
    return work + Math.abs(this.length - length) / 100;
  }

  override takeWrite(wallMs: number): DocumentWrite | undefined {
    const { place, receipts } = this;
    const hasMoved = !isSamePlace(place, this.sentPlace);
    this.mustConfirm ||= hasMoved;
    const write = super.takeWrite(wallMs);
    if (!write) return undefined;
    this.sentPlace = place;
    const isWhole = write.base === undefined;
    if (!hasMoved && !isWhole && receipts.length === 0) return write;
    this.receipts = [];
    const lost = isWhole ? this.storedReceipts.splice(0) : [];
    return Object.assign(write, { place: hasMoved || isWhole ? place : undefined, receipts: lost.concat(receipts) });
  }

  override writeEnded(write: DocumentWrite, result: "stored" | "failed" | "refused"): void {
    super.writeEnded(write, result);
    if (result === "failed" && !this.isSaveFailing) this.holder?.savesBeganToFail();
    this.isSaveFailing = result === "failed";
    if (result !== "stored") {
      this.receipts = write.receipts.concat(this.receipts);
      if (write.place) this.sentPlace = undefined;
    } else if (write.receipts.length > 0) {
      // A failed command changed nothing, and an operator may have made it pending again since.
      const completed = write.receipts.filter(({ outcome }) => !outcome.startsWith(FAILED_OUTCOME));
      this.storedReceipts = this.storedReceipts.concat(completed).slice(-KEPT_RECEIPTS);
    }
  }

  override reject(why: Rejection): void {
    if (this.dropped) return;
    this.drop(why);
    if (why === "stale") this.environment.log.error({ account: this.account }, "save refused as stale");
    // Not at once, since closing a player asks for another save.
    queueMicrotask(() => this.holder?.troubled(why));
  }

  override discardChanges(): void {
    super.discardChanges();
    this.receipts = [];
  }

  override close(): void {
    this.trails?.noteRelease(this.account, !this.dropped);
    this.holder = undefined;
    this.own.close();
    for (const character of this.characters?.all ?? []) character.close();
  }

  private reportLeftOut(): void {
    const { leftOut, account, environment } = this;
    const text = leftOut.found.splice(0).slice(0, REPORTED_PATHS).join("; ");
    if (text === leftOut.reported) return;
    leftOut.reported = text;
    environment.log.error(
      { account, err: new TypeError(text) },
      "part of player.data cannot be stored, and is left out",
    );
    environment.stats.count("hook_errors", "");
  }
}
