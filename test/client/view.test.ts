import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { RoomView, TickSchema } from "../../src/client/index.js";

function viewAfter(...ticks) {
  const view = new RoomView();
  for (const tick of ticks) view.apply(create(TickSchema, tick));
  return view;
}

const baseline = { spawns: [{ objectId: 7n, slot: 3, name: "Ada", posInfo: { x: 10, y: 20, yaw: 90 } }] };

test("moves add to an object in place, and a missing column adds nothing", () => {
  const view = viewAfter(baseline);
  const object = view.objects.get(7n);
  view.apply(create(TickSchema, { slots: [3], dx: [-15], danimation: [2] }));
  expect(object).toMatchObject({ name: "Ada", x: -5, y: 20, z: 0, yaw: 90, animation: 2 });
});

test("absolute rows are added to the origin, and what repeats the view is no event", () => {
  const heard = [];
  const view = viewAfter(baseline, { spawns: [{ objectId: 8n, slot: 4, posInfo: { x: 1 } }] });
  const listener = { move: ({ id }) => heard.push(`move ${id}`), state: ({ id }) => heard.push(`state ${id}`) };
  const states = [{ slot: 3, state: Uint8Array.of(1) }];
  const tick = { absoluteRows: 1, origin: { x: 100, z: 5, animation: 3 }, slots: [3, 4], dx: [-15, 2], states };
  for (let time = 0; time < 2; time++) view.apply(create(TickSchema, tick), listener);
  expect([...view.objects.values()]).toMatchObject([
    { x: 85, y: 0, z: 5, yaw: 0, animation: 3 },
    { x: 5, z: 0 },
  ]);
  expect(heard).toEqual(["move 7", "move 8", "state 7", "move 8"]);
});

test("one tick can free a slot, reuse it, move the newcomer and change its state", () => {
  const heard = [];
  const hear = (what) => (object) => heard.push(`${what} ${object.id}`);
  const view = viewAfter(baseline);
  const state = Uint8Array.of(1);
  const tick = {
    despawns: [7n],
    spawns: [{ objectId: 8n, slot: 3 }],
    slots: [3],
    dy: [4],
    states: [{ slot: 3, state }],
  };
  const listener = { despawn: hear("despawn"), spawn: hear("spawn"), move: hear("move"), state: hear("state") };
  view.apply(create(TickSchema, tick), listener);
  expect(heard).toEqual(["despawn 7", "spawn 8", "move 8", "state 8"]);
  expect([...view.objects.values()]).toMatchObject([{ id: 8n, y: 4, state }]);
});

test.each([
  ["moves an empty slot", { slots: [4] }, /slot 4/],
  ["changes the state of an empty slot", { states: [{ slot: 4 }] }, /slot 4/],
  ["spawns an object twice", { spawns: [{ objectId: 7n, slot: 4 }] }, /already in view/],
  ["spawns into a taken slot", { spawns: [{ objectId: 8n, slot: 3 }] }, /taken/],
  ["despawns a stranger", { despawns: [8n] }, /not in view/],
])("a tick that %s throws", (_, tick, message) => {
  expect(() => viewAfter(baseline, tick)).toThrow(message);
});
