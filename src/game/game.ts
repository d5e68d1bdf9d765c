// The whole contract between the engine and a game. Distances are centimetres and times are milliseconds.

import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { Logger } from "pino";
import type { RefusalReason } from "../gen/zoneline/v1/codes_pb.js";
import type { ChatScope } from "../gen/zoneline/v1/packets_pb.js";
import type { Timer } from "../jobs/job-timer.js";
import type { Call } from "./call.js";
import type { CharacterAccess } from "./characters.js";
import type { Group } from "./group.js";
import type { Locate } from "./location.js";
import type { Migrations, RecordAccess, Transact } from "./records.js";
import type { Declared, DeepReadonly, NotAsync, OnlyHooks } from "./type-checks.js";

export type { Addressee, Call, CommandState } from "./call.js";
export type * from "./characters.js";
export type { AccountLocation, OnlineAccount, PlayerPlace } from "./location.js";
export * from "./records.js";
export type { Group, Locate, Timer };

/** A game's rules. `In`, `Out` and `State` are its protobuf schemas, and everything is inferred by `defineGame`. */
export interface Game<
  In extends DescMessage = DescMessage,
  Out extends DescMessage = DescMessage,
  State extends DescMessage = DescMessage,
  Options = unknown,
  LevelState = unknown,
  LevelEvent = unknown,
  LevelAnswer = unknown,
  Private extends DescMessage = DescMessage,
> {
  /** What clients send. */
  readonly input?: In;
  /** What clients are sent. */
  readonly output?: Out;
  /** What an object can carry, for all who see it. */
  readonly state?: State;
  /** What each player can be given, for their client alone. */
  readonly privateState?: Private;
  /** Checks a level's `options` at start-up, and throws if they are wrong. A zod schema fits. */
  readonly options?: { parse(options: unknown): Options };
  /** The levels that these options send players to. The server does not start if one is missing. */
  destinations?(options: Options): readonly Destination["level"][];
  /** Gets each level's markers at start-up. The server does not start if it throws. */
  checkMarkers?(markers: readonly Marker[], options: Options): void;
  /** For a game that needs exactly this many seats in a channel, such as a board game. */
  readonly seats?: number;
  readonly level?: LevelRules<Options, LevelState, LevelEvent, LevelAnswer>;
  /** Asked before a seat is taken, so a player who is refused stays where they were. */
  admit?(applicant: Applicant, level: Level<Options, LevelState, LevelEvent>): Verdict;
  /** Runs once for each channel. The hooks that it returns close over that room's state. */
  open(
    room: Room<Out, State, Private>,
    level: RoomLevel<Options, LevelState, LevelEvent, LevelAnswer>,
  ): Hooks<In, Out, State, Private>;
}

/** Hooks are synchronous. A throw in `message` closes that player; any other closes the room. */
export interface Hooks<
  In extends DescMessage,
  Out extends DescMessage,
  State extends DescMessage = DescMessage,
  Private extends DescMessage = DescMessage,
> {
  join?(player: Player<Out, State, Private>): NotAsync;
  message?(player: Player<Out, State, Private>, message: MessageShape<In>): NotAsync;
  /** Returns the reply, which is sent once all that the request changed is stored. A throw is undone, and the client is told. */
  request?(player: Player<Out, State, Private>, input: MessageShape<In>): Reply<Out>;
  /** Without this hook, a room with nothing to do schedules nothing. */
  tick?(elapsedMs: number): NotAsync;
  /** Comes once for each `join`, whatever happens. */
  leave?(player: Player<Out, State, Private>): NotAsync;
  close?(): NotAsync;
  /** The player's link is down and their body stays. What they are sent now is lost. */
  drop?(player: Player<Out, State, Private>): NotAsync;
  /** The player is back, with a fresh view. Send again whatever else their client needs. */
  resume?(player: Player<Out, State, Private>): NotAsync;
  /** `level.state` has changed. */
  levelChanged?(): NotAsync;
  /** Asked after the engine's own checks. A refused move is corrected. */
  allowMove?(player: Player<Out, State, Private>, to: Pose): boolean;
  allowChat?(player: Player<Out, State, Private>, text: string, scope: ChatScope): Verdict;
  /** The client wants to go to another channel or level. */
  allowSwitch?(player: Player<Out, State, Private>, to: Destination): Verdict;
  /** Asked before the notice of a merge, and again before anyone moves. */
  allowMerge?(): boolean;
  /**
   * The room is moving to another node: return its state as plain data, with durations rather than times. `leave` follows
   * for each player. The new room runs `open`, then `unpack`, then `join` as each arrives, which one may never do.
   */
  pack?(): unknown;
  unpack?(packed: unknown): NotAsync;
}

