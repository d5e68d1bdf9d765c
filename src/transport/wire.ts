// The pieces of protobuf's wire format that the hand-written encoders and decoders share.

import { type DescField, ScalarType } from "@bufbuild/protobuf";

const LENGTH_DELIMITED = 2;

/** The longest varint for a 32-bit value. */
export const MAX_VARINT_BYTES = 5;

/** From this length on, one call that copies bytes beats a loop. */
const LONG_BYTES = 24;

/** A field's one-byte tag. The field must be numbered under 16, and be an integer, bytes, a message or a packed list. */
export function tagOf(field: DescField): number {
  return (
    (field.number << 3) | (field.fieldKind === "scalar" && field.scalar !== ScalarType.BYTES ? 0 : LENGTH_DELIMITED)
  );
}

export function varintBytes(value: number): number {
  let bytes = 1;
  for (let limit = 0x80; value >= limit; limit *= 0x80) bytes++;
  return bytes;
}

export function writeVarint(into: Uint8Array, start: number, value: number): number {
  let at = start;
  let rest = value;
  // Divide instead of shifting, since a time in milliseconds does not fit 32 bits.
  for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) into[at++] = (rest & 0x7f) | 0x80;
  into[at] = rest;
  return at + 1;
}

export function writeTagged(into: Uint8Array, at: number, tag: number, value: number): number {
  into[at] = tag;
  return writeVarint(into, at + 1, value);
}

export function writeBytes(into: Uint8Array, at: number, bytes: Uint8Array): number {
  const { length } = bytes;
  if (length >= LONG_BYTES) into.set(bytes, at);
  else for (let index = 0; index < length; index++) into[at + index] = bytes[index] as number;
  return at + length;
}

export function writeAll(into: Uint8Array, start: number, pieces: readonly Uint8Array[]): number {
  let at = start;
  for (const piece of pieces) at = writeBytes(into, at, piece);
  return at;
}

export function totalBytes(pieces: readonly Uint8Array[]): number {
  let total = 0;
  for (const piece of pieces) total += piece.length;
  return total;
}

export function zigzag(value: number): number {
  return ((value << 1) ^ (value >> 31)) >>> 0;
}
