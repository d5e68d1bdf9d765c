import { INDEX_PART, type Scan, type ScanRow } from "../../persistence/record-storage.js";
import type { Parts } from "../../persistence/storage.js";
import { type PartRow, partsOf } from "./document-tables.js";
import { escapeName, type Sql, unescapeName } from "./sql.js";

/** Word for word as in the index of these parts, or the databases would not use it. */
const IS_PLACE = `substr(name, 1, ${INDEX_PART.length}) = '${INDEX_PART}'`;

/** The most that one call counts for a rank, which takes a few milliseconds. */
export const PLACES_PER_COUNT = 50_000;

export interface RankStep {
  readonly index: string;
  readonly key: string;
  /** The highest text that has been counted. */
  readonly counted: string | undefined;
}

export interface Counted {
  readonly count: number;
  readonly counted?: string;
}

export async function readRecord(sql: Sql, key: string): Promise<Parts> {
  const statement = "SELECT * FROM zoneline_parts WHERE kind = 'record' AND key = $1";
  return partsOf(await sql.run<PartRow>(statement, [escapeName(key)]));
}

/** One statement, so that the order and the values are of one moment. */
export async function scanRecords(sql: Sql, scan: Scan): Promise<ScanRow[]> {
  const { index, above, below, descending, limit, withParts } = scan;
  const text = `body ${sql.byBytes}`;
  const places = `SELECT key, body AS text FROM zoneline_parts
    WHERE ${IS_PLACE} AND name = $1 AND ${text} > $2 AND ${text} < $3 ORDER BY ${text} ${descending ? "DESC" : ""} LIMIT $4`;
  // With a plain JOIN, SQLite goes through every record's parts, and looks for each among the places.
  const statement = `SELECT places.text, part.* FROM (${places}) AS places
    CROSS JOIN zoneline_parts AS part WHERE part.kind = 'record' AND part.key = places.key AND NOT ${IS_PLACE}`;
  const rows = await sql.run<PartRow & { text: string }>(withParts ? statement : places, [index, above, below, limit]);
  const byText = new Map<string, PartRow[]>(rows.map(({ text }) => [text, []]));
  for (const row of rows) byText.get(row.text)?.push(row);
  const found = [...byText].map(([text, own]) => ({
    key: unescapeName(own[0]?.key as string),
    text,
    parts: partsOf(withParts ? own : []),
  }));
  return found.sort((a, b) => (a.text < b.text === descending ? 1 : -1));
}

/** Counts a record's place and those above it, from `counted` on. If it gives a `counted`, there are more. */
export async function countPlaces(sql: Sql, { index, key, counted }: RankStep): Promise<Counted> {
  const own = "SELECT body FROM zoneline_parts WHERE kind = 'record' AND key = $2 AND name = $1";
  const text = `body ${sql.byBytes}`;
  const places = `FROM zoneline_parts WHERE ${IS_PLACE} AND name = $1 AND ${text} ${counted ? "> $2" : `>= (${own})`}`;
  const values = [index, counted ?? escapeName(key)];
  const last = `SELECT body ${places} ORDER BY ${text} LIMIT 1 OFFSET ${PLACES_PER_COUNT - 1}`;
  const [end] = await sql.run<{ body: string }>(last, values);
  if (end) return { count: PLACES_PER_COUNT, counted: end.body };
  return (await sql.run<Counted>(`SELECT COUNT(*) AS count ${places}`, values))[0] as Counted;
}

/** Each step is a call of its own, so that saves go on between them. */
export async function rankInSteps(
  index: string,
  key: string,
  count: (step: RankStep) => Promise<Counted>,
): Promise<number> {
  let [rank, counted]: [number, string | undefined] = [0, undefined];
  do {
    const step: Counted = await count({ index, key, counted });
    [rank, counted] = [rank + step.count, step.counted];
  } while (counted);
  return rank;
}
