import { decodeValue } from "./codec.js";
import { Journal } from "./journal.js";
import { isObject, isTracked, Marks, type Part, targetOf } from "./marks.js";
import { contentsOf, ShallowCopy } from "./shallow-copy.js";
import { isValuePart, type Parts, WHOLE } from "./storage.js";
import { isContainer, isUntracked, Tracker } from "./tracker.js";

type Fields = Record<string, unknown>;

/** Each part's new text, by name. Undefined means that the part is gone. */
export type PartChanges = Map<string, string | undefined>;

export interface TrackingPlan {
  readonly journal: Journal;
  readonly encode: (value: unknown) => string;
  /** Called before each write that is seen. */
  readonly onWrite?: () => void;
}

/** The value that these parts hold. */
export function joinParts(parts: Parts, decode: (text: string, name: string) => unknown = decodeValue): unknown {
  const whole = parts.get(WHOLE);
  if (whole !== undefined) return decode(whole, WHOLE);
  const values: Fields[] = [];
  for (const name of parts.keys())
    if (isValuePart(name)) values.push(decode(parts.get(name) as string, name) as Fields);
  return values.length === 1 ? values[0] : Object.fromEntries(values.flatMap(Object.entries));
}

/** A game's own value, as parts. */
export function splitValue(own: unknown, encode: TrackingPlan["encode"]): Map<string, string> {
  // With no object among them, no two fields can share one.
  if (hasOnlyFields(own) && !Object.values(own).some(isObject)) {
    const parts = new Map<string, string>();
    for (const field of Object.keys(own)) parts.set(JSON.stringify(field), encode({ [field]: own[field] }));
    return parts;
  }
  const value = new TrackedValue({ own }, { journal: NOT_RECORDING, encode });
  try {
    return new Map([...(value.takeChanges() ?? [])].filter((part): part is [string, string] => part[1] !== undefined));
  } finally {
    value.close();
  }
}

/** The changes that turn `parts` into `next`. */
export function differences(parts: Parts, next: Parts): PartChanges {
  const changes: PartChanges = new Map();
  for (const name of parts.keys()) if (!next.has(name)) changes.set(name, undefined);
  for (const name of next.keys()) if (parts.get(name) !== next.get(name)) changes.set(name, next.get(name));
  return changes;
}

/** For a value that needs no undo. */
export const NOT_RECORDING = new Journal();

const NO_PARTS: readonly Part[] = [];

function hasOnlyFields(value: unknown): value is Fields {
  const isPlain = isObject(value) && Object.getPrototypeOf(value) === Object.prototype;
  return isPlain && Object.getOwnPropertySymbols(value).length === 0;
}

function pick(value: Fields, fields: readonly string[]): Fields {
  const first = fields[0] as string;
  return fields.length === 1
    ? { [first]: value[first] }
    : Object.fromEntries(fields.map((field) => [field, value[field]]));
}

class ValuePart implements Part {
  /** Shared by the objects that no other part holds. */
  readonly alone: readonly Part[] = [this];
  /** Whether it is in its owner's list of changed parts. */
  isChanged = false;
  /** Whether it has been encoded, and was then one field that held no object. */
  wasScalar = false;

  constructor(
    /** Cleared when the part is replaced, since objects that have moved elsewhere may still point here. */
    public owner: TrackedValue | undefined,
    /** Undefined for the whole value. */
    readonly fields: readonly string[] | undefined,
    readonly name = fields ? JSON.stringify(fields.length === 1 ? fields[0] : fields) : WHOLE,
  ) {}

  get isCurrent(): boolean {
    return this.owner !== undefined;
  }

  write(added?: unknown, removed?: unknown): void {
    this.owner?.write(this, added, removed);
  }

  watch(object: object): void {
    this.owner?.watch(this, object);
  }
}

/**
 * A game's value, which knows which of its parts have changed. Each top-level field is a part, but fields that share an
 * object are one part, so that they still share it after a load.
 */
