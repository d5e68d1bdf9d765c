// usage: zone.js DATABASE [REDIS]
// A Zoneline node with default settings, whose players move gold in and out of banks. It answers any line with its
// count of transfers.

import { pino } from "pino";
import { createZoneServer, defineGame, defineRecords, defineShared } from "zoneline";
import { freePort } from "../../cluster/free-port.js";
import { FIRST_GOLD, TELLER } from "./workload.js";

const banks = defineRecords<{ gold: number }>({ name: "banks" });

let transfers = 0;

const teller = defineShared({
  name: TELLER.handler,
  input: TELLER.input,
  output: TELLER.output,
  start: (world) => ({
    login({ data }): void {
      data.gold ??= FIRST_GOLD;
    },
    message(player, { value }): void {
      transfers++;
      void player
        .transact([banks.at(String(Math.abs(value)))], ({ data }, bank) => {
          bank.value ??= { gold: 0 };
          bank.value.gold += Math.sign(value);
          data.gold = (data.gold as number) - Math.sign(value);
        })
        .then(({ ok }) => world.send(player, { value: ok }));
    },
  }),
});

const [database, redis] = process.argv.slice(2);
const port = await freePort();
const url = `ws://127.0.0.1:${port}`;
const server = await createZoneServer({
  ...{ host: "127.0.0.1", port, opsPort: 0, database },
  ...(redis && { redis, publicUrl: url }),
  log: pino({ level: "error" }, process.stderr),
  authenticate: async ({ token }) => ({ account: token }),
  levels: [
    { type: 1, name: "town", tickMs: Number(process.env.BENCH_TICK_MS), game: defineGame({ open: () => ({}) }) },
  ],
  records: [banks],
  shared: [teller],
});
console.log(JSON.stringify({ url }));
process.stdin.on("data", () => console.log(transfers));
// So that a profile is written.
process.on("SIGTERM", () => server.close().then(() => process.exit()));
