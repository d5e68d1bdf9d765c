import { defineShared } from "../../src/index.js";
import { accountFixture } from "../accounts/fixture.js";
import { TEXT } from "../game/fixture.js";

/** An `accountFixture` with one shared handler, whose hooks `hooksFor` gives. */
export function handlerFixture(hooksFor = (_world) => ({}), options = {}) {
  const worlds = [];
  const start = (world) => {
    worlds.push(world);
    return hooksFor(world);
  };
  const handler = defineShared({ ...TEXT, name: "social", start });
  const fixture = accountFixture({ ...options, shared: [handler, ...(options.shared ?? [])] });
  return { ...fixture, handler, world: worlds[0] };
}
