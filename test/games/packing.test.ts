import { fromBinary } from "@bufbuild/protobuf";
import { describe, expect, test, vi } from "vitest";
import { field, virusWar } from "../../src/games/index.js";
import { FieldStateSchema, field as fieldMessages, virus } from "../../src/games/messages.js";
import { ObjectType } from "../../src/index.js";
import { testGame } from "../../src/testing/index.js";

const send = (player, kind, value = {}) => player.send({ kind: { case: kind, value } });
const events = (player) => player.messages.map(({ kind }) => kind);

/** A zone that stands for one node, with its own clock. Ada and Bob have the same IDs on each, and are unseated. */
async function node(game, level, packed) {
  const opened = { lock: vi.fn() };
  const open = (room, view) => {
    // These joins are ordinary ones, which a real lock would turn away.
    vi.spyOn(room, "lock").mockImplementation(opened.lock);
    opened.hooks = game.open(room, view);
    if (packed) opened.hooks.unpack(JSON.parse(packed));
    return opened.hooks;
  };
  const zone = testGame({ ...game, open }, { level });
  await zone.advance(packed ? 0 : 1_000_000);
  const [ada, bob] = [await zone.connect("Ada"), await zone.connect("Bob")];
  const seat = async (...players) => {
    for (const player of players) player.join();
    await zone.tick();
  };
  return { zone, ada, bob, seat, opened, next: () => node(game, level, JSON.stringify(opened.hooks.pack())) };
}

describe("Virus War on a new node", () => {
  async function afterFirstMove() {
    const old = await node(virusWar);
    await old.seat(old.ada, old.bob);
    send(old.ada, "move", { turn: 1, from: 0, to: 1 });
    await old.zone.tick();
    return old;
  }

  test("the match goes on with its seats, board and clock, whoever arrives first", async () => {
    const old = await afterFirstMove();
    await old.zone.advance(13_000);
    const { zone, ada, bob, seat, opened } = await old.next();
    await seat(bob, ada);
    send(bob, "move", { turn: 2, from: 56, to: 48 });
    await zone.tick();
    expect(opened.lock).toHaveBeenCalled();
    expect(events(ada)[0].value.board.slice(0, 3)).toEqual([1, 1, 0]);
    expect(events(bob)).toMatchObject([
      { case: "started", value: { playerIndex: 1 } },
      { case: "turnStarted", value: { turn: 2, playerIndex: 1, timeLeftMs: expect.closeTo(20_000, -2.5) } },
      { case: "moved", value: { turn: 2 } },
    ]);
  });

  test("a barrier keeps the reports that it had", async () => {
    const old = await afterFirstMove();
    send(old.ada, "turnFinished", { turn: 1 });
    await old.zone.tick();
    const { zone, ada, bob, seat } = await old.next();
    await seat(ada, bob);
    send(bob, "turnFinished", { turn: 1 });
    await zone.tick();
    expect(events(bob).map((kind) => kind.case)).toEqual(["started", "moved", "turnStarted"]);
  });

  test("being carried away is no forfeit, but never arriving is", async () => {
    const old = await afterFirstMove();
    const { zone, ada, seat } = await old.next();
    old.opened.hooks.leave({ id: old.bob.id, carried: true });
    await old.zone.tick();
    expect(events(old.ada).at(-1).case).toBe("moved");

    await seat(ada);
    await zone.advance(34_000);
    expect(events(ada).at(-1).value).toMatchObject({ winner: 0, reason: virus.OverReason.TIMED_OUT });
  });

  test("a player who was waiting goes on waiting", async () => {
    const old = await node(virusWar);
    await old.seat(old.ada);
    const { ada, bob, seat } = await old.next();
    await seat(ada);
    expect(events(ada)).toEqual([]);
    await seat(bob);
    expect(events(ada)[0]).toMatchObject({ case: "started", value: { playerIndex: 0 } });
  });
});

describe("field on a new node", () => {
  const monsters = (player) => [...player.objects.values()].filter(({ type }) => type === ObjectType.MONSTER);
  const hitPoints = (object) => fromBinary(FieldStateSchema, object.state).hitPoints;

  async function midFight(monster) {
    const options = { monsters: [{ x: 400, y: 0, ...monster }], skill: { cooldownMs: 10_000 } };
    const old = await node(field, { options, spawns: [{ x: 0, y: 0 }] });
    await old.seat(old.ada, old.bob);
    send(old.ada, "cast");
    await old.zone.advance(2000);
    return old;
  }

  test("a fight goes on, with its wounds and cooldowns, though the foe arrives a second late", async () => {
    const old = await midFight();
    const [{ x, y }] = monsters(old.ada);
    const wounded = hitPoints(old.ada.self);
    const { zone, ada, bob, seat } = await old.next();
    // Her data travels with her, as her `leave` hook left it.
    const [before, after] = [old.zone, zone].map(({ core }) => core.players.find({ id: ada.id }));
    old.opened.hooks.leave(before.seating.stay.member);
    Object.assign(after.data, before.data);
    await seat(bob);
    await zone.advance(1000);
    await seat(ada);
    expect(wounded).toBeLessThan(100);
    expect([monsters(ada), monsters(ada).map(hitPoints), hitPoints(ada.self)]).toMatchObject([
      [{ x, y }],
      [40],
      wounded,
    ]);

    send(ada, "cast");
    await zone.advance(1100);
    expect(events(ada).slice(0, 2)).toMatchObject([
      { value: { reason: fieldMessages.RejectReason.COOLING_DOWN, retryInMs: expect.closeTo(8000, -2.5) } },
      { case: "hit", value: { targetId: ada.id } },
    ]);
  });

  test("a monster whose foe never arrives gives up", async () => {
    const { zone, bob, seat } = await (await midFight()).next();
    await seat(bob);
    await zone.advance(3500);
    expect(monsters(bob).map(hitPoints)).toEqual([60]);
  });

  test("a dead monster stays dead for the rest of its time", async () => {
    const { zone, bob, seat } = await (await midFight({ hitPoints: 1, respawnMs: 5000 })).next();
    await seat(bob);
    await zone.advance(2500);
    expect(monsters(bob)).toEqual([]);
    await zone.advance(1000);
    expect(monsters(bob)).toHaveLength(1);
  });
});
