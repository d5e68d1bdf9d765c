import { checkHooks, checkLimit, checkSynchronous } from "../game/checks.js";
import type { Destination, Game, Level, Pose, Position } from "../game/game.js";
import type { ChatScope } from "../gen/zoneline/v1/packets_pb.js";
import type { PhaseShare } from "../jobs/tick-phases.js";
import { decodeValue, encodeCompact, type LeftOut, leftOutLogger } from "../persistence/codec.js";
import type { Journal } from "../persistence/journal.js";
import type { SaveUnit } from "../persistence/save-group.js";
import type { RecordPort } from "../records/records.js";
import type { Entity } from "../replication/entity.js";
import { Grid } from "../replication/grid.js";
import { Replicator } from "../replication/replicator.js";
import { Scene } from "../replication/scene.js";
import type { TickEncoder } from "../replication/tick-encoder.js";
import type { Environment } from "../runtime/environment.js";
import type { Terrain } from "../terrain/terrain.js";
import type { Publisher } from "../transport/connection.js";
import type { MoveInput } from "../transport/move-decoder.js";
import { type Refusal, vetoOf } from "../transport/packets.js";
import { channelTopic } from "../transport/topics.js";
import type { Avatar, AvatarContext } from "./avatar.js";
import { Drives } from "./drive.js";
import { GameHooks } from "./game-hooks.js";
import { GameRoom } from "./game-room.js";
import { Input } from "./input.js";
import type { LevelBounds } from "./level-bounds.js";
import { Members } from "./members.js";
import type { MessageBudget } from "./message-budget.js";
import { MessageSender } from "./message-sender.js";
import { MoveQueue } from "./move-queue.js";
import type * as port from "./port.js";
import { Pushes } from "./pushes.js";
import { type LevelOwnerPort, RoomLevelView } from "./room-level.js";
import { RoomLoop } from "./room-loop.js";
import { RoomTerrain } from "./room-terrain.js";
import type { SharedHandlers } from "./shared-handlers.js";
import { Walks } from "./walks.js";
import { Watches } from "./watches.js";

/** How long a room that is to move to another node waits for the answers to `level.ask`. */
const MAX_TICKS_FOR_ANSWERS = 10;

export interface RoomPlan {
  readonly game: Game;
  readonly level: Level;
  readonly terrain: Terrain | undefined;
  readonly levelOwner: LevelOwnerPort;
  readonly channel: number;
  readonly instanceKey: string | undefined;
  readonly capacity: number;
  readonly events: port.RoomEvents;
  /** "open", unless the room was locked on the node that it has come from. */
  readonly status: port.RoomStatus;
  /** What the game's `pack` returned on that node. */
  readonly packed: string | undefined;
}

export interface RoomDependencies {
  readonly environment: Environment;
  readonly publisher: Publisher;
  readonly encoder: TickEncoder;
  readonly shared: SharedHandlers;
  readonly players: port.PlayerFinder;
  readonly commands: port.CommandSender;
  readonly records: RecordPort;
  readonly messages: MessageBudget;
  readonly journal: Journal;
  readonly nextObjectId: () => bigint;
  readonly strict: boolean;

  // All rooms share what is above. What is below is this room's own, or its level's.
  readonly phase: PhaseShare;
  readonly random: () => number;
  readonly bounds: LevelBounds;
}

/** Runs one channel. Each tick runs the queued jobs, steps the game, and then sends. `RoomPort` explains the methods. */
export class Room implements port.RoomPort {
  private readonly moves: MoveQueue;
  private readonly loop: RoomLoop;
  private readonly scene: Scene;
  private readonly replicator: Replicator;
  private readonly game: GameHooks;
  private readonly members: Members;
  private readonly input: Input;
  private readonly api: GameRoom;
  private readonly terrain: RoomTerrain;
  private readonly walks: Walks;
  private readonly pushes: Pushes;
  private readonly drives: Drives;
  private readonly watches: Watches;
  private readonly level: RoomLevelView;
  private readonly leftOut: LeftOut;
  private levelChangePosted = false;
  private steppedMs: number;

