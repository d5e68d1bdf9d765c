// What clients, operators and the studio do to a running server.

import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { CloseCode } from "../../src/gen/zoneline/v1/codes_pb.js";
import { encode } from "../../src/transport/packets.js";
import { postUpdate } from "./actions.js";
import { doAction } from "./game.js";

const PAYLOAD = encode(StringValueSchema, { value: "act" });

/** The transport's part: how long a silent connection goes unnoticed. */
const DEAD_LINK_MS = 12_000;

/** The first level is the crowded one. */
const anyLevel = ({ plan, dice }) => (dice.chance(0.5) ? 1 : dice.int(1, plan.levels.length));

function join({ world, client }, request = {}) {
  client.send("join", { levelType: anyLevel(world), party: client.party, ...request });
}

export function arrive(step) {
  const { world, client, dice } = step;
  if (client.resumeKey && dice.chance(0.5)) client.resume();
  else client.connect();
  if (!world.plan.place && dice.chance(0.8)) join(step);
}

function halfOpen({ client, dice }) {
  client.hangUp(CloseCode.DEAD_LINK, dice.pick([500, DEAD_LINK_MS]));
}

function dropAndResume({ client }) {
  client.hangUp("lost");
  client.resume();
}

/** The old connection stays open until the server ends it. */
const connectAgain = (hello) => (step) => {
  halfOpen(step);
  step.client.connect(hello(step));
};

/** Runs on a node, with one of its levels. */
const operate = (act) => (step) => {
  const { world, dice } = step;
  const node = dice.pick(world.listening);
  node?.run(() => act({ ...step, node, level: node.zone.map.find(anyLevel(world)) }));
};

function action({ node, dice }) {
  const observed = dice.pick([...node.observedRooms]);
  observed?.room.post(() => doAction(observed));
}

function purchase({ node, dice }) {
  const player = dice.pick([...node.zone.players.byId.values()]);
  if (player) postUpdate(node, node.zone.find({ id: player.id }));
}

function setCapacity({ world, node, level, dice }) {
  const capacity = dice.int(1, 6);
  world.trace?.(`  ${level.config.name} to ${capacity}`);
  world.expectSettled("a change of capacity", node, level.allocator.setCapacity(capacity));
}

function evacuate({ world, node, level, dice }) {
  const channel = dice.int(0, 2);
  world.trace?.(`  ${level.config.name}/${channel}`);
  world.expectSettled("an evacuation", node, level.allocator.evacuate(channel));
}

/** These leave every player in their seat. */
export const GENTLE_STEPS = {
  walk: { weight: 4, act: ({ client, dice }) => client.walk(dice.pick([400, 400, 2000])), always: true },
  chat: { weight: 1, act: ({ client, dice }) => client.send("chat", { scope: dice.int(1, 3), text: "hi" }) },
  message: { weight: 2, act: ({ client }) => client.send("game", { payload: PAYLOAD }) },
  shop: { weight: 1, act: ({ client }) => client.send("game", { payload: PAYLOAD, handler: "shop" }) },
  list: { weight: 1, act: ({ client, world }) => client.send("listChannels", { levelType: anyLevel(world) }) },
  ping: { weight: 0.3, act: ({ client }) => client.send("ping") },
  action: { weight: 8, act: operate(action), always: true },
  purchase: { weight: 2, act: operate(purchase) },
  announce: { weight: 0.3, act: operate(({ node }) => node.zone.announcer.announce("news", { level: 1, channel: 0 })) },
};

export const STEPS = {
  ...GENTLE_STEPS,
  join: { weight: 5, act: (step) => join(step), always: true },
  joinNamed: { weight: 4, act: (step) => join(step, { channel: step.dice.pick([0, 0, 1, 1, 2, 3]) }) },
  joinPrivate: { weight: 1.5, act: (step) => join(step, { instanceKey: step.dice.pick(["cave", "crypt"]) }) },
  joinStrangers: { weight: 1.5, act: (step) => join(step, { party: { key: "p0", size: step.dice.int(1, 4) } }) },
  joinNowhere: { weight: 0.5, act: (step) => join(step, { levelType: step.dice.pick([0, 99]) }) },
  leave: { weight: 3, act: ({ client }) => client.send("leave") },
  quit: { weight: 2, act: ({ client }) => client.hangUp("closed") },
  drop: { weight: 1.5, act: ({ client }) => client.hangUp("lost") },
  halfOpen: { weight: 1, act: halfOpen },
  dropAndResume: { weight: 2, act: dropAndResume },
  resumeHalfOpen: { weight: 1.5, act: connectAgain(({ client }) => ({ resumeKey: client.resumeKey })) },
  logInAgain: { weight: 1.5, act: connectAgain(() => ({})) },
  stealKey: {
    weight: 0.3,
    act: connectAgain(({ world, dice }) => ({ resumeKey: dice.pick(world.clients).resumeKey })),
  },
  badHello: { weight: 0.2, act: connectAgain(({ dice }) => dice.pick([{ ticket: "key0" }, { token: "forged" }])) },
  setCapacity: { weight: 0.7, act: operate(setCapacity) },
  evacuate: { weight: 0.7, act: operate(evacuate) },
  stall: { weight: 0.5, act: operate(({ node, dice }) => node.pause(dice.int(1, node.cluster ? 400 : 12_000))) },
};

/** Takes random steps. Someone who is not connected connects instead. */
export async function takeSteps(world, steps, count: number, paceMs: number) {
  const { dice, timeline } = world;
  let client = world.clients[0];
  for (let left = count; left > 0; left--) {
    // Races need one player to do two things at once.
    if (dice.chance(0.7)) client = dice.pick(world.clients);
    const { name, act } =
      client.link || !steps.some(({ name }) => name === "join")
        ? dice.weighted(steps)
        : { name: "arrive", act: arrive };
    world.trace?.(`* ${name} (${client.name})`);
    act({ world, dice, client });
    if (dice.chance(0.8)) await timeline.run(dice.delay(paceMs));
  }
}
