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

test("a % in a Redis password names the setting, and not the password", () => {
  const levels = [{ type: 1, name: "base", game: textGame() }];
  const parse = (password) => () =>
    parseServerOptions({ levels, redis: `redis://:${password}@127.0.0.1`, publicUrl: "ws://127.0.0.1" });
  expect(parse("50%off")).toThrow(/^redis: has a % that starts no escape. In a password, write it as %25$/);
  expect(parse("50%25off")).not.toThrow();
});
