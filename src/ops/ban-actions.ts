import { z } from "zod";
import { loginSchema } from "../accounts/studio.js";
import type { Ban } from "../database/ban-storage.js";
import { type Action, action, done, failure, pageLimit, withDatabase } from "./admin-gate.js";
import type { ObservedZone } from "./census.js";
import { type Fleet, unreachedIn } from "./fleet.js";

const MAX_REASON_LENGTH = 1000;
const MAX_LISTED_BANS = 10_000;

const NEVER_SEEN = "No such account has been seen. Check its spelling and letter case";

const { account } = loginSchema.shape;
const futureMs = z.iso
  .datetime({ offset: true, error: "expected a time such as 2030-01-31T09:00:00Z" })
  .transform(Date.parse)
  .refine((timeMs) => timeMs > Date.now(), "is in the past");
const banSchema = z.strictObject({
  account,
  reason: z.string().trim().min(1).max(MAX_REASON_LENGTH),
  until: futureMs.nullish(),
});

export interface ShownBan {
  readonly account: string;
  readonly reason: string;
  readonly until: string | undefined;
}

/** The body of `/admin/ban-status`. */
export interface BanStatus {
  readonly seen: boolean;
  readonly ban: ShownBan | undefined;
}

function shown({ account, reason, untilMs }: Ban): ShownBan {
  return { account, reason, until: untilMs === undefined ? undefined : new Date(untilMs).toISOString() };
}

/** The admin API's actions on bans. */
export function banActions(zone: ObservedZone, fleet: Fleet): Record<string, Action> {
  const withBans = withDatabase(zone.bans, "Bans need accounts, and the built-in database");

  /** A studio's `store` cannot be asked, so the trail is the only sign of its accounts. */
  const isSeen = async (account: string): Promise<boolean> => {
    if ((await zone.accountCopies?.savedMs(account)) !== undefined) return true;
    await fleet.ask("flushTrails", { account });
    return (await zone.trails?.read(account))?.some(({ kind }) => kind !== "ban" && kind !== "unban") ?? false;
  };

  const status = action("GET", z.strictObject({ account }), ({ account }) =>
    withBans(async (bans) => {
      const [seen, ban] = await Promise.all([isSeen(account), bans.find(account)]);
      return done({ seen, ban: ban && shown(ban) } satisfies BanStatus);
    }),
  );

  // An account can be banned ahead of its first login, or after it is erased.
  const ban = action("POST", banSchema, ({ account, reason, until }) =>
    withBans(async (bans) => {
      const ban = { account, reason, untilMs: until ?? undefined };
      await bans.put(ban);
      const view = shown(ban);
      zone.trails?.add(account, "ban", view.until ? `until ${view.until}: ${reason}` : reason);
      const unreached = unreachedIn(await fleet.ask("enforceBan", { account }));
      const seen = await isSeen(account);
      return done({ ...view, seen, warning: seen ? undefined : NEVER_SEEN, unreached });
    }),
  );

  const unban = action("POST", z.strictObject({ account }), ({ account }) =>
    withBans(async (bans) => {
      if (!(await bans.lift(account))) return failure(404, "That account is not banned");
      zone.trails?.add(account, "unban", "");
      return done({ account });
    }),
  );

  const pageSchema = z.strictObject({ after: account.optional(), limit: pageLimit(MAX_LISTED_BANS).optional() });
  const bans = action("GET", pageSchema, ({ after = "", limit = MAX_LISTED_BANS }) =>
    withBans(async (bans) => {
      // One over, to learn whether there is another page.
      const found = await bans.list(after, limit + 1);
      const page = found.slice(0, limit);
      return done({ bans: page.map(shown), next: found.length > page.length ? page.at(-1)?.account : undefined });
    }),
  );

  return { ban, unban, bans, "ban-status": status };
}
