import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { freePort } from "../../load/cluster/free-port.js";
import { CloseCode } from "../../src/index.js";
import { deferred } from "../../src/jobs/deferred.js";
import { limitsSchema } from "../../src/runtime/limits.js";
import { systemClock } from "../../src/server/clock.js";
import { Listener } from "../../src/transport/listener.js";
import { SocketClock } from "../../src/transport/socket-clock.js";
import { GAME_TAG, MOVE_TAG } from "../../src/transport/thread-protocol.js";
import { loadUws, uwsBuild } from "../../src/transport/uws.js";
import { virtualTimer } from "../support/timer.js";

/** Here a move is any text that begins with ">". */
function decodeMove(bytes) {
  const text = Buffer.from(bytes).toString();
  return text.startsWith(">") ? { move: text.slice(1) } : undefined;
}

/** A Listener whose sessions only take notes, and echo. It shows that the transport needs no game. */
async function listen({ port: wanted = 0, limits = {}, trustedProxies = [] } = {}) {
  const { clock, timer, errors } = virtualTimer();
  const accepted = [];
  const createSession = (connection) => {
    const events = [];
    const ended = deferred();
    accepted.push({ connection, events, ended: ended.promise });
    return {
      connected: () => events.push("connected"),
      received(bytes) {
        const text = Buffer.from(bytes).toString();
        if (text === "throw") throw new Error("boom");
        events.push(text);
        connection.send(bytes);
      },
      moved(decoded) {
        if (decoded.move === "throw") throw new Error("boom");
        events.push(decoded);
      },
      disconnected: (ending) => ended.resolve(events.push({ ending })),
    };
  };
  const onError = (error) => errors.push(error);
  const options = {
    timer,
    limits: limitsSchema.parse(limits),
    trustedProxies,
    createSession,
    onError,
    onFailure: onError,
  };
  const socketClock = new SocketClock(systemClock);
  const listener = new Listener({ ...options, clock: socketClock, decodeMove });
  const port = await listener.listen("127.0.0.1", wanted);
  onTestFinished(() => listener.close());

  let lastAlarm = Promise.resolve();
  // The clock has one alarm, so callers take turns.
  const synced = () => (lastAlarm = lastAlarm.then(() => new Promise((resolve) => socketClock.wakeAt(0, resolve))));

  async function connect(path = "", options = {}) {
    const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, options);
    const heard = [];
    socket.on("message", (bytes) => heard.push(bytes.toString()));
    const closed = new Promise((resolve) => socket.on("close", resolve));
    onTestFinished(() => socket.terminate());
    const index = accepted.length;
    await once(socket, "open");
    await synced();
    const echo = async (text) => {
      socket.send(Buffer.from(text));
      while (!heard.includes(text)) await once(socket, "message");
    };
    const sendAll = (...texts) => {
      for (const text of texts) socket.send(Buffer.from(text));
    };
    return { ...accepted[index], socket, heard, closed, echo, sendAll };
  }
  return { listener, port, clock, timer, errors, connect, synced, socketClock };
}

test.each([
  ["closes", (socket) => socket.close(1000), "closed"],
  ["closes with no code", (socket) => socket.close(), "closed"],
  ["vanishes", (socket) => socket.terminate(), "lost"],
  ["gives up its link", (socket) => socket.close(CloseCode.DEAD_LINK), "lost"],
])("a session hears connected, received and disconnected, in order, when its client %s", async (_, end, ending) => {
  const { listener, timer, connect } = await listen();
  const { socket, connection, events, ended, echo } = await connect("/any/path?at=all");
  await echo("one");
  await echo("two");
  end(socket);
  await ended;
  connection.close(CloseCode.KICKED);
  expect(events).toEqual(["connected", "one", "two", { ending }]);
  expect([listener.connections, timer.size]).toEqual([0, 0]);
});

