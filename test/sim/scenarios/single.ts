import { ACTIONS } from "../actions.js";
import { LONE_NODE_FAULTS } from "../node-faults.js";
import { randomFaults, randomPlan } from "../plan.js";
import { STEPS, takeSteps } from "../steps.js";
import { finish, stopEveryNode, stopFaults } from "./endings.js";

/** Some share an account, some a party, and some are guests. */
export function addCrowd(world, count: number) {
  const { dice, plan } = world;
  const parties = ["p0", "p1", "p2"].map((key) => ({
    key,
    size: dice.chance(0.8) ? dice.int(1, plan.levels[0].capacity) : 4,
  }));
  const partyShare = dice.pick([0, 0.3, 0.8]);
  for (let index = 0; index < count; index++) {
    world.addClient({
      account: plan.accounts && dice.chance(0.85) ? `a${dice.chance(0.2) ? dice.int(0, index) : index}` : undefined,
      party: dice.chance(partyShare) ? dice.pick(parties) : undefined,
      address: dice.pick(["127.0.0.1", "192.0.2.1"]),
      reconnects: dice.chance(0.3),
    });
  }
}

export function startFaults(world) {
  world.faults = randomFaults(world.dice);
  world.actions = world.dice.favour(ACTIONS);
  world.trace?.(`faults ${JSON.stringify(world.faults)}`);
}

async function play(world, players: number, steps: number) {
  const { dice } = world;
  await world.start(randomPlan(dice));
  addCrowd(world, players);
  startFaults(world);
  const nodeFaults = dice.chance(0.4) ? dice.favour(LONE_NODE_FAULTS) : [];
  await takeSteps(world, [...dice.favour(STEPS), ...nodeFaults], steps, dice.pick([50, 300, 300, 1500, 4000]));
  await world.until("the server to be back", () => world.listening.some(({ stopping }) => !stopping));
  if (dice.chance(0.8)) return finish(world);
  // A shutdown in the thick of it.
  stopFaults(world);
  await stopEveryNode(world);
}

export const single = (world) => play(world, world.dice.int(2, 10), world.dice.int(10, 70));

export const long = (world) => play(world, world.dice.int(8, 24), 1500);
