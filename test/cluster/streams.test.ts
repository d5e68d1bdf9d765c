import { expect, test } from "vitest";
import { Streams } from "../../src/cluster/streams.js";

function node(name) {
  const [sent, heard] = [[], []];
  const directory = { send: (_to, text) => sent.push(JSON.parse(text)) };
  return { sent, heard, streams: new Streams(directory, name, 1, (_from, body) => heard.push(body)) };
}

test("what was sent to a node's old name is not heard, and acknowledges nothing, under its new one", () => {
  const [peer, before, after] = [node("peer"), node("before"), node("after")];
  before.streams.send("peer", "old");
  peer.streams.receive(before.sent[0]);
  peer.streams.send("before", "late");

  after.streams.send("peer", "lost once");
  after.sent.length = 0;
  after.streams.receive(peer.sent[0]);
  for (let heartbeat = 0; heartbeat < 3; heartbeat++) after.streams.resendAndAck();
  for (const envelope of after.sent) peer.streams.receive(envelope);
  expect([after.heard, peer.heard]).toEqual([[], ["old", "lost once"]]);
});
