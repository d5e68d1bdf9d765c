import { defineShared, type Player } from "zoneline";
import { BagSchema, EventSchema } from "./gen/game_pb.js";
import { after, type Goods, goods } from "./goods.js";

declare module "zoneline" {
  interface PlayerData extends Goods {
    /** Rewards that did not fit in the bag. */
    waiting?: Goods[];
  }
  interface AccountData {
    startingGifts?: number;
  }
}

const STARTING_GOLD = 100;
/** With no limit, a player could make gold by creating characters, trading their gold away and deleting them. */
const MAX_STARTING_GIFTS = 5;

type Owner = Pick<Player, "data" | "setPrivateStateOf">;

/** Moves in any waiting rewards that now fit, and shows the player their bag. It follows every change to a bag. */
function refresh(player: Owner): void {
  const { data } = player;
  data.waiting &&= data.waiting.filter((reward) => {
    const next = after(data, goods(), reward);
    if (typeof next !== "string") Object.assign(data, next);
    return typeof next === "string";
  });
  player.setPrivateStateOf(bag, { gold: data.gold, items: data.items, waiting: data.waiting?.length });
}

/** Pays and gets in one step. Returns why not, if it changed nothing. */
export function exchange(player: Owner, pay: Goods, get = goods()): string | undefined {
  const next = after(player.data, pay, get);
  if (typeof next === "string") return `You have ${next}`;
  Object.assign(player.data, next);
  refresh(player);
}

/** A reward is never refused or cut short. If it does not fit, it waits. */
export function reward(player: Owner, { gold, items }: Goods): void {
  player.data.waiting = [...(player.data.waiting ?? []), { gold, items }];
  refresh(player);
}

export const bag = defineShared({
  name: "bag",
  output: EventSchema,
  privateState: BagSchema,
  commands: {
    /** A command to an account runs for whichever character is played next, so it is passed on if that is another. */
    reward(player, args: Goods & { character?: string; text: string }, world) {
      const name = args.character;
      if (name && name !== player.character) return void world.call({ name }, "bag.reward", args);
      reward(player, args);
      world.send(player, { text: args.text });
    },
  },
  start: () => ({
    login({ data, accountData }) {
      if (data.items) return;
      accountData.startingGifts = (accountData.startingGifts ?? 0) + 1;
      Object.assign(data, goods({ gold: accountData.startingGifts <= MAX_STARTING_GIFTS ? STARTING_GOLD : 0 }));
    },
    join: refresh,
  }),
});
