import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CloseCode } from "../../src/index.js";
import { fail, textGame } from "../game/fixture.js";
import { FREE_PORTS, folderWith, ROOT, serve } from "../support/cli.js";
import { metricsReach, startServer } from "../support/server.js";
import { seat } from "../support/socket-player.js";

test("a game's own metrics and its errors reach /metrics, and its log lines name the room", async () => {
  const game = textGame((room) => ({
    join({ name }) {
      room.counter("visits", "Visits").add(2);
      room.gauge("torches", "Torches alight").set(5);
      room.log.info({ visitor: name }, "welcome");
    },
    message: fail,
  }));
  const server = await startServer({ levels: [{ type: 1, name: "inn", game, capacity: 1 }] });
  const expectMetrics = (torches, errors) =>
    metricsReach(server, {
      'zoneline_game_visits_total{level="inn"}': 4,
      'zoneline_game_torches{level="inn"}': torches,
      'zoneline_hook_errors_total{level="inn"}': errors,
    });
  await seat(server, "Ada");
  const bob = await seat(server, "Bob");
  await expectMetrics(10, 0);

  bob.send("game", {});
  expect(await bob.closed).toBe(CloseCode.GAME_ERROR);
  await expectMetrics(5, 1);
  const room = { levelName: "inn", channel: 1 };
  expect(server.logs).toContainEqual(expect.objectContaining({ ...room, msg: "welcome", visitor: "Bob" }));
  expect(server.logs).toContainEqual(expect.objectContaining({ ...room, msg: "game code threw" }));
});

const gameAt = (x) => `defineGame({ open: () => ({ join: (player) => player.teleport({ x: ${x}, y: 0 }) }) })`;
const IMPORT = 'import { defineGame } from "zoneline";';

const STUDIO = {
  "package.json": '{ "type": "module" }',
  "plain.js": `${IMPORT} export default ${gameAt(1)};`,
  "spots.ts": "export enum Spot { Two = 2, Three = 3 }",
  "typed.ts": `${IMPORT} import { Spot } from "./spots.js";
    export const two = ${gameAt("Spot.Two as number")}, three = ${gameAt("Spot.Three")};`,
  "zone.yaml": `levels:
    - { type: 1, name: one, game: ./plain.js }
    - { type: 2, name: two, game: "./typed.ts#two" }
    - { type: 3, name: three, game: "./typed.ts#three" }
    - { type: 4, name: four, game: field, spawns: [{ x: 4, y: 0 }] }`,
};

test("`zoneline serve` runs games named by module path, in JavaScript and TypeScript", async () => {
  const folder = folderWith(STUDIO);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/zoneline"), "junction");
  const server = await serve(["--config", join(folder, "zone.yaml"), ...FREE_PORTS]);
  for (const level of [1, 2, 3, 4]) expect((await seat(server, "Ada", level)).self.x).toBe(level);
});
