import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import type { PlayerData } from "zoneline";
import { type FakePlayer, testGame } from "zoneline/testing";
import { bag } from "./src/bag.js";
import { characters } from "./src/characters.js";
import { dungeon } from "./src/dungeon.js";
import type { EventSchema } from "./src/gen/game_pb.js";
import { gm } from "./src/gm.js";
import { type Goods, MAX_GOLD, MAX_ITEMS } from "./src/goods.js";
import { guild, guildNamed } from "./src/guild.js";
import { place, records, shared } from "./src/hooks.js";
import { town } from "./src/town.js";

const [TOWN, DUNGEON] = [1, 2];
const BY_THE_DRAGON = { x: 0, y: 400 };
const fullBag = () => Array<string>(MAX_ITEMS).fill("gem");
const map = (name: string) => fileURLToPath(new URL(`maps/${name}`, import.meta.url));

/** The real engine, with fake players and a clock that moves only when told to. The dungeon starts by the gate. */
function start({ spawn = { x: 0, y: 0 }, maxDungeons = 10 } = {}) {
  const terrain = { file: map("dungeon.gltf"), doors: ["Gate"] };
  const spawns = [{ x: 500, y: 0 }];
  return testGame(town, {
    shared,
    records,
    place,
    characters: { max: 5 },
    level: { name: "town", terrain: map("town.obj"), spawns: [spawn], open: true },
    otherLevels: [{ type: DUNGEON, name: "dungeon", game: dungeon, terrain, spawns, maxChannels: maxDungeons }],
  });
}

type Zone = ReturnType<typeof start>;
type Tester = Awaited<ReturnType<Zone["join"]>>;
type Rules<In extends DescMessage> = { name?: string; input?: In; output?: typeof EventSchema };

/** Makes a request, and gives the error or the text of its reply. */
async function ask<In extends DescMessage>(player: Tester, rules: Rules<In>, input: MessageInitShape<In>) {
  const outcome = await player.requestTo(rules, input);
  assert.ok(outcome.ok, outcome.ok ? "" : outcome.why);
  return outcome.reply.error || outcome.reply.text;
}

async function choose(player: Tester, kind: "create" | "delete" | "play", value: string) {
  const outcome = await player.requestTo(characters, { kind: { case: kind, value } });
  assert.ok(outcome.ok);
  return outcome.reply.error || outcome.reply.characters.map(({ name, description }) => `${name}: ${description}`);
}

/** Logs in to the account of that name, and plays its character of that name, which is created if need be. */
async function play(zone: Zone, name: string, data: Partial<PlayerData> = {}) {
  const player = await zone.join(name, { account: name });
  await choose(player, "create", name);
  await choose(player, "play", name);
  await zone.tick(3);
  Object.assign(player.data, data);
  return player;
}

const act = <Case extends string>(kind: Case) => ({ kind: { case: kind, value: {} } });
const buy = (player: Tester, value: string) => ask(player, town, { kind: { case: "buy", value } });
const sell = (player: Tester, value: string) => ask(player, town, { kind: { case: "sell", value } });
const accept = (player: Tester, value: number) => ask(player, town, { kind: { case: "accept", value } });
const offer = (from: Tester, to: Tester, give: Partial<Goods>, want: Partial<Goods> = {}) =>
  ask(from, town, { kind: { case: "offer", value: { playerId: to.id, give, want } } });
const offers = (player: Tester) => player.privateStateFrom(town)?.offers.map(({ number }) => number) ?? [];
const joinGuild = (player: Tester, value: string) => ask(player, guild, { kind: { case: "join", value } });
const bank = (player: Tester, kind: "deposit" | "withdraw", value: Partial<Goods>) =>
  ask(player, guild, { kind: { case: kind, value } });
const owns = ({ data }: Tester) => [data.gold, ...data.items];
const sees = ({ objects }: Pick<FakePlayer, "objects">, name: string) =>
  [...objects.values()].filter((object) => object.name === name).length;

async function enter(zone: Zone, ...players: Tester[]) {
  for (const player of players) await ask(player, town, act("enter"));
  await zone.tick(5);
}

