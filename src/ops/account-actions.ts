import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type CharacterCopy, charactersIn, partsOf } from "../accounts/character-copies.js";
import { loginSchema } from "../accounts/studio.js";
import type { AccountCopy } from "../database/database.js";
import { MAX_KEY_LENGTH } from "../game/checks.js";
import { within } from "../jobs/waits.js";
import { decodeValue, encodeValue, isEncoded } from "../persistence/codec.js";
import { foldName } from "../runtime/fold-name.js";
import { type Action, action, done, failure, type Outcome, withDatabase } from "./admin-gate.js";
import type { ObservedZone } from "./census.js";
import { characterActions, characterFailure, type WithAccount } from "./character-actions.js";
import type { Fleet } from "./fleet.js";

export const MAX_RESTORE_BYTES = 16 * 1024 * 1024;

/** How long to wait for an online player to leave and be saved. */
const EVICTION_TIMEOUT_MS = 20_000;

const named = z.strictObject({ account: loginSchema.shape.account });

const placeSchema = z.strictObject({
  level: z.string().min(1).max(1024),
  position: z.strictObject({ x: z.int32(), y: z.int32(), z: z.int32(), yaw: z.int32(), animation: z.int32() }),
});

const jsonSchema = z.string().refine((text) => parseOrUndefined(text) !== undefined, "expected JSON");

const commandSchema = z.strictObject({
  id: z.string().min(1).max(MAX_KEY_LENGTH),
  name: z.string().min(1),
  args: jsonSchema,
  isMail: z.boolean(),
  hasMadeUpId: z.boolean(),
  outcome: jsonSchema.optional(),
});

/** An export's `data`, or a plain object. It is read and written again, so that only what can be loaded is stored. */
const dataSchema = z.unknown().transform((given, context) => {
  try {
    const data = decodeValue(JSON.stringify(given ?? null));
    if (Object.getPrototypeOf(data ?? 0) !== Object.prototype) throw new TypeError("expected an object");
    const text = encodeValue(data, (path, why) => context.addIssue(`${path} cannot be stored: ${why}`));
    return { text, isPlain: !isEncoded(given), fields: Object.keys(data as object) };
  } catch (error) {
    context.addIssue((error as Error).message);
    return z.NEVER;
  }
});

const characterSchema = z.strictObject({
  id: z.int32().min(1),
  name: z.string().min(1).max(256),
  keptUntilMs: z.number().positive().optional(),
  data: dataSchema,
  place: placeSchema.optional(),
});

const isEachOnce = (keys: unknown[]): boolean => new Set(keys).size === keys.length;

const charactersSchema = z
  .array(characterSchema)
  .refine(
    (all) => isEachOnce(all.map(({ id }) => id)) && isEachOnce(all.map(({ name }) => foldName(name))),
    "each needs an id and a name of its own",
  );

const restoreSchema = named.extend({
  current: z.boolean().optional(),
  lossy: z.boolean().optional(),
  data: dataSchema,
  version: z.int().min(0).optional(),
  place: placeSchema.optional(),
  commands: z.array(commandSchema).optional(),
  characters: charactersSchema.optional(),
});

const USE_AN_EXPORT = "Plain JSON cannot hold all of this account's data. Edit and restore the answer of /admin/export";

function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The top-level fields that hold something, such as a Set or a shared object, which plain JSON would change. */
function typedFieldsOf(copy: Pick<AccountCopy, "data"> | undefined): string[] {
  if (!copy || parseOrUndefined(copy.data) === undefined) return [];
  const [data, plain] = [decodeValue(copy.data) as Record<string, unknown>, JSON.parse(copy.data).json];
  return Object.keys(data).filter((field) => !isDeepStrictEqual(data[field], plain[field]));
}

