import { create, type DescMessage, type Message, type MessageInitShape } from "@bufbuild/protobuf";
import { checkLimit } from "../game/checks.js";
import { frozenCopy } from "../game/frozen-copy.js";
import type { Game, GameObject, Level, Npc, Player, Pose, Position, WalkOptions } from "../game/game.js";
import { ORIGIN, toPose } from "../game/pose.js";
import type { Journal } from "../persistence/journal.js";
import { Entity } from "../replication/entity.js";
import type { Replicator } from "../replication/replicator.js";
import type { Scene } from "../replication/scene.js";
import { encodeFast } from "../transport/message-encoder.js";
import type { LevelBounds } from "./level-bounds.js";
import type { Push, Pushes } from "./pushes.js";
import type { RoomLoop } from "./room-loop.js";
import type { RoomTerrain } from "./room-terrain.js";
import type { Walk, Walks } from "./walks.js";
import type { Watches } from "./watches.js";

/** The parts of a room that its objects use. */
export interface ObjectContext {
  readonly game: Game;
  readonly level: Level;
  readonly scene: Scene;
  readonly loop: RoomLoop;
  readonly replicator: Replicator;
  readonly bounds: LevelBounds;
  readonly strict: boolean;
  readonly terrain: RoomTerrain;
  readonly walks: Walks;
  readonly pushes: Pushes;
  readonly watches: Watches;
  readonly journal: Journal;
}

/**
 * An entity as a game sees it. A change that the game can read back is made at once, and undone if its hook throws.
 * Any other change waits until the hook has succeeded.
 */
export class RoomObject<Context extends ObjectContext = ObjectContext> extends Entity implements GameObject {
  state: Message | undefined;
  walk: Walk | undefined;
  pushed: Push | undefined;

  constructor(
    protected readonly context: Context,
    id: bigint,
    type: number,
    name: string,
  ) {
    super(id, type, name);
  }

  get present(): boolean {
    return this.cell !== undefined;
  }

  get walking(): boolean {
    return this.walk !== undefined;
  }

  get isPinned(): boolean {
    return this.pushed !== undefined;
  }

  setState(init: MessageInitShape<DescMessage>): void {
    const schema = this.context.game.state;
    if (!schema) throw new TypeError("A game whose objects have state needs a `state` schema");
    const state = create(schema, init);
    const bytes = encodeFast(schema, state);
    checkLimit("objectStateBytes", bytes.length);
    const { state: before, stateBytes: bytesBefore } = this;
    this.context.journal.onUndo(() => this.putState(before, bytesBefore));
    this.putState(this.context.strict ? frozenCopy(state) : state, bytes);
  }

  setVisibility(rule: ((viewer: Player) => boolean) | undefined): void {
    if (rule !== undefined && typeof rule !== "function")
      throw new TypeError("setVisibility takes a function, or undefined");
    if (!this.present) return;
    const { loop, replicator, journal } = this.context;
    // A rule that throws fails the room, and shows nothing meanwhile.
    const guarded = rule && ((viewer: Entity): boolean => loop.guard(() => rule(viewer as unknown as Player)) === true);
    journal.defer(() => replicator.setVisibility(this, guarded));
    loop.wake();
  }

  refreshVisibility(): void {
    this.context.replicator.refreshVisibility(this);
    this.context.loop.wake();
  }

  /** Puts it in the room. */
  enter(position: Position): void {
    const { scene, level, terrain, watches } = this.context;
    scene.add(this, toPose(terrain.grounded(position), ORIGIN, level.bounds));
    watches.jumped(this, undefined, this.position);
  }

  push(position: Position, durationMs: number): void {
    if (!this.present) return;
    this.context.pushes.start(this, position, durationMs);
    this.stop();
  }

  stop(): void {
    this.context.walks.stop(this);
  }

  /** Takes it out of the room. */
  remove(): void {
    const { scene, pushes, watches, journal } = this.context;
    this.stop();
    pushes.stop(this);
    scene.remove(this);
    journal.onUndo(() => scene.restore(this));
    watches.jumped(this, this.position, undefined);
  }

  /** Ends any walk or push. Returns where it was. */
  protected placeAt(position: Position): Pose {
    const { scene, level, terrain, pushes, journal } = this.context;
    const before = this.position;
    scene.move(this, toPose(terrain.grounded(position, before), this, level.bounds));
    journal.onUndo(() => scene.move(this, before));
    this.stop();
    pushes.stop(this);
    return before;
  }

  private putState(state: Message | undefined, bytes: Uint8Array): void {
    this.state = state;
    this.context.scene.setState(this, bytes);
  }
}

export class ServerObject extends RoomObject implements Npc {
  readonly isPlayer = false;

  moveTo(position: Position): void {
    if (this.present) this.context.watches.travelled(this, this.placeAt(position));
  }

  walkTo(position: Position, speedCmPerSecond: number, options: WalkOptions = {}): void {
    if (this.present) this.context.walks.start(this, position, speedCmPerSecond, options);
  }

  despawn(): void {
    if (this.present) this.remove();
  }
}
