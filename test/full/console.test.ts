import { join } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "../../load/cluster/free-port.js";
import { CloseCode, defineRecords, defineShared } from "../../src/index.js";
import { authenticate } from "../accounts/store.js";
import { TEXT } from "../game/fixture.js";
import { connect } from "../ops/nodes.js";
import { admin, statusOf, TOKEN } from "../ops/operator.js";
import { eventually, press } from "../support/browser.js";
import { FREE_PORTS, folderWith, launch, serve } from "../support/cli.js";
import {
  cells,
  confirm,
  fills,
  fitsAt,
  health,
  LEVELS,
  openConsole,
  region,
  startNodes,
  startUnlocked,
  submit,
  textOf,
  unlock,
} from "../support/console.js";
import { startRedis } from "../support/redis.js";
import { startServer } from "../support/server.js";
import { greet, seat } from "../support/socket-player.js";

/** Three nodes, and six players who fill three channels. */
async function startCluster() {
  const { redis, nodes } = await startNodes("--capacity", 2);
  const players = [];
  for (let index = 0; index < 6; index++) {
    players.push(await connect(nodes[index % 3], `p${index}`));
    await players[index].client.join({ level: 1 });
  }
  await eventually(() => admin(nodes[0], "players")).toMatchObject({ total: 6, unreached: [] });
  return { redis, nodes, players };
}

test("the console follows channels, queues, ticks and disconnects, and says when the server is gone", async () => {
  const game = { open: () => ({ tick() {} }) };
  const server = await startServer({ levels: [{ ...LEVELS[0], game }] });
  const page = await openConsole(server);
  await page.getByText("ZONELINE_ADMIN_TOKEN").waitFor();
  expect(await page.locator("input:visible, button:visible").count()).toBe(0);

  const players = [await seat(server), await seat(server), await seat(server)];
  await eventually(() => fills(page)).toEqual(["2/2", "1/2"]);
  const bar = await cells(page)
    .last()
    .evaluate((cell) => getComputedStyle(cell, "::after").backgroundImage);
  expect(bar).toContain(" 50%");

  await seat(server);
  (await greet(server)).send("join", { levelType: 1 });
  await region(page, "Level base").getByText("1 queued").waitFor();
  await eventually(() => page.locator(".trend strong").allTextContents()).toEqual([
    "4",
    "1",
    expect.stringMatching(/\d ms$/),
    expect.stringMatching(/\d ms$/),
  ]);
  // On a scale of 10, the line starts at the foot and ends 4 up.
  expect(await region(page, "Players").locator(".line").getAttribute("d")).toMatch(/^M\S+ 100\.00.*100\.00 60\.00h0$/);

  players[0].socket.send("text");
  await eventually(() => page.locator("#disconnects tbody :is(th, td)").allTextContents()).toEqual([
    "text_frame",
    "1",
    "1",
  ]);
  await server.close();
  await eventually(() => health(page)).toEqual(["This node does not answer. Trying again"]);
});

test("names appear only with the token, stay text, and go when the console is locked", async () => {
  const server = await startServer({ levels: LEVELS, adminToken: TOKEN });
  const name = "<img src=x><b>Ada</b>";
  const ada = await seat(server, name);
  await seat(server, "Bob");
  const page = await openConsole(server);
  await submit(page, "Admin token", "not-the-token-at-all");
  await page.getByText("Wrong or missing admin token").waitFor();
  expect(await page.content()).not.toContain("Bob");

  await unlock(page);
  await submit(page, "Player", "ada");
  await page.getByText("Found 1 player").waitFor();
  await press(page, "Kick");
  expect(await page.getByRole("dialog").textContent()).toContain(name);
  expect(await page.locator(":is(#players, dialog) :is(img, b)").count()).toBe(0);
  await press(page, "Cancel");
  expect(await admin(server, "players")).toMatchObject({ total: 2 });
  await confirm(page, page, "Kick");
  expect(await ada.closed).toBe(CloseCode.KICKED);

  await page.getByText("Found 0 players").waitFor();
  await submit(page, "Player", "");
  await page.getByText("Bob").waitFor();
  await press(page, "Lock");
  expect(await page.content()).not.toMatch(/Ada|Bob/);
  expect(await page.evaluate(() => localStorage.length + sessionStorage.length + document.cookie.length)).toBe(0);
});

