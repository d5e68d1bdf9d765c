import { expect, test, vi } from "vitest";
import { CloseCode } from "../../src/index.js";
import { deferred } from "../../src/jobs/deferred.js";
import { fixture } from "../support/fixture.js";
import { authenticate } from "./store.js";

function banFixture() {
  const { zone } = fixture({ authenticate, shared: [{ name: "gm", commands: {} }], expectErrors: true });
  return { zone, bans: zone.core.bans, logIn: () => zone.connect("Ada", "ada") };
}

test("a ban keeps an account out until it ends, a resume included", async () => {
  const { zone, bans, logIn } = banFixture();
  const ada = await logIn();
  ada.drop();
  await bans.put({ account: "ada", reason: "spam", untilMs: zone.clock.now() + 5000 });
  bans.enforce("ada");
  ada.resume();
  await zone.advance(4000);
  expect([ada.ending, (await logIn()).ending]).toEqual([CloseCode.BANNED, CloseCode.BANNED]);
  await zone.advance(1000);
  expect((await logIn()).received("welcome")).toHaveLength(1);
});

test("a login that found no ban, and is still loading when one comes, is refused", async () => {
  const { zone, bans, logIn } = banFixture();
  const { documents: accounts } = zone.database;
  const [{ load }, loaded] = [accounts, deferred()];
  accounts.load = (account) => loaded.promise.then(() => load(account));
  const ada = await logIn();
  await bans.put({ account: "ada", reason: "spam" });
  bans.enforce("ada");
  loaded.resolve();
  await zone.tick();
  expect([ada.ending, ada.received("welcome"), zone.core.documents.unsaved]).toEqual([CloseCode.BANNED, [], []]);
});

test("in an outage, a player whose unsaved data is here gets back in, unless they have been banned", async () => {
  const { zone, bans, logIn } = banFixture();
  (await logIn()).join();
  await zone.tick();
  vi.spyOn(zone.database.documents, "commit").mockRejectedValue(new Error("down"));
  vi.spyOn(zone.database.bans, "among").mockRejectedValue(new Error("down"));
  const second = await logIn();
  await zone.tick(3);
  expect(second.received("welcome")).toHaveLength(1);
  bans.enforce("ada");
  const third = await logIn();
  await zone.advance(60_000);
  expect([second.ending, third.ending, third.received("welcome")]).toEqual([
    CloseCode.BANNED,
    CloseCode.LOGIN_FAILED,
    [],
  ]);
});

test("nobody else gets in while bans cannot be read", async () => {
  const { zone, logIn } = banFixture();
  vi.spyOn(zone.database.bans, "among").mockRejectedValueOnce(new Error("down"));
  expect([(await logIn()).ending, (await logIn()).ending]).toEqual([CloseCode.LOGIN_FAILED, undefined]);
});
