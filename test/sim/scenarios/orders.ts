import { defineShared } from "../../../src/index.js";
import { NODE_FAULTS } from "../node-faults.js";
import { randomPlan } from "../plan.js";
import { STEPS, takeSteps } from "../steps.js";
import { INJECTED } from "../studio.js";
import { heal } from "./cluster.js";
import { finish } from "./endings.js";
import { addCrowd, startFaults } from "./single.js";

/** An order notes itself in its player's data, and may mail another on. `OrderBook` checks each commit against that. */
function orderHandler(world) {
  return defineShared({
    name: "orders",
    commands: {
      fill({ data }, { id, mailTo, throws }, api) {
        data.orders = [...(data.orders ?? []), id];
        if (mailTo) {
          data.mailed = [...(data.mailed ?? []), `${id} mail`];
          void api.call(mailTo, "orders.fill", { id: `${id} mail` }, `${id} mail`);
        }
        if (throws) throw INJECTED;
        world.trace?.(`  order ${id} runs`);
      },
    },
  });
}

function sendOrder({ world, dice }) {
  const accounts = world.clients.flatMap(({ account }) => account ?? []);
  if (accounts.length === 0) return;
  const [account, id] = [dice.pick(accounts), `order ${world.serial()}`];
  const args = { id, mailTo: dice.chance(0.4) ? dice.pick(accounts) : undefined, throws: dice.chance(0.1) };
  for (const node of [dice.pick(world.nodes), dice.pick(world.nodes)]) {
    node.run(() => node.stopping || void node.zone.commands.callFrom()(account, "orders.fill", args, id));
  }
}

function waitingOrder(world) {
  const players = world.nodes.flatMap(({ zone }) => [...zone.players.byId.values()]);
  const late = players.find(({ account, activeRoom }) => activeRoom && world.database.orders.hasPending(account));
  return late && `${late.name} is in a room, and has a command that has not run`;
}

/** Commands, each sent twice, through all that befalls a cluster. */
export async function orders(world) {
  const { dice } = world;
  const keeping = { accounts: true, database: true, store: dice.chance(0.3), commands: true };
  await world.start({ ...randomPlan(dice), ...keeping, leaseMs: 5000, shared: () => orderHandler(world) }, 3);
  addCrowd(world, dice.int(3, 8));
  startFaults(world);
  const steps = [...dice.favour(STEPS), ...dice.favour(NODE_FAULTS)];
  const weight = steps.reduce((sum, step) => sum + step.weight, 0) / 2;
  await takeSteps(world, [...steps, { name: "order", weight, act: sendOrder }], 120, dice.pick([100, 500]));
  await heal(world, 3);
  await world.untilNo(() => waitingOrder(world));
  await finish(world);
}
