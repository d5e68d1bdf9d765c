import { defineGame, type Marker, type Npc, ObjectType } from "zoneline";
import { bagOf, give } from "./bag.js";
import { distance, type Hero, reaches, swing } from "./combat.js";
import { BodySchema, DungeonRequestSchema, EventSchema } from "./gen/game_pb.js";

const LOOT = 11;
const GATE = 12;
const SKELETON_CM_PER_SECOND = 250;

/** Markers are the empty objects that a designer has placed in the level's file. A mistake in them stops the start. */
function readMarkers(markers: readonly Marker[]) {
  function marker(name: string): Marker {
    const found = markers.find((each) => each.name === name);
    if (!found) throw new Error(`The dungeon's mesh has no marker named ${name}`);
    return found;
  }
  const lair = marker("Skeleton");
  const skeletonHitPoints = Number(lair.properties.hitPoints ?? 30);
  if (!Number.isInteger(skeletonHitPoints) || skeletonHitPoints < 1) {
    throw new Error("The hitPoints of the marker Skeleton must be a whole number, 1 or more");
  }
  return { lair, skeletonHitPoints, vault: marker("Vault") };
}

export const dungeon = defineGame({
  input: DungeonRequestSchema,
  output: EventSchema,
  state: BodySchema,
  destinations: () => ["town"],
  checkMarkers: readMarkers,
  open(room) {
    const { lair, vault, skeletonHitPoints } = readMarkers(room.terrain.markers);
    const gate = room.spawn({ type: GATE, name: "Gate", position: { x: 600, y: 0 } });
    const skeleton = room.spawn({ type: ObjectType.MONSTER, name: "Skeleton", position: lair.position });
    skeleton.setState({ hitPoints: skeletonHitPoints });
    /** By account, so that it is still theirs when they log in again. A guest has only an ID. */
    const loot = new Map<string | bigint, Npc<typeof BodySchema>>();
    const ownerOf = ({ account, id }: Pick<Hero, "account" | "id">) => account ?? id;

    const chase = room.every(500, () => {
      const [prey] = [...room.players.values()].sort((a, b) => distance(a, skeleton) - distance(b, skeleton));
      if (prey && distance(prey, skeleton) > 200) skeleton.walkTo(prey.position, SKELETON_CM_PER_SECOND);
      else skeleton.stop();
    });

    /** Each player gets a chest that nobody else can see. */
    function openVault(): void {
      room.terrain.openDoor("Gate");
      gate.despawn();
      for (const owner of [...room.players.values()].map(ownerOf)) {
        const chest = room.spawn({ type: LOOT, name: "Chest", position: vault.position });
        chest.setVisibility((viewer) => ownerOf(viewer) === owner);
        loot.set(owner, chest);
      }
      room.broadcast({ text: "The gate opens" });
    }

    function attack(player: Hero): void {
      const damage = swing(room, player, skeleton.present ? skeleton : undefined);
      if (damage === 0) return;
      const hitPoints = Math.max(0, (skeleton.state?.hitPoints ?? 0) - damage);
      skeleton.setState({ hitPoints });
      if (hitPoints > 0) return;
      chase.cancel();
      skeleton.despawn();
      openVault();
    }

    function takeLoot(player: Hero): string {
      const chest = loot.get(ownerOf(player));
      if (!chest?.present || !reaches(room, player, chest)) return "No chest is within reach";
      const gold = 20 + Math.floor(room.random() * 20);
      chest.despawn();
      give(player, { gold, items: ["gem"] });
      return `Found a gem and ${gold} gold`;
    }

    return {
      message(player, { kind }) {
        if (kind.case === "attack") attack(player);
        else if (kind.case === "take") player.send(bagOf(player, takeLoot(player)));
        else if (kind.case === "leave") player.transfer({ level: "town" });
      },
    };
  },
});
