import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, test } from "vitest";
import { absoluteRows } from "./scenarios/absolute-rows.js";
import { awaiting } from "./scenarios/awaiting.js";
import { bodies } from "./scenarios/bodies.js";
import { characters } from "./scenarios/characters.js";
import { crowds } from "./scenarios/crowds.js";
import { drives } from "./scenarios/drives.js";
import { faults } from "./scenarios/faults.js";
import { playing } from "./scenarios/playing.js";
import { redirects } from "./scenarios/redirects.js";
import { replies } from "./scenarios/replies.js";
import { requestRules } from "./scenarios/request-rules.js";
import { requests } from "./scenarios/requests.js";
import { schemas } from "./scenarios/schemas.js";
import { seating } from "./scenarios/seating.js";
import { slowObjects } from "./scenarios/slow-objects.js";
import { stalls } from "./scenarios/stalls.js";
import { virusWar } from "./scenarios/virus-war.js";
import { build, castOf } from "./support/driver.js";

const clients = (process.env.ZONELINE_CLIENTS ?? "typescript,csharp,cpp").split(",");
const outDir = mkdtempSync(join(tmpdir(), "zoneline-drivers-"));
const casts = Object.fromEntries(clients.map((client) => [client, castOf(join(outDir, client, "driver"))]));

beforeAll(() => Promise.all(clients.map((client) => build(client, join(outDir, client)))));
afterAll(() => rmSync(outDir, { recursive: true }));

describe.each(clients)("the %s client", (client) => {
  for (const scenarios of [
    seating,
    requests,
    requestRules,
    replies,
    characters,
    playing,
    schemas,
    bodies,
    drives,
    slowObjects,
    crowds,
    absoluteRows,
    faults,
    stalls,
    redirects,
  ])
    scenarios(casts[client]);
  if (client === "csharp") awaiting(casts[client]);
});

const pairs = clients.map((client, index) => [client, clients[(index + 1) % clients.length]]);

test.each(pairs)("the %s client plays a whole Virus War match against the %s client", (first, second) =>
  virusWar(casts[first], casts[second]),
);