export type Reply<Out extends DescMessage> = MessageInitShape<Out> | Promise<MessageInitShape<Out>>;

/** Only `true` allows. A string refuses, and is shown to the player. */
export type Verdict = boolean | string;

export interface Room<
  Out extends DescMessage = DescMessage,
  State extends DescMessage = DescMessage,
  Private extends DescMessage = DescMessage,
> extends RecordAccess {
  readonly channel: number;
  /** Set in a private instance. */
  readonly instanceKey: string | undefined;
  readonly players: ReadonlyMap<bigint, Player<Out, State, Private>>;
  /** The players and the server's own objects. */
  readonly objects: ReadonlyMap<bigint, Player<Out, State, Private> | Npc<State>>;
  /** The time of this tick, on the server's monotonic clock. */
  readonly now: number;
  /** The time as `Date.now()` gives it, for what must outlast a restart. A test's starts from 0. */
  readonly wallTimeMs: number;
  readonly log: Logger;
  readonly terrain: Terrain;
  /** In [0, 1), from the server's seed. Not for secrets. */
  random(): number;
  spawn(npc: NpcInit<State>): Npc<State>;
  /** The objects within `radiusCm` of a point, height aside. */
  near(point: Point, radiusCm: number): (Player<Out, State, Private> | Npc<State>)[];
  /** Tells when an object's feet enter or leave a region, however fast they cross it. Those already inside enter. */
  watch(region: Region, watcher: Watcher<Player<Out, State, Private> | Npc<State>>): { cancel(): void };
  broadcast(message: MessageInitShape<Out>): void;
  /** Sends to the players who see a point or an object. */
  broadcastNear(source: Point | GameObject<State>, message: MessageInitShape<Out>, options?: BroadcastOptions): void;
  /** Asks every object's visibility rule again, at the end of this tick. */
  refreshVisibility(): void;
  /** Starts keeping the positions that players were sent, so call it in `open`. A room that does not pays nothing. */
  keepHistory(): History;
  /** Reaches a player in any room of this same game, on any node. */
  sendTo(who: Who, message: MessageInitShape<Out>): void;
  /** A player in any room on this node. What is sent reaches them only in a room of this same game. */
  find(who: Who): Contact<Out> | undefined;
  readonly locate: Locate;
  after(delayMs: number, job: () => void): Timer;
  every(periodMs: number, job: () => void): Timer;
  /** The command is stored in one transaction with this room's players. */
  readonly call: Call;
  /** How slow work comes back: runs `job` in the next tick. False if the room has ended or is swamped. */
  post(job: () => void): boolean;
  /** A locked room takes no more players, and joins on their way in are placed elsewhere. */
  lock(): void;
  unlock(): void;
  /**
   * Ends the room with this tick. Its players get what they were sent, then `left`.
   * `result` is broadcast, and is sent again to each player who resumes before their next seat.
   */
  close(result?: MessageInitShape<Out>): void;
  /** `zoneline_game_<name>_total{level}` */
  counter(name: string, help: string): { add(amount?: number): void };
  /** `zoneline_game_<name>{level}`: the sum over the level's open rooms. */
  gauge(name: string, help: string): { set(value: number): void };
}

/**
 * A level's mesh, with this room's doors. A position is the feet, and one with no `z` is on the ground. On a level with
 * no terrain, everything is ground and nothing is in the way.
 */
export interface Terrain {
  /** False on a level with no terrain, where nothing checks a player's height. */
  readonly hasMesh: boolean;
  /** The nearest place where a body can stand, if there is one within `withinCm`. */
  nearest(position: Position, withinCm?: number): Spot | undefined;
  /** A short way to walk, from the ground nearest to one position to the ground nearest to the other. */
  path(from: Position, to: Position): Spot[] | undefined;
  /** Whether the line between them is clear, `heightCm` above both. That is half the agent's height, if left out. */
  canSee(from: Position, to: Position, heightCm?: number): boolean;
  /** The level's doors. Each starts closed, in each room. */
  readonly doors: readonly string[];
  isOpen(door: string): boolean;
  openDoor(door: string): void;
  closeDoor(door: string): void;
  /** The named nodes with no mesh in the level's glTF file, in the file's order. */
  readonly markers: readonly Marker[];
}

