import { z } from "zod";
import { RejectReason, VirusEventSchema, VirusRequestSchema } from "../../gen/zoneline/virus/v1/virus_pb.js";
import { defineGame } from "../../index.js";
import { Match, type PackedMatch, type VirusPlayer } from "./match.js";
import { Pairing } from "./pairing.js";
import { isResultKey, Results } from "./results.js";

const SEATS = 2;

/** A two-player board game. Channel placement is its matchmaking: the match starts when the second seat is taken. */
export const virusWar = defineGame({
  input: VirusRequestSchema,
  output: VirusEventSchema,
  seats: SEATS,
  options: z.strictObject({}),
  open(room, level) {
    const results = Results.of(level);
    if (isResultKey(room.instanceKey)) {
      const value = results.get(room.instanceKey);
      return { join: (): void => room.close(value && { kind: { case: "over", value } }) };
    }
    const pairing = new Pairing(room, level.type);
    let match: Match | undefined;
    // A match locks its room, so a player who joins during one is arriving after a handoff from another node.
    const arrive = (player: VirusPlayer): void => {
      const ready = [...room.players.values()].filter(({ connected }) => connected);
      if (match) match.show(player);
      else if (ready.length === SEATS) {
        pairing.stop();
        match = Match.start(room, results);
      }
    };
    return {
      join: arrive,
      message(player, { kind }): void {
        if (kind.case === "turnFinished") match?.finishTurn(player, kind.value.turn);
        if (kind.case !== "move") return;
        const reason = match ? match.move(player, kind.value) : RejectReason.NOT_STARTED;
        if (reason) player.send({ kind: { case: "rejected", value: { reason } } });
      },
      drop: (player): void => match?.reportLink(player),
      resume(player): void {
        match?.reportLink(player);
        arrive(player);
        if (!match) pairing.resumed();
      },
      leave(player): void {
        if (player.carried) return;
        if (match) match.leave(player);
        else pairing.left();
      },
      pack: (): PackedMatch | null => match?.pack() ?? null,
      unpack(packed): void {
        if (packed) match = Match.unpack(room, results, packed as PackedMatch);
      },
    };
  },
});
