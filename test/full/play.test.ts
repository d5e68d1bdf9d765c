import { expect, test, vi } from "vitest";
import { freePort } from "../../load/cluster/free-port.js";
import { DEFAULT_LEVELS } from "../../src/cli/default-levels.js";
import { mintToken } from "../../src/cli/mint.js";
import { field } from "../../src/games/index.js";
import { CloseCode } from "../../src/index.js";
import { chromiumForFile, eventually, openPage, press } from "../support/browser.js";
import { metricsReach, scrape, startServer, walk } from "../support/server.js";
import { seat } from "../support/socket-player.js";

const browser = await chromiumForFile();

const startDemo = (options = {}) => startServer({ levels: DEFAULT_LEVELS, ...options });

/** Runs in the page. It notes where the last frame put each piece of text, so tests see what a person would. */
function watchCanvas() {
  const { fillText, drawImage } = CanvasRenderingContext2D.prototype;
  globalThis.painted = new Map();
  globalThis.everPainted = new Set();
  Object.assign(CanvasRenderingContext2D.prototype, {
    drawImage(...args) {
      globalThis.painted.clear();
      drawImage.apply(this, args);
    },
    fillText(text, x, y) {
      globalThis.painted.set(text, this.getTransform().transformPoint({ x, y }).toJSON());
      globalThis.everPainted.add(text);
      fillText.call(this, text, x, y);
    },
  });
}

const painted = (page, text) => page.evaluate((wanted) => globalThis.painted.get(wanted), text);
/** For text that fades, which a slow test could miss. */
const everPainted = (page, text) => page.evaluate((wanted) => globalThis.everPainted.has(wanted), text);
const chatLines = (page) => page.locator("#chat-log p").allTextContents();

async function openDemo(server, { prepare = async (_page) => {}, ...options } = {}) {
  const watch = (page) => Promise.all([page.addInitScript(watchCanvas), prepare(page)]);
  return openPage(browser, `${server.opsUrl}/play`, { ...options, prepare: watch });
}

async function enter(server, name, options = {}) {
  const page = await openDemo(server, options);
  await page.locator("#enter:enabled").waitFor();
  await page.getByLabel("Name").fill(name);
  await press(page, "Play");
  await eventually(() => painted(page, name)).toBeDefined();
  return page;
}

async function say(page, scope, text) {
  await page.getByLabel("Who hears it").selectOption({ label: scope });
  await page.getByLabel("Message").fill(text);
  await page.keyboard.press("Enter");
  await eventually(async () => (await chatLines(page)).at(-1)).toContain(text);
}

/** Makes a move by the board's hints, a clone where there is one. False if the match ends first. */
async function takeTurn(page) {
  await page.locator("[data-hint=movable], #lobby:visible").first().waitFor();
  if (await page.locator("#lobby").isVisible()) return false;
  const pieces = await page.locator("[data-hint=movable]").elementHandles();
  for (const hint of ["clone", "jump"]) {
    for (const piece of pieces) {
      await piece.dispatchEvent("click");
      const target = page.locator(`[data-hint=${hint}]`).first();
      if ((await target.count()) === 0) {
        await piece.dispatchEvent("click");
        continue;
      }
      const before = await page.locator("#board .last").evaluateAll((cells) => cells[0]?.ariaLabel);
      await target.click();
      await page.waitForFunction((old) => document.querySelector("#board .last")?.ariaLabel !== old, before);
      return true;
    }
  }
  throw new Error("A piece was shown as movable, but had nowhere to go");
}

