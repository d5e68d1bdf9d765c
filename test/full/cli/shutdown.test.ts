import { describe, expect, test } from "vitest";
import { NoticeKind } from "../../../src/gen/zoneline/v1/packets_pb.js";
import { CloseCode, defineGame } from "../../../src/index.js";
import { VirtualClock } from "../../../src/testing/index.js";
import { earn } from "../../accounts/fixture.js";
import { answerTo, authenticate, delay, memoryStore, outage } from "../../accounts/store.js";
import { metricsReach, startServer } from "../../support/server.js";
import { dial, greet, roundTrip } from "../../support/socket-player.js";
import { serveWithSlowStore } from "./slow-store.js";

describe("on SIGTERM, a server", () => {
  test("is not ready, tells its clients, takes no more, finishes every save and exits 0", async () => {
    const { server, players, saved } = await serveWithSlowStore(["ada", "bob"]);
    server.child.kill("SIGTERM");
    for (const player of players) {
      expect(await player.closed).toBe(CloseCode.SHUTDOWN);
      expect(player.received("notice")).toMatchObject([{ kind: NoticeKind.SHUTDOWN }]);
    }
    expect((await fetch(`${server.opsUrl}/readyz`)).status).toBe(503);
    await expect.poll(() => dial(server).catch(({ code }) => code)).toBe("ECONNREFUSED");
    await metricsReach(server, { zoneline_departing_players: 2 });

    server.child.stdin.end();
    expect(await server.exited).toMatchObject({ code: 0, stderr: "" });
    expect(saved()).toEqual(["ada", "bob"]);
  });

  test("exits 1 at its deadline, naming the account that is stuck and no other", async () => {
    const { server, saved } = await serveWithSlowStore(["ada", "stuck"], { shutdownDeadlineMs: 5000 });
    server.child.stdin.end();
    server.child.kill("SIGTERM");
    expect((await server.exited).code).toBe(1);
    const { accounts } = server.logs.find(({ msg }) => msg === "not saved by the shutdown deadline");
    expect([accounts, saved()]).toEqual([["stuck"], ["ada"]]);
  });

  test("stops at once at a second signal", async () => {
    const { server } = await serveWithSlowStore(["stuck"], { shutdownDeadlineMs: 3_600_000 });
    const hasExited = () => !server.child.kill("SIGTERM");
    await expect.poll(hasExited).toBe(true);
    expect([(await server.exited).code, server.logs.at(-1).msg]).toEqual([1, "second signal: stopping at once"]);
  });
});

test("a shutdown waits out no hold or grace period, ends logins, and saves through a short outage", async () => {
  const clock = new VirtualClock();
  const store = memoryStore((call, account) => call === "load" && account === "loading" && delay(clock, 1500));
  const game = defineGame({ open: () => ({ join: (player) => player.hold(60_000), leave: earn }) });
  const server = await startServer({ clock, store, authenticate, levels: [{ type: 1, name: "base", game }] });
  const accounts = ["dropped", "held", "quitter"];
  const [dropped, held, quitter] = await Promise.all(accounts.map((token) => greet(server, { token })));
  for (const player of [dropped, held, quitter]) {
    player.send("join", { levelType: 1 });
    await roundTrip(player);
  }
  await clock.advance(50);
  dropped.socket.terminate();
  quitter.socket.close();
  const loading = answerTo(server, { token: "loading" });
  await metricsReach(server, { zoneline_dropped_players: 1, zoneline_departing_players: 1 });
  await expect.poll(() => store.calls).toContain("load loading");
  await clock.advance(50);

  store.before = () => clock.now() < 1000 && outage();
  const closed = server.close();
  await clock.advance(2000);
  await closed;
  expect(Object.fromEntries(store.rows)).toEqual({ dropped: { gold: 1 }, held: { gold: 1 }, quitter: { gold: 1 } });
  expect(await loading).toBe("SHUTDOWN");
});

test("an uncaught error ends the server with 1, after everyone is saved", async () => {
  const careless = `released.then(() => setImmediate(() => { throw new Error("the shop is down"); }));`;
  const { server, players, saved } = await serveWithSlowStore(["ada"], {}, careless);
  server.child.stdin.end();
  const { code, stdout } = await server.exited;
  expect([code, saved(), await players[0].closed]).toEqual([1, ["ada"], CloseCode.SHUTDOWN]);
  expect(stdout).toContain("the shop is down");
});

test.each(["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2", "SIGXCPU"])(
  "%s saves everyone, though it arrives twice",
  async (signal) => {
    const echo = `process.once("${signal}", () => setImmediate(() => process.kill(process.pid, "${signal}")));`;
    const { server, players, saved } = await serveWithSlowStore(["ada"], {}, echo);
    server.child.kill(signal);
    await players[0].closed;
    server.child.stdin.end();
    expect([(await server.exited).code, saved()]).toEqual([0, ["ada"]]);
  },
);

test("SIGUSR2 is left to a listener that the studio has for it", async () => {
  const reload = `process.on("SIGUSR2", () => console.log('{"msg":"reloaded"}'));`;
  const { server, players } = await serveWithSlowStore(["ada"], {}, reload);
  server.child.kill("SIGUSR2");
  await expect.poll(() => server.logs.at(-1).msg).toBe("reloaded");
  await roundTrip(players[0]);
  expect((await fetch(`${server.opsUrl}/readyz`)).status).toBe(200);
});