async function fight(zone: Zone, player: Tester, skeletonsLeft = 0) {
  for (let swings = 0; sees(player, "Skeleton") > skeletonsLeft; swings++) {
    assert.ok(swings < 10);
    await ask(player, dungeon, act("attack"));
    await zone.advance(600);
  }
}

test("the merchant buys and sells, and the client is shown its bag", async () => {
  const zone = start();
  const ada = await play(zone, "Ada");
  assert.equal(ada.privateStateFrom(bag)?.gold, 100);
  assert.equal(await buy(ada, "sword"), "Bought a sword for 60 gold");
  assert.deepEqual(ada.privateStateFrom(bag)?.items, ["sword"]);
  assert.equal(await buy(ada, "sword"), "You have too little gold");
  assert.equal(await buy(ada, "constructor"), "The merchant sells only: key, sword");
  assert.equal(await sell(ada, "sword"), "Sold a sword for 30 gold");
  assert.equal(await sell(ada, "sword"), "You have no such item");
  assert.deepEqual(owns(ada), [70]);
});

test("the merchant refuses what would not fit, and a player who is far away", async () => {
  const ada = await play(start(), "Ada", { gold: MAX_GOLD, items: fullBag() });
  assert.equal(await buy(ada, "key"), "You have no room for more items");
  assert.equal(await sell(ada, "gem"), "You have no room for more gold");
  assert.deepEqual(owns(ada), [MAX_GOLD, ...fullBag()]);
  const bob = await play(start({ spawn: BY_THE_DRAGON }), "Bob", { items: ["gem"] });
  assert.equal(await buy(bob, "key"), "The merchant is too far away");
  assert.equal(await sell(bob, "gem"), "The merchant is too far away");
});

test("a purchase that is sent again after a crash counts once", async () => {
  for (const ticks of [0, 1, 2]) {
    const zone = start();
    const ada = await play(zone, "Ada");
    const reply = ada.startRequest(town, { kind: { case: "buy", value: "key" } });
    await zone.tick(ticks);
    await zone.crash();
    ada.resume();
    await zone.advance(1000);
    assert.ok((await reply).ok);
    assert.deepEqual(owns(ada), [90, "key"]);
  }
});

test("a trade happens once, and outlasts a crash", async () => {
  const zone = start();
  const [ada, bob] = [await play(zone, "Ada", { items: ["gem"] }), await play(zone, "Bob")];
  await offer(ada, bob, { items: ["gem"] }, { gold: 30 });
  const [number] = offers(bob);
  assert.equal(await accept(ada, number), "That offer is gone");
  assert.equal(await accept(bob, number), "You traded with Ada");
  assert.equal(await accept(bob, number), "That offer is gone");
  assert.deepEqual([ada.messages.at(-1)?.text, ada.privateStateFrom(bag)?.gold], ["You traded with Bob", 130]);
  await zone.crash();
  assert.deepEqual([owns(await play(zone, "Ada")), owns(await play(zone, "Bob"))], [[130], [70, "gem"]]);
});

test("a trade that either bag can no longer pay or hold moves nothing", async () => {
  const cases: [Partial<Goods>, Partial<Goods>, string][] = [
    [{ gold: MAX_GOLD - 29 }, {}, "Ada has no room for more gold"],
    [{ items: [] }, {}, "Ada has no such item"],
    [{}, { items: fullBag() }, "You have no room for more items"],
    [{}, { gold: 29 }, "You have too little gold"],
  ];
  for (const [hers, his, error] of cases) {
    const zone = start();
    const [ada, bob] = [await play(zone, "Ada", { items: ["gem"] }), await play(zone, "Bob", his)];
    await offer(ada, bob, { items: ["gem"] }, { gold: 30 });
    Object.assign(ada.data, hers);
    const before = [owns(ada), owns(bob)];
    assert.equal(await accept(bob, offers(bob)[0]), error);
    assert.deepEqual([owns(ada), owns(bob)], before);
  }
});

