import { UInt32ValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { ChatScope, createZoneClient, LevelType, RefusalReason, RequestKind } from "../../src/client/node.js";
import { defineGame } from "../../src/index.js";
import { metricsReach, startServer, walk } from "../support/server.js";
import { next } from "./fixture.js";

const { BASE, TEST } = LevelType;
const schemas = { input: UInt32ValueSchema, output: UInt32ValueSchema };

/** Doubles a number, and kicks whoever sends 0. */
const doubler = defineGame({
  ...schemas,
  open: () => ({ message: (player, { value }) => (value === 0 ? player.kick() : player.send({ value: 2 * value })) }),
});

const levels = [
  { type: BASE, name: "base", game: walk, capacity: 2 },
  { type: TEST, name: "test", game: doubler },
];

async function player(server, name, join = { level: BASE }) {
  const sockets = [];
  class Tapped extends WebSocket {
    constructor() {
      // Read at each dial, so that a test can put another server behind the client's address.
      super(server.url);
      sockets.push(this);
    }
  }
  const client = createZoneClient({ url: server.url, name, WebSocket: Tapped });
  onTestFinished(() => client.close());
  client.connect();
  expect((await client.join(join)).ok).toBe(true);
  return Object.assign(client, { cut: () => sockets.at(-1).terminate() });
}

test("players in one channel see each other arrive, move, chat and go", async () => {
  const server = await startServer({ levels });
  const [ada, bo] = [await player(server, "Ada"), await player(server, "보 🎲")];
  expect([...bo.objects.values()].map(({ name }) => name).sort()).toEqual(["Ada", "보 🎲"]);

  const x = bo.position.x + 30;
  bo.move({ x, yaw: 90, animation: 3 });
  expect(await next(ada, "move")).toMatchObject({ id: bo.id, x, yaw: 90, animation: 3 });
  bo.chat("안녕", ChatScope.LEVEL);
  expect(await next(ada, "chat")).toMatchObject({ text: "안녕", senderName: "보 🎲", scope: ChatScope.LEVEL });
  const [gone, left] = await Promise.all([next(ada, "despawn"), bo.leave()]);
  expect([gone.id, left.ok, bo.objects.size]).toEqual([bo.id, true, 0]);
});

test("a bad move is corrected, and the next good one counts", async () => {
  const ada = await player(await startServer({ levels }), "Ada");
  const start = ada.position;
  ada.move({ x: start.x + 100_000 });
  expect(await next(ada, "correction")).toEqual(start);
  ada.move({ x: ada.position.x + 10 });
  expect((await next(ada, "move")).x).toBe(start.x + 10);
});

test("refusals are values, or events where there is no promise", async () => {
  const ada = await player(await startServer({ levels }), "Ada");
  const unknown = { ok: false, why: "refused", refused: { reason: RefusalReason.UNKNOWN_LEVEL } };
  expect(await Promise.all([ada.join({ level: 99 }), ada.listChannels(99)])).toMatchObject([unknown, unknown]);
  ada.chat("a".repeat(2000));
  expect(await next(ada, "refused")).toMatchObject({ request: RequestKind.CHAT, reason: RefusalReason.TOO_LONG });
  expect(ada.seat.levelType).toBe(BASE);
});

test("requests made at once settle in order", async () => {
  const ada = await player(await startServer({ levels }), "Ada");
  const outcomes = [ada.join({ level: TEST }), ada.leave(), ada.leave(), ada.join({ level: BASE, channel: 4 })];
  expect(await Promise.all(outcomes)).toMatchObject([
    { seat: { levelType: TEST } },
    { ok: true },
    { ok: true },
    { seat: { levelType: BASE, channel: 4 } },
  ]);
  expect((await ada.listChannels()).list.channels).toMatchObject([{ channel: 4, players: 1 }]);
  expect((await ada.ping()).roundTripMs).toBeGreaterThan(0);
});

test("game messages go both ways, and a kick is final", async () => {
  const ada = await player(await startServer({ levels }), "Ada", { level: TEST });
  const game = ada.game(schemas);
  game.send({ value: 21 });
  expect((await new Promise(game.on)).value).toBe(42);
  game.send({ value: 0 });
  expect((await next(ada, "closed")).reason).toBe("kicked");
});

test("a cut link resumes as the same object, in the same place, and can move on", async () => {
  const ada = await player(await startServer({ levels }), "Ada");
  const [id, x] = [ada.id, ada.position.x + 20];
  ada.move({ x });
  await next(ada, "move");
  ada.cut();
  await next(ada, "spawn");
  expect([ada.id, ada.position.x]).toEqual([id, x]);
  ada.move({ x: x + 20 });
  expect((await next(ada, "move")).x).toBe(x + 20);
});

test("a join made as the link is cut still happens", async () => {
  const ada = await player(await startServer({ levels }), "Ada");
  const joining = ada.join({ level: TEST });
  ada.cut();
  expect(await joining).toMatchObject({ ok: true, seat: { levelType: TEST } });
});

test("after a server restart the player is back on their level", async () => {
  const [first, second] = [await startServer({ levels }), await startServer({ levels })];
  const address = { url: first.url };
  const ada = await player(address, "Ada", { level: TEST });
  address.url = second.url;
  const [{ cause }, seat] = await Promise.all([next(ada, "reconnecting"), next(ada, "joined"), first.close()]);
  expect([cause.reason, seat.levelType]).toEqual(["shutdown", TEST]);
});

test("a close frees the seat without waiting out the grace period", async () => {
  const server = await startServer({ levels, limits: { resumeGraceMs: 600_000 } });
  await (await player(server, "Ada")).close();
  await metricsReach(server, { 'zoneline_players{level="base"}': 0 });
});
