import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import { checkAtLeast, checkDestination, checkLimit, GAME_LIMITS } from "../game/checks.js";
import type { Destination, Player, PlayerData, PlayerWalkOptions, Position, SharedHandler } from "../game/game.js";
import { CloseCode, RefusalReason } from "../gen/zoneline/v1/codes_pb.js";
import { ObjectType } from "../gen/zoneline/v1/world_pb.js";
import type { SaveUnit } from "../persistence/save-group.js";
import type { RecordPort } from "../records/records.js";
import { Focus } from "../replication/focus.js";
import type { Body } from "../terrain/body.js";
import { packet } from "../transport/packets.js";
import type { Drive, Drives } from "./drive.js";
import type { Blame } from "./hook-errors.js";
import type { MessageSender } from "./message-sender.js";
import { MoveCheck } from "./movement.js";
import { playerTransactor } from "./player-transactor.js";
import type { Arrival, MemberEvents, TransferRequest } from "./port.js";
import { type ObjectContext, RoomObject } from "./room-object.js";

/** The parts of a room that its avatars use. */
export interface AvatarContext extends ObjectContext {
  readonly channel: number;
  readonly sender: MessageSender;
  readonly records: RecordPort;
  readonly drives: Drives;
  /** The game has cut short the hold on an avatar whose player is waiting to leave. */
  holdShortened(avatar: Avatar): void;
}

/** A player's body in one room, and the game's handle on them. */
export class Avatar extends RoomObject<AvatarContext> implements Player {
  readonly isPlayer = true;
  readonly moves: MoveCheck;
  /** Undefined on a level with no terrain. */
  readonly body: Body | undefined;
  teleports = 0;
  readonly visit: number;
  carried: boolean;
  heldUntilMs = 0;
  /** Set by the `leave` command at once, before its job runs. */
  leaving = false;
  /** When a player who has asked to leave will be removed, once the hold is over. */
  leavesAtMs: number | undefined;
  /** Their connection will be closed after this tick, so the rest of their input is ignored. */
  dismissed = false;
  /** A job that empties their inbox is already queued. */
  mailQueued = false;
  /** Their next packet need not wait for a tick. */
  expectsAnswer = false;
  drive: Drive | undefined;
  private rootedUntilMs = 0;
  /** The message of theirs that a hook is running for now. */
  input: Blame["input"];
  private isOffTerrain = false;

  constructor(
    context: AvatarContext,
    readonly events: MemberEvents,
    { visit, carried, travelMs }: Arrival,
  ) {
    super(context, events.player.id, ObjectType.PLAYER, events.player.name);
    this.visit = visit;
    this.carried = carried;
    this.moves = new MoveCheck(context.level, visit, context.loop.nowMs, travelMs);
    this.body = context.terrain.newBody();
  }

  get account(): string | undefined {
    return this.events.player.account;
  }

  get roles(): readonly string[] {
    return this.events.player.roles;
  }

  get level(): string {
    return this.context.level.name;
  }

  get channel(): number {
    return this.context.channel;
  }

  get data(): PlayerData {
    return this.context.journal.read(this.events.player.dataOwner);
  }

  get accountData(): PlayerData {
    return this.context.journal.read(this.events.player.accountOwner);
  }

  get character(): string | undefined {
    return this.events.player.character;
  }

  get listCharacters(): Player["listCharacters"] {
    return this.events.player.characterActions.listCharacters;
  }

  get createCharacter(): Player["createCharacter"] {
    return this.events.player.characterActions.createCharacter;
  }

  get deleteCharacter(): Player["deleteCharacter"] {
    return this.events.player.characterActions.deleteCharacter;
  }

  get play(): Player["play"] {
    return this.events.player.characterActions.play;
  }

  /** For when this avatar is the `Cause` of a posted job. */
  get origin(): SaveUnit {
    return this.context.loop.saveUnit;
  }

  get blame(): Blame {
    return { player: this.events.player, input: this.input };
  }

  get transact(): Player["transact"] {
    const { records, loop } = this.context;
    return records.transactFor<[Player]>(playerTransactor(this.events.player, () => this.present && !loop.ending));
  }

  get connected(): boolean {
    return this.viewer !== undefined && this.viewer.connection === this.events.player.connection;
  }

  get roundTripMs(): number {
    return this.events.player.roundTripMs;
  }

  get acceptsInput(): boolean {
    return this.present && !this.dismissed && !this.context.loop.ending;
  }

  override get isPinned(): boolean {
    return super.isPinned || this.context.loop.nowMs < this.rootedUntilMs;
  }

  get isDriven(): boolean {
    return this.walking || this.isPinned;
  }

  get topSpeedCmPerSecond(): number {
    return this.moves.topSpeedCmPerSecond;
  }

  set topSpeedCmPerSecond(speed: number) {
    checkAtLeast("topSpeedCmPerSecond", speed, 0);
    const before = { ...this.moves };
    this.context.journal.onUndo(() => Object.assign(this.moves, before));
    this.moves.setTopSpeed(speed, this.context.loop.nowMs, this.viewer?.cell !== undefined);
  }

  get ignoresTerrain(): boolean {
    return this.isOffTerrain;
  }

  set ignoresTerrain(ignores: boolean) {
    const before = this.isOffTerrain;
    this.context.journal.onUndo(() => {
      this.isOffTerrain = before;
    });
    this.isOffTerrain = ignores;
  }

