import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import Sqlite from "libsql";
import { type Driver, FatalError, type Value } from "./sql.js";

/** How long to wait for another process, such as a backup, that has the file and is not writing to it. */
const BUSY_TIMEOUT_MS = 3000;
/** A commit locks out readers too. Afterwards a node leaves the file to others for as long as that took, up to this. */
const TURN_GAP_MS = 10;
/** A node that has just begun to wait for the file tries this often. */
const FIRST_RETRY_MS = 4;

/** Holds the inner pages of a million records' trees, so that finding one takes two reads and not four. */
const CACHE_KIB = 32 * 1024;

/**
 * This build of SQLite can lose commits in WAL mode when several processes share a file, so it uses the rollback
 * journal, where only `EXTRA` makes a commit outlast a power cut.
 */
const BEGIN = `PRAGMA busy_timeout = 0; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;
  PRAGMA cache_size = -${CACHE_KIB}; BEGIN IMMEDIATE`;

const IN_WAL_MODE =
  "another program, such as Litestream, keeps the file in WAL mode, where this version of SQLite can lose commits. " +
  "Stop that program, and back the file up with VACUUM INTO";

export class SqliteDriver implements Driver {
  readonly dialect = "sqlite";
  /** Each distinct statement is kept prepared, so this also bounds how many there are. */
  readonly rowsPerStatement = 64;
  /** A transaction has the whole file to itself. */
  readonly forUpdate = "";
  readonly byBytes = "";
  private connection: Sqlite.Database | undefined;
  private readonly statements = new Map<string, (values: readonly Value[]) => unknown[]>();
  private isChecked = false;
  private nextTurnMs = 0;

  constructor(private readonly path: string) {}

  async begin(): Promise<boolean> {
    const isNew = !this.connection;
    if (!this.isChecked) await this.check();
    this.isChecked = true;
    await this.takeTurn();
    return isNew;
  }

  async run<Row>(statement: string, values: readonly Value[] = []): Promise<Row[]> {
    const run = this.statements.get(statement) ?? this.prepare(statement);
    return run(values) as Row[];
  }

  async commit(): Promise<void> {
    const startMs = performance.now();
    this.exec("COMMIT");
    const endMs = performance.now();
    this.nextTurnMs = endMs + Math.min(TURN_GAP_MS, endMs - startMs);
  }

  /** `begin` has already locked the whole file. */
  async lockSchema(): Promise<boolean> {
    return (await this.run("SELECT name FROM sqlite_schema WHERE name = 'zoneline_schema'")).length > 0;
  }

  async changeSchema(statement: string): Promise<void> {
    this.exec(statement);
  }

  async abort(): Promise<void> {
    // A statement that failed halfway keeps failing.
    this.statements.clear();
    this.nextTurnMs = performance.now() + TURN_GAP_MS;
    try {
      if (this.connection?.inTransaction) this.connection.exec("ROLLBACK");
    } catch {
      await this.close();
    }
  }

  async close(): Promise<void> {
    this.statements.clear();
    this.connection?.close();
    this.connection = undefined;
  }

  /**
   * SQLite's own wait tries less often as it goes on, so a busy node could keep the file for ever. Here a node tries more
   * often the longer it has waited, and does not give up while others are writing.
   */
  private async takeTurn(): Promise<void> {
    const startMs = performance.now();
    if (startMs < this.nextTurnMs) await sleep(this.nextTurnMs - startMs);
    for (let [changedMs, deadlineMs] = [0, 0]; ; ) {
      try {
        this.exec(`${BEGIN}; PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
        break;
      } catch (error) {
        if (!String(Object(error).code).startsWith("SQLITE_BUSY")) throw error;
        const [{ mtimeMs }, nowMs] = [statSync(this.path), performance.now()];
        if (mtimeMs !== changedMs) [changedMs, deadlineMs] = [mtimeMs, nowMs + BUSY_TIMEOUT_MS];
        if (nowMs > deadlineMs) throw error;
        await sleep(FIRST_RETRY_MS / (1 + (nowMs - startMs) / 50));
      }
    }
    if ((await this.pragma("journal_mode")) !== "wal") return;
    try {
      this.exec("ROLLBACK; PRAGMA journal_mode = DELETE");
    } catch {
      // While this node has the file open it keeps it in that mode too, and libsql closes a file only with its thread.
      throw new FatalError(IN_WAL_MODE);
    }
    await this.takeTurn();
  }

  /** Reads the file with no lock, which would hold up other nodes. If one of them writes meanwhile, it has no verdict. */
  private async check(): Promise<void> {
    const version = async (): Promise<unknown> => {
      await this.takeTurn();
      return this.pragma("data_version").finally(() => this.abort());
    };
    const before = await version();
    const reader = new Sqlite(`${pathToFileURL(this.path)}?immutable=1`);
    let result: unknown;
    try {
      [result] = reader.prepare("PRAGMA quick_check(1)").raw().all().flat();
    } catch (error) {
      result = (error as Error).message;
    }
    reader.close();
    if (result !== "ok" && before === (await version())) throw new Error(`the file is damaged: ${result}`);
  }

  private async pragma(name: string): Promise<unknown> {
    return (await this.run<Record<string, unknown>>(`PRAGMA ${name}`))[0]?.[name];
  }

  private connect(): Sqlite.Database {
    this.connection ??= new Sqlite(this.path);
    return this.connection;
  }

  private exec(statements: string): void {
    this.connect().exec(statements);
  }

  private prepare(text: string): (values: readonly Value[]) => unknown[] {
    const statement = this.connect().prepare(text.replaceAll("$", "?"));
    const hasRows = statement.columns().length > 0;
    const run = (values: readonly Value[]): unknown[] => {
      if (hasRows) return statement.all(values);
      statement.run(values);
      return [];
    };
    this.statements.set(text, run);
    return run;
  }
}