test("two tabs see each other move and chat, until one switches channel", async () => {
  // No monsters, which a click might land on, and a pace at which a slow machine keeps both players in view.
  const calm = { game: field, topSpeedCmPerSecond: 200 };
  const server = await startDemo({
    levels: ["base", "test"].map((name, index) => ({ ...calm, type: index + 1, name })),
  });
  const [ada, bob] = [await enter(server, "Ada"), await enter(server, "Bob")];
  const offset = async (page, other, own) => {
    const [there, here] = [await painted(page, other), await painted(page, own)];
    return { x: there?.x - here.x, y: there?.y - here.y };
  };
  await eventually(() => painted(ada, "Bob")).toBeDefined();

  const adaBefore = await offset(bob, "Ada", "Bob");
  await ada.keyboard.down("d");
  await eventually(async () => (await offset(bob, "Ada", "Bob")).x).toBeGreaterThan(adaBefore.x + 40);
  await ada.keyboard.up("d");
  const bobBefore = await offset(bob, "Ada", "Bob");
  await bob.mouse.click(500, 320 + 150);
  await eventually(async () => (await offset(ada, "Bob", "Ada")).y).toBeGreaterThan(60 - bobBefore.y);

  await say(ada, "Channel", "hello");
  await eventually(() => everPainted(bob, "hello")).toBe(true);
  await say(bob, "Channel", "hi");
  await eventually(() => chatLines(ada)).toEqual(["Channel Ada hello", "Channel Bob hi"]);

  await ada.getByRole("button", { name: "Channel 0 2 / 30" }).waitFor();
  await bob.getByRole("button", { name: "Channel 1 New" }).click();
  await bob.getByText("Base · Channel 1").waitFor();
  await ada.getByRole("button", { name: "Channel 1 1 / 30" }).waitFor();
  await eventually(() => painted(ada, "Bob")).toBeUndefined();
  await eventually(() => painted(bob, "Ada")).toBeUndefined();

  await say(bob, "Channel", "unheard");
  await say(bob, "Level", "same level");
  await press(bob, "Test");
  await bob.getByText("Test · Channel 0").waitFor();
  await say(bob, "Level", "unheard too");
  await say(bob, "World", "far away");
  await eventually(async () => (await chatLines(ada)).slice(2)).toEqual(["Level Bob same level", "World Bob far away"]);
  expect((await scrape(server))['zoneline_corrections_total{level="base"}']).toBe(0);
});

test("walking into the edge of a slow level draws no correction", async () => {
  const bounds = { min: { x: -150, y: -150 }, max: { x: 150, y: 150 } };
  const server = await startDemo({ levels: [{ type: 9, name: "pen", game: walk, bounds, topSpeedCmPerSecond: 100 }] });
  const ada = await enter(server, "Ada");
  await ada.keyboard.down("w");
  await ada.keyboard.down("d");
  const bob = await enter(server, "Bob");
  // 150 cm is 54 pixels at this window's size.
  await eventually(async () => (await painted(bob, "Ada"))?.x - (await painted(bob, "Bob")).x).toBeCloseTo(54, 0);
  await say(ada, "Channel", "here");
  expect((await scrape(server))['zoneline_corrections_total{level="pen"}']).toBe(0);
});

test("a click on a monster fights it to the end, and E goes through the portal", async () => {
  const options = {
    monsters: [{ x: 0, y: -900, roamCm: 0, respawnMs: 3_600_000 }],
    portal: { to: "test", x: 400, y: 0 },
  };
  const base = { type: 1, name: "base", game: field, options, spawns: [{ x: 0, y: 0 }] };
  const server = await startDemo({ levels: [base, DEFAULT_LEVELS[1]] });
  const page = await enter(server, "Ada");
  const slime = await painted(page, "Slime");
  await page.mouse.click(slime.x, slime.y + 30);
  await eventually(() => everPainted(page, "−20")).toBe(true);
  await eventually(() => painted(page, "Slime")).toBeUndefined();

  await page.keyboard.press("e");
  await page.getByText("Test · Channel 0").waitFor();
});

test("markup in names, chat and notices stays text", async () => {
  const server = await startDemo();
  const [name, text] = ["<img src=x><u>a</u>", '<img src="x" onerror="alert(1)"><u>&amp;</u>'];
  const [eve, ada] = [await enter(server, name), await enter(server, "Ada")];
  await say(eve, "World", text);
  server.announce(text);
  await eventually(() => chatLines(ada)).toEqual([`World ${name} ${text}`, `Notice ${text}`]);
  expect(await eve.locator("#own-name").textContent()).toBe(name);

  for (const page of [eve, ada]) for (const button of ["Virus War", "Play anyone"]) await press(page, button);
  await ada.locator(".scores").getByText(name, { exact: true }).waitFor();
  for (const page of [eve, ada]) expect(await page.locator("u, img[src=x]").count()).toBe(0);
});

