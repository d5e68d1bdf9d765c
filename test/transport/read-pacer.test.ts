import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { JobTimer } from "../../src/jobs/job-timer.js";
import { VirtualClock } from "../../src/testing/index.js";
import { ReadPacer } from "../../src/transport/read-pacer.js";

test.each([
  ["a busy server sleeps once after a batch of reads", { connections: 200, jobInMs: 50, longestMs: 16 }, [16]],
  ["it wakes in time for its next job", { connections: 200, jobInMs: 7, longestMs: 16 }, [7]],
  ["it does not sleep with a job about to be due", { connections: 200, jobInMs: 0.5, longestMs: 16 }, []],
  ["a quiet server answers at once", { connections: 199, jobInMs: 50, longestMs: 16 }, []],
  ["a pause of 0 turns it off", { connections: 5000, jobInMs: 50, longestMs: 0 }, []],
])("%s", async (_, { connections, jobInMs, longestMs }, expected) => {
  const timer = new JobTimer(new VirtualClock(), expect.unreachable);
  timer.after(jobInMs, () => {});
  const sleeps = [];
  const pacer = new ReadPacer(timer, longestMs, (durationMs) => sleeps.push(durationMs));
  for (let message = 0; message < 3; message++) pacer.heard(connections);
  await nextTurn();
  expect(sleeps).toEqual([]);
  await nextTurn();
  expect(sleeps).toEqual(expected);
});