/** A box, by its centre. `size.x` is its length in the direction of `yaw`. */
export interface Box {
  readonly position: Spot;
  readonly size: Spot;
  readonly yaw?: number;
}

/** Something that a designer has placed in the editor. */
export interface Marker extends Box {
  readonly name: string;
  readonly yaw: number;
  /** Its custom properties, which glTF calls `extras`. */
  readonly properties: Readonly<Record<string, unknown>>;
}

/** A ball, or with no `z`, a circle at every height. */
export interface Circle {
  readonly position: Position;
  readonly radiusCm: number;
}

export type Region = Box | Bounds | Circle;

/** Each `enter` is followed by one `leave`, unless the watch is cancelled or the room ends. */
export interface Watcher<Watched> {
  enter?(object: Watched): NotAsync;
  /** Also for an object that despawns or a player who leaves the room, which are then no longer `present`. */
  leave?(object: Watched): NotAsync;
}

export interface BroadcastOptions {
  /** For what may be missed, such as a damage number. In a crowd, only those get it who have its source at the full rate. */
  readonly cosmetic?: boolean | undefined;
}

export interface History {
  /** Where `object` stood on the player's screen when they sent the message that is being handled, up to 400 ms ago. */
  seenBy(player: Pick<Player, "id" | "roundTripMs">, object: Pick<GameObject, "id" | "position">): Pose;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Spot extends Point {
  readonly z: number;
}

/** What is left out stays as it was, or starts at 0. On terrain, one with no `z` is on the ground. Fractions are rounded. */
export interface Position extends Point {
  readonly z?: number | undefined;
  readonly yaw?: number;
  readonly animation?: number;
}

/** A snapshot: it does not change when its object moves. */
export interface Pose extends Spot {
  readonly yaw: number;
  readonly animation: number;
}

export interface Bounds {
  readonly min: Spot;
  readonly max: Spot;
}

/** A handle is good for one room. Once `present` is false, acting on its body does nothing. */
export interface GameObject<State extends DescMessage = DescMessage> {
  readonly id: bigint;
  /** An `ObjectType`, or a number of the game's own. */
  readonly type: number;
  readonly name: string;
  readonly position: Pose;
  readonly present: boolean;
  readonly state: DeepReadonly<MessageShape<State>> | undefined;
  /** Replaces the state, which is sent to all who see the object, now and on spawn. */
  setState(state: MessageInitShape<State> | DeepReadonly<MessageInitShape<State>>): void;
  /**
   * From now on the object exists only for the players that `rule` returns true for, and for itself. The rule must only
   * read. It is asked at the end of this tick, when a player joins or resumes, and when either moves to another cell.
   */
  setVisibility(rule: ((viewer: Player<never, State>) => boolean) | undefined): void;
  /** Asks the rule again at the end of this tick. Call it when something that the rule reads has changed. */
  refreshVisibility(): void;
  /**
   * Moves it in a straight line over a time, as a dash or a knock-back. It stops at a wall or a drop. It ends any walk,
   * as `stop` does, and a walk that is started meanwhile waits for it.
   */
  push(position: Position, durationMs: number): void;
  readonly walking: boolean;
  /** Ends any walk, without calling its `done`. */
  stop(): void;
}

export interface NpcInit<State extends DescMessage> {
  readonly type: number;
  readonly position: Position;
  readonly name?: string;
  readonly state?: MessageInitShape<State> | DeepReadonly<MessageInitShape<State>>;
}

/** An object that the server owns: a monster, a portal, a dropped sword. */
export interface Npc<State extends DescMessage = DescMessage> extends GameObject<State> {
  readonly isPlayer: false;
  /** Stops at the level's bounds. Ends any walk or push. */
  moveTo(position: Position): void;
  /** Walks round the terrain, or straight if there is none. It replaces any earlier walk, whose `done` is not called. */
  walkTo(position: Position, speedCmPerSecond: number, options?: WalkOptions): void;
  despawn(): void;
}

/** A walk is blocked if there is no way to the goal itself, or a door closes the last one. */
export type WalkOutcome = "arrived" | "blocked";

export interface WalkOptions {
  /** The time between steps, each of which is sent to all who see it. Every tick, if left out. */
  readonly stepMs?: number | undefined;
  readonly done?: ((outcome: WalkOutcome) => void) | undefined;
}

export interface PlayerWalkOptions {
  /** Lets the player's own move end the walk, which is then "interrupted". */
  readonly endsOnMove?: boolean | undefined;
  readonly done?: ((outcome: WalkOutcome | "interrupted") => void) | undefined;
}

/**
 * What follows a player from room to room and is saved. Add your own fields by declaration merging, and
 * `player.data` then has only those.
 */
export interface PlayerData {
  [key: string]: unknown;
}

export interface Identity {
  readonly id: bigint;
  readonly name: string;
  /** A guest has none. */
  readonly account: string | undefined;
  /** From their token, or from `authenticate`. */
  readonly roles: readonly string[];
  readonly data: Declared<PlayerData>;
}

/** A name stands for a player only if nobody on any node has as good a claim to it. */
export type Who = { readonly id: bigint } | { readonly account: string } | { readonly name: string };

/** A player who may be in another room. */
export interface Contact<Out extends DescMessage = never> {
  readonly id: bigint;
  readonly name: string;
  send(message: MessageInitShape<Out>): void;
  /**
   * Runs `job` in whichever room the player is in by then. Resolves true once it has run, so that what it did to
   * their data will be saved, or false if it never will or it threw. If they are in no room when the sender is saved
   * or when they leave this node, a job from a room or a player runs then, with `present` false.
   */
  post(job: (player: Player<never, never>) => void): Promise<boolean>;
}

export interface Player<
  Out extends DescMessage = DescMessage,
  State extends DescMessage = DescMessage,
  Private extends DescMessage = DescMessage,
> extends GameObject<State>,
    Identity,
    CharacterAccess,
    Contact<Out> {
  readonly isPlayer: true;
  /**
   * In a crowd, the player gets these objects at the full rate however far they are, such as their party or target. It
   * replaces the last list, and lasts while they are in this room. It shows nothing that they would not otherwise see.
   */
  focusOn(objects: Iterable<Pick<GameObject, "id">>): void;
  /** The name of this room's level. */
  readonly level: string;
  readonly channel: number;
  /** False while their link is down. */
  readonly connected: boolean;
  /** As the server has measured it lately. It is 0 until their link has answered once. */
  readonly roundTripMs: number;
  /** This `join` or `leave` is only the room's move between nodes, by `pack` and `unpack`. */
  readonly carried: boolean;
  /** Starts as the level's, in each room. */
  topSpeedCmPerSecond: number;
  /** Set it while they fly, swim or ride a lift: only their speed and the bounds are checked. False in each new room. */
  ignoresTerrain: boolean;
  /** Stops at the level's bounds. Ends any walk or push. */
  teleport(position: Position): void;
  /** Walks them as a server's object walks. Their own moves are ignored meanwhile, as in a push or a root. */
  walkTo(position: Position, speedCmPerSecond: number, options?: PlayerWalkOptions): void;
  /** Holds them still for this long, from now. It ends any walk, and a later one waits for it. 0 lets go. */
  root(durationMs: number): void;
  /**
   * Moves the player and their data after this tick. Unless they arrive, `refused` runs, once and before their last
   * save, even if they or this room have gone by then. `detail` is the text that `admit` refused with, if any.
   */
  transfer(destination: Destination, refused?: (reason: RefusalReason, detail?: string) => void): void;
  /** Adds an entry, such as a trade, to what operators see of their account. A hook that is undone adds none. */
  addToTrail(kind: string, detail?: string): void;
  /** Replaces this game's private state for them. It is sent if it differs, and after a resume. It ends with this room. */
  setPrivateState(state: MessageInitShape<Private> | DeepReadonly<MessageInitShape<Private>>): void;
  /** Replaces a shared handler's private state for them, as that handler's `world.setPrivateState` does. */
  setPrivateStateOf<Theirs extends DescMessage>(
    handler: { readonly name: string; readonly privateState?: Theirs },
    state: MessageInitShape<Theirs> | DeepReadonly<MessageInitShape<Theirs>>,
  ): void;
  /** Closes their connection after this tick. */
  kick(): void;
  /** For this long, leaving or quitting does not take the body out of the room. 0 lets go. */
  hold(durationMs: number): void;
  /** Resolves true when their data, as it is now or later, is stored, or false if that attempt failed. */
  save(): Promise<boolean>;
  /** Changes their data and some records together, in this room. It does not run if they leave the room first. */
  readonly transact: Transact<[player: Player<Out, State, Private>]>;
}

export interface Destination {
  /** A level's name or type. */
  readonly level: string | number;
  /** One of the level's spawn points, if left out. */
  readonly position?: Position | undefined;
  readonly channel?: number | undefined;
  /** Enters, or opens, the private instance under this key. */
  readonly instanceKey?: string | undefined;
  /** Refuses the transfer if that channel or instance is full or gone, in place of finding or opening another. */
  readonly exact?: boolean | undefined;
}

export interface Party {
  readonly key: string;
  readonly size: number;
}

export interface Applicant extends Identity {
  readonly channel: number | undefined;
  readonly instanceKey: string | undefined;
}

export interface LevelSettings<Options = unknown> {
  readonly type: number;
  readonly name: string;
  readonly tickMs: number;
  readonly bounds: Bounds;
  readonly spawns: readonly Position[];
  readonly topSpeedCmPerSecond: number;
  readonly viewRadiusCm?: number | undefined;
  readonly viewBytesPerSecond: number;
  readonly options: Options;
}

/** A level as its rooms see it. They read its lasting state, and change it only by sending events to its owner. */
export interface Level<Options = unknown, State = unknown, Event = unknown> extends LevelSettings<Options> {
  readonly state: Readonly<State>;
  send(event: Event): void;
}

export interface RoomLevel<Options = unknown, State = unknown, Event = unknown, Answer = unknown>
  extends Level<Options, State, Event> {
  /**
   * Sends an event, and runs `answered` once, as a job, with what `handle` returned, even if this room has ended by then.
   * It waits for the level's state to be saved. It is undefined if `handle` threw or was rolled back.
   */
  ask(event: Event, answered: (answer: Answer | undefined) => void): void;
}

/** State and timers that outlive a level's channels. They are saved, and outlive the server too. */
export interface LevelRules<Options, State, Event, Answer = unknown> {
  readonly initial: State;
  /** Each runs once on state that an earlier build left, in order, whenever a node takes the level. */
  readonly migrations?: Migrations;
  /**
   * Runs whenever a node takes the level. If the level has run before, it can only declare timers. One that it declares
   * as it did before keeps its due time, or stays fired.
   */
  start?(level: LevelOwner<Options, State, Event>): NotAsync;
  /** Given the saved state when no node is running the level. Returns the state to use, or undefined to discard it and its timers. */
  migrate?(saved: unknown): NoInfer<State> | undefined;
  /** Handles one event at a time, and returns the answer for `ask`. A throw undoes all that it did. */
  handle(level: LevelOwner<Options, State, Event>, event: Event): Answer;
}

export interface LevelOwner<Options = unknown, State = unknown, Event = unknown> {
  readonly options: Options;
  readonly log: Logger;
  /** The time as `Date.now()` gives it, so it still means something after a restart. A test's starts from 0. */
  readonly now: number;
  state: State;
  /** Timers have names, and starting one replaces any of the same name. */
  after(name: string, delayMs: number, event: Event): void;
  every(name: string, periodMs: number, event: Event): void;
  /** Fires at the local times that a cron pattern such as "0 6 * * *" names. The zone is UTC, if left out. */
  cron(name: string, pattern: string, event: Event, options?: { readonly timeZone?: string }): void;
  cancel(name: string): void;
  /** Sends a command, as a room's `call` does. It is stored in one transaction with the state, so pay rewards this way. */
  call(account: string, command: string, args?: unknown, id?: string): void;
}

/** Rules that run in every room of every level, such as an inventory's. Clients address them by name. */
export interface SharedHandler<
  In extends DescMessage = DescMessage,
  Out extends DescMessage = DescMessage,
  Private extends DescMessage = DescMessage,
> {
  readonly name: string;
  readonly input?: In;
  readonly output?: Out;
  readonly privateState?: Private;
  /** What `call` can send, as `<handler>.<command>`. */
  readonly commands?: Readonly<Record<string, Command<Out, Private>>>;
  /** For a command, the name of another of these to run in its place, with the same arguments, if it throws. */
  readonly onFailure?: Readonly<Record<string, string>>;
  /** Runs once for each server. */
  start?(world: World<Out, Private>): SharedHooks &
    Pick<Hooks<In, never, never>, "join" | "message" | "leave" | "resume"> & {
      /** As a game's. A player who is in no room is not `present`. */
      request?(player: Player<never, never>, input: MessageShape<In>): Reply<Out>;
    };
}

/** A shared handler's hooks that need no room. One that throws is undone like a `message` hook. */
export interface SharedHooks {
  /** Once for each time in the game, before the `place` hook. A resume or a change of node is not a login. */
  login?(player: OnlinePlayer): NotAsync;
  /** Once for each `login`, on the player's last node, after their last `leave` and before their last save. */
  logout?(player: OnlinePlayer): NotAsync;
  /** Asked before the game's own. With one of these, a player who is in no room may use world chat. */
  allowChat?(player: OnlinePlayer, text: string, scope: ChatScope): Verdict;
}

/** A player who may be in no room. */
export interface OnlinePlayer extends Identity, CharacterAccess, Pick<Contact, "post"> {
  readonly level: string | undefined;
  readonly channel: number | undefined;
  /** Runs in their room if they have one. Otherwise its function is given a player who is not `present`. */
  readonly transact: Transact<[player: Player<never, never>]>;
}

/**
 * Runs in the player's room, with the arguments that were sent, and returns a result for the caller. A throw undoes it. It is
 * written as a method's type so that a command may declare a type for `args`.
 */
export type Command<Out extends DescMessage = DescMessage, Private extends DescMessage = DescMessage> = {
  run(player: Player<never, never>, args: unknown, world: World<Out, Private>): unknown;
}["run"];

export interface World<Out extends DescMessage = DescMessage, Private extends DescMessage = DescMessage>
  extends RecordAccess {
  /** As a room's. */
  readonly wallTimeMs: number;
  readonly log: Logger;
  /** From a hook that runs in a room, the command is stored in one transaction with that room's players. */
  readonly call: Call;
  /** A player on this node. */
  find(who: Who): Contact | undefined;
  /** Reaches a player whatever game they are in, on any node. */
  send(to: Contact | Who, message: MessageInitShape<Out>): void;
  readonly locate: Locate;
  /** Replaces this handler's private state for a player on this node. It is sent if it differs, and after each join and resume. */
  setPrivateState(
    player: Pick<Contact, "id">,
    state: MessageInitShape<Private> | DeepReadonly<MessageInitShape<Private>>,
  ): void;
  /** Any text names a group. Each handler has its own groups. */
  group(name: string): Group<Out>;
  /** Timers run on this node, outside any room, until the server stops. */
  after(delayMs: number, job: () => void): Timer;
  every(periodMs: number, job: () => void): Timer;
}

/** A `Game` as it is written. It has two more types to infer, which serve only to check it. */
interface GameDefinition<
  In extends DescMessage,
  Out extends DescMessage,
  State extends DescMessage,
  Options,
  LevelState,
  LevelEvent,
  LevelAnswer,
  StartEvent,
  Returned,
  Private extends DescMessage,
> extends Omit<Game<In, Out, State, Options, LevelState, LevelEvent, unknown, Private>, "open" | "level"> {
  // TypeScript infers from top to bottom. With a type of its own, a `start` above `handle` does not settle `LevelEvent`.
  readonly level?: Omit<LevelRules<Options, LevelState, LevelEvent, LevelAnswer>, "start"> &
    Pick<LevelRules<Options, LevelState, StartEvent>, "start">;
  open(
    room: Room<Out, State, Private>,
    level: RoomLevel<Options, LevelState, LevelEvent, LevelAnswer>,
  ): Hooks<In, Out, State, Private> & Returned & NoInfer<OnlyHooks<Returned, keyof Hooks<In, Out>>>;
}

export function defineGame<
  In extends DescMessage = never,
  Out extends DescMessage = never,
  State extends DescMessage = never,
  Options = undefined,
  LevelState = undefined,
  LevelEvent = [LevelState] extends [undefined] ? never : unknown,
  LevelAnswer extends NotAsync = NotAsync,
  StartEvent = LevelEvent,
  Returned = unknown,
  Private extends DescMessage = DescMessage,
>(
  game: GameDefinition<In, Out, State, Options, LevelState, LevelEvent, LevelAnswer, StartEvent, Returned, Private>,
): Game<In, Out, State, Options, LevelState, LevelEvent, LevelAnswer, Private> {
  return game as Game<In, Out, State, Options, LevelState, LevelEvent, LevelAnswer, Private>;
}

export function defineShared<
  In extends DescMessage = never,
  Out extends DescMessage = never,
  Returned = unknown,
  Private extends DescMessage = DescMessage,
>(
  handler: Omit<SharedHandler<In, Out, Private>, "start"> & {
    start?(
      world: World<Out, Private>,
    ): ReturnType<NonNullable<SharedHandler<In, Out, Private>["start"]>> &
      Returned &
      NoInfer<OnlyHooks<Returned, keyof ReturnType<NonNullable<SharedHandler["start"]>>>>;
  },
): SharedHandler<In, Out, Private> {
  return handler;
}
