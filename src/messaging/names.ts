import { foldName } from "../runtime/fold-name.js";

/** The vouched names that stay reserved after their players have gone. The one that left longest ago is forgotten. */
const MAX_RESERVED_NAMES = 100_000;

/** A player's use of a name. It is JSON, since every node knows of every other's. */
export interface NameUse {
  readonly id: string;
  readonly name: string;
  /** The name came from their token or from `authenticate`, and not from their client. */
  readonly vouched: boolean;
}

function keysOf(name: string, vouched: boolean): [exact: string, alike: string] {
  const kind = vouched ? "vouched" : "chosen";
  return [`${kind}=${name.normalize()}`, `${kind}~${foldName(name)}`];
}

/** By player ID, how many nodes have the player, which is two during a handoff. Most names need just the one ID. */
type Users = string | Map<string, number>;

/** Decides which player a name stands for, among those of every node. */
export class Names {
  /** False while some node has yet to tell of its players, any of whom might have a better right to it. */
  complete = true;
  /** By `keysOf` a name. */
  private readonly users = new Map<string, Users>();
  /** The `alike` keys of vouched names whose players have left a node, oldest first. */
  private readonly reserved = new Set<string>();

  /**
   * The ID of the one player who has exactly this name. A name that was vouched for beats all that were chosen. A
   * chosen name counts only if nobody else has one that looks like it, and none like it is reserved.
   */
  ownerOf(name: string): bigint | undefined {
    const [exactKey, alikeKey] = keysOf(name, true);
    const vouched = this.usersOf(exactKey);
    const isTaken = this.users.has(alikeKey) || this.reserved.has(alikeKey);
    const [chosen, chosenAlike] = keysOf(name, false).map((key) => this.usersOf(key));
    const isUncontested = this.complete && !isTaken && chosenAlike?.size === 1;
    const [owner, rival] = (vouched ?? (isUncontested ? chosen : undefined))?.keys() ?? [];
    return owner === undefined || rival !== undefined ? undefined : BigInt(owner);
  }

  count({ id, name, vouched }: NameUse, change: 1 | -1): void {
    const keys = keysOf(name, vouched);
    if (vouched && change < 0) this.reserve(keys[1]);
    for (const key of keys) {
      const players = this.usersOf(key) ?? new Map<string, number>();
      const nodes = (players.get(id) ?? 0) + change;
      if (nodes > 0) players.set(id, nodes);
      else players.delete(id);
      if (players.size > 0) this.users.set(key, players.size === 1 && nodes === 1 ? id : players);
      else this.users.delete(key);
    }
  }

  private usersOf(key: string): Map<string, number> | undefined {
    const users = this.users.get(key);
    return typeof users === "string" ? new Map([[users, 1]]) : users;
  }

  private reserve(key: string): void {
    const { reserved } = this;
    reserved.delete(key);
    reserved.add(key);
    if (reserved.size > MAX_RESERVED_NAMES) reserved.delete(reserved.values().next().value as string);
  }
}
