import { expect, test, vi } from "vitest";
import { field } from "../../src/games/index.js";
import { testGame, VirtualClock } from "../../src/testing/index.js";
import { MemoryConnection } from "../../src/testing/memory-network.js";
import { fixture } from "../support/fixture.js";
import { startServer } from "../support/server.js";
import { dial, roundTrip } from "../support/socket-player.js";

function slowLinks({ clock }, roundTripMs) {
  const spy = vi.spyOn(MemoryConnection.prototype, "afterDelivery");
  spy.mockImplementation((callback) => clock.wakeAt(clock.now() + roundTripMs, callback));
  return () => spy.mockRestore();
}

test.each([
  [0, 150],
  [100, 250],
  [5000, 400],
])("with a round trip of %d ms, a player saw a runner %d ms back along its path", async (roundTripMs, behindMs) => {
  const kept = {};
  const hooks = (room) => {
    Object.assign(kept, { history: room.keepHistory(), runner: room.spawn({ type: 2, position: { x: 0, y: 0 } }) });
    return { tick: () => kept.runner.moveTo({ x: room.now / 10, y: 0 }) };
  };
  const { zone, act, crowd } = fixture({ hooks });
  const restore = slowLinks(zone, roundTripMs);
  const [ada] = await crowd(1);
  await zone.advance(6000);
  const seen = await act((room) => {
    const player = room.players.get(ada.id);
    return [player.roundTripMs, room.now - 10 * kept.history.seenBy(player, kept.runner).x];
  });
  restore();
  expect(seen).toEqual([roundTripMs, behindMs]);
});

test("a round trip is measured by the server over a real socket, and again only when a game reads it", async () => {
  const clock = new VirtualClock();
  const server = await startServer({ clock });
  const ada = await dial(server, { autoPong: false });
  const pings = [];
  ada.socket.on("ping", () => pings.push(clock.now()));
  ada.send("hello");
  await expect.poll(() => pings).toHaveLength(1);
  await clock.advance(120);
  ada.socket.pong();
  ada.send("join", { levelType: 1 });
  await roundTrip(ada);
  const read = [];
  const posted = server.find({ id: ada.id }).post((player) => read.push(player.roundTripMs));
  await Promise.all([posted, clock.advance(200)]);
  expect([read, pings.length]).toEqual([[120], 1]);
});

test("`field`'s skill hits a monster that was in range as its caster saw it", async () => {
  const options = { monsters: [{ x: 100, y: 0, roamCm: 0 }], skill: { rangeCm: 300 } };
  const rooms = [];
  const game = { ...field, open: (room, level) => [rooms.push(room), field.open(room, level)][1] };
  const zone = testGame(game, { level: { options, spawns: [{ x: 0, y: 0 }] } });
  const ada = await zone.join("Ada");
  await zone.advance(1000);
  const monster = [...rooms[0].objects.values()].find(({ isPlayer }) => !isPlayer);
  const cast = async (waitMs) => {
    monster.moveTo({ x: 4000, y: 0 });
    await zone.advance(waitMs);
    ada.send({ kind: { case: "cast", value: { targetId: monster.id } } });
    await zone.tick();
    return ada.messages.at(-1).kind.case;
  };
  expect([await cast(50), await cast(1000)]).toEqual(["hit", "rejected"]);
});