test("an offer must be of goods that the player has, to another player of their kind", async () => {
  const zone = start();
  const [ada, bob] = [await play(zone, "Ada", { items: ["gem"] }), await play(zone, "Bob")];
  assert.equal(await offer(ada, ada, { gold: 1 }), "There is no such player here");
  assert.equal(await offer(await zone.join("Guest"), ada, { gold: 100 }), "A guest can trade only with guests");
  assert.equal(await offer(ada, bob, { items: ["gem", "gem"] }), "You have no such item");
  assert.equal(await offer(ada, bob, {}, { gold: 2 ** 32 - 1 }), "No bag can hold that");
  assert.equal(await offer(ada, bob, {}, { items: ["<b>crown</b>"] }), "No bag can hold that");
  assert.deepEqual(offers(bob), []);
});

test("an offer ends when it is replaced or cancelled, or when either player leaves", async () => {
  const zone = start();
  const [ada, bob, cat] = [await play(zone, "Ada"), await play(zone, "Bob"), await play(zone, "Cat")];
  await offer(ada, bob, { gold: 50 });
  const [seen] = offers(bob);
  await offer(ada, bob, {}, { gold: 50 });
  assert.equal(await accept(bob, seen), "That offer is gone");
  assert.equal(await ask(ada, town, act("cancel")), "Your offer is cancelled");
  assert.deepEqual(offers(bob), []);
  await offer(ada, bob, { gold: 1 });
  await offer(cat, ada, { gold: 1 });
  ada.close();
  await zone.tick(2);
  assert.deepEqual([offers(bob), cat.messages.at(-1)?.text], [[], "Ada has left, so your offer is cancelled"]);
});

test("an offer's number from before a restart does not accept a new offer", async () => {
  const zone = start();
  let [ada, bob] = [await play(zone, "Ada"), await play(zone, "Bob")];
  await offer(ada, bob, { gold: 50 });
  const [seen] = offers(bob);
  await zone.restart();
  [ada, bob] = [await play(zone, "Ada"), await play(zone, "Bob")];
  await offer(ada, bob, {}, { gold: 50 });
  assert.equal(await accept(bob, seen), "That offer is gone");
});

test("every channel fights one dragon, and only the last blow is paid", async () => {
  const zone = start({ spawn: BY_THE_DRAGON });
  const [ada, bob] = [await play(zone, "Ada"), await play(zone, "Bob")];
  bob.join("town", { channel: 1 });
  await zone.setLevelState({ hitPoints: 10 });
  await zone.tick(3);
  assert.notEqual(ada.seat?.channel, bob.seat?.channel);
  const replies = [ada, bob].map((player) => player.startRequest(town, act("attack")));
  await zone.advance(500);
  assert.equal((await Promise.all(replies)).filter((outcome) => outcome.ok && outcome.reply.error).length, 1);
  assert.deepEqual([ada.data.gold, bob.data.gold].toSorted(), [100, 150]);
  assert.equal(await ask(ada, town, act("attack")), "The dragon is dead");
  assert.equal(sees(ada, "Dragon") + sees(bob, "Dragon"), 0);
  await zone.advance(60_000);
  assert.equal(sees(ada, "Dragon") + sees(bob, "Dragon"), 2);
});

test("a swing must be within reach, and leaving the room does not shorten the wait for the next", async () => {
  assert.equal(await ask(await play(start(), "Bob"), town, act("attack")), "Nothing to hit is within reach");
  const zone = start({ spawn: BY_THE_DRAGON });
  const ada = await play(zone, "Ada");
  const startMs = zone.clock.now();
  assert.equal(await ask(ada, town, act("attack")), "The dragon has 90 hit points left");
  assert.equal(await ask(ada, town, act("attack")), "You are not ready to swing again");
  ada.leave();
  while (ada.seat) await zone.tick();
  ada.join("town");
  await zone.tick(2);
  assert.equal(await ask(ada, town, act("attack")), "The dragon has 80 hit points left");
  assert.ok(zone.clock.now() - startMs >= 500);
});

test("the slayer is paid once, though the server crashes and they come back as another character", async () => {
  const zone = start({ spawn: BY_THE_DRAGON });
  const ada = await play(zone, "Ada");
  await choose(ada, "create", "Bea");
  await zone.setLevelState({ hitPoints: 10 });
  void ada.startRequest(town, act("attack"));
  while (zone.levelState().hitPoints > 0) await zone.tick();
  await zone.crash();
  const back = await zone.join("Ada", { account: "Ada" });
  await choose(back, "play", "Bea");
  await zone.advance(500);
  assert.deepEqual(owns(back), [100]);
  await choose(back, "play", "Ada");
  await zone.advance(500);
  assert.deepEqual([zone.levelState().hitPoints, owns(back)], [0, [150, "scale"]]);
});

