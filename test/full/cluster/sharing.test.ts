import { expect, test } from "vitest";
import { mintToken } from "../../../src/cli/mint.js";
import { NoticeKind } from "../../../src/gen/zoneline/v1/packets_pb.js";
import { ChatScope, CloseCode, defineGame, defineShared, RefusalReason } from "../../../src/index.js";
import { say, TEXT } from "../../game/fixture.js";
import { startSettledRedis } from "../../support/redis.js";
import { walk } from "../../support/server.js";
import { clientPacket, dial, follow, greet } from "../../support/socket-player.js";
import { channelsOn, SOON, startNode } from "./fleet.js";

const secret = "a secret that is only for these tests";
const tokenFor = (account) => mintToken({ secret, account, name: account, ttlSeconds: 3600 });

/** Three servers in this process, on a real Redis. */
async function startCluster(level = {}, options = {}) {
  const redis = await startSettledRedis();
  const levels = [
    { type: 1, name: "base", game: walk, capacity: 2, ...level },
    { type: 2, name: "cave", game: walk },
  ];
  const start = () => startNode(redis, { levels, ...options });
  return Promise.all([start(), start(), start()]);
}

async function enter(node, request = {}, hello = {}) {
  const player = await greet(node, hello);
  player.send("join", { levelType: 1, ...request });
  return follow(player, hello);
}

const nodeOf = (nodes, player) => nodes.find(({ url }) => player.socket.url.startsWith(`${url}/`));
const awayFrom = (nodes, player) => nodes.find((node) => node !== nodeOf(nodes, player));

test("a ticket holds the seat, works once, and only for its own account", async () => {
  const nodes = await startCluster({}, { auth: { secret } });
  const [ann, bob, eve] = await Promise.all(["ann", "bob", "eve"].map(tokenFor));
  const first = await enter(nodes[0], {}, { token: ann });
  const traveller = await greet(awayFrom(nodes, first), { token: bob });
  traveller.send("join", { levelType: 1 });
  const { url, ticket } = await traveller.next("redirect");
  const tryTicket = async (token) => {
    const player = await dial({ url });
    player.send("hello", { token, ticket });
    return player;
  };

  expect((await enter(nodes[2], {}, { token: await tokenFor("cat") })).seat.channel).toBe(1);
  expect(await (await tryTicket(eve)).closed).toBe(CloseCode.BAD_TICKET);
  const arrived = await tryTicket(bob);
  expect([(await arrived.next("joined")).channel, arrived.id]).toEqual([0, traveller.id]);
  expect(await (await tryTicket(bob)).closed).toBe(CloseCode.BAD_TICKET);
  expect(arrived.closeCode).toBeUndefined();
});

test("an unused ticket gives its seat back", async () => {
  const nodes = await startCluster();
  const first = await enter(nodes[0]);
  const traveller = await greet(awayFrom(nodes, first));
  traveller.send("join", { levelType: 1 });
  await traveller.next("redirect");
  const seats = async () => {
    first.send("listChannels");
    return (await first.next("channelList")).channels[0].players;
  };
  expect(await seats()).toBe(2);
  await expect.poll(seats, { ...SOON, interval: 250 }).toBe(1);
});

test("chat, announcements, whispers and channel lists reach across nodes", async () => {
  const game = defineGame({
    ...TEXT,
    open: (room) => ({ message: (player, { value }) => room.sendTo({ name: value }, say(`psst from ${player.name}`)) }),
  });
  const nodes = await startCluster({ game, capacity: 1 });
  const players = [];
  for (const name of ["ann", "bob", "cat"]) players.push(await enter(nodes[0], {}, { name }));
  const caver = await enter(nodes[1], { levelType: 2 });
  expect(players.slice(1).map((player) => nodeOf(nodes, player))).not.toContain(nodeOf(nodes, players[0]));

  for (const scope of [ChatScope.CHANNEL, ChatScope.LEVEL, ChatScope.WORLD])
    players[0].send("chat", { scope, text: "안녕" });
  const scopes = async (player, kind) => {
    await player.until(() => player.received(kind).some(({ scope }) => scope === ChatScope.WORLD));
    return player.received(kind).map(({ scope }) => ChatScope[scope]);
  };
  const heard = (kind) => Promise.all([...players, caver].map((player) => scopes(player, kind)));
  const expected = [["CHANNEL", "LEVEL", "WORLD"], ["LEVEL", "WORLD"], ["LEVEL", "WORLD"], ["WORLD"]];
  expect(await heard("chat")).toEqual(expected);

  const announcer = awayFrom(nodes, players[0]);
  announcer.announce("channel", { level: "base", channel: 0 });
  await players[0].next("notice");
  announcer.announce("level", { level: "base" });
  announcer.announce("world");
  expect(await heard("notice")).toEqual(expected);

  players[0].send("game", { payload: clientText("cat") });
  expect(Buffer.from((await players[2].next("game")).payload).toString()).toContain("psst from ann");

  caver.send("listChannels", { levelType: 1 });
  expect((await caver.next("channelList")).channels).toMatchObject(
    [0, 1, 2].map((channel) => ({ channel, players: 1 })),
  );
});