test("closing twice, and anything else after a close, is harmless", async () => {
  const { listener, connect } = await listen();
  const { connection, events, heard, closed } = await connect();
  connection.send(Buffer.from("goodbye"));
  connection.close(CloseCode.KICKED);
  connection.close(CloseCode.SHUTDOWN);
  connection.send(Buffer.from("too late"));
  connection.subscribe("topic");
  connection.unsubscribe("topic");
  listener.publish("topic", Buffer.from("too late"));
  expect(await closed).toBe(CloseCode.KICKED);
  expect(heard).toEqual(["goodbye"]);
  expect(events).toEqual(["connected", { ending: CloseCode.KICKED }]);
});

test.each([
  ["throw", "after"],
  [">throw", ">after"],
])("a session that meets %j loses its own connection, hears nothing more, and disturbs no other", async (...texts) => {
  const { errors, connect } = await listen();
  const [bystander, victim] = [await connect(), await connect()];
  victim.sendAll(...texts);
  bystander.sendAll(">on");
  expect(await victim.closed).toBe(CloseCode.SERVER_ERROR);
  expect(victim.events).toEqual(["connected", { ending: CloseCode.SERVER_ERROR }]);
  expect(errors).toHaveLength(1);
  await bystander.echo("still here");
  expect(bystander.events).toEqual(["connected", { move: "on" }, "still here"]);
});

test("moves keep their order with other messages, and the last ones come before the client's close", async () => {
  const { connect } = await listen();
  const { socket, events, ended, sendAll } = await connect();
  sendAll(">a", ">b", "chat", ">c");
  socket.close();
  await ended;
  expect(events).toEqual(["connected", { move: "a" }, { move: "b" }, "chat", { move: "c" }, { ending: "closed" }]);
});

test("a move arrives with no timer and no other message to push it along", async () => {
  const { connect } = await listen();
  const { events, sendAll } = await connect();
  sendAll(">a");
  await expect.poll(() => events).toEqual(["connected", { move: "a" }]);
});

/** Messages that a busy socket thread holds for the alarm. */
const HELD = [MOVE_TAG, GAME_TAG].map((tag) => String.fromCharCode(tag));

test("a job sees all input that had arrived when it fell due, in order, even while the socket thread pauses", async () => {
  const { connect, synced } = await listen({ limits: { readPauseMs: 100 } });
  const { socket, events, sendAll } = await connect();
  for (let count = 0; count < 200; count++) await connect();
  const [move, game] = HELD;
  for (const texts of Array(5)
    .fill([[move], [game], [game, move, "chat", game]])
    .flat()) {
    events.length = 0;
    // One write, so that TCP keeps no part of it back.
    socket._socket.cork();
    sendAll(...texts);
    socket._socket.uncork();
    await synced();
    expect(events).toEqual(texts);
  }
});

test("on a busy server, moves and games' messages arrive whether an alarm is near, far, cancelled or not set", async () => {
  const { connect, socketClock } = await listen();
  const { events, sendAll } = await connect();
  for (let count = 0; count < 200; count++) await connect();
  const alarmIn = (delayMs) => socketClock.wakeAt(socketClock.now() + delayMs, () => {});
  for (const setAlarm of [() => {}, () => alarmIn(50), () => alarmIn(3_600_000), () => alarmIn(50).cancel()]) {
    for (const text of [...HELD, ...HELD]) {
      events.length = 0;
      setAlarm();
      sendAll(text);
      await expect.poll(() => events).toEqual([text]);
    }
  }
});

test("a busy socket thread hands a large batch of moves over before the alarm is due, in order", async () => {
  const { connect, socketClock } = await listen({ limits: { readPauseMs: 100 } });
  const { socket, events, sendAll } = await connect();
  for (let count = 0; count < 200; count++) await connect();
  const texts = [..."abcdefgh"].map((letter) => HELD[0] + letter.repeat(3000));
  const comesEarly = async () => {
    events.length = 0;
    const dueMs = socketClock.now() + 50;
    let hasRung = false;
    socketClock.wakeAt(dueMs, () => (hasRung = true));
    await nextTurn();
    socket._socket.cork();
    sendAll(...texts);
    socket._socket.uncork();
    while (events.length < texts.length) await nextTurn();
    const earlyMs = dueMs - socketClock.now();
    while (!hasRung) await nextTurn();
    expect(events).toEqual(texts);
    return earlyMs > 0 && earlyMs < 10;
  };
  // A busy machine can make any one try late.
  let tries = 0;
  while (!(await comesEarly())) expect(++tries).toBeLessThan(60);
}, 20_000);