  constructor(plan: RoomPlan, dependencies: RoomDependencies) {
    const { game, level, channel, instanceKey, status, events, packed } = plan;
    const { environment, publisher, encoder, shared, players, messages, journal, nextObjectId, phase, random } =
      dependencies;
    const tick = { step: (): void => this.step(), hasWork: (): boolean => this.hasWork() };
    const loop = new RoomLoop(
      { levelName: level.name, channel, status, phase, events, ...tick },
      environment,
      messages,
    );
    const grid = new Grid<Entity>(channelTopic(level.name, channel), level.viewRadiusCm);
    const scene = new Scene(grid, () => loop.wake());
    const replicator = new Replicator(scene, { levelType: level.type, channel }, level, encoder, publisher);
    const sender = new MessageSender(
      { name: "room", output: game.output, privateState: game.privateState, game, poster: loop },
      players,
      messages,
      journal,
    );
    const holdShortened = (avatar: Avatar): void => this.leave(avatar, "after hold");
    const { strict, bounds } = dependencies;
    const terrain = new RoomTerrain(plan.terrain, journal, loop, level.spawns);
    const watches = new Watches(scene, loop, journal);
    const walks = new Walks(loop, watches, terrain, level.bounds, journal);
    const pushes = new Pushes(loop, watches, terrain, level.bounds, journal);
    const drives = new Drives(() => loop.wake());
    const context: AvatarContext = {
      strict,
      bounds,
      terrain,
      walks,
      pushes,
      drives,
      watches,
      loop,
      scene,
      level,
      channel,
      game,
      replicator,
      sender,
      journal,
      holdShortened,
      records: dependencies.records,
    };
    this.leftOut = leftOutLogger(environment);
    this.loop = loop;
    this.scene = scene;
    this.terrain = terrain;
    this.walks = walks;
    this.pushes = pushes;
    this.drives = drives;
    this.watches = watches;
    this.replicator = replicator;
    this.game = new GameHooks(game.input, game.output, shared, loop);
    this.level = new RoomLevelView(level, { loop, journal, nextObjectId, owner: plan.levelOwner });
    this.members = new Members(context, this.game, channel, random, this.level);
    this.moves = new MoveQueue(context, this.game);
    this.input = new Input(loop, this.game, journal, level.name);
    const call = dependencies.commands.callFrom(loop.saveUnit);
    this.api = new GameRoom(context, {
      call,
      channel,
      instanceKey,
      players: this.members.avatars,
      random,
      nextObjectId,
    });
    this.steppedMs = loop.nowMs;
    loop.post(() => {
      this.game.hooks = checkHooks("open", game.open(this.api, this.level.api));
      if (packed === undefined) return;
      const state = decodeValue(terrain.unpack(packed));
      checkSynchronous("unpack", this.game.hooks.unpack?.(state));
    });
  }

  get saveUnit(): SaveUnit {
    return this.loop.saveUnit;
  }

  join(events: port.MemberEvents, arrival: port.Arrival): Avatar {
    return this.members.join(events, arrival);
  }

  leave(avatar: Avatar, when: port.LeaveTiming): void {
    this.members.leave(avatar, when);
  }

  relink(avatar: Avatar): void {
    this.members.relink(avatar);
  }

  move(avatar: Avatar, move: MoveInput): void {
    this.moves.add(avatar, move);
  }

  message(avatar: Avatar, handler: string, payload: Uint8Array, missed?: () => void): void {
    this.input.message(avatar, handler, payload, missed);
  }

  request(avatar: Avatar, mail: port.RequestMail, missed: () => void): void {
    this.input.request(avatar, mail, missed);
  }

  chat(avatar: Avatar, text: string, scope: ChatScope, deliver: () => Refusal | undefined): void {
    this.input.chat(avatar, text, scope, deliver);
  }

  teleport(avatar: Avatar, position: Position): void {
    avatar.teleport(position);
  }

  send(avatar: Avatar, mail: port.PacketMail): boolean {
    if (!avatar.present || avatar.leaving) return false;
    this.input.send(avatar, mail);
    return true;
  }

  tell(avatar: Avatar, packet: Uint8Array): boolean {
    const canTell = avatar.present && avatar.connected && !this.loop.ending;
    if (canTell) avatar.sendPacket(packet);
    return canTell;
  }

