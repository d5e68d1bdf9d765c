import { expect, test, vi } from "vitest";
import { TickSchema } from "../../src/gen/zoneline/v1/world_pb.js";
import { encode } from "../../src/transport/packets.js";
import { fixture } from "../support/fixture.js";
import { huddle } from "../support/huddle.js";

const distanceCm = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const byDistance = (objects, from) => objects.toSorted((a, b) => distanceCm(a, from) - distanceCm(b, from));
const texts = (player) => player.messages.map(({ value }) => value);

/** 400 monsters on a budget that pays for a quarter of them. */
const SMALL = { monsters: 400, sideCm: 2500, level: { viewBytesPerSecond: 6000 } };

const CLIENTS = [
  ["with absolute rows", undefined],
  ["without absolute rows", { readsAbsoluteRows: false }],
];

test("a view that is just under the budget gets the same frames as with no budget", async () => {
  const framesWith = async (viewBytesPerSecond) => {
    const { players, walk } = await huddle({ monsters: 100, level: { viewBytesPerSecond } });
    const [bytes] = await walk(3);
    return { bytes, frames: players[0].frames };
  };
  const unlimited = await framesWith(1e9);
  expect(await framesWith(Math.ceil(unlimited.bytes))).toEqual(unlimited);
  expect((await framesWith(Math.ceil(0.7 * unlimited.bytes))).bytes).toBeLessThan(0.85 * unlimited.bytes);
});

test.each([
  ["no view radius", undefined],
  ["a view radius", 4000],
])("with %s, 2,000 walkers fit the default budget, and none is over 1.25 s stale", async (_, viewRadiusCm) => {
  const { players, walkers, walk, staleMs, isExact, zone } = await huddle({ monsters: 2000, level: { viewRadiusCm } });
  const [ada] = players;
  await walk(1);
  const stale = [];
  const [bytes] = await walk(2, { after: () => stale.push(staleMs(ada)) });
  expect(bytes).toSatisfy((each) => each > 21_000 && each <= 24_000);
  expect(Math.max(...stale)).toBeLessThanOrEqual(1250);
  expect(ada.objects.size).toBe(2001);
  await zone.advance(1250);
  expect(walkers.filter((walker) => !isExact(ada, walker))).toEqual([]);
  expect(zone.core.map.find("test").channels.get(0).room.replicator.hasWork).toBe(false);
});

test("in a siege of 2,000, states and cosmetic hits fit 28 KB a second, and none is over 3 s stale", async () => {
  const { players, walkers, walk, staleMs, room, random } = await huddle({ monsters: 2000 });
  const during = () => {
    for (let hit = 0; hit < 100; hit++) {
      const target = walkers[Math.floor(random() * walkers.length)];
      target.setState({ value: `hp ${Math.floor(1000 * random())}` });
      room.broadcastNear(target, { value: `${target.id} takes 20` }, { cosmetic: true });
    }
  };
  await walk(2, { during });
  const stale = [];
  const [bytes] = await walk(3, { during, after: () => stale.push(staleMs(players[0])) });
  expect(bytes).toBeLessThanOrEqual(28_000);
  expect(Math.max(...stale)).toBeLessThanOrEqual(3000);
});

test.each([
  ["is spread out", 2500, undefined],
  ["is on one spot", 2, undefined],
  ["cannot read absolute rows", 2500, { readsAbsoluteRows: false }],
])("every player of a crowd that %s is held to the budget, in one frame a tick", async (_, sideCm, hello) => {
  const { walk, players } = await huddle({ extras: 300, sideCm, hello, level: { viewBytesPerSecond: 9000 } });
  await walk(2);
  const mark = players[0].frames.length;
  expect(Math.max(...(await walk(2)))).toBeLessThanOrEqual(9000);
  expect(players[0].frames.length - mark).toBe(40);
});

