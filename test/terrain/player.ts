import { expect } from "vitest";
import { fixture } from "../support/fixture.js";
import { YARD } from "./meshes.js";
import { roam } from "./walker.js";

export const at = (x, y, z = 0) => ({ x, y, z });

/** One player in the real engine. `go` sends each point as a move, and says how many corrections there have been. */
export async function playerOn(level, start) {
  const kit = fixture({ level });
  const [player] = await kit.crowd(1);
  const body = (job) => kit.act((room) => job(room.players.get(player.id), room));
  let teleports = 0;
  const place = async (position) => {
    teleports++;
    await body((avatar) => avatar.teleport(position));
    await kit.zone.advance(1500);
  };
  await place(start);
  const go = async (trail, { bunch = 1, eachMs = 100 } = {}) => {
    for (let at = 0; at < trail.length; at += bunch) {
      await kit.zone.advance(bunch * eachMs);
      for (const point of trail.slice(at, at + bunch)) player.move(point);
    }
    await kit.zone.tick();
    return player.received("correction").length - teleports;
  };
  const resumeAfter = async (downMs) => {
    player.drop();
    await kit.zone.advance(downMs);
    player.resume();
    await kit.zone.tick();
  };
  return { ...kit, player, body, place, go, resumeAfter };
}

/** `terrain` must be `YARD`'s, with its door closed. */
export async function expectHonestWalksToPass(terrain, count) {
  const starts = [at(-1000, -1000, 300), at(-1850, -1100), at(-1850, -750), at(810, 510), at(900, -600), at(-60, 1750)];
  const { go, place } = await playerOn({ terrain }, starts[0]);
  const heights = new Set();
  for (let seed = 0; seed < count; seed++) {
    const start = starts[seed % starts.length];
    const trail = roam(YARD, start, seed, 25).filter(({ z }) => z > -500);
    for (const { z } of trail) heights.add(Math.round(z / 100));
    await place(start);
    expect(await go(trail, { bunch: [1, 10, 10, 5, 10][seed % 5] }), `seed ${seed}`).toBe(0);
  }
  expect([...heights]).toEqual(expect.arrayContaining([0, 1, 2, 3, 4]));
}
