import { randomUUID } from "node:crypto";
import { mintToken } from "../mint.js";
import { readText } from "../text-file.js";

/** A token for each player, or none for guests. */
export async function mintTokens(count: number, ttlSeconds: number): Promise<string[]> {
  const secret = process.env.ZONELINE_JWT_SECRET;
  if (!secret) return [];
  const mint = (): Promise<string> => mintToken({ secret, account: `k6-${randomUUID()}`, ttlSeconds });
  return Promise.all(Array.from({ length: count }, mint));
}

/** Repeated lines count once, since two players with one token would close each other's connection. */
export async function readTokens(file: string, count: number): Promise<string[]> {
  const text = await readText(file).catch((error: Error) => {
    throw new Error(`--tokens ${file}: ${error.message}`);
  });
  const tokens = [...new Set(text.split("\n").map((line) => line.trim()))].filter(Boolean);
  if (tokens.length >= count) return tokens.slice(0, count);
  throw new Error(`--tokens ${file}: ${count} players need a token each, one to a line, and it has ${tokens.length}`);
}
