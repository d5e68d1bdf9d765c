import { expect, test, vi } from "vitest";
import { fail, fixture } from "./fixture.js";

const level = {
  initial: { alive: true },
  handle({ state }, event) {
    const wasAlive = state.alive;
    state.alive = false;
    if (event === "throw") fail();
    return wasAlive && new Map([["gold", 5]]);
  },
};

async function lair() {
  const { zone, act } = fixture(undefined, { rules: { level }, expectErrors: true });
  const players = [];
  for (const channel of [0, 1, 2]) players.push(await zone.join(`in ${channel}`, { channel }));
  return { zone, act, players };
}

test("of three rooms that kill the boss in one tick, one is paid, and each sees the state that it left", async () => {
  const { zone, act, players } = await lair();
  const answers = [];
  const rooms = [];
  for (const player of players) rooms.push(await act(player, (_, room, view) => ({ room, view })));
  for (const { room, view } of rooms) room.post(() => view.ask("slain", (loot) => answers.push([loot, view.state])));
  await zone.tick(3);
  expect(answers).toEqual([new Map([["gold", 5]]), false, false].map((loot) => [loot, { alive: false }]));
});

test("a question from a message hook that throws is never asked", async () => {
  const { act, players } = await lair();
  const answered = vi.fn();
  await act(players[0], (_player, _room, view) => [view.ask("slain", answered), fail()]);
  expect(await act(players[1], (_player, _room, view) => view.state)).toEqual({ alive: true });
  expect(answered).not.toHaveBeenCalled();
});

test("a throw in `handle` answers undefined, and changes nothing", async () => {
  const { act, players } = await lair();
  const answers = [];
  await act(players[0], (_player, _room, view) => view.ask("throw", (answer) => answers.push([answer, view.state])));
  expect(answers).toEqual([[undefined, { alive: true }]]);
});

test("the answer comes even if the room has closed, so that it can still pay", async () => {
  const { zone, act, players } = await lair();
  const pay = vi.fn();
  await act(players[0], (player, room, view) => [view.ask("slain", () => player.post(pay)), room.close()]);
  players[0].join("cave");
  await zone.tick(3);
  expect(pay).toHaveBeenCalledOnce();
});
