import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { defineGame } from "../../../../src/index.js";
import { frame, SELF_ID, startScriptedServer } from "../support/scripted-server.js";
import { startWorld, words } from "../support/world.js";

const join = ({ levelType, requestId }) =>
  frame(
    { joined: { levelType, requestId, visit: 7, tickMs: 50, topSpeedCmPerSecond: 800 } },
    { tick: { spawns: [{ objectId: SELF_ID }, { objectId: 5n, slot: 2 }, { objectId: 6n, slot: 3 }] } },
  );

/** How each client reads the ticks of a crowd. */
export function absoluteRows({ play, playFrozen }) {
  test("adds absolute rows to the origin, and reports nothing that it already has", async () => {
    const server = await startScriptedServer({ join });
    const ada = await playFrozen(server);
    const origin = { x: 100, y: -200, z: 5, yaw: 90, animation: 3 };
    const states = [{ slot: 2, state: Uint8Array.of(8, 1) }];
    const tick = { absoluteRows: 1, origin, slots: [2, 3], dx: [-15, 2], danimation: [-1, 0], states };
    server.socket.send(frame({ tick }, { tick }, { tick: { despawns: [6n] } }));
    await ada.next("despawn");
    expect(ada.take("move")).toMatchObject([
      { id: "5", x: 85, y: -200, z: 5, yaw: 90, animation: 2 },
      { id: "6", x: 2, y: 0 },
      { id: "6", x: 4, y: 0 },
    ]);
    expect(ada.take("state")).toHaveLength(1);
  });

  test("asks for absolute rows, and ends with an exact view of a herd that was over its budget", async () => {
    const herd = [];
    const asked = [];
    const open = (room) => ({
      message(player) {
        asked.push(player.viewer.connection.readsAbsoluteRows);
        for (let x = 0; x < 150; x++) herd.push(room.spawn({ type: 2, position: { x: 20 * x, y: 0 } }));
        for (let step = 1; step <= 10; step++) {
          room.after(20 * step, () => {
            for (const each of herd) each.moveTo({ x: each.position.x + 1, y: 30 * step, yaw: step });
          });
        }
      },
    });
    const game = defineGame({ input: StringValueSchema, open });
    const ada = await play(await startWorld({ base: { game, tickMs: 20, viewBytesPerSecond: 2500 } }));
    ada.send("game", { payload: words("run") });
    const poses = async () => (await ada.view()).slice(1).map(({ x, y, yaw }) => [x, y, yaw]);
    const last = Array.from({ length: 150 }, (_, x) => [20 * x + 10, 300, 10]);
    await expect.poll(poses, { timeout: 20_000 }).toEqual(last);
    expect(asked).toEqual([true]);
  });
}
