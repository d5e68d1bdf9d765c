import { expect, test } from "vitest";
import { deferred } from "../../src/jobs/deferred.js";
import { UNCONTESTED } from "../../src/persistence/claim.js";
import { Documents } from "../../src/persistence/documents.js";

const ADA = { kind: "account", key: "ada" };
const loadNothing = async () => undefined;
const arrival = { evicts: false, stillWants: () => true, evicted() {} };

/** A login that is waiting for another node to let go of the account. */
function waitingLogin() {
  const claimed = deferred();
  const documents = new Documents(undefined, () => claimed.promise, {});
  const client = { isOpen: true };
  const lease = documents.lease(ADA, { evicts: true, stillWants: () => client.isOpen, evicted() {} }, loadNothing);
  return { documents, client, lease, grantClaim: () => claimed.resolve(UNCONTESTED) };
}

test("a player from another node gives way to a login that is under way", async () => {
  const { documents } = waitingLogin();
  expect(await documents.lease(ADA, arrival, loadNothing)).toBe("overtaken");
});

test("a player from another node gets the account after a login whose client has gone", async () => {
  const { documents, client, lease, grantClaim } = waitingLogin();
  client.isOpen = false;
  const arrived = documents.lease(ADA, arrival, loadNothing);
  grantClaim();
  await (await lease).release();
  expect(await arrived).toMatchObject({ isInherited: false });
});

test("a player whose connection has dropped keeps the account", async () => {
  const { documents, client, lease, grantClaim } = waitingLogin();
  grantClaim();
  (await lease).onEvicted(() => {});
  client.isOpen = false;
  expect(await documents.lease(ADA, arrival, loadNothing)).toBe("overtaken");
});