test("the page uses only its own origin and the game's socket, and its policy stops anything else", async () => {
  const [server, other] = [await startDemo(), await startDemo()];
  const reached = new Set();
  const prepare = async (page) => {
    for (const kind of ["request", "websocket"]) page.on(kind, (sent) => reached.add(new URL(sent.url()).origin));
  };
  await press(await enter(server, "Ada", { prepare }), "Virus War");
  expect(reached).toEqual(new Set([server.opsUrl, server.url]));

  const page = await browser.newPage();
  await page.goto(`${server.opsUrl}/play`);
  const blocked = await page.evaluate(
    (url) =>
      new Promise((resolve) => {
        addEventListener("securitypolicyviolation", ({ violatedDirective }) => resolve(violatedDirective));
        new WebSocket(url).onopen = () => resolve("nothing");
      }),
    other.url,
  );
  await page.close();
  expect(blocked).toBe("connect-src");
});

test("a Virus War match against the bot is played to its result", async () => {
  const server = await startDemo();
  // The bot breaks ties by chance, and some matches are long or end in another way.
  const prepare = (page) => page.addInitScript("Math.random = () => 0.5");
  const page = await enter(server, "Ada", { reducedMotion: "reduce", prepare });
  await press(page, "Virus War");
  await press(page, "Play the bot");
  await page.locator("#lobby").waitFor({ state: "hidden" });
  while (await takeTurn(page));

  const [own, theirs] = await Promise.all([1, 2].map((mark) => page.locator(`.cell[data-mark="${mark}"]`).count()));
  const verdict = ["You lose", "A tie", "You win"][Math.sign(own - theirs) + 1];
  expect(await page.locator("#lobby-title").textContent()).toBe(verdict);
  expect(await page.locator("#lobby-text").textContent()).toBe(`${own} to ${theirs}. No move was left.`);
  expect(await page.locator(".scores strong").allTextContents()).toEqual([`${own}`, `${theirs}`]);
  await metricsReach(server, { 'zoneline_channels{level="virus_war"}': 0, zoneline_connections: 1 });
});

test("friends meet by a key in any case, a dropped link resumes their match, and leaving forfeits it", async () => {
  const server = await startDemo();
  const links = [];
  const prepare = (page) => page.routeWebSocket(/^ws:/, (link) => links.push([link, link.connectToServer()]));
  const [ada, bob] = [await enter(server, "Ada"), await enter(server, "Bob", { prepare })];
  for (const page of [ada, bob]) {
    await press(page, "Virus War");
    await page.getByLabel("Match key").fill(page === ada ? "ripe plums" : "Ripe  PLUMS ");
    await press(page, "Play a friend");
    await ada.getByText("enter the key “ripe plums”").waitFor({ state: "attached" });
  }
  await ada.locator("#lobby").waitFor({ state: "hidden" });
  for (const page of [ada, bob]) await takeTurn(page);

  // It drops in Ada's turn, so that Bob cannot begin a move on a board that the resume is about to replace.
  await Promise.all(links[0].map((end) => end.close({ code: CloseCode.DEAD_LINK })));
  await eventually(() => links.length).toBe(2);
  await metricsReach(server, { 'zoneline_logins_total{result="resumed"}': 1 });
  for (const page of [ada, bob]) await takeTurn(page);
  await eventually(() => ada.locator(".scores strong").allTextContents()).toEqual(["4", "4"]);

  await press(bob, "Base");
  await press(bob, "Forfeit");
  await ada.getByText("4 to 4. Your opponent left.").waitFor();
  expect(await ada.locator("#lobby-title").textContent()).toBe("You win");
});

