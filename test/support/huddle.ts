import { ClientPacketSchema } from "../../src/gen/zoneline/v1/packets_pb.js";
import { seededRandom } from "../../src/runtime/random.js";
import { encode } from "../../src/transport/packets.js";
import { fixture } from "./fixture.js";

const STRIDE_CM = 50;

/**
 * A square of monsters who each step 50 cm in every other tick, as the benchmark's players do, and a few players among
 * them. An object's `z` is the tick of its last step. `extras` more players walk with them, and only count their bytes.
 * `hello` is what every player's own has besides.
 */
export async function huddle({ monsters = 0, extras = 0, watchers = 1, sideCm = 5000, level = {}, hooks, hello } = {}) {
  const random = seededRandom(3);
  const anywhere = () => ({ x: Math.floor(random() * sideCm), y: Math.floor(random() * sideCm), yaw: 360 * random() });
  const bounds = { min: { x: 0, y: 0 }, max: { x: sideCm, y: sideCm } };
  const spawns = [{ x: Math.floor(sideCm / 2), y: Math.floor(sideCm / 2) }];
  const kit = fixture({ level: { capacity: 5000, bounds, spawns, ...level }, hooks });
  const { zone, act } = kit;
  const players = await kit.crowd(watchers, {}, hello && (() => hello));
  const meters = players.map((player) => {
    const meter = { bytes: 0 };
    const frame = player.frame.bind(player);
    player.frame = (bytes) => {
      meter.bytes += bytes.length;
      frame(bytes);
    };
    return meter;
  });
  for (let index = 0; index < extras; index++) meters.push(connectMeter(zone, hello));
  await zone.tick(2);
  const room = kit.rooms.get(0);
  const walkers = await act(() => {
    const others = [...room.players.values()].slice(watchers);
    for (const other of others) other.placeAt(anywhere());
    return [...others, ...Array.from({ length: monsters }, () => room.spawn({ type: 2, position: anywhere() }))];
  });

  function step(walker) {
    const { x, y } = walker.position;
    let yaw = walker.position.yaw + 20 * random() - 10;
    const ahead = () => ({
      x: x + STRIDE_CM * Math.cos((yaw * Math.PI) / 180),
      y: y + STRIDE_CM * Math.sin((yaw * Math.PI) / 180),
    });
    if (Object.values(ahead()).some((cm) => cm < 0 || cm > sideCm)) yaw += 180;
    walker.placeAt({ ...ahead(), z: result.ticks, yaw: (yaw + 360) % 360 });
  }

  const result = {
    ...kit,
    room,
    players,
    walkers,
    random,
    ticks: 0,
    /** Returns each player's bytes a second. `during` runs as game code in each tick, and `after` follows the tick. */
    async walk(seconds, { during, after } = {}) {
      for (const meter of meters) meter.bytes = 0;
      for (let left = 20 * seconds; left > 0; left--) {
        result.ticks++;
        await act(() => {
          for (let index = result.ticks % 2; index < walkers.length; index += 2) step(walkers[index]);
          during?.();
        });
        after?.();
      }
      return meters.map(({ bytes }) => bytes / seconds);
    },
    /** How long the oldest step that the player has yet to be sent has waited. */
    staleMs(player) {
      const lacking = walkers.filter(({ id, z }) => player.objects.get(id)?.z < z);
      return Math.max(0, ...lacking.map(({ id }) => 50 * (result.ticks - player.objects.get(id).z - 2)));
    },
    isExact(player, object) {
      const seen = player.objects.get(object.id);
      return (
        ["x", "y", "z", "yaw"].every((part) => seen[part] === object[part]) &&
        `${seen.state}` === `${object.stateBytes}`
      );
    },
  };
  return result;
}

function connectMeter(zone, hello) {
  const meter = {
    bytes: 0,
    frame(bytes) {
      meter.bytes += bytes.length;
    },
    closed() {},
  };
  const link = zone.network.connect((connection) => zone.core.createSession(connection), meter);
  link.receive(encode(ClientPacketSchema, { kind: { case: "hello", value: { readsAbsoluteRows: true, ...hello } } }));
  link.receive(encode(ClientPacketSchema, { kind: { case: "join", value: { levelType: 1 } } }));
  return meter;
}
