// An operator's export, restore and erase of one account.

import { versionOf } from "../../persistence/versions.js";
import { type AccountCopy, characterPartsOf, partsOfCopy } from "../database.js";
import { packPlace, unpackPlace } from "../packed-write.js";
import { type KeptCommand, restoredCommands } from "../restored-commands.js";
import { addCommands, addReceipts } from "./command-tables.js";
import { deleteDocuments, type PartRow, partsOf, RAISE_FENCES, writeParts } from "./document-tables.js";
import { escapeName, runForRows, type Sql, unescapeName } from "./sql.js";

const IS_ACCOUNT = "kind = 'account' AND key = $1";

async function commandsOf(sql: Sql, account: string): Promise<KeptCommand[]> {
  type Row = {
    id: string;
    name: string;
    args: string;
    is_mail: number;
    has_made_up_id: number;
    outcome: string | null;
  };
  const statement = "SELECT * FROM zoneline_commands WHERE account = $1 ORDER BY outcome IS NULL, ran_ms, position";
  return (await sql.run<Row>(statement, [escapeName(account)])).map((row) => ({
    id: unescapeName(row.id),
    name: unescapeName(row.name),
    args: row.args,
    isMail: row.is_mail === 1,
    hasMadeUpId: row.has_made_up_id === 1,
    outcome: row.outcome ?? undefined,
  }));
}

export async function readAccount(sql: Sql, account: string): Promise<AccountCopy | undefined> {
  const name = [escapeName(account)];
  // The lock keeps a save from coming between the data and its receipts.
  const lock = `SELECT place FROM zoneline_documents WHERE ${IS_ACCOUNT} ${sql.forUpdate}`;
  const [row] = await sql.run<{ place: string | null }>(lock, name);
  if (!row) return undefined;
  const view = "SELECT data FROM zoneline_account_data WHERE account = $1";
  const [{ data }] = (await sql.run<{ data: string }>(view, name)) as [{ data: string }];
  const parts = partsOf(await sql.run<PartRow>(`SELECT * FROM zoneline_parts WHERE ${IS_ACCOUNT}`, name));
  const [place, commands] = [unpackPlace(row.place), await commandsOf(sql, account)];
  return { data, version: versionOf(parts), place, commands, characters: characterPartsOf(parts) };
}

export async function readRevision(sql: Sql, account: string): Promise<number | undefined> {
  const statement = `SELECT revision FROM zoneline_documents WHERE ${IS_ACCOUNT}`;
  const [row] = await sql.run<{ revision: number }>(statement, [escapeName(account)]);
  return row?.revision;
}

export async function replaceAccount(
  sql: Sql,
  { account, copy }: { readonly account: string; readonly copy: AccountCopy | undefined },
): Promise<void> {
  const name = escapeName(account);
  type Row = { fence: number; revision: number };
  const [{ fence, revision }] = (await runForRows<Row>(sql, RAISE_FENCES, [["account", name]])) as [Row];
  const parts = copy && partsOfCopy(copy);
  await writeParts(sql, [["account", account, fence, undefined, revision + 1, null, parts]]);
  if (!copy) {
    await deleteDocuments(sql, "account", [[account, fence]]);
    await sql.run("DELETE FROM zoneline_trail WHERE account = $1", [name]);
    await sql.run("DELETE FROM zoneline_commands WHERE account = $1", [name]);
    return;
  }
  const values = [name, revision + 1, packPlace(copy.place)];
  await sql.run(`UPDATE zoneline_documents SET revision = $2, place = $3 WHERE ${IS_ACCOUNT}`, values);
  if (!copy.commands) return;
  const current = await commandsOf(sql, account);
  const commands = restoredCommands(copy.commands, current).map((command) => ({ ...command, account }));
  // By ID, since another node may be adding a command just now.
  const ids = current.map(({ id }) => [escapeName(id)]);
  await runForRows(sql, "DELETE FROM zoneline_commands WHERE account = $1 AND id IN (?)", ids, [name]);
  await addCommands(sql, commands);
  await addReceipts(
    sql,
    commands.flatMap(({ id, outcome }) => (outcome === undefined ? [] : { account, id, outcome })),
  );
}
