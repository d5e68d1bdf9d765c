import type { FindCharacter } from "../accounts/characters.js";
import type { StoredAccount } from "../accounts/stored-account.js";
import { loginSchema } from "../accounts/studio.js";
import type { Call, CommandState } from "../game/call.js";
import { checkLimit, MAX_KEY_LENGTH } from "../game/checks.js";
import type { SharedHandler, World } from "../game/game.js";
import { pause } from "../jobs/waits.js";
import type { CommandStorage, FailedCommand, FailedQuery, SentCommand } from "../persistence/command-storage.js";
import type { Journal } from "../persistence/journal.js";
import { SaveUnit } from "../persistence/save-group.js";
import type { Saves } from "../persistence/saves.js";
import type { MessageBudget } from "../room/message-budget.js";
import type { CommandSender } from "../room/port.js";
import type { Environment } from "../runtime/environment.js";
import type { Share } from "./cluster-message.js";
import { CommandRunner, type CommandTarget, FETCH_RETRY_MS, type KnownCommand } from "./command-runner.js";
import { isSameCommand, stateOf, toText } from "./command-text.js";
import type { PlayerDirectory } from "./player-directory.js";

/** What a command that waits to be stored counts as, beside its arguments. */
const COMMAND_OVERHEAD_BYTES = 1024;

/** The call is sound, but this server cannot keep commands. */
export class NoCommandsError extends Error {}

export interface CommandDependencies {
  readonly storage: CommandStorage | undefined;
  readonly saves: Saves | undefined;
  readonly players: Pick<PlayerDirectory, "find">;
  readonly journal: Journal;
  readonly messages: MessageBudget;
  readonly share: Share;
  /** Undefined without the `characters` setting. */
  readonly ownerOf: FindCharacter | undefined;
  readonly newKey: () => string;
  readonly environment: Environment;
}

/** Stores the commands that this node sends, and has those for its own players run. */
export class Commands implements CommandSender {
  private readonly known = new Map<string, KnownCommand>();
  private readonly runners = new WeakMap<object, CommandRunner>();
  private readonly unstored = new Set<Promise<boolean>>();
  /** Counted apart, so that mail cannot crowd out a purchase. */
  private readonly unstoredBytes = { mail: 0, other: 0 };
  /** Commands from no room all have this as their sender, so that they are stored in order. */
  private readonly noRoom = new SaveUnit();
  private stopped = false;

  constructor(private readonly dependencies: CommandDependencies) {}

  get areKept(): boolean {
    return this.dependencies.storage !== undefined;
  }

  declare({ name: handler, commands = {}, onFailure = {} }: SharedHandler, world: World): void {
    const unknown = Object.entries(onFailure)
      .flat()
      .find((name) => !Object.hasOwn(commands, name));
    if (unknown !== undefined) throw new TypeError(`onFailure names ${unknown}, which is not one of its commands`);
    for (const [name, run] of Object.entries(commands)) {
      const fullName = `${handler}.${name}`;
      if (typeof run !== "function") throw new TypeError(`The command ${fullName} must be a function`);
      if (this.known.has(fullName)) throw new TypeError(`Two commands are named ${fullName}`);
      this.known.set(fullName, {
        run: (player, args) => run.call(commands, player as never, args, world),
        onFailure: Object.hasOwn(onFailure, name) ? `${handler}.${onFailure[name]}` : undefined,
      });
    }
  }

  callFrom(room?: SaveUnit): Call {
    return (to, name, args = {}, id = undefined) => {
      const { journal, messages, saves, ownerOf } = this.dependencies;
      const character = ownerOf && typeof to === "object" && typeof to?.name === "string" ? to.name : undefined;
      // A character's account is filled in once it has been looked up.
      const account = character === undefined ? (to as string) : "?";
      const { witness } = journal;
      const rooms = [room, messages.cause?.origin];
      const command = this.prepare(account, name, args, id, rooms.some(Boolean) || journal.hasReadData);
      this.count(command, 1);
      return new Promise((resolve) => {
        journal.onUndo(() => {
          this.count(command, -1);
          resolve({ id: command.id, status: "dropped" });
        });
        journal.defer((origin) => {
          const [sender = this.noRoom, ...others] = [...rooms, origin].filter((each) => each !== undefined);
          for (const other of others) saves?.groupTogether(sender, other);
          witness?.changed(sender);
          this.count(command, -1);
          resolve(character === undefined ? this.store(command, sender) : this.storeFor(character, command, sender));
        });
      });
    };
  }

  /** Throws if the command cannot be sent. */
  prepare(account: string, name: string, args: unknown, id: string | undefined, isMail: boolean): SentCommand {
    this.check(account, name, id);
    const hasMadeUpId = id === undefined;
    const command = { account, id: id ?? this.dependencies.newKey(), name, args: toText(args), isMail, hasMadeUpId };
    checkLimit("unstoredCommandBytes", this.unstoredBytes[isMail ? "mail" : "other"] + bytesOf(command));
    return command;
  }

