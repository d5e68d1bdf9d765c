import {
  FieldEventSchema,
  FieldRequestSchema,
  FieldStateSchema,
  RejectReason,
} from "../../gen/zoneline/field/v1/field_pb.js";
import { defineGame } from "../../index.js";
import { Battle, type PackedBattle } from "./battle.js";
import { type FieldPlayer, reject } from "./combat.js";
import { Gates } from "./gates.js";
import { monstersAt, optionsSchema } from "./options.js";
import { openPortal } from "./portal.js";

function noPortal(player: FieldPlayer): void {
  reject(player, RejectReason.NO_TARGET);
}

/** The walking game. Movement and chat are the engine's; it adds monsters, a skill, a portal and gates. */
export const field = defineGame({
  input: FieldRequestSchema,
  output: FieldEventSchema,
  state: FieldStateSchema,
  options: optionsSchema,
  destinations: ({ portal }): string[] => (portal ? [portal.to] : []),
  checkMarkers: (markers): void => void monstersAt(markers),
  open(room, { options }) {
    const battle = new Battle(room, options.skill, [...options.monsters, ...monstersAt(room.terrain.markers)]);
    const stepThrough = options.portal ? openPortal(room, options.portal) : noPortal;
    const gates = options.gates.length > 0 ? new Gates(room, options.gates) : undefined;
    return {
      join: (player): void => battle.enter(player),
      message(player, { kind }): void {
        if (kind.case === "cast") battle.cast(player, kind.value.targetId);
        else if (kind.case === "usePortal") stepThrough(player);
      },
      tick(): void {
        battle.tick();
        gates?.update(battle.raging);
      },
      leave: (player): void => battle.exit(player),
      allowMerge: (): boolean => !battle.raging,
      pack: (): PackedBattle => battle.pack(),
      unpack: (packed): void => battle.unpack(packed as PackedBattle),
    };
  },
});
