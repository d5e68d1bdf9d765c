import type { Transactor } from "../records/transactions.js";
import type { RoomPlayer } from "./port.js";

/** Runs a player's transactions as jobs, for as long as `isThere` and they can still be saved. */
export function playerTransactor(player: RoomPlayer, isThere = (): boolean => true): Transactor {
  const { mailbox, account } = player;
  return {
    player,
    saveUnit: player.dataOwner.saveUnit,
    refusal: () => (account === undefined ? "guest" : isThere() && !mailbox.isClosed ? undefined : "left"),
    ended: () => mailbox.expectAnswer(),
    run: (code) =>
      mailbox.run({ job: (handle) => code([handle]), poster: undefined, cause: {}, done: () => undefined }),
  };
}
