// A game's values as text, in superjson's format: `{"json": ..., "meta": ...}`, where `json` is the value as plain JSON
// and `meta` says which parts had other types. Databases hold this text, so every later version must read it.

import { SuperJSON, type SuperJSONResult } from "superjson";
import { type Rate, TokenBucket } from "../jobs/token-bucket.js";
import type { Environment } from "../runtime/environment.js";
import { fromTree, isJsonScalar, type LeftOut, PlainJson, toTree } from "./value-tree.js";

export type { LeftOut };

/** Limits log lines about values that cannot be stored. */
const LEFT_OUT_LINES: Rate = { perSecond: 0.1, burst: 10 };

/** A Buffer is also a Uint8Array, so it comes first. */
const VIEWS = {
  Buffer: (bytes: ArrayBuffer): Buffer => Buffer.from(bytes),
  ...Object.fromEntries(
    [
      ...[Uint8Array, Uint8ClampedArray, Uint16Array, Uint32Array, Int8Array, Int16Array, Int32Array],
      ...[Float32Array, Float64Array, BigInt64Array, BigUint64Array, DataView],
    ].map((View) => [View.name, (bytes: ArrayBuffer): object => Reflect.construct(View, [bytes])]),
  ),
  ArrayBuffer: (bytes: ArrayBuffer): ArrayBuffer => bytes,
};

function toBase64(bytes: ArrayBuffer | ArrayBufferView): string {
  const view = ArrayBuffer.isView(bytes) ? bytes : new DataView(bytes);
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString("base64");
}

/** superjson would write bytes as a list of numbers, and has no form for a Buffer or an invalid Date. */
function createFormat(): SuperJSON {
  const format = new SuperJSON();
  for (const [name, create] of Object.entries(VIEWS)) {
    const type = Reflect.get(globalThis, name);
    format.registerCustom<object, string>(
      {
        isApplicable: (value): value is object => value instanceof type,
        serialize: (value) => toBase64(value as ArrayBufferView),
        deserialize: (text) => create(Uint8Array.from(Buffer.from(text, "base64")).buffer),
      },
      name,
    );
  }
  format.registerCustom<Date, null>(
    {
      isApplicable: (value): value is Date => value instanceof Date && Number.isNaN(value.getTime()),
      serialize: () => null,
      deserialize: () => new Date(Number.NaN),
    },
    "InvalidDate",
  );
  return format;
}

const FORMAT = createFormat();

/** Whether parsed JSON is in this format, and not plain. */
export function isEncoded(parsed: unknown): parsed is SuperJSONResult {
  const { json, meta } = Object(parsed);
  return json !== undefined && meta?.v === 1 && Object.keys(parsed as object).length === 2;
}

function write(tree: unknown): string {
  if (tree instanceof PlainJson) return `{"json":${JSON.stringify(tree.value)},"meta":{"v":1}}`;
  const { json, meta } = FORMAT.serialize(tree as never);
  return JSON.stringify({ json, meta: { values: meta?.values, v: 1 } });
}

/** `value` as text that `decodeValue` reads back. What cannot be stored, such as a function, is left out. */
export function encodeValue(value: unknown, leftOut: LeftOut): string {
  return write(toTree(value, leftOut));
}

/** Like `encodeValue`, but a value that JSON can hold is written as plain JSON, which is shorter and faster. */
export function encodeCompact(value: unknown, leftOut: LeftOut): string {
  const tree = toTree(value, leftOut);
  if (!(tree instanceof PlainJson || isJsonScalar(tree))) return write(tree);
  const text = JSON.stringify(tree);
  return text.includes('"meta":') && isEncoded(JSON.parse(text)) ? write(tree) : text;
}

/** Like `encodeCompact`, but it throws for a value that would not come back as it is. */
export function encodeExactly(value: unknown): string {
  let problem: string | undefined;
  const text = encodeCompact(value, (path, why) => {
    problem ??= `${path || "The value"} cannot be stored: ${why}`;
  });
  if (problem) throw new TypeError(problem);
  return text;
}

/** A deep copy of anything that can be stored. `structuredClone` cannot copy loaded data, which is behind proxies. */
export function copyValue<T>(value: T): T {
  return decodeValue(encodeExactly(value)) as T;
}

/** A value as JSON can show it to a person. A `Map` becomes a list of pairs, and a `bigint` text. */
export function asJson(value: unknown): unknown {
  return JSON.parse(encodeValue(value, () => undefined)).json;
}

/** Returns what game code threw, with the cure added if it came from `structuredClone`. */
export function withCopyHint(error: unknown): unknown {
  if (Object(error).name !== "DataCloneError") return error;
  const cure = 'To copy saved data, use copyValue from "zoneline" in place of structuredClone.';
  return new TypeError(`${(error as Error).message} ${cure}`, { cause: error });
}

/** Reads what `encodeValue` wrote, or plain JSON. */
export function decodeValue(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  if (!isEncoded(parsed)) return parsed;
  const tree =
    Object.keys(parsed.meta as object).length > 1 ? FORMAT.deserialize(parsed, { inPlace: true }) : parsed.json;
  return text.includes('"~') ? fromTree(tree) : tree;
}

/** Logs what is left out, at a bounded rate, since the same value is met again at every save. */
export function leftOutLogger({
  log,
  timer,
}: Pick<Environment, "log" | "timer">): (path: string, why: string, owner?: object) => void {
  const lines = new TokenBucket(LEFT_OUT_LINES, timer.now());
  return (path, why, owner): void => {
    if (lines.take(timer.now())) log.error({ ...owner, path, why }, "a value cannot be stored, and is left out");
  };
}