const clientText = (text) => Uint8Array.of(10, text.length, ...Buffer.from(text));

test("a boss is paid once, and a group, `locate` and a summons reach across nodes", async () => {
  const game = defineGame({
    ...TEXT,
    level: { initial: { blows: 0 }, handle: ({ state }) => ++state.blows === 1 },
    open: (_room, level) => ({ message: (player) => level.ask("blow", (won) => player.send(say(`won ${won}`))) }),
  });
  const guild = defineShared({
    ...TEXT,
    name: "guild",
    start: (world) => ({
      login: (player) => world.group("owls").add(player),
      message: (_player, line) => world.group("owls").send(line),
    }),
  });
  const nodes = await startCluster({ game }, { auth: { secret }, shared: [guild] });
  const [annHello, bobHello] = [{ token: await tokenFor("ann") }, { token: await tokenFor("bob") }];
  const [ann, bob] = [await enter(nodes[0], {}, annHello), await enter(nodes[0], { channel: 1 }, bobHello)];
  const annsNode = nodeOf(nodes, ann);
  expect(nodeOf(nodes, bob)).not.toBe(annsNode);
  const nextText = async (player) => Buffer.from((await player.next("game")).payload.slice(2)).toString();

  for (const player of [ann, bob]) player.send("game", {});
  expect((await Promise.all([ann, bob].map(nextText))).sort()).toEqual(["won false", "won true"]);
  bob.send("game", { handler: "guild", payload: clientText("apart") });
  expect(await Promise.all([ann, bob].map(nextText))).toEqual(["apart", "apart"]);

  const locate = () => annsNode.locate(["bob", "cy"]);
  await expect.poll(locate).toMatchObject([{ id: bob.id, place: { channel: 1 } }, { status: "offline" }]);
  const [{ place }] = await locate();
  void annsNode.find({ account: "ann" }).post((player) => player.transfer(place));
  await ann.next("redirect");
  const summoned = await follow(ann, annHello);
  expect([summoned.seat.channel, nodeOf(nodes, summoned).url]).toEqual([1, nodeOf(nodes, bob).url]);
  bob.send("game", { handler: "guild", payload: clientText("together") });
  expect(await Promise.all([summoned, bob].map(nextText))).toEqual(["together", "together"]);
});

test("world chat has one budget for the whole cluster", async () => {
  const nodes = await startCluster({ capacity: 1 }, { limits: { worldChat: { burst: 2, perSecond: 0.001 } } });
  const players = [await enter(nodes[0]), await enter(nodes[0])];
  expect(nodeOf(nodes, players[0])).not.toBe(nodeOf(nodes, players[1]));
  for (const text of ["one", "two"]) players[0].send("chat", { scope: ChatScope.WORLD, text });
  await players[1].until(() => players[1].received("chat").length === 2);
  players[1].send("chat", { scope: ChatScope.WORLD, text: "three" });
  expect((await players[1].next("refused")).reason).toBe(RefusalReason.CHAT_BUSY);
});

test("a party that arrives at three nodes shares a channel", async () => {
  const nodes = await startCluster({ capacity: 3 });
  await enter(nodes[0]);
  const friends = await Promise.all(nodes.map((node) => enter(node, { party: { key: "a", size: 3 } })));
  expect(friends.map(({ seat }) => seat.channel)).toEqual([1, 1, 1]);
});

test("one queue serves every node, and keeps its order when nodes drain", async () => {
  const nodes = await startCluster({ capacity: 1, maxChannels: 1 });
  const inside = await enter(nodes[0]);
  const others = nodes.filter((node) => node !== nodeOf(nodes, inside));
  const waiting = [];
  for (const node of [others[0], others[1], nodeOf(nodes, inside)]) {
    const player = await greet(node);
    player.send("join", { levelType: 1 });
    expect((await player.next("queued")).position).toBe(waiting.push(player));
  }
  for (const node of others) {
    await node.close();
    for (const [index, player] of waiting.entries()) {
      if (nodeOf(nodes, player) !== node) continue;
      const { url, ticket } = await player.next("redirect");
      waiting[index] = await greet({ url }, { ticket });
      await waiting[index].next("queued");
    }
  }
  let seated = inside;
  for (const player of waiting) {
    seated.send("leave");
    await Promise.all([seated.next("left"), player.next("joined")]);
    seated = player;
  }
  expect(waiting.map(({ seat }) => seat?.channel)).toEqual([undefined, undefined, 0]);
});

