import { type MintOptions, mintToken } from "../mint.js";
import type { BotIdentity, BotScript } from "./script.js";

export interface Credentials {
  name: string;
  gameVersion: string | undefined;
  /** Absent for a guest. */
  token: (() => Promise<string>) | undefined;
}

export function identityOf(number: number, run: string): BotIdentity {
  return { number, name: `bot-${number}`, account: `bot-${number}-${run}` };
}

/** What a bot logs in with: its script's token, or else one that `secret` signs. */
export function credentialsOf(
  identity: BotIdentity,
  script: BotScript,
  { secret, ...claims }: Pick<MintOptions, "party" | "ttlSeconds"> & { secret: string | undefined },
): Credentials {
  const { name, account } = identity;
  const fromScript = async (): Promise<string> => {
    const token = await script.token?.(identity);
    if (typeof token !== "string") throw new TypeError(`the script's token for ${name} is ${typeof token}, not text`);
    return token;
  };
  const signed = secret ? (): Promise<string> => mintToken({ secret, account, name, ...claims }) : undefined;
  return { name, gameVersion: script.gameVersion, token: script.token ? fromScript : signed };
}
