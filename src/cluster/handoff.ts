import type { BudgetsSnapshot } from "../accounts/budgets.js";
import { type ResumeKeys, TICKET_MS } from "../accounts/resume-keys.js";
import type { Migrations, Party, PlayerData } from "../game/game.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import { within } from "../jobs/waits.js";
import type { MapManager } from "../map/map-manager.js";
import { decodeValue, encodeValue, type LeftOut } from "../persistence/codec.js";
import { migrateData } from "../persistence/versions.js";
import type { Environment, Lifecycle } from "../runtime/environment.js";
import type { HandlerMessage } from "../session/handler-messages.js";
import type { PlayerFactory } from "../session/player-factory.js";
import type { PlayerSession } from "../session/player-session.js";
import type { Redirect, Redirects } from "../session/redirects.js";
import type { TransferHistory, UnfinishedTransfers } from "../session/transfer.js";

/** A client whose player is still unsaved after this long is closed, so that it logs in again and does not hang. */
const MAX_HANDOFF_SAVE_MS = 8000;

/** A player between two nodes, as JSON. They have left the first and been saved. */
export interface HandoffState {
  readonly id: string;
  readonly name: string;
  readonly nameVouched: boolean;
  readonly account?: string | undefined;
  readonly roles: readonly string[];
  /** The topics of their groups. */
  readonly groups: readonly string[];
  /** For a guest, the address that their budgets count against. */
  readonly host?: string | undefined;
  readonly party?: Party | undefined;
  readonly gameVersion: string;
  /** Only if there is no store to load it from. */
  readonly data?: string | undefined;
  readonly dataVersion: number;
  /** These stay good, in case the client never gets its redirect. */
  readonly resumeKey: string;
  readonly earlierKeys: readonly string[];
  readonly budgets: BudgetsSnapshot;
  readonly session: number;
  /** Their `RequestLog`, if they have one. */
  readonly requests?: string | undefined;
  /** Each packet in base64. */
  readonly privateStates: readonly (readonly [handler: string, packet: string])[];
  readonly connected: boolean;
  readonly unfinished: UnfinishedTransfers;
  readonly history: TransferHistory;
  /** The first node's clock, which the times in `history` are on. */
  readonly nowMs: number;
}

/** The node that a player is being handed to. */
export interface NextNode {
  /** Resolves with undefined if the node refuses the player, or dies. */
  send(state: HandoffState): Promise<Redirect | undefined>;
  /** How long the player's client is kept waiting for `send`. */
  readonly waitMs: number;
  forward(message: HandlerMessage): void;
}

export interface HandoffDependencies extends Pick<Environment, "timer" | "log" | "stats" | "onError"> {
  readonly map: MapManager;
  readonly factory: PlayerFactory;
  readonly keys: ResumeKeys<PlayerSession>;
  readonly redirects: Redirects;
  readonly lifecycle: Lifecycle;
  readonly hasStore: boolean;
  readonly migrations: Migrations;
  readonly leftOut: LeftOut;
  readonly resumeGraceMs: number;
}

/** Moves a player between nodes. They arrive as someone whose link is down, and their client's ticket resumes them. */
export class Handoff {
  constructor(private readonly dependencies: HandoffDependencies) {}

  /** The player is saved before `send` tells the next node, so that node cannot load stale data. */
  async handOff(player: PlayerSession, unfinished: UnfinishedTransfers, next: NextNode): Promise<void> {
    const { keys, stats, redirects, map, timer, factory, onError } = this.dependencies;
    const resumeKeys = keys.revoke(player);
    let redirect: Redirect | undefined;
    const limit = timer.after(MAX_HANDOFF_SAVE_MS, () => player.close(CloseCode.SERVER_ERROR));
    await player.retire(async () => {
      limit.cancel();
      const answer = next.send(this.stateOf(player, resumeKeys, unfinished));
      const inTime = await within(timer, next.waitMs, Promise.all([answer]));
      // They may yet arrive, and then it is the next node that will log them out.
      if (!inTime) answer.then((late) => (late ? undefined : factory.logOutLate(player))).catch(onError);
      redirect = inTime?.[0];
      if (!redirect) return !inTime;
      stats.count("redirects");
      player.handlerMessages.forwardTo(next.forward);
      if (player.connection) redirects.send(player.connection, redirect);
      player.client = undefined;
      return true;
    });
    limit.cancel();
    if (redirect) return;
    player.connection?.close(CloseCode.SERVER_ERROR);
    if (unfinished.seat) map.find(unfinished.seat.transfer.level)?.allocator.giveBack(unfinished.seat.grant);
  }

