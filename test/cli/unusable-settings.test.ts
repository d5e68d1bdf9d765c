import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfigFile } from "../../src/cli/config-file.js";
import { parseServerOptions } from "../../src/server/options.js";
import { textGame } from "../game/fixture.js";
import { folderWith } from "../support/cli.js";

test.each(["", "\ufeff\r\n", "# levels:\n"])("a configuration file that holds only %j is refused", async (text) => {
  const file = join(folderWith({ "zoneline.yaml": text }), "zoneline.yaml");
  await expect(loadConfigFile(file)).rejects.toThrow(/^--config .*: it has no settings/);
});

test.each([
  ["port:\u00a07800\nhost: ::1", /line 1, column 1. That line has a no-break space/],
  ['// for staging\n{\n  "port": 7800\n}', /line 1, column 1. A comment starts with #/],
  ['```json\n{\n  "port": 7800\n}\n```', /line 1, column 1. Remove the lines of ```$/],
])("a configuration file with pasted text, %j, is refused with the cause", async (text, cause) => {
  const file = join(folderWith({ "zoneline.yaml": text }), "zoneline.yaml");
  await expect(loadConfigFile(file)).rejects.toThrow(cause);
});

test("a % in a Redis password names the setting, and not the password", () => {
  const levels = [{ type: 1, name: "base", game: textGame() }];
  const parse = (password) => () =>
    parseServerOptions({ levels, redis: `redis://:${password}@127.0.0.1`, publicUrl: "ws://127.0.0.1" });
  expect(parse("50%off")).toThrow(/^redis: has a % that starts no escape. In a password, write it as %25$/);
  expect(parse("50%25off")).not.toThrow();
});
