import { defineGame } from "../../../src/index.js";
import { testGame } from "../../../src/testing/index.js";

/** The level "test" with these settings, beside a roomy "town". */
export function fixture(level = {}, { hooks = () => ({}), ...options } = {}) {
  const game = defineGame({ open: (room) => hooks(room) });
  const zone = testGame(game, { level, otherLevels: [{ type: 2, name: "town", game }], ...options });
  const joinAll = async (count, request) => {
    const players = [];
    for (let index = 0; index < count; index++) players.push(await zone.join("", request));
    return players;
  };
  return { zone, joinAll, allocator: zone.core.map.find("test").allocator };
}

export const party = (key, size) => ({ party: { key, size } });
export const channels = (players) => players.map((player) => player.seat?.channel);
export const positions = (player) => player.received("queued").map(({ position }) => position);
export const refusals = (player) => player.received("refused").map(({ reason }) => reason);
