// How every run ends: the faults stop, things come to rest, everyone goes, and nothing may be left.

import { leftovers } from "../checks/leftovers.js";
import { checkOwners } from "../checks/owners.js";
import { disagreement } from "../checks/seats.js";
import { allocatorOf } from "../late-allocator.js";
import { NO_FAULTS } from "../plan.js";

export function stopFaults(world) {
  world.trace?.("* the faults stop");
  world.faults = NO_FAULTS;
  world.actions = [];
}

function levelUnrest(world, type: number) {
  const levels = world.nodes.map((node) => node.zone.map.find(type));
  const allocators = world.nodes.flatMap((node, index) => allocatorOf(node, levels[index]) ?? []);
  if (allocators.length !== 1) return `level${type} has ${allocators.length} allocators`;
  const [{ levelState, manager }] = allocators;
  // With IDs to spare there is always somewhere to go, unless the cluster could not be asked at the time.
  const closed = [...manager.channels.values()].find(({ closeCount }) => closeCount > 0);
  if (closed && manager.dimensions.maxChannels > 2 * world.clients.length && !world.plan.leaseMs) {
    return `level${type}/${closed.id} has not been emptied`;
  }
  // A repeating timer's runs, collected answers and stored commands are published only with the next change.
  const summaryOf = (entries) =>
    JSON.stringify(
      [...entries]
        .flatMap(([name, text]) => (/^state/.test(name) ? name + text : /^timer/.test(name) ? name : []))
        .sort(),
    );
  const stale = levels.some(
    ({ latest, capacity }) =>
      summaryOf(latest.entries) !== summaryOf(levelState.entries.all) || capacity !== manager.dimensions.capacity,
  );
  return stale ? `a node has an old snapshot of level${type}` : disagreement(allocators[0], levels);
}

function nodeUnrest({ url, listening, paused, stopping, links, zone, cluster }) {
  if (!listening || paused || stopping) return `${url} is not in service`;
  if (cluster && !(cluster.membership.isFresh && cluster.levels.allHaveLeaders)) return `${url} is not in the cluster`;
  for (const { name, id, wire } of links)
    if (id === undefined || wire.inFlight > 0) return `${name} is not welcome yet`;
  for (const { name, seating, listings, closed } of zone.players.byId.values()) {
    if (closed || seating.isBusy || listings?.size > 0) return `${name} is stuck on ${url}`;
  }
  return undefined;
}

/** What keeps the world from being at rest, with everything agreed and every request answered. */
export function unrest(world) {
  let problem: string | undefined;
  for (const node of world.nodes) problem ??= nodeUnrest(node);
  for (const { type } of world.plan.levels) problem ??= levelUnrest(world, type);
  return problem ?? checkOwners(world.nodes);
}

export async function letEveryoneGo(world) {
  world.trace?.("* everyone goes");
  for (const client of world.clients) client.hangUp("closed");
  for (const node of world.nodes) for (const link of node.links) link.end("closed");
  await world.untilNo(() => leftovers(world));
}

/** Unless a process was lost, each level started once and handled each event once. */
async function checkLevels(world) {
  if (world.lossy || world.forgetful) return;
  await world.untilNo(() => {
    for (const { config, latest } of world.nodes.flatMap(({ zone }) => zone.map.levels)) {
      const { starts, events, alarms } = latest.state;
      const sent = world.ledger.events.get(config.name) ?? 0;
      if (starts !== 1 || events !== sent || alarms > 1) return `${config.name} was sent ${sent}: ${latest.state}`;
    }
    return undefined;
  });
}

export async function stopEveryNode(world) {
  for (const node of world.nodes) node.run(() => world.expectSettled("the shutdown", node, node.shutDown()));
  await world.until("the shutdown", () => world.promised.size === 0 && world.listening.length === 0);
  await letEveryoneGo(world);
}

export async function finish(world, undone = () => undefined) {
  stopFaults(world);
  await world.untilNo(() => unrest(world));
  await letEveryoneGo(world);
  await world.untilNo(undone);
  await checkLevels(world);
  await stopEveryNode(world);
}
