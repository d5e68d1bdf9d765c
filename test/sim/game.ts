// A game that uses the whole contract at random, and may throw or refuse in any hook.

import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { defineGame, defineShared } from "../../src/game/game.js";
import { makeItem, putItem, RECEIVE } from "./items.js";
import type { SimNode } from "./node.js";
import { ObservedRoom } from "./observed-room.js";
import { INJECTED } from "./studio.js";

export const PULSE_MS = 3000;
export const ALARM_MS = 20_000;

const schemas = { input: StringValueSchema, output: StringValueSchema };

export function doAction(observed: ObservedRoom, player = observed.node.world.dice.pick(observed.players)) {
  const { world } = observed.node;
  if (world.actions.length === 0) return;
  const { name, act, alone } = world.dice.weighted(world.actions);
  if (!alone && !player) return;
  world.trace?.(`${observed.name} does ${name} ${alone ? "" : player.name}`);
  act({ observed, room: observed.room, player, world, dice: world.dice });
}

function mayThrow({ dice, faults, trace }, share = 1) {
  if (!dice.chance(faults.hookThrows * share)) return;
  trace?.("  and throws");
  throw INJECTED;
}

function hooksFor(observed: ObservedRoom) {
  const { world } = observed.node;
  const { dice, plan } = world;
  const hook =
    (name, share = 1) =>
    (player?) => {
      observed.heard(name, typeof player === "object" ? player : undefined);
      if (dice.chance(world.faults.hookActs * share))
        doAction(observed, typeof player === "object" ? player : undefined);
      mayThrow(world, share);
      return !dice.chance(world.faults.hookRefuses);
    };
  const names = ["join", "leave", "drop", "resume", "close", "allowChat", "allowSwitch", "allowMerge"];
  const hooks = Object.fromEntries(names.map((name) => [name, hook(name)]));
  Object.assign(hooks, {
    allowMove: hook("allowMove", 0.2),
    message: (player) => world.ledger.undoable(() => hook("message", 3)(player)),
  });
  hooks.levelChanged = hook("levelChanged", 0.2);
  if (plan.ticks) hooks.tick = hook("tick", 0.1);
  if (!plan.packs) return hooks;
  hooks.pack = () => {
    hook("pack")();
    return observed.identity;
  };
  hooks.unpack = (identity) => {
    observed.identity = identity;
    hook("unpack")();
  };
  return hooks;
}

function moveItem(level, { make, payTo, put = make, take }) {
  const { state } = level;
  if (make) makeItem(state, make);
  if (take) state.items = state.items.filter((item) => item !== take);
  else if (payTo) level.call(payTo, RECEIVE, { item: put });
  else putItem(state, put);
  return make;
}

export function simGame(node: SimNode) {
  const { world } = node;
  return defineGame({
    ...schemas,
    state: StringValueSchema,
    level: {
      initial: { starts: 0, events: 0, pulses: 0, alarms: 0, items: [] },
      start(level) {
        level.state.starts++;
        if (!world.plan.pulses) return;
        level.every("pulse", PULSE_MS, "pulses");
        level.after("alarm", ALARM_MS, "alarms");
      },
      handle(level, event) {
        if (typeof event === "object") return moveItem(level, event);
        // What it did before the throw must be undone.
        level.state[event === "throw" ? "events" : event]++;
        if (event === "throw") throw INJECTED;
      },
    },
    admit() {
      mayThrow(world, 0.5);
      return !world.dice.chance(world.faults.hookRefuses / 2);
    },
    open(room, level) {
      mayThrow(world);
      return hooksFor(new ObservedRoom(node, room, level));
    },
  });
}

/** Sees every player in every room, so it is where a player in two rooms of one node would show. */
export function simShared({ world }: SimNode) {
  return defineShared({
    name: "shop",
    ...schemas,
    commands: world.keepsCommands ? { receive: ({ data }, { item }) => putItem(data, item) } : undefined,
    start() {
      const present = new Set();
      return {
        login: ({ id }) => void world.loggedIn.add(id),
        logout({ id, name }) {
          if (!world.loggedIn.delete(id) && !world.lossy && !world.unsure) world.fail(`${name} was logged out twice`);
        },
        join(player) {
          if (present.has(player.id)) world.fail(`${player.name} joined a room before leaving the last`);
          present.add(player.id);
          mayThrow(world, 0.2);
        },
        leave(player) {
          if (!present.delete(player.id)) world.fail(`${player.name} left a room that they had not joined`);
          mayThrow(world, 0.2);
        },
        message: (player) => void world.ledger.update(player),
      };
    },
  });
}
