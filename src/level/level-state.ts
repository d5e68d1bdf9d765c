import { GAME_LIMITS } from "../game/checks.js";
import { deferred } from "../jobs/deferred.js";
import { JobQueue } from "../jobs/job-queue.js";
import type { Timer } from "../jobs/job-timer.js";
import type { SentCommand } from "../persistence/command-storage.js";
import type { SaveUnit } from "../persistence/save-group.js";
import type { Parts } from "../persistence/storage.js";
import type { Environment } from "../runtime/environment.js";
import { Answers, isGameEvent } from "./level-asks.js";
import type { LevelSnapshot } from "./level-copy.js";
import type { LevelHolder } from "./level-document.js";
import { ENTRY, type EntryNews, entriesOf, LevelEntries, NO_REVISION, revisionOf } from "./level-entries.js";
import { LevelRulesRunner, type RuledLevel } from "./level-rules.js";
import type { LevelSaves } from "./level-saves.js";

/** From a change to its save, unless an answer or a command is waiting for that. */
const LEVEL_SAVE_MS = 1000;

/** Owns what all of a level's channels share. It handles their events in order, and saves and publishes the result. */
export class LevelState implements LevelHolder {
  readonly entries: LevelEntries;
  private readonly rules: LevelRulesRunner;
  private readonly answers: Answers;
  private readonly events: JobQueue;
  /** Resolves once events are handled, or with the reason why they never will be. */
  private readonly running = deferred<unknown>();
  private readonly afterDrain: (() => void)[] = [];
  private snapshot!: LevelSnapshot;
  private savedRevision = NO_REVISION;
  /** What has happened since the last `announce`. */
  private news = { isChanged: false, isAwaited: false };
  private draining: Timer | undefined;
  private phase: "loading" | "running" | "stopped" = "loading";
  private mayWrite = false;

  constructor(
    level: RuledLevel,
    private readonly environment: Environment,
    private readonly onChange: () => void,
    /** Undefined if the level is not saved. */
    private readonly saves?: LevelSaves,
  ) {
    this.entries = new LevelEntries(saves !== undefined);
    this.answers = new Answers(this.entries);
    this.events = new JobQueue(environment.onError);
    this.rules = new LevelRulesRunner(level, this.entries, saves?.persistence.commands, environment, {
      due: (event): void => {
        this.rules.handle(event, false);
        this.announce();
      },
      changed: (): void => {
        this.news.isChanged = true;
      },
      sent: (command): void => {
        this.entries.set("command", JSON.stringify([command.account, command.id]), JSON.stringify(command));
        this.news.isChanged = true;
        if (this.mayWrite && this.phase === "running") this.store(command);
      },
    });
  }

  get standing(): LevelHolder["standing"] {
    if (this.saves?.isLeader()) return "leader";
    return this.phase === "stopped" ? "former leader" : "unsure";
  }

  get mustSave(): boolean {
    return this.mayWrite && this.revision > this.savedRevision;
  }

  /**
   * Carries on from `snapshot`, or from what is stored if that is newer. Version 0 means that no node is running the
   * level. Resolves once it handles events, and rejects if what was saved cannot be used.
   */
  async start(snapshot: LevelSnapshot): Promise<void> {
    const { saves } = this;
    this.snapshot = snapshot;
    const revision = snapshot.version > 0 ? revisionOf(new Map(Object.entries(snapshot.entries))) : NO_REVISION;
    if (saves) saves.open(this, revision).catch(this.environment.onError);
    else this.loaded(new Map(), false);
    void saves?.persistence.started.then(() => {
      this.mayWrite = true;
      if (this.phase !== "running") return;
      this.storeCommands();
      if (this.mustSave) saves.request(0);
    });
    const error = await this.running.promise;
    if (error) throw error;
  }

  /** Resolves false if the level stops first. */
  async isRunning(): Promise<boolean> {
    await this.running.promise;
    return this.phase === "running";
  }

  /** What has changed since the last call, or all there is if `isWhole`. Undefined until the level is running. */
  takeNews(isWhole: boolean): (EntryNews & { readonly savedRevision: number }) | undefined {
    if (this.phase !== "running") return undefined;
    return { ...this.entries.takeNews(isWhole), savedRevision: this.saves ? this.savedRevision : this.revision };
  }

  stop(): void {
    if (this.phase === "stopped") return;
    this.drain();
    const mustSave = this.phase === "running" && this.mayWrite;
    this.phase = "stopped";
    this.rules.timers.stop();
    this.running.resolve(undefined);
    this.saves?.close(mustSave).catch(this.environment.onError);
  }

  /** In a cluster, `from` and `number` say which node's event this is. One that is sent again is skipped. */
  post(event: string, from?: string, number = 0): void {
    if (this.phase === "stopped") return;
    // All rooms share this queue. When it is full it is drained now, since a throw would fail an unrelated room.
    if (this.events.size >= GAME_LIMITS.levelEventsWaiting) this.drain();
    this.events.post(() => {
      if (from !== undefined && number <= Number(this.entries.get("lastEvent", from) ?? 0)) return;
      if (from !== undefined) this.entries.set("lastEvent", from, String(number));
      this.handle(event);
    });
    this.draining ??= this.environment.timer.after(0, () => this.drain());
  }

