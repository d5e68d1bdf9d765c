import { describe, expect, onTestFinished, test, vi } from "vitest";
import { testGame } from "../../src/testing/index.js";
import { textGame } from "../game/fixture.js";
import { startServer } from "../support/server.js";

const [HOUR, DAY] = [3_600_000, 86_400_000];

/** Each event is noted with the time that it came. */
const build = (rules) =>
  textGame(undefined, {
    level: { initial: { log: [] }, handle: ({ state, now }, event) => state.log.push([event, now]), ...rules },
  });

async function patched(before, after, afterMs) {
  const zone = testGame(build(before));
  await zone.advance(afterMs);
  await zone.restart(0, { game: build(after) });
  return zone;
}

describe("after a patch on the third day, a timer that `start`", () => {
  const weekly = (level) => level.every("reset", 7 * DAY, "reset");
  const opening = (level) => level.after("opening", DAY, "opening");
  test.each([
    ["declares as before keeps its due time", weekly, weekly, [["reset", 7]]],
    ["declares as before stays fired", opening, opening, [["opening", 1]]],
    [
      "adds starts",
      weekly,
      (level) => [weekly(level), opening(level)],
      [
        ["opening", 4],
        ["reset", 7],
      ],
    ],
    [
      "gives another period starts again",
      weekly,
      (level) => level.every("reset", 2 * DAY, "reset"),
      [
        ["reset", 5],
        ["reset", 7],
      ],
    ],
    ["gives another event has it", weekly, (level) => level.every("reset", 7 * DAY, "wipe"), [["wipe", 7]]],
    ["cancels ends", weekly, (level) => level.cancel("reset"), []],
  ])("%s", async (_, before, after, expected) => {
    const zone = await patched({ start: before }, { start: after }, 3 * DAY);
    await zone.advance(5 * DAY);
    expect(zone.levelState().log.map(([event, atMs]) => [event, Math.round(atMs / DAY)])).toEqual(expected);
  });
});

test("a level as the first release stored it keeps its timers, and takes up what `start` now says", async () => {
  const zone = testGame(build({}));
  await zone.restart();
  const timer = (name, days, periodMs) => [
    `timer:"${name}"`,
    JSON.stringify({ dueMs: days * DAY, periodMs, event: JSON.stringify(name) }),
  ];
  const changes = new Map([
    ["state", '{"log":[]}'],
    ["revision", "9"],
    ["startTimers", '["same","faster","renamed","fired","phase","dropped"]'],
    ...[timer("same", 5, 7 * DAY), timer("faster", 6, 7 * DAY), timer("renamed", 2, 7 * DAY)],
    ...[timer("phase", 3), timer("dropped", 1, DAY)],
  ]);
  const [id, { documents }] = [{ kind: "level", key: "test" }, zone.database];
  const { fence, revision } = await documents.load(id);
  await documents.commit([{ ...id, fence, revision: revision + 1, changes, receipts: [] }], []);
  const start = (level) => {
    level.every("same", 7 * DAY, "same");
    level.every("faster", 4 * DAY, "faster");
    level.every("renamed", 7 * DAY, "wipe");
    level.after("fired", DAY, "fired");
    level.after("phase", DAY, "first phase");
    level.cancel("dropped");
    level.after("new", DAY, "new");
  };
  await zone.restart(0, { game: build({ start, initial: { log: [], hoard: 0 } }) });
  await zone.restart();
  await zone.advance(6.5 * DAY);
  const { log, hoard } = zone.levelState();
  const days = log.map(([event, atMs]) => `${event} ${Math.round(atMs / DAY)}`);
  expect([days, hoard]).toEqual([["new 1", "wipe 2", "phase 3", "faster 4", "same 5"], 0]);
});

test("a field that is added to `initial` has its value, and one that the game deleted stays deleted", async () => {
  const start = ({ state }) => void delete state.boss;
  const before = { initial: { boss: { hp: 5 }, town: { gates: 1 } }, start };
  const zone = await patched(before, { initial: { boss: { hp: 5 }, town: { gates: 2, walls: 3 }, hoard: 0 } }, 0);
  expect(zone.levelState()).toEqual({ town: { gates: 1, walls: 3 }, hoard: 0 });
});

test("a level's migrations run once, before `migrate`, and an old build then does not start", async () => {
  const seen = [];
  const before = { initial: { gold: 0 }, start: ({ state }) => void state.gold++ };
  const after = {
    initial: { hoard: 0 },
    migrations: [({ gold }) => ({ hoard: gold * 10 })],
    migrate: (saved) => seen.push(saved) && saved,
  };
  const zone = await patched(before, after, 0);
  await zone.restart();
  expect(seen).toEqual([{ hoard: 10 }, { hoard: 10 }]);
  await expect(zone.restart(0, { game: build(before) })).rejects.toThrow("version 1");
});

test.each([
  ["Asia/Seoul", "0 6 * * *", "1970-01-01T00:00Z", ["01-01T21:00", "01-02T21:00", "01-03T21:00"]],
  ["America/New_York", "30 2 * * *", "2027-03-13T00:00Z", ["03-13T07:30", "03-14T07:00", "03-15T06:30"]],
  ["Europe/Berlin", "30 2 * * *", "2027-10-30T00:00Z", ["10-30T00:30", "10-31T00:30", "11-01T01:30"]],
])(
  "a cron timer in %s fires once a day, through daylight saving and a restart every hour",
  async (timeZone, pattern, from, times) => {
    const zone = testGame(build({}));
    await zone.restart(Date.parse(from), {
      game: build({ start: (level) => level.cron("reset", pattern, "reset", { timeZone }) }),
    });
    for (let hour = 0; hour < 72; hour++) await zone.advance(HOUR).then(() => zone.restart());
    expect(zone.levelState().log.map(([, atMs]) => new Date(atMs).toISOString().slice(5, 16))).toEqual(times);
  },
);

test.each([["6 o'clock"], ["0 0 30 2 *"], ["0 6 * * *", "Mars/Olympus"]])(
  "a wrong cron timer throws: %s",
  async (pattern, timeZone) => {
    const zone = testGame(build({ start: (level) => level.cron("reset", pattern, "", { timeZone }) }), {
      expectErrors: true,
    });
    await zone.advance(0);
    expect(zone.errors).toHaveLength(1);
  },
);

test("a room's `wallTimeMs` goes on while the server is down", async () => {
  const times = [];
  const zone = testGame(textGame((room) => ({ join: () => void times.push(room.wallTimeMs) })));
  await zone.restart(DAY);
  await zone.join("ada");
  expect(times).toEqual([DAY]);
});

test.each([
  ["forward", HOUR, HOUR],
  ["back", 200, -300],
])("a timer runs when the wall clock shows its time, though that steps %s", async (_, delayMs, stepMs) => {
  const [{ now }, clock, times] = [Date, { stepMs: 0 }, []];
  const spy = vi.spyOn(Date, "now").mockImplementation(() => now() + clock.stepMs);
  onTestFinished(() => spy.mockRestore());
  const start = (level) => {
    level.after("reset", delayMs, level.now + delayMs);
    queueMicrotask(() => Object.assign(clock, { stepMs }));
  };
  const game = build({ start, handle: (level, dueMs) => void times.push(level.now >= dueMs) });
  await startServer({ levels: [{ type: 1, name: "base", game }] });
  await expect.poll(() => times).toEqual([true]);
});
