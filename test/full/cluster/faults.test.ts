import { expect, test } from "vitest";
import { RefusalReason } from "../../../src/index.js";
import { viewIn } from "../../support/redis.js";
import { metricsReach } from "../../support/server.js";
import { add, channelsOn, expectWhole, next, SOON, startFleet, total } from "./fleet.js";

/** The node that places players for `base`, which is the worst one to lose. */
async function holderOf({ redis, urls }) {
  const { leases, nodes } = await viewIn(redis);
  return urls.indexOf(nodes[leases.base.node].url);
}

test("after kill -9 of a node, its channels are freed and its clients return through another", async () => {
  const fleet = await startFleet();
  const players = await fleet.crowd(60);
  const [dead] = fleet.nodes.splice(await holderOf(fleet), 1);
  const [lost] = await channelsOn([dead]);
  dead.child.kill("SIGKILL");
  await dead.exited;
  await expectWhole(fleet.nodes, players);
  const disturbed = players.filter(({ problems }) => problems.length > 0);
  expect(disturbed).toHaveLength(lost.length * 10);
  expect(
    (await channelsOn(fleet.nodes))
      .flat()
      .map(([id]) => id)
      .sort(),
  ).toEqual([0, 1, 2, 3, 4, 5]);
});

test("a node that was paused past its lease gives way, without a stale save", async () => {
  // A periodic save just before the pause would leave the node nothing stale to save.
  const fleet = await startFleet({ capacity: 5, config: { limits: { saveIntervalMs: 600_000 } } });
  const players = await fleet.crowd(60);
  await Promise.all(players.map((player) => add(player, 1)));
  const index = await holderOf(fleet);
  const paused = fleet.nodes[index];
  const stranded = (await channelsOn([paused])).flat().map(([id]) => id);
  const [[victim, roommate], [patient]] = stranded.map((id) =>
    players.filter(({ client }) => client.seat.channel === id),
  );
  paused.child.kill("SIGSTOP");

  // The account moves on, and is saved, while the paused node still has its old data.
  void victim.client.close();
  const again = await fleet.connect(victim.account, index + 1);
  await again.client.join({ level: 1 });
  const count = await add(again, 100);
  await again.client.leave();
  await expect.poll(() => fleet.stored(victim.account), SOON).toMatchObject({ count });
  await again.client.join({ level: 1 });

  paused.child.kill("SIGCONT");
  await expect.poll(() => paused.logs.some(({ msg }) => msg.includes("lease ran out")), SOON).toBe(true);
  await expectWhole(fleet.nodes, [again, ...players.filter((player) => player !== victim)]);
  expect(await fleet.stored(victim.account)).toMatchObject({ count });
  await metricsReach(paused, { 'zoneline_saves_total{result="stale"}': 1, zoneline_known_nodes: 3 });
  // The victim's room is rolled back, since it may have traded. The others are saved as the node gives way.
  expect([await add(roommate, 1), await add(patient, 1)]).toEqual([1, 2]);
});

test.each(["restart", "freeze"])("a Redis %s ends no play, and placement comes back whole", async (fault) => {
  const fleet = await startFleet();
  const { redis, nodes } = fleet;
  const players = await fleet.crowd(35);
  const newcomer = await fleet.connect("newcomer", 1);
  await (fault === "restart" ? redis.stop() : redis.pause());
  await expect.poll(() => total(nodes, "zoneline_redis_up"), SOON).toBe(0);

  const { refused } = await newcomer.client.join({ level: 1 });
  expect([refused.reason, refused.retryAfterMs > 0]).toEqual([RefusalReason.UNAVAILABLE, true]);
  expect(await Promise.all(players.map((player) => add(player, 1)))).toEqual(players.map(() => 1));
  // A channel empties while nobody can be told.
  const leavers = players.filter(({ client }) => client.seat.channel === 1);
  await Promise.all(leavers.map(({ client }) => client.close()));
  const stayers = players.filter((player) => !leavers.includes(player));

  await (fault === "restart" ? redis.start() : redis.resume());
  await expect.poll(() => total(nodes, "zoneline_redis_up"), SOON).toBe(3);
  // After a short outage the leader stays, and hears of the empty channel only when that news is sent again.
  const listed = async () => (await newcomer.client.listChannels(1)).list?.channels.map(({ channel }) => channel);
  await expect.poll(listed, { ...SOON, interval: 250 }).toEqual([0, 2, 3]);
  await expect.poll(async () => (await newcomer.client.join({ level: 1 })).seat?.channel, SOON).toBe(3);
  const latecomers = await Promise.all([0, 1, 2, 3, 4].map((index) => fleet.connect(`late${index}`, index)));
  const seats = await Promise.all(latecomers.map(async ({ client }) => (await client.join({ level: 1 })).seat.channel));
  expect(seats.sort()).toEqual([1, 3, 3, 3, 3]);
  expect(stayers.flatMap(({ problems }) => problems)).toEqual([]);

  // Redis knows again who has each account.
  const [first, ...rest] = stayers;
  const replaced = next(first.client, "closed");
  const seconds = [];
  for (const index of nodes.keys()) seconds.push(await fleet.connect(first.account, index));
  await seconds[2].client.join({ level: 1 });
  expect([(await replaced).reason, await add(seconds[2], 1)]).toEqual(["replaced", 2]);
  await expectWhole(nodes, [...rest, seconds[2], newcomer, ...latecomers]);
});