test("an account's page shows its data and trail as text, bans and unbans it, and is emptied when closed", async () => {
  const game = { open: () => ({ join: (player) => void Object.assign(player.data, { motto: "<b>hi</b>" }) }) };
  const database = join(folderWith(), "zoneline.db");
  const server = await startServer({ levels: [{ ...LEVELS[0], game }], adminToken: TOKEN, authenticate, database });
  const ada = await greet(server, { token: "ada" });
  await ada.join();
  const page = await openConsole(server);
  await unlock(page);
  await press(page, "ada");
  await page.getByText('"motto": "<b>hi</b>"').waitFor();
  const kinds = () => page.locator("#trail td:nth-child(2)").allTextContents();
  expect(await kinds()).toEqual(["seat", "login"]);
  expect(await textOf(page.locator("#presence"))).toMatch(/^Online as .+, in base channel 0, on node local, from 127/);

  await page.getByLabel("Reason for the ban").fill("<b>spam</b>");
  await confirm(page, page, "Ban");
  expect(await ada.closed).toBe(CloseCode.BANNED);
  await page.getByText(/^Banned until .*<b>spam<\/b>/).waitFor();
  expect([await kinds(), await page.locator("#account b").count()]).toEqual([expect.arrayContaining(["ban"]), 0]);
  await press(page, "Close");
  await eventually(() => page.content()).not.toMatch(/motto|spam/);

  await submit(page, "Account", " Ada ");
  await page.getByText("No such account has been seen").waitFor();
  await page.locator("#suggestions button").waitFor();
  await press(page.locator("#suggestions"), "ada");
  await page.getByText("Offline").waitFor();
  await page.getByLabel("End of the ban").fill("2999-03-04T05:06");
  await confirm(page, page, "Change ban");
  await page.getByText("Banned until 4 Mar 2999, 05:06:00").waitFor();
  const until = new Date("2999-03-04T05:06").toISOString();
  expect((await admin(server, "bans")).bans).toEqual([{ account: "ada", reason: "<b>spam</b>", until }]);
  await press(page, "Close");

  for (let index = 0; index < 100; index++) await admin(server, "ban", { account: `a${index}`, reason: "a bot" });
  await press(page, "Bans");
  await press(page.locator("#bans"), "Next page");
  await eventually(() => textOf(page.locator("#ban-list"))).toMatch(
    /^ada\s+until 4 Mar 2999, 05:06:00\s+<b>spam<\/b>$/,
  );
  await press(page.locator("#bans"), "ada");
  await press(page, "Unban");
  await page.getByText("Not banned").waitFor();
  await press(page.locator("#account"), "Close");
  await eventually(() => page.locator("#ban-list tr").count()).toBe(100);

  // A ban fails when another account's page is open.
  await page.clock.install();
  const held = new Promise((resolve) => page.route("**/admin/ban", resolve));
  await press(page.locator("#bans"), "a0");
  await confirm(page, page, "Change ban");
  await press(page.locator("#account"), "Close");
  await press(page.locator("#bans"), "a1");
  await (await held).fulfill({ status: 503, json: { error: "The database failed" } });
  const message = () => textOf(page.locator("#account [data-outcome]"));
  await eventually(message).toBe("The ban of a0: The database failed.");
  await page.clock.fastForward(20_000);
  await eventually(message).toBe("");
});

test("after a crash, a trail shows it and what it lost, before and after the next login, on a phone too", async () => {
  const folder = folderWith({
    "zoneline.yaml": JSON.stringify({
      hooks: "./game.mjs",
      levels: [{ type: 1, name: "base", game: "./game.mjs", open: true }],
      limits: { saveIntervalMs: 600_000 },
    }),
    "game.mjs": `let first;
      function join(player) {
        first ??= player;
        first.data.gold = (first.data.gold ?? 0) + 5;
        first.addToTrail("reward", "5 gold for meeting " + player.account);
      }
      export const authenticate = async ({ token }) => ({ account: token });
      export default { open: () => ({ join }) };`,
  });
  const start = () =>
    serve([...FREE_PORTS, "--config", join(folder, "zoneline.yaml")], {
      cwd: folder,
      env: { ZONELINE_ADMIN_TOKEN: TOKEN },
    });
  const trailOn = async (server) =>
    (await admin(server, "trail?account=ada")).events.map(({ kind, lost }) => (lost ? `lost ${kind}` : kind)).sort();
  const first = await start();
  const ada = await greet(first, { token: "ada" });
  await ada.join();
  await admin(first, "account?account=ada");
  await (await greet(first, { token: "bob" })).join();
  await eventually(() => trailOn(first)).toEqual(["login", "reward", "reward", "seat"]);
  first.child.kill("SIGKILL");
  await first.exited;

  const server = await start();
  expect(await trailOn(server)).toEqual(["crash", "login", "lost reward", "reward", "seat"]);
  expect((await admin(server, "account?account=ada")).data).toEqual({ gold: 5 });
  await (await greet(server, { token: "ada" })).join();
  await admin(server, "account?account=ada");
  const page = await openConsole(server);
  await unlock(page);
  await press(page, "ada");
  const crash = page.locator("#trail .crash .detail");
  expect(await textOf(crash)).toMatch(/went back to its save of \d+ \w+ \d{4}, [\d:]+, so 1 entry was lost\.$/);
  expect(await page.locator("#trail del").allTextContents()).toEqual(["5 gold for meeting bob"]);
  expect(await fitsAt(375, crash)).toBe(true);
  expect((await crash.boundingBox()).width).toBeGreaterThan(300);
});

