// Characters and private state, across nodes.

import { fromBinary } from "@bufbuild/protobuf";
import { expect, test, vi } from "vitest";
import { defineShared } from "../../src/index.js";
import { zoneSchema } from "../../src/server/options.js";
import { encode } from "../../src/transport/packets.js";
import { say, TEXT } from "../game/fixture.js";
import { World } from "./world.js";

const lobby = () =>
  defineShared({
    ...TEXT,
    privateState: TEXT.output,
    name: "lobby",
    start: (api) => ({
      login: (player) => api.setPrivateState(player, say(`${player.name}'s secret`)),
      async request(player, { value: name }) {
        const created = await player.createCharacter(name);
        const outcome = created.ok ? await player.play(name) : created;
        return say(outcome.ok ? "playing" : outcome.reason);
      },
    }),
  });

/** Ada and Bob are each on a node of their own, with no character. */
async function twoNodes() {
  const world = new World(1);
  const build = (settings) => ({ ...settings, characters: zoneSchema.shape.characters.parse({ max: 2 }) });
  const levels = [{ type: 1, name: "level1", switchCooldownMs: 0 }];
  await world.start({ leaseMs: 5000, levels, accounts: true, database: true, shared: lobby, build }, 2);
  const run = () => world.timeline.run(2000);
  const [ada, bob] = ["ada", "bob"].map((account, at) => {
    const client = world.addClient({ account });
    const spy = vi.spyOn(client, "heard");
    client.connect({}, world.nodes[at]);
    const texts = (kind) =>
      spy.mock.calls.flatMap(([, packet]) =>
        packet.case === kind ? fromBinary(TEXT.output, packet.value.payload).value : [],
      );
    const session = () => spy.mock.calls.find(([, packet]) => packet.case === "welcome")[1].value.session;
    const create = (name) =>
      client.send("request", { id: 1, session: session(), handler: "lobby", payload: encode(TEXT.input, say(name)) });
    return Object.assign(client, { spy, texts, create });
  });
  await run();
  return { ada, bob, run };
}

test("when two nodes are asked for one name at once, one character gets it", async () => {
  const { ada, bob, run } = await twoNodes();
  ada.create("Sam");
  bob.create("sam");
  await run();
  expect([...ada.texts("reply"), ...bob.texts("reply")].sort()).toEqual(["name taken", "playing"]);
});

test("a character's private state follows them to another node", async () => {
  const { ada, bob, run } = await twoNodes();
  ada.create("Ann");
  bob.create("Ben");
  await run();
  for (const [channel, client] of [ada, bob].entries()) {
    client.send("join", { levelType: 1, channel });
    await run();
  }
  const first = ada.link.node;
  ada.spy.mockClear();
  ada.send("join", { levelType: 1, channel: 1 });
  await run();
  expect(ada.link.node).not.toBe(first);
  expect(ada.texts("privateState").at(-1)).toBe("Ann's secret");
});
