import { create, createFileRegistry, fromBinary, ScalarType, toBinary } from "@bufbuild/protobuf";
import { BinaryWriter } from "@bufbuild/protobuf/wire";
import { FileDescriptorProtoSchema, file_google_protobuf_wrappers } from "@bufbuild/protobuf/wkt";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { encodeFast } from "../../src/transport/message-encoder.js";

const [MESSAGE, ENUM, OPTIONAL, REPEATED] = [11, 14, 1, 3];
const int32 = fc.oneof(fc.constant(0), fc.integer());
const uint32 = fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 2 ** 32 - 1 }));
const int64 = fc.oneof(fc.constant(0n), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n));
const uint64 = fc.oneof(fc.constant(0n), fc.bigInt(0n, 2n ** 64n - 1n));
const VALUES = {
  [ScalarType.DOUBLE]: fc.oneof(fc.constantFrom(0, -0, Number.NaN), fc.double()),
  [ScalarType.FLOAT]: fc.oneof(fc.constantFrom(0, -0, Number.NaN), fc.float()),
  [ScalarType.INT64]: int64,
  [ScalarType.UINT64]: uint64,
  [ScalarType.INT32]: int32,
  [ScalarType.FIXED64]: uint64,
  [ScalarType.FIXED32]: uint32,
  [ScalarType.BOOL]: fc.boolean(),
  [ScalarType.STRING]: fc.string({ unit: "binary" }),
  [ScalarType.BYTES]: fc.uint8Array({ maxLength: 200, size: "max" }),
  [ScalarType.UINT32]: uint32,
  [ScalarType.SFIXED32]: int32,
  [ScalarType.SFIXED64]: int64,
  [ScalarType.SINT32]: int32,
  [ScalarType.SINT64]: int64,
  [ENUM]: int32,
};
const TYPES = [...Object.keys(VALUES).map(Number), MESSAGE];

function field(name, number, type, more = {}) {
  const typeName = { [MESSAGE]: ".All", [ENUM]: ".Kind" }[type];
  return { name, jsonName: name, number, type, typeName, label: OPTIONAL, ...more };
}

function load(syntax, messageType) {
  const enumType = [{ name: "Kind", value: [{ name: "NONE", number: 0 }] }];
  const dependency = [file_google_protobuf_wrappers.proto.name];
  const file = create(FileDescriptorProtoSchema, { name: "all.proto", syntax, dependency, enumType, messageType });
  return createFileRegistry(file, () => file_google_protobuf_wrappers);
}

// Every type in every position, declared out of order.
const registry = load("proto3", [
  {
    name: "All",
    oneofDecl: [{ name: "choice" }, ...TYPES.map((type) => ({ name: `_optional${type}` }))],
    field: TYPES.flatMap((type, index) => [
      field(`list${type}`, 100 + type, type, { label: REPEATED }),
      field(`plain${type}`, type, type),
      field(`unpacked${type}`, 3000 + type, type, { label: REPEATED, options: { packed: false } }),
      field(`optional${type}`, 20 + type, type, { proto3Optional: true, oneofIndex: 1 + index }),
      field(`choice${type}`, 40 + type, type, { oneofIndex: 0 }),
    ]),
  },
  {
    name: "Bag",
    nestedType: [
      { name: "ItemsEntry", options: { mapEntry: true }, field: [field("key", 1, 9), field("value", 2, 5)] },
    ],
    field: [field("items", 1, MESSAGE, { label: REPEATED, typeName: ".Bag.ItemsEntry" })],
  },
  { name: "Wrapped", field: [field("count", 1, MESSAGE, { typeName: ".google.protobuf.Int32Value" })] },
  {
    name: "Outer",
    field: [field("bag", 1, MESSAGE, { typeName: ".Bag" }), field("wrapped", 2, MESSAGE, { typeName: ".Wrapped" })],
  },
]);
const All = registry.getMessage("All");
const reference = (schema, init) => toBinary(schema, create(schema, init));

function messages(depth) {
  const values = { ...VALUES, [MESSAGE]: depth > 0 ? messages(depth - 1) : fc.constant({}) };
  const entries = TYPES.flatMap((type) => [
    ...["plain", "optional"].map((kind) => values[type].map((value) => [`${kind}${type}`, value])),
    ...["list", "unpacked"].map((kind) =>
      fc.array(values[type], { maxLength: 3 }).map((list) => [`${kind}${type}`, list]),
    ),
    values[type].map((value) => ["choice", { case: `choice${type}`, value }]),
  ]);
  return fc.array(fc.oneof(...entries), { maxLength: 20, size: "max" }).map(Object.fromEntries);
}

test("any mix of scalars, enums, lists, oneofs and messages gets protobuf-es's bytes, without its help", () => {
  const finish = vi.spyOn(BinaryWriter.prototype, "finish");
  const writers = new Set();
  fc.assert(
    fc.property(messages(2), (init) => {
      const expected = reference(All, init);
      finish.mockClear();
      expect(encodeFast(All, init)).toEqual(expected);
      expect(encodeFast(All, create(All, init))).toEqual(expected);
      for (const writer of finish.mock.contexts) writers.add(writer);
    }),
    { seed: 1, numRuns: 200 },
  );
  // protobuf-es makes a new writer for each message.
  expect(writers.size).toBe(1);
});

test.each([
  ["a map and a wrapper", registry.getMessage("Outer"), { bag: { items: { gold: 3 } }, wrapped: { count: 0 } }],
  ["a proto2 zero", load("proto2", [{ name: "Old", field: [field("n", 1, 5)] }]).getMessage("Old"), { n: 0 }],
  ["unknown fields", All, { plain11: fromBinary(All, Uint8Array.of(0xf8, 0x7f, 1)) }],
  ["bytes as an array", All, { plain5: 1, plain12: [1, 2] }],
  ["64-bit numbers as text", All, { plain3: "0", plain4: "18446744073709551615" }],
  ["nulls", All, { plain5: null, plain11: null, list5: null, choice: { case: undefined } }],
])("a message with %s gets protobuf-es's bytes", (_, schema, init) => {
  expect(encodeFast(schema, init)).toEqual(reference(schema, init));
});

test("a bad value throws an error that names its field, and leaves nothing in the next message", () => {
  expect(() => encodeFast(All, { plain1: 1, plain11: { plain13: -1 } })).toThrow("All.plain13");
  expect(encodeFast(All, { plain5: 1 })).toEqual(reference(All, { plain5: 1 }));
});

test("a getter may encode another message meanwhile", () => {
  const init = {
    plain5: 1,
    get plain12() {
      return encodeFast(All, { plain5: 2 });
    },
  };
  expect(encodeFast(All, init)).toEqual(reference(All, init));
});
