// What each client has been told, against what is so.

import { inSight } from "../../../src/replication/grid.js";

const POSE = ["x", "y", "z", "yaw", "animation"];

function viewProblem({ view, seat }, avatar) {
  const { scene, level, loop } = avatar.context;
  if (seat?.visit !== avatar.visit || seat.channel !== loop.plan.channel) return "has not been told of its room";
  let visible = 0;
  for (const object of scene.objects.values()) {
    const { position, id } = object;
    if (object !== avatar && object.simRule?.(avatar) === false) continue;
    if (!inSight(object.cell, avatar.cell)) {
      const distanceCm = Math.hypot(position.x - avatar.position.x, position.y - avatar.position.y);
      if (distanceCm <= level.viewRadiusCm) return `is not shown object ${id}, which is in range`;
      continue;
    }
    visible++;
    const seen = view.objects.get(id);
    if (!seen) return `does not see object ${id}`;
    for (const field of POSE) if (seen[field] !== position[field]) return `has the wrong ${field} for object ${id}`;
    const { stateBytes } = object;
    if (seen.state.length + stateBytes.length > 0 && Buffer.compare(seen.state, stateBytes) !== 0) {
      return `has the wrong state for object ${id}`;
    }
  }
  return view.objects.size === visible ? undefined : "sees an object that is not there";
}

/** For a player with nothing under way. */
function idleProblem(link, { seating, listings, groups }) {
  const { owed, seat, queued, connection } = link;
  const { stay, queued: waiting } = seating;
  if (owed.join + owed.leave + owed.ping > 0) return `has had no answer to ${JSON.stringify(owed)}`;
  if (owed.listChannels > 0 && !listings?.size) return "has had no list of channels";
  if (seat && !stay) return "believes that it has a seat";
  const viewer = stay?.member.viewer;
  // After a resume, the room's next tick says the rest.
  if (stay && !(viewer?.connection === connection && viewer.cell)) return undefined;
  if (link.owedIds.size > 0) return `has had no answer to request ${[...link.owedIds]}`;
  if (waiting && queued?.levelType !== waiting.level.config.type) return "has not been told that it is queued";
  // The world's and its groups', and if seated the level's and a cell's, which a client over its budget has left.
  const isPaced = !!stay?.member.context?.replicator.pacer?.views.has(viewer);
  const topics = (seat ? 3 : 1) - Number(isPaced) + groups.length;
  return connection.topics.size !== topics ? `is subscribed to ${[...connection.topics]}` : undefined;
}

export function checkPlayers(world, node) {
  for (const link of node.links) {
    const player = link.connection?.session.player;
    if (!player || player.closed) continue;
    const { seating } = player;
    const avatar = seating.stay?.member;
    if (player.connection !== link.connection) world.fail(`${link.name} is open, and speaks for nobody`);
    let problem: string | undefined;
    if (
      avatar?.present &&
      !avatar.context.replicator.hasWork &&
      (avatar.connected || avatar.context.loop.jobs.size === 0)
    ) {
      problem = viewProblem(link, avatar);
    }
    if (!seating.isBusy) problem ??= idleProblem(link, player);
    if (problem) world.fail(`${link.name} ${problem}`);
  }
}
