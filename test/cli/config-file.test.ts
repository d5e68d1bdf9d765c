import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfigFile } from "../../src/cli/config-file.js";
import { DEFAULT_LEVELS } from "../../src/cli/default-levels.js";
import { parseServerOptions, SettingError } from "../../src/server/options.js";
import { uwsBuild } from "../../src/transport/uws.js";
import { folderWith } from "../support/cli.js";

/** Reads and checks a file as `serve` does, without listening. */
async function settingsFrom(content, otherFiles = {}) {
  const folder = folderWith({ "zone.yaml": content, ...otherFiles });
  return parseServerOptions({ levels: DEFAULT_LEVELS, ...(await loadConfigFile(join(folder, "zone.yaml"))) });
}

test.each(["", "# nothing yet\n", "{}", "\ufeff\r\n"])("a file of %j gives the defaults", async (content) => {
  const addresses = { host: "127.0.0.1", port: 7777, opsHost: "127.0.0.1", opsPort: 9777 };
  expect(await settingsFrom(content)).toMatchObject(addresses);
});

test("JSON indented with tabs, with a BOM and CRLF, is read like YAML", async () => {
  const json = JSON.stringify({ levels: [{ type: 7, name: "숲", game: "field" }] }, null, "\t");
  const { levels } = await settingsFrom(`\ufeff${json.replaceAll("\n", "\r\n")}`);
  expect(levels).toMatchObject([{ type: 7, name: "숲", capacity: 30 }]);
});

test("levels can share settings through a YAML anchor, and a rate keeps the half that is not given", async () => {
  const { levels, limits } = await settingsFrom(`
limits: { chat: { burst: 3 } }
levels:
  - &first { type: 1, name: one, game: field, capacity: 9 }
  - { <<: *first, type: 2, name: two }
`);
  expect(levels.map(({ capacity }) => capacity)).toEqual([9, 9]);
  expect(limits.chat).toEqual({ perSecond: 2, burst: 3 });
});

test("a game's path is relative to the file", async () => {
  const game = { "games/chess.mjs": "export default { seats: 2, open: () => ({}) };" };
  const { levels } = await settingsFrom("levels: [{ type: 4, name: chess, game: ./games/chess.mjs }]", game);
  expect(levels[0].capacity).toBe(2);
});

test.each([
  ["levels:\n  - type: 1\n   name: base\n", /zone\.yaml: .* line 3/],
  ["port: 1\nport: 2\n", /zone\.yaml: .*unique.* line 2/],
  [Buffer.from("name: caf\xe9", "latin1"), /zone\.yaml: .*utf-8/],
  ["- a list\n", /expected object/],
  ["prot: 7777\n", /"prot"/],
  ["port: seven\n", /^port: /],
  ["host: not a host\n", /^host: /],
  ["levels: []\n", /^levels: /],
  ["levels: [{ type: 1, name: base }]\n", /^levels\[0\]\.game: /],
  ["levels: [{ type: 1, name: base, game: feild }]\n", /^levels\[0\]\.game: unknown game "feild"\. Use field/],
  ["levels: [{ type: 1, name: base, game: ./gone.mjs }]\n", /^levels\[0\]\.game: cannot load \.\/gone\.mjs/],
  ["limits: { deadLinkMs: 2999 }\n", /^limits\.deadLinkMs: /],
  ["limits: { chat: { perSecond: 0 } }\n", /^limits\.chat\.perSecond: /],
  ["trustedProxies: [10.0.0.0/40]\n", /^trustedProxies\[0\]: /],
  ["host: 0.0.0.0\n", /^host: .*--allow-guests/],
])("%j is refused with %s", async (content, message) => {
  const error = await settingsFrom(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SettingError);
  expect(error.message).toMatch(message);
});

test("beyond loopback, only Node 20's build of uWS needs leave", async () => {
  const exposed = "host: 0.0.0.0\nallowGuests: true\n";
  const outcome = await settingsFrom(exposed).then(({ host }) => host, String);
  expect(outcome).toContain(uwsBuild.old ? "--allow-old-uws" : "0.0.0.0");
  expect((await settingsFrom(`${exposed}allowOldUws: true\n`)).host).toBe("0.0.0.0");
});
