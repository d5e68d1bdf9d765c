import { randomBytes } from "node:crypto";
import { StringValueSchema } from "@bufbuild/protobuf/wkt";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { defineGame, defineShared } from "../../src/index.js";
import { Development } from "../../src/server/development.js";
import { startServer } from "../../src/server/server.js";
import { chromiumForFile, eventually, openPage, press } from "../support/browser.js";

const browser = await chromiumForFile();
const schemas = { input: StringValueSchema, output: StringValueSchema };

const shop = defineGame({
  ...schemas,
  privateState: StringValueSchema,
  open: () => ({
    request(player, { value }) {
      player.setPrivateState({ value: `a bag with a ${value}` });
      return { value: `Bought a ${value}` };
    },
  }),
});
const deaf = defineShared({ name: "deaf", ...schemas, start: () => ({}) });
const picky = defineShared({
  name: "picky",
  ...schemas,
  start: (world) => ({
    login({ name }) {
      if (name === "Mallory") throw new Error("A fault in the login hook");
    },
    message: (player, { value }) => world.send(player, { value: `heard ${value}` }),
    request(player, { value }) {
      if (value === "boom") throw new Error("A fault in the request hook");
      world.setPrivateState(player, { value });
      return { value: "noted" };
    },
  }),
  privateState: StringValueSchema,
});

async function openPanel() {
  const levels = [{ type: 1, name: "base", game: shop }];
  const options = {
    port: 0,
    opsPort: 0,
    database: "none",
    levels,
    shared: [deaf, picky],
    log: pino({ enabled: false }),
  };
  const server = await startServer(options, new Development(randomBytes(32), new Map()));
  onTestFinished(() => server.close());
  const page = await openPage(browser, `${server.opsUrl}/play`, { viewport: { width: 640, height: 560 } });
  await page.getByLabel("Roles").waitFor();
  return page;
}

test("the development panel makes requests, and shows replies, failures and private state", async () => {
  const page = await openPanel();
  const box = page.getByLabel("JSON");
  const enter = async (kind, json) => {
    await page.locator("#message-kind").selectOption(`${kind}: StringValue`);
    await box.fill(json);
    await box.press("Enter");
  };
  const lastLine = () => eventually(() => page.locator("#message-log p").last().textContent());
  await page.route("**/dev/schemas.json", (route) => route.abort(), { times: 2 });
  await page.locator("#enter").click();

  await enter("level", '"key"');
  await lastLine().toBe('level reply "Bought a key"');
  await page.keyboard.press("w");
  expect(await box.inputValue()).toBe('"key"');
  await enter("picky", '"tea"');
  await lastLine().toBe('picky reply "noted"');
  const states = 'private level "a bag with a key"\nprivate picky "tea"';
  await eventually(() => page.locator("#private-states").textContent()).toBe(states);

  await enter("deaf", '"key"');
  await lastLine().toBe("deaf request failed: invalid. The game has no request hook for it.");
  await enter("picky", '"boom"');
  await lastLine().toBe("picky request failed: threw. The hook threw. The server’s log has the error.");
  await press(page, "Send");
  await lastLine().toBe('picky "heard boom"');
  await enter("picky", '"again"');
  await lastLine().toBe('picky "heard again"');
});

test("a login that fails says why, and a tab that logs out stays out", async () => {
  const page = await openPanel();
  const logIn = async (name) => {
    await page.getByLabel("Name").fill(name);
    await page.locator("#enter").click();
  };
  await logIn(" ");
  await page.getByText("The page got no token. Give a name").waitFor();
  await logIn("Mallory");
  await page.getByText("The game had a fault. The server’s log has the error.").waitFor();
  await logIn("Ada");
  await page.locator("#object-list").getByText("Ada").waitFor();
  await page.reload();
  await page.locator("#object-list").getByText("Ada").waitFor();

  await Promise.all([page.waitForEvent("load"), press(page, "Log out")]);
  await page.locator("#enter:enabled").waitFor();
  expect(await page.getByLabel("Name").inputValue()).toBe("Ada");
  await logIn("Bob");
  await eventually(() => page.locator("#object-list").textContent()).toMatch(/^\d+ Bob $/);
});
