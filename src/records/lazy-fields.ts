import { decodeValue } from "../persistence/codec.js";
import { isValuePart, type Parts, WHOLE } from "../persistence/storage.js";
import { splitValue } from "../persistence/tracked-value.js";

type Fields = Record<string, unknown>;

const FIELD = { enumerable: true, configurable: true };

/** A stored value whose top-level fields are each decoded when they are first used. */
export class LazyFields {
  readonly value: Fields = {};
  /** By field, the parts that have not been decoded. */
  private readonly unread = new Map<string, string>();

  constructor(private readonly parts: Parts) {
    for (const [name, text] of parts) if (isValuePart(name)) this.add(name, text);
  }

  /** The value's parts, of which only the used ones are encoded again. Undefined if all of it must be. */
  split(encode: (value: unknown) => string): Map<string, string> | undefined {
    const { value, unread } = this;
    const { size } = unread;
    // A field that was deleted or redefined without being read is not worth telling apart.
    if (size === 0 || ![...unread.keys()].every((field) => this.isUntouched(field))) return undefined;
    const used = Object.keys(value).filter((field) => !unread.has(field));
    const parts = splitValue(Object.fromEntries(used.map((field) => [field, value[field]])), encode);
    // A field refers to the whole value, so encoding it has read the rest.
    if (unread.size < size || parts.has(WHOLE)) return undefined;
    for (const name of unread.values()) parts.set(name, this.parts.get(name) as string);
    return parts;
  }

  private isUntouched(field: string): boolean {
    return Object.getOwnPropertyDescriptor(this.value, field)?.get !== undefined;
  }

  private add(name: string, text: string): void {
    const { value: lazy, unread } = this;
    const fields = [JSON.parse(name) as string | string[]].flat();
    const decode = (): Fields => {
      const decoded = decodeValue(text) as Fields;
      for (const field of fields) {
        if (!unread.delete(field) || !this.isUntouched(field)) continue;
        if (Object.hasOwn(decoded, field))
          Reflect.defineProperty(lazy, field, { value: decoded[field], writable: true });
        else Reflect.deleteProperty(lazy, field);
      }
      return decoded;
    };
    for (const field of fields) {
      unread.set(field, name);
      const set = (value: unknown): void => {
        decode();
        Object.defineProperty(lazy, field, { value, writable: true, ...FIELD });
      };
      Object.defineProperty(lazy, field, { get: () => decode()[field], set, ...FIELD });
    }
  }
}
