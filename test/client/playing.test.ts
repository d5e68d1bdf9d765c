import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { StringValueSchema, UInt32ValueSchema } from "@bufbuild/protobuf/wkt";
import { describe, expect, test } from "vitest";
import { LevelType } from "../../src/client/index.js";
import { connected, next, seat, seated } from "./fixture.js";

describe("moves", () => {
  test("one goes out at once, and of those that follow within a tick only the last", async () => {
    const { client, clock, peer, unread } = await seated();
    for (const x of [101, 102, 103.4]) client.move({ x });
    clock.advance(49);
    expect(await unread(peer)).toMatchObject([{ move: { posInfo: { x: 101 }, lastCorrection: 0, visit: 1 } }]);
    clock.advance(1);
    expect(await unread(peer)).toMatchObject([{ move: { posInfo: { x: 103 } } }]);
    expect(client.position.x).toBe(103.4);
  });

  test("a correction drops the waiting move, and its number rides on moves until the next room", async () => {
    const { client, clock, peer, deliver, unread } = await seated();
    client.move({ x: 900 });
    client.move({ x: 950 });
    await deliver(peer, { correction: { posInfo: { x: 5 }, number: 1 } });
    clock.advance(50);
    client.move({ y: 1 });
    await deliver(peer, seat({ visit: 2 }));
    clock.advance(50);
    client.move({ y: 2 });
    expect(await unread(peer)).toMatchObject([
      { move: { posInfo: { x: 900 }, lastCorrection: 0 } },
      { move: { posInfo: { x: 5, y: 1 }, lastCorrection: 1, visit: 1 } },
      { move: { posInfo: { x: 100, y: 2 }, lastCorrection: 0, visit: 2 } },
    ]);
  });

  test("a waiting move goes out before a leave", async () => {
    const { client, peer, unread } = await seated();
    client.move({ x: 101 });
    client.move({ x: 102 });
    client.leave();
    expect(await unread(peer)).toMatchObject([{ move: {} }, { move: { posInfo: { x: 102 } } }, { leave: {} }]);
  });

  test("without a seat none is sent", async () => {
    const { client, peer, unread } = await connected();
    expect(client.move({ x: 1 })).toBe(false);
    expect(await unread(peer)).toEqual([]);
  });

  test.each([
    [{ x: Number.NaN }, /32 bits, not NaN/],
    [{ y: 2 ** 31 }, /32 bits, not 100, 2147483648/],
    [{ animation: -1 }, /animation .* not -1/],
    [{ animation: 1.5 }, /animation .* not 1.5/],
  ])("%o throws, and names the cause", async (change, cause) => {
    const { client } = await seated();
    expect(() => client.move(change)).toThrow(RangeError);
    expect(() => client.move(change)).toThrow(cause);
    expect(client.position).toEqual({ x: 100, y: 0, z: 0, yaw: 0, animation: 0 });
  });
});

describe("game messages", () => {
  const schemas = { input: UInt32ValueSchema, output: StringValueSchema };
  const said = (value, handler = "") => ({
    game: { handler, payload: toBinary(StringValueSchema, create(StringValueSchema, { value })) },
  });

  test("they carry the visit and the handler, in the game's own schema", async () => {
    const { client, peer } = await seated();
    client.game({ ...schemas, handler: "bag" }).send({ value: 6 });
    const { game } = await peer.next();
    expect(game).toMatchObject({ handler: "bag", visit: 1 });
    expect(fromBinary(UInt32ValueSchema, game.payload).value).toBe(6);
  });

  test("each listener hears only its own handler, levels and schema", async () => {
    const { client, peer, deliver } = await seated();
    await deliver(peer, seat({ outputSchema: schemas.output.typeName }));
    const heard = [];
    const board = client.game({ ...schemas, levels: [LevelType.VIRUS_WAR] });
    board.on(({ value }) => heard.push(`board ${value}`));
    client.game(schemas).on(({ value }) => heard.push(`game ${value}`));
    client.game({ ...schemas, output: UInt32ValueSchema }).on(({ value }) => heard.push(`other ${value}`));
    client.game({ ...schemas, handler: "bag" }).on(({ value }) => heard.push(`bag ${value}`));
    await deliver(peer, said("hit"), said("sword", "bag"));
    expect(heard).toEqual(["game hit", "bag sword"]);
    expect(board.send({ value: 1 })).toBe(false);
  });

  test("a message is sent only to a level that takes it, unless levels are named, and a warning says why not", async () => {
    const { client, peer, deliver } = await seated();
    const warnings = [];
    client.on("warning", (text) => warnings.push(text));
    const [game, named] = [client.game(schemas), client.game({ ...schemas, levels: [LevelType.BASE] })];
    await deliver(peer, seat({ inputSchema: "dungeon.Request" }));
    expect([game.send({}), game.send({}), named.send({})]).toEqual([false, false, true]);
    await deliver(peer, seat({ inputSchema: schemas.input.typeName }));
    expect(game.send({})).toBe(true);
    await deliver(peer, { left: {} });
    expect(game.send({})).toBe(false);
    expect(warnings).toEqual([
      "google.protobuf.UInt32Value was not sent: the player is in level 1, which takes dungeon.Request",
      "google.protobuf.UInt32Value was not sent: the player is in no level",
    ]);
  });
});

