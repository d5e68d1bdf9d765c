import type { DrainForecast } from "../../src/ops/drain-forecast.js";
import { confirmed } from "../common/confirm.js";
import { get } from "./api.js";
import { act, tell } from "./outcome.js";
import { counted, whole } from "./words.js";

function fateOf({ players, withoutRoom }: DrainForecast): string {
  const all = counted(players, "player");
  if (players === 0) return "It has no players.";
  if (withoutRoom === 0) return `The other nodes have room for its ${all}.`;
  if (withoutRoom === players) return `No other node has room, so its ${all} will be disconnected.`;
  return `${whole(withoutRoom)} of its ${all} will not fit on the other nodes, and will be disconnected.`;
}

/** Says what would become of the node's players, and drains it if the operator agrees. */
export async function drain(node: string): Promise<void> {
  const forecast = await get<DrainForecast>("drain-forecast", { node });
  if ("error" in forecast) return tell(forecast.error, "bad");
  const question = { title: `Drain ${node}?`, text: `${fateOf(forecast.body)} Then its process ends.`, verb: "Drain" };
  if (await confirmed(question)) await act("drain", { node }, `Began to drain ${node}.`, `The drain of ${node}`);
}
