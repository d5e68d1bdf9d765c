import { pause } from "../jobs/waits.js";
import type { HostedChannel } from "../map/hosted-channel.js";
import { canServe, type Versions } from "../map/placement/allocator-api.js";
import type { PlayerSession } from "../session/player-session.js";
import type { Redirects } from "../session/redirects.js";
import { seatOf } from "../session/seating-state.js";
import type { Result } from "./calls.js";
import type { LevelAgent } from "./level-agent.js";
import type { Node } from "./node.js";
import type { Eligible } from "./node-loads.js";

/** Few enough that their saves, loads and reconnections are over quickly, which is all that a player feels. */
const PLAYERS_AT_ONCE = 32;

/** More move at once if that is what it takes to start the last of them within this share of the time limit. */
const SCHEDULE_SHARE = 0.7;

/** How long a channel waits for players who are on their way into it. */
const ARRIVALS_MS = 1000;

/** The wait before another try with a channel that its level's leader found no node for. */
const RETRY_MS = 250;
const LOOK_MS = 25;

type LevelList = keyof NonNullable<Result<"listLevels">>;

interface Local {
  readonly players: ReadonlyMap<bigint, PlayerSession>;
  readonly redirects: Redirects;
  readonly dataVersion: number;
}

/** What moves in one step: a channel with its players, or one player who has no seat. */
interface Move {
  readonly players: readonly PlayerSession[];
  /** Undefined while it has to wait. */
  readonly start: (() => void) | undefined;
}

/** Players who move together, and the nodes that could take them. */
export interface DrainPart {
  readonly players: number;
  readonly nodes: readonly string[];
}

/** A node that is about to stop hands its channels and then its unseated players to the others. */
export class Drain {
  private readonly startMs: number;
  /** The levels that each other node has. One that has yet to say counts as having them all. */
  private readonly levelsByNode = new Map<string, Result<"listLevels">>();
  /** Channels that are being handed over, or are waiting for another try. */
  private readonly busy = new Set<HostedChannel>();
  private readonly firstSeenMs = new Map<HostedChannel, number>();
  private readonly inFlight = new Set<PlayerSession>();
  private readonly started = new Set<PlayerSession>();

  constructor(
    private readonly local: Local,
    private readonly agents: readonly LevelAgent[],
    private readonly self: Node,
    private readonly limitMs: number,
  ) {
    this.startMs = self.environment.timer.now();
  }

  /** This node goes on leading any other level, since nobody else could. */
  async levelsThatOthersWouldLead(): Promise<string[]> {
    await this.askForLevels();
    return this.agents.map(({ level }) => level.config.name).filter((level) => this.anyOther(level, "wanted"));
  }

  /** Moves nothing. */
  async plan(): Promise<DrainPart[]> {
    await this.askForLevels();
    const seats = new Map<object, { level: string | undefined; players: PlayerSession[] }>();
    for (const player of this.local.players.values()) {
      const seat = seatOf(player.seating.state);
      const together = seat?.hosted?.channel ?? player;
      const part = seats.get(together) ?? { level: seat?.level.config.name, players: [] };
      seats.set(together, part);
      part.players.push(player);
    }
    return [...seats.values()].map(({ level, players }) => ({
      players: players.length,
      nodes: this.self.loads.withRoom(this.takes(level, players)),
    }));
  }

  /**
   * Ends when all that can move has gone, when no other node has room, or at the time limit. It never waits for a call,
   * so that a node which has stopped answering cannot delay the last saves.
   */
  async run(): Promise<void> {
    const { timer } = this.self.environment;
    while (timer.now() < this.startMs + this.limitMs && this.anyOther()) {
      void this.askForLevels();
      const moves = this.movesLeft();
      const hasEvents = this.agents.some((agent) => agent.unsentEvents > 0 && this.anyOther(agent.level.config.name));
      const isHandingOver = this.local.redirects.size > 0 || this.agents.some((agent) => agent.isHandingOver);
      if (moves.length === 0 && !hasEvents && !isHandingOver) return;
      this.startSome(moves);
      await pause(timer, LOOK_MS);
    }
  }

