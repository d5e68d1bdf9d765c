import { expect, vi } from "vitest";
import { testGame } from "../../src/testing/index.js";
import { puppetGame } from "./puppet.js";

/** A zone with no sockets whose first level, "test", runs a puppet game. */
export function fixture({ hooks, rules, ...options } = {}) {
  const { game, rooms } = puppetGame(hooks, rules);
  const zone = testGame(game, options);
  return {
    zone,
    rooms,
    /** Runs `job` as game code in a channel's next tick, and resolves with its result. */
    async act(job, channel = 0) {
      const room = rooms.get(channel);
      const spy = vi.fn(() => job(room));
      room.post(spy);
      await zone.tick();
      expect(spy).toHaveBeenCalledOnce();
      return spy.mock.results[0].value;
    },
    /** Players who join one after another. `helloOf` gives what each one's `hello` has besides. */
    async crowd(count, request = {}, helloOf = undefined) {
      const players = [];
      for (let index = 0; index < count; index++) {
        const player = await zone.join(`player ${index}`, request);
        players.push(player);
        if (!helloOf) continue;
        Object.assign(player.hello, helloOf(index));
        player.resume();
        await zone.tick();
      }
      return players;
    },
  };
}

export const channelsOf = (players) => players.map((player) => player.seat?.channel);

export const reasonsOf = (player) => player.received("refused").map((refused) => refused.reason);

/** What a zone holds on behalf of players. It is NOTHING once they have all gone. */
export function heldBy(zone) {
  const { map, players } = zone.core;
  const rooms = map.levels.flatMap((level) => [...level.channels.keys()]).length;
  return { rooms, players: players.byId.size, timers: zone.timers, topics: zone.network.subscribers.size };
}

export const NOTHING = { rooms: 0, players: 0, timers: 0, topics: 0 };
