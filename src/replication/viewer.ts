import type { Connection } from "../transport/connection.js";
import { Subscription } from "../transport/topics.js";
import type { Audience } from "./audience.js";
import type { Entity } from "./entity.js";
import { type Cell, inSight } from "./grid.js";
import { SlotSet } from "./slot-set.js";

export interface PrivatePacket {
  readonly packet: Uint8Array;
  /** How many of this tick's broadcasts came before it. */
  readonly after: number;
}

/** The objects with a visibility rule that one client has been sent. */
export class KnownObjects {
  readonly all = new SlotSet();
  /** Those that have come into `all`, or gone from it, in this tick. */
  readonly toggled = new Set<Entity>();

  toggle(object: Entity): void {
    if (this.all.has(object.slot)) this.all.delete(object.slot);
    else this.all.add(object.slot);
    if (!this.toggled.delete(object)) this.toggled.add(object);
  }
}

const SENT: readonly Uint8Array[] = [];

/** One connection's view of a room. A resume gets a new one. */
export class Viewer {
  /** Where the client's view was centred at the last tick. Undefined until it has had its baseline. */
  cell: Cell<Entity> | undefined;
  /** This tick's private packets. */
  privatePackets: PrivatePacket[] | undefined;
  known: KnownObjects | undefined;
  audience: Audience | undefined;
  private readonly subscription = new Subscription();
  private isListening = false;

  constructor(
    readonly object: Entity,
    readonly connection: Connection,
    /** The `joined` packet that leads the baseline, until that has been sent. */
    public joinedPacket: readonly Uint8Array[],
    /** The index of the first of this tick's broadcasts that came after it joined. */
    public firstBroadcast: number,
  ) {}

  /** Whether the object was in its view at the last tick. */
  has({ slot, sentCell, restriction }: Entity): boolean {
    if (restriction) return !!this.known?.all.has(slot);
    return !!sentCell && !!this.cell && inSight(sentCell, this.cell);
  }

  /** It takes nothing from the new audience's topic until `listen`. */
  moveTo(audience: Audience | undefined): void {
    this.stopListening();
    audience?.admit(this.audience);
    this.audience?.release();
    this.audience = audience;
  }

  /** Call it when the client has been sent a frame of its own. */
  markSent(): void {
    this.cell = this.object.cell;
    this.joinedPacket = SENT;
    if (this.known?.toggled.size) this.known.toggled.clear();
  }

  listen(): void {
    const audience = this.audience as Audience;
    this.isListening = true;
    audience.subscribers++;
    this.subscription.set(this.connection, audience.topic);
  }

  stopListening(): void {
    if (!this.isListening) return;
    (this.audience as Audience).subscribers--;
    this.isListening = false;
    this.subscription.clear();
  }
}