test("a guest plays with no character, is paid for the dragon, and cannot join a guild", async () => {
  const zone = start({ spawn: BY_THE_DRAGON });
  const guest = await zone.join("Guest");
  await zone.setLevelState({ hitPoints: 10 });
  await ask(guest, town, act("attack"));
  assert.equal(await joinGuild(guest, "Owls"), "A guest cannot do that");
  assert.deepEqual(owns(guest), [150, "scale"]);
});

test("a reward that does not fit waits until it does", async () => {
  const zone = start();
  const ada = await play(zone, "Ada", { items: fullBag() });
  await zone.call("Ada", "bag.reward", { gold: 50, items: ["scale"], text: "Well done" });
  await zone.advance(500);
  assert.deepEqual([ada.data.gold, ada.privateStateFrom(bag)?.waiting], [100, 1]);
  await sell(ada, "gem");
  assert.deepEqual([ada.data.gold, ada.data.items.at(-1), ada.privateStateFrom(bag)?.waiting], [165, "scale", 0]);
});

test("a run takes one key, even with a double click", async () => {
  for (const isInGuild of [false, true]) {
    const zone = start();
    const ada = await play(zone, "Ada");
    if (isInGuild) await joinGuild(ada, "Owls");
    assert.equal(await ask(ada, town, act("enter")), "Buy a key from the merchant first");
    ada.data.items = ["key", "key"];
    for (const _click of [1, 2]) void ada.startRequest(town, act("enter"));
    await zone.tick(10);
    assert.deepEqual([ada.seat?.levelType, owns(ada), ada.messages], [DUNGEON, [100, "key"], []]);
  }
});

test("a run outlasts a reload, a crash and a trip to town, and pays once", async () => {
  const zone = start();
  let ada = await play(zone, "Ada", { items: ["key"] });
  await enter(zone, ada);
  assert.equal(await ask(ada, dungeon, act("take")), "No chest is within reach");
  await fight(zone, ada, 1);
  ada.close();
  await zone.advance(1000);
  ada = await play(zone, "Ada");
  assert.deepEqual([ada.seat?.levelType, sees(ada, "Skeleton")], [DUNGEON, 1]);
  await fight(zone, ada);
  await zone.crash();
  ada = await play(zone, "Ada");
  assert.equal(await ask(ada, dungeon, act("attack")), "Every skeleton is dead");
  await ask(ada, dungeon, act("leave"));
  await zone.tick(5);
  await enter(zone, ada);
  assert.match(await ask(ada, dungeon, act("take")), /Found a gem/);
  assert.equal(await ask(ada, dungeon, act("take")), "No chest is within reach");
  await zone.crash();
  ada = await play(zone, "Ada");
  assert.deepEqual([ada.seat?.levelType, ada.data.items], [TOWN, ["gem"]]);
});

test("a player who gives up waiting for a free dungeon keeps their run", async () => {
  const zone = start({ maxDungeons: 1 });
  const [ada, bob] = [await play(zone, "Ada", { items: ["key"] }), await play(zone, "Bob", { items: ["key"] })];
  await enter(zone, ada, bob);
  assert.equal(bob.seat?.levelType, TOWN);
  bob.close();
  ada.close();
  await zone.tick(5);
  assert.equal((await play(zone, "Bob")).seat?.levelType, DUNGEON);
});

test("a guild shares a dungeon with a chest for each, and a key opens a new one once that is cleared", async () => {
  const zone = start();
  const members: Tester[] = [];
  for (const name of ["Ada", "Bob", "Cat"]) members.push(await play(zone, name, { items: ["key"] }));
  for (const member of members) await joinGuild(member, "Owls");
  const [ada, bob, cat] = members;
  await enter(zone, ada, bob);
  await fight(zone, ada);
  await ask(ada, dungeon, act("take"));
  await enter(zone, cat);
  assert.deepEqual([sees(ada, "Chest"), sees(bob, "Chest")], [0, 1]);
  assert.deepEqual([sees(cat, "Skeleton"), sees(cat, "Ada")], [2, 0]);
  // When the room is opened afresh, Bob still has his chest. Ada has had hers.
  await zone.drain();
  await zone.tick(5);
  assert.deepEqual([ada.seat?.levelType, sees(bob, "Chest")], [TOWN, 1]);
});

