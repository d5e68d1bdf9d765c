import { checkSynchronous } from "../game/checks.js";
import type { Applicant, Level } from "../game/game.js";
import { RefusalReason } from "../gen/zoneline/v1/codes_pb.js";
import { deferred } from "../jobs/deferred.js";
import { Questions } from "../level/level-asks.js";
import { LevelCopy, type LevelSnapshot, type LevelUpdate } from "../level/level-copy.js";
import { type LevelPersistence, LevelSaves } from "../level/level-saves.js";
import type { LevelState } from "../level/level-state.js";
import { LevelUpgrade } from "../level/level-upgrade.js";
import { levelEncoder } from "../level/level-values.js";
import { decodeValue } from "../persistence/codec.js";
import { type Blame, reportThrow } from "../room/hook-errors.js";
import type { RoomStatus } from "../room/port.js";
import type { RoomFactory } from "../room/room-factory.js";
import type { LevelOwnerPort } from "../room/room-level.js";
import type { Environment } from "../runtime/environment.js";
import { type Refusal, vetoOf } from "../transport/packets.js";
import { type ChannelOwner, type ChannelSnapshot, HostedChannel } from "./hosted-channel.js";
import type { LevelConfig } from "./level-config.js";
import type {
  ChannelRef,
  EvacuationOrder,
  Grant,
  Hosts,
  MergeOrder,
  SeatAllocatorApi,
} from "./placement/allocator-api.js";
import { SeatAllocator } from "./placement/seat-allocator.js";

/** What a server that is in no cluster calls itself. */
export const ONLY_NODE = "";

export type AllocatorFactory = (level: LevelHost) => SeatAllocatorApi;

/** One level on one node: the channels that run here, and its client of the allocator that fills them. */
export class LevelHost implements Hosts, ChannelOwner {
  readonly channels = new Map<number, HostedChannel>();
  readonly allocator: SeatAllocatorApi;
  readonly questions: Questions;
  /** What `admit` is given. Rooms add to it. */
  readonly view: Level;
  private readonly owner: LevelOwnerPort;
  private readonly latest: LevelCopy;
  /** Resolves when the level's state has first been published, or with the reason why it never will be. */
  private readonly firstState = deferred<Error | undefined>();
  /** Set while this node leads the level. */
  private state: LevelState | undefined;
  /** By channel ID, the last epoch that ended here, so that a seat already on its way cannot revive it. */
  private readonly endedEpochs = new Map<number, number>();

  constructor(
    readonly config: LevelConfig,
    private readonly rooms: RoomFactory,
    private readonly environment: Environment,
    allocatorFor: AllocatorFactory | undefined,
    /** Undefined if the level's state is not saved. */
    private readonly persistence?: LevelPersistence,
  ) {
    const { type, name, tickMs, bounds, spawns, topSpeedCmPerSecond, viewRadiusCm, options, game, capacity } = config;
    const { viewBytesPerSecond } = config;
    const settings = {
      type,
      name,
      tickMs,
      bounds,
      spawns,
      topSpeedCmPerSecond,
      viewRadiusCm,
      viewBytesPerSecond,
      options,
    };
    const encode = levelEncoder(name, environment);
    const upgrade = new LevelUpgrade(game.level);
    const latest = new LevelCopy(capacity, upgrade.entriesFor(undefined, encode), upgrade, (error) => {
      environment.log.error({ err: error, levelName: name }, "cannot read the level's state");
      this.failStart(error);
    });
    this.latest = latest;
    this.view = {
      ...settings,
      get state(): Level["state"] {
        return latest.state;
      },
      send: (event): void => {
        const json = encode(event);
        rooms.unlessUndone(() => this.allocator.send(json));
      },
    };
    this.questions = new Questions((event) => this.allocator.send(event));
    this.owner = {
      prepareQuestion: (event) => {
        const text = encode(event);
        this.questions.checkRoom();
        return (id, answered) =>
          this.questions.ask(id, text, (answer) => answered(answer ? decodeValue(answer) : undefined));
      },
      groupWith: (room, hasSent) => this.state?.groupWith(room, hasSent),
    };
    this.allocator = allocatorFor?.(this) ?? this.newAllocator(this, 0, () => true);
  }

  /** An allocator that carries on from the latest snapshot, and saves the level's state. */
  newAllocator(hosts: Hosts, firstNumber: number, isLeader: () => boolean): SeatAllocator {
    const { config, persistence, environment } = this;
    const saves = persistence && new LevelSaves(config.name, persistence, isLeader);
    const allocator = new SeatAllocator(config, this.snapshot, hosts, environment, firstNumber, saves);
    this.state = allocator.levelState;
    allocator.started.catch((cause: unknown) => this.failStart(cause));
    return allocator;
  }

