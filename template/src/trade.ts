import { randomInt } from "node:crypto";
import { exchange } from "./bag.js";
import type { GameRoom, Hero } from "./combat.js";
import type { Offer } from "./gen/game_pb.js";
import { after, type Goods, goods, isValid } from "./goods.js";
import type { Answer } from "./replies.js";

/** Trades between the players of one room. A room is saved in one transaction, so no crash leaves half of a trade. */
export function openTrades(room: GameRoom) {
  const offers = new Map<Hero, { from: Hero; to: Hero; number: number; give: Goods; want: Goods }>();
  const offersTo = (player: Hero) => [...offers.values()].filter(({ to }) => to === player);

  function show(player: Hero): void {
    const list = offersTo(player).map(({ from, number, give, want }) => ({ playerId: from.id, number, give, want }));
    player.setPrivateState({ offers: list });
  }

  function cancel(from: Hero): Answer {
    const offer = offers.get(from);
    if (!offer) return { error: "You have no offer" };
    offers.delete(from);
    show(offer.to);
    return { text: "Your offer is cancelled" };
  }

  return {
    cancel,
    offer(from: Hero, offer: Offer): Answer {
      const [to, give, want] = [room.players.get(offer.playerId), goods(offer.give), goods(offer.want)];
      if (!to || to === from) return { error: "There is no such player here" };
      // A guest has new gold at each login, and loses what they are given.
      if (!to.account !== !from.account) return { error: "A guest can trade only with guests" };
      if (!isValid(give) || !isValid(want)) return { error: "No bag can hold that" };
      const next = after(from.data, give, want);
      if (typeof next === "string") return { error: `You have ${next}` };
      cancel(from);
      // A counter would repeat in another room or after a restart, and a late `accept` could then take the wrong offer.
      offers.set(from, { from, to, give, want, number: randomInt(1, 2 ** 32) });
      show(to);
      return { text: `You offer ${to.name} a trade` };
    },
    /** Both bags may have changed since the offer, so both are checked before either is touched. */
    accept(player: Hero, number: number): Answer {
      const offer = offersTo(player).find((each) => each.number === number);
      if (!offer) return { error: "That offer is gone" };
      const { from, give, want } = offer;
      const theirs = after(from.data, give, want);
      const error = typeof theirs === "string" ? `${from.name} has ${theirs}` : exchange(player, want, give);
      if (error) return { error };
      exchange(from, give, want);
      cancel(from);
      from.send({ text: `You traded with ${player.name}` });
      return { text: `You traded with ${from.name}` };
    },
    leave(player: Hero): void {
      cancel(player);
      for (const { from } of offersTo(player)) {
        cancel(from);
        from.send({ text: `${player.name} has left, so your offer is cancelled` });
      }
    },
  };
}
