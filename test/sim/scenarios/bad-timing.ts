// What a cluster promises when an ordinary operation meets an ordinary fault.

import { CloseCode } from "../../../src/gen/zoneline/v1/codes_pb.js";
import { restart, startOutage } from "../node-faults.js";
import { heal } from "./cluster.js";
import { finish, letEveryoneGo } from "./endings.js";
import { DRAIN_MS, NODES, seatCrowd } from "./promises.js";

/** Periodic saves would hide a last save that was lost. */
const STORED = { limits: { resumeGraceMs: 60_000, saveIntervalMs: 600_000 } };

/** Seats a crowd, each of whom then has an update that is not saved. Resolves with those who have accounts. */
async function seatBuyers(world, level) {
  await seatCrowd(world, world.dice.int(6, 12), level, { ...STORED, database: true, store: world.dice.chance(0.3) });
  for (const client of world.clients) client.send("game", { handler: "shop" });
  await world.timeline.run(1000);
  return world.clients.filter(({ account }) => account);
}

function checkStored(world, buyers) {
  const unsaved = buyers.find(({ account }) => world.database.stored("account", account).updates.length === 0);
  if (unsaved) world.fail(`${unsaved.account}'s update was never stored`);
}

async function replace(world, node) {
  const startMs = world.timeline.nowMs;
  restart(world, node);
  await world.until(`${node.url} to stop`, () => node.dead, DRAIN_MS / 2);
  world.trace?.(`${node.url} took ${world.timeline.nowMs - startMs} ms to drain`);
  await world.until(`${node.url} to restart`, () => world.listening.length === NODES);
  await world.timeline.run(1000);
}

async function join(world, client, request) {
  client.send("join", request);
  await world.until(`${client.name}'s seat`, () => client.link?.seat?.levelType === request.levelType);
}

/** Redis restarts empty, and one node gets back after the others have carried on. Its clients return at once. */
export async function straggler(world) {
  const { dice, timeline } = world;
  const buyers = await seatBuyers(world, { capacity: dice.int(1, 4) });
  for (const client of world.clients) client.reconnects = true;
  world.faults = { ...world.faults, studioMs: dice.pick([0, 200, 3000]) };
  const late = dice.pick(world.nodes.filter(({ zone }) => zone.players.byId.size > 0));
  const { node: name } = late.cluster;
  late.directory.cut = "refused";
  startOutage(world, 500, true);
  await timeline.run(dice.int(9000, 15_000));
  late.directory.cut = undefined;
  await world.until("the node to give way", () => late.cluster.node !== name);
  await heal(world, NODES);
  await letEveryoneGo(world);
  checkStored(world, buyers);
  await finish(world);
}

/** Every node is told to stop, each while the one before is handing over to it. */
export async function overlap(world) {
  const { dice, timeline } = world;
  const buyers = await seatBuyers(world, { capacity: dice.int(1, 4) });
  const stopping = [...world.nodes];
  for (const node of stopping) {
    restart(world, node);
    await timeline.run(dice.int(0, 600));
  }
  await world.until("every node to stop", () => stopping.every(({ dead }) => dead), DRAIN_MS / 2);
  checkStored(world, buyers);
  await heal(world, NODES);
  await finish(world);
}

/** A rolling restart to a build that lacks the second level. */
export async function newLevels(world) {
  const { dice } = world;
  await seatCrowd(world, dice.int(4, 12), { capacity: dice.int(1, 4) });
  const doomed = world.clients.slice(0, dice.int(1, 3));
  for (const client of doomed) await join(world, client, { levelType: 2 });
  world.plan = { ...world.plan, levels: world.plan.levels.slice(0, 1) };
  for (const node of [...world.nodes]) await replace(world, node);
  for (const client of world.clients) {
    const fate = client.link?.seat && client.endings.length === 0 ? "seated" : `${client.endings}`;
    if (fate !== (doomed.includes(client) ? `${CloseCode.SHUTDOWN}` : "seated")) world.fail(`${client.name}: ${fate}`);
  }
  await finish(world);
}

/** A rolling change of `gameVersion`, while clients of both versions, and of none, come in through any node. */
export async function newVersion(world) {
  const { dice, timeline } = world;
  const merge = dice.chance(0.5) && { sparseShare: 1, afterMs: 600, noticeMs: 0, restMs: 0 };
  await seatCrowd(world, dice.int(1, 6), { capacity: dice.int(2, 5), merge }, { gameVersion: "1" });
  world.plan = { ...world.plan, gameVersion: "2" };
  const nodes = [...world.nodes];
  for (const node of nodes) {
    const isLast = node === nodes.at(-1);
    const closed = world.clients.find(({ gameVersion, endings }) => gameVersion && endings.length > 0);
    if (closed) world.fail(`${closed.name} was closed while a node ran its version: ${closed.endings}`);
    await replace(world, node);
    for (const gameVersion of isLast ? ["2"] : ["2", "1", "", "2", "1"]) {
      const party = dice.chance(0.4) ? { key: "friends", size: 2 } : undefined;
      const client = Object.assign(world.addClient({ account: `a${world.clients.length}`, party }), { gameVersion });
      client.connect();
      await world.until(`${client.name}'s welcome`, () => client.link?.id);
      await join(world, client, { levelType: 1, channel: dice.pick([undefined, 0]) });
    }
    await timeline.run(3000);
  }
  for (const { name, gameVersion, endings, link } of world.clients) {
    const isRight = gameVersion === "1" ? `${endings}` === `${CloseCode.SHUTDOWN}` : endings.length === 0 && link?.seat;
    if (gameVersion && !isRight) world.fail(`${name}, of version ${gameVersion}, ended with [${endings}]`);
  }
  await finish(world);
}

/** While every save fails, a player asks for a channel on another node, and then logs in on that node. */
export async function brokenStore(world) {
  const { timeline, database } = world;
  const [buyer] = await seatBuyers(world, { capacity: 3 });
  if (!buyer) return finish(world);
  const { link } = buyer;
  const other = world.nodes.find((node) => node !== link.node && node.zone.map.find(1).channels.size > 0);
  if (!other) return finish(world);
  const [channel] = other.zone.map.find(1).channels.keys();
  const neighbour = world.clients.find((client) => client.link.seat.channel === channel);
  neighbour.send("leave");
  await timeline.run(1000);
  database.refusesSaves = true;
  const { visit } = link.seat;
  buyer.send("join", { levelType: 1, channel });
  await timeline.run(2000);
  const hasMovedHere = link.node.zone.map.find(1).channels.has(channel);
  if (link.owed.join + link.owedIds.size > 0 || buyer.link !== link || (link.seat?.visit !== visit && !hasMovedHere)) {
    world.fail(`${buyer.name} was not refused, or did not play on`);
  }
  buyer.connect({}, other);
  await world.until("the login", () => buyer.link?.id, 5000);
  await join(world, buyer, { levelType: 1 });
  database.refusesSaves = false;
  await finish(world);
}