describe("listeners", () => {
  test("a new room despawns the old one's objects before it spawns its own", async () => {
    const { client, peer, deliver } = await seated();
    const heard = [];
    for (const name of ["despawn", "left", "joined", "spawn"]) client.on(name, () => heard.push(name));
    await deliver(peer, seat({ channel: 4 }));
    expect(heard).toEqual(["despawn", "despawn", "joined", "spawn", "spawn"]);
  });

  test("one that throws leaves the tick whole, and its error is thrown later", async () => {
    const { client, clock, peer, deliver } = await seated();
    client.on("move", () => {
      throw new Error("a bug in the renderer");
    });
    await deliver(peer, { tick: { slots: [0, 1], dx: [1, 2] } });
    expect([...client.objects.values()].map(({ x }) => x)).toEqual([101, 2]);
    expect(() => clock.advance(0)).toThrow("a bug in the renderer");
  });

  test("one may close the client in the middle of a tick, and nothing is left", async () => {
    const { client, clock, peer } = await connected();
    client.on("spawn", () => client.close());
    peer.send(seat());
    expect(await next(client, "closed")).toEqual({ reason: "closed_by_client" });
    expect([client.objects.size, client.position, clock.timers.size]).toEqual([0, undefined, 0]);
    expect(await peer.closed).toBe(1000);
  });
});

describe("interpolation", () => {
  async function watching() {
    const { client, clock, peer, deliver } = await seated();
    const startMs = clock.now();
    const other = client.objects.get(2n);
    const shown = () => client.poseOf(other);
    shown();
    return {
      clock,
      client,
      shown,
      step(columns, lateMs = 0) {
        const serverTimeMs = BigInt(50_000 + clock.now() - startMs - lateMs);
        return deliver(peer, { tick: { serverTimeMs, slots: [1], ...columns } });
      },
      /** The x shown every 25 ms from now. */
      film: (frames) =>
        Array.from({ length: frames }, () => {
          clock.advance(25);
          return shown().x;
        }),
    };
  }

  test("an object that moves every other tick is shown at an even speed after its first step", async () => {
    const { clock, step, film } = await watching();
    const xs = [];
    clock.advance(100);
    for (let steps = 0; steps < 3; steps++) {
      await step({ dx: [40] });
      xs.push(...film(4));
    }
    expect([...xs, ...film(3)]).toEqual([0, 0, 0, 0, 20, 40, 50, 60, 70, 80, 90, 100, 110, 120, 120]);
  });

  test("after a long rest an object neither jumps nor slides slowly", async () => {
    const { clock, step, shown, film } = await watching();
    clock.advance(4000);
    await step({ dx: [40] });
    expect([shown().x, ...film(7)]).toEqual([0, 0, 0, 0, 0, 20, 40, 40]);
  });

  test("a late tick does not make an object jump", async () => {
    const { clock, step, shown, film } = await watching();
    clock.advance(200);
    await step({ dx: [40] }, 100);
    const xs = [shown().x, ...film(3)];
    expect(xs).toEqual([0, 12, 32, 40]);
  });

  test("a teleport is not shown as a flight", async () => {
    const { clock, step, film } = await watching();
    clock.advance(50);
    await step({ dx: [5000] });
    expect(film(6)).toEqual([0, 0, 0, 0, 0, 5000]);
  });

  test("a turn goes the short way round", async () => {
    const { clock, step, shown } = await watching();
    clock.advance(50);
    await step({ dyaw: [340] });
    clock.advance(125);
    expect(shown().yaw).toBe(-10);
  });

  test("the clock estimate runs on between ticks, and one late tick barely moves it", async () => {
    const { clock, client, step } = await watching();
    clock.advance(400);
    expect(client.serverTimeMs).toBe(50_400);
    await step({}, 300);
    expect(client.serverTimeMs).toBe(50_380);
  });
});
