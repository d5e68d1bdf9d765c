import { banks, lots, MARKET_ACTIONS, moveBetweenBanks, putOffBank, readBank, tradeElsewhere } from "../market.js";
import { LONE_NODE_FAULTS, NODE_FAULTS } from "../node-faults.js";
import { randomPlan } from "../plan.js";
import { STEPS, takeSteps } from "../steps.js";
import { heal } from "./cluster.js";
import { finish } from "./endings.js";
import { seatCrowd } from "./promises.js";
import { addCrowd, startFaults } from "./single.js";

const RECORDS = { accounts: true, database: true, store: false, records: true };

/** Far longer than two records take to go round three nodes, and far shorter than the rush. */
const FAIR_WAIT_MS = 3000;
const RUSH_MS = 8000;

function overdue({ database: { values } }) {
  const isDue = ({ endsMs, dueMs, expiries = [] }) => endsMs !== undefined || (dueMs && !expiries.includes(dueMs));
  const [name] = [...values].find(([, value]) => isDue(value)) ?? [];
  return name && `${name} has not expired`;
}

/** Banks and a market, through all that befalls a lone server or a cluster. */
export async function economy(world) {
  const { dice } = world;
  const nodes = dice.pick([1, 3]);
  await world.start({ ...randomPlan(dice), ...RECORDS, leaseMs: nodes > 1 ? 2000 : undefined }, nodes);
  addCrowd(world, dice.int(3, 9));
  startFaults(world);
  world.faults.hookActs = 0.3;
  world.actions.push(...dice.favour(MARKET_ACTIONS));
  const steps = [...dice.favour(STEPS), ...dice.favour(nodes > 1 ? NODE_FAULTS : LONE_NODE_FAULTS)];
  await takeSteps(world, steps, dice.int(40, 120), dice.pick([100, 500, 1500]));
  if (nodes > 1) await heal(world, nodes);
  await finish(world, () => overdue(world));
}

/** A lone server's banks change between a read and its commit, and between their time being found and its expiry. */
export async function races(world) {
  const { dice } = world;
  await world.start({ ...randomPlan(dice), ...RECORDS, leaseMs: undefined });
  addCrowd(world, dice.int(3, 6));
  startFaults(world);
  world.faults = { ...world.faults, hookActs: 0.3, studioMs: dice.pick([100, 400]) };
  const actions = { readBank: { weight: 1, act: readBank }, putOffBank: { weight: 1, alone: true, act: putOffBank } };
  world.actions = Object.entries(actions).map(([name, action]) => ({ ...action, name }));
  const steps = [...dice.favour(STEPS), { name: "tradeElsewhere", weight: 3, act: tradeElsewhere }];
  await takeSteps(world, steps, 80, 500);
  await finish(world, () => overdue(world));
}

/** Starts a transaction on the node, if it has a room, and requires that it has its turn soon. */
function startFairly(world, node, start) {
  const [observed] = node.observedRooms;
  if (!observed) return;
  node.run(async () => {
    const startMs = world.timeline.nowMs;
    const { ok, reason } = await start({ observed, room: observed.room, world, dice: world.dice });
    const tookMs = world.timeline.nowMs - startMs;
    if (!ok || tookMs > FAIR_WAIT_MS) world.fail(`A transaction gave ${reason ?? "ok"} after ${tookMs} ms`);
  });
}

/** Three nodes never stop wanting the same banks, in any order. Then one never stops using a bank that another wants once. */
export async function rush(world) {
  const { dice, timeline } = world;
  await seatCrowd(world, 6, { capacity: 1 }, RECORDS);
  world.faults = { ...world.faults, redisMs: dice.pick([1, 20]), studioMs: dice.pick([40, 100]) };
  for (const endMs = timeline.nowMs + RUSH_MS; timeline.nowMs < endMs; await timeline.run(dice.int(1, 40))) {
    startFairly(world, dice.pick(world.nodes), moveBetweenBanks);
  }
  const [busy, other] = world.nodes.filter(({ observedRooms }) => observedRooms.size > 0);
  // Each keeps the bank while a new lot is loaded, so the bank always has a user, or someone waiting.
  const withNewLot = ({ room }) => room.transact([banks.at("a"), lots.at(`${world.serial()}`)], () => undefined);
  for (let sinceMs = 0; sinceMs < FAIR_WAIT_MS + 500; sinceMs += 5) {
    startFairly(world, busy, withNewLot);
    if (other && sinceMs === 200) startFairly(world, other, withNewLot);
    await timeline.run(5);
  }
  await finish(world);
}
