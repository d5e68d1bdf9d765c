import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { GAME_LIMITS } from "../../src/game/checks.js";
import { limitsSchema } from "../../src/runtime/limits.js";
import { ROOT } from "../support/cli.js";

/** The constant behind each row that has no public name. A constant that no user can meet needs no row. */
const CONSTANT_OF = {
  "The rows of a query that gives no `limit`": "DEFAULT_PAGE_ROWS",
  "A transaction's wait for its records": "RECORD_WAIT_MS",
  "Records that one node holds or waits for": "MAX_HELD_RECORDS",
  "A query's wait for a new index to be built": "INDEX_WAIT_MS",
  "The wait after an expiry throws": "UPKEEP_RETRY_MS",

  "An account's data, with all its characters": "MAX_DATA_BYTES",
  "The depth of a saved value": "MAX_DEPTH",
  "An account's deleted characters that are still kept": "MAX_DELETED_CHARACTERS",
  "A call to your own `store`": "STORE_ANSWER_MS",
  "How long the result of a command with no `id` is kept": "MADE_UP_ID_LIFE_MS",

  "The wait for a `request` hook's promise": "REQUEST_PROMISE_MS",
  "That wait, once the player is leaving the node": "LEAVING_PROMISE_MS",
  "Jobs or messages that wait for a player because of other players": "MAX_FROM_OTHER_PLAYERS",
  "Accounts that one node is locating on other nodes": "MAX_ACCOUNTS_BEING_LOCATED",
  "Offline players' names that a node reserves": "MAX_RESERVED_NAMES",
  "How far into the past `seenBy` looks": "MAX_REWIND_MS",
  "The counters and gauges of all games": "MAX_GAME_METRICS",

  "The headers of the WebSocket request": "MAX_HEADER_BYTES",
  "What a client sends between `hello` and `welcome`": "MAX_EARLY_BYTES",
  "A message, as a multiple of `maxMessageBytes`": "GROSS_OVERSIZE",
  "The life of a redirect's ticket": "TICKET_MS",
  "The length of a party key or an instance key": "MAX_KEY_LENGTH",
  "One player's waiting joins, leaves and transfers": "MAX_WAITING_REQUESTS",
  "Channels that automatic placement opens for one player": "AUTOMATIC_CHANNELS",
  "Channels that it opens for the guests from one address": "AUTOMATIC_CHANNELS_PER_ADDRESS",
  "How often a player is placed again after their room fails": "SECOND_CHANCES",
  "Requests and handler messages that wait for a player's next room": "MAX_WAITING_HANDLER_MESSAGES",
  "The size of those waiting requests and messages": "MAX_WAITING_HANDLER_BYTES",
  "A client's requests since its oldest unanswered one": "MAX_KEPT_REQUESTS",
  "The size of the replies to those requests": "MAX_KEPT_REPLY_BYTES",
  "An account's latest logins whose replies are kept": "KEPT_SESSIONS",

  "The length of an account's name": "MAX_ACCOUNT_LENGTH",
  "A login's roles": "MAX_ROLES",
  "The length of one role": "MAX_ROLE_LENGTH",
  "The seconds of leeway for a token's `exp` and `nbf`": "CLOCK_TOLERANCE_SECONDS",
  "The seconds by which a token may be early and get `LOGIN_FAILED`, which clients retry": "EARLY_TOKEN_SECONDS",
  "The age of the keys from `jwksUrl`": "KEYS_FRESH_MS",
  "The pause after a good fetch of the keys": "KEYS_COOLDOWN_MS",
  "How long the last good keys serve while fetches fail": "KEYS_KEPT_MS",

  "The unused travel that a player can save up, besides one tick's": "BANK_MS",
  "The saved travel that they keep after a walk, a push or a root": "TRAVEL_AFTER_DRIVE_MS",
  "The factor by which they may pass their top speed": "SPEED_TOLERANCE",
  "The speed at which they may always fall": "FALL_CM_PER_SECOND",
  "The multiple of the level's top speed at which they may also fall": "FALL_FACTOR",
  "The time that a client has to hear of a lower top speed or a teleport": "LATENCY_MS",
  "The highest `animation`": "MAX_ANIMATION",

  "Each file of a terrain": "MAX_FILE_BYTES",
  "A terrain's triangles": "MAX_TRIANGLES",
  "A terrain's length, width and height": "MAX_SIDE_METRES",
  "A terrain's doors": "MAX_DOORS",
  "How far from walkable ground a path may start or end": "MAX_SNAP_CM",
  "How long a closed door still lets a player through": "DOOR_GRACE_MS",
  "The weakest gravity that a client's jumps and falls may have": "MIN_GRAVITY",
  "The lowest terminal speed that a client's falls may have": "MIN_TERMINAL_SPEED",

  "Connections to the ops port": "MAX_CONNECTIONS",
  "The time to send a request to the ops port": "REQUEST_TIMEOUT_MS",
  "The body of an admin request": "MAX_BODY_BYTES",
  "The body of a restore": "MAX_RESTORE_BYTES",
  "The length of an announcement": "MAX_ANNOUNCEMENT_LENGTH",
  "The length of a ban's reason": "MAX_REASON_LENGTH",
  "The `limit` of a list of players": "MAX_PAGE",
  "The lost nodes that the console shows": "MAX_LOST_NODES",
  "The bans in one answer": "MAX_LISTED_BANS",
  "The failed commands in one answer": "MAX_FAILED_LISTED",
  "The wait of `/admin/call` for the database": "STORE_TIMEOUT_MS",
  "The wait of a restore or an erase for the player to be saved": "EVICTION_TIMEOUT_MS",
  "The entries in an account's trail": "MAX_TRAIL_ENTRIES",
  "The age of a trail's entry": "TRAIL_LIFE_MS",
  "The length of an entry's kind, and of its detail": "MAX_TRAIL_TEXT_LENGTH",
  "Log lines that wait for a slow reader": "MAX_LOG_BACKLOG_BYTES",
};