test("a sparse channel merges into one on another node", async () => {
  const nodes = await startCluster({ capacity: 2, merge: { afterMs: 200, noticeMs: 100 } });
  const [stayer, leaver] = [await enter(nodes[0]), await enter(nodes[0])];
  const idler = await enter(nodes[0]);
  expect(nodeOf(nodes, idler)).not.toBe(nodeOf(nodes, stayer));
  const { x, y } = idler.self;
  leaver.send("leave");
  expect((await idler.next("notice")).kind).toBe(NoticeKind.MERGE);
  const { url, ticket } = await idler.next("redirect");
  await greet({ url }, { ticket });
  expect(await stayer.until(() => stayer.view.objects.get(idler.id))).toMatchObject({ x, y });
  await expect.poll(async () => (await channelsOn(nodes)).flat(), SOON).toEqual([[0, 2]]);
});

test("a second login on another node replaces the first, and a resume works through any node", async () => {
  const nodes = await startCluster({}, { auth: { secret } });
  const token = await tokenFor("ann");
  const first = await enter(nodes[0], {}, { token });
  const second = await enter(awayFrom(nodes, first), {}, { token });
  expect(await first.closed).toBe(CloseCode.REPLACED);

  second.socket.terminate();
  const back = await dial(awayFrom(nodes, second));
  back.socket.send(clientPacket("hello", { token, resumeKey: second.welcome.resumeKey }));
  const resumed = await follow(back, { token });
  expect([resumed.id, resumed.welcome.resumed, resumed.seat.channel]).toEqual([second.id, true, 0]);
  expect((await channelsOn(nodes)).flat()).toEqual([[0, 1]]);
});

test("a player whose link is down when their node drains resumes on the next, with their data", async () => {
  const game = defineGame({
    ...TEXT,
    open: () => ({
      join(player) {
        player.data.joins = new Set([...(player.data.joins ?? []), BigInt(player.data.joins?.size ?? 0)]);
        player.send(say([...player.data.joins]));
      },
    }),
  });
  const nodes = await startCluster({ game });
  const player = await enter(nodes[0]);
  const [home, away] = [nodeOf(nodes, player), awayFrom(nodes, player)];
  player.socket.terminate();
  await home.close();
  const back = await dial(away);
  back.send("hello", { resumeKey: player.welcome.resumeKey });
  const resumed = await follow(back);
  expect([resumed.id, resumed.seat.channel]).toEqual([player.id, 0]);
  expect((await resumed.next("game")).payload).toEqual(Buffer.from(clientText("0,1")));
});

test("a level's lasting state and timers have one owner, and outlive it", async () => {
  const game = defineGame({
    ...TEXT,
    level: {
      initial: { starts: 0, kills: 0, beats: 0 },
      start(level) {
        level.state.starts++;
        level.every("beat", 100, "beats");
      },
      handle: (level, counter) => void level.state[counter]++,
    },
    open: (room, level) => ({
      message: () => level.send("kills"),
      levelChanged: () => room.broadcast(say(JSON.stringify(level.state))),
    }),
  });
  const nodes = await startCluster({ game, capacity: 1 });
  const stateOf = (player) =>
    JSON.parse(Buffer.from(player.received("game").at(-1)?.payload.slice(2) ?? "{}").toString());
  const players = [await enter(nodes[0]), await enter(nodes[0]), await enter(nodes[0])];
  for (const player of players) player.send("game", {});
  await Promise.all(players.map((player) => player.until(() => stateOf(player).kills === 3)));

  const holder = nodes.find(({ logs }) =>
    logs.some(({ msg, levelName }) => msg.includes("lease") && levelName === "base"),
  );
  const survivor = players.find((player) => nodeOf(nodes, player) !== holder);
  await holder.close();
  const { beats } = stateOf(survivor);
  survivor.send("game", {});
  await survivor.until(() => stateOf(survivor).kills === 4 && stateOf(survivor).beats > beats + 2);
  expect(stateOf(survivor).starts).toBe(1);
});
