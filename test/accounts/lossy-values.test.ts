import { describe, expect, test } from "vitest";
import { fixture } from "../game/fixture.js";

class Purse {
  #coins = 0;
  owner = "ada";
  add() {
    return ++this.#coins;
  }
}

describe("a value in `player.data` that would not come back as it is", () => {
  test.each([
    ["an instance with private fields", new Purse(), "bag.0: it is an instance of Purse"],
    ["a URL", new URL("https://example.com/"), "bag.0: it is an instance of URL"],
    ["a subclass of Map", new (class Slots extends Map {})(), "bag.0: it is an instance of Slots"],
    ["a subclass of Array", new (class Row extends Array {})(), "bag.0: it is an instance of Row"],
    ["an object that inherits its fields", Object.create({ coins: 1 }), "bag.0: it is an instance of"],
    ["a field of a Set", Object.assign(new Set(), { limit: 3 }), "bag.0.limit: "],
    ["a field under a symbol", { [Symbol("coins")]: 1 }, "bag.0.Symbol(coins): "],
  ])("is reported once with its path, and the rest is saved: %s", async (_, value, report) => {
    const { zone, act } = fixture(undefined, { expectErrors: true });
    const ada = await zone.join("ada", { account: "ada" });
    for (const gold of [1, 2]) {
      await act(ada, ({ data }) => Object.assign(data, { gold, bag: [value] }));
      await zone.advance(4000);
    }
    expect(zone.errors.map(({ message }) => message)).toEqual([expect.stringContaining(report)]);
    expect((await zone.savedData("ada")).gold).toBe(2);
  });

  test("is reported even if it takes the place of what it was last saved as", async () => {
    const { zone, act } = fixture(undefined, { expectErrors: true });
    await zone.join("ada", { account: "ada", data: { purse: { owner: "ada" } } });
    await zone.restart();
    const ada = await zone.join("ada", { account: "ada" });
    await act(ada, ({ data }) => Object.assign(data, { purse: new Purse() }).purse.add());
    await zone.advance(4000);
    expect(zone.errors.map(({ message }) => message)).toEqual([expect.stringContaining("purse: ")]);
    expect(await zone.savedData("ada")).toEqual({ purse: { owner: "ada" } });
  });

  test("is reported in a level's state too", async () => {
    const { zone } = fixture(undefined, { expectErrors: true });
    await zone.setLevelState({ purse: new Purse() });
    expect(zone.errors).toEqual([expect.objectContaining({ levelName: "test", path: "purse" })]);
  });
});

test("`structuredClone` of loaded data is an error that names `copyValue`", async () => {
  const { zone, act } = fixture(undefined, { expectErrors: true });
  await act(await zone.join("ada", { account: "ada" }), ({ data }) => structuredClone(data));
  expect(zone.errors.map(({ message }) => message)).toEqual([expect.stringContaining("use copyValue")]);
});
