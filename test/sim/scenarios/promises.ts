// What a cluster promises when only one thing happens to it.

import { GENTLE_ACTIONS } from "../actions.js";
import { ALARM_MS } from "../game.js";
import { restart, startOutage } from "../node-faults.js";
import { NO_FAULTS, randomStorage } from "../plan.js";
import { GENTLE_STEPS, takeSteps } from "../steps.js";
import { checkPulses, heal } from "./cluster.js";
import { finish, unrest } from "./endings.js";

export const NODES = 3;

/** Well short of a drain's deadline, and longer than a seat is kept for someone who never comes. */
export const DRAIN_MS = 14_000;

/** Seats everyone at once, through any node, over links that are slow and lose nothing. */
export async function seatCrowd(world, players: number, level: object, changes = {}) {
  const { dice } = world;
  const plan = { leaseMs: 5000, accounts: true, ...randomStorage(dice), packs: dice.chance(0.7), pulses: true };
  const levels = [
    { type: 1, name: "level1", ...level },
    { type: 2, name: "level2", capacity: 2 },
  ];
  await world.start({ ...plan, levels, limits: { resumeGraceMs: 60_000 }, ...changes }, NODES);
  const [redisMs, clientMs, studioMs] = [dice.pick([1, 50]), dice.pick([0, 200]), dice.pick([0, 200])];
  world.faults = { ...NO_FAULTS, redisMs, clientMs, studioMs };
  for (let index = 0; index < players; index++) {
    const client = world.addClient({ account: dice.chance(0.8) ? `a${index}` : undefined });
    client.gameVersion = world.plan.gameVersion ?? "";
    client.connect();
    client.send("join", { levelType: 1 });
  }
  await world.untilNo(() => unsettled(world));
}

/** They roam the second level, so that some are between seats or nodes whenever something happens. */
async function addWanderers(world, count: number) {
  const wanderers = Array.from({ length: count }, () =>
    Object.assign(world.addClient({ reconnects: true }), { wanders: true }),
  );
  for (const client of wanderers) client.connect();
  await world.until("the wanderers", () => wanderers.every(({ link }) => link?.id));
  return wanderers;
}

function unsettled(world) {
  for (const { name, endings, ids, wanders } of world.clients) {
    // Someone who is handed on again before they arrive must come back by their resume key.
    if (ids.size > 1 || (endings.length > 0 && !wanders)) world.fail(`${name} was closed: ${endings}`);
  }
  const client = world.clients.find(({ link, wanders }) => !(wanders ? link?.id : (link?.seat ?? link?.queued)));
  return client ? `${client.name} has no seat` : unrest(world);
}

/** Where each player is: which object, in which channel of which room, or where in the queue. */
function whereabouts(world) {
  const observedRooms = world.nodes.flatMap(({ observedRooms }) => [...observedRooms]);
  return world.clients
    .filter(({ wanders }) => !wanders)
    .map(({ name, ids, link }) => {
      const observed = observedRooms.find(({ room }) => room.players.has(link.id));
      const { x, y } = observed?.room.players.get(link.id).position ?? {};
      const room = world.plan.packs ? observed?.identity : "";
      return `${name} is ${[...ids]}, ${observed ? `at ${x},${y} in ${observed.room.channel}#${room}` : "queued"}`;
    });
}

function checkUnmoved(world, before: string[]) {
  for (const [index, now] of whereabouts(world).entries()) {
    if (now !== before[index]) world.fail(`Before, ${before[index]}. Now ${now}`);
  }
}

/** All but walking, so that positions can be compared. */
function chatter(world, count: number, paceMs: number, wanderers = []) {
  const { walk, ...steps } = GENTLE_STEPS;
  const roam = ({ dice }) =>
    dice.pick(wanderers)?.send(...dice.pick([["leave"], ["join", { levelType: 2, channel: dice.int(0, 3) }]]));
  steps.roam = { weight: 5 * wanderers.length, act: roam, always: true };
  world.actions = world.dice.favour(GENTLE_ACTIONS);
  return takeSteps(world, world.dice.favour(steps), count, paceMs);
}

async function spreadOut(world) {
  for (const client of world.clients) client.walk(300);
  await world.timeline.run(1000);
  return whereabouts(world);
}

/** N joins at once give channels 0 to ceil(N / capacity) - 1. */
export async function burst(world) {
  const [players, capacity] = [world.dice.int(1, 30), world.dice.int(1, 8)];
  await seatCrowd(world, players, { capacity });
  const channels = [...new Set(world.clients.map(({ link }) => link.seat.channel))].sort((a, b) => a - b);
  const fewest = Math.ceil(players / capacity);
  if (channels.length !== fewest || channels.at(-1) !== fewest - 1 || world.counts.get("channels_opened") !== fewest) {
    world.fail(`${players} joins at capacity ${capacity} gave channels ${channels}`);
  }
  await finish(world);
}

/** A rolling restart leaves everyone the same object, in the same place, and the level's state and timers whole. */
export async function drain(world) {
  const { dice, timeline } = world;
  await seatCrowd(world, dice.int(1, 12), { capacity: dice.int(1, 4), maxChannels: dice.pick([2, 20]) });
  const before = await spreadOut(world);
  const dropped = world.clients.filter(() => dice.chance(0.2));
  for (const client of dropped) client.hangUp("lost");
  const wanderers = await addWanderers(world, dice.int(0, 4));
  for (const node of [...world.nodes]) {
    const startMs = timeline.nowMs;
    restart(world, node);
    await chatter(world, 15, 500, wanderers);
    await world.until(`${node.url} to restart`, () => node.dead && world.listening.length === NODES);
    if (timeline.nowMs - startMs > DRAIN_MS) world.fail(`${node.url} took ${timeline.nowMs - startMs} ms to drain`);
  }
  for (const client of dropped) client.resume();
  await world.untilNo(() => unsettled(world));
  checkUnmoved(world, before);
  if (world.lossy || world.forgetful) world.fail("A node gave way, or stopped before it had handed everything on");
  const alarms = () => world.nodes[0].zone.map.levels[0].latest.state.alarms;
  await world.until("the level's alarm", () => alarms() === 1, Math.max(0, 10_000 + ALARM_MS - timeline.nowMs));
  await checkPulses(world);
  await finish(world);
}

/** Within 10 s of any node's death, the others hold every lease, and have no record of its channels. */
export async function death(world) {
  const { dice } = world;
  await seatCrowd(world, dice.int(3, 12), { capacity: dice.int(1, 4) });
  await world.timeline.run(dice.int(0, 500));
  const doomed = dice.pick(world.nodes.filter(({ zone }) => zone.map.levels[0].channels.size > 0));
  doomed.kill();
  await world.untilNo(() => unrest(world), 10_000);
  await finish(world);
}

/** While Redis is away, and when it comes back with or without its data, nobody is closed or moved. */
export async function outage(world) {
  const { dice } = world;
  await seatCrowd(world, dice.int(1, 12), { capacity: dice.int(1, 4) });
  const before = await spreadOut(world);
  await world.timeline.run(dice.int(0, 500));
  startOutage(world, dice.int(1, 3 * world.plan.leaseMs), dice.chance(0.5));
  await chatter(world, 30, 1500);
  await heal(world, NODES);
  await world.timeline.run(world.plan.leaseMs);
  await world.untilNo(() => unsettled(world));
  checkUnmoved(world, before);

  const latecomer = world.addClient({ account: "late" });
  latecomer.connect();
  latecomer.send("join", { levelType: 1 });
  await world.untilNo(() => unsettled(world));
  await checkPulses(world);
  await finish(world);
}