/** Times are compared in milliseconds, and sizes in bytes. The page gives anything else in the code's own unit. */
const SCALES = { s: 1000, min: 60_000, day: 86_400_000, days: 86_400_000, KiB: 1024, MiB: 2 ** 20 };

function parse(figure) {
  const [, count, per, burst] = /^(\d+) a (second|minute), burst (\d+)$/.exec(figure) ?? [];
  if (per) return { perSecond: count / (per === "second" ? 1 : 60), burst: Number(burst) };
  const [number, unit] = figure.split(" ");
  return number.replaceAll(",", "") * (SCALES[unit] ?? 1);
}

/** The first two cells of each row, in the tables whose first column has this title. */
function figures(title) {
  const blocks = readFileSync(join(ROOT, "docs/limits.md"), "utf8").split("\n\n");
  const rows = blocks.flatMap((block) => (block.startsWith(`| ${title} |`) ? block.trim().split("\n").slice(2) : []));
  const cells = rows.map((row) => row.split("|").map((cell) => cell.trim()));
  return Object.fromEntries(cells.map(([, label, figure]) => [label.replace(/^`(\w+)`$/, "$1"), parse(figure)]));
}

test("the limits page has every server setting, with its default", () => {
  expect(figures("Setting")).toEqual(limitsSchema.parse({}));
});

test("the limits page has every limit that a game's errors name", () => {
  expect(figures("Name")).toEqual(GAME_LIMITS);
});

test("every other figure on the limits page is the code's", () => {
  // Most of these constants are private to their modules, so they are read from the source.
  const source = readdirSync(join(ROOT, "src"), { recursive: true })
    .filter((file) => file.endsWith(".ts") && !/^(cli|client|codegen|games|gen)\W/.test(file))
    .map((file) => readFileSync(join(ROOT, "src", file), "utf8"))
    .join("\n");
  const inCode = (name) => {
    const found = [...source.matchAll(new RegExp(`^(?:export )?const ${name}(?:: \\w+)? = (.+);$`, "gm"))];
    return found.length === 1 ? runInNewContext(`(${found[0][1]})`) : `${found.length} constants are named ${name}`;
  };
  const expected = Object.entries(CONSTANT_OF).map(([label, name]) => [label, inCode(name)]);
  expect(figures("What")).toEqual(Object.fromEntries(expected));
});
