import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import type { Logger } from "pino";
import { checkAtLeast, checkLimit, checkPosition } from "../game/checks.js";
import type * as api from "../game/game.js";
import { PositionHistory } from "../replication/position-history.js";
import { wallTimeOf } from "../runtime/environment.js";
import type { AvatarContext } from "./avatar.js";
import { GameMetrics } from "./game-metrics.js";
import { RoomObject, ServerObject } from "./room-object.js";

/** However slow a player's link is, or they make it look, a target is judged no further in the past than this. */
const MAX_REWIND_MS = 400;

type AnyObject = api.Player | api.Npc;

export interface GameRoomPlan extends Pick<api.Room, "call" | "channel" | "instanceKey" | "players" | "random"> {
  readonly nextObjectId: () => bigint;
}

/** A room as its game sees it. It checks what the game asks for, so a mistake throws where it was made. */
export class GameRoom implements api.Room {
  readonly call: api.Call;
  readonly transact: api.Room["transact"];
  readonly read: api.Room["read"];
  readonly rank: api.Room["rank"];
  readonly query: api.Room["query"];
  readonly channel: number;
  readonly instanceKey: string | undefined;
  readonly players: ReadonlyMap<bigint, api.Player>;
  readonly random: () => number;
  private readonly nextObjectId: () => bigint;
  private readonly metrics: GameMetrics;
  /** The game has called `close`, which takes effect when its hook has succeeded. */
  private isClosing = false;

  constructor(
    private readonly context: AvatarContext,
    plan: GameRoomPlan,
  ) {
    const { loop } = context;
    const run = (code: (lead: []) => void): void =>
      loop.guard(
        () => code([]),
        () => undefined,
      );
    const records = context.records.accessFor({ saveUnit: loop.saveUnit, run });
    ({ transact: this.transact, read: this.read, rank: this.rank, query: this.query } = records);
    this.call = plan.call;
    this.channel = plan.channel;
    this.instanceKey = plan.instanceKey;
    this.players = plan.players;
    this.random = plan.random;
    this.nextObjectId = plan.nextObjectId;
    this.metrics = new GameMetrics(context.loop.environment.stats, context.level.name, context.journal);
  }

  get objects(): ReadonlyMap<bigint, AnyObject> {
    return this.context.scene.objects as ReadonlyMap<bigint, unknown> as ReadonlyMap<bigint, AnyObject>;
  }

  get terrain(): api.Terrain {
    return this.context.terrain;
  }

  get now(): number {
    return this.context.loop.nowMs;
  }

  get wallTimeMs(): number {
    return wallTimeOf(this.context.loop.environment);
  }

  get log(): Logger {
    return this.context.loop.log;
  }

  spawn({ type, name = "", position, state }: api.NpcInit<DescMessage>): api.Npc {
    const { scene } = this.context;
    checkLimit("objectsPerRoom", scene.objects.size + 1);
    // Whatever could not be encoded must throw here, and not in the middle of sending a tick.
    if (type !== (type | 0) || typeof name !== "string") {
      throw new TypeError("spawn needs a whole `type` and a text `name`");
    }
    const npc = new ServerObject(this.context, this.nextObjectId(), type, name);
    if (state) npc.setState(state);
    npc.enter(position);
    this.context.bounds.warnIfOutside("spawn", position);
    this.context.journal.onUndo(() => npc.despawn());
    return npc;
  }

  near(point: api.Point, radiusCm: number): AnyObject[] {
    checkPosition(point);
    checkAtLeast("radiusCm", Math.min(radiusCm, Number.MAX_VALUE), 0);
    return this.context.scene.near(point, radiusCm) as unknown[] as AnyObject[];
  }

  watch(region: api.Region, watcher: api.Watcher<AnyObject>): { cancel(): void } {
    return this.context.watches.add(region, watcher as api.Watcher<unknown>);
  }

  broadcast(message: MessageInitShape<DescMessage>): void {
    const { replicator, sender, loop, journal } = this.context;
    const packet = sender.encode(message);
    journal.defer(() => replicator.broadcast(packet, undefined));
    loop.wake();
  }

