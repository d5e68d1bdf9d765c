import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Logger } from "pino";
import { deferred } from "../../jobs/deferred.js";
import { demoUrl } from "../../ops/pages.js";
import type { Places } from "../../server/development.js";
import { SettingError } from "../../server/options.js";
import { filesNamedIn } from "../config-file.js";
import { findConfigFile } from "../settings.js";
import { onSignals } from "../signals.js";
import { Changes } from "./changes.js";
import { generate, needsGenerating } from "./generate.js";
import { withImports } from "./imports.js";
import type { Answer, DevFlags, Urls } from "./protocol.js";
import { readableLog } from "./readable-log.js";
import { Runner } from "./runner.js";

const FILES_NAMED = 3;

async function loadAndTry(next: Runner, trial: Runner): Promise<Answer> {
  const failure = (await Promise.all([next.loaded, trial.loaded])).find(({ kind }) => kind === "failed");
  return failure ?? trial.ask({ kind: "try" });
}

/** Watches a project, and keeps the newest version of it that works running. Each version has a process of its own. */
export class Supervisor {
  private readonly log: Logger;
  private readonly config: string;
  private readonly folder: string;
  private readonly changes: Changes;
  /** It lasts through restarts, so that tokens do. */
  private readonly secret = randomBytes(32);
  private readonly flags: DevFlags;
  private places: Places = new Map();
  /** The version that has the players. */
  private current: Runner | undefined;
  /** The version that is loading to replace it, and then that version's trial. */
  private starting: Runner[] = [];
  /** What the current version's trial threw too. A game may need something that only its real rooms have. */
  private excused = new Set<string>();
  private urls: Urls | undefined;
  private isGenerated = false;
  private isStopping = false;
  /** Resolved by a change, or by a signal to stop. */
  private woken = deferred<void>();

  constructor(flags: DevFlags) {
    const config = findConfigFile(flags.config);
    if (!config) throw new SettingError("there is no zoneline.yaml here. Start a project with: zoneline init FOLDER");
    if (!existsSync(config)) throw new SettingError(`--config ${config}: there is no such file`);
    this.flags = { ...flags, config };
    this.log = readableLog(flags.logLevel);
    this.config = resolve(config);
    this.folder = dirname(this.config);
    const onError = (error: unknown): void => this.log.warn(`cannot watch every file: ${error}`);
    this.changes = new Changes(this.folder, () => this.woken.resolve(), onError);
  }

  async run(): Promise<void> {
    const stop = (): void => {
      this.isStopping = true;
      this.woken.resolve();
    };
    onSignals(this.log, stop, () => {
      for (const runner of [this.current, ...this.starting]) runner?.kill();
    });
    await this.changes.ready;
    while (!this.isStopping) {
      const problem = await this.update();
      if (problem && !this.isStopping) {
        this.log.error(problem);
        this.log.warn(this.current ? "the last good version is still running" : "waiting for a change");
      }
      if (!this.isStopping) await this.woken.promise;
    }
    await Promise.all([this.changes.close(), this.current?.end()]);
  }

  /** Runs what is on disk now. Resolves with the problem, if it cannot. */
  private async update(): Promise<string | undefined> {
    const problem = await this.takeChanges();
    if (problem || this.isStopping) return problem;
    await this.watchUsedFiles();
    // The trial has a process of its own, so that what it leaves in the game's variables never meets a player.
    const [next, trial] = [new Runner(this.flags), new Runner(this.flags)];
    this.starting = [next, trial];
    try {
      // Code that never finishes loading is given up at the next change.
      const tried = await Promise.race([loadAndTry(next, trial), this.woken.promise]);
      trial.kill();
      if (tried?.kind !== "tried") return tried?.kind === "failed" ? tried.problem : undefined;
      const fault = tried.thrown.find(({ message }) => !this.excused.has(message));
      if (fault && this.current) return `an empty room threw when it was tried: ${fault.description}`;
      if (fault) this.log.warn(`an empty room threw when it was tried: ${fault.description}`);
      const failure = await this.replaceWith(next);
      if (!failure) this.excused = new Set(tried.thrown.map(({ message }) => message));
      return failure;
    } finally {
      if (next !== this.current) next.kill();
      this.starting = [];
    }
  }

  /** A configuration that cannot be read leaves the list as it was. The runner says what is wrong with it. */
  private async watchUsedFiles(): Promise<void> {
    const named = await filesNamedIn(this.config).catch(() => undefined);
    if (named) await this.changes.watchUsed([this.config, ...named.meshes, ...(await withImports(named.modules))]);
  }

  /** Generates code until it matches the schemas. What that writes joins these changes, and causes no second restart. */
  private async takeChanges(): Promise<string | undefined> {
    for (let isFirst = true; ; isFirst = false) {
      const files = await this.changes.take();
      this.woken = deferred();
      if (isFirst && files.length > 0) {
        const more = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : "";
        this.log.info(`changed: ${files.slice(0, FILES_NAMED).join(", ")}${more}`);
      }
      if (files.some(needsGenerating)) this.isGenerated = false;
      if (this.isGenerated) return undefined;
      const problem = await generate(this.folder);
      if (problem) return problem;
      this.isGenerated = true;
    }
  }

  private async replaceWith(next: Runner): Promise<string | undefined> {
    const last = this.current;
    this.current = undefined;
    const stopped = await last?.ask({ kind: "stop" });
    if (stopped?.kind === "stopped") this.places = stopped.places;
    if (stopped?.kind === "failed") this.log.error(`the last version did not save and stop: ${stopped.problem}`);
    const problem = await this.start(next);
    // Some faults show only with the database open and the port free, such as a throw in a level's `migrate`.
    if (problem && last) await this.start(last);
    if (last !== this.current) await last?.end();
    if (!problem) void next.ended.then((how) => this.ended(next, how));
    return problem;
  }

  private async start(runner: Runner): Promise<string | undefined> {
    const { secret, places, urls: last, log } = this;
    const answer = await runner.ask({ kind: "start", secret, places, last });
    if (answer.kind !== "listening") return answer.kind === "failed" ? answer.problem : undefined;
    const { url, opsUrl } = answer;
    this.current = runner;
    this.places = new Map();
    this.urls = { url, opsUrl };
    if (url !== last?.url || opsUrl !== last.opsUrl) {
      log.info(`play at ${demoUrl(opsUrl)}\nconsole: ${opsUrl}\nclients: ${url}`);
    } else if (this.starting.includes(runner)) log.info("restarted");
    return undefined;
  }

  private ended(runner: Runner, how: string): void {
    if (runner !== this.current) return;
    this.current = undefined;
    if (!this.isStopping) this.log.warn(`the server ended with ${how}: waiting for a change`);
  }
}
