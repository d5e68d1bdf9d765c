import { describe, expect, test } from "vitest";
import { fixture } from "../support/fixture.js";

const FAR = 100_000;
const wide = { min: { x: -FAR, y: -FAR, z: -FAR }, max: { x: FAR, y: FAR, z: FAR } };

/** A walker and a witness at the origin of a level whose top speed is 8 m/s. */
async function pair(level = {}, hooks = undefined) {
  const kit = fixture({ level: { bounds: wide, spawns: [{ x: 0, y: 0 }], ...level }, hooks });
  const [walker, witness] = await kit.crowd(2);
  return {
    ...kit,
    walker,
    witness,
    seen: () => witness.objects.get(walker.id),
    corrections: () => walker.received("correction"),
    teleport: (position) => kit.act((room) => room.players.get(walker.id).teleport(position)),
    /** A move with only the fields given. */
    bareMove: (posInfo, fields = {}) => walker.sendPacket({ case: "move", value: { posInfo, ...fields } }),
    /** Ten moves a second, each `step` from where the server last had the walker. */
    async travel(moves, { x = 0, y = 0, z = 0 }) {
      for (let move = 0; move < moves; move++) {
        const { self } = walker;
        walker.move({ x: self.x + x, y: self.y + y, z: self.z + z });
        await kit.zone.advance(100);
      }
    },
  };
}

describe("an honest client", () => {
  test("spawns at one of the level's spawn points", async () => {
    const spawns = [
      { x: 100, y: 200, z: 30, yaw: 90 },
      { x: -100, y: -200, z: 0, yaw: 0 },
    ];
    const players = await fixture({ level: { spawns } }).crowd(12);
    const places = players.map(({ self: { x, y, z, yaw } }) => JSON.stringify({ x, y, z, yaw }));
    expect(new Set(places)).toEqual(new Set(spawns.map((spawn) => JSON.stringify(spawn))));
  });

  test("is seen to move by everyone, itself included, with yaw kept within a turn", async () => {
    const { zone, walker, seen } = await pair();
    walker.move({ x: 30, y: -20, z: 10, yaw: -450, animation: 65_535 });
    await zone.tick();
    expect(seen()).toMatchObject({ x: 30, y: -20, z: 10, yaw: -90, animation: 65_535 });
    expect(walker.self).toEqual(seen());
  });

  test.each([
    ["runs at top speed", { x: 80 }],
    ["runs diagonally, rounding up", { x: 57, y: 57 }],
    ["runs up a steep slope", { x: 80, z: 80 }],
    ["falls at 55 m/s", { x: 80, z: -550 }],
  ])("is not corrected when it %s for 15 s", async (_, step) => {
    const { travel, corrections, seen } = await pair();
    await travel(150, step);
    expect(corrections()).toEqual([]);
    expect(seen().x).toBe(150 * step.x);
  });

  test("may fall as fast on a level where it walks slowly, and no faster", async () => {
    const { travel, corrections } = await pair({ topSpeedCmPerSecond: 200 });
    await travel(150, { z: -550 });
    expect(corrections()).toEqual([]);
    await travel(1, { z: -9000 });
    expect(corrections()).toHaveLength(1);
  });

  test.each([
    ["its link", 50, "advance"],
    ["the server", 50, "stall"],
    ["its link to a level with 1 s ticks", 1000, "advance"],
  ])("is not corrected when its moves arrive bunched, each time %s stalls for 1 s", async (_, tickMs, wait) => {
    const { zone, walker, corrections, seen } = await pair({ tickMs });
    let x = 0;
    for (let stall = 0; stall < 5; stall++) {
      await zone.clock[wait](1000);
      for (let move = 0; move < 20; move++) {
        x += 40;
        walker.move({ x, y: 0 });
      }
      await zone.advance(0);
    }
    await zone.tick();
    expect(corrections()).toEqual([]);
    expect(seen().x).toBe(4000);
  });

  test("may stand on the very edge of the bounds", async () => {
    const { zone, walker, seen } = await pair({ bounds: { min: { x: -90, y: -90 }, max: { x: 90, y: 90 } } });
    walker.move({ x: 90, y: -90 });
    await zone.tick();
    expect(seen()).toMatchObject({ x: 90, y: -90 });
  });
});

