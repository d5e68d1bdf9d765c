import { describe, expect, test, vi } from "vitest";
import { fail, fixture as messageFixture } from "../game/fixture.js";
import { fixture } from "../support/fixture.js";
import { meshFile, YARD } from "../terrain/meshes.js";

const terrain = { file: meshFile(YARD), doors: ["Gate"] };

async function player(level = {}) {
  const kit = fixture({ level: { spawns: [{ x: -300, y: 0 }], ...level } });
  const [ada] = await kit.crowd(1);
  const body = await kit.act((room) => room.players.get(ada.id));
  const told = () => ada.received("correction").map(({ driven, posInfo: { x, y } }) => [driven, x, y]);
  /** A client that knows nothing of drives, and runs on from where it was last put. */
  const struggle = async (ticks) => {
    for (let tick = 0; tick < ticks; tick++) {
      ada.move({ x: ada.self.x - 30, y: ada.self.y });
      await kit.zone.tick();
    }
  };
  return { ...kit, ada, body, told, struggle, done: vi.fn() };
}

describe("a player's walk", () => {
  test("goes round a wall whatever their client sends, with two corrections however often it is redirected", async () => {
    const { act, ada, body, told, struggle, done, zone } = await player({ terrain });
    await act(() => body.walkTo({ x: 900, y: 0 }, 1000));
    await struggle(5);
    await act(() => body.walkTo({ x: 300, y: 0 }, 1000, { done }));
    for (let tick = 0; tick < 200 && body.walking; tick++) await struggle(1);
    expect([done.mock.calls, told()]).toEqual([
      [["arrived"]],
      [
        [true, -300, 0],
        [false, 300, 0],
      ],
    ]);
    ada.move({ x: 330, y: 0 });
    await zone.tick();
    expect([body.position.x, told().length]).toEqual([330, 2]);
  });

  test("ends at their own move if the game lets it, but not at a turn or a move that was in flight", async () => {
    const { act, ada, body, done, zone, struggle } = await player();
    await act(() => body.walkTo({ x: 3000, y: 0 }, 400, { endsOnMove: true, done }));
    ada.sendPacket({ case: "move", value: { posInfo: { x: -330 }, lastCorrection: 0 } });
    ada.move({ x: -300, y: 0, yaw: 90 });
    await zone.tick(5);
    expect(body.walking).toBe(true);
    await struggle(1);
    expect([done.mock.calls, ada.received("correction").at(-1).driven]).toEqual([[["interrupted"]], false]);
  });

  test("goes on through a resume, of which the client is told, and ends with a teleport", async () => {
    const { act, ada, body, told, zone } = await player();
    await act(() => body.walkTo({ x: 3000, y: 0 }, 400));
    ada.drop();
    await zone.advance(1000);
    ada.resume();
    await zone.tick(2);
    expect(ada.received("correction").at(-1)).toMatchObject({ driven: true, number: 1 });
    await act(() => body.teleport({ x: 7, y: 7 }));
    await zone.tick(2);
    expect([body.walking, ...told().slice(-2)]).toEqual([false, [true, 7, 7], [false, 7, 7]]);
  });
});

describe("a push", () => {
  test("takes its time, in a straight line, and a walk that is started meanwhile waits for it", async () => {
    const { act, zone } = await player();
    const npc = await act((room) => room.spawn({ type: 2, position: { x: 0, y: 0, yaw: 30 } }));
    await act(() => [npc.push({ x: 400, y: 0 }, 200), npc.walkTo({ x: 400, y: 100 }, 1000)]);
    const trail = [];
    for (let tick = 0; tick < 4; tick++)
      trail.push(await zone.tick().then(() => `${npc.position.x},${npc.position.y}`));
    expect(trail).toEqual(["200,0", "300,0", "400,50", "400,100"]);
  });

  test.each([
    ["a thin wall", { x: -300, y: 500 }, { x: 900, y: 500 }, { x: -42, z: 0 }],
    ["a shut door", { x: -300, y: 0 }, { x: 900, y: 0 }, { x: -52, z: 0 }],
    ["a wall, in mid-jump", { x: -300, y: 500, z: 110 }, { x: 900, y: 500, z: 110 }, { x: -42, z: 110 }],
    ["a drop", { x: -800, y: -1000, z: 300 }, { x: -200, y: -1000 }, { x: -608, z: 300 }],
    ["nothing, up a ramp", { x: -1850, y: -750 }, { x: -1200, y: -750, z: 0 }, { x: -1200, z: 300 }],
  ])("stops at %s, however fast", async (_, from, to, { x, z }) => {
    const { act, body, zone, told } = await player({ terrain });
    for (const durationMs of [0, 300]) {
      await act(() => body.teleport(from));
      await act(() => body.push(to, durationMs));
      await zone.advance(400);
      expect([Math.abs(body.position.x - x) <= 9, body.position.z]).toEqual([true, z]);
      expect(told().at(-1)).toEqual([false, body.position.x, body.position.y]);
    }
  });
});

describe("a root", () => {
  test("holds a player at once, and leaves them no travel to leap with afterwards", async () => {
    const { act, ada, body, told, zone, struggle } = await player();
    await zone.advance(5000);
    await act((room) => room.post(() => body.root(2000)));
    for (let tick = 0; tick < 50 && told().length < 2; tick++) await struggle(1);
    expect(told()).toEqual([
      [true, -300, 0],
      [false, -300, 0],
    ]);
    ada.move({ x: 400, y: 0 });
    await zone.tick();
    await struggle(10);
    expect(body.position.x).toBe(-600);
  });

  test("outlasts a push and a teleport, makes a walk wait, and can be let go", async () => {
    const { act, body, zone, struggle } = await player();
    await act(() => [body.root(60_000), body.teleport({ x: 0, y: 0 }), body.push({ x: 50, y: 0 }, 100)]);
    await act(() => body.walkTo({ x: 100, y: 0 }, 1000));
    await struggle(10);
    expect(body.position.x).toBe(50);
    await act(() => body.root(0));
    await zone.tick(3);
    expect([body.position.x, body.walking]).toEqual([100, false]);
  });
});

test("a hook that throws drives nobody, and ends no push", async () => {
  const { zone, act } = messageFixture(undefined, { expectErrors: true });
  const [ada, bob] = [await zone.join("Ada"), await zone.join("Bob")];
  const npc = await act(bob, (_, room) => room.spawn({ type: 2, position: { x: 0, y: 0 } }));
  npc.push({ x: 500, y: 0 }, 1000);
  await act(ada, (_, room) => {
    const body = room.players.get(bob.id);
    body.push({ x: 900, y: 0 }, 100);
    body.root(5000);
    body.walkTo({ x: 900, y: 0 }, 100);
    npc.despawn();
    fail();
  });
  bob.move({ x: 30, y: 0 });
  await zone.advance(1000);
  expect([bob.self.x, bob.received("correction"), npc.position.x]).toEqual([30, [], 500]);
});