test("a character's name opens its account, which lists them all and brings a deleted one back", async () => {
  const request = async (player) => {
    await player.createCharacter("Ann", { motto: "<b>hi</b>" });
    await player.createCharacter("Bea", { gold: 2 });
    player.accountData.gems = 3;
    await player.deleteCharacter("Bea");
  };
  const { server, page } = await startUnlocked([], {
    database: join(folderWith(), "zoneline.db"),
    characters: { max: 3 },
    authenticate,
    shared: [defineShared({ name: "lobby", ...TEXT, start: () => ({ request }) })],
  });
  const ada = await greet(server, { token: "ada" });
  ada.send("request", { id: 1, handler: "lobby", session: ada.welcome.session });
  await ada.next("reply");
  await submit(page, "Account", "bea");
  const rows = page.getByRole("list", { name: "Characters" }).getByRole("listitem");
  await rows.getByText("Ann").click();
  await page.getByText('"motto": "<b>hi</b>"').waitFor();
  expect([await textOf(page.locator("#account h2")), await textOf(page.locator("#data"))]).toEqual([
    "Account ada",
    '{\n  "gems": 3\n}',
  ]);
  expect(await textOf(rows.last())).toMatch(/^Bea deleted kept until \d/);
  expect(await fitsAt(375, rows.getByRole("button"))).toBe(true);
  await confirm(page, rows, "Bring back");
  await eventually(() => textOf(rows.last())).toBe("Bea");
  expect(await page.getByText('"motto"').isVisible()).toBe(true);
  expect((await admin(server, "character?name=Bea")).keptUntilMs).toBeUndefined();
});

test("a record's page shows its value as text, leads to the next keys, and is emptied when closed", async () => {
  const guilds = defineRecords({ name: "guilds" });
  const { server, page } = await startUnlocked([], { records: [guilds], database: join(folderWith(), "zoneline.db") });
  for (const key of ["<b>Larks</b>", "Owls"]) {
    await admin(server, "restore-record", { kind: "guilds", key, value: { motto: `${key} for ever` } });
  }
  await submit(page, "Record's key", "<");
  await page.getByText("No such record").waitFor();
  await press(page, "<b>Larks</b>");
  await page.getByText('"motto": "<b>Larks</b> for ever"').waitFor();
  expect(await page.locator("#record b").count()).toBe(0);
  await press(page, "Close");
  await eventually(() => page.content()).not.toMatch(/motto|Owls/);
});

test("an operator picks a channel, announces to it, raises the capacity and evacuates it", async () => {
  const { players, page } = await startUnlocked(["Ada", "Bob", "Cy"]);
  const [ada, , cy] = players;
  await cells(page).nth(1).click();
  await page.getByText("Found 1 player in base channel 1").waitFor();
  await submit(page, "Announcement", "Moving soon");
  expect(await cy.next("notice")).toMatchObject({ text: "Moving soon" });

  await submit(page, "Seats per channel", "3");
  await eventually(() => fills(page)).toEqual(["2/3", "1/3"]);
  await confirm(page, page, "Evacuate");
  await eventually(() => fills(page)).toEqual(["3/3"]);
  expect(ada.received("notice")).toEqual([]);
  await page.getByText("Found 0 players in base channel 1").waitFor();
  expect(await page.getByRole("button", { name: "Evacuate" }).isDisabled()).toBe(true);
});