export class TrackedValue {
  /** What the game is given. */
  readonly value: unknown;
  /** Counts the objects that have been compared or encoded, so that a caller can spread that work over time. */
  work = 0;
  private readonly root: unknown;
  private readonly partByField = new Map<string, ValuePart>();
  private whole: ValuePart | undefined;
  private changed: ValuePart[] = [];
  /** The objects whose writes no proxy sees, as they were last encoded. */
  private readonly watched = new Map<object, { readonly part: ValuePart; readonly copy: ShallowCopy }>();
  /** Such objects that have been assigned in since. */
  private readonly assigned = new Set<object>();

  /** `from` is a loaded value's parts, or a game's own value, which is only there to be split into parts. */
  constructor(
    from: Parts | { readonly own: unknown },
    private readonly plan: TrackingPlan,
  ) {
    if ("own" in from) {
      this.value = this.root = from.own;
      this.markChanged(this.addPart(undefined));
      return;
    }
    const root = joinParts(from, (text, name) => this.loadPart(name, text));
    this.value = this.root = root;
    if (!isObject(root)) return;
    Marks.setParts(root, hasOnlyFields(root) ? NO_PARTS : (this.whole as ValuePart).alone);
    const children = new Tracker(plan.journal);
    const partAt = (key: PropertyKey): Part =>
      this.whole ?? this.partByField.get(String(key)) ?? this.addPart([String(key)]);
    if (hasOnlyFields(root)) this.value = new Tracker(plan.journal, { children, partAt }).track(root);
    else if (isContainer(root)) this.value = children.track(root);
    else this.whole?.watch(root);
  }

  /** The objects that must be copied before a hook, in case it throws. */
  get untracked(): object[] {
    return this.watched.size + this.assigned.size > 0 ? [...this.watched.keys(), ...this.assigned] : [];
  }

  write(part: ValuePart, added: unknown, removed: unknown): void {
    this.plan.onWrite?.();
    this.markChanged(part);
    if (isObject(removed)) this.assigned.delete(removed);
    if (isObject(added) && !isTracked(added)) this.assigned.add(added);
  }

  watch(part: ValuePart, object: object): ShallowCopy {
    const copy = new ShallowCopy(object);
    this.watched.set(object, { part, copy });
    return copy;
  }

  /** Encodes the parts that may have changed since the last call. Undefined if none has. */
  takeChanges(): PartChanges | undefined {
    const { root, watched } = this;
    this.work += watched.size;
    if (watched.size > 0)
      for (const { part, copy } of watched.values()) if (!part.isChanged && copy.isChanged) this.markChanged(part);
    const { changed } = this;
    if (changed.length === 0) return undefined;
    this.changed = [];
    for (const part of changed) part.isChanged = false;
    const changes: PartChanges = new Map();
    // A part that has no objects, before or after, cannot have come to share one.
    const staysApart = hasOnlyFields(root) && changed.every((part) => part.wasScalar && this.isScalar(part));
    for (const part of staysApart ? changed : this.replaceParts(changed, changes)) {
      part.wasScalar = this.isScalar(part);
      changes.set(part.name, this.plan.encode(part.fields ? pick(root as Fields, part.fields) : root));
    }
    if (this.assigned.size > 0) this.assigned.clear();
    return changes;
  }

  /**
   * Replaces the fields that hold a game's own objects with copies, which can be tracked. It is only for a value that
   * the game keeps no references into. False if the whole value must be loaded again instead.
   */
  reloadWatched(parts: Parts): boolean {
    const stale = new Set([...this.watched.values()].map(({ part }) => part));
    if (this.whole) return stale.size === 0;
    for (const part of stale) {
      this.retire(part);
      const fields = this.loadPart(part.name, parts.get(part.name) as string);
      Object.defineProperties(this.root, Object.getOwnPropertyDescriptors(fields));
    }
    return true;
  }

  /** Objects that have moved to other documents no longer keep this one in memory. */
  close(): void {
    for (const part of this.parts) this.retire(part);
  }

  private get parts(): Set<ValuePart> {
    return new Set(this.whole ? [this.whole] : this.partByField.values());
  }

  private markChanged(part: ValuePart): void {
    if (!part.isChanged) this.changed.push(part);
    part.isChanged = true;
  }

  private isScalar({ fields }: ValuePart): boolean {
    const [field, root] = [fields?.[0] as string, this.root as Fields];
    return fields?.length === 1 && Object.hasOwn(root, field) && !isObject(root[field]);
  }

