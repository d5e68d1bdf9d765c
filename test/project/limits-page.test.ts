import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { GAME_LIMITS } from "../../src/game/checks.js";
import { limitsSchema } from "../../src/runtime/limits.js";
import { ROOT } from "../support/cli.js";

const UNITS = { "": 1, ms: 1, s: 1000, min: 60_000, day: 86_400_000, days: 86_400_000, KiB: 1024, MiB: 2 ** 20 };

/** The files whose every constant must be on the page, beside any `MAX_` in the cluster and rooms. */
const WATCHED =
  /^(session|accounts|messaging|map|level|persistence|records|ops|transport|server)\W|^(game\Wchecks|room\Wmovement)/;
const NOT_LIMITS = [
  "CHUNK_BYTES",
  "DAY_MS",
  "DEFAULT_CAPACITY",
  "DEFAULT_OPS_PORT",
  "DEFAULT_PORT",
  "EXCLUSIVE_PORT",
  "HEADER_BYTES",
  "LENGTH_DELIMITED",
  "LONGEST_DELAY_MS",
  "CHECKS_PER_WAIT",
  "MAX_VARINT_BYTES",
  "NO_CLOSE_FRAME",
  "PROTOCOL_VERSION",
];
/** These only tune the engine, so a comment in the source explains each, and the page does not. */
const TUNING = [
  "ACCOUNT_POLL_MS",
  "ANSWER_KEPT_MS",
  "ATTEMPTS",
  "AUTH_ERROR_LINES",
  "BATCH_BYTES",
  "BUSY_TIMEOUT_MS",
  "CACHE_KIB",
  "COMMANDS_PER_SAVE",
  "COMMAND_OVERHEAD_BYTES",
  "FAST_PERIOD_MS",
  "FETCH_RETRY_MS",
  "FIRST_RETRY_MS",
  "FRESH_MS",
  "GUEST_REFUSAL_LINES",
  "INPUT_SHARE_BYTES",
  "KEYS_RETRY_MS",
  "KEYS_TIMEOUT_MS",
  "KEPT_RECEIPTS",
  "LAST_SAVES_MS",
  "LATE_LINES",
  "LATE_LOGOUT_WAIT_MS",
  "LEFT_OUT_LINES",
  "LINGER_MS",
  "LIST_SPACING_MS",
  "LOG_EXIT_WAIT_MS",
  "LOG_RETRY_MS",
  "LONG_LIST_CHANNELS",
  "MAX_BATCH_LENGTH",
  "MAX_CALLS_PER_TRANSACTION",
  "MAX_CELLS",
  "MAX_EFFORT_SAVED",
  "MAX_ERROR_LENGTH",
  "MAX_FOLLOW_UPS",
  "MAX_HOPS",
  "MAX_JOB_ROUNDS",
  "MAX_LINKED_PLAYERS",
  "MAX_HOLD_MS",
  "MAX_OPEN_ATTEMPTS",
  "MAX_PERIODIC_BYTES",
  "MAX_REFUSALS_PER_WINDOW",
  "MAX_REMEMBERED",
  "MAX_STALL_MS",
  "MAX_TICKS_FOR_ANSWERS",
  "MAX_UNACKNOWLEDGED",
  "MAX_WAITING_LISTS",
  "MOVE_BYTES",
  "MOVING_MS",
  "OBJECTS_PER_TURN",
  "SHORTER_PASS",
  "OPENING_BANK_MS",
  "PLACES_PER_COUNT",
  "QUIET_SHARE",
  "READ_PAUSE_CONNECTIONS",
  "REFUSAL_LINES",
  "REFUSAL_WINDOW_MS",
  "REPORTED_PATHS",
  "RESERVATION_MS",
  "RETRY_MS",
  "RING_BYTES",
  "ROUND_TRIP_FRESH_MS",
  "SAVE_PAUSE_MS",
  "SAVE_SPACING_MS",
  "SMALL_GROUP",
  "SOCKET_WAIT_MS",
  "STALE_READS_MS",
  "STALL_CHECK_MS",
  "STATEMENT_TIMEOUT_MS",
  "SWEEP_MS",
  "TRAIL_BATCH_ENTRIES",
  "TRAIL_SLACK_ENTRIES",
  "TRANSACTIONS_PER_TURN",
  "TRANSACTION_GAP_MS",
  "TRICKLE_SHARE",
  "UPDATE_MS",
  "UPKEEP_BATCH",
  "SMALL_RECORD_BYTES",
  "WALL_CLOCK_CHECK_MS",
  "WRITE_OVERHEAD_BYTES",
  "WRONG_TOKEN_LINES",
];

function parse(text) {
  const [, count, per, burst] = /^(\d+) a (second|minute), burst (\d+)$/.exec(text) ?? [];
  if (per) return { perSecond: count / (per === "second" ? 1 : 60), burst: Number(burst) };
  if (/^\d+\/\d+$/.test(text)) return runInNewContext(text);
  const [number, unit = ""] = text.split(" ");
  return number.replaceAll(",", "") * UNITS[unit];
}

/** The names and values in the table under a heading. */
function table(heading) {
  const sections = readFileSync(join(ROOT, "docs/limits.md"), "utf8").split(/^## /m);
  const rows = sections.find((section) => section.startsWith(heading)).matchAll(/^\| `(.+?)` \| (.+?) \|/gm);
  return [...rows].map(([, name, value]) => [name, parse(value)]);
}

/** Most are private to their modules, so they are read from the source. */
function constants() {
  const files = readdirSync(join(ROOT, "src"), { recursive: true });
  return files.flatMap((file) => {
    if (
      !/^(session|accounts|messaging|map|level|persistence|records|ops|transport|server|room|terrain|game|cluster|database|runtime)\W.*\.ts$/.test(
        file,
      )
    )
      return [];
    const source = readFileSync(join(ROOT, "src", file), "utf8");
    const found = source.matchAll(/^(?:export )?const ([A-Z_]+)(?:: \w+)? = (\d[\d_ .*/+-]*|\{ perSecond.*\});/gm);
    return [...found].map(({ 1: name, 2: code, index }) => ({
      file,
      name,
      value: runInNewContext(`(${code})`),
      hasComment: source.endsWith("*/\n", index),
    }));
  });
}

test("the limits page has every server setting, with its default", () => {
  expect(Object.fromEntries(table("Server settings"))).toEqual(limitsSchema.parse({}));
});

test("the limits page has every limit on games", () => {
  expect(Object.fromEntries(table("Games"))).toEqual(GAME_LIMITS);
});

test("the limits page has the engine's constants, and none that is gone or has changed", () => {
  const line = (name, value) => `${name} = ${JSON.stringify(value)}`;
  const onPage = table("Fixed in the engine").map(([name, value]) => line(name, value));
  const inCode = constants().map((constant) => ({ ...constant, line: line(constant.name, constant.value) }));
  const due = inCode.filter(
    ({ file, name }) => (WATCHED.test(file) || /^MAX_/.test(name)) && ![...NOT_LIMITS, ...TUNING].includes(name),
  );
  expect({
    missingFromPage: due.filter(({ line }) => !onPage.includes(line)).map(({ file, line }) => `${file}: ${line}`),
    missingFromCode: onPage.filter((row) => !inCode.some(({ line }) => line === row)),
  }).toEqual({ missingFromPage: [], missingFromCode: [] });
});

test("each constant that the page leaves to the source is there, with a comment", () => {
  const explained = constants().flatMap(({ name, hasComment }) => (hasComment ? [name] : []));
  expect(TUNING.filter((name) => !explained.includes(name))).toEqual([]);
});