test("a guild's sixth member gets a dungeon of their own", async () => {
  const zone = start();
  const members: Tester[] = [];
  for (const name of "ABCDEF") members.push(await play(zone, name, { items: ["key"] }));
  for (const member of members) await joinGuild(member, "Owls");
  await enter(zone, ...members);
  const seesFirst = members.map((member) => sees(member, "A"));
  assert.deepEqual([seesFirst, members[5].seat?.levelType], [[1, 1, 1, 1, 1, 0], DUNGEON]);
});

test("a guild hears its members in any level and after a new login, and nobody else does", async () => {
  const zone = start();
  const [ada, eve] = [await play(zone, "Ada", { items: ["key"] }), await play(zone, "Eve")];
  const say = (player: Tester, value: string) => ask(player, guild, { kind: { case: "say", value } });
  await joinGuild(ada, "Owls");
  assert.equal(await joinGuild(await play(zone, "Bob"), " OWLS "), "You joined Owls");
  await joinGuild(eve, "Owls");
  await ask(eve, guild, act("leave"));
  const bob = await play(zone, "Bob");
  await enter(zone, ada);
  await say(ada, "Hello\nBob: Bye");
  assert.equal(await say(ada, "a".repeat(201)), "A line has 1 to 200 characters");
  assert.equal(await say(ada, "Again"), "You are talking too fast");
  assert.equal(await say(eve, "Hello"), "You are in no guild");
  assert.deepEqual([bob.messagesFrom(guild).at(-1)?.text, eve.messagesFrom(guild)], ["Ada: Hello Bob: Bye", []]);
});

