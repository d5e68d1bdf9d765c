import { defineConfig } from "vitest/config";

// uWebSockets.js aborts the process when a worker thread ends with sockets open, so tests run in forks.
const pool = "forks";

// A poll waits for an event, and a busy machine can stall for longer than the default second.
const expect = { poll: { interval: 10, timeout: 30_000 } };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "quick",
          pool,
          expect,
          include: ["test/**/*.test.ts"],
          exclude: ["test/full/**"],
          testTimeout: 60_000,
          maxWorkers: "100%",
          // The core holds no module state, and importing it again for each file took a third of the time.
          isolate: false,
          restoreMocks: true,
        },
      },
      {
        test: {
          name: "full",
          pool,
          expect,
          include: ["test/full/**/*.test.ts"],
          testTimeout: 300_000,
          hookTimeout: 300_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
