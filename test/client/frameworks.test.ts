import { describe, expect, test } from "vitest";
import { createZoneClient, LevelType } from "../../src/client/node.js";
import { metricsReach, startServer, walk } from "../support/server.js";
import { connected, next, seat, seated, welcome } from "./fixture.js";

const { BASE } = LevelType;
const levels = [{ type: BASE, name: "base", game: walk }];

describe("connect and close, in any order", () => {
  test("an effect that React's StrictMode runs twice leaves one player, and no closed event", async () => {
    const server = await startServer({ levels });
    const client = createZoneClient({ url: server.url });
    const closes = [];
    client.on("closed", (closed) => closes.push(closed));
    const first = [client.connect(), client.join({ level: BASE })];
    client.close();
    const second = [client.connect(), client.join({ level: BASE })];
    expect(await Promise.all([...first, ...second])).toMatchObject([
      { ok: false, closed: { reason: "closed_by_client" } },
      { ok: false, why: "disconnected" },
      { ok: true },
      { ok: true },
    ]);
    await metricsReach(server, { 'zoneline_players{level="base"}': 1, zoneline_connections: 1 });
    expect(closes).toEqual([]);
    await client.close();
  });

  test("a close after that has the last word", async () => {
    const { client, clock } = await seated();
    client.close();
    const pending = [client.connect(), client.join({ level: BASE })];
    expect(client.status).toBe("connecting");
    await client.close();
    expect(await Promise.all(pending)).toMatchObject([{ ok: false }, { ok: false }]);
    expect([client.status, clock.timers.size]).toEqual(["closed", 0]);
  });

  test("a second connect shares the connection, and waits out a reconnect", async () => {
    const { client, peer, cut } = await connected();
    expect(await client.connect()).toMatchObject({ ok: true, welcome: { resumeKey: "key-1" } });
    const back = await cut(peer);
    const both = Promise.all([client.connect(), client.connect()]);
    back.send(welcome({ resumeKey: "key-2" }));
    expect(await both).toMatchObject(Array(2).fill({ welcome: { resumeKey: "key-2" } }));
  });

  test("a listener may connect again as a kick empties the view", async () => {
    const { client, server, peer } = await seated();
    client.on("left", client.connect);
    peer.socket.close(4101);
    expect((await server.accept()).hello.resumeKey).toBe("");
  });
});

describe("a client that a framework holds", () => {
  /** Wraps all that is read through it, as Vue's `reactive` does. */
  const deepProxy = (target) =>
    new Proxy(target, {
      get(_, key, receiver) {
        const value = Reflect.get(target, key, receiver);
        return value && typeof value === "object" && !(value instanceof Map) ? deepProxy(value) : value;
      },
    });

  test("works through a proxy", async () => {
    const { client, clock, peer, deliver } = await seated();
    const held = deepProxy(client);
    const other = deepProxy(held.objects.get(2n));
    expect([held.status, held.seat.levelType, held.move({ x: 1 }), held.poseOf(other).x]).toEqual([
      "connected",
      BASE,
      true,
      0,
    ]);
    clock.advance(50);
    await deliver(peer, { tick: { serverTimeMs: 50_050n, slots: [1], dx: [40] } });
    clock.advance(125);
    expect(held.poseOf(other).x).toBe(20);
  });

  test("has methods that work as bare callbacks", async () => {
    const { client, peer } = await seated();
    const { chat, close, poseOf } = client;
    expect([...client.objects.values()].map(poseOf)).toMatchObject([{ x: 100 }, { x: 0 }]);
    expect([chat("hi"), await close(), await peer.closed]).toEqual([true, undefined, 1000]);
  });

  test("joins with the options as they were at the call", async () => {
    const { client, peer, cut } = await connected();
    const back = await cut(peer);
    const form = { level: BASE, party: { key: "friends", size: 2 } };
    client.join(form);
    form.party.key = "strangers";
    back.send(welcome());
    expect(await back.next()).toMatchObject({ join: { party: { key: "friends" } } });
  });

  test("removes only the subscription that is cancelled, even during its event", async () => {
    const { client, peer } = await connected();
    let calls = 0;
    const count = () => calls++;
    client.on("joined", () => cancel());
    const cancel = client.on("joined", count);
    client.on("joined", count);
    peer.send(seat());
    await next(client, "tick");
    expect(calls).toBe(1);
  });
});
