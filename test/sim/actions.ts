// What the game does: to a player, or `alone` to its room.

import { doAction } from "./game.js";
import { putItem, RECEIVE, takeItem } from "./items.js";

const MAX_NPCS = 4;

const anywhere = (dice) => ({ x: dice.int(-1200, 1200), y: dice.int(-1200, 1200), yaw: dice.int(0, 359) });

/** A job must run exactly when its promise says that it did. */
export function postUpdate(node, contact) {
  const { world } = node;
  let runs = 0;
  const posted = contact.post((player) => {
    runs++;
    world.ledger.update(player);
  });
  void world.expectSettled("a player's job", node, posted).then((ran) => {
    if (runs !== Number(ran)) world.fail(`A job for ${contact.name} ran ${runs} times, and resolved ${ran}`);
  });
}

function updateAndSave({ observed, player, world }) {
  const update = world.ledger.update(player);
  void world.expectSettled("a save", observed.node, player.save()).then((saved) => {
    if (saved) world.ledger.acknowledge(player.account, update);
  });
}

const canKeepItems = (world, ...players) => world.keepsAccounts && players.every((each) => each?.account !== undefined);

/** Elsewhere a level is saved apart from its players, so an item may leave it only by a command. */
const savesLevelsWithRooms = ({ plan }) => plan.database && !plan.store && !plan.leaseMs;

const anyAccount = ({ dice, clients }) => dice.pick(clients).account;

function trade({ observed, player, world, dice }) {
  const partner = dice.pick(observed.players);
  if (canKeepItems(world, player, partner)) putItem(partner.data, takeItem(world, player.data));
}

/** To a player in any room of the node, or to one who was in one when the game last saw them. */
function give({ observed, player, world, dice }) {
  const friend = observed.friend ?? dice.pick(dice.pick([...observed.node.observedRooms])?.players ?? []);
  observed.friend = dice.chance(0.5) ? friend : undefined;
  if (!canKeepItems(world, player, friend)) return;
  const item = takeItem(world, player.data);
  const posted = friend.post(({ data }) => putItem(data, item));
  void world
    .expectSettled("a gift", observed.node, posted)
    .then((ran) => ran || world.database.items.undelivered.add(item));
}

function mail({ observed, room, player, world }) {
  const account = anyAccount(world);
  if (!world.keepsCommands || !account || !canKeepItems(world, player)) return;
  world.expectSettled("mail", observed.node, room.call(account, RECEIVE, { item: takeItem(world, player.data) }));
}

function deposit({ observed, player, world }) {
  if (savesLevelsWithRooms(world) && canKeepItems(world, player))
    observed.level.send({ put: takeItem(world, player.data) });
}

function withdraw({ observed: { level, node }, player, world }) {
  if (!savesLevelsWithRooms(world) || !canKeepItems(world, player)) return;
  const item = level.state.items.find((each) => !node.withdrawn.has(each));
  if (!item) return;
  node.withdrawn.add(item);
  putItem(player.data, item);
  level.send({ take: item });
}

/** The level makes an item, and keeps it or pays it by a command. The answer is that item. */
function askForItem({ observed: { level, node }, player, world, dice }) {
  const { plan, database } = world;
  const make = world.serial();
  const payTo = plan.database && !plan.store && dice.chance(0.7) ? anyAccount(world) : undefined;
  if (dice.chance(0.3)) return level.send({ make, payTo });
  const question = { what: "a question", node };
  if (!node.dead) world.promised.add(question);
  player.context.journal.onUndo(() => world.promised.delete(question));
  level.ask({ make, payTo }, (answer) => {
    if (node.dead) return;
    if (!world.promised.delete(question)) world.fail(`The question for item ${make} was answered twice`);
    const isStored = database.stored("level", level.name).made.includes(make);
    if (answer === undefined) {
      if (!world.lossy && !node.stopping) world.fail(`The question for item ${make} was answered with nothing`);
    } else if (plan.database && !isStored) world.fail(`Item ${make} was in an answer before it was stored`);
    // The player may have quit or be changing node, and must still be here to be paid.
    void player
      .post((paid) => world.ledger.update(paid))
      .then((ran) => {
        if (!ran && !world.lossy) world.fail(`${player.name} had gone before the answer for item ${make}`);
      });
  });
}