  /** Resolves with a ticket, or with undefined if the player cannot come in. */
  async receive(state: HandoffState): Promise<string | undefined> {
    const { factory, lifecycle, migrations, log } = this.dependencies;
    const { name, nameVouched, account, roles, host, party, gameVersion, session } = state;
    let evicted = false;
    const claimant = {
      evicts: false,
      stillWants: (): boolean => !evicted && lifecycle.phase !== "stopping",
      evicted: (): void => {
        evicted = true;
      },
    };
    if (!claimant.stillWants()) return undefined;
    let data: PlayerData | undefined;
    try {
      data = state.data ? migrateData(decodeValue(state.data), state.dataVersion, migrations) : undefined;
    } catch (error) {
      log.error({ err: error, account }, "a player from another node cannot be migrated");
      return undefined;
    }
    const newcomer = {
      id: BigInt(state.id),
      name,
      nameVouched,
      account,
      roles,
      host,
      party,
      gameVersion,
      session,
      data,
    };
    const ticket = await factory.create({ isReturning: true, ...newcomer }, claimant, (player) =>
      this.restore(player, state),
    );
    return typeof ticket === "string" ? ticket : undefined;
  }

  private stateOf(
    player: PlayerSession,
    [resumeKey = "", ...earlierKeys]: string[],
    unfinished: UnfinishedTransfers,
  ): HandoffState {
    const { account, quota } = player;
    const stored = account !== undefined && this.dependencies.hasStore;
    return {
      id: String(player.id),
      name: player.name,
      nameVouched: player.nameVouched,
      account,
      roles: player.roles,
      groups: player.groups,
      host: quota.owner.host,
      party: player.loginParty,
      gameVersion: player.gameVersion,
      data: stored ? undefined : encodeValue(player.data, this.dependencies.leftOut),
      dataVersion: player.dataVersion,
      resumeKey,
      earlierKeys,
      budgets: quota.own.snapshot(),
      session: player.session,
      requests: player.requestsText,
      privateStates: [...(player.privateStates ?? [])].map(([name, bytes]) => [
        name,
        Buffer.from(bytes).toString("base64"),
      ]),
      unfinished,
      history: player.seating.history,
      connected: player.connection !== undefined,
      nowMs: this.dependencies.timer.now(),
    };
  }

  private restore(player: PlayerSession, state: HandoffState): string | undefined {
    const { keys, timer, map, resumeGraceMs } = this.dependencies;
    const { resumeKey, earlierKeys, budgets, unfinished, history } = state;
    keys.adopt(player, [resumeKey, ...earlierKeys]);
    // First, since a studio's hook may close them below. They have arrived even so, and must not be logged out twice.
    const ticket = keys.ticketFor(player);
    player.groups = state.groups;
    player.privateStates = new Map(state.privateStates.map(([name, text]) => [name, Buffer.from(text, "base64")]));
    if (state.requests) player.gameRequests.log.read(state.requests, false);
    player.quota.own.restore(budgets);
    player.awaitResume(state.connected ? TICKET_MS : resumeGraceMs);
    const mergedMs = history.mergedMs === undefined ? undefined : history.mergedMs + timer.now() - state.nowMs;
    player.requests.carryOn(
      unfinished,
      { ...history, mergedMs },
      unfinished.seat && map.find(unfinished.seat.transfer.level),
    );
    return ticket;
  }
}
