import type { Pose } from "../game/game.js";
import { toPose } from "../game/pose.js";
import type { MoveInput } from "../transport/move-decoder.js";
import type { Avatar, AvatarContext } from "./avatar.js";
import { wantsToMove } from "./drive.js";
import type { GameHooks } from "./game-hooks.js";

/** An avatar, its move and when that arrived, then the next avatar. One flat array, so that queueing a move allocates nothing. */
type Batch = (Avatar | MoveInput | number)[];

/** Reads the fields that `apply` will, in a loop so short that its cache misses overlap. The result means nothing. */
function prefetch(batch: Batch): boolean {
  let sum = 0;
  for (let at = 0; at < batch.length; at += 3) {
    const { x, sentX, moves, body, dirty, dismissed, drive } = batch[at] as Avatar;
    const { visit } = batch[at + 1] as MoveInput;
    sum += x + sentX + moves.bankCm + (body?.savedEffort ?? 0) + visit + (dirty || dismissed || drive ? 1 : 0);
  }
  return sum > 0;
}

/** Checks and applies a room's moves, in order with its other jobs. Moves that arrive in a row share one job. */
export class MoveQueue {
  /** Stored only because V8 removes reads whose result nothing uses. */
  prefetched = false;
  /** The batch that new moves join, until another job is queued behind it. */
  private batch: Batch | undefined;
  /** The latest move of each player whose body has yet to pay for its earlier ones. */
  private readonly waiting = new Map<Avatar, [move: MoveInput, arrivedMs: number]>();

  constructor(
    private readonly context: Pick<AvatarContext, "loop" | "level" | "walks" | "watches">,
    private readonly game: GameHooks,
  ) {
    context.loop.onJobBoundary = (): void => {
      this.batch = undefined;
    };
  }

  add(avatar: Avatar, move: MoveInput): void {
    const { loop } = this.context;
    (this.batch ?? this.startBatch()).push(avatar, move, loop.environment.timer.arrivedMs ?? loop.nowMs);
  }

  private startBatch(): Batch {
    const batch: Batch = [];
    this.context.loop.enqueue(() => this.applyAll(batch));
    this.batch = batch;
    return batch;
  }

  private applyAll(batch: Batch): void {
    const { environment } = this.context.loop;
    this.prefetched = prefetch(batch);
    for (let at = 0; at < batch.length; at += 3) {
      try {
        this.apply(batch[at] as Avatar, batch[at + 1] as MoveInput, batch[at + 2] as number);
      } catch (error) {
        environment.onError(error);
      }
    }
    this.context.watches.tellGame();
  }

  /** A move is judged as of when it arrived, so that a stall of this thread costs an honest player nothing. */
  private apply(avatar: Avatar, move: MoveInput, arrivedMs: number): void {
    const { x, y, z, yaw, animation, lastCorrection, visit } = move;
    const { moves, teleports, drive } = avatar;
    if (!avatar.acceptsInput || moves.isStale(visit, lastCorrection, arrivedMs)) return;
    if (drive && (drive.isTold || avatar.isDriven)) {
      if (avatar.walk?.endsOnMove && !avatar.isPinned && wantsToMove(drive, move))
        this.context.walks.finish(avatar.walk, "interrupted");
      return;
    }
    if (avatar.body?.isReady(arrivedMs) === false) {
      this.postpone(avatar, move, arrivedMs);
      return;
    }
    if (this.waiting.size > 0) this.waiting.delete(avatar);
    const to = { x, y, z, yaw: (yaw % 360) | 0, animation };
    const isInReach = moves.allows(avatar, to, arrivedMs);
    const body = isInReach && !avatar.ignoresTerrain ? avatar.body : undefined;
    const groundCm = body ? body.costCm(avatar.position, to, moves.bankCm, moves.jumpCmPerSecond, arrivedMs) : 0;
    const allowed =
      isInReach && groundCm <= moves.bankCm && (!this.game.hooks.allowMove || this.gameAllows(avatar, to));
    // The game may have taken them over from `allowMove`.
    if (avatar.teleports !== teleports || (avatar.drive && avatar.isDriven)) return;
    const { loop, level, watches } = this.context;
    if (allowed) {
      moves.spend(avatar, to, groundCm);
      body?.moved();
      watches.move(avatar, to);
    } else if (moves.correct(loop.nowMs)) {
      loop.environment.stats.count("corrections", level.name);
      if (body?.landing) watches.move(avatar, toPose(body.landing, avatar, level.bounds));
      avatar.sendCorrection();
    }
  }

  private postpone(avatar: Avatar, move: MoveInput, arrivedMs: number): void {
    const { loop } = this.context;
    if (this.waiting.size === 0) {
      loop.enqueue(() => {
        const batch = [...this.waiting].flat(2);
        for (const { body } of this.waiting.keys()) body?.isReady(loop.nowMs);
        this.waiting.clear();
        this.applyAll(batch);
      });
    }
    this.waiting.set(avatar, [move, arrivedMs]);
  }

  private gameAllows(avatar: Avatar, to: Pose): boolean {
    return this.game.guardFor(avatar, () => this.game.hooks.allowMove?.(avatar, to)) === true;
  }
}
