import { inspect } from "node:util";
import type { StoredAccount } from "../accounts/stored-account.js";
import { checkSynchronous } from "../game/checks.js";
import type { Player } from "../game/game.js";
import { pause } from "../jobs/waits.js";
import { decodeValue } from "../persistence/codec.js";
import type { CommandStorage, PendingCommand } from "../persistence/command-storage.js";
import type { TrailWriter } from "../room/port.js";
import type { Environment } from "../runtime/environment.js";
import { truncate } from "../runtime/limits.js";
import { doneOutcome } from "./command-text.js";
import type { Mailbox } from "./mailbox.js";

/** The commands that one player runs between two saves. */
const COMMANDS_PER_SAVE = 100;
/** The wait after failing to fetch a player's commands. */
export const FETCH_RETRY_MS = 2000;
/** For the error in a failed command's receipt. The log has all of it. */
const MAX_ERROR_LENGTH = 1000;

export interface KnownCommand {
  run(player: Player, args: unknown): unknown;
  /** The full name of the command to run if this one throws. */
  readonly onFailure: string | undefined;
}

export interface CommandTarget {
  readonly mailbox: Mailbox;
  /** Set once they are leaving this node. */
  readonly closed: unknown;
  readonly trail: TrailWriter;
  save(): Promise<boolean>;
}

export interface RunnerDependencies {
  readonly storage: CommandStorage;
  /** By full name, such as "shop.grant". */
  readonly known: ReadonlyMap<string, KnownCommand>;
  readonly environment: Environment;
}

/**
 * Runs one player's commands. A command looks pending in the database until its receipt is stored, so this never
 * fetches while the account has a receipt that is not.
 */
export class CommandRunner {
  private isWanted = false;
  private isRunning = false;

  constructor(
    private readonly player: CommandTarget,
    private readonly stored: StoredAccount,
    /** True at first if the login has taken over unsaved data. */
    private mayHaveUnstoredReceipts: boolean,
    private readonly dependencies: RunnerDependencies,
  ) {}

  /** The account may have new commands. */
  wake(): void {
    this.isWanted = true;
    if (!this.isRunning) this.runWhileWanted().catch(this.dependencies.environment.onError);
  }

  private async runWhileWanted(): Promise<void> {
    const { player, stored } = this;
    this.isRunning = true;
    while ((this.isWanted || this.mayHaveUnstoredReceipts) && !player.closed && !stored.dropped) {
      if (this.mayHaveUnstoredReceipts) this.mayHaveUnstoredReceipts = !(await player.save());
      else await Promise.all((await this.fetch()).map((command) => this.run(command)));
    }
    this.isRunning = false;
  }

  private async fetch(): Promise<PendingCommand[]> {
    const { storage, known, environment } = this.dependencies;
    const { account } = this.stored;
    this.isWanted = false;
    try {
      const commands = await storage.pending({ account, names: [...known.keys()], limit: COMMANDS_PER_SAVE });
      this.isWanted ||= commands.length >= COMMANDS_PER_SAVE;
      const fresh = commands.filter(({ id }) => !this.stored.hasCompleted(id));
      if (fresh.length < commands.length) {
        // The database has lost a save, which the next one finds out and mends.
        this.stored.confirmIfWritten();
        this.mayHaveUnstoredReceipts = true;
      }
      return fresh.filter(({ name }) => known.has(name));
    } catch (error) {
      environment.log.error({ err: error, account }, "fetching commands failed, and will be tried again");
      this.isWanted = true;
      if (!this.player.closed) await pause(environment.timer, FETCH_RETRY_MS);
      return [];
    }
  }

  /** Resolves when the command has run, or the player has gone and left it pending. */
  private async run(command: PendingCommand): Promise<void> {
    const { name } = command;
    const { onFailure } = this.dependencies.known.get(name) as KnownCommand;
    const failure = (status: string, error: string): string => JSON.stringify({ status, error });
    let error: string | undefined;
    await this.attempt(command, name, doneOutcome, (text) => {
      error = text;
      return onFailure ? undefined : failure("failed", text);
    });
    if (error === undefined || !onFailure) return;
    // Only one of the two leaves a receipt, which is stored with what it did.
    const outcomeOf = (status: string) => (): string => failure(status, error as string);
    await this.attempt(command, onFailure, outcomeOf("returned"), outcomeOf("failed"));
  }

  /** Runs the code named `runs` on the command's arguments. Its receipt gets the outcome that a callback returns, if any. */
  private attempt(
    { id, name, args }: PendingCommand,
    runs: string,
    succeeded: (result: unknown) => string,
    threw: (error: string) => string | undefined,
  ): Promise<void> {
    const { known, environment } = this.dependencies;
    const finish = (outcome: string | undefined): void => {
      if (outcome === undefined) return;
      const { status } = JSON.parse(outcome);
      this.stored.addReceipt({ id, outcome });
      this.mayHaveUnstoredReceipts = true;
      environment.stats.count("commands", status);
      this.player.trail.add("command", `${name} ${status}, with ID ${id}`);
    };
    const job = (player: Player): void => {
      try {
        finish(succeeded(checkSynchronous(runs, known.get(runs)?.run(player, decodeValue(args)))));
      } catch (error) {
        finish(threw(truncate(error instanceof Error ? error.message : inspect(error), MAX_ERROR_LENGTH)));
        // So that the room undoes the command, and reports it.
        throw error;
      }
    };
    // Commands have the mailbox's limits to themselves, so no other mail can crowd them out.
    return new Promise((resolve) =>
      this.player.mailbox.post({ job, poster: undefined, cause: {}, done: () => resolve() }, { name: "commands" }),
    );
  }
}
