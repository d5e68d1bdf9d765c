import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ServerFrameSchema } from "../../src/gen/zoneline/v1/packets_pb.js";
import { TickSchema } from "../../src/gen/zoneline/v1/world_pb.js";
import { ChangeTable } from "../../src/replication/change-table.js";
import { TickEncoder } from "../../src/replication/tick-encoder.js";
import { encode, packet } from "../../src/transport/packets.js";

const AXES = ["x", "y", "z", "yaw", "animation"];
const UNCHANGED = new Uint8Array();

/** Often zero, so that rows and whole columns are left out, and often next to a step in a varint's length. */
const coordinate = fc.oneof(
  { weight: 6, arbitrary: fc.constant(0) },
  fc.constantFrom(63, 64, -64, -65, 8191, 8192, -8193, 1e9, -1e9),
  fc.integer({ min: -1e9, max: 1e9 }),
);
const pose = fc.record(Object.fromEntries(AXES.map((axis) => [axis, coordinate])));
const object = fc.record({
  slot: fc.nat(70_000),
  position: pose,
  sentPosition: pose,
  stateBytes: fc.oneof({ weight: 5, arbitrary: fc.constant(UNCHANGED) }, fc.uint8Array()),
  sentStateBytes: fc.constant(UNCHANGED),
});
const objects = (length) => fc.uniqueArray(object, { ...length, selector: ({ slot }) => slot });
const group = fc.record({
  objects: fc.oneof({ weight: 9, arbitrary: objects({ maxLength: 3 }) }, objects({ size: "+1" })),
  inSight: fc.boolean(),
});
const pongs = fc.array(
  fc.nat().map((nonce) => ({ case: "pong", value: { nonce } })),
  { maxLength: 2 },
);
const tick = fc.record({
  groups: fc.array(group, { maxLength: 9 }),
  despawns: fc.array(fc.bigInt({ min: 1n, max: 2n ** 64n - 1n }), { maxLength: 2 }),
  timeMs: fc.oneof(fc.nat(300), fc.maxSafeNat()),
  before: pongs,
  after: pongs,
});

function flat({ position, sentPosition: { x, y, z, yaw, animation }, ...rest }) {
  return { ...rest, ...position, sentX: x, sentY: y, sentZ: z, sentYaw: yaw, sentAnimation: animation };
}

function encodeChanges(encoder, objects) {
  for (const object of objects) encoder.noteChange(object);
  return encoder.encodeChanges(objects.map(({ slot }) => slot));
}

/** The same frame, built by the library. */
function reference({ groups, despawns, timeMs, before, after }) {
  const objects = groups.flatMap((each) => (each.inSight ? each.objects : []));
  const delta = ({ position, sentPosition }, axis) => position[axis] - sentPosition[axis];
  const movers = objects.filter((each) => AXES.some((axis) => delta(each, axis) !== 0));
  const states = objects.flatMap(({ slot, stateBytes: state }) => (state === UNCHANGED ? [] : [{ slot, state }]));
  const value = { serverTimeMs: BigInt(timeMs), despawns, states, slots: movers.map(({ slot }) => slot) };
  for (const axis of AXES) {
    const column = movers.map((each) => delta(each, axis));
    if (column.some(Boolean)) value[`d${axis}`] = column;
  }
  const ticks = movers.length + states.length + despawns.length > 0 ? [{ case: "tick", value }] : [];
  return create(ServerFrameSchema, { packets: [...before, ...ticks, ...after].map((kind) => ({ kind })) });
}

