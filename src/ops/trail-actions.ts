import { z } from "zod";
import { loginSchema } from "../accounts/studio.js";
import { type Action, action, done, withDatabase } from "./admin-gate.js";
import type { ObservedZone } from "./census.js";
import { type Fleet, LONE_NODE } from "./fleet.js";

/** The admin API's view of an account's trail. */
export function trailActions(zone: ObservedZone, fleet: Fleet): Record<string, Action> {
  const withTrails = withDatabase(zone.trails, "Trails need accounts, and the built-in database");

  const trail = action("GET", z.strictObject({ account: loginSchema.shape.account }), ({ account }) =>
    withTrails(async (trails) => {
      const answers = await fleet.ask("flushTrails", { account });
      const loadedOn = answers.flatMap(({ node, answer }) => answer ?? node);
      const savedMs = await zone.accountCopies?.savedMs(account);
      const events = (await trails.readWithCrashes(account, { savedMs, loadedOn })).map(({ atMs, node, ...rest }) => ({
        at: new Date(atMs).toISOString(),
        node: node || LONE_NODE,
        ...rest,
      }));
      return done({ events });
    }),
  );

  return { trail };
}
