import { PULSE_MS } from "../game.js";
import { NODE_FAULTS } from "../node-faults.js";
import { randomPlan } from "../plan.js";
import { STEPS, takeSteps } from "../steps.js";
import { finish, stopFaults, unrest } from "./endings.js";
import { addCrowd, startFaults } from "./single.js";

export async function heal(world, nodes: number) {
  stopFaults(world);
  await world.untilNo(() => {
    if (world.redis.down || world.nodes.some(({ directory }) => directory.cut)) return "Redis is out of reach";
    return world.nodes.length === nodes ? unrest(world) : "a node is missing";
  });
}

/** Each level's repeating timer is still running, on whichever node has it now. */
export async function checkPulses(world) {
  if (!world.plan.pulses) return;
  const pulses = () => world.nodes[0].zone.map.levels.map(({ latest }) => latest.state.pulses);
  const before = pulses();
  await world.until("a pulse", () => pulses().every((count, index) => count > before[index]), 10 * PULSE_MS);
}

/** Everything that a lone server suffers, on several nodes that are drained, killed, paused and cut off. */
export async function cluster(world) {
  const { dice } = world;
  const nodes = dice.pick([2, 3, 3]);
  await world.start({ ...randomPlan(dice), leaseMs: dice.pick([2000, 5000, 5000]) }, nodes);
  addCrowd(world, dice.int(3, 12));
  startFaults(world);
  const steps = [...dice.favour(STEPS), ...dice.favour(NODE_FAULTS)];
  await takeSteps(world, steps, dice.int(40, 160), dice.pick([100, 500, 1500]));
  await heal(world, nodes);
  await checkPulses(world);
  await finish(world);
}