  expectAnswer(avatar: Avatar): void {
    avatar.expectsAnswer = true;
  }

  deliverMail(avatar: Avatar, inbox: port.Inbox): void {
    this.input.deliverMail(avatar, inbox);
  }

  runJob(avatar: Avatar, mail: port.JobMail): boolean {
    if (!avatar.present || this.loop.ending) return false;
    this.input.run(avatar, mail);
    return true;
  }

  askSwitch(avatar: Avatar, to: Destination): Promise<Refusal | undefined> | undefined {
    const { loop, game } = this;
    if (!game.hooks.allowSwitch) return undefined;
    const verdict = loop.ask(() => !avatar.present || game.hooks.allowSwitch?.(avatar, to));
    // A room that has ended cannot keep anyone.
    return verdict.then((answer) => (loop.ending ? undefined : vetoOf(answer)));
  }

  positionOf(avatar: Avatar): Pose | undefined {
    return avatar.present ? avatar.position : undefined;
  }

  heldMs(avatar: Avatar): number {
    return Math.max(0, avatar.heldUntilMs - this.loop.nowMs);
  }

  broadcast(packet: Uint8Array): void {
    this.replicator.broadcast(packet, undefined);
    this.loop.wake();
  }

  afterSending(job: () => void): void {
    this.loop.afterSending(job);
  }

  after(delayMs: number, job: () => void): void {
    this.loop.timers.after(delayMs, job);
  }

  /** However often the level's state changes before the next tick, the game hears once. */
  levelChanged(): void {
    if (this.levelChangePosted || !this.game.hooks.levelChanged) return;
    this.levelChangePosted = this.loop.post(() => {
      this.levelChangePosted = false;
      this.game.hooks.levelChanged?.();
    });
  }

  async askMerge(playersAgree: () => boolean): Promise<boolean> {
    const { loop, game } = this;
    return (
      (await loop.ask(() => loop.status === "open" && playersAgree() && (game.hooks.allowMerge?.() ?? true))) === true
    );
  }

  async pack<T>(beforeEnd: (packed: string | undefined) => T): Promise<T | undefined> {
    // An answer that ran after the move could still pay the players, but could not change what was packed.
    for (let ticks = 0; ticks < MAX_TICKS_FOR_ANSWERS && this.level.isWaiting; ticks++) {
      await this.loop.ask(() => undefined);
    }
    return this.loop.ask(() => {
      const { hooks } = this.game;
      const packed =
        hooks.pack && this.terrain.pack(encodeCompact(checkSynchronous("pack", hooks.pack()), this.leftOut));
      checkLimit("packedRoomBytes", Buffer.byteLength(packed ?? ""));
      // The game may have closed the room from `pack`.
      if (this.loop.ending) return undefined;
      for (const avatar of this.members.avatars.values()) avatar.carried = packed !== undefined && !avatar.leaving;
      const result = beforeEnd(packed);
      this.loop.end("moved");
      return result;
    });
  }

  disband(): void {
    this.loop.end("moved");
  }

  dispose(): void {
    this.loop.dispose();
    this.loop.guard(() => this.game.hooks.close?.());
    this.api.dispose();
  }

  count(): { players: number; objects: number } {
    return { players: this.members.avatars.size, objects: this.scene.objects.size };
  }

  private step(): void {
    const { loop } = this;
    const { hooks } = this.game;
    const elapsedMs = loop.nowMs - this.steppedMs;
    this.steppedMs = loop.nowMs;
    if (this.pushes.hasWork) this.pushes.step();
    if (this.walks.hasWork) this.walks.step();
    this.watches.tellGame();
    if (hooks.tick && !loop.ending) loop.guard(() => hooks.tick?.(elapsedMs));
    if (this.drives.hasWork) this.drives.tellClients();
    if (loop.ending) this.members.removeAll(loop.ending);
    this.replicator.flush(loop.nowMs);
  }

  private hasWork(): boolean {
    const stepping = this.loop.ending
      ? this.members.avatars.size > 0
      : this.game.hooks.tick !== undefined ||
        this.walks.hasWork ||
        this.pushes.hasWork ||
        this.drives.hasWork ||
        this.watches.hasWork;
    return stepping || this.replicator.hasWork;
  }
}