  private startSome(moves: readonly Move[]): void {
    const { inFlight, started } = this;
    // One whose saves fail, or whose seat has lapsed, would keep others waiting to no purpose.
    for (const player of inFlight) {
      if (!this.local.players.has(player.id) || player.saves?.isFailing) inFlight.delete(player);
    }
    const total = moves.reduce(
      (sum, { players }) => sum + players.filter((each) => !started.has(each)).length,
      started.size,
    );
    const due = (total * (this.self.environment.timer.now() - this.startMs)) / (this.limitMs * SCHEDULE_SHARE);
    for (const { players, start } of moves) {
      if (!start) continue;
      const added = players.filter((player) => !inFlight.has(player)).length;
      const fits = added === 0 || inFlight.size === 0 || inFlight.size + added <= PLAYERS_AT_ONCE;
      if (!fits && started.size >= due) continue;
      for (const player of players) for (const set of [inFlight, started]) set.add(player);
      start();
    }
  }

  /** Leaves out what no other node could take, which is closed at the end. */
  private movesLeft(): Move[] {
    const seated = new Map<HostedChannel, PlayerSession[]>();
    const unseated: Move[] = [];
    for (const player of this.local.players.values()) {
      const channel = seatOf(player.seating.state)?.hosted?.channel;
      if (channel) (seated.get(channel) ?? seated.set(channel, []).get(channel))?.push(player);
      else if (this.canMove(undefined, [player])) unseated.push(this.playerMove(player));
    }
    // A channel with nobody in it is keeping a seat for someone who is on their way here, and must be sent on.
    const channels = this.agents.flatMap((agent) =>
      [...agent.level.channels.values()].flatMap((channel) => {
        const players = seated.get(channel) ?? [];
        const movable = channel.moved || this.canMove(agent.level.config.name, players);
        return movable ? this.channelMove(agent, channel, players) : [];
      }),
    );
    return [...channels, ...unseated];
  }

  private playerMove(player: PlayerSession): Move {
    const { seating, saves } = player;
    const start = (): void => {
      const node = this.self.loads.pick(1, this.takes(undefined, [player]));
      if (node !== undefined) seating.redirect(node);
    };
    const isReady = seating.state.kind === "unseated" && !seating.isBusy && !saves?.isFailing;
    return { players: [player], start: isReady ? start : undefined };
  }

  private channelMove(agent: LevelAgent, channel: HostedChannel, players: readonly PlayerSession[]): Move {
    const { timer, onError } = this.self.environment;
    const sinceMs = this.firstSeenMs.get(channel) ?? timer.now();
    this.firstSeenMs.set(channel, sinceMs);
    const awaitsArrivals = channel.room.count().players < channel.seats.size && timer.now() < sinceMs + ARRIVALS_MS;
    // A player cannot leave this node unsaved, so while saves fail they are better off playing here.
    const isFailing = players.some(({ saves }) => saves?.isFailing);
    const handOver = async (): Promise<void> => {
      this.busy.add(channel);
      await agent.handOver(channel, this.needsOf(players));
      if (channel.moved) return;
      for (const player of players) for (const set of [this.inFlight, this.started]) set.delete(player);
      await pause(timer, RETRY_MS);
      this.busy.delete(channel);
    };
    const isReady = !this.busy.has(channel) && !awaitsArrivals && !isFailing;
    return { players, start: isReady ? (): void => void handOver().catch(onError) : undefined };
  }

  private canMove(level: string | undefined, players: readonly PlayerSession[]): boolean {
    return this.self.loads.withRoom(this.takes(level, players)).length > 0;
  }

  private takes(level: string | undefined, players: readonly PlayerSession[]): Eligible {
    const needs = this.needsOf(players);
    return (node, info) => this.isOtherWith(node, level) && needs.every((each) => canServe(info, each));
  }

  /** Even a channel with nobody in it needs this node's data version, for those who are on their way into it. */
  private needsOf(players: readonly PlayerSession[]): Versions[] {
    const clients = new Set(["", ...players.map(({ gameVersion }) => gameVersion)]);
    return [...clients].map((gameVersion) => ({ gameVersion, dataVersion: this.local.dataVersion }));
  }

  private anyOther(level?: string, list?: LevelList): boolean {
    return this.self.loads.withRoom((node) => this.isOtherWith(node, level, list)).length > 0;
  }

  private isOtherWith(node: string, level: string | undefined, list: LevelList = "names"): boolean {
    const levels = this.levelsByNode.get(node)?.[list];
    return node !== this.self.node && (level === undefined || (levels?.includes(level) ?? true));
  }

  private async askForLevels(): Promise<void> {
    const ask = async (node: string): Promise<void> => {
      this.levelsByNode.set(node, undefined);
      const levels = await this.self.peers.ask(node, "listLevels", {});
      if (levels) this.levelsByNode.set(node, levels);
      else this.levelsByNode.delete(node);
    };
    await Promise.all(
      this.self.loads.withRoom((node) => node !== this.self.node && !this.levelsByNode.has(node)).map(ask),
    );
  }
}