function transfer({ player, world, dice }) {
  const destination = {
    level: dice.int(1, world.plan.levels.length),
    position: dice.pick([undefined, anywhere(dice)]),
    ...dice.pick([{}, {}, { channel: dice.int(0, 2) }, { instanceKey: dice.pick(["cave", "crypt"]) }]),
  };
  world.trace?.(`  to ${JSON.stringify(destination)}`);
  if (dice.chance(0.5)) return player.transfer(destination);
  let refusals = 0;
  player.transfer(destination, () => ++refusals > 1 && world.fail(`A transfer of ${player.name} was refused twice`));
}

function spawn({ observed, room, world, dice }) {
  if (observed.npcs.length >= MAX_NPCS) observed.npcs.shift().despawn();
  const npc = room.spawn({ type: 2, position: anywhere(dice) });
  world.ledger.created(npc.id);
  observed.npcs.push(npc);
}

/** The check of views reads `simRule`, and not the engine's own record. */
function hide({ observed, player, dice }) {
  const object = dice.pick([player, ...observed.npcs.filter(({ present }) => present)]);
  const before = object.simRule;
  object.context.journal.onUndo(() => Object.assign(object, { simRule: before }));
  object.simRule = dice.pick([undefined, () => false, ({ id }) => id % 2n === 0n]);
  object.setVisibility(object.simRule);
}

function tellLevel({ observed: { level }, world, dice }) {
  if (dice.chance(0.2)) return level.send("throw");
  world.ledger.events.set(level.name, (world.ledger.events.get(level.name) ?? 0) + 1);
  if (dice.chance(0.5)) return level.ask("events", () => undefined);
  return level.send("events");
}

/** Numbered, so that a client can tell if it misses one or gets another room's. */
function broadcast({ observed, room }) {
  room.broadcast({ value: `${observed.name} ${++observed.broadcasts}` });
}

function setTimer({ observed, room, dice }) {
  const job = () => {
    observed.heard("timer");
    if (dice.chance(0.5)) doAction(observed);
  };
  room[dice.pick(["after", "after", "every"])](dice.int(500, 4000), job);
}

/** These leave every player where they are. */
export const GENTLE_ACTIONS = {
  update: { weight: 3, act: ({ player, world }) => world.ledger.update(player) },
  updateAndSave: { weight: 3, act: updateAndSave },
  trade: { weight: 4, act: trade },
  give: { weight: 3, act: give },
  mail: { weight: 2, act: mail },
  deposit: { weight: 2, act: deposit },
  withdraw: { weight: 2, act: withdraw },
  askForItem: { weight: 3, act: askForItem },
  postUpdate: { weight: 2, act: ({ observed, player }) => postUpdate(observed.node, player) },
  setState: { weight: 1, act: ({ player, dice }) => player.setState({ value: `hp ${dice.int(0, 3)}` }) },
  hide: { weight: 2, act: hide },
  send: { weight: 1, act: ({ player }) => player.send({ value: "" }) },
  sendTo: { weight: 1, alone: true, act: ({ room, dice }) => room.sendTo({ name: `c${dice.int(0, 5)}` }, {}) },
  broadcast: { weight: 3, alone: true, act: broadcast },
  spawn: { weight: 2, alone: true, act: spawn },
  moveNpc: { weight: 2, alone: true, act: ({ observed, dice }) => dice.pick(observed.npcs)?.moveTo(anywhere(dice)) },
  tellLevel: { weight: 2, alone: true, act: tellLevel, always: true },
};

export const ACTIONS = {
  ...GENTLE_ACTIONS,
  teleport: { weight: 2, act: ({ player, dice }) => player.teleport(anywhere(dice)) },
  transfer: { weight: 5, act: transfer },
  kick: { weight: 1, act: ({ player }) => player.kick() },
  hold: { weight: 2, act: ({ player, dice }) => player.hold(dice.pick([0, 300, 3000])) },
  lock: { weight: 2, alone: true, act: ({ room }) => room.lock() },
  unlock: { weight: 2, alone: true, act: ({ room }) => room.unlock() },
  close: { weight: 1, alone: true, act: ({ room }) => room.close() },
  setTimer: { weight: 0.5, alone: true, act: setTimer },
};
