import { ONLY_NODE } from "../../map/level-host.js";
import type { ServerOptions } from "../../server/options.js";
import { testGame } from "../../testing/index.js";

const TICKS = 2;

/**
 * Opens an empty room of each level, ticks it, and returns what was thrown. The rooms have a virtual clock and a database
 * in memory, so nothing that they do is saved.
 */
export async function tryRooms({ levels, shared, records, limits, place }: ServerOptions): Promise<Error[]> {
  const [first, ...otherLevels] = levels;
  if (!first) return [];
  const { game, ...level } = first;
  const zone = testGame(game, { level, otherLevels, shared, records, limits, expectErrors: true });
  await zone.advance(0);
  const hosts = [...zone.core.map.levels];
  for (const host of hosts) {
    const instanceKey = (host.config.open ?? !place) ? undefined : "trial";
    await host.reserve({ channel: { id: 0, epoch: 0, instanceKey, node: ONLY_NODE }, seat: { id: 0 } });
  }
  await zone.advance(TICKS * hosts.reduce((longest, { config }) => Math.max(longest, config.tickMs), 0));
  return zone.errors.filter((error) => error instanceof Error);
}
