import { expect, test } from "vitest";
import * as messages from "../../../src/games/messages.js";
import { LevelType, ObjectType } from "../../../src/index.js";
import { firstClone } from "../../games/first-clone.js";
import { CLUSTER_KEY } from "../../support/redis.js";
import { channelsOn, drain, expectWhole, next, SOON, startFleet, total } from "./fleet.js";

test("95 simultaneous joins at capacity 10, spread over the nodes, give channels 0 to 9, some on every node", async () => {
  const fleet = await startFleet();
  const players = await fleet.crowd(95);
  const owned = await channelsOn(fleet.nodes);
  const expected = Array.from({ length: 10 }, (_, channel) => [channel, channel < 9 ? 10 : 5]);
  expect(owned.flat().sort(([a], [b]) => a - b)).toEqual(expected);
  expect(owned.map(({ length }) => length > 0)).toEqual([true, true, true]);
  expect(await total(fleet.nodes, 'zoneline_players{level="base"}')).toBe(95);
  await expectWhole(fleet.nodes, players);

  const claims = async () => (await fleet.redis.call("HKEYS", CLUSTER_KEY)).filter((field) => /^account:/.test(field));
  expect(await claims()).toHaveLength(95);
  await Promise.all(players.map(({ client }) => client.close()));
  await expect.poll(claims, SOON).toEqual([]);
  await expect.poll(() => channelsOn(fleet.nodes), SOON).toEqual([[], [], []]);

  await Promise.all(fleet.nodes.map(drain));
  await expect.poll(() => fleet.redis.call("DBSIZE"), SOON).toBe(0);
});

test("a rolling restart of every node under 300 walking players loses no player and no save", async () => {
  const fleet = await startFleet({ capacity: 30 });
  const players = await fleet.crowd(300);
  const places = () => players.map(({ client }) => [client.id, client.seat?.channel]);
  const before = places();
  const stops = players.map(({ client, tally }) => {
    let ticks = 0;
    const { x } = client.position;
    return client.on("tick", () => {
      if (++ticks % 2 === 0) client.move({ x: x + 20 * Math.abs((ticks % 40) - 20) - 400 });
      if (ticks % 10 === 0) tally.send({ value: 1 });
    });
  });

  for (const index of fleet.nodes.keys()) {
    const counted = players.map(({ counts }) => counts.length);
    await expect.poll(() => players.every(({ counts }, each) => counts.length > counted[each]), SOON).toBe(true);
    await drain(fleet.nodes[index]);
    await fleet.start(index);
  }
  for (const stop of stops) stop();
  await expectWhole(fleet.nodes, players);
  expect(places()).toEqual(before);
  expect(players.flatMap(({ problems }) => problems)).toEqual([]);

  await Promise.all(fleet.nodes.map(drain));
  for (const { account, counts } of players) {
    // A stale load would make the count go back.
    expect(counts).toEqual(counts.map((_, index) => index + 1));
    expect((await fleet.stored(account)).count).toBe(counts.length);
  }
});

test("a drain keeps positions, the field's monsters and a Virus War match", async () => {
  const fleet = await startFleet({ count: 2 });
  await drain(fleet.nodes[1]);
  const { client: walker } = await fleet.connect("walker");
  await walker.join({ level: LevelType.BASE });
  const place = { x: walker.position.x + 123, y: walker.position.y - 45, yaw: 77 };
  walker.move(place);
  await expect.poll(() => walker.objects.get(walker.id), SOON).toMatchObject(place);
  const monsters = () => [...walker.objects.values()].filter(({ type }) => type === ObjectType.MONSTER).length;
  const monstersBefore = monsters();

  const PAUSE_TURN = 7;
  const { applyMove, scoresOf, startingBoard } = messages.virusRules;
  const play = async (account) => {
    const { client, problems } = await fleet.connect(account);
    const game = client.game({ input: messages.VirusRequestSchema, output: messages.VirusEventSchema });
    const seen = { client, problems, board: startingBoard(), paused: true, turns: [] };
    seen.act = () => {
      const { turn, playerIndex } = seen.turnStarted;
      if (playerIndex !== seen.started.playerIndex || (seen.paused && turn >= PAUSE_TURN)) return;
      game.send({ kind: { case: "move", value: { turn, ...firstClone(seen.board) } } });
    };
    game.on(({ kind: { case: kind, value } }) => {
      seen[kind] = value;
      if (kind === "turnStarted") seen.act();
      if (kind !== "moved") return;
      seen.turns.push(value.turn);
      seen.board = applyMove(seen.board, value).board;
      game.send({ kind: { case: "turnFinished", value: { turn: value.turn } } });
    });
    await client.join({ level: LevelType.VIRUS_WAR });
    return seen;
  };
  const rivals = await Promise.all([play("ann"), play("bob")]);
  await expect.poll(() => rivals.map(({ turnStarted }) => turnStarted?.turn), SOON).toEqual([PAUSE_TURN, PAUSE_TURN]);

  await fleet.start(1);
  const moved = [walker, ...rivals.map(({ client }) => client)].map((client) => next(client, "joined"));
  await drain(fleet.nodes[0]);
  await Promise.all(moved);
  await expect.poll(() => walker.objects.get(walker.id), SOON).toMatchObject(place);
  expect([monsters(), monstersBefore > 0]).toEqual([monstersBefore, true]);

  // The match is still locked, so a newcomer gets a channel of their own.
  const { client: third } = await fleet.connect("third", 1);
  expect((await third.join({ level: LevelType.VIRUS_WAR })).seat.channel).toBe(1);

  const ended = rivals.map(({ client }) => next(client, "left"));
  for (const rival of rivals) Object.assign(rival, { paused: false }).act();
  await Promise.all(ended);
  for (const { over, board, turns, problems } of rivals) {
    expect([over.reason, over.scores]).toEqual([messages.virus.OverReason.NO_MOVES, scoresOf(board)]);
    expect([turns, problems]).toEqual([turns.map((_, index) => index + 1), ["left"]]);
  }
});

test("with no other node, a drain is a plain shutdown", async () => {
  const fleet = await startFleet({ count: 1 });
  const [{ client, tally }] = await fleet.crowd(1);
  tally.send({ value: 5 });
  await next(tally);
  const interrupted = next(client, "reconnecting");
  await drain(fleet.nodes[0]);
  expect([(await interrupted).cause.reason, await fleet.stored("p0")]).toEqual([
    "shutdown",
    expect.objectContaining({ count: 5 }),
  ]);
});
