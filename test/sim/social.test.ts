// Names, groups, locating and shared handlers, across nodes.

import { fromBinary } from "@bufbuild/protobuf";
import { expect, test, vi } from "vitest";
import { defineShared } from "../../src/index.js";
import { encode } from "../../src/transport/packets.js";
import { say, TEXT } from "../game/fixture.js";
import { restart, startOutage } from "./node-faults.js";
import { NO_FAULTS } from "./plan.js";
import { finish } from "./scenarios/endings.js";
import { World } from "./world.js";

const SETTLE_MS = 2000;

/** Two nodes, with a shared handler that writes in `story`. Ada has channel 0, and Bob channel 1 on the other node. */
async function twoNodes() {
  const world = new World(1);
  const [story, apis] = [[], new Map()];
  const shared = (node) =>
    defineShared({
      ...TEXT,
      name: "social",
      start(api) {
        apis.set(node, api);
        return {
          login: ({ name }) => story.push(`login ${name}`),
          logout({ name, data }) {
            story.push(`logout ${name}`);
            data.logouts = (data.logouts ?? 0) + 1;
          },
          message: ({ name, roles }, { value }) => story.push(`${name} [${roles}] ${value}`),
        };
      },
    });
  const levels = [{ type: 1, name: "level1", switchCooldownMs: 0 }];
  await world.start({ leaseMs: 5000, levels, accounts: true, store: true, shared }, 2);
  const run = (durationMs = SETTLE_MS) => world.timeline.run(durationMs);
  const enter = async (login, channel, name = login.name) => {
    const client = world.addClient({ account: login.account });
    const heard = vi.spyOn(client, "heard");
    const connect = client.connect.bind(client);
    client.connect = (hello, node) => connect({ name, token: JSON.stringify(login), ...hello }, node);
    client.connect({}, world.nodes[0]);
    client.send("join", { levelType: 1, channel });
    await run();
    const packets = () => heard.mock.calls.filter(([, packet]) => packet.case === "game");
    const lines = () => packets().map(([, { value }]) => fromBinary(TEXT.output, value.payload).value);
    return Object.assign(client, { lines });
  };
  const ada = await enter({ account: "ada", name: "Ada", roles: ["gm"] }, 0);
  const bob = await enter({ account: "bob", name: "Bob" }, 1);
  expect(ada.link.node).not.toBe(bob.link.node);
  const apiOf = (client) => apis.get(client.link.node);
  const settled = async (promise) => (await Promise.all([promise, run()]))[0];
  return { world, story, ada, bob, enter, run, apiOf, settled };
}

const logoutsOf = (story) => story.filter((line) => line.startsWith("logout"));

test("an account is located from another node, and a transfer to it crosses over", async () => {
  const { world, ada, bob, run, apiOf, settled } = await twoNodes();
  const [found, missing] = await settled(apiOf(ada).locate(["bob", "cy"]));
  expect([found.id, found.place.channel, missing.status]).toEqual([bob.link.id, 1, "offline"]);
  void apiOf(ada)
    .find({ name: "Ada" })
    .post((player) => player.transfer(found.place));
  await run();
  expect(ada.link.view.objects.get(bob.link.id)).toMatchObject({ x: found.place.position.x });
  expect(ada.link.view.objects.get(ada.link.id)).toMatchObject(found.place.position);
  await finish(world);
});

test("an account is unknown while a node is silent, and offline once that node is dead", async () => {
  const { ada, bob, run, apiOf, settled } = await twoNodes();
  const statuses = async () => (await settled(apiOf(ada).locate(["ada", "bob"]))).map(({ status }) => status);
  bob.link.node.kill();
  expect(await statuses()).toEqual(["online", "unknown"]);
  await run(6000);
  expect(await statuses()).toEqual(["online", "offline"]);
});

test("a whisper passes over an impostor on its own node, and reaches neither of two who chose a name", async () => {
  const { world, ada, bob, enter, run, apiOf } = await twoNodes();
  const impostor = await enter({ account: "eve" }, 0, "Bob");
  const twins = [await enter({ account: "one" }, 0, "Cy"), await enter({ account: "two" }, 1, "Cy")];
  const whisper = async (value) => {
    for (const name of ["Bob", "Cy"]) apiOf(ada).send({ name }, { value });
    await run();
  };
  expect(apiOf(ada).find({ name: "Bob" })).toBeUndefined();
  await whisper("first");
  startOutage(world, 1000, true);
  await run(15_000);
  await whisper("wiped");
  twins[0].hangUp("closed");
  await run();
  await whisper("alone");
  expect(bob.lines()).toEqual(["first", "wiped", "alone"]);
  expect([impostor, ...twins].map((client) => client.lines())).toEqual([[], [], ["alone"]]);
  await finish(world);
});

test("a node that starts later learns the names in use, and a dead node's are forgotten", async () => {
  const { world, ada, bob, run } = await twoNodes();
  const { names } = world.startNode().zone.players;
  await run();
  expect([names.ownerOf("Ada"), names.ownerOf("Bob")]).toEqual([ada.link.id, bob.link.id]);
  bob.link.node.kill();
  await run(8000);
  expect([names.ownerOf("Ada"), names.ownerOf("Bob")]).toEqual([ada.link.id, undefined]);
});