test("a thousand channels fit on one screen, each large enough to click, from a small status", async () => {
  const server = await serve([...FREE_PORTS, "--capacity", "1"]);
  launch(["bots", "--url", server.url, "--count", "1000", "--rate", "1", "--duration", "280"]);
  const page = await openConsole(server);
  await expect.poll(() => cells(page).count(), { timeout: 200_000, interval: 500 }).toBe(1000);
  const last = await cells(page).last().boundingBox();
  expect(last.y + last.height).toBeLessThan(900);
  expect(Math.min(last.width, last.height)).toBeGreaterThanOrEqual(12);
  await eventually(() => cells(page).last().getAttribute("title")).toBe("Channel 999 on local: 1 of 1");
  expect(JSON.stringify(await statusOf(server)).length).toBeLessThan(12_000);
});

test("any node's console shows the whole cluster, and drains another node without losing a player", async () => {
  const { nodes, players } = await startCluster();
  const { players: found } = await admin(nodes[0], "players?search=p0");
  const busy = nodes.find(({ name }) => name === found[0].node);
  const page = await openConsole(nodes.find((node) => node !== busy));
  await eventually(() => health(page)).toEqual(["3 nodes running"]);
  await eventually(() => fills(page)).toEqual(["2/2", "2/2", "2/2"]);

  await unlock(page);
  await confirm(page, page.getByRole("row", { name: busy.url }), "Drain");
  expect((await busy.exited).code).toBe(0);
  await eventually(() => health(page)).toEqual(["2 nodes running"]);
  await eventually(() => fills(page)).toEqual(["2/2", "2/2", "2/2"]);
  await eventually(() => players.map(({ client }) => client.seat?.channel)).toEqual([0, 0, 1, 1, 2, 2]);
});

test("every action reaches players on other nodes, and a silent node is never taken for an empty one", async () => {
  const { redis, nodes, players } = await startCluster();
  const first = await admin(nodes[0], "players?limit=4");
  const listed = [...first.players, ...(await admin(nodes[1], `players?after=${first.next}`)).players];
  expect(listed.map(({ id }) => id).sort()).toEqual(players.map(({ client }) => String(client.id)).sort());
  const { id, node: owner } = listed.find(({ name }) => name === "p0");
  const other = nodes.find(({ name }) => name !== owner);

  expect(await admin(other, "announce", { text: "Hi", level: "base", channel: 0 })).toMatchObject({ status: 200 });
  await eventually(() => players.map(({ notices }) => notices.length)).toEqual([1, 1, 0, 0, 0, 0]);
  expect(await admin(other, "kick", { id })).toMatchObject({ kicked: { name: "p0", node: owner } });
  await eventually(() => players[0].client.status).toBe("closed");
  expect(await admin(other, "capacity", { level: "base", capacity: 3 })).toMatchObject({ status: 200 });
  expect(await admin(other, "evacuate", { level: "base", channel: 0 })).toMatchObject({ status: 202 });
  await eventually(() => players[1].client.seat?.channel).toBe(1);

  const page = await openConsole(other);
  await eventually(() => fills(page)).toEqual(["3/3", "2/3"]);
  await redis.stop();
  await eventually(async () => (await health(page)).sort()).toEqual(["1 node without Redis", "2 nodes not answering"]);
  expect(await region(page, "Players").locator("strong").textContent()).toMatch(/^\d\+$/);
  expect((await admin(other, "players")).unreached).toHaveLength(2);
  expect(await admin(other, "kick", { id })).toMatchObject({ status: 503, error: expect.stringContaining(owner) });
  expect(await admin(other, "drain", { node: owner })).toMatchObject({ status: 503 });
  expect(await admin(other, "capacity", { level: "base", capacity: 4 })).toMatchObject({ status: 503 });
});

test("a node that is still joining its cluster says so, and cannot be drained yet", async () => {
  const redis = await startRedis();
  const [port, opsPort] = await Promise.all([freePort(), freePort()]);
  const flags = ["--port", port, "--ops-port", opsPort, "--redis", redis.url, "--public-url", `ws://127.0.0.1:${port}`];
  const config = join(folderWith({ "zoneline.yaml": "leaseMs: 60000" }), "zoneline.yaml");
  launch(["serve", "--config", config, ...flags.map(String)], { env: { ZONELINE_ADMIN_TOKEN: TOKEN } });
  const node = { opsUrl: `http://127.0.0.1:${opsPort}` };
  await eventually(() => statusOf(node)).toMatchObject({ nodes: [{ report: { phase: "starting" } }] });
  expect(await admin(node, "drain", {})).toEqual({ status: 409, error: "That node is still starting" });
});
