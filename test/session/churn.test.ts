import { expect, test } from "vitest";
import { defineGame } from "../../src/index.js";
import { seededRandom } from "../../src/runtime/random.js";
import { testGame, VirtualClock } from "../../src/testing/index.js";
import { authenticate, delay, memoryStore, outage } from "../accounts/store.js";
import { metricsReach, startServer } from "../support/server.js";
import { dial } from "../support/socket-player.js";

/** A game that counts its hooks, and keeps timers running for the engine to clear away. */
function tallyGame() {
  const tally = { open: 0, close: 0, join: 0, leave: 0, fullest: 0 };
  const game = defineGame({
    open(room) {
      tally.open++;
      room.every(1000, () => room.after(3_600_000, () => {}).cancel());
      return {
        join() {
          tally.join++;
          tally.fullest = Math.max(tally.fullest, room.players.size);
          room.after(3_600_000, () => {});
        },
        leave: () => tally.leave++,
        close: () => tally.close++,
      };
    },
  });
  return { game, tally };
}

test("a storm of joins with slow, failing logins and churn never passes capacity, and leaves no timer", async () => {
  const random = seededRandom(5);
  const { game, tally } = tallyGame();
  async function slowly() {
    await delay(zone.clock, Math.floor(random() * 40) * 50);
    if (random() < 0.1) outage();
  }
  const store = memoryStore(slowly);
  const slowAuthenticate = (credentials) => slowly().then(() => authenticate(credentials));
  const level = { capacity: 25, maxChannels: 4 };
  const zone = testGame(game, { level, store, authenticate: slowAuthenticate, expectErrors: true });
  const acts = ["close", "drop", "resume", "leave", "join"];
  const players = [];
  for (let count = 0; count < 600; count++) {
    const player = await zone.connect("", `account ${count % 450}`);
    player.join(undefined, { channel: random() < 0.5 ? 0 : undefined });
    players.push(player);
    if (count % 2) players[Math.floor(random() * count)][acts[count % acts.length]]();
    if (count % 10 === 0) await zone.tick();
  }
  await zone.advance(20_000);
  expect(players.filter(({ seat }) => seat).length).toBe(100);
  for (const player of players) player.close();
  await zone.advance(120_000);
  expect(tally).toMatchObject({ fullest: 25, leave: tally.join, close: tally.open });
  expect([zone.timers, store.overlaps]).toEqual([0, 0]);
});

test("sockets cut at every fixture of a login and a join pair up their hooks, and every gauge returns to zero", async () => {
  const clock = new VirtualClock();
  const { game, tally } = tallyGame();
  const store = memoryStore(() => delay(clock, 100));
  const server = await startServer({
    clock,
    store,
    authenticate: (credentials) => delay(clock, 100).then(() => authenticate(credentials)),
    levels: [{ type: 1, name: "base", game }],
  });
  const players = await Promise.all(Array.from({ length: 48 }, () => dial(server)));
  for (const [index, player] of players.entries()) {
    player.send("hello", { token: index % 4 === 3 ? "" : `account ${index}` });
    for (const channel of [0, 1]) player.send("join", { levelType: 1, channel });
    player.socket.ping();
    await new Promise((resolve) => player.socket.once("pong", resolve));
  }
  // Authentication, the load and two joins take 300 ms between them.
  while (players.length > 0) {
    for (const [index, player] of players.splice(0, 4).entries()) player.socket[index % 2 ? "close" : "terminate"]();
    const open = clock.now() < 100 ? players.length : (players.length * 3) / 4;
    await metricsReach(server, { zoneline_connections: open });
    await clock.advance(30);
  }
  await clock.advance(16_000);

  const gauges = ["connections", "subscriptions", "timers", "pending_logins", "dropped_players", "departing_players"];
  const all = [...gauges, 'channels{level="base"}', 'players{level="base"}'];
  await metricsReach(server, Object.fromEntries(all.map((name) => [`zoneline_${name}`, 0])));
  expect(tally).toMatchObject({ leave: tally.join, close: tally.open });
  expect(tally.join).toBeGreaterThan(12);
});