test("neighbours in a crowd share frames, and a walker lacks under 1% of their own nearest 40", async () => {
  const { players, walkers, walk, isExact, room, zone } = await huddle({ extras: 700, watchers: 8, sideCm: 3000 });
  const bodies = players.map(({ id }) => room.players.get(id));
  walkers.push(...bodies);
  await walk(4);
  const multicast = vi.spyOn(zone.network, "multicast");
  const near = [];
  const nearTo = (player, index) =>
    byDistance(walkers, bodies[index])
      .slice(0, 41)
      .map((each) => isExact(player, each));
  await walk(2, { after: () => near.push(...players.flatMap(nearTo)) });
  expect(near.filter((exact) => !exact).length / near.length).toBeLessThan(0.01);
  expect(multicast.mock.calls.flatMap(([connections]) => connections).length).toBe(708 * 40);
  expect(multicast.mock.calls.length).toBeLessThan((708 * 40) / 3);
});

test("neighbours who focus on the same boss still share frames, and each gets only their own focus", async () => {
  const crowd = await huddle({ extras: 700, monsters: 2, watchers: 8, sideCm: 3000 });
  const { players, walkers, walk, isExact, room, zone } = crowd;
  const [boss, spy] = walkers.splice(-2);
  const [ada, ...rest] = players;
  const during = () => {
    for (const player of room.players.values()) player.focusOn(player.id === ada.id ? [spy, boss] : [boss]);
    for (const each of [boss, spy]) each.moveTo({ x: crowd.ticks, y: 0 });
    room.broadcastNear(boss, { value: "boss" }, { cosmetic: true });
    room.broadcastNear(spy, { value: "spy" }, { cosmetic: true });
  };
  await walk(4, { during });
  const multicast = vi.spyOn(zone.network, "multicast");
  const after = () => expect([isExact(ada, spy), ...players.map((each) => isExact(each, boss))]).not.toContain(false);
  await walk(2, { during, after });
  expect(multicast.mock.calls.length).toBeLessThan((708 * 40) / 3);
  expect(texts(ada).slice(-80)).toEqual(Array(40).fill(["boss", "spy"]).flat());
  expect(rest.map((each) => texts(each).slice(-40))).toEqual(rest.map(() => Array(40).fill("boss")));
});

test("a player who steps from one army towards another gets the nearest of that one at the full rate", async () => {
  const { players, walkers, act, isExact, room, random } = await huddle({ extras: 450, monsters: 400, sideCm: 20_000 });
  const [ada] = players;
  const within = (cm) => Math.floor(cm * random());
  const tick = () =>
    act(() => {
      for (const [index, each] of walkers.entries())
        each.placeAt({ x: index < 450 ? 9000 - within(900) : 11_200 + within(900), y: 9500 + within(1000), z: 0 });
    });
  for (let left = 60; left > 0; left--) await tick();
  await act(() => room.players.get(ada.id).teleport({ x: 10_350, y: 10_000 }));
  for (let left = 4; left > 0; left--) await tick();
  const nearest = byDistance(walkers, ada.self).slice(0, 40);
  expect(nearest.filter((each) => !isExact(ada, each)).length).toBe(0);
});

test("a crowd that moves as one, on one spot, is not searched whole for each player", async () => {
  const { walkers, act, room } = await huddle({ extras: 500, level: { viewBytesPerSecond: 6000 } });
  const stepTo = (x) => act(() => walkers.map((each) => each.placeAt({ x, y: 100, z: 0 })));
  for (let x = 0; x < 200; x += 20) await stepTo(x);
  const within = vi.spyOn(room.context.replicator.pacer.survey.nearest, "within");
  await stepTo(200);
  expect(within.mock.results.reduce((total, { value }) => total + value, 0)).toBeLessThan(500 * 150);
});

test("a history that starts in the middle of a crowd knows what a player has of those nearby", async () => {
  const { players, walkers, walk, room } = await huddle({ ...SMALL, level: { viewBytesPerSecond: 3000 } });
  const [ada] = players;
  await walk(2);
  const stopped = byDistance(walkers, ada.self).slice(0, 20);
  for (const each of stopped) walkers.splice(walkers.indexOf(each), 1);
  await walk(0.25);
  const history = room.keepHistory();
  await walk(0.5);
  const seen = stopped.map((each) => history.seenBy(room.players.get(ada.id), each));
  expect(seen).toEqual(stopped.map(({ position }) => position));
});