  private loadPart(name: string, text: string): unknown {
    const value = decodeValue(text);
    const part = this.addPart(name === WHOLE ? undefined : Object.keys(value as Fields), name);
    // What lies deeper gets the parts of the object that holds it, when it is first reached.
    for (const child of isObject(value) ? contentsOf(value) : [])
      if (isObject(child)) Marks.setParts(child, part.alone);
    return value;
  }

  private addPart(fields: readonly string[] | undefined, name?: string): ValuePart {
    const part = new ValuePart(this, fields, name);
    if (!fields) this.whole = part;
    for (const field of fields ?? []) this.partByField.set(field, part);
    return part;
  }

  private retire(part: ValuePart): void {
    part.owner = undefined;
    if (part === this.whole) this.whole = undefined;
    for (const field of part.fields ?? []) this.partByField.delete(field);
    for (const [object, watch] of this.watched) if (watch.part === part) this.watched.delete(object);
  }

  /** Returns new parts for the fields of the changed ones, and notes in `changes` that the old ones are gone. */
  private replaceParts(changed: readonly ValuePart[], changes: PartChanges): ValuePart[] {
    const { root } = this;
    const fresh = new Set<ValuePart>();
    const retire = (part: ValuePart): readonly string[] => {
      if (!fresh.delete(part)) changes.set(part.name, undefined);
      this.retire(part);
      return part.fields ?? (hasOnlyFields(root) ? Object.keys(root) : []);
    };
    let isWhole = !hasOnlyFields(root);
    const waiting = changed.flatMap(retire).map((field) => [field]);
    for (const fields of waiting) {
      const present = fields.filter((field) => !isWhole && Object.hasOwn(root as Fields, field));
      if (present.length === 0) continue;
      const part = this.addPart(present);
      fresh.add(part);
      const others = new Set<ValuePart | "root">();
      for (const field of present) this.claim((root as Fields)[field], part, this.isOwn, others);
      isWhole = others.has("root");
      if (isWhole || others.size === 0) continue;
      // An older part may no longer hold the object, so its fields are tried alone. If they do hold it, they meet this part.
      const [newer, older] = [[] as ValuePart[], [] as ValuePart[]];
      for (const other of others as Set<ValuePart>) (fresh.has(other) ? newer : older).push(other);
      waiting.push(...older.flatMap(retire).map((field) => [field]), [...newer, part].flatMap(retire));
    }
    if (!isWhole) return [...fresh];
    this.parts.forEach(retire);
    const whole = this.addPart(undefined);
    this.claim(root, whole, this.isOwn, new Set());
    return [whole];
  }

  private get isOwn(): boolean {
    return isObject(this.value) && !isTracked(this.value);
  }

  /** Makes `part` hear of changes to all that `value` holds, and adds to `others` the parts that hold some of it too. */
  private claim(value: unknown, part: ValuePart, isInUntracked: boolean, others: Set<ValuePart | "root">): void {
    // Each value is followed by the other documents' parts that hold its parent, or undefined if that is untracked.
    const waiting = [value, isInUntracked ? undefined : NO_PARTS];
    while (waiting.length > 0) {
      const inherited = waiting.pop() as readonly Part[] | undefined;
      const item = waiting.pop();
      if (!isObject(item)) continue;
      const object = targetOf(item);
      const isWatched = inherited ? isUntracked(object) : !isTracked(object);
      const parts = isWatched ? undefined : (Marks.partsOf(object) ?? inherited);
      const holder = isWatched
        ? this.watched.get(object)?.part
        : (parts as ValuePart[] | undefined)?.find(({ owner }) => owner === this);
      const other = part.fields && object === this.root ? "root" : holder;
      if (other) {
        if (other !== part) others.add(other);
        continue;
      }
      this.work++;
      const elsewhere = parts?.filter(({ isCurrent }) => isCurrent);
      if (!isWatched) Marks.setParts(object, elsewhere?.length ? [...elsewhere, part] : part.alone);
      const contents = isWatched ? this.watch(part, object).contents : contentsOf(object);
      for (const child of contents) if (isObject(child)) waiting.push(child, elsewhere);
    }
  }
}
