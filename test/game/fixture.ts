import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { defineGame } from "../../src/index.js";
import { testGame } from "../../src/testing/index.js";

export const TEXT = { input: StringValueSchema, output: StringValueSchema };

export const say = (value) => ({ value: String(value) });
export const heard = (player, rules) =>
  (rules ? player.messagesFrom(rules) : player.messages).map(({ value }) => value);
export const reasons = (player) => player.received("refused").map(({ reason }) => reason);

export function fail() {
  throw new Error("boom");
}

/** A game whose messages and states are all plain text. */
export function textGame(open = () => ({}), rest = {}) {
  return defineGame({ ...TEXT, state: StringValueSchema, open, ...rest });
}

/**
 * A zone with the levels "test" and "cave", which run one game. `act` runs code as a player's message would: inside
 * the hook, in whichever room they are in.
 */
export function fixture(open = () => ({}), { rules, cave, level, ...options } = {}) {
  const actions = [];
  const game = textGame(
    (room, view) => ({ message: (player) => actions.shift()(player, room, view), ...open(room, view) }),
    rules,
  );
  const zone = testGame(game, {
    level: { spawns: [{ x: 0, y: 0 }], ...level },
    otherLevels: [{ type: 2, name: "cave", game, ...cave }],
    ...options,
  });
  const act = async (player, action) => {
    const results = [];
    actions.push((...context) => results.push(action(...context)));
    player.send({});
    await zone.tick(3);
    return results[0];
  };
  return { zone, act };
}
