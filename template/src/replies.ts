import type { Outcome, TransactionFailure } from "zoneline";
import type { Goods } from "./goods.js";

/** An `Event`. A refusal is a reply with an `error`, and not a throw. */
export type Answer = { text: string; bank?: Goods } | { error: string };

/** For a request that is empty, or from a newer client. */
export const UNKNOWN = { error: "There is no such action" };

export const errorOr = (error: string | undefined, text: string): Answer => (error ? { error } : { text });

export function answerOf(outcome: Outcome<Answer, TransactionFailure>): Answer {
  if (outcome.ok) return outcome.result;
  return { error: outcome.reason === "guest" ? "A guest cannot do that" : "That did not work. Try again" };
}