  /** Stores the command in one commit with its sender. */
  async store(command: SentCommand, sender: SaveUnit): Promise<CommandState> {
    const { saves, storage } = this.dependencies;
    const { account, id } = command;
    const storing = (saves as Saves).send(command, sender);
    this.count(command, 1);
    this.unstored.add(storing);
    const isStored = await storing;
    this.unstored.delete(storing);
    this.count(command, -1);
    if (!isStored) return { id, status: "dropped" };
    // The command is durable, so a failure to learn more of it must not fail the call.
    const reading = command.hasMadeUpId ? undefined : storage?.read(account, id).catch(() => undefined);
    this.announce(account);
    const stored = await reading;
    if (!stored) return { id, status: "pending" };
    return isSameCommand(command, stored) ? stateOf(id, stored) : { id, status: "conflict" };
  }

  /** The sender is not saved until the name has been looked up, so the two are still stored together. */
  private async storeFor(name: string, command: SentCommand, sender: SaveUnit): Promise<CommandState> {
    const { saves, ownerOf, environment } = this.dependencies;
    const letGo = (saves as Saves).postpone(sender);
    this.count(command, 1);
    let found: [Awaited<ReturnType<FindCharacter>>] | undefined;
    while (!found && !this.stopped) {
      found = await Promise.all([ownerOf?.(name)]).catch(async (error: unknown) => {
        environment.log.error({ err: error }, "looking up a character failed, and will be tried again");
        return void (await pause(environment.timer, FETCH_RETRY_MS));
      });
    }
    this.count(command, -1);
    const [owner] = found ?? [];
    if (!owner || owner.keptUntilMs) {
      // After the caller has heard, so that a refund is in the same commit as what it took.
      if (found) environment.timer.after(0, letGo);
      return { id: command.id, status: found ? "no such character" : "dropped" };
    }
    letGo();
    return this.store({ ...command, account: owner.account, name: nameFor(command.name, owner.id) }, sender);
  }

  /** Undefined if the account has no command with this ID. */
  async state(account: string, id: string): Promise<CommandState | undefined> {
    const stored = await this.storage().read(account, id);
    return stored && stateOf(id, stored);
  }

  async failed(query: FailedQuery): Promise<FailedCommand[]> {
    return this.retryingStorage().failed(query);
  }

  /** Has a failed command run again. False if there is no such command, or it has not failed. */
  async retry(account: string, id: string): Promise<boolean> {
    const isPending = await this.retryingStorage().retry(account, id);
    if (isPending) this.announce(account);
    return isPending;
  }

  /** Runs the commands that are waiting for a player who has just come to this node, and any that come later. */
  attach(player: CommandTarget, stored: StoredAccount, isInherited: boolean): void {
    const { storage, saves, environment } = this.dependencies;
    if (!storage || !saves || this.known.size === 0) return;
    const id = stored.characters?.playing?.id;
    const own = id ? [...this.known].map(([name, command]) => [nameFor(name, id), command] as const) : [];
    const known = id ? new Map([...this.known, ...own]) : this.known;
    const runner = new CommandRunner(player, stored, isInherited, { storage, known, environment });
    this.runners.set(player, runner);
    runner.wake();
  }

  /** The account has a new command, to run if its player is on this node. */
  wake(account: string): void {
    const player = this.dependencies.players.find({ account });
    if (player) this.runners.get(player)?.wake();
  }

  /** Looks for commands that this node was not told of, since a message between nodes can be lost. */
  async poll(accounts: readonly string[]): Promise<void> {
    if (this.known.size === 0) return;
    for (const account of (await this.dependencies.storage?.withPending(accounts)) ?? []) this.wake(account);
  }

  async allStored(): Promise<void> {
    while (this.unstored.size > 0) await Promise.all(this.unstored);
  }

  /** Returns how many commands have yet to be stored. */
  stop(): number {
    this.stopped = true;
    return this.unstored.size;
  }

  private storage(): CommandStorage {
    const { storage } = this.dependencies;
    if (this.stopped) throw new NoCommandsError("The server has stopped");
    if (storage) return storage;
    throw new NoCommandsError("Commands need accounts, and a database or a `store` with `commands`");
  }

  private retryingStorage(): Required<CommandStorage> {
    const storage = this.storage();
    if (storage.failed && storage.retry) return storage as Required<CommandStorage>;
    throw new NoCommandsError("The `commands` of this server's `store` have no `failed` and `retry`");
  }

  private announce(account: string): void {
    this.wake(account);
    this.dependencies.share({ kind: "command", account });
  }

  private check(account: string, name: string, id: string | undefined): void {
    this.storage();
    if (!this.known.has(name)) {
      throw new RangeError(
        `There is no command named ${name}. There are: ${[...this.known.keys()].join(", ") || "none"}`,
      );
    }
    if (!loginSchema.shape.account.safeParse(account).success) {
      throw new RangeError("An account is a string of 1 to 256 characters");
    }
    if (id !== undefined && !(typeof id === "string" && id && id.length <= MAX_KEY_LENGTH)) {
      throw new RangeError(`A command's ID is a string of 1 to ${MAX_KEY_LENGTH} characters`);
    }
  }

  private count(command: SentCommand, change: 1 | -1): void {
    this.unstoredBytes[command.isMail ? "mail" : "other"] += change * bytesOf(command);
  }
}

/** A command for one character is stored under a name that only that character's player asks for. */
function nameFor(command: string, characterId: number): string {
  return `${command} for character ${characterId}`;
}

function bytesOf({ args }: SentCommand): number {
  return Buffer.byteLength(args) + COMMAND_OVERHEAD_BYTES;
}
