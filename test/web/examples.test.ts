import { createFileRegistry, fromJson } from "@bufbuild/protobuf";
import { nestedTypes } from "@bufbuild/protobuf/reflect";
import { expect, test } from "vitest";
import { examplesOf } from "../../web/play/dev/examples.js";
import { compile } from "../codegen/generate.js";
import { folderWith } from "../support/cli.js";

const TRADE = `syntax = "proto3";
import "google/protobuf/timestamp.proto";
enum Slot { HEAD = 0; }
message Item { uint64 id = 1; optional Slot slot = 2; Item gem = 3; }
message Goods { uint32 gold = 1; repeated Item items = 2; repeated string tags = 3; }
message Offer { Goods give = 1; google.protobuf.Timestamp until = 2; }
message Trade { oneof step { Offer offer = 1; bool accept = 2; } }
message Request { oneof kind { string buy = 1; Trade trade = 2; } }`;

test("an example has every nested field, and there is one for each nested case", async () => {
  const registry = createFileRegistry(await compile(folderWith({ "trade.proto": TRADE })));
  const give = { gold: 0, items: [{ id: "0", slot: "HEAD", gem: null }], tags: [] };
  expect(examplesOf(registry.getMessage("Request"))).toEqual([
    ["buy", { buy: "" }],
    ["trade.offer", { trade: { offer: { give, until: "1970-01-01T00:00:00Z" } } }],
    ["trade.accept", { trade: { accept: false } }],
  ]);
});

test("every example can be sent as it is, whatever its fields' types", async () => {
  const { files } = createFileRegistry(await compile("test/codegen/kitchen"));
  const messages = [...files].flatMap((file) => [...nestedTypes(file)]).filter(({ kind }) => kind === "message");
  expect(messages.length).toBeGreaterThan(10);
  for (const schema of messages) {
    for (const [, json] of examplesOf(schema)) expect(() => fromJson(schema, json), schema.typeName).not.toThrow();
  }
});
