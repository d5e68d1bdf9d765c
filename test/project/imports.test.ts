import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";

/** From the top down. A part of `src` may import its own row and those below. */
const LAYERS = [
  ["cli"],
  ["games"],
  ["index", "testing", "server"],
  ["ops"],
  ["cluster"],
  ["session"],
  ["messaging"],
  ["accounts"],
  ["database"],
  ["map"],
  ["level"],
  ["room"],
  ["records"],
  ["persistence"],
  ["replication"],
  ["terrain"],
  ["game"],
  ["runtime"],
  ["transport"],
  ["jobs"],
  ["gen"],
];

/** These stand beside the layers, and may import only what is listed. */
const ONLY = { client: ["gen"], codegen: [], games: ["index", "gen"] };

/** Who may import the parts that are in no layer. */
const USERS = { client: ["cli", "testing"], codegen: ["cli"] };

const CORE = [
  "jobs",
  "runtime",
  "game",
  "replication",
  "persistence",
  "records",
  "room",
  "level",
  "map",
  "accounts",
  "messaging",
  "session",
];

const partOf = (path) => path.split(/[/.]/)[0];
const depthOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));

const sources = readdirSync(join(ROOT, "src"), { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((native) => {
    const path = native.replaceAll(sep, "/");
    const code = readFileSync(join(ROOT, "src", path), "utf8").replace(/^\s*(\/\/|\/?\*).*$/gm, "");
    const imports = [...code.matchAll(/(?:\bfrom |^import |\bimport\()"([^"]+)"/gm)].map(([, name]) => name);
    return { path, part: partOf(path), code, imports };
  });

/** Each import of one file by another, type imports included. */
const edges = sources.flatMap(({ path, imports }) =>
  imports
    .filter((name) => name.startsWith("."))
    .map((name) => [path, posix.join(posix.dirname(path), name).replace(/js$/, "ts")]),
);

/** The groups of three files or more in which every file reaches every other. */
function cyclesIn(graph) {
  const reach = new Map();
  for (const start of new Set(graph.map(([from]) => from))) {
    const reached = new Set([start]);
    for (const file of reached) for (const [from, to] of graph) if (from === file) reached.add(to);
    reach.set(start, reached);
  }
  const groups = [...reach].map(([file, reached]) =>
    [...reached].filter((other) => reach.get(other)?.has(file)).sort(),
  );
  return [...new Set(groups.filter((group) => group.length >= 3).map(String))];
}

function mayImport(from, to) {
  if (from === to) return true;
  if (ONLY[from]) return ONLY[from].includes(to);
  return USERS[to]?.includes(from) ?? depthOf(to) >= depthOf(from);
}

/** Each match of `pattern` in the files of these parts. */
function uses(pattern, isChecked) {
  // Checking a token is not part of the core: it needs the wall clock and the network.
  const checked = sources.filter(({ part, path }) => isChecked(part) && !path.startsWith("accounts/jwt/"));
  expect(checked.length).toBeGreaterThan(0);
  return checked.flatMap(({ path, code }) => (code.match(pattern) ?? []).map((match) => `${path}: ${match}`));
}

test("every part of src has a place in the layers", () => {
  expect(sources.filter(({ part }) => depthOf(part) < 0 && !ONLY[part]).map(({ path }) => path)).toEqual([]);
});

test("imports point only down the layers", () => {
  expect(edges).toContainEqual(["room/room-loop.ts", "jobs/ticker.ts"]);
  expect(edges.filter(([from, to]) => !mayImport(partOf(from), partOf(to)))).toEqual([]);
});

test("no three files can all reach each other through imports", () => {
  expect(cyclesIn(["ab", "ba", "bc", "cb", "de", "ed"].map((pair) => [...pair]))).toEqual(["a,b,c"]);
  expect(cyclesIn(edges)).toEqual([]);
});

test("the layers above a room know it only by its port", () => {
  const inside =
    /^room\/(room|room-loop|avatar|members|game-room|game-hooks|input|move-queue|room-object)\.ts$|^replication\//;
  const intruders = edges.filter(([from, to]) => inside.test(to) && !["room", "replication"].includes(partOf(from)));
  expect(intruders).toEqual([]);
});

test("only the transport touches uWebSockets.js", () => {
  const uws = /"(uWebSockets\.js|@trufflesuite)|\bloadUws\b|\bUws(App|Socket)\b/g;
  expect(uses(uws, (part) => part === "transport")).not.toEqual([]);
  expect(uses(uws, (part) => part !== "transport")).toEqual([]);
});

test("the core and the games read no clock, set no timer of Node's and draw no randomness of their own", () => {
  const ambient =
    /\bDate\(\)|\b(Date\.now|performance\.|process\.|Math\.random|set(Timeout|Interval|Immediate))\b|"node:(timers|perf_hooks|crypto)/g;
  expect(uses(ambient, (part) => part === "server")).not.toEqual([]);
  expect(uses(ambient, (part) => [...CORE, "games"].includes(part))).toEqual([]);
});

test("nothing calls cpSync, which ends the process on Windows if a path is not ASCII", () => {
  expect(uses(/\bcpSync\b/g, () => true)).toEqual([]);
});

test("the core holds no variable at module level", () => {
  expect(uses(/^(export )?(let|var) \w+/gm, (part) => CORE.includes(part))).toEqual([]);
});

test("the client needs nothing of Node's, outside its entry for Node", () => {
  const portable = sources.filter(({ part, path }) => part === "client" && path !== "client/node.ts");
  const packages = portable.flatMap(({ imports }) => imports.filter((name) => !name.startsWith(".")));
  expect([...new Set(packages.map((name) => name.split("/", 2).join("/")))]).toEqual(["@bufbuild/protobuf"]);
});