  send(message: MessageInitShape<DescMessage>): void {
    const { sender } = this.context;
    if (this.present) this.sendPacket(sender.encode(message));
    else sender.sendTo({ id: this.id }, message);
  }

  setPrivateState(state: MessageInitShape<DescMessage>): void {
    if (this.present) this.context.sender.setPrivateState(this.events.player, state, (bytes) => this.sendPacket(bytes));
  }

  setPrivateStateOf(handler: SharedHandler, state: MessageInitShape<DescMessage>): void {
    this.context.sender.setStateOf(handler, this.events.player, state);
  }

  sendPacket(bytes: Uint8Array): void {
    const { journal, replicator, loop } = this.context;
    journal.defer(() => replicator.send(this, bytes));
    loop.wake();
    // Node's `queueMicrotask` costs several times as much.
    if (this.expectsAnswer)
      Promise.resolve()
        .then(() => replicator.sendEarly(this))
        .catch(loop.environment.onError);
    this.expectsAnswer = false;
  }

  sendCorrection(): void {
    const value = { posInfo: this.position, number: this.moves.corrections, driven: this.drive?.isTold ?? false };
    this.sendPacket(packet({ case: "correction", value }));
  }

  relocateClient(): void {
    this.moves.teleported(this.context.loop.nowMs);
    this.body?.placed(this.context.loop.nowMs);
    this.sendCorrection();
  }

  regainControl(): void {
    this.moves.forfeitTravel(this.context.loop.nowMs);
    this.relocateClient();
  }

  focusOn(objects: Iterable<{ readonly id: bigint }>): void {
    const list = Symbol.iterator in Object(objects) ? [...objects] : undefined;
    if (!list?.every((object) => typeof object?.id === "bigint"))
      throw new TypeError("focusOn takes a list of objects");
    const ids = new Set(list.map(({ id }) => id));
    checkLimit("focusedObjects", ids.size);
    this.context.journal.defer(() => {
      this.focus = ids.size > 0 ? new Focus(ids) : undefined;
    });
  }

  teleport(position: Position): void {
    if (!this.present) return;
    this.context.watches.jumped(this, this.placeAt(position), this.position);
    this.teleports++;
    this.context.bounds.warnIfOutside("teleport", position);
    // A client that has yet to get its baseline learns the position from that.
    if (this.viewer?.cell) this.context.journal.defer(() => this.relocateClient());
  }

  walkTo(position: Position, speedCmPerSecond: number, { endsOnMove, done }: PlayerWalkOptions = {}): void {
    if (!this.present) return;
    this.context.walks.start(this, position, speedCmPerSecond, { endsOnMove, done });
    this.context.drives.begin(this);
  }

  override push(position: Position, durationMs: number): void {
    super.push(position, durationMs);
    this.context.drives.begin(this);
  }

  root(durationMs: number): void {
    checkAtLeast("durationMs", durationMs, 0);
    const { loop, drives, journal } = this.context;
    const before = this.rootedUntilMs;
    journal.onUndo(() => {
      this.rootedUntilMs = before;
    });
    this.rootedUntilMs = loop.nowMs + durationMs;
    if (durationMs === 0) return;
    this.stop();
    drives.begin(this);
  }

  transfer(destination: Destination, refused?: (reason: RefusalReason, detail?: string) => void): void {
    const { loop, journal } = this.context;
    const request: TransferRequest = {
      destination: checkDestination(destination),
      awaitsOutcome: refused !== undefined,
      async refuse({ reason, detail }): Promise<void> {
        if (refused) await loop.runEvenIfEnded(() => (detail ? refused(reason, detail) : refused(reason)));
        else if (reason === RefusalReason.UNKNOWN_LEVEL)
          loop.report(new Error(`There is no level ${destination.level}`));
      },
    };
    if (this.present) journal.defer(() => loop.afterSending(() => this.events.transferRequested(request)));
    else journal.defer(() => void request.refuse({ reason: RefusalReason.NOT_SEATED }));
  }

  addToTrail(kind: string, detail = ""): void {
    const { trail } = this.events.player;
    if (typeof kind !== "string" || typeof detail !== "string") throw new TypeError("addToTrail takes text");
    if (trail.hasDatabase) this.context.journal.defer(() => trail.add(kind, detail));
    else this.context.loop.warnOnce("addToTrail keeps nothing, since this server has no database");
  }

  kick(): void {
    this.context.journal.defer(() => {
      if (this.present && !this.dismissed) this.events.player.trail.add("kick", "by the game");
      this.dismiss(CloseCode.KICKED);
    });
  }

  dismiss(code: CloseCode): void {
    if (!this.present || this.dismissed) return;
    this.dismissed = true;
    this.context.loop.afterSending(() => this.events.player.close(code));
  }

  hold(durationMs: number): void {
    checkAtLeast("durationMs", durationMs, 0);
    this.context.journal.defer(() => {
      this.heldUntilMs = this.context.loop.nowMs + Math.min(durationMs, GAME_LIMITS.holdMs);
      if (this.heldUntilMs < (this.leavesAtMs ?? 0)) this.context.holdShortened(this);
    });
  }

  post(job: (player: Player<never, never>) => void): Promise<boolean> {
    return this.context.sender.post(this.events.player, job, "player");
  }

  save(): Promise<boolean> {
    return new Promise((resolve) => {
      // What the hook wanted saved is gone if it throws.
      this.context.journal.onUndo(() => resolve(false));
      void this.events.player.save().then(resolve);
    });
  }
}