  forgetNodes(isGone: (node: string) => boolean): void {
    for (const node of entriesOf(this.entries.all, "lastEvent").keys()) {
      if (isGone(node)) this.entries.set("lastEvent", node, undefined);
    }
    this.answers.forgetOld(this.rules.now);
  }

  /**
   * A room has sent an event, or read the state. If either may have moved an item that is not yet saved, the room's
   * players are next saved in one commit with the level.
   */
  groupWith(room: SaveUnit, hasSent: boolean): void {
    const { document, persistence } = this.saves ?? {};
    if (!document || !persistence?.isSavedWithRooms || this.phase !== "running") return;
    if (hasSent && this.events.size > 0) {
      const ended = persistence.saves.jobPosted(room, document, { runNow: () => this.drain() });
      this.afterDrain.push(() => ended(true));
    } else if (hasSent || this.revision > this.savedRevision) persistence.saves.groupTogether(room, document);
  }

  /** The wall clock has stepped, so the timers are no longer armed for the right moment. */
  followWallClock(): void {
    if (this.phase === "running") this.rules.timers.startAll();
  }

  /** Sets the state from outside the game's rules, for a test. */
  replace(state: unknown): void {
    this.drain();
    this.rules.apply(() => Object.assign(this.rules, { state }));
    this.announce();
  }

  loaded(stored: Parts, isNewer: boolean): void {
    const { phase, snapshot, entries, rules } = this;
    try {
      if (phase === "loading" && snapshot.version === 0) this.startAfresh(stored);
      else if (phase === "loading") {
        rules.takeOver(isNewer ? stored : new Map(Object.entries(snapshot.entries)));
        // These were stored with their state, perhaps so long ago that their receipts are gone.
        const sent = this.revision > revisionOf(stored) ? [] : entriesOf(entries.all, "command").keys();
        for (const key of sent) entries.set("command", key, undefined);
      } else if (isNewer) this.discardUnsaved(stored);
    } catch (error) {
      // Saving now would replace what a later version may be able to read.
      rules.log.error({ err: error }, "cannot restore the level's saved state");
      this.running.resolve(error);
      this.phase = "loading";
      this.stop();
      return;
    }
    this.savedRevision = Math.max(revisionOf(stored), 0);
    if (phase === "stopped") return;
    this.phase = "running";
    if (phase === "loading" && this.mayWrite) this.storeCommands();
    this.running.resolve(undefined);
    this.news.isAwaited = true;
    this.drain();
  }

  saved(revision: number): void {
    this.savedRevision = revision;
    if (this.phase === "running") this.onChange();
  }

  private get revision(): number {
    return Number(this.entries.get("revision") ?? 0);
  }

  /** A level that is as the game first made it is not written, so that a server with nothing to keep makes no file. */
  private startAfresh(stored: Parts): void {
    this.rules.start(stored, this.saves?.persistence.keepsAnswers);
    const isSame = ([name, text]: [string, string]): boolean => this.entries.all.get(name) === text;
    this.news.isChanged ||= stored.size > 0 && !(stored.size === this.entries.all.size && [...stored].every(isSame));
  }

  /** Another server has saved the level, or a player whose save was grouped with it has been rolled back. */
  private discardUnsaved(stored: Parts): void {
    const { entries, savedRevision, saves } = this;
    if (saves?.document) saves.document.hasLostChanges = this.revision > savedRevision;
    const lastEvents = [...entries.all].filter(([name]) => name.startsWith(ENTRY.lastEvent));
    const kept = [...stored].filter(([name]) => !name.startsWith(ENTRY.answer));
    const voided = this.answers.voidedAfter(savedRevision);
    if (stored.size === 0) this.rules.start(stored);
    this.rules.adopt(new Map([...(stored.size > 0 ? kept : entries.all), ...lastEvents, ...voided]));
  }

  /** Those that had to wait until the state that they belong to could be written. */
  private storeCommands(): void {
    for (const text of entriesOf(this.entries.all, "command").values()) this.store(JSON.parse(text));
  }

  private store(command: SentCommand): void {
    const { document, persistence } = this.saves as LevelSaves;
    void persistence.commands?.store(command, document as SaveUnit).then(() => {
      this.entries.set("command", JSON.stringify([command.account, command.id]), undefined);
    });
  }

  private drain(): void {
    this.draining?.cancel();
    this.draining = undefined;
    if (this.phase !== "running") return;
    this.events.drain();
    this.announce();
    for (const ended of this.afterDrain.splice(0)) ended();
  }

  private handle(event: string): void {
    const { rules, news } = this;
    if (isGameEvent(event)) rules.handle(event, false);
    else if (
      this.answers.take(event, (asked) => {
        const text = rules.handle(asked, true);
        return [this.revision + Number(news.isChanged), rules.now, text];
      })
    )
      news.isAwaited = true;
  }

  /** Calls `onChange` once per batch of events, since each call sends news to every room on every node. */
  private announce(): void {
    const { isChanged, isAwaited } = this.news;
    if (!isChanged && !isAwaited) return;
    this.news = { isChanged: false, isAwaited: false };
    if (isChanged) this.entries.set("revision", "", String(this.revision + 1));
    this.onChange();
    if (this.mustSave) this.saves?.request(isAwaited ? 0 : LEVEL_SAVE_MS);
  }
}
