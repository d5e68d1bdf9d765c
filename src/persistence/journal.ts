import { isObject, isTracked } from "./marks.js";
import type { SaveUnit } from "./save-group.js";
import { ShallowCopy } from "./shallow-copy.js";
import { asyncWitness, type Witness } from "./witness.js";

type Action = () => void;

/** `origin` is what the hook's changes are saved with. */
type Deferred = (origin: SaveUnit | undefined) => void;

/** Whatever has data that a hook can be handed. */
export interface DataOwner<Data = unknown> {
  readonly data: Data;
  /** Undefined if nothing is saved on this server. */
  readonly saveUnit: SaveUnit | undefined;
  /** The objects in `data` whose writes no tracker sees. */
  readonly untracked: readonly object[];
}

export interface Grouper {
  groupTogether(a: SaveUnit, b: SaveUnit): void;
  /** The room whose code is running, if any. */
  currentRoom(): SaveUnit | undefined;
}

/** Makes a hook all or nothing, so that a trade which throws halfway cannot make or lose an item. */
export class Journal {
  private recording = false;
  private owners = new Set<DataOwner>();
  private copied = new Map<object, ShallowCopy>();
  private hasChanged = false;
  private ownWitness: Witness | undefined;
  private undos: Action[] = [];
  private deferred: Deferred[] = [];

  constructor(private readonly grouper?: Grouper) {}

  /**
   * If `hook` throws, what it recorded here is undone, and the throw goes on. If not, the documents that it touched
   * are next saved together, wherever they are, and with the `room` that it ran in.
   */
  run<T>(hook: () => T, room?: SaveUnit): T {
    this.recording = true;
    let succeeded = false;
    try {
      const result = hook();
      succeeded = true;
      return result;
    } finally {
      this.finish(succeeded, room);
    }
  }

  /** The request whose code is running, if any. */
  get witness(): Witness | undefined {
    // A tick or a timer inherits the asynchronous context of whatever woke it, which says nothing of its hooks.
    const isAsync = !this.recording && !this.grouper?.currentRoom();
    const inherited = isAsync ? asyncWitness.getStore() : undefined;
    return this.ownWitness ?? (inherited?.isRunning ? inherited : undefined);
  }

  /** `witness` hears of what `code` changes, now or after an `await`. */
  attributeTo<T>(witness: Witness | undefined, code: () => T): T {
    if (!witness) return code();
    const outer = this.ownWitness;
    this.ownWitness = witness;
    try {
      return asyncWitness.run(witness, code);
    } finally {
      this.ownWitness = outer;
    }
  }

  /** The running code is changing something that lasts. Outside a hook, `unit` says what that is saved with. */
  noteChange(unit?: SaveUnit): void {
    if (this.recording) this.hasChanged = true;
    else this.witness?.changed(unit);
  }

  /** Whether the running hook has been handed anyone's data. */
  get hasReadData(): boolean {
    return this.owners.size > 0;
  }

  /** Returns the owner's data, for game code that may be about to change it. */
  read<Data>(owner: DataOwner<Data>): Data {
    if (!this.recording) this.groupTogether(this.grouper?.currentRoom(), owner);
    else if (!this.owners.has(owner)) {
      this.owners.add(owner);
      for (const object of owner.untracked) this.backUp(object);
    }
    return owner.data;
  }

  /** Copies an untracked object, and the untracked objects that it holds. */
  backUp(first: object): void {
    // Outside a hook nothing is compared, so a request that has the object may have changed it.
    if (!this.recording) return void this.noteChange();
    const waiting = [first];
    for (let object = waiting.pop(); object; object = waiting.pop()) {
      for (const child of this.backUpOne(object)?.contents ?? []) {
        if (isObject(child) && !isTracked(child)) waiting.push(child);
      }
    }
  }

  /** Copies one object's own contents, unless this hook has already. */
  backUpOne(object: object): ShallowCopy | undefined {
    if (!this.recording || this.copied.has(object)) return undefined;
    const copy = new ShallowCopy(object);
    this.copied.set(object, copy);
    this.undos.push(() => copy.restore());
    return copy;
  }

  onUndo(undo: Action): void {
    if (this.recording) this.undos.push(undo);
  }

  /** For what cannot be undone: it is done when the hook has succeeded, or at once outside such a hook. */
  defer(action: Deferred): void {
    if (this.recording) this.deferred.push(action);
    else action(undefined);
  }

  private groupTogether(origin: SaveUnit | undefined, { saveUnit }: DataOwner): SaveUnit | undefined {
    if (origin && saveUnit) this.grouper?.groupTogether(origin, saveUnit);
    return origin ?? saveUnit;
  }

  private finish(succeeded: boolean, room: SaveUnit | undefined): void {
    const { undos, deferred, owners, copied } = this;
    const witness = succeeded ? this.ownWitness : undefined;
    const isChange = witness && (this.hasChanged || [...copied.values()].some((copy) => copy.isChanged));
    this.recording = this.hasChanged = false;
    let origin = room;
    if (succeeded) for (const owner of owners) origin = this.groupTogether(origin, owner);
    if (isChange) witness.changed(origin);
    // Clearing a long-lived collection would leave garbage in V8's old generation.
    if (owners.size > 0) this.owners = new Set();
    if (copied.size > 0) this.copied = new Map();
    if (undos.length + deferred.length === 0) return;
    this.undos = [];
    this.deferred = [];
    if (succeeded) for (const action of deferred) action(origin);
    else for (const undo of undos.reverse()) undo();
  }
}
