// All that the game thread can ask of the database. To add a table, add its statements to `schema.ts` and its calls here.

import { readAccount, readRevision, replaceAccount } from "./account-copies.js";
import { bannedAmong, findBan, liftBan, listBans, putBan } from "./ban-tables.js";
import { accountsWithCommands, failedCommands, pendingCommands, readCommand, retryCommand } from "./command-tables.js";
import { commitDocuments, loadDocuments } from "./document-tables.js";
import { addMark, hasMark } from "./mark-table.js";
import { countPlaces, readRecord, scanRecords } from "./record-queries.js";
import type { Sql } from "./sql.js";
import { addToTrails, readTrail } from "./trail-tables.js";

/**
 * Serves the calls of one kind, in a transaction that other calls share, and returns a result for each. So a
 * refusal must be a result, and write nothing: a throw fails every call in the transaction.
 */
export type Operation<Input, Result> = (sql: Sql, inputs: readonly Input[]) => Promise<Result[]>;

function oneByOne<Input, Result>(serve: (sql: Sql, input: Input) => Promise<Result>): Operation<Input, Result> {
  return async (sql, inputs) => {
    const results: Result[] = [];
    for (const input of inputs) results.push(await serve(sql, input));
    return results;
  };
}

export const OPERATIONS = {
  open: oneByOne(async (_sql, _input: undefined) => undefined),
  commitDocuments,
  loadDocuments,
  readAccount: oneByOne(readAccount),
  readRevision: oneByOne(readRevision),
  replaceAccount: oneByOne(replaceAccount),
  readRecord: oneByOne(readRecord),
  scanRecords: oneByOne(scanRecords),
  countPlaces: oneByOne(countPlaces),
  readCommand: oneByOne(readCommand),
  pendingCommands,
  failedCommands: oneByOne(failedCommands),
  retryCommand: oneByOne(retryCommand),
  accountsWithCommands: oneByOne(accountsWithCommands),
  putBan: oneByOne(putBan),
  findBan: oneByOne(findBan),
  liftBan: oneByOne(liftBan),
  bannedAmong,
  listBans: oneByOne(listBans),
  addToTrails: oneByOne(addToTrails),
  readTrail: oneByOne(readTrail),
  addMark: oneByOne(addMark),
  hasMark: oneByOne(hasMark),
};

export type OperationName = keyof typeof OPERATIONS;
export type InputOf<Name extends OperationName> = Parameters<(typeof OPERATIONS)[Name]>[1][number];
export type ResultOf<Name extends OperationName> = Awaited<ReturnType<(typeof OPERATIONS)[Name]>>[number];