test("a group is one publish on each node, and follows a player through a redirect and a drain", async () => {
  const { world, story, ada, bob, run, apiOf } = await twoNodes();
  for (const client of [ada, bob]) apiOf(client).group("owls").add(client.link);
  const send = async (value) => {
    apiOf(bob).group("owls").send({ value });
    await run();
  };
  const publishes = world.nodes.map(({ network }) => vi.spyOn(network, "publish"));
  await send("apart");
  expect(publishes.map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
  ada.send("join", { levelType: 1, channel: 1 });
  await run();
  await send("redirected");
  restart(world, ada.link.node);
  await run(10_000);
  await send("drained");
  expect([ada.lines(), bob.lines()]).toEqual(Array(2).fill(["apart", "redirected", "drained"]));
  expect(story).toEqual(["login Ada", "login Bob"]);
  await finish(world);
  expect(logoutsOf(story).sort()).toEqual(["logout Ada", "logout Bob"]);
});

test("messages to a handler follow a player to another node in order, as their roles do", async () => {
  const { world, story, ada, run } = await twoNodes();
  world.faults = { ...NO_FAULTS, studioMs: 30, redisMs: 3, clientMs: 10 };
  const first = ada.link;
  const sent = [];
  ada.send("join", { levelType: 1, channel: 1 });
  for (let number = 0; number < 200; number++) {
    // Between its two connections a client has nothing to send on.
    if (ada.link) sent.push(`Ada [gm] ${number}`);
    ada.send("game", { handler: "social", payload: encode(TEXT.input, say(number)) });
    await run(2);
  }
  await run();
  expect(ada.link.node).not.toBe(first.node);
  expect(story.slice(2)).toEqual(sent);
  await finish(world);
});

const whenSaving = async ({ world, ada }, act) => {
  const player = ada.link.node.zone.players.find({ account: "ada" });
  await world.until("the handoff", () => player.closed !== undefined);
  act();
};
const whenSent = async ({ world, bob }, receive) => {
  const { handoff } = bob.link.node.cluster.local;
  const real = handoff.receive.bind(handoff);
  const spy = vi.spyOn(handoff, "receive").mockImplementation((state) => receive(() => real(state)));
  await world.until("the handoff", () => spy.mock.calls.length > 0);
};

/** Redis goes down for so long that a new era begins, and all that was on its way is lost. */
const loseRedis = ({ world }) => startOutage(world, 20_000, false);
const loseAnswer = (fixture) => whenSent(fixture, (go) => go().finally(() => loseRedis(fixture)));
const loseCall = async (fixture) => {
  const { rpc } = fixture.ada.link.node.cluster;
  const real = rpc.call.bind(rpc);
  vi.spyOn(rpc, "call").mockImplementation((node, name, ...rest) => {
    if (name === "receivePlayer") loseRedis(fixture);
    return real(node, name, ...rest);
  });
};

const loseAnswerAndStop = (fixture) => {
  const { node } = fixture.bob.link;
  const { directory } = node.cluster.rpc.streams;
  const send = directory.send.bind(directory);
  let isLost = false;
  vi.spyOn(directory, "send").mockImplementation((to, text) => {
    if (isLost || !text.includes("ticket")) return send(to, text);
    isLost = true;
    vi.spyOn(node.cluster, "drain").mockResolvedValue();
    queueMicrotask(() => node.run(() => node.shutDown()));
  });
};

const acceptLateAndStop = async (fixture) => {
  const { node } = fixture.ada.link;
  await whenSent(fixture, (go) => fixture.bob.link.node.wait(7000).then(go));
  node.run(() => node.shutDown());
};

test.each([
  ["the first node stops, and the next accepts late", acceptLateAndStop],
  ["the next node stops, and its answer is lost", loseAnswerAndStop],
  ["Redis loses the call", loseCall],
  ["Redis loses the answer", loseAnswer],
  ["the player quits during its save", (fixture) => whenSaving(fixture, () => fixture.ada.hangUp("closed"))],
  ["the next node refuses", (fixture) => whenSent(fixture, async () => undefined)],
  ["the next node dies", (fixture) => whenSent(fixture, () => new Promise(() => fixture.bob.link.node.kill()))],
  ["the next node refuses late", (fixture) => whenSent(fixture, () => fixture.bob.link.node.wait(7000))],
  ["the next node accepts late", (fixture) => whenSent(fixture, (go) => fixture.bob.link.node.wait(7000).then(go))],
])("logout runs once, and is saved, when a handoff fails because %s", async (_, fault) => {
  const fixture = await twoNodes();
  const { world, story, ada, run } = fixture;
  world.faults = { ...NO_FAULTS, studioMs: 30 };
  ada.link.node.zone.players.find({ account: "ada" }).data.changed = true;
  ada.send("join", { levelType: 1, channel: 1 });
  await fault(fixture);
  await run(40_000);
  // Bob is on the next node, so he logs out if it stops.
  const logouts = fault === loseAnswerAndStop ? ["logout Ada", "logout Bob"] : ["logout Ada"];
  expect([logoutsOf(story).sort(), world.database.stored("account", "ada").logouts]).toEqual([logouts, 1]);
});
