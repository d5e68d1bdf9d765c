import type { Migrations, PlayerData } from "../game/game.js";
import type { DataOwner, Journal } from "../persistence/journal.js";
import type { SaveUnit } from "../persistence/save-group.js";
import { isValuePart, type Parts } from "../persistence/storage.js";
import { differences, joinParts, splitValue, TrackedValue } from "../persistence/tracked-value.js";
import { migrateData } from "../persistence/versions.js";

/** The account's document, as the values in it need it. */
export interface DataContext {
  readonly unit: SaveUnit;
  readonly journal: Journal;
  readonly parts: Parts;
  setPart(name: string, text: string | undefined): void;
  encode(value: unknown): string;
}

/** One value in an account's document: the account's own, or a character's. The names of its parts start with `prefix`. */
export class StoredData implements DataOwner<PlayerData> {
  private tracked: TrackedValue | undefined;

  constructor(
    protected readonly context: DataContext,
    protected readonly prefix: string,
  ) {}

  get data(): PlayerData {
    return this.open().value as PlayerData;
  }

  get saveUnit(): SaveUnit {
    return this.context.unit;
  }

  get untracked(): object[] {
    return this.tracked?.untracked ?? [];
  }

  /** The stored parts of its value, without their prefix. */
  get parts(): Map<string, string> {
    const { prefix } = this;
    const own = [...this.context.parts].filter(([name]) => name.startsWith(prefix));
    return new Map(
      own.map(([name, text]) => [name.slice(prefix.length), text] as const).filter(([name]) => isValuePart(name)),
    );
  }

  /** Decodes it, unless that has been done. It throws if its text cannot be read. */
  open(): TrackedValue {
    const { journal, encode, unit } = this.context;
    this.tracked ??= new TrackedValue(this.parts, {
      journal,
      encode,
      onWrite: (): void => {
        journal.read(this);
        journal.noteChange(unit);
      },
    });
    return this.tracked;
  }

  /** Only for a value that no game has been given. */
  replace(next: Parts): void {
    for (const [name, text] of differences(this.parts, next)) this.context.setPart(this.prefix + name, text);
    this.close();
    this.tracked = undefined;
  }

  migrate(version: number, migrations: Migrations): void {
    this.replace(splitValue(migrateData(joinParts(this.parts), version, migrations), this.context.encode));
  }

  /** Brings its parts up to date, and returns about how many objects that took. */
  encode(): number {
    const { tracked } = this;
    if (!tracked) return 0;
    tracked.work = 0;
    tracked.takeChanges()?.forEach((text, name) => void this.context.setPart(this.prefix + name, text));
    return tracked.work;
  }

  close(): void {
    this.tracked?.close();
  }
}
