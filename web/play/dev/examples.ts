// JSON to start a message from. It has every field, however deeply nested, with its zero value.

import { create, type DescField, type DescMessage, type JsonValue, ScalarType, toJson } from "@bufbuild/protobuf";
import { scalarZeroValue } from "@bufbuild/protobuf/reflect";

/** Messages that all refer to each other would otherwise give an example too long to read. */
const MAX_DEPTH = 6;

interface Example {
  /** The fields that lead to the `oneof` case that it shows. Empty if it shows none. */
  readonly path: readonly string[];
  readonly json: JsonValue;
}

/** A well-known type has a JSON form of its own, such as a string for a `Timestamp`. */
function zeroOfWellKnown(schema: DescMessage): JsonValue {
  return schema.typeName === "google.protobuf.Value" ? null : toJson(schema, create(schema));
}

function zeroOfScalar(scalar: ScalarType): JsonValue {
  return scalar === ScalarType.BYTES ? "" : (scalarZeroValue(scalar, true) as JsonValue);
}

/** A list or a map of messages is given one entry, to show their fields. */
function examplesOfField(field: DescField, outer: readonly DescMessage[]): Example[] {
  const { message, scalar } = field;
  const inner = message && !outer.includes(message) && outer.length < MAX_DEPTH ? examplesIn(message, outer) : [];
  const each = (wrap: (json: JsonValue) => JsonValue, otherwise: JsonValue): Example[] =>
    inner.length > 0 ? inner.map(({ path, json }) => ({ path, json: wrap(json) })) : [{ path: [], json: otherwise }];
  switch (field.fieldKind) {
    case "list":
      return each((json) => [json], []);
    case "map":
      return each((json) => ({ [String(zeroOfScalar(field.mapKey))]: json }), {});
    case "message":
      return each((json) => json, field.oneof ? {} : null);
    default:
      return [{ path: [], json: scalar ? zeroOfScalar(scalar) : (field.enum?.values[0]?.name ?? 0) }];
  }
}

function examplesIn(schema: DescMessage, outer: readonly DescMessage[]): Example[] {
  if (schema.typeName.startsWith("google.protobuf.")) return [{ path: [], json: zeroOfWellKnown(schema) }];
  const fields = schema.fields.map((field) => ({ field, examples: examplesOfField(field, [...outer, schema]) }));
  const plain = fields.filter(({ field }) => !field.oneof);
  const whole = Object.fromEntries(plain.map(({ field, examples }) => [field.jsonName, examples[0]?.json ?? null]));
  const cases = fields.flatMap(({ field: { oneof, jsonName }, examples }) =>
    examples
      .filter(({ path }) => oneof || path.length > 0)
      .map(({ path, json }) => ({ path: [jsonName, ...path], json: { ...whole, [jsonName]: json } })),
  );
  return cases.length > 0 ? cases : [{ path: [], json: whole }];
}

/** One example for each case of each `oneof` in the message, or else one of the whole message. */
export function examplesOf(schema: DescMessage): [name: string, json: JsonValue][] {
  return examplesIn(schema, []).map(({ path, json }) => [path.join(".") || schema.name, json]);
}