test("a queued player sees their place, can give it up, and enters when a seat is free", async () => {
  const vault = { type: 2, name: "vault", game: walk, capacity: 1, maxChannels: 1 };
  const server = await startDemo({ levels: [{ ...DEFAULT_LEVELS[0], options: {} }, vault] });
  const holder = await seat(server, "Holder", vault.type);
  const page = await enter(server, "Ada");
  const place = page.getByText("Vault is full. You are number 1 in the queue.");
  await press(page, "Vault");
  await place.waitFor();
  await press(page, "Leave");
  await page.getByText("You are in no level.").waitFor();

  await press(page, "Vault");
  await place.waitFor();
  holder.send("leave");
  await page.getByText("Vault · Channel 0").waitFor();
  expect(await page.locator("#banner").isVisible()).toBe(false);
});

test("a server with auth asks for a token, and says when it is wrong", async () => {
  const secret = "s".repeat(32);
  const page = await openDemo(await startDemo({ auth: { secret } }));
  await page.getByLabel("Token").fill("wrong");
  await press(page, "Play");
  await page.getByText("The server did not accept that token.").waitFor();

  await page.getByLabel("Token").fill(await mintToken({ secret, account: "1", name: "Grace", ttlSeconds: 600 }));
  await press(page, "Play");
  await eventually(() => painted(page, "Grace")).toBeDefined();
});

test("the page says that it is reconnecting, and plays on when the server is back", async () => {
  const port = await freePort();
  const server = await startDemo({ port });
  const page = await enter(server, "Ada");
  await server.close();
  await page.getByText(/Reconnecting, try \d/).waitFor();

  const restarted = await startDemo({ port });
  await metricsReach(restarted, { 'zoneline_players{level="base"}': 1 });
  await page.locator("#banner").waitFor({ state: "hidden" });
  await say(page, "Channel", "back");
});

test("in the keep, a wall stops the player with no correction after a failed request, and the open gate lets them by", async () => {
  const rooms = [];
  const keep = DEFAULT_LEVELS.find(({ name }) => name === "keep");
  const open = (opened, level) => {
    rooms.push(opened);
    return field.open(opened, level);
  };
  const server = await startDemo({ levels: [{ ...keep, game: { ...field, open }, spawns: [{ x: 150, y: 300 }] }] });
  const page = await openDemo(server);
  await page.locator("#enter:enabled").waitFor();
  await page.route("**/walls/*", (route) => route.abort(), { times: 1 });
  await page.route("**/heights/*", (route) => route.fulfill({ status: 502, json: {} }), { times: 1 });
  await press(page, "Play");
  await page.getByText("The map did not load. Trying again…").waitFor();
  const [ada] = rooms[0].players.values();
  await page.keyboard.down("KeyW");
  await eventually(() => ada.position.x).toBe(440);
  await page.keyboard.down("KeyA");
  await eventually(() => ada.position.x).toBeGreaterThan(600);
  expect((await scrape(server))['zoneline_corrections_total{level="keep"}']).toBe(0);
});

test("in the keep, the player walks over the hill with no correction, and is drawn through a push", async () => {
  const keep = DEFAULT_LEVELS.find(({ name }) => name === "keep");
  const open = vi.fn(field.open);
  const server = await startDemo({ levels: [{ ...keep, game: { ...field, open }, spawns: [{ x: -500, y: 250 }] }] });
  const page = await enter(server, "Ada");
  const [room] = open.mock.calls[0];
  const [ada] = room.players.values();
  let highest = 0;
  room.every(50, () => {
    highest = Math.max(highest, ada.position.z);
  });
  await page.keyboard.down("KeyS");
  await eventually(() => ada.position.x).toBeLessThan(-1950);
  room.post(() => ada.push({ x: -1200, y: 250 }, 300));
  await eventually(() => ada.position.x).toBeGreaterThan(-1700);
  await eventually(() => ada.position.x).toBeLessThan(-1950);
  expect([highest > 200, (await scrape(server))['zoneline_corrections_total{level="keep"}']]).toEqual([true, 0]);
});