test("frames larger than the memory that the threads share arrive whole and in order", async () => {
  const { connect } = await listen({ limits: { maxMessageBytes: 2 ** 20 } });
  const { heard, sendAll, echo } = await connect();
  const texts = ["a", "b", "c"].flatMap((letter) => [letter.repeat(700_001), letter]);
  sendAll(...texts);
  await echo("end");
  expect(heard.join() === [...texts, "end"].join()).toBe(true);
});

test("a publish that fills a batch is sent though nothing follows it, and reads go on", async () => {
  const { listener, connect } = await listen();
  const { connection, socket, heard, echo } = await connect();
  connection.subscribe("cell");
  listener.publish("cell", Buffer.alloc(300_000, "a"));
  await once(socket, "message");
  await echo("end");
  expect(heard.map(({ length }) => length)).toEqual([300_000, 3]);
});

test("moves count against the packet rate, and a text frame is no move", async () => {
  const { errors, connect } = await listen({ limits: { packets: { perSecond: 1, burst: 5 } } });
  const [within, beyond, texter] = [await connect(), await connect(), await connect()];
  within.sendAll(...Array(4).fill(">"));
  beyond.sendAll(...Array(2000).fill(">"));
  texter.socket.send(">");
  expect(await Promise.all([beyond.closed, texter.closed])).toEqual([CloseCode.TOO_FAST, CloseCode.TEXT_FRAME]);
  await within.echo("fifth");
  expect([within.events.length, beyond.events.length <= 7, texter.events.length, errors]).toEqual([6, true, 2, []]);
});

test("a client that passes its rate with moves and closes in the same read is still too fast", async () => {
  const { errors, connect } = await listen({ limits: { packets: { perSecond: 1, burst: 5 } } });
  const { socket, events, ended, sendAll } = await connect();
  sendAll(...Array(10).fill(">"));
  socket.close();
  await ended;
  expect([events.at(-1), errors]).toEqual([{ ending: CloseCode.TOO_FAST }, []]);
});

test("sends and publishes from one reused chunk reach those subscribed at the call, in call order", async () => {
  const { listener, connect } = await listen();
  const [inside, outside] = [await connect(), await connect()];
  const chunk = Buffer.alloc(1);
  for (const { connection } of [inside, outside]) connection.subscribe("world");
  inside.connection.subscribe("cell");
  listener.publish("cell", chunk.fill("a"));
  inside.connection.unsubscribe("cell");
  listener.publish("cell", chunk.fill("b"));
  listener.publish("world", chunk.fill("c"));
  inside.connection.send(chunk.fill("d"));
  outside.connection.subscribe("cell");
  listener.publish("cell", chunk.fill("e"));
  await Promise.all([inside.echo("end"), outside.echo("end")]);
  expect(listener.subscriptions).toBe(3);
  expect(inside.heard).toEqual(["a", "c", "d", "end"]);
  expect(outside.heard).toEqual(["c", "e", "end"]);
});

test("multicasts keep their order with other frames, and skip a closed client whose slot is in use again", async () => {
  const { listener, connect } = await listen();
  const [first, gone, last] = [await connect(), await connect(), await connect()];
  gone.connection.close(CloseCode.KICKED);
  await gone.closed;
  const newcomer = await connect();
  const chunk = Buffer.alloc(1);
  listener.multicast([last.connection, gone.connection, first.connection], chunk.fill("a"));
  listener.multicast([last.connection], chunk.fill("b"));
  last.connection.send(chunk.fill("c"));
  listener.multicast([first.connection, last.connection], chunk.fill("d"));
  // Nothing follows the last one, so only the end of the batch can send it.
  while (last.heard.length < 4) await once(last.socket, "message");
  await Promise.all([first.echo("end"), newcomer.echo("end")]);
  expect(newcomer.connection.slot).toBe(gone.connection.slot);
  expect([first, last, newcomer].map(({ heard }) => heard.join(" "))).toEqual(["a d end", "a b c d", "end"]);
});

