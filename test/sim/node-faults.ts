// What befalls a server, a cluster's nodes, and its Redis.

import { NO_FAULTS } from "./plan.js";

const inService = ({ listening }) => listening.filter(({ stopping }) => !stopping);

/** Drains a node, and starts another at its address when it has gone. */
export function restart(world, node) {
  node.stopping = true;
  node.run(async () => {
    await node.shutDown();
    if (node.dead) return;
    node.exit();
    world.startNode(node.url);
  });
}

export function startOutage(world, durationMs: number, wipes: boolean) {
  const { redis, timeline, dice, trace } = world;
  if (redis.down) return;
  trace?.(`Redis is down for ${durationMs} ms${wipes ? ", and loses its data" : ""}`);
  redis.down = dice.pick(["refused", "silent"]);
  if (wipes) {
    redis.wipe();
    // A node that has yet to notice can claim an account that another still has.
    world.split = true;
    world.lossy = true;
  }
  timeline.after(durationMs, () => {
    trace?.("Redis is back");
    redis.down = false;
  });
}

function kill({ world, node, dice }) {
  // A level's state is in its nodes, so one must be left.
  if (inService(world).every((each) => each === node)) return;
  node.kill();
  world.timeline.after(dice.delay(10_000), () => world.startNode(node.url));
}

/** Any node will do, even one that is starting or draining. */
const anyNode = (act) => (step) => act({ ...step, node: step.dice.pick(step.world.nodes) });

function partition({ world, node: { directory, url }, dice }, durationMs = dice.int(1, 2 * world.plan.leaseMs)) {
  if (directory.cut) return;
  world.trace?.(`${url} is cut off for ${durationMs} ms`);
  directory.cut = dice.pick(["refused", "silent"]);
  world.timeline.after(durationMs, () => {
    directory.cut = undefined;
  });
}

/** The others carry on without a node, and Redis forgets that in time for it to get back in with all that it runs. */
function schism(step) {
  const { world, leaseMs } = step;
  partition(step, 2.5 * leaseMs);
  world.timeline.after(2.4 * leaseMs, () => world.faults !== NO_FAULTS && startOutage(world, leaseMs / 10, true));
}

const befall = (act) => (step) => {
  const node = step.dice.pick(inService(step.world));
  if (node) act({ ...step, node, leaseMs: step.world.plan.leaseMs });
};

/** Another process loads a document, which makes the holder's next save stale. */
function loadElsewhere({ world, dice, client }) {
  const level = { kind: "level", key: dice.pick(world.plan.levels).name };
  const id = client.account && dice.chance(0.5) ? { kind: "account", key: client.account } : level;
  world.trace?.(`  ${id.key}`);
  world.lossy ||= id !== level;
  void world.database.memory.documents.load(id);
}

function crash({ world, node }) {
  node.kill();
  world.startNode(node.url);
}

export const LONE_NODE_FAULTS = {
  crash: { weight: 0.4, act: befall(crash) },
  restart: { weight: 0.3, act: befall(({ world, node }) => restart(world, node)) },
  loadElsewhere: { weight: 1, act: loadElsewhere },
};

export const NODE_FAULTS = {
  drain: { weight: 1, act: befall(({ world, node }) => inService(world).length > 1 && restart(world, node)) },
  kill: { weight: 0.6, act: anyNode(kill) },
  pause: { weight: 0.6, act: anyNode(({ world, node, dice }) => node.pause(dice.int(1, 2 * world.plan.leaseMs))) },
  partition: { weight: 0.6, act: anyNode(partition) },
  schism: { weight: 0.4, act: befall(schism) },
  outage: {
    weight: 0.4,
    act: befall(({ world, dice, leaseMs }) => startOutage(world, dice.int(1, 2 * leaseMs), false)),
  },
  wipe: { weight: 0.4, act: befall(({ world, dice, leaseMs }) => startOutage(world, dice.delay(2 * leaseMs), true)) },
};
