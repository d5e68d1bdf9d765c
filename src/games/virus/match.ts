import {
  type Move as MoveRequest,
  OverReason,
  RejectReason,
  type VirusEventSchema,
} from "../../gen/zoneline/virus/v1/virus_pb.js";
import type { Player, Room, Timer } from "../../index.js";
import { type Results, resultKeyFor } from "./results.js";
import {
  applyMove,
  type Board,
  type Ending,
  endingOf,
  type Fault,
  faultIn,
  leaderOf,
  opponentOf,
  type PlayerIndex,
  scoresOf,
  startingBoard,
} from "./rules.js";

const MOVE_MS = 30_000;
const BARRIER_MS = 3000;
const ARRIVAL_MS = 3000;

const FAULTS: Record<Fault, RejectReason> = {
  offBoard: RejectReason.OFF_BOARD,
  notYourCell: RejectReason.NOT_YOUR_CELL,
  occupied: RejectReason.OCCUPIED,
  tooFar: RejectReason.TOO_FAR,
};

const ENDINGS: Record<Ending, OverReason> = { noMoves: OverReason.NO_MOVES, noClones: OverReason.NO_CLONES };

export type VirusRoom = Room<typeof VirusEventSchema, never>;
export type VirusPlayer = Player<typeof VirusEventSchema, never>;

/** The wait, after a move, for both clients to finish animating it. */
interface Barrier {
  readonly cellsBefore: readonly number[];
  readonly moved: { turn: number; from: number; to: number; infected: number[]; playerIndex: PlayerIndex };
  readonly finished: [boolean, boolean];
}

/** A match's state, except for its timer, as plain data. */
interface MatchState {
  /** Object IDs and names, by player index. */
  readonly ids: readonly string[];
  readonly names: string[];
  readonly resultKey: string;
  board: Board;
  turn: number;
  barrier?: Barrier | undefined;
}

export interface PackedMatch {
  readonly state: MatchState;
  readonly timeLeftMs: number;
}

/** A match between two players, from its first turn to its result. */
export class Match {
  private timer: Timer | undefined;
  private deadlineMs = 0;
  private over = false;

  private constructor(
    private readonly room: VirusRoom,
    private readonly results: Results,
    private readonly state: MatchState,
    waitMs: number,
  ) {
    room.lock();
    this.wait(waitMs);
  }

  /** Starts a match between the room's two players, in the order that they joined. */
  static start(room: VirusRoom, results: Results): Match {
    const players = [...room.players.values()];
    const [ids, names] = [players.map(({ id }) => String(id)), players.map(({ name }) => name)];
    const resultKey = resultKeyFor(room.wallTimeMs, ids);
    const match = new Match(room, results, { ids, names, resultKey, board: startingBoard(), turn: 1 }, MOVE_MS);
    for (const player of players) match.show(player);
    return match;
  }

  /**
   * Resumes a match that came from another node. The handoff does not count against the timer, and the players get time
   * to reconnect. A player who never does runs out of time.
   */
  static unpack(room: VirusRoom, results: Results, { state, timeLeftMs }: PackedMatch): Match {
    return new Match(room, results, state, Math.max(timeLeftMs, ARRIVAL_MS));
  }

  pack(): PackedMatch {
    return { state: this.state, timeLeftMs: this.timeLeftMs };
  }

  /** Sends a player the whole state of the match, so that it does not matter what they missed. */
  show(player: VirusPlayer): void {
    const { board, barrier, names, resultKey } = this.state;
    const cells = [...(barrier?.cellsBefore ?? board.cells)];
    const value = { playerIndex: this.indexOf(player), board: cells, names, resultKey };
    player.send({ kind: { case: "started", value } });
    player.send(barrier ? { kind: { case: "moved", value: barrier.moved } } : this.turnStarted());
    const opponent = this.opponentOf(player);
    if (opponent && !opponent.connected) this.reportLink(opponent);
  }

  /** Tells a player's opponent whether their link is up. */
  reportLink(player: VirusPlayer): void {
    this.opponentOf(player)?.send({ kind: { case: "opponentLink", value: { connected: player.connected } } });
  }

  /** Makes the move, or says why not. */
  move(player: VirusPlayer, { turn, from, to }: MoveRequest): RejectReason | undefined {
    const { state } = this;
    const playerIndex = this.indexOf(player);
    if (state.barrier) return RejectReason.BARRIER;
    if (playerIndex !== state.board.toMove) return RejectReason.NOT_YOUR_TURN;
    if (turn !== state.turn) return RejectReason.WRONG_TURN;
    const fault = faultIn(state.board, { from, to });
    if (fault) return FAULTS[fault];

    const { board, infected } = applyMove(state.board, { from, to });
    const moved = { turn, from, to, infected, playerIndex };
    state.barrier = { cellsBefore: state.board.cells, moved, finished: [false, false] };
    state.board = board;
    this.room.broadcast({ kind: { case: "moved", value: moved } });
    this.wait(BARRIER_MS);
    return undefined;
  }

  finishTurn(player: VirusPlayer, turn: number): void {
    const { barrier } = this.state;
    if (!barrier || turn !== this.state.turn) return;
    barrier.finished[this.indexOf(player)] = true;
    if (barrier.finished.every(Boolean)) this.passBarrier();
  }

  /** A player who leaves forfeits, unless the last move has been made: then the result on the board stands. */
  leave(player: VirusPlayer): void {
    if (!this.over && !this.endIfDecided()) this.end(opponentOf(this.indexOf(player)), OverReason.LEFT);
  }

  private get timeLeftMs(): number {
    return Math.max(0, Math.round(this.deadlineMs - this.room.now));
  }

  private indexOf({ id }: VirusPlayer): PlayerIndex {
    return this.state.ids[0] === String(id) ? 0 : 1;
  }

  private opponentOf({ id }: VirusPlayer): VirusPlayer | undefined {
    return [...this.room.players.values()].find((other) => other.id !== id);
  }

  private turnStarted(): Parameters<VirusPlayer["send"]>[0] {
    const { turn, board } = this.state;
    return { kind: { case: "turnStarted", value: { turn, playerIndex: board.toMove, timeLeftMs: this.timeLeftMs } } };
  }

  /** Restarts the match's one timer, which limits the wait for the `barrier` if there is one, or else for a move. */
  private wait(durationMs: number): void {
    this.timer?.cancel();
    this.deadlineMs = this.room.now + durationMs;
    this.timer = this.room.after(durationMs, () => {
      if (this.state.barrier) this.passBarrier();
      else this.end(opponentOf(this.state.board.toMove), OverReason.TIMED_OUT);
    });
  }

  private passBarrier(): void {
    if (this.endIfDecided()) return;
    this.state.barrier = undefined;
    this.state.turn++;
    this.wait(MOVE_MS);
    this.room.broadcast(this.turnStarted());
  }

  private endIfDecided(): boolean {
    const { board } = this.state;
    const ending = endingOf(board);
    if (ending) this.end(leaderOf(board), ENDINGS[ending]);
    return ending !== undefined;
  }

  private end(winner: PlayerIndex | undefined, reason: OverReason): void {
    this.over = true;
    this.room.counter("virus_matches", "Virus War matches that reached a result").add();
    const result = { winner, scores: scoresOf(this.state.board), reason };
    this.results.add(this.state.resultKey, result);
    this.room.close({ kind: { case: "over", value: result } });
  }
}
