import type { PlayerData } from "../game/game.js";
import { encodeValue } from "../persistence/codec.js";
import {
  type Conflict,
  type DocumentKey,
  type DocumentWrite,
  nameOf,
  type SavedPlace,
  type Storage,
} from "../persistence/storage.js";
import { joinParts } from "../persistence/tracked-value.js";
import { versionOf } from "../persistence/versions.js";
import { type AccountCopies, characterPartsOf, type Database, type Marks, partsOfCopy } from "./database.js";
import { MemoryBans } from "./memory-bans.js";
import { MemoryCommands } from "./memory-commands.js";
import { memoryRecords } from "./memory-records.js";
import { MemoryTrails } from "./memory-trails.js";

interface Row {
  readonly id: DocumentKey;
  parts: Map<string, string>;
  place?: SavedPlace | undefined;
  fence: number;
  revision: number;
}

/** The built-in database's behaviour, with no file, thread or timer. Servers that share one see each other's writes. */
export class MemoryDatabase implements Database {
  readonly bans = new MemoryBans();
  readonly trails = new MemoryTrails();
  /** A test may replace these, as a failover would. */
  rows = new Map<string, Row>();
  private readonly markRows = new Set<string>();
  private readonly commands = new MemoryCommands();
  private readonly erasedFences = { account: 0, level: 0, record: 0 };

  readonly documents: Storage = {
    commands: this.commands,
    records: memoryRecords(() => [...this.rows.values()].filter(({ id }) => id.kind === "record")),
    hasMark: (mark) => this.marks.has(mark),
    load: async (id) => {
      const { parts, place, fence, revision } = this.raiseFence(id);
      return { parts: new Map(parts), place: structuredClone(place), fence, revision };
    },
    commit: async (writes, sent, marks) => {
      const conflicts = writes.map((write) => this.conflictOf(write));
      if (conflicts.some(Boolean)) return conflicts;
      for (const mark of marks?.add ?? []) this.markRows.add(mark);
      for (const mark of marks?.remove ?? []) this.markRows.delete(mark);
      for (const command of sent) this.commands.add(command);
      for (const { kind, key, fence, base, revision, changes, place, receipts, forgets } of writes) {
        const row = Object.assign(this.rowOf({ kind, key }), { fence, revision });
        if (base === undefined) row.parts.clear();
        for (const [name, text] of changes) {
          if (text === undefined) row.parts.delete(name);
          else row.parts.set(name, text);
        }
        row.place = structuredClone(place) ?? row.place;
        for (const receipt of receipts) this.commands.addReceipt(key, receipt);
        if (forgets) this.delete(row);
      }
      return undefined;
    },
  };

  readonly accounts: AccountCopies = {
    read: async (account) => {
      const row = this.rows.get(nameOf({ kind: "account", key: account }));
      if (!row) return undefined;
      const data = encodeValue(joinParts(row.parts), () => undefined);
      const commands = this.commands.allOf(account);
      return {
        data,
        version: versionOf(row.parts),
        place: structuredClone(row.place),
        commands,
        characters: characterPartsOf(row.parts),
      };
    },
    savedMs: async (account) => this.rows.get(nameOf({ kind: "account", key: account }))?.revision,
    replace: async (account, copy) => {
      const row = this.raiseFence({ kind: "account", key: account });
      if (copy) {
        Object.assign(row, { parts: partsOfCopy(copy), place: structuredClone(copy.place) });
        if (copy.commands) this.commands.restore(account, copy.commands);
        return;
      }
      this.delete(row);
      this.commands.erase(account);
      this.trails.erase(account);
    },
  };

  readonly marks: Marks = {
    add: async (mark) => void this.markRows.add(mark),
    has: async (mark) => this.markRows.has(mark),
  };

  /** Every account's stored data, for a test to check. */
  allData(): Map<string, PlayerData> {
    const accounts = [...this.rows.values()].filter(({ id }) => id.kind === "account");
    return new Map(accounts.map(({ id, parts }) => [id.key, joinParts(parts) as PlayerData]));
  }

  private conflictOf(write: DocumentWrite): Conflict | undefined {
    const { fence = this.erasedFences[write.kind], revision = 0 } = this.rows.get(nameOf(write)) ?? {};
    if (fence > write.fence) return "stale";
    const fits = write.base === undefined ? revision <= write.revision || fence < write.fence : revision === write.base;
    return fits ? undefined : "other base";
  }

  private delete({ id, fence }: Row): void {
    this.rows.delete(nameOf(id));
    this.erasedFences[id.kind] = Math.max(this.erasedFences[id.kind], fence);
  }

  private rowOf(id: DocumentKey): Row {
    const row = this.rows.get(nameOf(id)) ?? { id, parts: new Map(), fence: this.erasedFences[id.kind], revision: 0 };
    this.rows.set(nameOf(id), row);
    return row;
  }

  private raiseFence(id: DocumentKey): Row {
    const row = this.rowOf(id);
    row.fence++;
    return row;
  }
}
