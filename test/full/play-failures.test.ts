import { join } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "../../load/cluster/free-port.js";
import { OPEN_WORLD_CHAT } from "../../src/cli/default-levels.js";
import { mintToken } from "../../src/cli/mint.js";
import { field, virusWar } from "../../src/games/index.js";
import { ChatScope, CloseCode } from "../../src/index.js";
import { chromiumForFile, eventually, openPage, press } from "../support/browser.js";
import { FREE_PORTS, folderWith, serve } from "../support/cli.js";
import { metricsReach, scrape, startServer, walk } from "../support/server.js";
import { greet, seat } from "../support/socket-player.js";

const browser = await chromiumForFile();

const [BASE, DUEL] = [
  { type: 1, name: "base", game: field },
  { type: 3, name: "virus_war", game: virusWar },
];

/** Virus War comes first, so that no time goes on drawing the field. */
const startDemo = (options = {}) =>
  startServer({ levels: [DUEL, BASE], shared: [OPEN_WORLD_CHAT], limits: { resumeGraceMs: 600_000 }, ...options });
const card = (page) => page.locator("#lobby:visible :is(h2, p)").allTextContents();
const inMatch = (page) => page.locator("#lobby").waitFor({ state: "hidden" });

/**
 * Opens the demo through a network that `cut` takes down, and `mend` brings back. A try in between gets no answer.
 * After `deafen`, the present link loses all that the server sends.
 */
async function enter(server, options = {}) {
  const [links, unanswered] = [[], []];
  let isDown = false;
  const relay = (link) => (isDown ? unanswered.push(link) : links.push(link, link.connectToServer()));
  const deafen = () => links.at(-1).onMessage(() => {});
  const prepare = (page) => page.routeWebSocket(/^ws:/, relay);
  const page = await openPage(browser, `${server.opsUrl}/play`, { prepare, reducedMotion: "reduce", ...options });
  await page.locator("#enter:enabled").waitFor();
  await page.getByLabel("Name").fill("Ada");
  await press(page, "Play");
  await page.locator("#levels [aria-current=true]").waitFor();
  const cut = async () => {
    isDown = true;
    await Promise.all(links.splice(0).map((end) => end.close({ code: CloseCode.DEAD_LINK })));
  };
  const mend = async () => {
    isDown = false;
    await Promise.all(unanswered.splice(0).map((link) => link.close()));
    await page.locator("#link[data-status=connected]").waitFor();
  };
  return { page, cut, mend, deafen };
}

/** Resolves after the page's next ping, which comes every two seconds. */
async function afterPing(page) {
  await page.locator("#link").evaluate((link) => link.replaceChildren("…"));
  await page.locator("#link").getByText(/\d ms/).waitFor();
}

/** The card comes to say this, and still does some seconds later. */
async function cardStays(page, expected) {
  await eventually(() => card(page)).toEqual(expected);
  await afterPing(page);
  expect(await card(page)).toEqual(expected);
}

async function say(page, scope, text) {
  await page.getByLabel("Who hears it").selectOption({ label: scope });
  await page.getByLabel("Message").fill(text);
  await page.keyboard.press("Enter");
}

test("the player chooses before any match starts, and gets the result of one that ends during a cut", async () => {
  const server = await startDemo();
  const stranger = await seat(server, "Eve", DUEL.type);
  const { page, cut, mend } = await enter(server);
  await afterPing(page);
  expect([(await card(page))[0], stranger.received("game")]).toEqual(["Choose an opponent", []]);
  await press(page, "Play anyone");
  await inMatch(page);
  await press(page, "Base");
  await page.getByText("Your opponent wins if you go.").waitFor();
  await press(page, "Cancel");

  await cut();
  await page.getByText(/^The connection .* Reconnecting/).waitFor();
  stranger.send("leave");
  await stranger.next("left");
  await mend();
  await cardStays(page, ["You win", "2 to 2. Your opponent left."]);

  await say(page, "Channel", "good game");
  await page.getByText("You are in no level, so try World chat.").waitFor();
  await page.getByLabel("Who hears it").selectOption({ label: "World" });
  await page.getByLabel("Message").press("Enter");
  expect(await stranger.next("chat")).toMatchObject({ text: "good game" });
  await eventually(() => page.getByLabel("Message").inputValue()).toBe("");
});

test("a restart ends a match against the bot with no winner, and nobody joins another unasked", async () => {
  const port = await freePort();
  const server = await startDemo({ port });
  const { page, mend } = await enter(server);
  await press(page, "Play the bot");
  await inMatch(page);
  await server.close();
  await page.getByText(/Reconnecting, try \d/).waitFor();
  const restarted = await startDemo({ port });
  await mend();
  await cardStays(page, ["The match was cut short", expect.stringContaining("The score was 2 to 2.")]);
  expect((await scrape(restarted))['zoneline_channels{level="virus_war"}']).toBe(0);
});

test("a player whose link is down for longer than the grace is told the result, and is put in no other match", async () => {
  const server = await startDemo({ limits: { resumeGraceMs: 0 } });
  await seat(server, "Eve", DUEL.type);
  const { page, cut, mend, deafen } = await enter(server);
  await press(page, "Play anyone");
  await inMatch(page);
  await cut();
  await metricsReach(server, { 'zoneline_channels{level="virus_war"}': 0 });
  const stranger = await seat(server, "Fay", DUEL.type);
  await mend();
  await cardStays(page, ["You lose", "2 to 2. Your connection was down for too long."]);
  expect(stranger.received("game")).toEqual([]);

  await press(page, "Play anyone");
  await inMatch(page);
  deafen();
  stranger.send("leave");
  await stranger.next("left");
  await cut();
  await metricsReach(server, { zoneline_connections: 2 });
  await mend();
  await eventually(() => card(page)).toEqual(["You win", "2 to 2. Your opponent left."]);
});

