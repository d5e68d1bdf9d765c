import { expect, test } from "vitest";
import { defineGame } from "../../src/index.js";
import { restart } from "./node-faults.js";
import { NO_FAULTS } from "./plan.js";
import { World } from "./world.js";

/** Each room asks for a ticket in every tick, and the owner numbers them. */
function ticketGame(tally) {
  return defineGame({
    level: { initial: { issued: 0 }, handle: ({ state }) => ++state.issued },
    open: (room, level) => ({
      tick() {
        if (!tally.asking) return;
        const question = { channel: room.channel, answers: [] };
        tally.questions.push(question);
        level.ask(null, (ticket) => {
          question.answers.push(ticket);
          if (ticket > tally.saved()) tally.unsaved.push(ticket);
        });
      },
    }),
  });
}

const kill = (_world, node) => node.kill();

test.each([
  ["is killed", kill, false],
  ["drains", restart, false],
  ["is killed while it saves", kill, true],
  ["drains while it saves", restart, true],
])("when a level's leader %s, each question gets one answer, and no two get the same", async (_, fault, database) => {
  for (let seed = 1; seed <= 6; seed++) {
    const world = new World(seed);
    const tally = { asking: true, questions: [], unsaved: [] };
    tally.saved = () => (database ? (world.database.stored("level", "level1").issued ?? 0) : Infinity);
    const levels = [{ type: 1, name: "level1", game: ticketGame(tally) }];
    await world.start({ leaseMs: 2000, levels, database }, 3);
    world.checksEachEvent = false;
    for (const channel of [0, 1, 2]) {
      const client = world.addClient();
      client.connect();
      client.send("join", { levelType: 1, channel });
      await world.timeline.run(500);
    }
    world.faults = { ...NO_FAULTS, redisMs: 30, studioMs: 400, messageLost: 0.01 };
    await world.timeline.run(world.dice.int(500, 1000));
    const leader = world.nodes.find(({ cluster }) => cluster.leases > 0);
    const itsChannels = [...leader.zone.map.find(1).channels.keys()];
    fault(world, leader);
    world.faults = NO_FAULTS;
    await world.timeline.run(4000);
    tally.asking = false;
    await world.timeline.run(4000);

    const others = tally.questions.filter(({ channel }) => !itsChannels.includes(channel));
    expect(others.length).toBeGreaterThan(100);
    expect(others.filter(({ answers }) => answers.length !== 1 || answers[0] === undefined)).toEqual([]);
    const tickets = others.map(({ answers }) => answers[0]);
    expect(new Set(tickets).size).toBe(tickets.length);
    expect(tally.unsaved).toEqual([]);
    const { issued } = world.nodes[0].zone.map.find(1).view.state;
    expect(issued).toBeLessThanOrEqual(tally.questions.length);
  }
});

/** Ada is on a node that does not lead her level. `ask` has her room ask for a coin, and pay her with a job. */
async function askingFromAfar() {
  const world = new World(1);
  const asks = [];
  const game = defineGame({
    level: { initial: { issued: 0 }, handle: ({ state }) => ++state.issued },
    open: (_room, level) => ({
      join(player) {
        const pay = (coins = "none") => player.post(({ data }) => Object.assign(data, { coins }));
        if (player.account === "ada") asks.push(() => level.ask(null, pay));
      },
    }),
  });
  await world.start({ leaseMs: 5000, accounts: true, database: true, levels: [{ type: 1, name: "level1", game }] }, 2);
  world.checksEachEvent = false;
  const clients = ["bob", "ada"].map((account) => world.addClient({ account }));
  for (const [channel, client] of clients.entries()) {
    client.connect();
    client.send("join", { levelType: 1, channel });
    await world.timeline.run(1000);
  }
  const [bob, ada] = clients;
  expect(ada.link.node).not.toBe(bob.link.node);
  return { world, ada, ask: asks.at(-1), stored: () => world.database.stored("account", "ada").coins };
}

test("a player who changes node while the level's save is slow is paid before they go", async () => {
  const { world, ada, ask, stored } = await askingFromAfar();
  const { node } = ada.link;
  world.database.refusesSaves = true;
  ask();
  ada.send("join", { levelType: 1, channel: 0 });
  await world.timeline.run(200);
  world.database.refusesSaves = false;
  await world.until("her arrival", () => ada.link?.seat?.channel === 0, 5000);
  expect([ada.link.node === node, stored()]).toEqual([false, 1]);
});

test("a node that stops with no way to get an answer gives it up, and still saves its players", async () => {
  const { world, ada, ask, stored } = await askingFromAfar();
  const { node } = ada.link;
  node.directory.cut = "refused";
  world.faults = { ...NO_FAULTS, studioMs: 200 };
  ask();
  const stopping = node.shutDown();
  await world.timeline.run(60_000);
  expect([await stopping, stored()]).toEqual([[], "none"]);
});
