import { CloseCode } from "../../../src/gen/zoneline/v1/codes_pb.js";
import { GENTLE_ACTIONS } from "../actions.js";
import { restart } from "../node-faults.js";
import { GENTLE_STEPS, STEPS, takeSteps } from "../steps.js";
import { twoBuilds } from "./builds.js";
import { checkPulses } from "./cluster.js";
import { finish, unrest } from "./endings.js";
import { NODES, seatCrowd } from "./promises.js";

const earn = ({ client }) => client.send("game", { handler: "bank" });

function logInAgain({ client }) {
  if (!client.account) return;
  client.hangUp("closed");
  client.connect();
}

const PLAY = {
  action: GENTLE_STEPS.action,
  join: STEPS.join,
  joinNamed: { ...STEPS.joinNamed, weight: 10, always: true },
  joinPrivate: STEPS.joinPrivate,
  leave: STEPS.leave,
  dropAndResume: STEPS.dropAndResume,
  earn: { weight: 6, act: earn, always: true },
  logInAgain: { weight: 3, act: logInAgain },
};

/** Someone may reach a node as it stops, be handed on again before they arrive, or overtake their own earlier login or resume. */
const HARMLESS = [
  "lost",
  CloseCode.SHUTDOWN,
  CloseCode.BAD_TICKET,
  CloseCode.REDIRECTED,
  CloseCode.REPLACED,
  CloseCode.DEAD_LINK,
];

function checkNobodyDropped(world) {
  for (const { name, endings } of world.clients) {
    const isWrong = (ending) => ending === CloseCode.WRONG_VERSION || !(world.lossy || HARMLESS.includes(ending));
    if (endings.some(isWrong)) world.fail(`${name} was closed: ${endings}`);
  }
}

/** A rolling restart to a build with migrations, while players earn silver and move between old nodes and new. */
export async function patch(world) {
  const { dice, timeline } = world;
  const { before, after } = twoBuilds({ changesPlayers: dice.chance(0.9), changesLevels: dice.chance(0.8) });
  const merge = dice.chance(0.3) && { sparseShare: 1, afterMs: 600, noticeMs: 0, restMs: 0 };
  await seatCrowd(world, dice.int(3, 10), { capacity: dice.int(1, 4), merge }, { build: before });
  for (const client of world.clients) earn({ client: Object.assign(client, { reconnects: true }) });
  world.plan = { ...world.plan, build: after };
  world.actions = dice.favour(GENTLE_ACTIONS);
  const steps = dice.favour(PLAY);

  const replace = async (node, isKilled = false) => {
    if (isKilled) {
      node.kill();
      world.startNode(node.url);
    } else restart(world, node);
    await takeSteps(world, steps, 15, dice.pick([50, 500]));
    await world.until(`${node.url} to stop`, () => node.dead);
    await world.until(`${node.url} to restart`, () => world.listening.length === NODES);
    await timeline.run(1000);
    await takeSteps(world, steps, 15, 300);
    checkNobodyDropped(world);
  };
  const old = [...world.nodes];
  /** One that leads a level, if any does, so that the levels change hands at each step. */
  const nextOf = (isOld: boolean) => {
    const nodes = world.nodes.filter((node) => old.includes(node) === isOld);
    return nodes.find(({ cluster }) => cluster.leases > 0) ?? dice.pick(nodes);
  };
  await replace(nextOf(true));
  await replace(nextOf(true));
  // A new node goes while an old one is left, which must get neither its players nor its levels.
  if (dice.chance(0.8)) await replace(nextOf(false), dice.chance(0.3));
  await replace(nextOf(true));
  await world.untilNo(() => unrest(world));
  for (const client of world.clients) earn({ client });
  await checkPulses(world);
  await finish(world);
}
