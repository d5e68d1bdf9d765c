import { createFileRegistry, type DescMessage, fromBinary, toJsonString } from "@bufbuild/protobuf";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import type { RulesInfo, SchemaInfo, SchemasInfo } from "../../../src/ops/development.js";
import { fetchJson } from "../fetch-json.js";

export type Rules = Readonly<Record<keyof RulesInfo, DescMessage | undefined>>;

export interface Schemas {
  readonly levels: ReadonlyMap<number | undefined, Rules>;
  readonly shared: ReadonlyMap<string, Rules>;
}

function schemaOf(info: SchemaInfo | undefined): DescMessage | undefined {
  const registry = info && createFileRegistry(fromBinary(FileDescriptorSetSchema, base64Decode(info.files)));
  return info && registry?.getMessage(info.typeName);
}

function rulesOf({ input, output, state, privateState }: RulesInfo): Rules {
  return {
    input: schemaOf(input),
    output: schemaOf(output),
    state: schemaOf(state),
    privateState: schemaOf(privateState),
  };
}

export async function fetchSchemas(): Promise<Schemas> {
  const { levels = [], shared = [] } = (await fetchJson<SchemasInfo>("dev/schemas.json", "The game’s schemas")) ?? {};
  return {
    levels: new Map(levels.map((level) => [level.type, rulesOf(level)])),
    shared: new Map(shared.map((handler) => [handler.name, rulesOf(handler)])),
  };
}

export function bytesAsJson(schema: DescMessage | undefined, bytes: Uint8Array): string {
  try {
    if (schema) return toJsonString(schema, fromBinary(schema, bytes), { alwaysEmitImplicit: true });
  } catch {
    // Some messages have no JSON form, such as an `Any` of an unknown type.
  }
  return `${bytes.length} bytes`;
}
