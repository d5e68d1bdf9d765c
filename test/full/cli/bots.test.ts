import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, onTestFinished, test } from "vitest";
import { defineGame, defineShared } from "../../../src/index.js";
import { scriptedServer, welcome } from "../../client/fixture.js";
import { folderWith, projectWith } from "../../support/cli.js";
import { metricsReach, startServer, walk } from "../../support/server.js";

const secret = "a secret of at least thirty-two bytes";

function bots(flags, env = {}) {
  const args = ["dist/cli/main.js", "bots", ...flags.split(" ")];
  const running = promisify(execFile)(process.execPath, args, { env });
  const { child } = running;
  const ended = running
    .catch((failure) => failure)
    .then(({ stdout, stderr }) => ({ code: child.exitCode, stdout, stderr }));
  onTestFinished(() => void child.kill("SIGKILL"));
  return Object.assign(ended, {
    /** Presses Ctrl-C once a progress line matches. */
    interruptAt(pattern) {
      const watch = (text) => {
        if (!pattern.test(text)) return;
        child.stdout.off("data", watch);
        child.kill("SIGINT");
      };
      child.stdout.on("data", watch);
      return ended;
    },
  });
}

const level = (settings) => ({ levels: [{ type: 1, name: "base", game: walk, ...settings }] });

test("bots fill channels and walk until Ctrl-C, then print a summary and free their seats", async () => {
  const server = await startServer({ ...level({ capacity: 2 }), limits: { resumeGraceMs: 600_000 } });
  const { code, stdout } = await bots(`--count 5 --url ${server.url}`).interruptAt(/5\/5 joined.*echo p50/);
  expect(stdout).toMatch(
    /^joined +5 of 5\nchannels +3 \(#0: 2, #1: 2, #2: 1\)\nlevels +5 on level 1\njoin time +p50 /m,
  );
  expect(stdout).toMatch(/^move to echo +p50 .*\ndown +[\d.]+ frames, [1-9][\d,]* bytes per player-second$/m);
  expect(stdout).toMatch(/^corrections +0\nrefusals +none\ncloses +none\n$/m);
  expect(code).toBe(0);
  await metricsReach(server, { 'zoneline_players{level="base"}': 0 });
});

test("many channels are summed up by size", async () => {
  const server = await startServer(level({ capacity: 2 }));
  const { stdout } = await bots(`--count 19 --url ${server.url}`).interruptAt(/19\/19/);
  expect(stdout).toContain("10 (9 with 2 bots, 1 with 1 bot)");
});

test("bots spread over the addresses", async () => {
  const [one, two] = [await startServer(), await startServer()];
  bots(`--count 5 --url ${one.url} --url ${two.url}`);
  await metricsReach(one, { 'zoneline_players{level="base"}': 3 });
  await metricsReach(two, { 'zoneline_players{level="base"}': 2 });
});

test("bots told to run too fast stay under the top speed and inside their range", async () => {
  const distances = [];
  const measure = (_, { x, y }) => distances.push(Math.hypot(x, y)) > 0;
  const game = defineGame({ open: () => ({ allowMove: measure }) });
  const server = await startServer(level({ game, spawns: [{ x: 0, y: 0 }] }));
  const run = bots(`--count 10 --speed 100 --roam 3 --url ${server.url}`);
  await expect.poll(() => Math.max(...distances)).toBeGreaterThan(50);
  const { stdout } = await run.interruptAt(/echo p50/);
  expect(stdout).toMatch(/^corrections +0$/m);
  expect(Math.max(...distances)).toBeLessThan(302);
});

test("with the server's secret each bot has an account, and without it the run stops with a hint", async () => {
  const server = await startServer({ auth: { secret } });
  const flags = `--count 3 --url ${server.url}`;
  expect(await bots(flags, { ZONELINE_JWT_SECRET: secret }).interruptAt(/3\/3 joined/)).toMatchObject({ code: 0 });
  expect(await bots(flags)).toMatchObject({ code: 1, stderr: expect.stringMatching(/unauthorized.*JWT_SECRET/s) });
});

test("a party shares a key, and the last one is as large as the bots left over", async () => {
  const server = await scriptedServer();
  bots(`--count 3 --party-size 2 --url ${server.url}`);
  const parties = {};
  for (let count = 0; count < 3; count++) {
    const peer = await server.accept();
    peer.send(welcome());
    parties[peer.hello.name] = (await peer.next()).join.party;
  }
  expect(parties).toMatchObject({ "bot-1": { size: 2 }, "bot-2": parties["bot-1"], "bot-3": { size: 1 } });
  expect(parties["bot-3"].key).not.toBe(parties["bot-1"].key);
});

test("a run ends by itself after its duration", async () => {
  const { code, stdout } = await bots(`--count 1 --duration 0.2 --url ${(await startServer()).url}`);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^closes +none$/m)]);
});