test("only a client that says it reads absolute rows gets any, and the others hear of no change twice", async () => {
  const ticksWith = async (hello) => {
    const { players, walkers, walk, random } = await huddle({ ...SMALL, hello });
    let changes = 0;
    await walk(3, { during: () => walkers[Math.floor(400 * random())].setState({ value: `${changes++}` }) });
    return players[0].received("tick");
  };
  expect((await ticksWith(undefined)).filter(({ absoluteRows }) => absoluteRows > 0).length).toBeGreaterThan(40);
  const ticks = await ticksWith({ readsAbsoluteRows: false });
  expect(ticks.filter(({ absoluteRows, origin }) => absoluteRows > 0 || origin)).toEqual([]);
  expect(ticks.filter(({ slots }) => new Set(slots).size < slots.length)).toEqual([]);
  const states = ticks.flatMap((tick) => tick.states.map(({ state }) => `${state}`));
  expect([states.length > 20, new Set(states).size]).toEqual([true, states.length]);
});

test("the origin of absolute rows does not give away a hidden player who has never moved", async () => {
  const { players, walk, room, act } = await huddle({ ...SMALL, watchers: 2 });
  const hidden = room.players.get(players[0].id);
  await act(() => hidden.teleport({ x: 7, y: 11, z: 5000 }));
  await act(() => hidden.setVisibility(() => false));
  await walk(2);
  const origins = players[1].received("tick").flatMap(({ origin }) => origin ?? []);
  expect(origins.length).toBeGreaterThan(20);
  expect(origins.filter(({ x, z }) => x === 7 || z === 5000)).toEqual([]);
});

test("a crowd across many cells is held to the budget, and spawns and despawns come on top", async () => {
  const level = { viewBytesPerSecond: 6000, viewRadiusCm: 600 };
  const { walk, players } = await huddle({ extras: 100, monsters: 500, sideCm: 3500, level });
  await walk(2);
  players[0].frames.length = 0;
  await walk(2);
  const ticks = players[0].received("tick");
  const bytes = ticks.reduce((sum, tick) => sum + encode(TickSchema, { ...tick, spawns: [], despawns: [] }).length, 0);
  expect(bytes / 2).toSatisfy((each) => each > 4000 && each <= 6000);
  expect(ticks.flatMap(({ spawns }) => spawns).length).toBeGreaterThan(50);
});

test("with more to send, the period grows and the budget holds", async () => {
  const measure = async (monsters) => {
    const { players, walk, staleMs } = await huddle({ ...SMALL, monsters });
    await walk(4);
    const [bytes] = await walk(2);
    return { bytes, staleMs: staleMs(players[0]) };
  };
  const [few, many] = [await measure(300), await measure(900)];
  expect(Math.max(few.bytes, many.bytes)).toBeLessThanOrEqual(6000);
  expect(many.staleMs).toBeGreaterThan(2 * few.staleMs);
});

test("the nearest 40 and the focus come in every tick, even past the budget, and the rest come in the end", async () => {
  const { players, walkers, walk, isExact, room, zone } = await huddle({ ...SMALL, level: { viewBytesPerSecond: 1 } });
  const [ada] = players;
  const party = byDistance(walkers, ada.self).slice(-5);
  const due = () => [...party, ...byDistance(walkers, ada.self).slice(0, 40)];
  room.players.get(ada.id).focusOn(party);
  await walk(1, { after: () => expect(due().filter((each) => !isExact(ada, each))).toEqual([]) });
  room.players.get(ada.id).focusOn([]);
  await walk(0.5);
  expect(party.filter((each) => isExact(ada, each))).toEqual([]);
  await zone.advance(60_000);
  expect(walkers.filter((each) => !isExact(ada, each))).toEqual([]);
});

