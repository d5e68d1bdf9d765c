import assert from "node:assert";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { copyValue } from "../../src/index.js";
import { freeze } from "../../src/level/level-values.js";
import { encodeValue } from "../../src/persistence/codec.js";
import { Journal } from "../../src/persistence/journal.js";
import { joinParts, TrackedValue } from "../../src/persistence/tracked-value.js";
import { fail } from "../game/fixture.js";

const encode = (value) => encodeValue(value, expect.unreachable);

/** `value`, as it is after a save and a load. `save` stores what has changed, and returns those parts' names. */
function loaded(value, journal = new Journal()) {
  const parts = new TrackedValue({ own: value }, { journal, encode }).takeChanges();
  for (const [name, text] of parts) if (text === undefined) parts.delete(name);
  const tracked = new TrackedValue(parts, { journal, encode, onWrite: () => journal.read(owner) });
  const owner = {
    data: tracked.value,
    get untracked() {
      return tracked.untracked;
    },
    stored: () => joinParts(parts),
    save() {
      const changes = [...(tracked.takeChanges() ?? [])].filter(([name, text]) => parts.get(name) !== text);
      for (const [name, text] of changes) text === undefined ? parts.delete(name) : parts.set(name, text);
      return changes.map(([name]) => name);
    },
  };
  return owner;
}

const character = () => ({
  gold: 5,
  bag: [{ id: 1, gems: [{ cut: 2 }] }, { id: 2 }, { id: 3 }],
  friends: new Set(["bob"]),
  quests: new Map([["wolves", { kills: 1 }]]),
  born: new Date(5),
  portrait: Uint8Array.of(1, 2),
});

describe("loaded data is plain JavaScript to a game", () => {
  test("in deep equality, JSON, spread and copies", () => {
    const { data } = loaded(character());
    assert.deepStrictEqual(data, character());
    expect(data).toStrictEqual(character());
    expect(JSON.stringify(data)).toBe(JSON.stringify(character()));
    expect([{ ...data }, copyValue(data)]).toEqual([character(), character()]);
    expect(() => structuredClone(copyValue(data))).not.toThrow();
  });

  test("in the identity of what it held, and of what is assigned to it", () => {
    const { data, save } = loaded(character());
    const [held, made] = [data.bag[1], { id: 4 }];
    data.bag.unshift(made);
    data.quests.set(held, made);
    save();
    expect([data.bag.indexOf(held), data.bag.indexOf(made), data.quests.get(data.bag[2]) === made]).toEqual([
      2,
      0,
      true,
    ]);
  });

  test("when a game freezes part of it", () => {
    const { data, save, stored } = loaded(character());
    Object.freeze(data.bag);
    data.bag[0].id = 9;
    expect([save(), stored().bag[0].id]).toEqual([['"bag"'], 9]);
  });
});

test.each([
  ["nothing", (data) => JSON.stringify({ ...data }), []],
  ["a field, and back", (data) => [data.gold++, data.gold--], []],
  ["a field", (data) => data.gold++, ["gold"]],
  ["an item's gem", (data) => data.bag[0].gems[0].cut++, ["bag"]],
  ["a descriptor's value", (data) => Object.getOwnPropertyDescriptor(data, "bag").value.pop(), ["bag"]],
  ["a Set", (data) => data.friends.add("cy"), ["friends"]],
  ["a value in a Map", (data) => [...data.quests.values()][0].kills++, ["quests"]],
  ["a Date", (data) => data.born.setTime(6), ["born"]],
  ["bytes", (data) => data.portrait.fill(7), ["portrait"]],
  ["a deleted field", (data) => delete data.bag, ["bag"]],
])("only the fields that have changed are written: %s", (_, change, fields) => {
  const { data, save, stored } = loaded(character());
  change(data);
  expect([save().map((name) => JSON.parse(name)), stored()]).toEqual([fields, data]);
});

test("fields that share an object still share it after a load, and are written apart once they do not", () => {
  const { data, save, stored } = loaded(character());
  data.equipped = data.bag[1];
  save();
  data.bag.shift();
  save();
  const again = stored();
  expect(again.equipped).toBe(again.bag[0]);
  data.equipped = { id: 7 };
  save();
  data.equipped.id++;
  expect(save()).toEqual(['"equipped"']);
});

