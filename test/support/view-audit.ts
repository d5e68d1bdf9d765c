// What must hold of a view after every tick, even when it is over its budget.

const NEAREST = 40;
/** The engine moves objects apart by less than this to rank them. */
const TIE_CM = 2;
const HERD = 130;

const looks = ({ x, y, z, yaw, animation }, state) => `${x} ${y} ${z} ${yaw} ${animation} ${state.join()}`;
const distanceCm = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * Checks each client of a room after each of its ticks. `viewOf` gives a player's client, and `totals` counts the
 * objects that had to be `exact`, and those that were `late`.
 */
export function auditViews(room, { viewOf, isShown, totals, fail }) {
  const { replicator, scene } = room.context;
  /** By the server's object, how it has looked, in order. */
  const pasts = new WeakMap();
  /** By a client's object, the earliest place in that list that it can be at. */
  const places = new WeakMap();
  let isFirstTick = true;

  function problem(avatar, { objects }) {
    const inSight = ({ cell }) => Math.abs(cell.x - avatar.cell.x) <= 1 && Math.abs(cell.y - avatar.cell.y) <= 1;
    const visible = [...scene.objects.values()].filter((object) => inSight(object) && isShown(object, avatar));
    if (objects.size !== visible.length) return `sees ${objects.size} objects of ${visible.length}`;
    const circle = replicator.pacer?.views.get(avatar.viewer)?.circle;
    // A client that is not paced is due everything.
    const nearCm =
      (circle && visible.map((each) => distanceCm(each, circle)).sort((a, b) => a - b)[NEAREST]) ?? Infinity;
    const radiusCm = Math.sqrt(circle?.nearSquared ?? Infinity);
    if (circle && distanceCm(avatar, circle) > radiusCm / 2 + TIE_CM) return "is far from the middle of its circle";
    for (const object of visible) {
      const seen = objects.get(object.id);
      if (!seen) return `does not see object ${object.id}`;
      const past = pasts.get(object);
      // A spawn is up to date.
      const place = past.indexOf(looks(seen, seen.state), places.get(seen) ?? past.length - 1);
      if (place < 0) return `has object ${object.id} as it never was, or as it was before`;
      places.set(seen, place);
      const isLate = past[place] !== past.at(-1);
      const isNear = distanceCm(object, circle ?? avatar) < Math.max(nearCm, radiusCm) - TIE_CM;
      const isDue = object === avatar || avatar.focus?.ids.has(object.id) || isNear;
      if (isDue && isLate) return `is late on object ${object.id}, which is near or in focus`;
      totals.exact += Number(!!isDue);
      totals.late += Number(isLate);
    }
    return undefined;
  }

  const flush = replicator.flush.bind(replicator);
  replicator.flush = (timeMs) => {
    if (!replicator.hasWork) return;
    const changed = isFirstTick ? [...scene.objects.values()] : scene.dirty;
    isFirstTick = false;
    flush(timeMs);
    for (const object of changed) pasts.set(object, [...(pasts.get(object) ?? []), looks(object, object.stateBytes)]);
    for (const avatar of room.players.values()) {
      const view = avatar.connected && viewOf(avatar);
      const found = view && problem(avatar, view);
      if (found) fail(`${avatar.name} ${found}`);
    }
  };
}

/** Fills `herd` with monsters, of which most then step, some change their state, and a few jump or die. */
export function stampede(room, herd, random, edgeCm) {
  const within = (limit) => Math.round((2 * random() - 1) * limit);
  const anywhere = () => ({ x: within(edgeCm), y: within(edgeCm) });
  for (let index = 0; index < HERD; index++) {
    if (!herd[index]?.present) herd[index] = room.spawn({ type: 2, position: anywhere() });
    const monster = herd[index];
    const { x, y } = monster.position;
    if (random() < 0.6) monster.moveTo({ x: x + within(80), y: y + within(80), yaw: within(359) });
    if (random() < 0.05) monster.setState({ value: `hp ${within(2)}` });
    if (random() < 0.01) monster.moveTo(anywhere());
    if (random() < 0.005) monster.despawn();
  }
}
