import { hash } from "node:crypto";
import type { SentCommand } from "../../persistence/command-storage.js";
import {
  type CommitMarks,
  type Conflict,
  type DocumentKey,
  type LoadedDocument,
  type Parts,
  WHOLE,
} from "../../persistence/storage.js";
import { type PackedWrite, unpackPlace } from "../packed-write.js";
import { addCommands, addReceipts } from "./command-tables.js";
import { addMarks, removeMarks } from "./mark-table.js";
import { escapeName, runForRows, type Sql, unescapeName, type Value } from "./sql.js";

export interface Commit {
  readonly writes: readonly PackedWrite[];
  readonly sent: readonly SentCommand[];
  readonly marks: CommitMarks | undefined;
}

type Keyed = { kind: string; key: string };
type Row = Keyed & { fence: number; revision: number; place: string | null };

export type PartRow = Keyed & { name: string; first_revision: number; position: number; meta: string; body: string };

const AMONG = "(kind, key) IN (SELECT * FROM (VALUES (?)) AS wanted)";

export const RAISE_FENCES = `INSERT INTO zoneline_documents (kind, key, fence, revision)
  SELECT column1, column2, COALESCE((SELECT fence FROM zoneline_erasures WHERE kind = column1), 0) + 1, 0
  FROM (VALUES (?)) AS wanted ORDER BY column1, column2
  ON CONFLICT (kind, key) DO UPDATE SET fence = zoneline_documents.fence + 1 RETURNING *`;

const ADD = "INSERT INTO zoneline_documents (kind, key, fence, revision, place) VALUES (?)";

const UPDATE = `${ADD} ON CONFLICT (kind, key) DO UPDATE
  SET fence = excluded.fence, revision = excluded.revision, place = COALESCE(excluded.place, zoneline_documents.place)`;

const WRITE_PARTS = `INSERT INTO zoneline_parts (kind, key, id, name, first_revision, position, meta, body) VALUES (?)
  ON CONFLICT (kind, key, id) DO UPDATE SET meta = excluded.meta, body = excluded.body`;

const DELETE_PARTS = "DELETE FROM zoneline_parts WHERE (kind, key, id) IN (SELECT * FROM (VALUES (?)) AS wanted)";

const columnsOf = (kind: string, key: string): string[] => [kind, escapeName(key)];
const idOf = (kind: string, key: string): string => `${kind} ${escapeName(key)}`;
const idOfRow = ({ kind, key }: Keyed): string => `${kind} ${key}`;

/** A digest, since a name may be longer than PostgreSQL can index. The rows that came from schema 1 have these IDs. */
function partId(key: string, name: string): string {
  if (name === WHOLE) return "";
  return hash("sha256", JSON.stringify([key, name]), "base64url");
}

/** One statement cannot change a row twice, so this serves the inputs in runs that have each document once. */
function onceEach<Input, Result>(
  idsOf: (input: Input) => string[],
  serve: (sql: Sql, inputs: readonly Input[]) => Promise<Result[]>,
): typeof serve {
  return async (sql, inputs) => {
    const results: Result[] = [];
    while (results.length < inputs.length) {
      const [rest, seen] = [inputs.slice(results.length), new Set<string>()];
      const end = rest.findIndex((input, at) => idsOf(input).some((id) => seen.size === seen.add(id).size) && at > 0);
      results.push(...(await serve(sql, end < 0 ? rest : rest.slice(0, end))));
    }
    return results;
  };
}

async function load(sql: Sql, documents: readonly DocumentKey[]): Promise<LoadedDocument[]> {
  const keys = documents.map(({ kind, key }) => columnsOf(kind, key));
  // The fences come first: raising one waits for any commit that is under way, so the read sees that commit.
  const rows = await runForRows<Row>(sql, RAISE_FENCES, keys);
  const parts = await readParts(sql, rows);
  const loaded = new Map(
    rows.map(({ fence, revision, place, ...row }, at) => [
      idOfRow(row),
      { parts: parts[at] as Parts, fence, revision, place: unpackPlace(place) },
    ]),
  );
  return documents.map(({ kind, key }) => loaded.get(idOf(kind, key)) as LoadedDocument);
}

async function readParts(sql: Sql, documents: readonly Keyed[]): Promise<Parts[]> {
  const found = new Map(documents.map((row) => [idOfRow(row), [] as PartRow[]]));
  const keys = documents.map(({ kind, key }) => [kind, key]);
  for (const part of await runForRows<PartRow>(sql, `SELECT * FROM zoneline_parts WHERE ${AMONG}`, keys)) {
    found.get(idOfRow(part))?.push(part);
  }
  return [...found.values()].map(partsOf);
}

/** One document's parts. They are sorted here, since the database would copy every body to a temporary file. */
export function partsOf(rows: PartRow[]): Parts {
  rows.sort((a, b) => a.first_revision - b.first_revision || a.position - b.position);
  return new Map(rows.map(({ name, body, meta }) => [unescapeName(name), body + meta]));
}

