import type { Who } from "../game/game.js";
import type { Recipient } from "../room/port.js";
import type { Mailbox } from "./mailbox.js";
import { Names, type NameUse } from "./names.js";

export interface Reachable extends Recipient {
  readonly account: string | undefined;
  readonly nameVouched: boolean;
  /** Such a player has no use to a name. */
  readonly needsCharacter?: boolean;
  readonly mailbox: Mailbox;
}

function nameUseOf({ id, name, nameVouched }: Reachable): NameUse {
  return { id: String(id), name, vouched: nameVouched };
}

/** Everyone on this node who has been welcomed and has not finished leaving. */
export class PlayerDirectory<Player extends Reachable = Reachable> {
  readonly byId = new Map<bigint, Player>();
  /** In a cluster, this has the other nodes' players too. */
  readonly names = new Names();
  /** Hears of each player who comes to this node or leaves it. */
  onNameChange: ((use: NameUse, change: 1 | -1) => void) | undefined;
  private readonly byAccount = new Map<string, Player>();

  get nameUses(): NameUse[] {
    return [...this.byId.values()].filter(({ needsCharacter }) => !needsCharacter).map(nameUseOf);
  }

  add(player: Player): void {
    const earlier = this.byId.get(player.id);
    if (earlier) this.remove(earlier);
    this.byId.set(player.id, player);
    if (player.account !== undefined) this.byAccount.set(player.account, player);
    this.countName(player, 1);
  }

  /** Compares first, since the player may have come back, as a new object, before the old one has finished leaving. */
  remove(player: Player): void {
    const { id, account = "" } = player;
    if (this.byAccount.get(account) === player) this.byAccount.delete(account);
    if (this.byId.get(id) !== player) return;
    this.byId.delete(id);
    this.countName(player, -1);
  }

  find(who: Who): Player | undefined {
    if ("id" in who) return this.byId.get(who.id);
    if ("account" in who) return this.byAccount.get(who.account);
    const id = this.names.ownerOf(who.name);
    return id === undefined ? undefined : this.byId.get(id);
  }

  private countName(player: Player, change: 1 | -1): void {
    if (player.needsCharacter) return;
    const use = nameUseOf(player);
    this.names.count(use, change);
    this.onNameChange?.(use, change);
  }
}
