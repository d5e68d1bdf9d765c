import { virus, virusRules } from "zoneline/games/messages";

export type Card = readonly [title: string, text: string];

export const RULES = "Step to clone, or jump two cells. Neighbours turn your colour. Most cells wins.";

const REJECTIONS: Partial<Record<virus.RejectReason, string>> = {
  [virus.RejectReason.NOT_STARTED]: "The match has not started.",
  [virus.RejectReason.BARRIER]: "Wait for the last move to finish.",
  [virus.RejectReason.NOT_YOUR_TURN]: "It is not your turn.",
  [virus.RejectReason.WRONG_TURN]: "That turn has passed.",
};

export function rejectionText({ reason }: virus.Rejected): string {
  return REJECTIONS[reason] ?? "That move is not allowed.";
}

export function scoreText(scores: readonly number[], ownIndex: number): string {
  return `${scores[ownIndex]} to ${scores[1 - ownIndex]}.`;
}

interface Viewpoint {
  readonly ownIndex: number;
  readonly againstBot: boolean;
  /** The player's connection was down for so long that they lost their seat. */
  readonly wasAway: boolean;
}

export function resultOf({ winner, scores, reason }: virus.Over, { ownIndex, againstBot, wasAway }: Viewpoint): Card {
  const [score, won] = [scoreText(scores, ownIndex), winner === ownIndex];
  const loser = won ? "Your opponent" : "You";
  const forfeits: Partial<Record<virus.OverReason, string>> = {
    [virus.OverReason.LEFT]: wasAway && !won ? "Your connection was down for too long." : `${loser} left.`,
    [virus.OverReason.TIMED_OUT]: `${loser} ran out of time.`,
  };
  // The bot runs in this page and never gives up, so only the connection can have stopped it.
  if (againstBot && (won || wasAway) && forfeits[reason])
    return ["No result", `The bot lost its connection at ${score}`];
  const noClones = `${virusRules.MAX_MOVES_WITHOUT_CLONE} moves passed without a clone.`;
  const why = forfeits[reason] ?? (reason === virus.OverReason.NO_CLONES ? noClones : "No move was left.");
  return [winner === undefined ? "A tie" : won ? "You win" : "You lose", `${score} ${why}`];
}
