// The load script. Each bot banks, trades, fights the dragon and runs the dungeon, over and over.

import { type Bot, defineBot } from "zoneline/bots";
import { ObjectType } from "zoneline/client";
import * as game from "./src/gen/game_pb.js";

const GUILD_SIZE = 5;
const SWING_MS = 600;
/** Where a bot waits for the skeletons. It is beside the pillar, with a straight way to the entrance and to the gate. */
const CAMP = { x: -300, y: 400 };
const output = game.EventSchema;

type Asked = Promise<{ ok: true; reply: { error: string } } | { ok: false }>;

/** Times a request. The game's own refusals count as failures too, so the summary lists them. */
async function ask(bot: Bot, name: string, request: () => Asked): Promise<boolean> {
  const { ok } = await bot.time(name, async () => {
    const outcome = await request();
    return outcome.ok && outcome.reply.error ? { ok: false, why: outcome.reply.error } : outcome;
  });
  return ok;
}

export default defineBot({
  async play(bot) {
    const { client } = bot;
    const lobby = client.game({
      handler: "characters",
      input: game.CharacterRequestSchema,
      output: game.CharacterListSchema,
    });
    const guild = client.game({ handler: "guild", input: game.GuildRequestSchema, output });
    const town = client.game({ input: game.TownRequestSchema, output, privateState: game.OffersSchema });
    const dungeon = client.game({ input: game.DungeonRequestSchema, output });
    const sees = (name: string) => [...client.objects.values()].some((object) => object.name === name);
    const untilSeen = async (name: string) => {
      while (!sees(name)) await bot.sleep(100);
    };

    async function visitTown(): Promise<void> {
      await ask(bot, "deposit", () => guild.request({ kind: { case: "deposit", value: { gold: 1 } } }));
      await ask(bot, "buy", () => town.request({ kind: { case: "buy", value: "key" } }));
      await bot.walkTo({ x: 0, y: 400 });
      const others = [...client.objects.values()].filter((it) => it.type === ObjectType.PLAYER && it.id !== client.id);
      const offer = { playerId: others[bot.number % others.length]?.id, give: { gold: 2 }, want: { gold: 1 } };
      if (offer.playerId) await ask(bot, "offer", () => town.request({ kind: { case: "offer", value: offer } }));
      if (sees("Dragon")) await ask(bot, "hit dragon", () => town.request({ kind: { case: "attack", value: {} } }));
      await bot.sleep(SWING_MS + 1000 * Math.random());
    }

    async function runDungeon(): Promise<void> {
      if (!(await ask(bot, "enter", () => town.request({ kind: { case: "enter", value: {} } })))) return;
      while (sees("Merchant")) await bot.sleep(100);
      await bot.walkTo(CAMP);
      while (sees("Skeleton")) {
        await bot.sleep(SWING_MS);
        const isNear = [...client.objects.values()].some(
          ({ name, x, y }) => name === "Skeleton" && Math.hypot(x - CAMP.x, y - CAMP.y) < 400,
        );
        if (isNear) await ask(bot, "hit skeleton", () => dungeon.request({ kind: { case: "attack", value: {} } }));
      }
      await bot.walkTo({ x: 500, y: 0 });
      await ask(bot, "open chest", () => dungeon.request({ kind: { case: "take", value: {} } }));
      await ask(bot, "leave", () => dungeon.request({ kind: { case: "leave", value: {} } }));
      await untilSeen("Merchant");
      await ask(bot, "sell", () => town.request({ kind: { case: "sell", value: "gem" } }));
    }

    town.onPrivateState((state) => {
      const value = state?.offers.at(-1)?.number;
      if (value) void ask(bot, "accept", () => town.request({ kind: { case: "accept", value } }));
    });

    const value = bot.account;
    await ask(bot, "create character", () => lobby.request({ kind: { case: "create", value } }));
    if (!(await ask(bot, "play", () => lobby.request({ kind: { case: "play", value } })))) {
      throw new Error("The bot has no character. Set ZONELINE_JWT_SECRET to the server's secret");
    }
    await bot.join();
    // An account's name ends with the run's ID, so each run founds guilds of its own.
    const guildName = `Bots ${Math.ceil(bot.number / GUILD_SIZE)} ${bot.account.split("-").at(-1)}`;
    await ask(bot, "join guild", () => guild.request({ kind: { case: "join", value: guildName } }));
    while (bot.running) {
      await visitTown();
      await runDungeon();
    }
  },
});