/** No fence up to the highest of these documents' is handed out or accepted for their kind again. */
export async function deleteDocuments(
  sql: Sql,
  kind: string,
  documents: readonly [key: string, fence: number][],
): Promise<void> {
  if (documents.length === 0) return;
  const highest = documents.reduce((most, [, fence]) => Math.max(most, fence), 0);
  await sql.run("UPDATE zoneline_erasures SET fence = $1 WHERE kind = $2 AND fence < $1", [highest, kind]);
  const keys = documents.map(([key]) => columnsOf(kind, key));
  await runForRows(sql, `DELETE FROM zoneline_documents WHERE ${AMONG}`, keys);
}

export async function writeParts(sql: Sql, writes: readonly PackedWrite[]): Promise<void> {
  const [cleared, deleted, written]: [Value[][], Value[][], Value[][]] = [[], [], []];
  for (const [kind, key, , base, revision, , changes] of writes) {
    if (base === undefined) cleared.push(columnsOf(kind, key));
    for (const [name, text] of changes ?? []) {
      const id = partId(key, name);
      if (text === undefined) {
        deleted.push([kind, escapeName(key), id]);
        continue;
      }
      // The view joins an account's parts as text, and SQL cannot search backwards for this boundary.
      const at = Math.max(text.lastIndexOf(',"meta":{'), 0) || text.length;
      written.push([
        kind,
        escapeName(key),
        id,
        escapeName(name),
        revision,
        written.length,
        text.slice(at),
        text.slice(0, at),
      ]);
    }
  }
  await runForRows(sql, `DELETE FROM zoneline_parts WHERE ${AMONG}`, cleared);
  await runForRows(sql, DELETE_PARTS, deleted);
  await runForRows(sql, WRITE_PARTS, written);
}

/** Writes each commit that has no conflict. Returns the conflicts of the others. */
async function commit(sql: Sql, commits: readonly Commit[]): Promise<((Conflict | undefined)[] | undefined)[]> {
  const keys = commits.flatMap(({ writes }) => writes.map(([kind, key]) => columnsOf(kind, key)));
  // In order, so that two nodes lock rows in the same order.
  const lock = `SELECT kind, key, fence, revision FROM zoneline_documents WHERE ${AMONG} ORDER BY kind, key ${sql.forUpdate}`;
  const rows = new Map((await runForRows<Row>(sql, lock, keys)).map((row) => [idOfRow(row), row]));
  const erasures = rows.size < keys.length ? await sql.run<Row>("SELECT * FROM zoneline_erasures") : [];

  const conflictOf = ([kind, key, fence, base, revision]: PackedWrite): Conflict | undefined => {
    const stored = rows.get(idOf(kind, key)) ?? { fence: 0, revision: 0, ...erasures.find((row) => row.kind === kind) };
    if (stored.fence > fence) return "stale";
    // A whole write under a higher fence is the newer one, whatever its revision.
    const fits = base === undefined ? stored.revision <= revision || stored.fence < fence : stored.revision === base;
    return fits ? undefined : "other base";
  };
  const results = commits
    .map(({ writes }) => writes.map(conflictOf))
    .map((all) => (all.some(Boolean) ? all : undefined));

  const accepted = commits.filter((_, index) => !results[index]);
  const writes = accepted.flatMap((commit) => commit.writes);
  const [added, updated]: [Value[][], Value[][]] = [[], []];
  for (const [kind, key, fence, , revision, place] of writes) {
    (rows.has(idOf(kind, key)) ? updated : added).push([kind, escapeName(key), fence, revision, place]);
  }
  // A missing row could not be locked. If another node has made it since, this throws.
  await runForRows(sql, ADD, added);
  await runForRows(sql, UPDATE, updated);
  await writeParts(sql, writes);
  await addCommands(
    sql,
    accepted.flatMap(({ sent }) => sent),
  );
  await addReceipts(
    sql,
    writes.flatMap(([, account, , , , , , receipts = []]) => receipts.map((receipt) => ({ account, ...receipt }))),
  );
  const forgotten = writes.filter(([, , , , , , , , forgets]) => forgets);
  await deleteDocuments(
    sql,
    "record",
    forgotten.map(([, key, fence]) => [key, fence]),
  );
  const marks = (which: keyof CommitMarks): string[] => accepted.flatMap(({ marks }) => marks?.[which] ?? []);
  await addMarks(sql, marks("add"));
  await removeMarks(sql, marks("remove"));
  return results;
}

/** The documents that come after one, in the order of their keys. Their fences are left alone. */
export async function listDocuments(
  sql: Sql,
  after: DocumentKey | undefined,
  limit: number,
): Promise<[DocumentKey, Parts][]> {
  const rows = await sql.run<Keyed>(
    "SELECT kind, key FROM zoneline_documents WHERE (kind, key) > ($1, $2) ORDER BY kind, key LIMIT $3",
    [...columnsOf(after?.kind ?? "", after?.key ?? ""), limit],
  );
  const parts = await readParts(sql, rows);
  return rows.map((row, at) => [{ kind: row.kind, key: unescapeName(row.key) } as DocumentKey, parts[at] as Parts]);
}

export const loadDocuments = onceEach(({ kind, key }: DocumentKey) => [idOf(kind, key)], load);
export const commitDocuments = onceEach(({ writes }: Commit) => writes.map(([kind, key]) => idOf(kind, key)), commit);
