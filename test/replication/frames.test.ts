import { expect, test, vi } from "vitest";
import { seededRandom } from "../../src/runtime/random.js";
import { fixture } from "../support/fixture.js";
import { walk } from "../support/server.js";

/** Runs `change`, and gives each player's new frames as the kinds of their packets, or a game message's text. */
async function framesDuring(players, change) {
  const marks = players.map((player) => player.frames.length);
  await change();
  const label = ({ case: kind, value }) => (kind === "game" ? Buffer.from(value.payload).toString("utf8", 2) : kind);
  return players.map((player, index) => player.frames.slice(marks[index]).map((frame) => frame.map(label)));
}

test("joined and the baseline come in one frame, ahead of what the join hook sends", async () => {
  const { zone, crowd } = fixture({ hooks: () => ({ join: (player) => player.send({ value: "hello" }) }) });
  await crowd(2);
  const player = await zone.connect("third");
  player.join();
  expect(await framesDuring([player], () => zone.tick())).toEqual([[["joined", "tick", "hello"]]]);
  expect(player.received("tick")[0].spawns.map(({ name }) => name)).toEqual(["player 0", "player 1", "third"]);
});

test("all that one tick has for a client is one frame: the tick, then the rest in the order sent", async () => {
  const { crowd, act } = fixture();
  const [chosen, other] = await crowd(2);
  chosen.move({ x: 1, y: 1 });
  other.chat("hi");
  const frames = await framesDuring([chosen, other], () =>
    act((room) => {
      const player = room.players.get(chosen.id);
      player.send({ value: "a" });
      room.broadcast({ value: "b" });
      player.teleport({ x: 900, y: 0 });
      player.send({ value: "c" });
      room.broadcast({ value: "d" });
    }),
  );
  expect(frames).toEqual([[["tick", "chat", "a", "b", "correction", "c", "d"]], [["tick", "chat", "b", "d"]]]);
});

test("a joiner gets none of the broadcasts that came before it in its tick", async () => {
  const hooks = (room) => ({ join: (player) => room.broadcast({ value: player.name }) });
  const { zone } = fixture({ hooks });
  const players = [await zone.connect("a"), await zone.connect("b")];
  for (const player of players) player.join();
  const frames = await framesDuring(players, () => zone.tick());
  expect(frames).toEqual([[["joined", "tick", "a", "b"]], [["joined", "tick", "b"]]]);
});

test("what a leaver was still due comes in one frame with left", async () => {
  const { zone } = fixture({ hooks: () => ({ leave: (player) => player.send({ value: "farewell" }) }) });
  const player = await zone.join("leaver");
  player.chat("bye");
  player.leave();
  expect(await framesDuring([player], () => zone.tick(2))).toEqual([[["chat", "farewell", "left"]]]);
});

test("nothing is sent when nothing has changed, and an idle room schedules nothing", async () => {
  const { zone, crowd } = fixture();
  const players = await crowd(2);
  const { x, y } = players[0].self;
  players[0].move({ x: x + 5, y });
  players[0].move({ x, y });
  expect(await framesDuring(players, () => zone.tick(20))).toEqual([[], []]);
  expect(zone.timers).toBe(0);
});

test("a tick is published once, whatever the audience, as columns with the unchanged ones left out", async () => {
  const { zone, crowd } = fixture({ level: { spawns: [{ x: 0, y: 0 }] } });
  const players = await crowd(30);
  const publish = vi.spyOn(zone.network, "publish");
  const sentMs = zone.clock.now();
  players[3].move({ x: 40, y: 0 });
  players[7].move({ x: -9, y: 0 });
  players[3].move({ x: 50, y: 0, yaw: 15 });
  expect(await framesDuring(players, () => zone.tick())).toEqual(Array(30).fill([["tick"]]));
  expect(publish.mock.calls.map(([topic]) => topic)).toEqual(["level/test/channel/0"]);
  const tick = players[0].received("tick").at(-1);
  expect(tick).toMatchObject({ slots: [3, 7], dx: [50, -9], dy: [], dz: [], dyaw: [15, 0], danimation: [] });
  expect(tick.serverTimeMs).toBe(BigInt(sentMs));
});

test("a player is subscribed to the world, their level and their channel, and follows a switch", async () => {
  const { zone } = fixture({ otherLevels: [{ type: 2, name: "town", game: walk }] });
  const topics = () => [...zone.network.subscribers.keys()].sort();
  const player = await zone.join("player", { channel: 4 });
  expect(topics()).toEqual(["level/test", "level/test/channel/4", "world"]);
  player.join("town");
  await zone.tick(2);
  expect(topics()).toEqual(["level/town", "level/town/channel/0", "world"]);
  player.leave();
  await zone.tick();
  expect(topics()).toEqual(["world"]);
});

test("each level ticks at its own length, and rooms share a beat whenever they opened", async () => {
  const ticks = [];
  const hooks = (room) => ({ tick: () => ticks.push(room.now) });
  const { zone } = fixture({ level: { capacity: 1, tickMs: 100 }, hooks });
  await zone.join("first");
  await zone.advance(37);
  await zone.join("second");
  ticks.length = 0;
  await zone.advance(200);
  expect(ticks).toEqual([300, 300, 400, 400]);
});

test("rooms on a later phase send a sound baseline in the clock's first moments", async () => {
  const { zone } = fixture({ level: { capacity: 2000 } });
  const players = [await zone.connect("a"), await zone.connect("b")];
  for (const [channel, player] of players.entries()) player.join("test", { channel });
  await zone.tick();
  expect(players.map((player) => player.self?.name)).toEqual(["a", "b"]);
});

test("a baseline larger than the send chunk arrives whole", async () => {
  const { zone, act } = fixture();
  await zone.join("first");
  const state = { value: "x".repeat(200) };
  await act((room) => Array.from({ length: 1000 }, (_, x) => room.spawn({ type: 2, position: { x, y: 0 }, state })));
  expect((await zone.join("second")).objects.size).toBe(1002);
});

test("thirty walkers at 5 m/s and ten moves a second cost each under 2,200 bytes a second, in 20 frames", async () => {
  const { zone, crowd } = fixture();
  const players = await crowd(30);
  const random = seededRandom(5);
  const frame = vi.spyOn(players[0], "frame");
  const seconds = 3;
  for (let tick = 0; tick < 20 * seconds; tick++) {
    for (const player of players.filter((_, index) => index % 2 === tick % 2)) {
      const { x, y, yaw: lastYaw } = player.self;
      const yaw = lastYaw + Math.round(60 * random() - 30);
      const angle = (yaw * Math.PI) / 180;
      player.move({ x: x + Math.round(50 * Math.cos(angle)), y: y + Math.round(50 * Math.sin(angle)), yaw });
    }
    await zone.tick();
  }
  const headerBytes = 2;
  expect(frame).toHaveBeenCalledTimes(20 * seconds);
  expect(frame.mock.calls.reduce((total, [bytes]) => total + headerBytes + bytes.length, 0)).toBeLessThan(
    2200 * seconds,
  );
});
