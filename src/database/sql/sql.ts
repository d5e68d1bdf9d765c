// The little that the tables need from a driver. Statements are written once, in SQL that both databases accept.

export type Value = string | number | null;

export interface Sql {
  /** Ends a `SELECT` whose rows nobody else may change until this transaction ends. */
  readonly forUpdate: string;
  /** Follows a text, so that it is compared byte by byte whatever the database's locale. */
  readonly byBytes: string;
  /** The most rows that `runForRows` puts in one statement. */
  readonly rowsPerStatement: number;
  /** Runs one statement, whose parameters are `$1`, `$2` and so on. */
  run<Row = never>(statement: string, values?: readonly Value[]): Promise<Row[]>;
}

export interface Driver extends Sql {
  readonly dialect: "sqlite" | "postgres";
  /** Connects if need be, and starts a transaction that may write. True if the connection is new. */
  begin(): Promise<boolean>;
  commit(): Promise<void>;
  /** Keeps other nodes from changing the schema until this transaction ends. False if there are no tables yet. */
  lockSchema(): Promise<boolean>;
  /** Runs a statement that changes the schema, for as long as that takes. */
  changeSchema(statement: string): Promise<void>;
  /** Undoes the transaction after a failure of any kind, so that the next can begin. It never throws. */
  abort(): Promise<void>;
  close(): Promise<void>;
}

/** The thread must end, and a new one start, before the database can work again. */
export class FatalError extends Error {}

/** Both databases take this many parameters, with room for one more row. */
const VALUES_PER_STATEMENT = 30_000;

/**
 * Runs a statement for many rows in few round trips. `(?)` in it stands for the rows, as in `VALUES (?)` or `IN (?)`,
 * and `$1` and so on for the `shared` values. A function is given each row's parameters, and returns the statement.
 */
export async function runForRows<Row = never>(
  sql: Sql,
  statement: string | ((rows: string[][]) => string),
  rows: readonly (readonly Value[])[],
  shared: readonly Value[] = [],
): Promise<Row[]> {
  const results: Row[] = [];
  let last = { text: "", count: 0 };
  for (let next = 0; next < rows.length; ) {
    const [values, first] = [[...shared], next];
    while (next < rows.length && next - first < sql.rowsPerStatement && values.length < VALUES_PER_STATEMENT) {
      for (const value of rows[next++] as Value[]) values.push(value);
    }
    const names = (): string[][] => parameterNames(rows.slice(first, next), shared.length);
    const count = next - first;
    if (typeof statement !== "string") last = { text: statement(names()), count };
    else if (count !== last.count) last = { text: fill(statement, names()), count };
    for (const row of await sql.run<Row>(last.text, values)) results.push(row);
  }
  return results;
}

function parameterNames(rows: readonly (readonly Value[])[], before: number): string[][] {
  let number = before;
  return rows.map((row) => row.map(() => `$${++number}`));
}

function fill(statement: string, rows: readonly string[][]): string {
  return statement.replace("(?)", () => `(${rows.join(statement.includes("IN (?)") ? "," : "),(")})`);
}

/** A name as a column holds it: as inside a JSON string, since SQL's text has no NUL or lone surrogate. */
export function escapeName(name: string): string {
  return /^[\w :.-]*$/.test(name) ? name : JSON.stringify(name).slice(1, -1);
}

export function unescapeName(escaped: string): string {
  return JSON.parse(`"${escaped}"`) as string;
}