test.each(CLIENTS)("jumps across the largest level arrive exactly, in rows of any length, %s", async (_, hello) => {
  const level = { viewBytesPerSecond: 200_000 };
  const { players, walkers, act, zone, isExact, random } = await huddle({ monsters: 4000, sideCm: 1e9, level, hello });
  const anyCm = () => Math.floor(1e9 * random() ** 12);
  for (let tick = 0; tick < 6; tick++) await act(() => walkers.map((each) => each.moveTo({ x: anyCm(), y: anyCm() })));
  expect(walkers.some((walker) => !isExact(players[0], walker))).toBe(true);
  await zone.advance(1000);
  expect(walkers.filter((walker) => !isExact(players[0], walker))).toEqual([]);
});

test("in a crowd, a cosmetic message goes only where its source is at the full rate, and no other is lost", async () => {
  const { players, walkers, walk, room, act, zone } = await huddle(SMALL);
  const [ada] = players;
  const shout = () => {
    const ranked = byDistance(walkers, ada.self);
    const [near, focused, far] = [ranked[0], ...ranked.slice(-2)];
    room.players.get(ada.id).focusOn([focused]);
    room.broadcastNear(far, { value: "far" }, { cosmetic: true });
    room.broadcastNear(near, { value: "near" }, { cosmetic: true });
    room.broadcastNear(far, { value: "plain" });
    room.players.get(ada.id).send({ value: "private" });
    room.broadcastNear(far.position, { value: "far point" }, { cosmetic: true });
    room.broadcastNear(near.position, { value: "near point" }, { cosmetic: true });
    room.broadcastNear(focused, { value: "focused" }, { cosmetic: true });
  };
  await walk(1);
  await walk(0.05, { during: shout });
  expect(texts(ada)).toEqual(["near", "plain", "private", "near point", "focused"]);
  await zone.advance(5000);
  await act(shout);
  expect(texts(ada).slice(5)).toEqual(["far", "near", "plain", "private", "far point", "near point", "focused"]);
});

test.each(CLIENTS)(
  "as focuses change at random, clients %s get each focused object and its cosmetics",
  async (_, hello) => {
    const { players, walkers, walk, room, isExact, random } = await huddle({ ...SMALL, watchers: 12, hello });
    const sources = walkers.slice(0, 6);
    const lists = [[], [0], [0, 1], [1, 0], [2, 3, 4, 5]].map((indexes) => indexes.map((index) => sources[index]));
    const focuses = players.map(() => []);
    const read = players.map(() => 0);
    const counts = { focused: 0, leftOut: 0 };
    const during = () => {
      for (const [index, { id }] of players.entries()) {
        if (random() < 0.1) focuses[index] = lists[Math.floor(random() * lists.length)];
        room.players.get(id).focusOn(focuses[index]);
        if (random() < 0.05) room.players.get(id).send({ value: "private" });
      }
      for (const source of sources) {
        source.setState({ value: `${random()}` });
        room.broadcastNear(source, { value: `${source.id}` }, { cosmetic: true });
      }
    };
    const after = () => {
      for (const [index, player] of players.entries()) {
        const fresh = texts(player).slice(read[index]);
        read[index] += fresh.length;
        const heard = sources.filter(({ id }) => fresh.includes(`${id}`));
        expect(fresh.filter((text) => text !== "private")).toEqual(heard.map(({ id }) => `${id}`));
        expect(focuses[index].every((source) => heard.includes(source))).toBe(true);
        expect(heard.every((source) => isExact(player, source))).toBe(true);
        counts.focused += focuses[index].length;
        counts.leftOut += sources.length - heard.length;
      }
    };
    await walk(1);
    await walk(5, { during, after });
    expect(Math.min(counts.focused, counts.leftOut)).toBeGreaterThan(1000);
  },
);

test("when a crowd has calmed down, its players share a frame again", async () => {
  const { walk, walkers, zone, act } = await huddle({ ...SMALL, watchers: 3 });
  await walk(1);
  const publish = vi.spyOn(zone.network, "publish");
  await walk(0.5);
  expect(publish).not.toHaveBeenCalled();
  for (let x = 0; x < 60; x++) await act(() => walkers[0].moveTo({ x, y: 0 }));
  publish.mockClear();
  await act(() => walkers[0].moveTo({ x: 99, y: 0 }));
  expect([publish.mock.calls.length, zone.network.subscribers.get("level/test/channel/0").size]).toEqual([1, 3]);
});

