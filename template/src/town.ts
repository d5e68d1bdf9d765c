import { defineGame, ObjectType } from "zoneline";
import { exchange, reward } from "./bag.js";
import { type Hero, reaches, swing } from "./combat.js";
import { BodySchema, EventSchema, OffersSchema, TownRequestSchema } from "./gen/game_pb.js";
import { goods, WORTH } from "./goods.js";
import { type Answer, errorOr, UNKNOWN } from "./replies.js";
import { enterDungeon } from "./runs.js";
import { openTrades } from "./trade.js";

const PRICES = new Map(Object.entries({ key: 10, sword: 60 }));
const MERCHANT = 10;
const DRAGON = { hitPoints: 100, respawnMs: 60_000 };
const REWARD = { gold: 50, items: ["scale"], text: "You slew the dragon" };

type Blow = { damage: number; account: string | undefined; character: string | undefined };

export const town = defineGame({
  input: TownRequestSchema,
  output: EventSchema,
  state: BodySchema,
  privateState: OffersSchema,
  destinations: () => ["dungeon"],
  // Every channel shows the same dragon, so its hit points belong to the level. A blow that lands is told what is left.
  level: {
    initial: { hitPoints: DRAGON.hitPoints },
    handle(level, event: Blow | "respawn"): number | undefined {
      if (event === "respawn") level.state.hitPoints = DRAGON.hitPoints;
      if (event === "respawn" || level.state.hitPoints === 0) return undefined;
      level.state.hitPoints = Math.max(0, level.state.hitPoints - event.damage);
      if (level.state.hitPoints > 0) return level.state.hitPoints;
      level.after("dragon", DRAGON.respawnMs, "respawn");
      // The command is stored with the dragon's death, so a crash keeps both or neither.
      if (event.account) level.call(event.account, "bag.reward", { ...REWARD, character: event.character });
      return 0;
    },
  },
  open(room, level) {
    const trades = openTrades(room);
    const merchant = room.spawn({ type: MERCHANT, name: "Merchant", position: { x: 250, y: -200 } });
    const dragon = room.spawn({ type: ObjectType.MONSTER, name: "Dragon", position: { x: 0, y: 700 } });
    dragon.setVisibility(() => level.state.hitPoints > 0);
    showDragon();

    function showDragon(): void {
      dragon.setState(level.state);
      dragon.refreshVisibility();
    }

    function buy(player: Hero, item: string): Answer {
      const gold = PRICES.get(item);
      if (gold === undefined) return { error: `The merchant sells only: ${[...PRICES.keys()].join(", ")}` };
      if (!reaches(room, player, merchant)) return { error: "The merchant is too far away" };
      return errorOr(exchange(player, goods({ gold }), goods({ items: [item] })), `Bought a ${item} for ${gold} gold`);
    }

    function sell(player: Hero, item: string): Answer {
      const gold = WORTH.get(item);
      if (!reaches(room, player, merchant)) return { error: "The merchant is too far away" };
      return errorOr(exchange(player, goods({ items: [item] }), goods({ gold })), `Sold a ${item} for ${gold} gold`);
    }

    function attack(player: Hero): Answer | Promise<Answer> {
      const damage = level.state.hitPoints > 0 ? swing(room, player, dragon) : "The dragon is dead";
      if (typeof damage === "string") return { error: damage };
      const { account, character } = player;
      return new Promise((answer) =>
        level.ask({ damage, account, character }, (left) => {
          // A command cannot reach a guest, who has no account. A posted job follows them to their next room.
          if (left === 0 && !account) void player.post((guest) => reward(guest, REWARD));
          answer(left === undefined ? { error: "You missed" } : { text: `The dragon has ${left} hit points left` });
        }),
      );
    }

    return {
      request(player, { kind }) {
        if (kind.case === "buy") return buy(player, kind.value);
        if (kind.case === "sell") return sell(player, kind.value);
        if (kind.case === "offer") return trades.offer(player, kind.value);
        if (kind.case === "accept") return trades.accept(player, kind.value);
        if (kind.case === "cancel") return trades.cancel(player);
        if (kind.case === "attack") return attack(player);
        if (kind.case === "enter") return enterDungeon(player);
        return UNKNOWN;
      },
      leave: trades.leave,
      levelChanged: showDragon,
    };
  },
});