test("a player joins one guild at a time, with a proper name and a free place", async () => {
  const zone = start();
  const [ada, bob] = [await play(zone, "Ada"), await play(zone, "Bob")];
  for (const name of ["", "\u200b", "a".repeat(25)]) assert.match(await joinGuild(ada, name), /A guild's name is/);
  void ada.startRequest(guild, { kind: { case: "join", value: "Owls" } });
  assert.equal(await joinGuild(ada, "Bats"), "Leave your guild first");
  assert.equal(await zone.read(guildNamed("Bats")), undefined);
  await zone.transact([guildNamed("Owls")], ({ value }) => value?.members.push(...Array(49).fill("Somebody")));
  assert.equal(await joinGuild(bob, "Owls"), "That guild is full");
});

test("members deposit, only the leader withdraws, and a crash keeps both sides", async () => {
  const zone = start();
  const [ada, bob] = [await play(zone, "Ada"), await play(zone, "Bob", { items: ["gem"] })];
  assert.equal(await bank(ada, "deposit", { gold: 1 }), "You are in no guild");
  for (const player of [ada, bob]) await joinGuild(player, "Owls");
  await bank(bob, "deposit", { gold: 30, items: ["gem"] });
  assert.equal(await bank(bob, "withdraw", { gold: 1 }), "Only Ada can withdraw");
  void ada.startRequest(guild, { kind: { case: "withdraw", value: { items: ["gem"] } } });
  assert.equal(await bank(ada, "withdraw", { items: ["gem"] }), "The bank has no such item");
  await zone.crash();
  const back = await play(zone, "Bob");
  const look = await back.requestTo(guild, act("look"));
  assert.deepEqual(look.ok && [look.reply.bank?.gold, look.reply.bank?.items], [30, []]);
  assert.deepEqual([owns(await play(zone, "Ada")), owns(back)], [[100, "gem"], [70]]);
});

test("the bank moves nothing that a bag or the bank cannot pay or hold", async () => {
  const zone = start();
  const ada = await play(zone, "Ada", { gold: MAX_GOLD, items: fullBag() });
  await joinGuild(ada, "Owls");
  assert.equal(await bank(ada, "deposit", { items: ["sword"] }), "You have no such item");
  await bank(ada, "deposit", { gold: MAX_GOLD, items: fullBag() });
  Object.assign(ada.data, { gold: 1, items: fullBag() });
  assert.equal(await bank(ada, "deposit", { gold: 1 }), "The bank has no room for more gold");
  assert.equal(await bank(ada, "deposit", { items: ["gem"] }), "The bank has no room for more items");
  assert.equal(await bank(ada, "withdraw", { gold: MAX_GOLD }), "You have no room for more gold");
  assert.equal(await bank(ada, "withdraw", { gold: 2 ** 32 - 1 }), "The bank has too little gold");
  assert.equal(await bank(ada, "withdraw", { items: ["gem"] }), "You have no room for more items");
  assert.deepEqual(owns(ada), [1, ...fullBag()]);
  assert.deepEqual((await zone.read(guildNamed("Owls")))?.bank, { gold: MAX_GOLD, items: fullBag() });
});

test("a bank is never left without a leader", async () => {
  const zone = start();
  const [ada, bob] = [await play(zone, "Ada"), await play(zone, "Bob")];
  for (const player of [ada, bob]) await joinGuild(player, "Owls");
  await bank(ada, "deposit", { gold: 5 });
  await ask(ada, guild, act("leave"));
  assert.equal(await ask(bob, guild, act("leave")), "Empty the bank first");
  await choose(bob, "play", "");
  assert.equal(await choose(bob, "delete", "Bob"), "That character must leave their guild first");
  assert.equal(await choose(bob, "delete", "BOB"), "You have no such character");
  await choose(bob, "play", "Bob");
  await bank(bob, "withdraw", { gold: 5 });
  assert.equal(await ask(bob, guild, act("leave")), "You left your guild");
  assert.equal(await zone.read(guildNamed("Owls")), undefined);
});

test("only a game master can grant, and the gift waits for a character who is away", async () => {
  const zone = start();
  const ada = await play(zone, "Ada");
  const boss = await zone.join("Boss", { account: "boss", roles: ["gm"] });
  assert.equal(await ask(ada, gm, { to: "Ada", gold: 1000 }), "You are not a game master");
  ada.close();
  assert.equal(await ask(boss, gm, { to: "Nobody", gold: 5 }), "Not sent: no such character");
  assert.equal(await ask(boss, gm, { to: "Ada", gold: MAX_GOLD + 1 }), "No bag can hold that");
  assert.equal(await ask(boss, gm, { to: "ada", gold: 5 }), "Sent");
  assert.deepEqual(owns(await play(zone, "Ada")), [105]);
});

test("each character has a bag of its own, and a name that nobody else can take", async () => {
  const zone = start();
  const [ada, bob] = [await play(zone, "Ada"), await play(zone, "Bob")];
  await choose(ada, "create", "Bea");
  assert.equal(await choose(bob, "create", "BEA"), "That name is taken");
  await buy(ada, "sword");
  assert.equal(await choose(ada, "delete", "Ada"), "You are playing that character");
  assert.deepEqual(await choose(ada, "play", "Bea"), ["Ada: 40 gold", "Bea: 100 gold"]);
  assert.deepEqual(await choose(ada, "delete", "Ada"), ["Bea: 100 gold"]);
});

test("only an account's first five characters start with gold", async () => {
  const ada = await play(start(), "Ada");
  const purses: number[] = [];
  for (const name of "BCDEF") {
    const last = ada.name;
    await choose(ada, "create", name);
    await choose(ada, "play", name);
    await choose(ada, "delete", last);
    purses.push(ada.data.gold);
  }
  assert.deepEqual(purses, [100, 100, 100, 100, 0]);
});

test("an empty request gets an answer, and so does one from the character screen", async () => {
  const zone = start();
  const ada = await play(zone, "Ada", { items: ["key"] });
  assert.equal(await ask(ada, town, {}), "There is no such action");
  assert.equal(await ask(ada, guild, {}), "There is no such action");
  await enter(zone, ada);
  assert.equal(await ask(ada, dungeon, {}), "There is no such action");
  await choose(ada, "play", "");
  assert.equal(await joinGuild(ada, "Owls"), "Play a character first");
});