test("a run in which every bot is refused ends at once, and says why", async () => {
  const { code, stdout } = await bots(`--count 3 --level 99 --url ${(await startServer()).url}`);
  expect([code, stdout]).toEqual([1, expect.stringContaining("3 unknown_level")]);
});

test("an unreachable server is named", async () => {
  const server = await scriptedServer();
  await server.stop();
  const { code, stderr } = await bots(`--count 1000 --url ${server.url}`);
  expect([code, stderr]).toEqual([1, expect.stringContaining(`cannot connect to ${server.url}`)]);
});

test.each(["--count 0", "--count 1.5", "--level moon", "--url 127.0.0.1", "--rate fast", "--duration 0"])(
  "%s is refused, and the flag is named",
  async (bad) => {
    const { code, stderr } = await bots(`--count 1 --url ${(await scriptedServer()).url} ${bad}`);
    expect([code, stderr]).toEqual([1, expect.stringContaining(`option '${bad.split(" ")[0]} `)]);
  },
);

function scripted(body, flags) {
  const source = `import { defineBot } from "zoneline/bots";
    import { StringValueSchema as Text } from "@bufbuild/protobuf/wkt";
    export default defineBot({ ${body} });`;
  return bots(`--script ${join(projectWith({ "bot.ts": source }), "bot.ts")} ${flags}`);
}

test("a script logs in with its own token, plays a character, walks, and has its timings in the summary", async () => {
  const said = [];
  const lobby = defineShared({
    name: "lobby",
    input: StringValueSchema,
    output: StringValueSchema,
    start: () => ({
      async request(player, { value }) {
        if (player.character) said.push(`${player.account}: ${value}`);
        else if ((await player.createCharacter(value, {})).ok) await player.play(value);
        return { value };
      },
    }),
  });
  const server = await startServer({
    ...level({ spawns: [{ x: 0, y: 0 }], game: defineGame({ open: () => ({ allowMove: (_, { y }) => y < 50 }) }) }),
    authenticate: ({ token }) => (token.startsWith("ticket ") ? { account: token.slice(7) } : undefined),
    place: () => ({ level: "base" }),
    database: join(folderWith(), "game.db"),
    characters: { max: 1 },
    shared: [lobby],
  });
  const script = `
    token: ({ number }) => "ticket player" + number,
    async play({ client, account, join, walkTo, time }) {
      const lobby = client.game({ handler: "lobby", input: Text, output: Text });
      await time("enter", () => lobby.request({ value: account }));
      await join();
      await time("buy", () => client.game({ handler: "shop", input: Text, output: Text }).request({}));
      const walks: unknown[] = [await walkTo({ x: 120.2, y: 0 }), client.objects.get(client.id).x];
      await lobby.request({ value: [...walks, await walkTo({ x: 120, y: 500 })].join() });
      setInterval(() => {}, 1000);
    }`;
  const run = scripted(script, `--count 2 --url ${server.url}`);
  await expect
    .poll(() => said.toSorted(), { timeout: 20_000 })
    .toEqual(["player1: true,120,false", "player2: true,120,false"]);
  const { code, stdout } = await run.interruptAt(/2\/2 joined/);
  expect(stdout).toMatch(/^join time +p50 .*^refusals +none$/ms);
  expect(stdout).toMatch(/^enter +2 times, p50 [\d,]+ ms, p99 [\d,]+ ms\nbuy +failed: 2 invalid\n$/m);
  expect(code).toBe(0);
});

test("what a script throws is counted with its line, and the other bots play on", async () => {
  const script = `async play(bot) {
    await bot.join();
    if (bot.number < 3) throw new Error("no gold");
    void Promise.reject("forgotten");
    bot.client.on("chat", () => bot.missing());
    bot.client.chat("hello");
    bot.wander();
    for (;;) await bot.time("ping", bot.client.ping).then(() => bot.sleep(200));
  }`;
  const run = scripted(script, `--count 3 --url ${(await startServer()).url}`);
  const { code, stdout } = await run.interruptAt(/1\/3 joined \| 2 failed.*4 script errors \| echo p50/);
  expect(stdout).toMatch(/^script threw +2 times: no gold, at .*bot\.ts:5:/m);
  expect(stdout).toMatch(/^script threw +1 time: forgotten$/m);
  expect(stdout).toMatch(/^script threw +1 time: bot.missing is not a function, at .*bot\.ts:7:/m);
  expect(code).toBe(1);
});

test.each([
  ["plays() {}", /--script: .*bot\.ts must have `export default defineBot/],
  ['token: "same", play() {}', /`token` in .* must be a function/],
  ["token() {}, play() {}", /token_failed \(the script's token for bot-1 is undefined/],
])("a script with %s is refused, with the cause", async (script, message) => {
  const ended = await scripted(script, `--count 1 --url ${(await startServer()).url}`);
  expect(ended).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
});