test("states that keep changing in a crowd take bounded memory, and arrive whole", async () => {
  const { players, walkers, walk, room, zone, isExact, random } = await huddle(SMALL);
  const during = () => {
    for (const walker of walkers) if (random() < 0.1) walker.setState({ value: "x".repeat(100 * random()) });
  };
  await walk(20, { during });
  expect(room.context.replicator.pacer.backlog.latest.heldStateBytes).toBeLessThan(150_000);
  await zone.advance(20_000);
  expect(walkers.filter((walker) => !isExact(players[0], walker))).toEqual([]);
});

test("one tick that changes many large states is spread out", async () => {
  const { players, walkers, act, zone, isExact } = await huddle({ monsters: 500 });
  const frame = vi.spyOn(players[0], "frame");
  await act(() => walkers.map((walker) => walker.setState({ value: "x".repeat(200) })));
  await zone.advance(5000);
  expect(Math.max(...frame.mock.calls.map(([bytes]) => bytes.length))).toBeLessThanOrEqual(25_000);
  expect(walkers.filter((walker) => !isExact(players[0], walker))).toEqual([]);
});

test.each(CLIENTS)("`seenBy` gives what each player had been sent, as the crowd forms, %s", async (_, hello) => {
  // With a `tick` hook, each step of the walk is exactly one tick.
  const hooks = () => ({ tick() {} });
  const { players, walkers, walk, room } = await huddle({ ...SMALL, watchers: 2, hooks, hello });
  const history = room.keepHistory();
  room.players.get(players[1].id).teleport({ x: 0, y: 0 });
  const sample = walkers.filter((_, index) => index % 5 === 0);
  const place = ({ x, y, z }) => `${x} ${y} ${z}`;
  const views = [];
  const judged = [];
  await walk(2, {
    during: () =>
      judged.push(players.map(({ id }) => sample.map((each) => place(history.seenBy(room.players.get(id), each))))),
    after: () => views.push(players.map(({ objects }) => sample.map(({ id }) => place(objects.get(id))))),
  });
  // The clients' delay is three ticks.
  expect(judged.slice(3)).toEqual(views.slice(0, -3));
  expect(views.at(-1)[0]).not.toEqual(views.at(-1)[1]);
});

test("`focusOn` refuses too many objects and what is no object, and a hook that throws changes no focus", async () => {
  const hooks = () => ({ message: (player) => [player.focusOn([player]), expect.unreachable()] });
  const { crowd, act, zone } = fixture({ hooks, expectErrors: true });
  const [ada] = await crowd(1);
  const player = await act((room) => room.players.get(ada.id));
  expect(() => player.focusOn(Array.from({ length: 65 }, (_, id) => ({ id: BigInt(id) })))).toThrow(/focusedObjects/);
  expect(() => player.focusOn([undefined])).toThrow("focusOn takes a list of objects");
  expect(() => player.focusOn(player)).toThrow("focusOn takes a list of objects");
  ada.send({});
  await zone.tick();
  expect([zone.errors.length, player.focus]).toEqual([1, undefined]);
});

test("a large crowd sees only its own phase of monsters that were hidden while their moves were waiting", async () => {
  const { players, walkers, walk, act, zone, isExact } = await huddle({ ...SMALL, watchers: 34 });
  const isInPhase = (monster, viewer) => monster.id % 2n === viewer.id % 2n;
  const views = () => players.map((player) => walkers.filter(({ id }) => player.objects.has(id)));
  const phases = players.map((player) => walkers.filter((monster) => isInPhase(monster, player)));
  await walk(1);
  await act(() => walkers.map((monster) => monster.setVisibility((viewer) => isInPhase(monster, viewer))));
  for (const stop of [() => undefined, () => walk(1)]) {
    await stop();
    await zone.advance(2000);
    expect(views().map((view) => view.map(({ id }) => id))).toEqual(phases.map((phase) => phase.map(({ id }) => id)));
    expect(players.every((player, index) => phases[index].every((monster) => isExact(player, monster)))).toBe(true);
  }
});
