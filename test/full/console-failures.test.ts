import { expect, test, vi } from "vitest";
import { freePort } from "../../load/cluster/free-port.js";
import { connect, startNode } from "../ops/nodes.js";
import { admin, statusOf, TOKEN } from "../ops/operator.js";
import { eventually, press } from "../support/browser.js";
import { folderWith } from "../support/cli.js";
import {
  afterRefreshes,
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
import { viewIn } from "../support/redis.js";
import { metricsReach, startServer } from "../support/server.js";
import { greet, roundTrip, seat } from "../support/socket-player.js";

const listed = (page) => page.locator("#players li > div > bdi").allTextContents();
const found = (page) => textOf(page.locator("#found"));
const outcome = (page) => textOf(page.locator("#outcome"));

test("a drain says who will not fit, a killed node stays lost through a patch, and the patch's new level is shown", async () => {
  const config = `${folderWith({ "zoneline.yaml": "limits: { maxConnections: 3 }" })}/zoneline.yaml`;
  const { redis, nodes } = await startNodes("--config", config);
  const [drained, ...others] = nodes;
  await admin(drained, "drain", {});
  await drained.exited;
  // Either node may get the channel. That one is killed, and the other has room for one more player.
  for (const name of ["Ada", "Bob"]) await (await connect(others[0], name)).client.join({ level: 1 });
  const lastHeartbeats = async () => (await viewIn(redis)).nodes;
  const killed = await vi.waitUntil(async () => {
    const heartbeats = await lastHeartbeats();
    return others.find(({ name }) => heartbeats[name].seats === 2);
  }, 60_000);
  const watched = others.find((node) => node !== killed);
  await metricsReach(watched, { zoneline_connections: 0 });
  for (const name of ["Cy", "Di"]) await greet(watched, { name });
  const page = await openConsole(watched);
  await eventually(() => health(page)).toEqual(["2 nodes running"]);
  await eventually(async () => (await statusOf(watched)).nodes.map(({ report }) => report?.players)).toEqual([2, 2]);

  await unlock(page);
  const row = page.getByRole("row", { name: killed.url });
  for (const width of [375, 1050, 1280]) expect(await fitsAt(width, row.getByRole("button"))).toBe(true);
  await press(row, "Drain");
  await page.getByText("1 of its 2 players will not fit on the other nodes").waitFor();
  await press(page, "Cancel");

  killed.child.kill("SIGKILL");
  await row.getByText("lost", { exact: true }).waitFor();
  await page.reload();
  await afterRefreshes(page, 2);
  expect(await health(page)).toEqual(["1 node lost", "1 node running"]);
  expect(await row.textContent()).toMatch(/Lost on .*\d\d:\d\d:\d\d, with 2 players/);

  const patch = folderWith({ "zoneline.yaml": "levels: [{ type: 9, name: cave, game: field, open: true }]" });
  const patched = await startNode(redis, "--config", `${patch}/zoneline.yaml`);
  const eve = await connect(patched, "Eve");
  await eve.client.join({ level: 9 });
  await unlock(page);
  await region(page, "Level cave").getByRole("option").click();
  await eventually(() => found(page)).toBe("Found 1 player in cave channel 0");
  await submit(page, "Seats per channel", "7");
  await region(page, "Level cave").getByText("1/7").waitFor();
  await submit(page, "Announcement", "Hello");
  await eventually(() => eve.notices).toEqual(["Hello"]);

  watched.child.kill("SIGTERM");
  await watched.exited;
  const later = await openConsole(patched);
  await eventually(() => health(later)).toEqual(["1 node lost", "1 node running"]);
  await unlock(later);
  await press(later.getByRole("row", { name: killed.url }), "Dismiss");
  await eventually(() => health(later)).toEqual(["1 node running"]);
  await eventually(async () => (await statusOf(patched)).lost).toEqual([]);
});

test("after a restart, an old row kicks nobody, the list is renewed, and a new token is asked for", async () => {
  const opsPort = await freePort();
  const { server, page } = await startUnlocked(["Ada"], { opsPort });
  await press(page, "Kick");
  await server.close();
  const second = await startServer({ levels: LEVELS, adminToken: TOKEN, opsPort });
  const bob = await seat(second, "Bob");
  await eventually(() => listed(page)).toEqual(["Bob"]);
  await press(page.locator(".confirm"), "Kick");
  await eventually(() => outcome(page)).toBe("The kick of Ada: No such player.");
  await roundTrip(bob);

  await second.close();
  await eventually(() => listed(page)).toEqual([]);
  await seat(await startServer({ levels: LEVELS, adminToken: `new-${TOKEN}`, opsPort }), "Cy");
  await page.getByText("The server no longer accepts that token").waitFor();
  expect(await outcome(page)).toBe("");
  await unlock(page, `new-${TOKEN}`);
  expect(await listed(page)).toEqual(["Cy"]);
});

test("an evacuation is shown and can be stopped, and one that would strand its players is refused", async () => {
  const { server, players, page } = await startUnlocked(["Ada", "Bob", "Cy", "Di"]);
  await cells(page).first().click();
  await confirm(page, page, "Evacuate");
  await page.getByText("Evacuating #0").waitFor();
  await page.getByText("2 queued").waitFor();
  await cells(page).last().click();
  await confirm(page, page, "Evacuate");
  await eventually(() => outcome(page)).toBe("This level has no other channel for its players to go to.");

  await cells(page).first().click();
  await press(page, "Stop evacuating");
  await eventually(() => page.locator(".level .state:visible").count()).toBe(0);
  await admin(server, "kick", { id: String(players[3].id) });
  await eventually(() => fills(page)).toEqual(["2/2", "1/2"]);
  await afterRefreshes(page, 3);
  expect(await fills(page)).toEqual(["2/2", "1/2"]);
  await eventually(() => page.locator("#players").textContent()).not.toContain("queued");
});

test("an announcement is sent once, never to a mistyped channel, and gives up on a silent server", async () => {
  const { players, page } = await startUnlocked(["Ada"]);
  await page.getByLabel("Level", { exact: true }).selectOption("base");
  await page.getByLabel("Channel", { exact: true }).fill("1-");
  await submit(page, "Announcement", "Hello");
  expect(await outcome(page)).toMatch(/^Not sent\. A channel is a whole number/);
  await submit(page, "Seats per channel", "60000");
  await eventually(() => outcome(page)).toBe("Capacity: must be at most 50000.");

  const held = [];
  await page.route("**/admin/announce", (route) => held.push(route));
  await page.getByLabel("Channel", { exact: true }).fill("0");
  await page.getByRole("button", { name: "Announce" }).dblclick();
  await eventually(() => held.length).toBeGreaterThan(0);
  await afterRefreshes(page, 1);
  expect([held.length, await page.locator("#announce").getAttribute("aria-busy")]).toEqual([1, "true"]);
  await held[0].continue();
  await eventually(() => outcome(page)).toBe("Announced to base channel 0.");
  await roundTrip(players[0]);
  expect(players[0].received("notice")).toMatchObject([{ text: "Hello" }]);

  // Only an action's wait is shortened. If the status timed out too, its return would clear the message.
  await page.evaluate(() => {
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (waitMs) => timeout(waitMs < 10_000 ? waitMs : 1000);
  });
  await submit(page, "Announcement", "Anyone?");
  await eventually(() => outcome(page)).toBe("The server did not answer. It may still act on the request.");
  expect(await page.getByLabel("Announcement").inputValue()).toBe("Anyone?");
});

test("searches ignore stray spaces and show their filters, and channels and pages work by keyboard", async () => {
  const { server, players, page } = await startUnlocked(["Ada", "Bob", "Cy"]);
  await submit(page, "Player", " ada ");
  await eventually(() => found(page)).toBe("Found 1 player matching “ada” in the world");
  await page.getByRole("link", { name: "Play" }).focus();
  while (!(await page.evaluate(() => document.activeElement.role === "listbox"))) await page.keyboard.press("Tab");
  for (const key of ["Enter", "ArrowRight"]) await page.keyboard.press(key);
  await eventually(() => found(page)).toBe("Found 1 player in base channel 1");
  players[2].socket.close();
  await eventually(() => listed(page)).toEqual([]);

  for (let index = 0; index < 49; index++) await greet(server, { name: `p${index}` });
  await press(page, "Clear filters");
  await eventually(() => found(page)).toBe("Found 51 players in the world");
  await page.getByRole("button", { name: "Next page" }).press("Enter");
  await eventually(() => listed(page)).toEqual(["p48"]);
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await eventually(async () => (await listed(page))[0]).toBe("Ada");
});
