// Walks all that the engine can still reach, so a collection that is added later is checked without being listed.

import { LevelDocument } from "../../../src/level/level-document.js";
import { allocatorOf } from "../late-allocator.js";

/** What the engine was handed, or keeps at a fixed size. */
const NOT_WALKED = new Set([
  "limits",
  "studio",
  "migrations",
  "options",
  "platform",
  "timer",
  "clock",
  "log",
  "stats",
  "directory",
  "view",
  "latest",
  "snapshot",
  "value",
  "encoder",
  "bounds",
  "shared",
]);

/** Collections that are bounded by the levels, their channel IDs, the nodes or a limit, and so may stay filled. */
const LASTING = new Set([
  "MapManager.levels",
  "Messenger.levels",
  "MapManager.byTypeAndName",
  "LevelHost.endedEpochs",
  "LevelEntries.all",
  "LevelEntries.published",
  "LevelEntries.unpublished",
  "LevelEntries.unsaved",
  "LevelDocument.parts",
  "TickPhases.phases",
  "Chat.budgets",
  "Commands.known",
  "Records.kinds",
  "RecordLayout.digests",
  "RecordLayout.indexNames",
  "RecordLayout.partNames",
  "Object.spent",
  "LevelTimers.running",
  "MessageBudget.sent",
  "BudgetTable.entries",
  "BudgetTable.expiries",
  "Budgets.buckets",
  "Budgets.switchAtMs",
  "Peers.members",
  "Peers.expected",
  "NodeLoads.seatsInTransit",
  "Membership.problems",
  "Levels.resigned",
  "Levels.agentsByName",
  "Levels.leaders",
  "LevelLeader.synced",
  "LevelLeader.hosts",
  "LevelLeader.requests",
  "Names.reserved",
  "NameExchange.heard",
  "NameExchange.told",
  "Streams.streams",
  "Streams.dead",
]);

/** A level's leader holds its document for as long as it leads. */
const isLevelDocument = (key) => key instanceof LevelDocument || (typeof key === "string" && key.startsWith("level:"));

function findFilled(value, label: string, seen: Set<object>) {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || seen.has(value)) return undefined;
  seen.add(value);
  const isCollection = value instanceof Map || value instanceof Set || Array.isArray(value);
  const count = isCollection ? [...value.keys()].filter((key) => !isLevelDocument(key)).length : 0;
  if (count > 0 && !LASTING.has(label)) return `${label} still holds ${count}`;
  if (isCollection) {
    for (const item of value.values()) {
      const filled = findFilled(item, `${label}[]`, seen);
      if (filled) return filled;
    }
    return undefined;
  }
  for (const key in value) {
    const field = value[key];
    if (typeof field !== "object" || NOT_WALKED.has(key)) continue;
    const filled = findFilled(field, `${value.constructor.name}.${key}`, seen);
    if (filled) return filled;
  }
  return undefined;
}

/** The heartbeat, the polls for commands and for each kind of record, and the levels' own timers, until the node stops. */
function lastingTimers(node) {
  if (node.stopping) return 0;
  const levelStates = node.zone.map.levels.map((level) => allocatorOf(node, level)?.levelState);
  return levelStates.reduce(
    (sum, levelState) => sum + (levelState?.rules.timers.running.size ?? 0),
    node.cluster ? 1 + Number(!!node.world.keepsCommands) + (node.zone.records?.declared.length ?? 0) : 0,
  );
}

function leftOn(node) {
  const { zone, links, observedRooms, timer, network } = node;
  if (zone.players.byId.size > 0) return `${[...zone.players.byId.values()].map(({ name }) => name)} did not go`;
  if (links.size > 0) return "a connection is open";
  if (observedRooms.size > 0) return `${[...observedRooms][0].name} has not closed`;
  if (timer.size !== lastingTimers(node)) return `there are ${timer.size} timers, not ${lastingTimers(node)}`;
  if (zone.pending.size > 0) return "a login is pending";
  if (network.subscribers.size > 0) return `there is a subscriber to ${[...network.subscribers.keys()]}`;
  if (zone.map.levels[0].rooms.phases.phases.some(({ seats }) => seats !== 0)) return "a tick phase is taken";
  const skipped = zone.map.levels.map(({ config }) => config);
  // A node that has left hears no more acknowledgements or heartbeats.
  if (node.stopping) skipped.push(node.cluster?.rpc.streams, node.cluster?.handoffCalls);
  return findFilled(zone, "Zone", new Set(skipped));
}

/** Something that is still there although everyone has gone, if anything is. */
export function leftovers(world) {
  for (const { what, node } of world.promised) return `on ${node.url}, ${what} has not settled`;
  for (const node of world.nodes) {
    const left = leftOn(node);
    if (left) return `on ${node.url}, ${left}`;
  }
  if (world.loggedIn.size > 0 && !world.lossy && !world.unsure) return `${[...world.loggedIn]} had no logout`;
  for (const account of world.database.accounts) {
    const missing = world.ledger.missingFrom(account, world.database.stored("account", account).updates);
    if (missing) return `in the store, ${missing}`;
  }
  return undefined;
}
