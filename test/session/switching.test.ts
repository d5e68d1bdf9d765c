import { expect, test } from "vitest";
import { RefusalReason } from "../../src/index.js";
import { fixture, refusals } from "../map/placement/fixture.js";

async function ask(zone, player, level, request) {
  player.join(level, request);
  await zone.tick(4);
  return player.seat?.channel;
}

test("a cooldown runs between voluntary switches, and the refusal says how long is left", async () => {
  const { zone, joinAll } = fixture({ switchCooldownMs: 30_000 });
  const [player] = await joinAll(1, { channel: 1 });
  expect(await ask(zone, player, "test", { channel: 2 })).toBe(2);
  await zone.advance(10_000);
  expect(await ask(zone, player, "test", { channel: 3 })).toBe(2);
  const [{ reason, retryAfterMs }] = player.received("refused");
  expect([reason, Math.round(retryAfterMs / 1000)]).toEqual([RefusalReason.COOLDOWN, 20]);
  await zone.advance(retryAfterMs);
  expect(await ask(zone, player, "test", { channel: 3 })).toBe(3);
});

test("leaving first is no way round the cooldown, and keeps nobody out of the game", async () => {
  const { zone, joinAll } = fixture({ switchCooldownMs: 30_000 });
  const [player] = await joinAll(1);
  await ask(zone, player, "test", { channel: 2 });
  player.leave();
  expect(await ask(zone, player, "test", { channel: 3 })).toBeUndefined();
  expect(await ask(zone, player, "test", {})).toBe(0);
  expect(refusals(player)).toEqual([RefusalReason.COOLDOWN]);
});

test("a refused switch starts no cooldown, and without the setting there is none", async () => {
  const strict = fixture({ switchCooldownMs: 30_000, maxChannels: 3 });
  const [player] = await strict.joinAll(1);
  await ask(strict.zone, player, "test", { channel: 3 });
  expect(await ask(strict.zone, player, "test", { channel: 2 })).toBe(2);

  const free = fixture();
  const [hopper] = await free.joinAll(1);
  for (const channel of [1, 2, 3]) expect(await ask(free.zone, hopper, "test", { channel })).toBe(channel);
});

test("the game can veto a switch, in its own words", async () => {
  const allowSwitch = (_player, to) => to.channel === 2 || `Not to ${to.level}/${to.channel} in a fight`;
  const { zone, joinAll, allocator } = fixture({}, { hooks: () => ({ allowSwitch }) });
  const [player] = await joinAll(1);
  expect(await ask(zone, player, "test", { channel: 1 })).toBe(0);
  expect(player.received("refused")).toMatchObject([{ reason: RefusalReason.VETOED, detail: "Not to 1/1 in a fight" }]);
  expect(allocator.manager.seats.size).toBe(1);
  expect(await ask(zone, player, "test", { channel: 2 })).toBe(2);
});
