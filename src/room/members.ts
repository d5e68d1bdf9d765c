import type { Position } from "../game/game.js";
import { packet } from "../transport/packets.js";
import { Avatar, type AvatarContext } from "./avatar.js";
import type { GameHooks } from "./game-hooks.js";
import type { Arrival, Departure, Exit, LeaveTiming, MemberEvents } from "./port.js";
import type { RoomLevelView } from "./room-level.js";

/** Who is in a room. Each change is a job, so a leave always runs after its join. */
export class Members {
  readonly avatars = new Map<bigint, Avatar>();
  private everJoined = false;

  constructor(
    private readonly context: AvatarContext,
    private readonly hooks: GameHooks,
    private readonly channel: number,
    private readonly random: () => number,
    private readonly level: Pick<RoomLevelView, "answered">,
  ) {}

  join(events: MemberEvents, arrival: Arrival): Avatar {
    const avatar = new Avatar(this.context, events, arrival);
    this.context.loop.enqueue(() => this.add(avatar, arrival));
    return avatar;
  }

  /** "after hold" waits for the hold as it stands now, so that later holds cannot keep the body for ever. */
  leave(avatar: Avatar, when: LeaveTiming): void {
    const { loop } = this.context;
    avatar.leaving = true;
    loop.enqueue(() => {
      if (when === "now") return this.remove(avatar, "left");
      avatar.leavesAtMs = Math.min(avatar.heldUntilMs, avatar.leavesAtMs ?? avatar.heldUntilMs);
      const waitMs = avatar.leavesAtMs - loop.nowMs;
      if (waitMs > 0) loop.timers.after(waitMs, () => this.remove(avatar, "left"));
      else this.remove(avatar, "left");
    });
  }

  relink(avatar: Avatar): void {
    const { loop, replicator } = this.context;
    loop.enqueue(() => {
      const { connection } = avatar.events.player;
      if (!avatar.present || loop.ending || connection === avatar.viewer?.connection) return;
      if (avatar.viewer) {
        replicator.unwatch(avatar, loop.nowMs);
        this.hooks.notify("drop", avatar);
      }
      if (!connection) return;
      this.sendBaseline(avatar);
      this.hooks.notify("resume", avatar);
    });
  }

  removeAll(exit: Exit): void {
    for (const avatar of this.avatars.values()) this.remove(avatar, exit);
  }

  private add(avatar: Avatar, { position, afterRestart }: Arrival): void {
    const { loop, level, terrain } = this.context;
    if (loop.ending || (loop.status === "locked" && !avatar.carried)) {
      // A game that always ends its room before anyone gets in would loop for ever, so that uses up a second chance.
      const blameless = loop.ending === "moved" || (this.everJoined && loop.ending !== "failed");
      this.reportExit(avatar, blameless ? "bounced" : "failed", {
        position: undefined,
        unsent: [],
        joinedUnsent: false,
      });
      return;
    }
    const isUsable = position && !(afterRestart && terrain.isShutOff(position));
    const start = isUsable ? position : (level.spawns[Math.floor(this.random() * level.spawns.length)] as Position);
    avatar.enter(start);
    this.context.bounds.warnIfOutside("arrival", start);
    this.avatars.set(avatar.id, avatar);
    this.everJoined = true;
    loop.environment.stats.count("joins", level.name);
    if (!avatar.carried) avatar.events.player.privateStates?.delete("");
    this.sendBaseline(avatar);
    this.hooks.notify("join", avatar);
    avatar.carried = false;
    if (!avatar.viewer && !loop.ending) this.hooks.notify("drop", avatar);
  }

  private sendBaseline(avatar: Avatar): void {
    const { loop, level, game, replicator } = this.context;
    const { events, visit } = avatar;
    const { type: levelType, tickMs, topSpeedCmPerSecond } = level;
    const value = {
      levelType,
      channel: this.channel,
      visit,
      tickMs,
      topSpeedCmPerSecond,
      requestId: events.requestIdForJoined(),
      inputSchema: game.input?.typeName,
      outputSchema: game.output?.typeName,
      privateStateSchema: game.privateState?.typeName,
      isMatch: game.seats !== undefined,
    };
    const { connection, privateStates } = events.player;
    if (connection) replicator.watch(avatar, connection, packet({ case: "joined", value }));
    for (const state of privateStates?.values() ?? []) replicator.send(avatar, state);
    avatar.moves.restart();
    if (avatar.drive) avatar.drive.isTold = false;
    avatar.body?.placed(loop.nowMs);
    loop.afterSending(() => avatar.present && events.entered(connection !== undefined));
  }

  private remove(avatar: Avatar, exit: Exit): void {
    if (!avatar.present) return;
    const { loop, replicator } = this.context;
    // In this order, `leave` sees only the others in `room.players`, and can still send to the one who goes.
    this.avatars.delete(avatar.id);
    this.hooks.notify("leave", avatar);
    const hadBaseline = avatar.viewer?.cell !== undefined;
    // A client that never got a failed room's baseline need not hear of that room.
    const tellClient = avatar.connected && (hadBaseline || exit !== "failed");
    const unsent = replicator.unwatch(avatar, loop.nowMs);
    avatar.remove();
    this.reportExit(avatar, exit, {
      position: avatar.position,
      unsent: tellClient ? unsent : [],
      joinedUnsent: tellClient && !hadBaseline,
    });
  }

  private reportExit(avatar: Avatar, exit: Exit, last: Pick<Departure, "position" | "unsent" | "joinedUnsent">): void {
    const { loop } = this.context;
    loop.afterSending(() => {
      const { culprit = avatar } = this.hooks;
      avatar.events.exited({
        exit: exit === "failed" && culprit !== avatar ? "bounced" : exit,
        travelMs: avatar.moves.travelMsAt(loop.nowMs),
        carried: avatar.carried,
        result: exit === "closed" ? loop.result : undefined,
        answered: this.level.answered,
        ...last,
      });
    });
  }
}
