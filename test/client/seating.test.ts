import { describe, expect, test } from "vitest";
import { LevelType, RefusalReason, RequestKind } from "../../src/client/index.js";
import { connected, next, seat, seated, welcome } from "./fixture.js";

const { BASE, TEST } = LevelType;
const resumed = welcome({ resumed: true, resumeKey: "key-2" });
// The join that seats the player has ID 1, so these answer the request that follows it.
const refusal = (reason, retryAfterMs = 0) => ({
  refused: { request: RequestKind.JOIN, reason, retryAfterMs, requestId: 2 },
});
const queued = (position, requestId = 2) => ({ queued: { levelType: TEST, position, requestId } });
const answer = (fields) => seat({ requestId: 2, ...fields });

describe("requests", () => {
  test("an unasked move does not answer a join", async () => {
    const { client, peer } = await seated();
    const joining = client.join({ level: TEST });
    peer.send(seat({ levelType: TEST, channel: 3 }), refusal(RefusalReason.LEVEL_FULL));
    expect(await joining).toMatchObject({ ok: false, refused: { reason: RefusalReason.LEVEL_FULL } });
    expect(client.seat.channel).toBe(3);
  });

  test("the seat that the server chose at login does not answer a join", async () => {
    const { client, peer, deliver, unread } = await connected({}, { placing: true });
    const joining = client.join({ level: BASE, channel: 2 });
    expect(await unread(peer)).toMatchObject([{ join: { channel: 2, requestId: 1 } }]);
    await deliver(peer, seat());
    peer.send(seat({ channel: 2, requestId: 1 }));
    expect(await joining).toMatchObject({ ok: true, seat: { channel: 2 } });
  });

  test("a refusal of another join is an event, and leaves the one in flight waiting", async () => {
    const { client, peer } = await seated();
    const joining = client.join({ level: TEST });
    peer.send({ refused: { request: RequestKind.JOIN, reason: RefusalReason.ROOM_FAILED } }, answer());
    expect([(await next(client, "refused")).reason, (await joining).ok]).toEqual([RefusalReason.ROOM_FAILED, true]);
  });

  test("IDs count on through a close and a new connect", async () => {
    const { client, server } = await seated();
    await client.close();
    client.connect();
    client.leave();
    const peer = await server.accept();
    peer.send(welcome());
    expect(await peer.next()).toMatchObject({ leave: { requestId: 2 } });
  });

  test("a channel that cannot be sent throws at once", async () => {
    const { client } = await connected();
    expect(() => client.join({ level: BASE, channel: -1 })).toThrow(/channel/);
  });
});

describe("queues", () => {
  test("a queued player plays on, and the join resolves when they are admitted", async () => {
    const { client, peer, deliver } = await seated();
    const joining = client.join({ level: TEST, party: { key: "friends", size: 2 } });
    expect(await peer.next()).toMatchObject({ join: { party: { key: "friends", size: 2 } } });
    await deliver(peer, queued(2), queued(1));
    expect([client.queue.position, client.seat.levelType, client.move({ x: 1 })]).toEqual([1, BASE, true]);
    peer.send(answer({ levelType: TEST }));
    expect(await joining).toMatchObject({ ok: true, seat: { levelType: TEST } });
    expect(client.queue).toBeUndefined();
  });

  test("a leave gives up the place and the room", async () => {
    const { client, peer, deliver } = await seated();
    const joining = client.join({ level: TEST });
    await deliver(peer, queued(2));
    const leaving = client.leave();
    peer.send(queued(1), { left: { requestId: 3 } });
    expect([await joining, await leaving]).toEqual([{ ok: false, why: "superseded" }, { ok: true }]);
    expect([client.queue, client.seat, client.objects.size]).toEqual([undefined, undefined, 0]);
  });

  test("a resume keeps the place, and the join is repeated under its ID", async () => {
    const { client, peer, deliver, cut, unread } = await seated();
    const joining = client.join({ level: TEST });
    await deliver(peer, queued(2));
    const back = await cut(peer);
    await deliver(back, welcome({ resumed: true, queuing: true }), seat(), queued(1));
    expect([client.queue.position, await unread(back)]).toMatchObject([1, [{ join: { requestId: 2 } }]]);
    back.send(answer({ levelType: TEST }));
    expect((await joining).ok).toBe(true);
  });

  test.each([
    ["no seat", { left: {} }],
    ["a seat elsewhere", seat()],
  ])("the join is sent again if a resume finds the wait over, and %s", async (_, standing) => {
    const { client, peer, deliver, cut, unread } = await seated();
    client.join({ level: TEST });
    await deliver(peer, queued(2));
    const back = await cut(peer);
    await deliver(back, resumed, standing);
    expect([client.queue, await unread(back)]).toMatchObject([undefined, [{ join: { levelType: TEST } }]]);
  });

  test("after a restart the player goes back to their level, and then queues again", async () => {
    const { client, peer, deliver, cut } = await seated();
    client.join({ level: TEST });
    await deliver(peer, queued(2));
    const back = await cut(peer);
    back.send(welcome());
    expect(await back.next()).toMatchObject({ join: { levelType: BASE } });
    back.send(seat({ requestId: 3 }));
    expect(await back.next()).toMatchObject({ join: { levelType: TEST } });
  });
});

