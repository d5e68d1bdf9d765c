import type { ZoneClient } from "zoneline/client";
import { type virus, virusRules } from "zoneline/games/messages";
import { byId, setText } from "../../common/dom.js";
import type { ZoneInfo } from "../../common/zone-info.js";
import { isVirusWar, travel } from "../levels.js";
import { onLevelShown, showLevel, shown } from "../shown-level.js";
import { toast } from "../toast.js";
import { BoardView } from "./board.js";
import { Lobby } from "./lobby.js";
import { Match } from "./match.js";
import { showAbsence, showNames, showScores, showTurn } from "./scoreboard.js";
import { type Card, RULES, rejectionText, resultOf, scoreText } from "./words.js";

const WELCOME: Card = ["Choose an opponent", RULES];
const NO_RESULT = "The server has no result of it, and may have restarted.";
const AWAY = "Your connection was down for too long.";

/** A match that has started, and whose result the player has not heard. */
interface Unfinished {
  readonly level: number;
  readonly resultKey: string;
  readonly againstBot: boolean;
}

/** Virus War: finding an opponent, the match and its result, which stays up until the player chooses again. */
export function showVirusWar(client: ZoneClient, zone: ZoneInfo): void {
  const levels = zone.levels.filter(isVirusWar).map(({ type }) => type);
  const lobby = new Lobby(client, zone);
  let phase: "choosing" | "waiting" | "playing" | "asking for result" = "choosing";
  let unfinished: Unfinished | undefined;

  function enter(next: typeof phase): void {
    phase = next;
    shown.inMatch = next === "playing";
  }

  function render(turn?: virus.TurnStarted): void {
    const prompt = match.mayMove
      ? "Your turn: pick a piece, then a dot to clone or a ring to jump"
      : "Your opponent’s turn";
    setText(byId("turn"), turn ? prompt : "");
    showTurn(turn);
    showScores(virusRules.scoresOf(match.board));
    board.render();
  }

  function offer(card: Card): void {
    enter("choosing");
    render();
    showAbsence(undefined);
    lobby.offer(card);
  }

  function offerAfterCut(): void {
    const score = scoreText(virusRules.scoresOf(match.board), match.ownIndex);
    offer(["The match was cut short", `${NO_RESULT} The score was ${score}`]);
  }

  const match: Match = new Match(client, levels, {
    started({ names, playerIndex, resultKey }: virus.Started): void {
      enter("playing");
      unfinished = { level: shown.level ?? 0, resultKey, againstBot: lobby.againstBot };
      lobby.hide();
      showNames(names.with(playerIndex, "You"));
      board.reset();
    },
    turnStarted: render,
    moved(moved: virus.Moved): Promise<void> {
      render();
      return board.animate(moved);
    },
    rejected: (rejected: virus.Rejected): void => toast(rejectionText(rejected)),
    opponentLink: ({ connected }: virus.OpponentLink): void => showAbsence(connected ? undefined : 1 - match.ownIndex),
    over(over: virus.Over): void {
      // A player whose link was down from the start never learned which side was theirs.
      if (!unfinished) return;
      const { againstBot } = unfinished;
      unfinished = undefined;
      offer(resultOf(over, { ownIndex: match.ownIndex, againstBot, wasAway: phase === "asking for result" }));
      // The board may lack the last moves.
      showScores(over.scores);
    },
  });
  const board = new BoardView(match);

  onLevelShown((level) => {
    byId("virus").hidden = !levels.includes(level);
    if (phase === "asking for result" && level === unfinished?.level) return;
    unfinished = undefined;
    match.clear();
    board.reset();
    showNames(["You", "…"]);
    if (client.seat?.levelType !== level || !levels.includes(level)) return offer(WELCOME);
    // After a resume or a change of node, `started` follows in the same frame.
    enter("waiting");
    render();
    lobby.showWaiting();
  });
  client.on("left", () => {
    if (phase === "waiting") offer(["You are no longer waiting", "Choose an opponent to try again."]);
    else if (phase !== "choosing") offerAfterCut();
  });
  // The match went on without a player who lost their seat, and they may well have won it.
  client.on("welcome", async ({ resumed, placing }) => {
    if (!unfinished || resumed || placing) return;
    const { level, resultKey } = unfinished;
    offer(["Looking up the result…", AWAY]);
    enter("asking for result");
    showLevel(level);
    const { ok } = await travel(client, { level, instanceKey: resultKey });
    if (!ok && phase === "asking for result") offerAfterCut();
  });
}