describe("a bad move", () => {
  const small = { min: { x: -90, y: -90, z: -90 }, max: { x: 90, y: 90, z: 90 } };

  test.each([
    ["too far", { x: 2000 }, wide],
    ["too high", { z: 2000 }, wide],
    ["too fast a fall", { z: -20_000 }, wide],
    ["to the ends of the wire's range", { x: 2 ** 31 - 1, y: -(2 ** 31) }, wide],
    ["past the bounds in x", { x: 91 }, small],
    ["past the bounds in y", { y: -91 }, small],
    ["past the bounds in z", { z: 91 }, small],
    ["with an animation out of range", { x: 1, animation: 65_536 }, wide],
    ["with no position", undefined, wide],
  ])("%s is dropped, not clamped, and corrected in private", async (_, posInfo, bounds) => {
    const { zone, witness, bareMove, corrections } = await pair({ bounds });
    bareMove({ x: 5, y: 6 });
    await zone.tick();
    const framesBefore = witness.frames.length;
    bareMove(posInfo);
    await zone.tick();
    expect(corrections()).toMatchObject([{ number: 1, posInfo: { x: 5, y: 6, z: 0 } }]);
    expect(witness.frames).toHaveLength(framesBefore);
  });

  test("gets one correction a tick, however many there were", async () => {
    const { zone, bareMove, corrections } = await pair();
    for (let move = 0; move < 50; move++) bareMove({ x: 5000 });
    await zone.tick();
    expect(corrections()).toHaveLength(1);
  });

  test("is one that the game's walls refuse", async () => {
    const { travel, corrections, seen } = await pair({}, () => ({ allowMove: (_player, to) => to.x <= 100 }));
    await travel(3, { x: 50 });
    expect(seen().x).toBe(100);
    expect(corrections()).toHaveLength(1);
  });
});

describe("a cheat", () => {
  /** The most that 10 s at 8 m/s can cover, with the slack that honest clients need. */
  const TEN_SECONDS_CM = 800 * 1.02 * 11.6;

  test("who runs at twice top speed covers no more than top speed allows", async () => {
    const { travel, seen } = await pair();
    await travel(100, { x: 160 });
    expect(seen().x).toBeLessThan(TEN_SECONDS_CM);
  });

  test("is held to the level's own top speed", async () => {
    const { travel, seen } = await pair({ topSpeedCmPerSecond: 200 });
    await travel(100, { x: 80 });
    expect(seen().x).toBeLessThan(TEN_SECONDS_CM / 4);
  });

  test("cannot save up distance by standing still", async () => {
    const { zone, travel, seen } = await pair();
    await zone.advance(60_000);
    await travel(1, { x: 1400 });
    expect(seen().x).toBe(0);
  });

  test("gains nothing by splitting a leap into many small moves", async () => {
    const { zone, bareMove, seen } = await pair();
    for (let x = 10; x <= 3000; x += 10) bareMove({ x });
    await zone.tick();
    expect(seen().x).toBeLessThan(1400);
  });

  test.each([
    ["switching channel", (walker) => walker.join("test", { channel: 1 - walker.seat.channel })],
    ["resuming", (walker) => walker.resume()],
  ])("gains nothing by %s between leaps", async (_, trick) => {
    const { zone, walker, travel } = await pair();
    for (let leap = 0; leap < 50; leap++) {
      trick(walker);
      await zone.advance(100);
      await travel(1, { x: 700 });
    }
    expect(walker.self.x).toBeLessThan(TEN_SECONDS_CM);
  });
});

