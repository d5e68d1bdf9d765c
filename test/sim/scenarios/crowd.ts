// One server whose rooms have herds of monsters, which take every view over a small budget.

import { auditViews, stampede } from "../../support/view-audit.js";
import { randomPlan } from "../plan.js";
import { STEPS, takeSteps } from "../steps.js";
import { finish } from "./endings.js";
import { addCrowd, startFaults } from "./single.js";

const EDGE_CM = 1200;
const STAMPEDE_TICKS = 8;

const isShown = (object, viewer) => object === viewer || object.simRule?.(viewer) !== false;

function startHerd(world, { room, node }) {
  const totals = {};
  for (const name of ["exact", "late"]) {
    const key = `views:${name}`;
    const set = (count) => count > 0 && world.counts.set(key, count);
    Object.defineProperty(totals, name, { get: () => world.counts.get(key) ?? 0, set });
  }
  const viewOf = ({ viewer }) => [...node.links].find(({ connection }) => connection === viewer.connection)?.view;
  auditViews(room, { viewOf, isShown, totals, fail: (problem) => world.fail(problem) });
  return [];
}

/** Runs in a room's tick, with that room's herd. */
const withHerd = (act) => (step) => {
  const { world, dice } = step;
  const [node] = world.listening;
  const observed = node && dice.pick([...node.observedRooms]);
  if (!observed) return;
  node.run(() =>
    observed.room.post(() => {
      observed.herd ??= startHerd(world, observed);
      act({ observed, room: observed.room, herd: observed.herd, dice });
    }),
  );
};

function run({ observed, room, herd, dice }) {
  for (let tick = 0; tick < STAMPEDE_TICKS; tick++) {
    room.after(tick * observed.level.tickMs, () => stampede(room, herd, dice.next, EDGE_CM));
  }
}

function splitIntoPhases({ herd, dice }) {
  const phases = BigInt(dice.int(2, 5));
  for (const monster of herd) {
    if (!monster.present || dice.chance(0.2)) continue;
    monster.simRule = dice.chance(0.9) ? ({ id }) => id % phases === monster.id % phases : undefined;
    monster.setVisibility(monster.simRule);
  }
}

function focus({ observed, herd, dice }) {
  const objects = [...observed.players, ...herd.filter(() => dice.chance(0.1))];
  // Those who get the same list may share a frame.
  for (const player of observed.players) if (dice.chance(0.5)) player.focusOn(objects);
}

const HERD_STEPS = {
  stampede: { weight: 12, act: withHerd(run), always: true },
  phases: { weight: 3, act: withHerd(splitIntoPhases) },
  focus: { weight: 3, act: withHerd(focus) },
};

export async function crowd(world) {
  const { dice } = world;
  const plan = randomPlan(dice);
  for (const level of plan.levels) {
    Object.assign(level, {
      viewBytesPerSecond: dice.pick([500, 2000, 5000]),
      viewRadiusCm: dice.pick([undefined, 700]),
    });
  }
  await world.start(plan);
  addCrowd(world, dice.int(4, 10));
  startFaults(world);
  await takeSteps(world, dice.favour({ ...STEPS, ...HERD_STEPS }), dice.int(30, 70), dice.pick([300, 1500]));
  await finish(world);
}
