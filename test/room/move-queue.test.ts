import { expect, test, vi } from "vitest";
import { fixture } from "../support/fixture.js";

const level = { spawns: [{ x: 0, y: 0 }] };

test("a game hears each message with its sender where the moves before it had put them", async () => {
  const heard = [];
  const hooks = () => ({ message: (player, { value }) => heard.push([value, player.position.x]) });
  const { zone, crowd } = fixture({ level, hooks });
  const [ada, bob] = await crowd(2);
  for (const x of [10, 20]) {
    for (const player of [ada, bob]) player.move({ x: player === ada ? x : -x, y: 0 });
    ada.send({ value: "ada" });
    bob.move({ x: -x - 1, y: 0 });
    bob.send({ value: "bob" });
  }
  await zone.tick();
  expect(heard).toEqual([
    ["ada", 10],
    ["bob", -11],
    ["ada", 20],
    ["bob", -21],
  ]);
});

test("a player whose body is held after they leave can no longer move it", async () => {
  const { zone, crowd, act } = fixture({ level });
  const [ada, bob] = await crowd(2);
  ada.move({ x: 10, y: 0 });
  await act((room) => room.players.get(ada.id).hold(5000));
  ada.leave();
  await zone.tick();
  ada.move({ x: 20, y: 0 });
  await zone.tick();
  expect(bob.objects.get(ada.id).x).toBe(10);
});

test("an error in one player's move does not cost the next player theirs", async () => {
  const { zone, crowd } = fixture({ level });
  const [ada, bob] = await crowd(2);
  const room = zone.core.map.find("test").channels.get(0)?.room;
  const onError = vi.spyOn(room.loop.environment, "onError").mockImplementation(() => {});
  vi.spyOn(room.scene, "move").mockImplementationOnce(expect.unreachable);
  for (const player of [ada, bob]) player.move({ x: 10, y: 0 });
  await zone.tick();
  expect([ada.self.x, bob.self.x, onError.mock.calls.length]).toEqual([0, 10, 1]);
});