test("a wait can be cancelled, and neither a double click nor a second choice forfeits the new match", async () => {
  const server = await startDemo();
  const { page } = await enter(server);
  await page.getByRole("button", { name: "Play anyone" }).dblclick({ delay: 100 });
  await cardStays(page, ["Waiting for an opponent…", expect.any(String)]);
  await press(page, "Cancel");
  await metricsReach(server, { 'zoneline_channels{level="virus_war"}': 0 });
  await eventually(async () => (await card(page))[0]).toBe("Choose an opponent");

  await seat(server, "Eve", DUEL.type);
  await page.evaluate(() => {
    for (const id of ["#play-anyone", "#play-anyone", "#play-bot", "#levels :last-child"]) {
      document.querySelector(id).click();
    }
  });
  await inMatch(page);
  await afterPing(page);
  expect([await card(page), await page.locator(".scores bdi").allTextContents()]).toEqual([[], ["Eve", "You"]]);
});

test("chat follows its newest line through a resize, unless the reader has scrolled up", async () => {
  const server = await startDemo();
  const { page } = await enter(server);
  const announce = async (text) => {
    server.announce(text);
    await page.locator("#chat-log").getByText(text).waitFor();
  };
  const isInSight = (text) =>
    page
      .locator("#chat-log")
      .getByText(text)
      .evaluate((line) => {
        const { x, y, height } = line.getBoundingClientRect();
        return document.elementFromPoint(x + 1, y + height / 2) === line;
      });
  for (const letter of "abcdefghijkl") await announce(`line ${letter}`);
  await page.setViewportSize({ width: 400, height: 640 });
  await announce("narrow");
  expect(await isInSight("narrow")).toBe(true);

  await page.locator("#chat-log").getByText("line c").scrollIntoViewIfNeeded();
  await announce("unread");
  expect([await isInSight("line c"), await isInSight("unread")]).toEqual([true, false]);
});

test("without zoneline dev, an account that needs a character is told so, and a guest is told what the page can do", async () => {
  const secret = "s".repeat(32);
  const levels = [{ type: 1, name: "town", game: walk }];
  const options = { auth: { secret }, allowGuests: true, characters: { max: 1 }, database: join(folderWith(), "a.db") };
  const server = await startDemo({ levels, ...options });
  const page = await openPage(browser, `${server.opsUrl}/play`, { viewport: { width: 400, height: 500 } });
  await page.getByText("Here you can walk and chat in this server’s game.").waitFor();
  await page.getByLabel("Token").fill(await mintToken({ secret, account: "1", ttlSeconds: 600 }));
  await press(page, "Play");
  await page.getByText(/This account needs a character.* enter as a guest/).waitFor();
  await page.getByLabel("Token").fill("");
  await press(page, "Play");
  await page.getByText("Town · Channel 0").waitFor();
});

test("a phone on its side shows the whole board, a dropped opponent is shown, and a reload keeps the name", async () => {
  const server = await startDemo();
  const stranger = await seat(server, "Eve", DUEL.type);
  const { page } = await enter(server, { viewport: { width: 667, height: 375 } });
  await press(page, "Play anyone");
  await inMatch(page);
  const hidden = await page.locator(".cell").evaluateAll((cells) =>
    cells.filter((cell) => {
      const { left, top, right, bottom } = cell.getBoundingClientRect();
      const corners = [document.elementFromPoint(left + 6, top + 6), document.elementFromPoint(right - 6, bottom - 6)];
      return corners.some((found) => !cell.contains(found));
    }),
  );
  expect(hidden).toHaveLength(0);

  stranger.socket.terminate();
  await page.getByText("Your opponent lost their connection.").waitFor();
  page.once("dialog", (warning) => warning.accept());
  await page.reload();
  await page.locator("#enter:enabled").waitFor();
  expect(await page.getByLabel("Name").inputValue()).toBe("Ada");
});

test("W walks after a scope is chosen, and a line that cannot be sent stays in the box", async () => {
  const server = await startDemo({ levels: [BASE] });
  const watcher = await seat(server, "Eve");
  const { page, cut } = await enter(server, { viewport: { width: 400, height: 400 } });
  await metricsReach(server, { 'zoneline_players{level="base"}': 2 });
  const scope = page.getByLabel("Who hears it");
  await scope.selectOption({ label: "Level" });
  await scope.focus();
  await page.keyboard.down("w");
  await watcher.until(() => watcher.received("tick").some(({ slots }) => slots.length > 0));
  await page.keyboard.up("w");
  expect(await scope.locator(":checked").textContent()).toBe("Level");

  await cut();
  await page.getByText(/Reconnecting, try/).waitFor();
  await say(page, "Level", "still here");
  await page.getByText("Not sent: you are offline.").waitFor();
  expect(await page.getByLabel("Message").inputValue()).toBe("still here");
});

test("a server with no configuration lets a player who is in no level use world chat", async () => {
  const player = await greet(await serve(FREE_PORTS));
  player.send("chat", { scope: ChatScope.WORLD, text: "anyone?" });
  expect(await player.next("chat")).toMatchObject({ text: "anyone?" });
});
