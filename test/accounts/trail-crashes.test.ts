import { expect, test } from "vitest";
import { LOADED, RELEASED, withCrashes } from "../../src/accounts/trail-crashes.js";

/** Each line is "TIME NODE KIND DETAIL", oldest first. It gives the kinds, with "!" after those that were lost. */
function read(lines, now) {
  const entries = lines.map((line) => {
    const [atMs, node, kind, detail = ""] = line.split(" ");
    return { atMs: Number(atMs), node, kind: { load: LOADED, release: RELEASED }[kind] ?? kind, detail };
  });
  const events = withCrashes(entries.reverse(), { loadedOn: [], ...now }).reverse();
  return events.map(({ kind, lost }) => (lost ? `${kind}!` : kind)).join(" ");
}

const PLAYED = ["10 a load 5", "10 a login", "20 a sale", "21 a seat", "30 a reward"];

test.each([
  ["is still going", [], { savedMs: 20, loadedOn: ["a"] }, "login sale seat reward"],
  ["ended", ["31 a logout", "32 a release"], { savedMs: 20 }, "login sale seat reward logout"],
  ["crashed", ["40 a ban"], { savedMs: 20 }, "login sale seat reward! crash ban"],
  ["crashed before its first save", [], { savedMs: 5 }, "login sale! seat reward! crash"],
  ["crashed, in a store that does not say when it saved", [], {}, "login sale seat reward crash"],
  ["crashed between its logout and its save", ["31 a logout"], { savedMs: 20 }, "login sale seat reward! logout crash"],
  [
    "crashed, and the next on that node has saved",
    ["50 a load 20", "50 a login", "60 a gift"],
    { savedMs: 55, loadedOn: ["a"] },
    "login sale seat reward! crash login gift",
  ],
  [
    "was released after its next load, by a clock that is behind",
    ["31 b load 30", "32 a handoff", "33 a release"],
    { savedMs: 30, loadedOn: ["b"] },
    "login sale seat reward handoff",
  ],
  [
    "had its last save refused",
    ["31 b load 20", "32 a release unsaved", "40 b release"],
    { savedMs: 40 },
    "login sale seat reward!",
  ],
])("the trail of a session that %s", (_, rest, now, expected) => {
  expect(read([...PLAYED, ...rest], now)).toBe(expected);
});

test("a session whose start has left the trail can crash too", () => {
  expect(read(PLAYED.slice(2), { savedMs: 20 })).toBe("sale seat reward! crash");
  expect(read([...PLAYED.slice(2), "31 a release"], { savedMs: 20 })).toBe("sale seat reward");
});

test("a trail from release 0.1.0 gains no false crash and no false loss", () => {
  expect(read(["1 a login", "2 a logout", "3 a gift", "4 b login", "5 b handoff"], { savedMs: 0 })).not.toMatch(
    /crash|!/,
  );
  expect(read(["1 a login", "3 a gift", "9 a load 0", "9 a release"], { savedMs: 9 })).toBe("login gift crash");
});
