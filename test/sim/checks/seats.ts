import { allocatorOf } from "../late-allocator.js";
import { checkQueue, watchPlacement } from "./placement.js";

/** By hosted channel: its seats and its level's capacity at the last check. */
const lastSeen = new WeakMap();

function checkChannel(world, level, channel) {
  const { seats, room, ref } = channel;
  const { capacity } = level;
  // A channel that arrives from another node may have been filled under a higher capacity.
  const last = lastSeen.get(channel) ?? { seats: seats.size, capacity };
  const fail = (problem) => world.fail(`${level.config.name}/${ref.id} ${problem}`);
  if (seats.size === 0) fail("runs with no seats");
  if (room.members.avatars.size > seats.size) fail(`has ${room.members.avatars.size} members in ${seats.size} seats`);
  // Lowering the capacity evicts nobody, so only growing past it is wrong.
  if (seats.size > Math.max(capacity, last.capacity, last.seats)) fail(`has ${seats.size} of ${capacity} seats`);
  for (const avatar of room.members.avatars.values()) {
    if (seats.get(avatar.events.seat.grant.seat.id)?.occupant !== avatar.events.seat)
      fail(`has ${avatar.name} in no seat`);
  }
  last.seats = seats.size;
  last.capacity = capacity;
  lastSeen.set(channel, last);
}

/** Where a allocator's records differ from the channels that are running, if anywhere. */
export function disagreement({ manager }, levels) {
  const { name } = levels[0].config;
  let running = 0;
  for (const level of levels) {
    for (const {
      ref,
      seats,
      room: { loop: room },
    } of level.channels.values()) {
      const record = manager.find(ref);
      if (record?.node !== ref.node) return `${name}/${ref.id} runs on "${ref.node}", which is not on record`;
      if (record.status !== room.status) return `${name}/${ref.id} is ${room.status}, and ${record.status} on record`;
      for (const id of seats.keys()) {
        if (manager.seats.get(id)?.channel !== record) return `${name}/${ref.id}'s seat ${id} is not on record`;
      }
      running += seats.size;
    }
  }
  let recorded = 0;
  for (const { unfilled } of manager.seats.values()) if (!unfilled) recorded++;
  return recorded === running ? undefined : `${name} has ${recorded} seats on record, and ${running} in its rooms`;
}

/** A lone server never needs a reservation to lapse, which would hide a seat that was not given back. */
function checkReservations(world, node, { seats, ref }) {
  if (node.cluster || world.promised.size > 0) return;
  for (const { occupant } of seats.values()) {
    if (occupant || [...node.zone.players.byId.values()].some(({ seating }) => seating.isBusy)) continue;
    world.fail(`Channel ${ref.id} keeps a seat for nobody`);
  }
}

export function checkSeats(world, node) {
  for (const { name, room } of node.closedRooms.splice(0)) {
    const { timers, ticker } = room.context.loop;
    if (timers.size > 0 || ticker.state !== "stopped") world.fail(`${name} has a timer that outlived it`);
  }
  for (const level of node.zone.map.levels) {
    for (const channel of level.channels.values()) {
      checkChannel(world, level, channel);
      checkReservations(world, node, channel);
    }
    const allocator = allocatorOf(node, level);
    if (!allocator || allocator.stopped) continue;
    watchPlacement(world, allocator);
    checkQueue(world, allocator);
    // In a cluster, records lag by the messages on their way.
    const problem = !node.cluster && disagreement(allocator, [level]);
    if (problem) world.fail(problem);
  }
}
