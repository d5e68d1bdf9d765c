import { defineShared } from "zoneline";
import { EventSchema, GrantSchema } from "./gen/game_pb.js";
import { isValid } from "./goods.js";

/** A game master's gift. Roles come from the player's token, so no client can claim one. */
export const gm = defineShared({
  name: "gm",
  input: GrantSchema,
  output: EventSchema,
  start: (world) => ({
    async request(player, { to, gold, items }) {
      if (!player.roles.includes("gm")) return { error: "You are not a game master" };
      if (!isValid({ gold, items })) return { error: "No bag can hold that" };
      const { status } = await world.call({ name: to }, "bag.reward", { gold, items, text: "A game master's gift" });
      if (status !== "pending") return { error: `Not sent: ${status}` };
      world.log.info({ by: player.account, to, gold, items }, "granted");
      return { text: "Sent" };
    },
  }),
});
