import type { Destination, Game, Hooks, LevelRules, Position, SharedHandler } from "./game.js";

/** For instance keys and party keys. */
export const MAX_KEY_LENGTH = 128;

/** What one game may ask of the engine. Passing a limit throws in the game's own code, unless it says otherwise. */
export const GAME_LIMITS = {
  objectsPerRoom: 65_536,
  timersPerRoom: 131_072,
  watchesPerRoom: 65_536,
  /** Past this, `room.post` returns false. */
  postedJobsPerRoom: 10_000,
  /** Past this, `player.post` resolves false. */
  postedJobsPerPlayer: 1_000,
  /** Past this, or `postedJobsPerPlayer` messages, more messages to a player who is in no room are dropped. */
  waitingMessageBytes: 512 * 1024,
  focusedObjects: 64,
  objectStateBytes: 4 * 1024,
  messageBytes: 256 * 1024,
  messagesPerTick: 100_000,
  /** A longer hold is cut to this. */
  holdMs: 60_000,
  commandBytes: 16 * 1024,
  unstoredCommandBytes: 64 * 1024 * 1024,
  packedRoomBytes: 2 * 1024 * 1024,
  levelStateBytes: 256 * 1024,
  levelEventsWaiting: 10_000,
  timersPerLevel: 10_000,
  asksPerLevel: 10_000,
  recordKeyLength: 256,
  recordBytes: 4 * 1024 * 1024,
  indexValueBytes: 1024,
  recordsPerTransaction: 100,
  /** Past either of these, `transact` gives "busy". */
  transactionsPerPlayer: 100,
  transactionsPerNode: 100_000,
  rowsPerQuery: 500,
  timersPerHandler: 131_072,
  accountsPerLocate: 1_000,
  groupsPerPlayer: 512,
  groupNameLength: 512,
} as const;

export function checkLimit(limit: keyof typeof GAME_LIMITS, amount: number): void {
  if (amount > GAME_LIMITS[limit]) throw new RangeError(`${limit} is limited to ${GAME_LIMITS[limit]}, got ${amount}`);
}

export function checkAtLeast(name: string, value: number, least: number): void {
  if (Number.isFinite(value) && value >= least) return;
  throw new RangeError(`${name} must be a finite number, ${least} or more, got ${value}`);
}

/** For a hook whose result the engine needs now. */
export function checkSynchronous<T>(hook: string, result: T): T {
  if (!(result instanceof Promise)) return result;
  // A rejection that nobody handles would end the whole process.
  result.catch(() => undefined);
  throw new TypeError(`\`${hook}\` must not be async`);
}

const HOOKS = {
  join: true,
  message: true,
  request: true,
  tick: true,
  leave: true,
  close: true,
  drop: true,
  resume: true,
  levelChanged: true,
  allowMove: true,
  allowChat: true,
  allowSwitch: true,
  allowMerge: true,
  pack: true,
  unpack: true,
} satisfies Record<keyof Hooks<never, never>, true>;

const SHARED_HOOKS = {
  join: true,
  message: true,
  request: true,
  leave: true,
  resume: true,
  login: true,
  logout: true,
  allowChat: true,
} satisfies Record<keyof ReturnType<NonNullable<SharedHandler["start"]>>, true>;

const GAME_FIELDS = {
  input: true,
  output: true,
  state: true,
  privateState: true,
  options: true,
  destinations: true,
  checkMarkers: true,
  seats: true,
  level: true,
  admit: true,
  open: true,
} satisfies Record<keyof Game, true>;

const LEVEL_FIELDS = { initial: true, migrations: true, start: true, migrate: true, handle: true } satisfies Record<
  keyof LevelRules<never, never, never>,
  true
>;

/** None for a class's instance, which may have members of its own. */
function unknownNames(object: object, known: object): string[] {
  const names = Object.getPrototypeOf(object) === Object.prototype ? Object.keys(object) : [];
  return names.filter((name) => !Object.hasOwn(known, name));
}

/** Checks what a game's `open` or a shared handler's `start` returned, since a misspelt hook would never be called. */
export function checkHooks<T extends object>(source: "open" | "start", result: T | undefined): T {
  const hooks = checkSynchronous(source, result) ?? ({} as T);
  const known = source === "open" ? HOOKS : SHARED_HOOKS;
  const impossible = Object.keys(HOOKS).filter((name) => !Object.hasOwn(known, name));
  const wrong = [...unknownNames(hooks, known), ...impossible].find(
    (name) => typeof Reflect.get(hooks, name) === "function",
  );
  if (!wrong) return hooks;
  throw new TypeError(`\`${source}\` returned \`${wrong}\`, but the hooks are ${Object.keys(known).join(", ")}`);
}

/** What is wrong with a game's own fields and those of its level rules, for a game that no compiler has checked. */
export function mistakesIn(game: Game): string[] {
  const unknownIn = (owner: string, object: object, known: object): string[] =>
    unknownNames(object, known).map(
      (name) => `${owner} has no \`${name}\`: its fields are ${Object.keys(known).join(", ")}`,
    );
  const { level } = game;
  const mistakes = unknownIn("a game", game, GAME_FIELDS);
  if (!level) return mistakes;
  mistakes.push(...unknownIn("a game's `level`", level, LEVEL_FIELDS));
  if (typeof level.handle !== "function") mistakes.push("a game's `level` needs a `handle` function");
  const { migrations = [] } = level;
  if (!Array.isArray(migrations) || migrations.some((step) => typeof step !== "function")) {
    mistakes.push("a level's `migrations` must be a list of functions");
  }
  return mistakes;
}

/** A `z` that is left out stays so, since that means "on the ground". */
export function checkPosition({ x, y, z, yaw = 0, animation = 0 }: Position): Position {
  if (![x, y, z === undefined ? 0 : z, yaw, animation].every(Number.isFinite))
    throw new RangeError("A position needs finite numbers");
  return z === undefined ? { x, y, yaw, animation } : { x, y, z, yaw, animation };
}

/** A bad destination is its author's error, so it must throw there and not in the room that the player arrives in. */
export function checkDestination({ level, position, channel, instanceKey, exact }: Destination): Destination {
  if (channel !== undefined && !(Number.isInteger(channel) && channel >= 0)) {
    throw new RangeError(`A channel is a whole number from 0, got ${channel}`);
  }
  if (
    instanceKey !== undefined &&
    !(typeof instanceKey === "string" && instanceKey && instanceKey.length <= MAX_KEY_LENGTH)
  ) {
    throw new RangeError(`An instance key is a string of 1 to ${MAX_KEY_LENGTH} characters`);
  }
  if (exact && channel === undefined && instanceKey === undefined) {
    throw new RangeError("An exact destination needs a channel or an instance key");
  }
  return { level, position: position && checkPosition(position), channel, instanceKey, exact };
}

/** Prometheus gives these endings meanings of their own. */
export function checkMetricName(name: string): void {
  if (/^[a-z][a-z0-9_]*$/.test(name) && !/_(total|count|sum|bucket)$/.test(name)) return;
  throw new TypeError(`A metric's name is lower_snake_case, without _total, _count, _sum or _bucket: ${name}`);
}
