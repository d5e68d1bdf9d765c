import { expect, test } from "vitest";
import { fixture, party } from "../map/placement/fixture.js";

/** Bob is in town, and waits with his party for the level that Ada is on. */
async function queued() {
  const rooms = [];
  const hooks = (room) => ({ join: () => void rooms.push(room) });
  const { zone, allocator } = fixture({ capacity: 2, maxChannels: 1 }, { hooks });
  const [ada, bob] = [await zone.join("Ada"), await zone.connect("Bob")];
  bob.join("town");
  bob.join("test", party("friends", 2));
  await zone.tick(2);
  expect(bob.received("queued")).toHaveLength(1);
  /** What a new connection is told, whatever became of the packets that were sent to the last. */
  const resume = async () => {
    const before = bob.frames.length;
    bob.resume();
    await zone.tick();
    const [welcome, ...rest] = bob.frames.slice(before).flat();
    return [welcome.value.queuing, ...rest.map((packet) => packet.case)];
  };
  const closeBobsRoom = () => [rooms.at(-1).close(), zone.tick()][1];
  return { zone, allocator, ada, bob, resume, closeBobsRoom };
}

test("a resume says that the wait goes on, and where the player is meanwhile", async () => {
  const { resume, closeBobsRoom } = await queued();
  expect(await resume()).toEqual([true, "joined", "tick", "queued"]);
  await closeBobsRoom();
  expect(await resume()).toEqual([true, "left", "queued"]);
});

test("it says that the wait is over after a refusal", async () => {
  const { zone, allocator, resume } = await queued();
  await allocator.setCapacity(1);
  await zone.tick();
  expect(await resume()).toEqual([false, "joined", "tick"]);
});

test("it says that the wait is over after a seat in a room that has since closed", async () => {
  const { zone, ada, resume, closeBobsRoom } = await queued();
  ada.leave();
  await zone.tick(4);
  await closeBobsRoom();
  expect(await resume()).toEqual([false, "left"]);
});

test("it says that the wait goes on while the game's hold keeps the player from the seat that they were given", async () => {
  const { zone, ada, bob, resume } = await queued();
  void zone.find({ name: "Bob" }).post((body) => body.hold(5000));
  await zone.tick();
  ada.leave();
  await zone.tick(4);
  expect(await resume()).toEqual([true, "joined", "tick"]);
  expect(bob.seat.levelType).toBe(2);
  await zone.advance(5000);
  expect(bob.seat.levelType).toBe(1);
  expect(await resume()).toEqual([false, "joined", "tick"]);
});
