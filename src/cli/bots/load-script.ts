import { importModule } from "../modules.js";
import { type BotScript, defineBot } from "./script.js";

/** What a bot does when no script is given. */
export const wanderer: BotScript = defineBot({
  async play(bot): Promise<void> {
    await bot.join();
    bot.wander();
  },
});

export async function loadScript(path: string): Promise<BotScript> {
  const script = (await importModule("--script", ".", path)).findLast(({ play }) => typeof play === "function");
  if (!script) throw new Error(`--script: ${path} must have \`export default defineBot({ play(bot) { ... } })\``);
  if (script.token !== undefined && typeof script.token !== "function")
    throw new Error(`--script: \`token\` in ${path} must be a function, so that each bot has its own`);
  return script as unknown as BotScript;
}