  /** Resolves once rooms would see the level's saved state. */
  async restored(): Promise<void> {
    const failure = this.persistence && (await this.firstState.promise);
    if (failure) throw failure;
  }

  /** A node whose build is older than the level's state can run its channels, but must never lead it. */
  get isNewer(): boolean {
    return this.latest.isNewer;
  }

  followWallClock(): void {
    this.state?.followWallClock();
  }

  get capacity(): number {
    return this.latest.heading.capacity;
  }

  get snapshot(): LevelSnapshot {
    return this.latest.snapshot;
  }

  find({ id, epoch }: ChannelRef): HostedChannel | undefined {
    const channel = this.channels.get(id);
    return channel?.ref.epoch === epoch ? channel : undefined;
  }

  /** Asks the game's `admit` hook, before any seat is taken. */
  admit(applicant: Applicant, player: Blame["player"]): Refusal | undefined {
    const { game, name } = this.config;
    try {
      return game.admit && vetoOf(checkSynchronous("admit", game.admit(applicant, this.view)));
    } catch (error) {
      reportThrow(error, this.environment.log.child({ levelName: name }), { player });
      this.environment.stats.count("hook_errors", name);
      return { reason: RefusalReason.ROOM_FAILED };
    }
  }

  pickNode(): string {
    return ONLY_NODE;
  }

  async reserve({ channel: ref, seat }: Grant): Promise<boolean> {
    const channel = this.find(ref) ?? this.open(ref);
    if (channel?.status !== "open" || channel.seats.size >= this.capacity) return false;
    channel.reserve(seat);
    return true;
  }

  unreserve({ channel, seat }: Grant): void {
    this.find(channel)?.unreserve(seat.id);
  }

  async merge(channel: ChannelRef, order: MergeOrder): Promise<boolean> {
    return (await this.find(channel)?.merge(order)) ?? false;
  }

  evacuate(channel: ChannelRef, order: EvacuationOrder): void {
    this.find(channel)?.evacuate(order).catch(this.environment.onError);
  }

  disband(channel: ChannelRef): void {
    this.find(channel)?.room.disband();
  }

  publish(news: LevelSnapshot | LevelUpdate): void {
    const { stateChanges } = this.latest;
    if (!this.latest.apply(news)) return;
    if (this.isNewer) this.failStart(new Error("a later build has migrated it"));
    // Reading the state runs this build's migrations on it, and one that throws must fail the start.
    if ("entries" in news) void this.latest.state;
    this.firstState.resolve(undefined);
    this.questions.hear(this.latest);
    if (this.latest.stateChanges === stateChanges) return;
    for (const { room } of this.channels.values()) room.levelChanged();
  }

  /** Takes over a channel from a node that is draining. Its seats are kept for their players like any reservation. */
  adopt({ channel: ref, status, seats, packed }: ChannelSnapshot): HostedChannel | undefined {
    const channel = this.open(ref, status, packed);
    if (!channel) return undefined;
    for (const seat of seats) channel.reserve(seat);
    return channel;
  }

  dropReservations(): void {
    for (const channel of this.channels.values()) for (const id of channel.seats.keys()) channel.unreserve(id);
  }

  stop(): void {
    this.dropReservations();
    this.allocator.stop();
    this.questions.stop();
    this.firstState.resolve(undefined);
  }

  removed({ ref }: HostedChannel, ended: boolean): void {
    this.channels.delete(ref.id);
    if (ended) this.endedEpochs.set(ref.id, ref.epoch);
    this.environment.log.info({ levelName: this.config.name, channel: ref.id }, "channel removed");
  }

  /** Does nothing once the level has started. */
  private failStart(cause: unknown): void {
    const message = `Cannot restore the saved state of level "${this.config.name}": ${Object(cause).message ?? cause}`;
    this.firstState.resolve(new Error(message, { cause }));
  }

  private open(ref: ChannelRef, status: RoomStatus = "open", packed?: string): HostedChannel | undefined {
    if (this.channels.has(ref.id) || this.endedEpochs.get(ref.id) === ref.epoch) return undefined;
    const { game, name } = this.config;
    const { id, instanceKey } = ref;
    const plan = {
      game,
      terrain: this.config.terrain,
      level: this.view,
      capacity: this.capacity,
      channel: id,
      instanceKey,
      status,
      packed,
    };
    const channel = new HostedChannel(
      ref,
      status,
      (events) => this.rooms.open({ ...plan, events, levelOwner: this.owner }),
      this,
      this.environment,
    );
    this.channels.set(ref.id, channel);
    this.environment.stats.count("channels_opened", name);
    this.environment.log.info(
      { levelName: name, channel: ref.id, private: ref.instanceKey !== undefined },
      "channel opened",
    );
    return channel;
  }
}
