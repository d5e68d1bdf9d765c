import { describe, expect, test } from "vitest";
import { WebSocket as NodeWebSocket } from "ws";
import { CloseCode, createZoneClient, LevelType } from "../../src/client/node.js";
import { connected, next, scriptedServer, seat, seated, virtualClock, welcome } from "./fixture.js";

async function stoppedServer() {
  const server = await scriptedServer();
  await server.stop();
  return server;
}

describe("connecting", () => {
  test.each(["http://127.0.0.1", "", []])("the address %j throws", (url) => {
    expect(() => createZoneClient({ url })).toThrow(/ws:\/\//);
  });

  test("an unreachable server is a value, with the cause", async () => {
    const client = createZoneClient({ url: (await stoppedServer()).url });
    const closed = { reason: "unreachable", detail: expect.stringContaining("ECONNREFUSED") };
    expect(await client.connect()).toEqual({ ok: false, closed });
  });

  test("the next address is tried when the first is down", async () => {
    const up = await scriptedServer();
    const connecting = createZoneClient({ url: [(await stoppedServer()).url, up.url], maxReconnects: 0 }).connect();
    (await up.accept()).send(welcome());
    expect((await connecting).ok).toBe(true);
  });

  test("a slow login is waited for, without a ping, but not for ever", async () => {
    const [server, clock] = [await scriptedServer(), virtualClock()];
    const client = createZoneClient({ url: server.url, clock });
    const connecting = client.connect();
    const peer = await server.accept();
    clock.advance(16_999);
    expect(client.status).toBe("connecting");
    clock.advance(1);
    expect((await connecting).closed.reason).toBe("dead_link");
    expect(await Promise.race([peer.next(), peer.closed])).toBe(CloseCode.DEAD_LINK);
  });

  test("a token function that fails is reported", async () => {
    const token = () => Promise.reject(new Error("login is down"));
    const client = createZoneClient({ url: (await scriptedServer()).url, token });
    expect((await client.connect()).closed).toEqual({ reason: "token_failed", detail: "login is down" });
  });

  test("a token function that takes over 15 s has failed, and its late answer opens no socket", async () => {
    let answerLate: (token: string) => void;
    const answers = ["first", new Promise((resolve) => (answerLate = resolve)), "third"];
    const { server, clock, client, peer } = await connected({ token: () => answers.shift() });
    const pauses = [];
    client.on("reconnecting", (pause) => pauses.push(pause));
    peer.socket.terminate();
    clock.advance((await next(client, "reconnecting")).delayMs + 14_999);
    expect(pauses).toHaveLength(1);
    clock.advance(1);
    expect(pauses[1].cause).toEqual({ reason: "token_failed", detail: "no answer" });
    answerLate("late");
    clock.advance(pauses[1].delayMs);
    expect((await server.accept()).hello.token).toBe("third");
  });

  test("a close while the token is being fetched settles the connect", async () => {
    const client = createZoneClient({ url: (await scriptedServer()).url, token: () => new Promise(() => {}) });
    const connecting = client.connect();
    await client.close();
    expect((await connecting).closed.reason).toBe("closed_by_client");
  });
});

describe("reconnecting", () => {
  test.each([
    [4005, "too_fast"],
    [4101, "kicked"],
    [4102, "replaced"],
    [4199, "unknown_code"],
  ])("close code %i ends the client as %s", async (code, reason) => {
    const { client, clock, peer } = await seated();
    peer.socket.close(code);
    expect(await next(client, "closed")).toEqual({ code, reason });
    expect([client.status, client.objects.size, clock.timers.size]).toEqual(["closed", 0, 0]);
  });

  test.each([
    [4200, "shutdown"],
    [4299, "unknown_code"],
    [1001, "connection_lost"],
  ])("close code %i starts a reconnect as %s, with the view kept", async (code, reason) => {
    const { client, peer } = await seated();
    peer.socket.close(code);
    expect((await next(client, "reconnecting")).cause).toEqual({ code, reason });
    expect([client.objects.size, client.move({ x: 1 }), client.chat("hi")]).toEqual([2, false, false]);
  });

  test("each hello has a fresh token and the latest resume key", async () => {
    let minted = 0;
    const { peer, deliver, cut } = await connected({ token: async () => `token-${++minted}` });
    const second = await cut(peer);
    await deliver(second, welcome({ resumed: true, resumeKey: "key-2" }));
    expect([peer.hello, second.hello, (await cut(second)).hello]).toMatchObject([
      { name: "Ada", token: "token-1", resumeKey: "" },
      { name: "Ada", token: "token-2", resumeKey: "key-1" },
      { name: "Ada", token: "token-3", resumeKey: "key-2" },
    ]);
  });

  test.each([
    [0, [125, 250, 500, 1000, 2000, 2000]],
    [1, [250, 500, 1000, 2000, 4000, 4000]],
  ])("with a random %i the pauses are %j, and then the client gives up", async (random, expected) => {
    const { client, clock, server } = await connected({ random: () => random, maxReconnects: 6 });
    const delays = [];
    client.on("reconnecting", ({ delayMs }) => {
      delays.push(delayMs);
      clock.advance(delayMs);
    });
    server.stop();
    expect((await next(client, "closed")).reason).toBe("unreachable");
    expect(delays).toEqual(expected);
  });

  test("the pause starts small again only after a link that lasted", async () => {
    const { client, clock, peer, deliver, cut } = await connected();
    const attempts = [];
    client.on("reconnecting", ({ attempt }) => attempts.push(attempt));
    let current = peer;
    for (const lastedMs of [0, 0, 5000]) {
      clock.advance(lastedMs);
      current = await cut(current);
      await deliver(current, welcome());
    }
    expect(attempts).toEqual([1, 2, 1]);
  });

  test("the last address is tried first, and then the others", async () => {
    const spare = await scriptedServer();
    const { client, clock, peer, cut } = await connected({ spareUrls: [spare.url] });
    (await cut(peer)).socket.terminate();
    clock.advance((await next(client, "reconnecting")).delayMs);
    expect((await spare.accept()).hello.resumeKey).toBe("key-1");
  });

  test("a close during the pause leaves no timer", async () => {
    const { client, clock, peer } = await seated();
    peer.socket.terminate();
    await next(client, "reconnecting");
    await client.close();
    expect([client.status, clock.timers.size]).toEqual(["closed", 0]);
  });

  test.each([
    ["a tick that does not fit", (peer) => peer.send({ tick: { slots: [9] } })],
    ["a malformed frame", (peer) => peer.socket.send(Uint8Array.of(10, 200))],
    ["text", (peer) => peer.socket.send("hello")],
  ])("%s gives up the link and keeps the seat", async (_, misbehave) => {
    const { client, peer } = await seated();
    misbehave(peer);
    expect((await next(client, "reconnecting")).cause.reason).toBe("bad_frame");
    expect(await peer.closed).toBe(CloseCode.DEAD_LINK);
  });
});

describe("a quiet link", () => {
  test("is pinged after 5 s and given up after 12 s, keeping the seat", async () => {
    const { client, clock, peer } = await seated();
    clock.advance(5000);
    expect(await peer.next()).toMatchObject({ ping: {} });
    clock.advance(6999);
    expect(client.status).toBe("connected");
    const reconnecting = next(client, "reconnecting");
    clock.advance(1);
    expect([(await reconnecting).cause.reason, await peer.closed]).toEqual(["dead_link", CloseCode.DEAD_LINK]);
  });

  test("lives as long as pings are answered, and is given up within 15 s of the last answer", async () => {
    const { client, clock, peer, deliver } = await seated();
    for (let round = 0; round < 5; round++) {
      clock.advance(7000);
      await deliver(peer, { pong: { nonce: (await peer.next()).ping.nonce } });
    }
    expect(client.status).toBe("connected");
    clock.advance(12_000);
    expect(client.status).toBe("reconnecting");
  });

  test("is given up 2 s after a freeze that outlasts the wait for its pong", async () => {
    const { client, clock } = await seated();
    clock.advance(5000);
    clock.freeze(60_000);
    clock.advance(1999);
    expect(client.status).toBe("connected");
    clock.advance(1);
    expect(client.status).toBe("reconnecting");
  });

  test("survives a tab whose timers were frozen", async () => {
    const { client, clock, peer } = await seated();
    clock.freeze(60_000);
    clock.advance(0);
    expect([await peer.next(), client.status]).toMatchObject([{ ping: {} }, "connected"]);
  });
});

describe("redirects", () => {
  function redirect(peer, { url }) {
    peer.send({ redirect: { url, ticket: "ticket" } });
    peer.socket.close(CloseCode.REDIRECTED);
  }

  test("a join follows one, and later drops return to the new node", async () => {
    const other = await scriptedServer();
    const { client, clock, peer, unread } = await connected({ token: "token" });
    const joining = client.join({ level: LevelType.BASE });
    redirect(peer, other);
    const there = await other.accept();
    expect(there.hello).toMatchObject({ name: "Ada", token: "token", ticket: "ticket", resumeKey: "" });
    there.send(welcome({ resumed: true, resumeKey: "key-2" }), seat({ channel: 8, requestId: 1 }));
    expect(await joining).toMatchObject({ ok: true, seat: { channel: 8 } });
    expect([await unread(there), await peer.closed]).toMatchObject([
      [{ join: { requestId: 1 } }],
      CloseCode.REDIRECTED,
    ]);

    there.socket.terminate();
    clock.advance((await next(client, "reconnecting")).delayMs);
    expect((await other.accept()).hello).toMatchObject({ ticket: "", resumeKey: "key-2" });
  });

  test("one that comes before a welcome takes the unspent resume key along", async () => {
    const other = await scriptedServer();
    const { peer, cut } = await seated();
    redirect(await cut(peer), other);
    expect((await other.accept()).hello).toMatchObject({ ticket: "ticket", resumeKey: "key-1" });
  });

  test("a bad ticket falls back to an ordinary reconnect, and the join is sent again", async () => {
    const other = await scriptedServer();
    const { client, clock, server, peer } = await connected();
    client.join({ level: LevelType.TEST });
    redirect(peer, other);
    (await other.accept()).socket.close(CloseCode.BAD_TICKET);
    clock.advance((await next(client, "reconnecting")).delayMs);
    const back = await server.accept();
    back.send(welcome());
    expect([back.hello.ticket, await back.next()]).toMatchObject(["", { join: { levelType: LevelType.TEST } }]);
  });

  test("a fifth in a row ends the client", async () => {
    const { client, server, peer } = await connected();
    redirect(peer, server);
    for (let hop = 0; hop < 4; hop++) {
      const again = await server.accept();
      again.send(welcome({ resumed: true }));
      redirect(again, server);
    }
    expect((await next(client, "closed")).reason).toBe("bad_redirect");
  });

  test("any number are followed if each ends in a seat", async () => {
    const { client, server, peer, deliver } = await seated();
    let current = peer;
    for (let hop = 0; hop < 6; hop++) {
      redirect(current, server);
      current = await server.accept();
      await deliver(current, welcome({ resumed: true }), seat());
    }
    expect(client.status).toBe("connected");
  });

  test("one to something other than a WebSocket ends the client", async () => {
    const { client, server, peer } = await connected();
    redirect(peer, { url: server.url.replace("ws:", "http:") });
    expect((await next(client, "closed")).reason).toBe("bad_redirect");
  });

  test("one from wss to ws is not followed, since the token would travel in the clear", async () => {
    const server = await scriptedServer();
    const WebSocket = class extends NodeWebSocket {
      constructor() {
        super(server.url);
      }
    };
    const connecting = createZoneClient({ url: server.url.replace("ws:", "wss:"), WebSocket }).connect();
    redirect(await server.accept(), server);
    expect((await connecting).closed.reason).toBe("bad_redirect");
  });
});
