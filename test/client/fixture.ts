import { once } from "node:events";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { ClientPacketSchema, createZoneClient, LevelType, ServerFrameSchema } from "../../src/client/node.js";

export function virtualClock() {
  let nowMs = 1000;
  const timers = new Set<{ atMs: number; callback: () => void }>();
  return {
    timers,
    now: () => nowMs,
    after(delayMs, callback) {
      const timer = { atMs: nowMs + delayMs, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    advance(byMs) {
      const untilMs = nowMs + byMs;
      for (;;) {
        const [due] = [...timers].filter(({ atMs }) => atMs <= untilMs).sort((a, b) => a.atMs - b.atMs);
        if (!due) break;
        timers.delete(due);
        nowMs = Math.max(nowMs, due.atMs);
        due.callback();
      }
      nowMs = untilMs;
    },
    /** Passes time with no timer running, as in a frozen tab. */
    freeze(forMs) {
      nowMs += forMs;
    },
  };
}

function mailbox() {
  const values = [];
  const takers = [];
  return {
    put: (value) => (takers.length > 0 ? takers.shift()(value) : values.push(value)),
    take: () => new Promise((resolve) => (values.length > 0 ? resolve(values.shift()) : takers.push(resolve))),
  };
}

/** A real WebSocket server that says only what a test tells it to. Packets are written `{ kind: fields }`. */
export async function scriptedServer() {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  const peers = mailbox();
  server.on("connection", (socket) => {
    const inbox = mailbox();
    socket.on("message", (data) => {
      const { kind } = fromBinary(ClientPacketSchema, data);
      inbox.put({ [kind.case]: kind.value });
    });
    const send = (...packets) => {
      const kinds = packets.flatMap(Object.entries).map(([name, value]) => ({ kind: { case: name, value } }));
      socket.send(toBinary(ServerFrameSchema, create(ServerFrameSchema, { packets: kinds })));
    };
    const closed = once(socket, "close").then(([code]) => code);
    inbox.take().then(({ hello }) => peers.put({ hello, socket, send, closed, next: inbox.take }));
  });
  await once(server, "listening");
  const stop = () => {
    for (const socket of server.clients) socket.terminate();
    return new Promise<void>((resolve) => server.close(() => resolve()));
  };
  onTestFinished(stop);
  return { url: `ws://127.0.0.1:${server.address().port}`, accept: peers.take, stop };
}

export function next(client, name, matches = (_value) => true) {
  return new Promise((resolve) => {
    const cancel = client.on(name, (value) => {
      if (!matches(value)) return;
      cancel();
      resolve(value);
    });
  });
}

export const welcome = (fields = {}) => ({ welcome: { objectId: 1n, resumeKey: "key-1", ...fields } });

/** `joined`, and a baseline with the player at x 100 and object 2 at the origin. */
export const seat = (fields = {}) => ({
  joined: { levelType: LevelType.BASE, visit: 1, tickMs: 50, topSpeedCmPerSecond: 800, ...fields },
  tick: {
    serverTimeMs: 50_000n,
    spawns: [
      { objectId: 1n, slot: 0, posInfo: { x: 100 } },
      { objectId: 2n, slot: 1 },
    ],
  },
});

/** A welcomed client on a virtual clock, and the server's end of its socket. */
export async function connected(options = {}, welcomeFields = {}) {
  const server = await scriptedServer();
  const clock = virtualClock();
  const { spareUrls = [], ...rest } = options;
  const client = createZoneClient({ url: [server.url, ...spareUrls], name: "Ada", clock, random: () => 0.5, ...rest });
  const connecting = client.connect();
  const peer = await server.accept();
  peer.send(welcome(welcomeFields));
  await connecting;

  /** Sends packets, and waits until the client has handled them. */
  const deliver = (from, ...packets) => {
    from.send(...packets, { notice: { text: "delivered" } });
    return next(client, "notice");
  };
  /** Cuts a socket without a close frame, and returns the one that the client opens next. */
  const cut = async (from) => {
    from.socket.terminate();
    clock.advance((await next(client, "reconnecting")).delayMs);
    return server.accept();
  };
  /** Everything that the client has sent and the test has not read. */
  const unread = async (from) => {
    client.chat("marker");
    const packets = [];
    for (let packet = await from.next(); !packet.chat; packet = await from.next()) packets.push(packet);
    return packets;
  };
  return { server, clock, client, peer, deliver, cut, unread };
}

export async function seated(options = {}, join = { level: LevelType.BASE }) {
  const fixture = await connected(options);
  const joining = fixture.client.join(join);
  fixture.peer.send(seat({ requestId: (await fixture.peer.next()).join.requestId }));
  await joining;
  return fixture;
}
