// Writes an index's values as ASCII that sorts as they do, so that every database gives the same order. Databases hold
// this text, so every later version must write the same.

import { checkLimit } from "../game/checks.js";

/** Lower, and higher, than any character that starts an item. */
const END_OF_LIST = " ";
export const AFTER_ALL = "~";

/** Texts sort by UTF-16 code unit, as `<` does. The two escapes sort below and above all that is written as it is. */
function escapeText(text: string): string {
  if (!/[^#-}]/.test(text)) return text;
  return text.replace(/[^#-}]/g, (character) => {
    const code = character.charCodeAt(0);
    return (code < 0x23 ? '"' : "~") + code.toString(16).padStart(4, "0");
  });
}

/** A double's bits sort as it does, once a negative one's are all flipped, and another's sign bit is. */
function numberText(value: number): string {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeDoubleBE(value + 0);
  return Buffer.from(bytes.map((byte, at) => byte ^ (value < 0 ? 0xff : at === 0 ? 0x80 : 0))).toString("hex");
}

function itemText(item: unknown): string {
  if (typeof item === "string") return `t${escapeText(item)}!`;
  if (typeof item === "number" && !Number.isNaN(item)) return `n${numberText(item)}`;
  throw new TypeError(`An index's value is a number, a text or a list of them, and cannot have ${String(item)}`);
}

/** What the text of `value`, and of every list that starts with it, starts with. */
export function prefixOf(value: unknown): string {
  return Array.isArray(value) ? value.map(itemText).join("") : itemText(value);
}

/** Reads back the number that a text starts with. */
export function firstNumberOf(text: string): number {
  const bytes = Buffer.from(text.slice(1, 17), "hex");
  const isNegative = (bytes[0] as number) < 0x80;
  return Buffer.from(bytes.map((byte, at) => byte ^ (isNegative ? 0xff : at === 0 ? 0x80 : 0))).readDoubleBE();
}

/** Reads back the text that a text starts with, if that needed no escapes. */
export function firstTextOf(text: string): string {
  return text.slice(1, text.indexOf("!"));
}

/** A record's text in the order of keys. */
export function keyText(key: string): string {
  return prefixOf(key) + END_OF_LIST;
}

/** Joins `prefixOf` a value to the record's key. The key comes last, so records with the same value have a fixed order. */
export function sortText(prefix: string, key: string): string {
  checkLimit("indexValueBytes", prefix.length);
  return prefix + END_OF_LIST + escapeText(key);
}