test("tick after tick, the direct encoder's frames are what protobuf-es would make of the same changes", () => {
  const property = fc.property(fc.array(tick, { minLength: 1, maxLength: 3 }), (ticks) => {
    const encoder = new TickEncoder();
    for (const each of ticks) {
      const { groups, despawns, timeMs, before, after } = each;
      encoder.beginTick();
      const encoded = groups.map(({ objects }) => encodeChanges(encoder, objects.map(flat)));
      const changes = encoded.filter((group, index) => group && groups[index].inSight);
      const fields = despawns.map((id) => encode(TickSchema, { despawns: [id] }));
      const frame = encoder.frame(before.map(packet), timeMs, { changes, fields }, after.map(packet));
      const expected = reference(each);
      expect(frame === undefined).toBe(expected.packets.length === 0);
      const hex = (message) => Buffer.from(toBinary(ServerFrameSchema, message)).toString("hex");
      if (frame) expect(hex(fromBinary(ServerFrameSchema, frame))).toBe(hex(expected));
      // protobuf-es reads past a wrong wire type, and other parsers do not. Several despawns make lists of their own.
      if (frame && despawns.length < 2) expect(Buffer.from(frame).toString("hex")).toBe(hex(expected));
    }
  });
  fc.assert(property, { seed: 6, numRuns: 200 });
});

test("a tick's states take no memory once it is over", () => {
  const encoder = new TickEncoder();
  const origin = { x: 0, y: 0, z: 0, yaw: 0, animation: 0 };
  for (let slot = 0; slot < 500; slot++) {
    encoder.beginTick();
    encodeChanges(encoder, [flat({ slot, position: origin, sentPosition: origin, stateBytes: new Uint8Array(4000) })]);
  }
  expect(encoder.steps.states.length + encoder.scratch.bytes.length).toBeLessThan(20_000);
});

test("groups encoded early in a tick survive the scratch space growing", () => {
  const encoder = new TickEncoder();
  const origin = { x: 0, y: 0, z: 0, yaw: 0, animation: 0 };
  const slots = Array.from({ length: 5000 }, (_, slot) => slot);
  const movers = slots.map((slot) => flat({ slot, position: { ...origin, x: slot + 1 }, sentPosition: origin }));
  const changes = [movers.slice(0, 10), movers.slice(10)].map((group) => encodeChanges(encoder, group));
  const [{ kind }] = fromBinary(ServerFrameSchema, encoder.frame([], 1, { changes, fields: [] }, [])).packets;
  expect(kind.value).toMatchObject({ slots, dx: slots.map((slot) => slot + 1) });
});

test("a table keeps each slot's last pose and state as they grow and shrink, and gives rows from any origin", () => {
  const state = fc.option(fc.uint8Array({ maxLength: 200, size: "max" }), { nil: undefined });
  const entries = fc.array(fc.record({ slot: fc.nat(5), pose, state, hasRow: fc.boolean() }), {
    maxLength: 40,
    size: "max",
  });
  const property = fc.property(entries, pose, (entries, origin) => {
    const table = new ChangeTable();
    for (const { slot, pose, state, hasRow } of entries) {
      table.setPose({ slot, ...pose }, hasRow);
      table.setState(slot, state);
    }
    const last = [...new Map(entries.map((entry) => [entry.slot, entry])).values()];
    const encoder = new TickEncoder();
    const group = encoder.encodeGroup(
      table,
      last.map(({ slot }) => slot),
      origin,
    );
    const frame = encoder.frame([], 1, { changes: group ? [group] : [], fields: [] }, []);
    const tick = frame ? fromBinary(ServerFrameSchema, frame).packets[0].kind.value : create(TickSchema);
    const poseIn = (row) => Object.fromEntries(AXES.map((axis) => [axis, origin[axis] + (tick[`d${axis}`][row] ?? 0)]));
    expect(tick.slots.map((slot, row) => [slot, poseIn(row)])).toEqual(
      last.filter(({ hasRow }) => hasRow).map(({ slot, pose }) => [slot, { ...pose }]),
    );
    expect(tick.states.map(({ slot, state }) => [slot, [...state]])).toEqual(
      last.filter(({ state }) => state).map(({ slot, state }) => [slot, [...state]]),
    );
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