  broadcastNear(
    source: api.Point | api.GameObject,
    message: MessageInitShape<DescMessage>,
    options?: api.BroadcastOptions,
  ): void {
    const { scene, replicator, sender, loop, journal } = this.context;
    // An object just over a border keeps its old cell, and it is the cell that decides who sees it.
    const object = source instanceof RoomObject ? source : undefined;
    const { x, y } = object ?? checkPosition("position" in source ? source.position : source);
    const cell = object?.cell ?? object?.sentCell ?? scene.grid.coordinatesOf({ x, y });
    const cosmeticAt = options?.cosmetic ? { x, y } : undefined;
    const packet = sender.encode(message);
    journal.defer(() => replicator.broadcast(packet, { cell, object, cosmeticAt }));
    loop.wake();
  }

  refreshVisibility(): void {
    this.context.replicator.refreshVisibility();
    this.context.loop.wake();
  }

  keepHistory(): api.History {
    const { scene, loop, level, replicator } = this.context;
    scene.history ??= new PositionHistory(MAX_REWIND_MS);
    const { history } = scene;
    // The delay at which the clients draw other objects, unless a game changes it.
    const interpolationMs = 2 * level.tickMs + 50;
    return {
      seenBy(player, object): api.Pose {
        if (!(object instanceof RoomObject) || object.id === player.id) return object.position;
        const timeMs = loop.nowMs - Math.min(player.roundTripMs + interpolationMs, MAX_REWIND_MS);
        const viewer = scene.objects.get(player.id);
        return history.positionAt(object, timeMs, viewer, replicator.heldPose(viewer, object));
      },
    };
  }

  sendTo(who: api.Who, message: MessageInitShape<DescMessage>): void {
    this.context.sender.sendTo(who, message);
  }

  find(who: api.Who): api.Contact<DescMessage> | undefined {
    return this.context.sender.find(who);
  }

  locate(accounts: readonly api.Addressee[]): Promise<api.AccountLocation[]> {
    return this.context.sender.locate(accounts);
  }

  after(delayMs: number, job: () => void): api.Timer {
    checkAtLeast("delayMs", delayMs, 0);
    return this.undoable(this.context.loop.timers.after(delayMs, this.timerJob(job)));
  }

  every(periodMs: number, job: () => void): api.Timer {
    checkAtLeast("periodMs", periodMs, 1);
    return this.undoable(this.context.loop.timers.every(periodMs, this.timerJob(job)));
  }

  post(job: () => void): boolean {
    let undone = false;
    const { journal, loop } = this.context;
    const { witness } = journal;
    journal.onUndo(() => {
      undone = true;
    });
    return !this.isClosing && loop.post(() => (undone ? undefined : journal.attributeTo(witness, job)));
  }

  lock(): void {
    this.context.journal.defer(() => this.context.loop.setStatus("locked"));
  }

  unlock(): void {
    this.context.journal.defer(() => this.context.loop.setStatus("open"));
  }

  close(result?: MessageInitShape<DescMessage>): void {
    const { loop, sender, replicator, journal } = this.context;
    if (this.isClosing || loop.ending) return;
    const packet = result && sender.encode(result);
    this.isClosing = true;
    journal.onUndo(() => {
      this.isClosing = false;
    });
    journal.defer(() => {
      loop.result = packet;
      if (packet) replicator.broadcast(packet, undefined);
      loop.end("closed");
    });
  }

  counter(name: string, help: string): { add(amount?: number): void } {
    return this.metrics.counter(name, help);
  }

  gauge(name: string, help: string): { set(value: number): void } {
    return this.metrics.gauge(name, help);
  }

  dispose(): void {
    this.metrics.dispose();
  }

  private undoable(timer: api.Timer): api.Timer {
    const { journal } = this.context;
    const cancel = (): void => timer.cancel();
    journal.onUndo(cancel);
    return { cancel: (): void => journal.defer(cancel) };
  }

  private timerJob(job: () => void): () => void {
    const { loop } = this.context;
    checkLimit("timersPerRoom", loop.timers.size + 1);
    return (): void => loop.guard(job);
  }
}