/** The admin API's actions on one account in the built-in database, whichever node its player is on, if any. */
export function accountActions(zone: ObservedZone, fleet: Fleet): Record<string, Action> {
  const { accounts, accountCopies, trails, environment } = zone;
  const withCopies = withDatabase(accountCopies, "This server keeps no accounts in the built-in database");

  /** `show` gives a value's text as the answer has it. */
  const read = (
    account: string,
    show: (text: string) => unknown,
    more: (copy: AccountCopy) => object,
  ): Promise<Outcome> =>
    withCopies(async (copies) => {
      const answers = await fleet.ask("save", { account });
      const copy = await copies.read(account);
      if (!copy) return failure(404, "No such account");
      const { data, version, place } = copy;
      const characters = charactersIn(copy.characters)?.map((each) => ({ ...each, data: show(each.data) }));
      const current = answers.every(({ answer }) => answer);
      return done({ account, current, data: show(data), ...more(copy), version, place, characters });
    });

  /** Takes the account as a login would, so that its player's last save comes before the change and never after. */
  const withAccount: WithAccount = async (account, change, skipsLoad) => {
    let isWanted = true;
    const claimant = { evicts: true, stillWants: () => isWanted, evicted: () => undefined };
    await fleet.ask("replace", { account });
    const leasing = accounts.lease(account, claimant, skipsLoad);
    const lease = await within(environment.timer, EVICTION_TIMEOUT_MS, leasing);
    isWanted = false;
    try {
      return typeof lease === "object"
        ? await change(lease)
        : failure(503, "The account could not be taken from its player");
    } finally {
      leasing.then((held) => (typeof held === "object" ? held.release() : undefined)).catch(environment.onError);
    }
  };

  /** Names are reserved before the write and released after it, so that no character is ever without its own. */
  const replace = (account: string, copy?: AccountCopy, characters?: CharacterCopy[]): Promise<Outcome> =>
    withCopies((copies) => {
      const change = async (): Promise<Outcome> => {
        const before = await copies.read(account);
        const had = charactersIn(before?.characters) ?? [];
        const releaseAllBut = async (all: CharacterCopy[], kept: CharacterCopy[] = []): Promise<void> => {
          const gone = all.filter(({ name }) => !kept.some((each) => foldName(each.name) === foldName(name)));
          await Promise.all(gone.map(({ name }) => zone.characters?.release(account, name)));
        };
        for (const { id, name, keptUntilMs } of characters ?? []) {
          const outcome = await zone.characters?.reserve({ account, id, name, keptUntilMs });
          if (outcome?.ok !== false) continue;
          await releaseAllBut(characters ?? [], had);
          return characterFailure(outcome.reason, name);
        }
        if (!copy) await fleet.ask("forgetTrail", { account });
        await copies.replace(
          account,
          copy && { ...copy, characters: characters && partsOf(characters, before?.characters) },
        );
        await releaseAllBut(had, characters);
        if (copy) trails?.add(account, "restore", "by an operator");
        // An account that has never logged in may still have had commands or a trail to erase.
        return copy || before ? done({ account }) : failure(404, "No such account");
      };
      return withAccount(account, change, true);
    });

  const restore = action("POST", restoreSchema, ({ account, lossy, data, version, place, commands, characters }) =>
    withCopies(async (copies) => {
      const stored = await copies.read(account);
      const had = charactersIn(stored?.characters) ?? [];
      if (characters && !zone.characters) return failure(400, "characters: this server has no `characters` setting");
      if (!characters && had.length > 0)
        return failure(400, "characters: this account has some, so give them too, or erase it first");
      const pairs = [
        [data, stored] as const,
        ...(characters ?? []).map((each) => [each.data, had.find(({ id }) => id === each.id)] as const),
      ];
      for (const [{ fields }, old] of pairs.filter(([{ isPlain }]) => isPlain)) {
        if (lossy || typedFieldsOf(old).some((field) => fields.includes(field))) return failure(400, USE_AN_EXPORT);
        // An export with no version is from before there were any. Data that someone has typed may be of any version.
        if (version === undefined && accounts.migrations.length > 0) {
          return failure(400, `version: say which the data has. The newest is ${accounts.migrations.length}`);
        }
      }
      const texts = characters?.map((each) => ({ ...each, data: each.data.text }));
      return replace(account, { data: data.text, version: version ?? 0, place, commands }, texts);
    }),
  );

  const lossiness = (copy: AccountCopy): object =>
    [copy, ...(charactersIn(copy.characters) ?? [])].some((each) => typedFieldsOf(each).length > 0)
      ? { lossy: true }
      : {};

  return {
    ...characterActions(zone, withAccount),
    account: action("GET", named, ({ account }) => read(account, (text) => JSON.parse(text).json, lossiness)),
    export: action("GET", named, ({ account }) => read(account, JSON.parse, ({ commands }) => ({ commands }))),
    restore: {
      ...restore,
      maxBodyBytes: MAX_RESTORE_BYTES,
      logged: (input) => ({ account: (input as { account: string }).account }),
    },
    erase: action("POST", named, ({ account }) => replace(account)),
  };
}
