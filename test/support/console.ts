import { startNode } from "../ops/nodes.js";
import { statusOf, TOKEN } from "../ops/operator.js";
import { chromiumForFile, eventually, openPage, press } from "./browser.js";
import { startRedis } from "./redis.js";
import { startServer, walk } from "./server.js";
import { seat } from "./socket-player.js";

const browser = await chromiumForFile();

export const LEVELS = [{ type: 1, name: "base", game: walk, capacity: 2, maxChannels: 2 }];

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const cells = (page) => region(page, "Level base").getByRole("option");
export const fills = (page) => cells(page).locator(".count").allTextContents();
export const health = (page) => page.locator("#health li").allTextContents();

export function openConsole(server) {
  return openPage(browser, server.opsUrl, { viewport: { width: 1440, height: 900 } });
}

export async function submit(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

export async function unlock(page, token = TOKEN) {
  await submit(page, "Admin token", token);
  await page.getByText(/^Found/).waitFor();
}

/** A lone server with these players seated, and its console, unlocked. */
export async function startUnlocked(names, options = {}) {
  const server = await startServer({ levels: LEVELS, adminToken: TOKEN, ...options });
  const players = [];
  for (const name of names) players.push(await seat(server, name));
  const page = await openConsole(server);
  await unlock(page);
  return { server, players, page };
}

/** Three nodes, each with its `name`, once all of them see the others running. */
export async function startNodes(...flags) {
  const redis = await startRedis();
  const nodes = await Promise.all([1, 2, 3].map(() => startNode(redis, ...flags)));
  for (const node of nodes) {
    await eventually(async () => (await statusOf(node)).nodes).toMatchObject(
      nodes.map(() => ({ report: { phase: "running" } })),
    );
    node.name = (await statusOf(node)).self;
  }
  return { redis, nodes };
}

export async function confirm(page, scope, verb) {
  await press(scope, verb);
  await press(page.locator(".confirm"), verb);
}

/** Resolves when the page has fetched the status this many more times. It does so once a second. */
export async function afterRefreshes(page, count) {
  for (let seen = 0; seen < count; seen++) await page.waitForResponse(/status\.json/);
}

/** An element's text, without the marks that isolate a player's words. */
export const textOf = async (locator) => (await locator.innerText()).replace(/[\u2068\u2069]/g, "").trim();

/** Whether the element can be seen whole at this width, with nothing scrolled sideways. */
export async function fitsAt(width, locator) {
  await locator.page().setViewportSize({ width, height: 800 });
  return locator.evaluate((target) => {
    for (let box = target.parentElement; box; box = box.parentElement) {
      if (box.scrollWidth > box.clientWidth + 1) return false;
    }
    return target.getBoundingClientRect().width > 0;
  });
}
