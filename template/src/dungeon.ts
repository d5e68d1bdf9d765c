import { defineGame, type Marker, ObjectType } from "zoneline";
import { reward } from "./bag.js";
import { distance, type Hero, nearest, reaches, swing } from "./combat.js";
import { BodySchema, DungeonRequestSchema, EventSchema } from "./gen/game_pb.js";
import { type Answer, UNKNOWN } from "./replies.js";
import { closeParty } from "./runs.js";

const CHEST = 11;
const GATE = 12;
const SKELETON_CM_PER_SECOND = 250;

/** Markers are the empty objects that a designer has placed in the level's file. A mistake in them stops the start. */
function readMarkers(markers: readonly Marker[]) {
  function named(prefix: string): Marker[] {
    const found = markers.filter(({ name }) => name.startsWith(prefix));
    if (found.length === 0) throw new Error(`The dungeon's mesh has no marker named ${prefix}`);
    return found;
  }
  const lairs = named("Skeleton").map(({ name, position, properties }) => {
    const hitPoints = Number(properties.hitPoints ?? 30);
    if (Number.isInteger(hitPoints) && hitPoints >= 1 && hitPoints <= 1e9) return { position, state: { hitPoints } };
    throw new Error(`The hitPoints of the marker ${name} must be a whole number, from 1 to a billion`);
  });
  return { lairs, doorway: named("Doorway")[0].position, vault: named("Vault")[0].position };
}

export const dungeon = defineGame({
  input: DungeonRequestSchema,
  output: EventSchema,
  state: BodySchema,
  destinations: () => ["town"],
  checkMarkers: readMarkers,
  open(room) {
    const { lairs, doorway, vault } = readMarkers(room.terrain.markers);
    const skeletons = lairs.map((lair) => room.spawn({ type: ObjectType.MONSTER, name: "Skeleton", ...lair }));
    const gate = room.spawn({ type: GATE, name: "Gate", position: doorway });
    const chest = room.spawn({ type: CHEST, name: "Chest", position: vault });
    const living = () => skeletons.filter(({ present }) => present);
    const runOf = ({ data }: Pick<Hero, "data">) => (data.run?.instanceKey === room.instanceKey ? data.run : undefined);
    // Each player opens the chest once, and then it is gone for them alone.
    const hasChest = (player: Pick<Hero, "data">) => !gate.present && runOf(player) !== undefined;
    chest.setVisibility(hasChest);

    const chase = room.every(500, () => {
      for (const skeleton of living()) {
        const prey = nearest(skeleton, room.players.values());
        if (prey && distance(prey, skeleton) > 200) skeleton.walkTo(prey.position, SKELETON_CM_PER_SECOND);
        else skeleton.stop();
      }
    });

    /** A room ends with its last player, so each player's data has a copy of the progress. */
    function recordProgress(): void {
      const slain = skeletons.flatMap(({ present }, index) => (present ? [] : index));
      for (const run of [...room.players.values()].map(runOf)) if (run) run.slain = [...slain];
      if (living().length > 0 || !gate.present) return;
      chase.cancel();
      gate.despawn();
      room.terrain.openDoor("Gate");
      chest.refreshVisibility();
      room.broadcast({ text: "The gate opens" });
      closeParty(room);
    }

    function attack(player: Hero): Answer {
      const skeleton = nearest(player, living());
      if (!skeleton) return { error: "Every skeleton is dead" };
      const damage = swing(room, player, skeleton);
      if (typeof damage === "string") return { error: damage };
      const hitPoints = Math.max(0, (skeleton.state?.hitPoints ?? 0) - damage);
      skeleton.setState({ hitPoints });
      if (hitPoints > 0) return { text: `The skeleton has ${hitPoints} hit points left` };
      skeleton.despawn();
      recordProgress();
      return { text: "The skeleton falls" };
    }

    function take(player: Hero): Answer {
      if (!hasChest(player) || !reaches(room, player, chest)) return { error: "No chest is within reach" };
      const gold = 20 + Math.floor(room.random() * 20);
      reward(player, { gold, items: ["gem"] });
      delete player.data.run;
      room.counter("chests", "Chests that players have opened").add();
      chest.refreshVisibility();
      return { text: `Found a gem and ${gold} gold` };
    }

    function leave(player: Hero): Answer {
      player.transfer({ level: "town" });
      return { text: "You set off for the town" };
    }

    return {
      join(player) {
        const run = runOf(player);
        // A restart can bring back a player who has already opened the chest.
        if (!run) return void leave(player);
        for (const index of run.slain) skeletons[index]?.despawn();
        recordProgress();
      },
      request(player, { kind }) {
        if (kind.case === "attack") return attack(player);
        if (kind.case === "take") return take(player);
        if (kind.case === "leave") return leave(player);
        return UNKNOWN;
      },
    };
  },
});