describe("after a drop", () => {
  test.each([{ resumed: true }, { placing: true }])("%o leaves the seating to the server", async (fields) => {
    const { client, peer, deliver, cut, unread } = await seated();
    const back = await cut(peer);
    await deliver(back, welcome(fields), seat());
    expect(await unread(back)).toEqual([]);
    expect([client.objects.size, client.position.x]).toEqual([2, 100]);
  });

  test("a forgotten player joins their level again, with their party and instance", async () => {
    const join = { level: BASE, party: { key: "friends", size: 3 }, instanceKey: "cave" };
    const { client, peer, cut } = await seated({}, join);
    const back = await cut(peer);
    back.send(welcome({ objectId: 9n }));
    expect(await back.next()).toMatchObject({ join: { levelType: BASE, party: join.party, instanceKey: "cave" } });
    expect([client.id, client.seat, client.objects.size]).toEqual([9n, undefined, 0]);
  });

  test("that join is tried again when its refusal says to wait", async () => {
    const { clock, peer, deliver, cut, unread } = await seated();
    const back = await cut(peer);
    await deliver(back, welcome(), refusal(RefusalReason.UNAVAILABLE, 3000));
    expect(await unread(back)).toHaveLength(1);
    clock.advance(3000);
    expect(await unread(back)).toMatchObject([{ join: { levelType: BASE } }]);
  });

  test("that join outlives a second drop while it waits", async () => {
    const { clock, peer, deliver, cut, unread } = await seated();
    const back = await cut(peer);
    await deliver(back, welcome(), refusal(RefusalReason.UNAVAILABLE, 3000));
    const again = await cut(back);
    await deliver(again, welcome());
    clock.advance(3000);
    expect(await unread(again)).toMatchObject([{ join: { levelType: BASE } }]);
  });

  test("a player who had left is not put back", async () => {
    const { peer, deliver, cut, unread } = await seated();
    await deliver(peer, { left: {} });
    const back = await cut(peer);
    await deliver(back, welcome());
    expect(await unread(back)).toEqual([]);
  });

  test("a join that the server never got is sent again, and the restored seat does not answer it", async () => {
    const { client, peer, cut } = await seated();
    const joining = client.join({ level: BASE, channel: 5 });
    const back = await cut(peer);
    back.send(resumed, seat());
    expect(await back.next()).toMatchObject({ join: { channel: 5 } });
    back.send(answer({ channel: 5 }));
    expect(await joining).toMatchObject({ ok: true, seat: { channel: 5 } });
  });

  test("a join whose answer was lost is answered by the restored seat", async () => {
    const { client, peer, cut, unread } = await seated();
    const joining = client.join({ level: TEST });
    const back = await cut(peer);
    back.send(resumed, answer({ levelType: TEST }));
    expect((await joining).ok).toBe(true);
    expect(await unread(back)).toMatchObject([{ join: { requestId: 2 } }]);
  });

  test("a first join is sent again at once after a resume", async () => {
    const { client, peer, deliver, cut } = await connected();
    client.join({ level: BASE });
    const back = await cut(peer);
    await deliver(back, resumed);
    expect(await back.next()).toMatchObject({ join: { levelType: BASE } });
  });

  test.each([
    ["kept", [resumed, seat()]],
    ["forgot", [welcome()]],
  ])("an unanswered leave still happens when the server %s the player", async (_, packets) => {
    const { client, peer, cut } = await seated();
    const leaving = client.leave();
    const back = await cut(peer);
    back.send(...packets);
    expect(await back.next()).toMatchObject({ leave: {} });
    back.send({ left: { requestId: 2 } });
    expect([await leaving, client.seat]).toEqual([{ ok: true }, undefined]);
  });

  test("every request settles when the client is closed for good", async () => {
    const { client, peer } = await seated();
    const requests = [client.join({ level: TEST }), client.leave(), client.ping(), client.listChannels()];
    peer.socket.close(4101);
    expect(await Promise.all(requests)).toEqual(Array(4).fill({ ok: false, why: "disconnected" }));
    expect(await client.join()).toEqual({ ok: false, why: "disconnected" });
  });
});
