// Sees writes to loaded data. Objects and arrays are handed to the game as proxies, made when they are first read. A Map
// or a Set stays real, with methods of its own, since deep equality does not take a proxy for one.

import type { Journal } from "./journal.js";
import { isObject, isTracked, Marks, type Part, TARGET, targetOf } from "./marks.js";
import { contentsOf } from "./shallow-copy.js";

type Fields = Record<PropertyKey, unknown>;

/** Objects that a game holds with no proxy: those that it made and assigned in, and Dates and bytes that it has read. */
const untracked = new WeakSet<object>();

export function isUntracked(object: object): boolean {
  return untracked.has(object);
}

export class Tracker implements ProxyHandler<object> {
  constructor(
    private readonly journal: Journal,
    /** Only for the top-level object, whose fields belong to different parts. */
    private readonly root?: { readonly children: Tracker; partAt(key: PropertyKey): Part },
  ) {}

  /** Returns the handle for a loaded object that has its marks. */
  track(object: object): object {
    const isCollection = object instanceof Map || object instanceof Set;
    const handle = isCollection ? object : new Proxy(object, this);
    Marks.setHandle(object, handle);
    if (isCollection) this.trackCollection(object);
    return handle;
  }

  get(target: object, key: PropertyKey, receiver: unknown): unknown {
    if (key === TARGET) return receiver === Marks.handleOf(target) ? target : undefined;
    const value = (target as Fields)[key];
    if (!isObject(value)) return value;
    return Marks.handleOf(value) ?? (Object.hasOwn(target, key) ? this.handOut(value, target, key) : value);
  }

  getOwnPropertyDescriptor(target: object, key: PropertyKey): PropertyDescriptor | undefined {
    const descriptor = Reflect.getOwnPropertyDescriptor(target, key);
    if (isObject(descriptor?.value)) descriptor.value = this.handOut(descriptor.value, target, key);
    return descriptor;
  }

  set(target: object, key: PropertyKey, given: unknown, receiver: unknown): boolean {
    if (receiver !== Marks.handleOf(target)) return Reflect.set(target, key, given, receiver);
    const value = isObject(given) ? targetOf(given) : given;
    const [old, hadKey] = [(target as Fields)[key], Object.hasOwn(target, key)];
    if (hadKey && Object.is(old, value)) return true;
    this.write(target, key, given, old);
    if (key === "length") this.journal.backUpOne(target);
    else if (hadKey) this.journal.onUndo(() => Reflect.set(target, key, old));
    else if (Array.isArray(target)) this.journal.onUndo(undoAppend(target, key));
    else this.journal.onUndo(() => Reflect.deleteProperty(target, key));
    return Reflect.set(target, key, value);
  }

  deleteProperty(target: object, key: PropertyKey): boolean {
    if (!Object.hasOwn(target, key)) return true;
    this.write(target, key, undefined, (target as Fields)[key]);
    this.journal.backUpOne(target);
    return Reflect.deleteProperty(target, key);
  }

  defineProperty(target: object, key: PropertyKey, descriptor: PropertyDescriptor): boolean {
    this.write(target, key, descriptor.value);
    this.journal.backUpOne(target);
    return Reflect.defineProperty(target, key, descriptor);
  }

  /** A proxy must return exactly what a frozen object holds, so from now on the object holds handles. */
  preventExtensions(target: object): boolean {
    for (const key of Object.keys(target)) Reflect.set(target, key, this.get(target, key, undefined));
    return Reflect.preventExtensions(target);
  }

  private partsAt(target: object, key: PropertyKey): readonly Part[] {
    const parts = Marks.partsOf(target) ?? [];
    return this.root ? [...parts, this.root.partAt(key)] : parts;
  }

  private write(target: object, key: PropertyKey, added?: unknown, removed?: unknown): void {
    if (isObject(added) && !isTracked(added)) untracked.add(added);
    for (const part of Marks.partsOf(target) ?? []) part.write(added, removed);
    this.root?.partAt(key).write(added, removed);
  }

  private handOut(value: unknown, parent: object, key: PropertyKey): unknown {
    if (!isObject(value)) return value;
    if (!untracked.has(value)) {
      const handle = Marks.handleOf(targetOf(value));
      if (handle) return handle;
      const parts = Marks.partsOf(value) ?? this.partsAt(parent, key);
      Marks.setParts(value, parts);
      if (isContainer(value)) return (this.root?.children ?? this).track(value);
      untracked.add(value);
      for (const part of parts) part.watch(value);
    }
    this.journal.backUp(value);
    return value;
  }

  private trackCollection(collection: Map<unknown, unknown> | Set<unknown>): void {
    const { set, add, delete: remove, clear } = Object.getPrototypeOf(collection);
    const contents = contentsOf(collection).map((item) => this.handOut(item, collection, ""));
    clear.call(collection);
    if (add) for (const member of contents) add.call(collection, member);
    else for (let at = 0; at < contents.length; at += 2) set.call(collection, contents[at], contents[at + 1]);

    const insert = (key: unknown, value?: unknown): object => {
      const [old, hadKey] = [(collection as Map<unknown, unknown>).get?.(key), collection.has(key)];
      if (hadKey && (add || Object.is(old, value))) return collection;
      this.write(collection, "", key);
      this.write(collection, "", value, old);
      this.journal.onUndo(() => (hadKey ? set.call(collection, key, old) : remove.call(collection, key)));
      return (set ?? add).call(collection, key, value);
    };
    const removing =
      (method: (key: unknown) => unknown) =>
      (key: unknown): unknown => {
        this.write(collection, "");
        this.journal.backUpOne(collection);
        return method.call(collection, key);
      };
    const methods = { [add ? "add" : "set"]: insert, delete: removing(remove), clear: removing(clear) };
    for (const [name, value] of Object.entries(methods)) Object.defineProperty(collection, name, { value });
  }
}

/** False for a Date, a RegExp and bytes, which do not work through a proxy. */
export function isContainer(value: object): boolean {
  const isPlain = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isPlain || value instanceof Map || value instanceof Set;
}

function undoAppend(array: unknown[], key: PropertyKey): () => void {
  const { length } = array;
  return (): void => void (Reflect.deleteProperty(array, key) && Reflect.set(array, "length", length));
}
