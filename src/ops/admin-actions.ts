import { z } from "zod";
import { GAME_LIMITS } from "../game/checks.js";
import { capacitySchema } from "../map/level-config.js";
import { type Action, action, digits, done, failure, type Outcome, pageLimit } from "./admin-gate.js";
import type { ObservedZone } from "./census.js";
import { sum } from "./census.js";
import { forecastDrain } from "./drain-forecast.js";
import { type Fleet, type NodeAnswer, unreachedIn } from "./fleet.js";
import { changeLevel, type LevelChange, NO_PLACEMENT } from "./level-actions.js";
import type { PlayerRow } from "./roster.js";

const MAX_PAGE = 1000;
const MAX_ANNOUNCEMENT_LENGTH = 2000;

const text = z.string().min(1).max(1024);
const playerId = z.string().regex(/^\d{1,20}$/, "expected a player's ID, as decimal text");
const channel = z.int().min(0);

const NO_NODE = failure(404, "No such node");
const SILENT_NODE = failure(503, "That node did not answer");
const NEEDS_LEVEL = { path: ["channel"], error: "needs a level" };

/** The body of `/admin/players`. */
export interface PlayerPage {
  readonly total: number;
  readonly players: readonly (PlayerRow & { readonly node: string; readonly run: string })[];
  /** The `after` of the next page, if there is one. */
  readonly next: string | undefined;
  readonly unreached: readonly string[];
}

function hasLevelIfChannel({ level, channel }: { level?: unknown; channel?: number }): boolean {
  return channel === undefined || level !== undefined;
}

/** Nothing is known to be missing while a node that might have it is silent. */
function notFound(what: string, answers: readonly NodeAnswer<unknown>[]): Outcome {
  const unreached = unreachedIn(answers);
  if (unreached.length === 0) return failure(404, `No such ${what}`);
  return failure(503, `No such ${what} was found, but these nodes did not answer: ${unreached.join(", ")}`);
}

/** The admin API. Each action reaches the whole cluster, whichever node is asked. */
export function adminActions(zone: ObservedZone, fleet: Fleet): Record<string, Action> {
  const { map, announcer } = zone;
  const level = text.normalize();

  /** Runs an action if any node has its level. Nodes differ while a patch that adds a level is rolled out. */
  const ifLevelExists =
    <Input extends { level?: string | undefined }>(run: (input: Input, nodeWithLevel: string) => Promise<Outcome>) =>
    async (input: Input): Promise<Outcome> => {
      if (input.level === undefined || map.find(input.level)) return run(input, fleet.self);
      const node = (await fleet.ask("hosts", { level: input.level })).find(({ answer }) => answer)?.node;
      return node === undefined ? failure(400, "level: no such level") : run(input, node);
    };

  const change = ifLevelExists<LevelChange>(async (change, node) => {
    const own = map.find(change.level);
    if (own) return changeLevel(own, change);
    return (await fleet.ask("changeLevel", { node, change })).find(({ answer }) => answer)?.answer || NO_PLACEMENT;
  });

  const players = action(
    "GET",
    z
      .strictObject({
        search: text.optional(),
        account: text.optional(),
        level: level.optional(),
        channel: digits.pipe(channel).optional(),
        after: playerId.optional(),
        limit: pageLimit(MAX_PAGE).default(100),
      })
      .refine(hasLevelIfChannel, NEEDS_LEVEL),
    ifLevelExists(async (filter) => {
      // One over, to learn whether there is another page.
      const answers = await fleet.ask("players", { ...filter, limit: filter.limit + 1 });
      const found = answers
        .flatMap(({ node, answer }) => answer?.players.map((player) => ({ ...player, node, run: answer.run })) ?? [])
        .sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
      return done({
        total: sum(answers, ({ answer }) => answer?.total ?? 0),
        players: found.slice(0, filter.limit),
        next: found.length > filter.limit ? found[filter.limit - 1]?.id : undefined,
        unreached: unreachedIn(answers),
      } satisfies PlayerPage);
    }),
  );

  const locate = action(
    "POST",
    z.strictObject({ accounts: z.array(text).max(GAME_LIMITS.accountsPerLocate) }),
    async ({ accounts }) => {
      const found = await zone.locate(accounts);
      return done({ accounts: found.map((each) => ("id" in each ? { ...each, id: String(each.id) } : each)) });
    },
  );

  const announce = action(
    "POST",
    z
      .strictObject({
        text: z.string().trim().min(1).max(MAX_ANNOUNCEMENT_LENGTH),
        level: level.optional(),
        channel: channel.optional(),
      })
      .refine(hasLevelIfChannel, NEEDS_LEVEL),
    ifLevelExists(async ({ text, ...audience }) => {
      const answers = await fleet.ask("hosts", audience);
      if (!answers.some(({ answer }) => answer)) return notFound("channel", answers);
      announcer.announce(text, audience);
      return done({ unreached: unreachedIn(answers) });
    }),
  );

  const kick = action(
    "POST",
    z.union(
      [z.strictObject({ id: playerId, run: text.optional() }), z.strictObject({ account: text })],
      "expected either an id, as decimal text, or an account",
    ),
    async (key) => {
      const answers = await fleet.ask("kick", key);
      const [kicked] = answers.flatMap(({ node, answer = [] }) => answer.map((player) => ({ ...player, node })));
      return kicked ? done({ kicked }) : notFound("player", answers);
    },
  );

  const evacuate = action<LevelChange>(
    "POST",
    z.strictObject({ level, channel, cancel: z.boolean().optional() }),
    change,
  );
  const capacity = action<LevelChange>("POST", z.strictObject({ level, capacity: capacitySchema }), change);

  const aNode = z.strictObject({ node: text.optional() });

  const forecast = action("GET", aNode, async ({ node = fleet.self }) => {
    const [plans, reports] = await Promise.all([fleet.ask("planDrain", { node }), fleet.ask("report", {})]);
    const named = plans.find((one) => one.node === node);
    if (!named?.answer) return named ? SILENT_NODE : NO_NODE;
    return done(forecastDrain(named.answer, reports));
  });

  const drain = action("POST", aNode, async ({ node = fleet.self }) => {
    // This node waits for no other, or it might have stopped before it could reply.
    const answers =
      node === fleet.self ? [{ node, url: "", answer: fleet.drainSelf() }] : await fleet.ask("drain", { node });
    const named = answers.find((one) => one.node === node);
    if (!named) return NO_NODE;
    if (!named.answer) return SILENT_NODE;
    return named.answer === "starting" ? failure(409, "That node is still starting") : { status: 202, body: { node } };
  });

  const dismiss = action("POST", z.strictObject({ node: text }), async ({ node }) => {
    if (!fleet.lost.some((lost) => lost.node === node)) return failure(404, "No such lost node");
    return (await fleet.dismiss(node)) ? done({ node }) : failure(503, "Redis did not answer");
  });

  return {
    players,
    locate,
    announce,
    kick,
    evacuate,
    capacity,
    drain,
    "drain-forecast": forecast,
    "dismiss-node": dismiss,
  };
}