const isObject = (value) => typeof value === "object" && value !== null;
const childrenOf = (value) =>
  value instanceof Map || value instanceof Set
    ? [...value.values()]
    : ArrayBuffer.isView(value)
      ? []
      : Object.values(value);

/** Every object that the roots hold, in an order that depends only on their shape. */
function objectsOf(roots) {
  const found = new Set(roots);
  for (const object of found) for (const child of childrenOf(object)) if (isObject(child)) found.add(child);
  return [...found];
}

/** One change to any object that a game can reach, whether through its data or a reference that it has kept. */
function change(objects, [how, at, from, key]) {
  const target = objects[at % objects.length];
  const other = objects[from % objects.length];
  const made = [from, { n: from }, [other], new Map([["m", {}]]), new Date(from), { ...[other] }];
  const value = how % 2 ? other : made[from % made.length];
  if (target instanceof Date) target.setTime(from);
  else if (ArrayBuffer.isView(target)) target.fill(from);
  else if (target instanceof Map) how < 6 ? target.set(key, value) : target.delete([...target.keys()][0]);
  else if (target instanceof Set) how < 6 ? target.add(value) : target.clear();
  else if (Array.isArray(target))
    target[["push", "push", "unshift", "unshift", "reverse", "pop", "shift", "splice"][how]](how < 4 ? value : 1);
  else if (how < 6) target[key] = value;
  else delete target[Object.keys(target)[from % 3]];
}

/** The same text for the same values, and the same sharing, whatever the order of the top-level fields. */
function shapeOf(data) {
  const numbers = new Map();
  const visit = (value) => {
    if (!isObject(value) || numbers.has(value)) return numbers.get(value) ?? value;
    numbers.set(value, `#${numbers.size}`);
    if (value instanceof Date || ArrayBuffer.isView(value)) return encode(value);
    const entries = value.entries ? [...value.entries()] : Object.entries(value);
    return [
      value.constructor.name,
      (value === data ? entries.sort(([a], [b]) => (a < b ? -1 : 1)) : entries).map((entry) => entry.map(visit)),
    ];
  };
  return JSON.stringify(visit(data));
}

const step = fc.tuple(fc.nat(7), fc.nat(999), fc.nat(200), fc.constantFrom("gold", "bag", "a", "b"));

test("whatever a game does to two players' data and to references that it keeps, a save stores just that", () => {
  const property = fc.property(fc.array(fc.array(step, { maxLength: 6 }), { maxLength: 12, size: "max" }), (rounds) => {
    const journal = new Journal();
    const players = [loaded(character(), journal), loaded(character(), journal)];
    let kept = players.map(({ data }) => data);
    for (const steps of rounds) {
      for (const each of steps) {
        // Sometimes only one level down, so that most of the data is still unread.
        kept =
          each[1] % 3
            ? [...new Set([...kept, ...childrenOf(kept[each[2] % kept.length]).filter(isObject)])]
            : objectsOf(kept);
        change(kept, each);
      }
      for (const { save } of players) save();
    }
    for (const { data, stored } of players) expect(shapeOf(stored())).toBe(shapeOf(data));
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});

test("a hook that throws leaves the data as it was, whatever was done to it before and in the hook", () => {
  const steps = fc.array(step, { maxLength: 12, size: "max" });
  const property = fc.property(steps, fc.boolean(), steps, (earlier, isSaved, undone) => {
    const journal = new Journal();
    const player = loaded(character(), journal);
    const { data } = player;
    for (const each of earlier) change(objectsOf([data]), each);
    if (isSaved) player.save();
    const before = encode(data);
    const hook = () => {
      for (const each of undone) change(objectsOf([journal.read(player)]), each);
      fail();
    };
    expect(() => journal.run(hook)).toThrow("boom");
    player.save();
    expect([encode(data), shapeOf(player.stored())]).toEqual([before, shapeOf(data)]);
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});

test.each([Object.seal, Object.preventExtensions, freeze])("a guest's data is restored after %o", (lock) => {
  const make = () => ({ purse: lock({ gold: 1 }), slots: lock(["rope"]), prizes: lock(new Map([[1, 2]])), deep: [{}] });
  const [data, journal] = [make(), new Journal()];
  const hook = () => {
    journal.read({ data, untracked: [data] }).deep[0].gold = 100;
    data.purse.gold = 100;
    data.slots[0] = "sword";
    fail();
  };
  expect(() => journal.run(hook)).toThrow();
  expect(data).toEqual(make());
});
