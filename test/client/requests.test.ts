import { toBinary } from "@bufbuild/protobuf";
import { Int32ValueSchema } from "@bufbuild/protobuf/wkt";
import { expect, test } from "vitest";
import { LevelType } from "../../src/client/node.js";
import { seated } from "./fixture.js";

const schemas = { input: Int32ValueSchema, output: Int32ValueSchema, privateState: Int32ValueSchema };

test("a request that cannot be encoded, is too large or is for another level ends in a reason, unsent", async () => {
  const { client, peer, unread } = await seated({ maxMessageBytes: 70 });
  const ask = (level, value) => client.game({ ...schemas, levels: [level] }).request({ value });
  expect(await ask(LevelType.BASE, 0.5)).toEqual({ ok: false, why: "invalid" });
  expect(await ask(LevelType.BASE, -1)).toEqual({ ok: false, why: "too_large" });
  expect(await ask(LevelType.TEST, 1)).toEqual({ ok: false, why: "not_seated" });
  expect(await unread(peer)).toEqual([]);
});

test("a channel holds its own private state, as one object until it changes, and none after a close", async () => {
  const { client, peer, deliver } = await seated();
  const [bank, level] = [client.game({ ...schemas, handler: "bank" }), client.game(schemas)];
  const payload = toBinary(Int32ValueSchema, { $typeName: Int32ValueSchema.typeName, value: 7 });
  await deliver(peer, { privateState: { handler: "bank", payload } }, { privateState: { payload } });
  const held = bank.privateState;
  // The level's game keeps no such message.
  expect([held.value, level.privateState]).toEqual([7, undefined]);
  expect(bank.privateState).toBe(held);
  await client.close();
  expect(bank.privateState).toBeUndefined();
});