describe("moves in flight", () => {
  test("cannot undo a teleport, and the client moves on once it has seen it", async () => {
    const { zone, walker, teleport, bareMove, corrections, seen } = await pair();
    await teleport({ x: 300, y: 0 });
    bareMove({ x: 10 }, { lastCorrection: 0 });
    await zone.tick();
    expect(seen().x).toBe(300);
    walker.move({ x: 310, y: 0 });
    await zone.tick();
    expect(seen().x).toBe(310);
    expect(corrections()).toMatchObject([{ number: 1, posInfo: { x: 300 } }]);
  });

  test("behind a bad move bring no more corrections", async () => {
    const { zone, bareMove, corrections } = await pair();
    for (const x of [5000, 5010, 5020]) {
      bareMove({ x }, { lastCorrection: 0 });
      await zone.tick();
    }
    expect(corrections()).toHaveLength(1);
  });

  test("to an earlier room do nothing in the next", async () => {
    const { zone, walker, bareMove, corrections } = await pair();
    const { visit } = walker.seat;
    walker.join("test", { channel: 1 });
    await zone.tick(2);
    bareMove({ x: 10 }, { visit });
    await zone.tick();
    expect([walker.self.x, corrections()]).toEqual([0, []]);
  });

  test("across a leave do nothing, and never close the connection", async () => {
    const { zone, walker, bareMove } = await pair();
    walker.leave();
    bareMove({ x: 10 });
    await zone.tick();
    bareMove({ x: 20 });
    await zone.tick();
    expect(walker.frames.at(-1).map((packet) => packet.case)).toEqual(["left"]);
    expect(walker.ending).toBeUndefined();
  });
});

describe("a client that never numbers its moves", () => {
  test("walks on after a correction", async () => {
    const { zone, bareMove, seen } = await pair();
    for (const x of [5000, 20]) {
      bareMove({ x });
      await zone.tick();
    }
    expect(seen().x).toBe(20);
  });

  test("cannot undo a teleport, and is seen where it has walked to a second later", async () => {
    const { zone, teleport, bareMove, corrections, seen } = await pair();
    await teleport({ x: 300, y: 0 });
    bareMove({ x: 10 });
    await zone.tick();
    expect(seen().x).toBe(300);
    for (let move = 1; move <= 12; move++) {
      bareMove({ x: 300 + 80 * move });
      await zone.advance(100);
    }
    expect(seen().x).toBe(1260);
    expect(corrections()).toHaveLength(1);
  });
});

describe("when the game changes a player's top speed", () => {
  /** Runs for 12 s at whatever speed the client last heard of. It hears, and is heard, 200 ms late. */
  async function runThrough(changes, speedFor = (heard) => heard) {
    const kit = await pair();
    const body = kit.rooms.get(0).players.get(kit.walker.id);
    const [inFlight, speeds] = [[], Array(4).fill(800)];
    let x = 0;
    for (let tick = 0; tick < 240; tick++) {
      body.topSpeedCmPerSecond = changes(tick * 50);
      speeds.push(body.topSpeedCmPerSecond);
      x += speedFor(speeds.shift()) / 20;
      if (inFlight.push(x) > 4) kit.walker.move({ x: inFlight.shift(), y: 0 });
      await kit.zone.tick();
    }
    return kit;
  }

  test.each([
    ["a root", (ms) => (ms >= 2000 && ms < 6000 ? 0 : 800)],
    ["roots one after another", (ms) => (ms % 3000 >= 1000 ? 0 : 800)],
    ["a slow", (ms) => (ms >= 2000 ? 100 : 800)],
    ["a dash", (ms) => (ms % 2000 >= 1700 ? 8000 : 800)],
    ["a dismount into a root", (ms) => (ms < 4000 ? 2400 : ms < 8000 ? 0 : 800)],
    ["a gradual stop", (ms) => Math.max(0, 800 - ms / 10)],
  ])("a client with ordinary latency is not corrected through %s", async (_, changes) => {
    expect((await runThrough(changes)).corrections()).toEqual([]);
  });

  test("a cheat who ignores a root gets no further than their bank", async () => {
    const { seen } = await runThrough(
      (ms) => (ms < 2000 ? 800 : 0),
      () => 800,
    );
    expect(seen().x).toBeLessThanOrEqual(800 * 1.02 * 3.1);
  });

  test("a rooted player cannot spend their bank later, and still falls, no faster than anyone", async () => {
    const { zone, rooms, walker, travel, seen } = await pair();
    rooms.get(0).players.get(walker.id).topSpeedCmPerSecond = 0;
    await zone.advance(1000);
    await travel(1, { x: 10 });
    await travel(3, { z: -100 });
    await travel(1, { z: -9000 });
    expect(seen()).toMatchObject({ x: 0, z: -300 });
  });
});
