// The room for walking, and for a siege. It trusts every move, where Zoneline checks each one.

import { type Client, Room } from "@colyseus/core";
import { type SchemaType, StateView, schema, t } from "@colyseus/schema";
import { type Point, SIEGE, TICK_MS, type Workload, woundedTo } from "../workloads.js";
import { Hits } from "./hits.js";
import { Interest } from "./interest.js";

/** Zoneline's units and range. driver/colyseus.c reads these fields by position. */
export const bodyFields = () => ({ name: t.string(), x: t.int32(), y: t.int32(), z: t.int32(), yaw: t.int16() });

const Walker = schema(bodyFields(), "Walker");
const Besieger = schema({ ...bodyFields(), hitPoints: t.uint16(), maxHitPoints: t.uint16() }, "Besieger");
type Walker = SchemaType<typeof Walker>;
type Besieger = SchemaType<typeof Besieger>;

export function move(player: Walker, { x, y, z, yaw }: Walker): void {
  player.x = x;
  player.y = y;
  player.z = z;
  player.yaw = yaw;
}

export function fieldRoom({ capacity, spawns, viewRadiusCm, siege }: Workload): new () => Room {
  const Player = siege ? Besieger : Walker;
  const State = schema({ players: viewRadiusCm ? t.map(Player).view() : t.map(Player) }, "State");
  const stats = siege ? { hitPoints: SIEGE.hitPoints, maxHitPoints: SIEGE.hitPoints } : {};
  let joins = 0;

  return class Field extends Room {
    override maxClients = capacity;
    override patchRate = TICK_MS;
    override state = new State();
    private readonly interest = viewRadiusCm ? new Interest<Walker>(viewRadiusCm) : undefined;
    private readonly hits = new Hits();
    /** The driver names its players by number. */
    private readonly sessionsByNumber = new Map<number, string>();

    override messages = {
      move: ({ sessionId }: Client, pose: Walker): void => {
        const player = this.player(sessionId);
        move(player, pose);
        this.interest?.moved(player);
      },
      cast: ({ sessionId }: Client, number: number): void => this.hit(sessionId, this.sessionsByNumber.get(number)),
    };

    override onBeforePatch(): void {
      this.hits.broadcast(this);
    }

    override onJoin(client: Client, { name }: { name: string }): void {
      const player = new Player({
        name,
        ...(spawns[joins++ % spawns.length] as Point),
        z: 0,
        yaw: 0,
        ...stats,
      } as Besieger);
      this.state.players.set(client.sessionId, player);
      if (siege) this.sessionsByNumber.set(Number(name), client.sessionId);
      if (!this.interest) return;
      client.view = new StateView();
      this.interest.add(player, client.view);
    }

    override onLeave({ sessionId }: Client): void {
      this.interest?.remove(this.player(sessionId));
      this.sessionsByNumber.delete(Number(this.player(sessionId).name));
      this.state.players.delete(sessionId);
    }

    private player(sessionId: string): Walker {
      return this.state.players.get(sessionId) as Walker;
    }

    private hit(attackerId: string, targetId: string | undefined): void {
      if (!targetId) return;
      const [from, target] = [this.player(attackerId), this.player(targetId) as Besieger];
      const { x, y } = target;
      if ((x - from.x) ** 2 + (y - from.y) ** 2 > SIEGE.rangeCm ** 2) return;
      target.hitPoints = woundedTo(target.hitPoints);
      this.hits.add([attackerId, targetId, SIEGE.damage, false, x, y]);
    }
  };
}
