import { fixture, say } from "../game/fixture.js";
import { authenticate, memoryStore } from "./store.js";

const HOOKS = ["join", "drop", "resume", "leave"];

/** A zone with accounts and a store. `story` fills with the game's hooks as they run. */
export function accountFixture({ hooks = {}, store = memoryStore(), ...options } = {}) {
  const story = [];
  const tell = (hook) => (player) => {
    story.push(`${hook} ${player.name}`);
    if (hook === "join") player.send(say(player.data.gold ?? 0));
    hooks[hook]?.(player);
  };
  const { zone, act } = fixture(() => Object.fromEntries(HOOKS.map((hook) => [hook, tell(hook)])), {
    authenticate,
    store,
    ...options,
  });
  async function seated(account, name = account) {
    const player = await zone.connect(name, account);
    player.join();
    await zone.tick();
    return player;
  }
  return { zone, act, store, story, seated };
}

export function earn(player) {
  player.data.gold = (player.data.gold ?? 0) + 1;
}
