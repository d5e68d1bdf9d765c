import { expect, test } from "vitest";
import { RequestKind } from "../../src/gen/zoneline/v1/packets_pb.js";
import { ChatScope, RefusalReason } from "../../src/index.js";
import { fixture, reasonsOf } from "../support/fixture.js";

const linesOf = (player) => player.received("chat").map((chat) => chat.text);

test("the server names the sender, whatever the client claims", async () => {
  const { zone } = fixture();
  const sender = await zone.join("Ada");
  sender.sendPacket({ case: "chat", value: { scope: ChatScope.WORLD, text: "hi", senderId: 99n, senderName: "GM" } });
  await zone.tick();
  expect(sender.received("chat")).toMatchObject([{ text: "hi", senderId: sender.id, senderName: "Ada" }]);
});

test.each(["안녕하세요 👩‍👩‍👧", '<b>"&\n\0\u202e', "😀".repeat(500)])(
  "any Unicode arrives as it was sent (%#)",
  async (text) => {
    const { zone, crowd } = fixture();
    const [sender, reader] = await crowd(2);
    sender.chat(text);
    await zone.tick();
    expect(linesOf(reader)).toEqual([text]);
  },
);

test.each([
  ["too long", "x".repeat(501), ChatScope.CHANNEL, RefusalReason.TOO_LONG],
  ["empty", "", ChatScope.CHANNEL, RefusalReason.INVALID],
  ["to no scope", "hi", ChatScope.UNSPECIFIED, RefusalReason.INVALID],
  ["to an unknown scope", "hi", 9, RefusalReason.INVALID],
])("a line that is %s is refused and reaches nobody", async (_, text, scope, reason) => {
  const { zone } = fixture();
  const sender = await zone.join("sender");
  sender.chat(text, scope);
  await zone.tick();
  expect(sender.received("refused")).toMatchObject([{ reason, request: RequestKind.CHAT }]);
  expect([linesOf(sender), sender.ending]).toEqual([[], undefined]);
});

test("chat or a game message without a seat is refused, and the connection stays", async () => {
  const { zone } = fixture();
  const sender = await zone.connect("sender");
  sender.chat("hi", ChatScope.WORLD);
  sender.send({ value: "hi" });
  await zone.tick();
  expect(reasonsOf(sender)).toEqual([RefusalReason.NOT_SEATED, RefusalReason.NOT_SEATED]);
  expect(sender.ending).toBeUndefined();
});

test("a chatterer is told how long to wait, which a new connection does not shorten, and others still speak", async () => {
  const { zone, crowd } = fixture();
  const [chatterer, other] = await crowd(2);
  for (let line = 0; line < 11; line++) chatterer.chat("spam");
  expect(chatterer.received("refused")).toMatchObject([{ reason: RefusalReason.TOO_FREQUENT, retryAfterMs: 500 }]);
  chatterer.resume();
  await zone.advance(100);
  chatterer.chat("too soon");
  other.chat("hush");
  await zone.advance(400);
  chatterer.chat("sorry");
  await zone.tick();
  expect(linesOf(other)).toEqual([...Array(10).fill("spam"), "hush", "sorry"]);
});

test.each([
  ["levelChat", ChatScope.LEVEL, ChatScope.WORLD],
  ["worldChat", ChatScope.WORLD, ChatScope.LEVEL],
])("%s is one budget for the senders of every channel, and spares other scopes", async (limit, scope, otherScope) => {
  const { zone, crowd } = fixture({ level: { capacity: 1 }, limits: { [limit]: { perSecond: 1, burst: 2 } } });
  const players = await crowd(3);
  for (const player of players) player.chat("shout", scope);
  await zone.tick();
  const refused = players.filter((player) => reasonsOf(player).length > 0);
  expect(refused.map(reasonsOf)).toEqual([[RefusalReason.CHAT_BUSY]]);

  const [late] = refused;
  late.chat("here", ChatScope.CHANNEL);
  late.chat("there", otherScope);
  await zone.advance(late.received("refused")[0].retryAfterMs);
  late.chat("at last", scope);
  await zone.tick();
  expect(linesOf(late)).toEqual(["shout", "shout", "here", "there", "at last"]);
});

test("channel chat reaches players who are out of sight", async () => {
  const { zone, crowd, act } = fixture({ level: { viewRadiusCm: 500 } });
  const [sender, distant] = await crowd(2);
  await act((room) => room.players.get(distant.id).teleport({ x: 5000, y: 5000 }));
  sender.chat("hello?");
  await zone.tick();
  expect([distant.objects.size, linesOf(distant)]).toEqual([1, ["hello?"]]);
});
