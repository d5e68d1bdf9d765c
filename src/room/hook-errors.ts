import { inspect } from "node:util";
import { type DescMessage, type Message, toJsonString } from "@bufbuild/protobuf";
import type { Logger } from "pino";
import { withCopyHint } from "../persistence/codec.js";
import { truncate } from "../runtime/limits.js";

/** How much of a client's message a log line has. */
const LOGGED_MESSAGE_LENGTH = 1000;

/** The player that some game code was running for, and the message of theirs that it was given, if any. */
export interface Blame {
  readonly player: {
    readonly id: bigint;
    readonly name: string;
    readonly account: string | undefined;
    readonly trail: { add(kind: string, detail: string): void };
  };
  readonly input?: readonly [DescMessage, Message] | undefined;
}

function jsonOf(input: NonNullable<Blame["input"]>): string {
  try {
    return truncate(toJsonString(...input), LOGGED_MESSAGE_LENGTH);
  } catch {
    // A client can send what JSON has no form for, such as a Timestamp that is out of range.
    return input[0].typeName;
  }
}

/** Logs a throw in game code, and adds it to its player's trail. */
export function reportThrow(error: unknown, log: Logger, blame: Blame | undefined, text = "game code threw"): void {
  const { player, input } = blame ?? {};
  const who = player && { account: player.account, player: String(player.id), playerName: player.name };
  log.error({ err: withCopyHint(error), ...who, message: input && jsonOf(input) }, text);
  player?.trail.add("error", error instanceof Error ? error.message : inspect(error));
}
