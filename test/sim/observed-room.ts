import type { SimNode } from "./node.js";

/** For each hook about a player, the state that they must be in, and the state that it leaves them in. */
const HOOKS = {
  join: { from: [undefined], to: "here" },
  drop: { from: ["here"], to: "dropped" },
  resume: { from: ["dropped"], to: "here" },
  leave: { from: ["here", "dropped"], to: undefined },
};

/** One room as the game knows it. It fails the run if hooks come unpaired or out of order. */
export class ObservedRoom {
  readonly npcs = [];
  readonly name: string;
  /** Kept by `pack` and `unpack`, so it names the room on every node that runs it. */
  identity: number;
  broadcasts = 0;
  private readonly states = new Map<object, string>();
  private closed = false;

  constructor(
    readonly node: SimNode,
    readonly room,
    readonly level,
  ) {
    this.identity = node.world.serial();
    this.name = `${node.url}/${level.name}/${room.channel}#${this.identity}`;
    node.observedRooms.add(this);
  }

  get players() {
    return [...this.room.players.values()];
  }

  heard(hook: string, player?) {
    const { world } = this.node;
    if (hook !== "tick") world.trace?.(`${this.name} ${hook} ${player?.name ?? ""}`);
    if (this.closed) world.fail(`${this.name} ran ${hook} after close`);
    if (hook === "close") this.close();
    if (!player) return;
    const state = this.states.get(player);
    const { from, to } = HOOKS[hook] ?? { from: ["here", "dropped"], to: state };
    if (!from.includes(state)) world.fail(`${this.name} ran ${hook} for ${player.name}, who was ${state ?? "absent"}`);
    if (to) this.states.set(player, to);
    else this.states.delete(player);
    if (hook === "join") world.ledger.arrived(player);
    if (hook === "leave") world.ledger.left(player);
  }

  private close() {
    this.closed = true;
    this.node.observedRooms.delete(this);
    this.node.closedRooms.push(this);
    if (this.states.size > 0) this.node.world.fail(`${this.name} closed with a join that had no leave`);
  }
}
