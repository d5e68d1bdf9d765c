import { expect, test, vi } from "vitest";
import { fixture } from "../support/fixture.js";
import { authenticate } from "./store.js";

function trailFixture(options = {}) {
  const hooks = () => ({
    message(player, { value }) {
      player.addToTrail("trade", value);
      if (value === "throw") throw new Error("no deal");
      if (value === "travel") player.transfer({ level: "test", instanceKey: "a secret" });
      if (value === "kick") player.kick();
    },
  });
  const commands = { wave() {} };
  const { zone } = fixture({ hooks, authenticate, shared: [{ name: "gm", commands }], expectErrors: true, ...options });
  const play = async () => {
    const player = await zone.connect("Ada", "ada");
    player.join();
    await zone.tick();
    return player;
  };
  const story = async (account = "ada") => {
    await zone.advance(2000);
    return (await zone.core.trails.read(account)).reverse().map(({ kind, detail }) => `${kind}: ${detail}`);
  };
  return { zone, play, story, trails: zone.core.trails };
}

test("a trail tells a player's story in order, with no chat or instance key, and nothing from a hook that threw", async () => {
  const { zone, play, story } = trailFixture();
  const ada = await play();
  await zone.call("ada", "gm.wave", {}, "w1");
  const steps = [() => ada.chat("hello"), () => ada.drop(), () => ada.resume()];
  for (const step of [...steps, ...["travel", "kick"].map((value) => () => ada.send({ value }))]) {
    step();
    await zone.tick(3);
  }
  (await play()).send({ value: "throw" });
  await zone.tick();
  expect(await story()).toEqual([
    "login: from 127.0.0.1",
    "seat: test, channel 0, by the client",
    "command: gm.wave done, with ID w1",
    "disconnect: lost",
    "resume: from 127.0.0.1",
    "trade: travel",
    "transfer: test, instance 1, by the game",
    "trade: kick",
    "kick: by the game",
    "logout: kicked",
    "login: from 127.0.0.1",
    "seat: test, channel 0, by the client",
    "error: no deal",
    "logout: game_error",
  ]);
});

test("an outage is noted once, and written when the database is back", async () => {
  const { zone, play, story } = trailFixture();
  const { documents: accounts, trails } = zone.database;
  const faults = [vi.spyOn(accounts, "commit"), vi.spyOn(trails, "add")];
  for (const fault of faults) fault.mockRejectedValue(new Error("down"));
  await play();
  await zone.advance(120_000);
  expect(await story()).toEqual([]);
  for (const fault of faults) fault.mockRestore();
  expect((await story()).slice(2)).toEqual(["save failed: it will be tried again"]);
});

test("what waits in memory is bounded for each account, and for the node", async () => {
  const { zone, trails } = trailFixture();
  const add = vi.spyOn(zone.database.trails, "add").mockResolvedValue();
  for (let index = 0; index < 1000; index++) trails.add("ada", "trade", `${index}`.padEnd(999));
  for (let index = 0; index < 60_000; index++) trails.add(`player ${index}`, "login", "");
  await trails.flush();
  const written = add.mock.calls.flatMap(([batch]) => batch);
  const adas = written.filter(({ account }) => account === "ada");
  expect([written.length, adas.length, adas.at(-1).detail]).toEqual([50_000, 200, "999".padEnd(256)]);
});

test("refused logins leave nothing without a good token, and one entry a minute with one", async () => {
  const onlyAda = async ({ token }) => (token === "ada" ? { account: token } : undefined);
  const { zone, story } = trailFixture({ authenticate: onlyAda });
  const add = vi.spyOn(zone.database.trails, "add");
  await zone.core.bans.put({ account: "ada", reason: "spam" });
  for (const token of ["ada", "eve", "ada", "ada"]) await zone.connect("ada", token);
  await zone.advance(60_000);
  await zone.connect("ada", "ada");
  expect(await story()).toEqual(Array(2).fill("login refused: banned"));
  expect(add.mock.calls.flatMap(([batch]) => batch)).toHaveLength(2);
});
