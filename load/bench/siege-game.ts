// Loaded into the server: each cast hits the player that it names, which changes their state and shows a cosmetic hit.

import { defineGame, type Player } from "zoneline";
import { field } from "zoneline/games";
import { SIEGE, woundedTo } from "./workloads.js";

export default defineGame({
  input: field.input,
  output: field.output,
  state: field.state,
  open(room) {
    // The driver names its players by number.
    const byNumber = new Map<number, Player<NonNullable<typeof field.output>, NonNullable<typeof field.state>>>();
    const { hitPoints: maxHitPoints, damage, rangeCm } = SIEGE;
    return {
      join(player): void {
        byNumber.set(Number(player.name), player);
        player.setState({ hitPoints: maxHitPoints, maxHitPoints });
      },
      leave: (player): void => void byNumber.delete(Number(player.name)),
      message(player, { kind }): void {
        const target = kind.case === "cast" && byNumber.get(Number(kind.value.targetId));
        if (!target) return;
        const [from, { x, y }] = [player.position, target.position];
        if ((x - from.x) ** 2 + (y - from.y) ** 2 > rangeCm ** 2) return;
        target.setState({ hitPoints: woundedTo(target.state?.hitPoints ?? 0), maxHitPoints });
        const value = { attackerId: player.id, targetId: target.id, damage, x, y };
        room.broadcastNear(target, { kind: { case: "hit", value } }, { cosmetic: true });
      },
    };
  },
});
