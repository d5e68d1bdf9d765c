import { Audience } from "./audience.js";
import type { Entity } from "./entity.js";
import type { Cell } from "./grid.js";
import type { Changes } from "./scratch.js";
import { SlotSet } from "./slot-set.js";
import type { TickEncoder } from "./tick-encoder.js";
import type { KnownObjects } from "./viewer.js";

export class RestrictedAudience extends Audience {
  constructor(
    topic: string,
    readonly cell: Cell<Entity>,
    readonly objects: SlotSet,
  ) {
    super(topic);
  }
}

/** Lets the clients who have the same restricted objects share a topic, and the encoding of those objects' changes. */
export class RestrictedAudiences {
  /** By cell and objects. */
  readonly all = new Map<string, RestrictedAudience>();
  private made = 0;
  private readonly changed = new SlotSet();
  private hasChanges = false;
  /** This tick's encodings, by the key of the objects in each. */
  private readonly encoded = new Map<string, Changes | undefined>();
  private readonly scratch = new SlotSet();

  constructor(
    private readonly encoder: TickEncoder,
    /** The restricted objects that have ever changed. The rest split no audience. */
    private readonly active: SlotSet,
  ) {}

  audienceFor(cell: Cell<Entity>, known: KnownObjects): Audience {
    const objects = this.scratch.setToBoth(known.all, this.active).key();
    if (!objects) return cell;
    const key = `${cell.topic} ${objects}`;
    let audience = this.all.get(key);
    if (!audience) {
      const topic = `${cell.topic}/with/${this.made++}`;
      audience = new RestrictedAudience(topic, cell, new SlotSet().setToBoth(known.all, this.active));
      this.all.set(key, audience);
    }
    return audience;
  }

  noteChange({ slot }: Entity): void {
    this.changed.add(slot);
    this.hasChanges = true;
  }

  /** This tick's changes to `objects`, leaving out any that the client is only now being sent. */
  changesTo(objects: SlotSet, spawned: Iterable<Entity> = []): Changes | undefined {
    if (!this.hasChanges) return undefined;
    const changed = this.scratch.setToBoth(objects, this.changed);
    for (const { slot } of spawned) changed.delete(slot);
    const key = changed.key();
    if (!this.encoded.has(key)) this.encoded.set(key, this.encoder.encodeChanges(changed.slots()));
    return this.encoded.get(key);
  }

  forgetTick(): void {
    for (const [key, { members }] of this.all) if (members === 0) this.all.delete(key);
    if (!this.hasChanges) return;
    this.changed.clear();
    this.hasChanges = false;
    this.encoded.clear();
  }
}
