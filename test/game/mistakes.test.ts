import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { defineShared } from "../../src/index.js";
import { fixture, TEXT } from "./fixture.js";

describe("the server does not start, and names the mistake", () => {
  test.each([
    [{ admitt() {} }, "levels[0].game: a game has no `admitt`"],
    [{ inputs: TEXT.input }, "a game has no `inputs`"],
    [{ level: { initial: 0, handle() {}, strat() {} } }, "a game's `level` has no `strat`"],
    [{ level: { initial: 0 } }, "needs a `handle`"],
  ])("for a game with %o", (rules, message) => {
    expect(() => fixture(undefined, { rules })).toThrow(message);
  });

  class Ticking {
    tick() {}
  }

  test.each([
    [{ tick() {} }, "tick"],
    [{ mesage() {} }, "mesage"],
    [new Ticking(), "tick"],
  ])("for a shared handler that returns %o", (hooks, name) => {
    const shared = [defineShared({ name: "bag", ...TEXT, start: () => hooks })];
    expect(() => fixture(undefined, { shared })).toThrow(
      `\`${name}\`, but the hooks are join, message, request, leave, resume`,
    );
  });
});

describe("an object's state", () => {
  const rules = { state: FileDescriptorProtoSchema };
  const spawn = (room, state) => room.spawn({ type: 9, position: { x: 0, y: 0 }, state });

  test.each([
    ["a field", (state) => Object.assign(state, { name: "b" })],
    ["a nested field", (state) => Object.assign(state.options, { deprecated: false })],
    ["a list", (state) => state.dependency.push("b")],
  ])("throws on a write to %s, unless strict is off", async (_, write) => {
    const play = async (options) => {
      const { zone, act } = fixture(undefined, { rules, ...options });
      return act(await zone.join("Ada"), (_, room) => write(spawn(room, { options: { deprecated: true } }).state));
    };
    await expect(play({})).rejects.toThrow(/read only|not extensible/);
    await expect(play({ strict: false })).resolves.toBeDefined();
  });

  test("leaves what the game passed unfrozen, and can be passed back", async () => {
    const { zone, act } = fixture(undefined, { rules });
    const state = await act(await zone.join("Ada"), (_, room) => {
      const dependency = ["a"];
      const npc = spawn(room, { dependency });
      dependency.push("b");
      npc.setState({ ...npc.state, name: "c" });
      return npc.state;
    });
    expect([state.name, state.dependency]).toEqual(["c", ["a"]]);
  });
});

test.each([
  ["spawn", "test", (_, room, position) => room.spawn({ type: 9, position })],
  ["teleport", "test", (player, _, position) => player.teleport(position)],
  ["arrival", "cave", (player, _, position) => player.transfer({ level: "cave", position })],
])("a %s outside the bounds is logged, once for each level", async (action, levelName, place) => {
  const { zone, act } = fixture(undefined, { level: { capacity: 1 } });
  const [ada, bob, cy] = [await zone.join("Ada"), await zone.join("Bob"), await zone.join("Cy")];
  await act(ada, (player, room) => place(player, room, { x: 5000, y: 0 }));
  expect(zone.warnings).toEqual([]);
  for (const each of [bob, cy]) await act(each, (player, room) => place(player, room, { x: 9000, y: 0 }));
  expect(zone.warnings).toMatchObject([{ action, levelName, position: { x: 9000 } }]);
});
