import { expect, test } from "vitest";
import { Names } from "../../src/messaging/names.js";
import { fixture, heard, say } from "../game/fixture.js";

/** The places in `names` of the players whom a whisper reaches. A name that starts with "!" is vouched for. */
async function whisper(to, names, before = async (_players, _zone) => undefined) {
  const authenticate = async ({ token }) => ({ account: token, name: JSON.parse(token).name });
  const { zone, act } = fixture(undefined, { authenticate });
  const players = [];
  for (const [index, name] of [...names, "Sender"].entries()) {
    const token = JSON.stringify({ index, name: name.startsWith("!") ? name.slice(1) : undefined });
    players.push(await zone.connect(name, token));
    players.at(-1).join();
  }
  await zone.tick();
  await before(players, zone);
  await act(players.at(-1), (_, room) => room.sendTo({ name: to }, say("psst")));
  const reached = players.flatMap((player, index) => (heard(player).length > 0 ? index : []));
  expect(zone.find({ name: to })?.id).toBe(players[reached[0]]?.id);
  return reached;
}

test.each([
  ["the one player who chose it", "Ada", ["Bob", "Ada"], [1]],
  ["the player it was vouched for, whoever came first", "Ada", ["Ada", "!Ada", "Ada"], [1]],
  ["neither of two who chose it", "Ada", ["Ada", "Ada"], []],
  ["neither of two it was vouched for", "Ada", ["!Ada", "!Ada", "Ada"], []],
  ["neither of two who chose it in different cases", "ada", ["Ada", "ada"], []],
  ["neither of two who chose it with and without a sharp s", "Groß", ["Groß", "GROSS"], []],
  ["nobody who chose another case of a vouched name", "ada", ["!Ada", "ada"], []],
  ["nobody who chose a vouched name in wide letters", "Ａｄａ", ["!Ada", "Ａｄａ"], []],
  ["nobody who hid a character in a vouched name", "A\u200bda ", ["!Ada", "A\u200bda "], []],
  ["nobody whose name only looks like it", "Ada", ["!ADA"], []],
  ["the exact one of two vouched names that look alike", "ada", ["!Ada", "!ada"], [1]],
  ["a player whose accent is written the other way", "Zoe\u0308", ["Zo\u00eb", "Zoe"], [0]],
])("a whisper by name reaches %s", async (_, to, names, reached) => {
  expect(await whisper(to, names)).toEqual(reached);
});

test.each([
  ["nobody who chose it, while the player it was vouched for is offline", "Ada", ["!Ada", "Ada"], []],
  ["nobody who chose one like it, while that player is offline", "ADA", ["!Ada", "ADA"], []],
  ["the next player it was vouched for", "Ada", ["!Ada", "!Ada"], [1]],
  ["one of two who chose it, when the other has gone", "Ada", ["Ada", "Ada"], [1]],
])("a whisper by name reaches %s", async (_, to, names, reached) => {
  const quit = async ([first], zone) => {
    first.close();
    await zone.tick(2);
  };
  expect(await whisper(to, names, quit)).toEqual(reached);
});

test("only the latest 100,000 vouched names are reserved for players who have gone", () => {
  const names = new Names();
  for (let index = 0; index <= 100_000; index++) {
    for (const change of [1, -1]) names.count({ id: "1", name: `p${index}`, vouched: true }, change);
  }
  for (const name of ["p0", "p1"]) names.count({ id: "2", name, vouched: false }, 1);
  expect([names.ownerOf("p0"), names.ownerOf("p1")]).toEqual([2n, undefined]);
});
