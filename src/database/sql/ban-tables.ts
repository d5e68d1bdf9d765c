import { type Ban, isInForce } from "../ban-storage.js";
import { escapeName, runForRows, type Sql, unescapeName } from "./sql.js";

type At<Input> = Input & { readonly nowMs: number };
type Row = { account: string; reason: string; until_ms: number | null };

function banOf({ account, reason, until_ms }: Row): Ban {
  return { account: unescapeName(account), reason: unescapeName(reason), untilMs: until_ms ?? undefined };
}

export async function putBan(sql: Sql, { account, reason, untilMs, nowMs }: At<Ban>): Promise<void> {
  await sql.run("DELETE FROM zoneline_bans WHERE until_ms <= $1", [nowMs]);
  await sql.run(
    `INSERT INTO zoneline_bans (account, reason, until_ms) VALUES ($1, $2, $3)
      ON CONFLICT (account) DO UPDATE SET reason = excluded.reason, until_ms = excluded.until_ms`,
    [escapeName(account), escapeName(reason), untilMs ?? null],
  );
}

export async function findBan(sql: Sql, { account, nowMs }: At<{ account: string }>): Promise<Ban | undefined> {
  const rows = await sql.run<Row>("SELECT * FROM zoneline_bans WHERE account = $1", [escapeName(account)]);
  return rows.map(banOf).find((ban) => isInForce(ban, nowMs));
}

export async function liftBan(sql: Sql, { account, nowMs }: At<{ account: string }>): Promise<boolean> {
  const ban = await findBan(sql, { account, nowMs });
  await sql.run("DELETE FROM zoneline_bans WHERE account = $1", [escapeName(account)]);
  return ban !== undefined;
}

/** Every login asks, so many share one statement. */
export async function bannedAmong(
  sql: Sql,
  questions: readonly At<{ accounts: readonly string[] }>[],
): Promise<string[][]> {
  const names = questions.flatMap(({ accounts }) => accounts.map((account) => [escapeName(account)]));
  const rows = await runForRows<Row>(sql, "SELECT * FROM zoneline_bans WHERE account IN (?)", names);
  const bans = new Map(rows.map(banOf).map((ban) => [ban.account, ban]));
  return questions.map(({ accounts, nowMs }) =>
    accounts.filter((account) => bans.has(account) && isInForce(bans.get(account) as Ban, nowMs)),
  );
}

export async function listBans(
  sql: Sql,
  { after, limit, nowMs }: At<{ after: string; limit: number }>,
): Promise<Ban[]> {
  const rows = await sql.run<Row>(
    "SELECT * FROM zoneline_bans WHERE account > $1 AND (until_ms IS NULL OR until_ms > $2) ORDER BY account LIMIT $3",
    [escapeName(after), nowMs, limit],
  );
  return rows.map(banOf);
}
