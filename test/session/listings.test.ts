import { expect, test, vi } from "vitest";
import { CloseCode } from "../../src/index.js";
import { deferred } from "../../src/jobs/deferred.js";
import { fixture } from "../map/placement/fixture.js";

/** Ada has asked for a list that is slow to come, as it is while a cluster's level has no holder. */
async function waitingForList() {
  const { zone, allocator } = fixture();
  const listing = deferred();
  vi.spyOn(allocator, "list").mockReturnValueOnce(listing.promise);
  const ada = await zone.join("Ada");
  const ask = (levelType, times = 1) => {
    for (let count = 0; count < times; count++) ada.sendPacket({ case: "listChannels", value: { levelType } });
  };
  ask(1);
  return { zone, ada, ask, answer: () => [listing.resolve([]), zone.tick()][1] };
}

test("1,000 answers may wait behind a slow list, and come in order", async () => {
  const { ada, ask, answer } = await waitingForList();
  const before = ada.frames.length;
  ask(99, 999);
  await answer();
  expect(ada.frames.slice(before).map(([packet]) => packet.case)).toEqual([
    "channelList",
    ...Array(999).fill("refused"),
  ]);
});

test("one more closes the client", async () => {
  const { ada, ask } = await waitingForList();
  ask(99, 1000);
  expect(ada.ending).toBe(CloseCode.TOO_FAST);
});

test("a list asked for before a drop does not answer a request made after the resume", async () => {
  const { zone, ada, ask, answer } = await waitingForList();
  ada.resume();
  await zone.tick();
  ask(2);
  await answer();
  expect(ada.received("channelList")).toMatchObject([{ levelType: 2 }]);
});
