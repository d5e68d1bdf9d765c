import type { StoredAccount } from "../accounts/stored-account.js";
import { SaveUnit, type WaitingJob } from "../persistence/save-group.js";
import type { Saves } from "../persistence/saves.js";
import type { SavedPlace } from "../persistence/storage.js";
import type { RoomStay } from "./room-stay.js";

/** One player's part in saves. A guest has one too, since they can carry an item from one account to another. */
export class PlayerSaves {
  readonly unit: SaveUnit;
  private stay: RoomStay | undefined;
  private ended = false;

  constructor(
    private readonly saves: Saves,
    private readonly stored: StoredAccount | undefined,
  ) {
    this.unit = stored ?? new SaveUnit();
    saves.add(this.unit);
  }

  get keepsPlace(): boolean {
    return this.stored !== undefined;
  }

  get lastPlace(): SavedPlace | undefined {
    return this.stored?.place;
  }

  /** A private instance will not be there to return to, so the last public place is kept instead. */
  get currentPlace(): SavedPlace | undefined {
    const { stay } = this;
    if (!stay || stay.seat.grant.channel.instanceKey !== undefined) return undefined;
    const position = stay.room.positionOf(stay.member) ?? stay.lastPosition;
    return position && { level: stay.levelName, position };
  }

  get isFailing(): boolean {
    return this.saves.isFailing(this.unit);
  }

  get isDropped(): boolean {
    return this.stored?.dropped !== undefined;
  }

  groupWith(other: SaveUnit): void {
    this.saves.groupTogether(this.unit, other);
  }

  /** Saves the player as soon as it can. */
  whenStored(settle: (isStored: boolean) => void): void {
    this.saves.whenStored(this.unit, settle);
  }

  setRoom(stay: RoomStay | undefined): void {
    if (stay === this.stay) return;
    const { unit } = this;
    this.stored?.notePlace();
    this.stay = stay;
    unit.room = stay?.room.saveUnit;
    if (unit.room) this.saves.groupTogether(unit, unit.room);
  }

  jobPosted(from: SaveUnit, job: WaitingJob): (ran: boolean) => void {
    return this.saves.jobPosted(from, this.unit, job);
  }

  async save(): Promise<boolean> {
    this.stored?.notePlace();
    return !this.ended && this.stored !== undefined && this.saves.save(this.unit);
  }

  /** Like `save`, but true for a guest as well, once all that they were part of is stored. */
  async flush(): Promise<boolean> {
    return !this.ended && !this.isFailing && this.saves.save(this.unit);
  }

  /** Resolves when nothing that the player was part of is waiting to be stored. */
  untilStored(): Promise<boolean> {
    return this.saves.saveUntilStored(this.unit);
  }

  /** The game can ask for no more saves. Releasing their account makes the last. */
  end(): void {
    this.ended = true;
    this.stored?.confirmIfWritten();
  }

  forget(): void {
    if (!this.stored) this.saves.remove(this.unit);
  }
}