test("a client that answers pings stays, and one that does not is closed as a dead link", async () => {
  const { clock, connect } = await listen({ limits: { deadLinkMs: 3000 } });
  const [alive, dead] = [await connect(), await connect("", { autoPong: false })];
  for (let second = 0; second < 6; second++) {
    await Promise.all([once(alive.socket, "ping"), clock.advance(1000)]);
    // An echo would count as life too, so wait for the pong alone to arrive.
    await expect.poll(() => alive.connection.silentSweeps, { interval: 1, timeout: 30_000 }).toBe(0);
    expect(dead.events).toHaveLength(second < 3 ? 1 : 2);
  }
  expect(await dead.closed).toBe(CloseCode.DEAD_LINK);
  expect(alive.events).toEqual(["connected"]);
});

test("a forwarded address counts only from a trusted proxy", async () => {
  const headers = { "x-forwarded-for": "192.0.2.1, 198.51.100.7" };
  const addressWith = async (trustedProxies) => {
    const { connect } = await listen({ trustedProxies });
    return (await connect("", { headers })).connection.address;
  };
  expect(await addressWith([])).toBe("127.0.0.1");
  expect(await addressWith(["127.0.0.0/8"])).toBe("198.51.100.7");
});

test("closing the listener closes its clients with a code and frees its port, which is never shared", async () => {
  // uWS lets a port be reused at once only if it was asked for by number.
  const { listener, port, connect } = await listen({ port: await freePort() });
  const { closed } = await connect();
  await expect(listen({ port })).rejects.toThrow("in use");
  listener.close();
  listener.close();
  expect(await closed).toBe(CloseCode.SHUTDOWN);
  await listener.closed;
  expect((await listen({ port })).port).toBe(port);
});

test("plain HTTP is told to upgrade", async () => {
  const { port } = await listen();
  expect((await fetch(`http://127.0.0.1:${port}/metrics`)).status).toBe(426);
});

test("a uWS build that cannot load says which, why, and what it needs", () => {
  const load = () => loadUws({ ...uwsBuild, module: "./no-such-binary.node" });
  for (const part of [uwsBuild.name, uwsBuild.needs, "Cannot find module"]) expect(load).toThrow(part);
});

test("a stall just under deadLinkMs does not close a client that was already quiet when it began", async () => {
  const { clock, connect } = await listen();
  const { socket, events, echo } = await connect();
  await clock.advance(900);
  socket.pause();
  await clock.advance(11_900);
  socket.resume();
  await echo("back");
  expect(events).toEqual(["connected", "back"]);
});

test("what a congested link held back while it passed a few packets is not a flood", async () => {
  const { clock, connect } = await listen();
  const { events, echo, sendAll } = await connect();
  for (let count = 0; count < 36; count++) await Promise.all([echo(`${count}`), clock.advance(250)]);
  sendAll(...Array(544).fill(">"));
  await echo("back");
  expect(events).toHaveLength(582);
});

test.each([
  ["its link", "advance"],
  ["the server", "stall"],
])("what a client sent while %s stalled for 11 s is not a flood, though as much again is", async (_, wait) => {
  const { clock, connect } = await listen();
  const { socket, events, echo, sendAll, closed } = await connect();
  await echo("hello");
  socket.pause();
  await clock[wait](11_000);
  socket.resume();
  sendAll(...Array(1100).fill(">"));
  await echo("back");
  expect(events).toHaveLength(1103);
  sendAll(...Array(1100).fill(">"));
  expect(await closed).toBe(CloseCode.TOO_FAST);
});
