import type { World } from "./world.js";

/** What has really happened, kept apart from the engine so that the engine can be held to it. */
export class Ledger {
  /** Events sent to each level, by its name. */
  events = new Map<string, number>();
  /** By account, or by object ID for a player with nothing in the store. */
  private made = new Map<string | bigint, number[]>();
  private readonly acknowledged = new Map<string, number[]>();
  /** By object ID: whose it is, its latest resume key, and the earlier ones that are still good. */
  private readonly objects = new Map<bigint, { account?: string; resumeKey?: string; earlierKeys?: string[] }>();
  private readonly lastBodies = new Map<bigint, object>();

  constructor(private readonly world: World) {}

  /** Changes a player's data, as a purchase would. */
  update(player) {
    const update = this.world.serial();
    const owner = this.ownerOf(player);
    this.world.trace?.(`  ${player.name} gets update ${update}`);
    player.data.updates = [...(player.data.updates ?? []), update];
    this.made.set(owner, [...(this.made.get(owner) ?? []), update]);
    return update;
  }

  /** Runs a hook that the engine undoes if it throws, and forgets what the hook did in that case. */
  undoable(hook: () => unknown) {
    const [made, events] = [new Map(this.made), new Map(this.events)];
    try {
      return hook();
    } catch (error) {
      this.made = made;
      this.events = events;
      throw error;
    }
  }

  /** The engine has said that this update is stored. */
  acknowledge(account: string, update: number) {
    if (!this.made.get(account)?.includes(update)) return;
    this.acknowledged.set(account, [...(this.acknowledged.get(account) ?? []), update]);
    const missing = !this.world.database.stored("account", account).updates.includes(update);
    if (missing) this.world.fail(`${account}'s update ${update} was acknowledged before it was stored`);
  }

  /** Until a process is lost, every update counts. After that, only those that were acknowledged. */
  missingFrom(owner: string | bigint, updates: number[] = []) {
    const due = (this.world.lossy ? this.acknowledged : this.made).get(owner) ?? [];
    const missing = due.find((update) => !updates.includes(update));
    return missing && `${owner} lacks update ${missing}`;
  }

  arrived(player) {
    // While the cluster is split, the player's double may be saving elsewhere.
    const missing = !this.world.split && this.missingFrom(this.ownerOf(player), player.data.updates);
    if (missing) this.world.fail(`${player.name} entered a room with old data: ${missing}`);
    const merged = player.events.transfer.blockId !== undefined;
    const { x, y } = this.lastBodies.get(player.id)?.position ?? {};
    if (merged && (player.position.x !== x || player.position.y !== y)) this.world.fail(`A merge moved ${player.name}`);
  }

  left(player) {
    this.lastBodies.set(player.id, player);
  }

  created(id: bigint, account?: string) {
    if (this.objects.has(id)) this.world.fail(`Object ID ${id} was given out twice`);
    this.objects.set(id, { account });
  }

  /** A login keeps its resume keys. */
  changedCharacter(lastId: bigint, id: bigint) {
    this.created(id);
    this.objects.set(id, this.objects.get(lastId));
  }

  welcomed(account: string | undefined, hello, { objectId, resumed, resumeKey }) {
    if (!resumed) this.created(objectId, account);
    const object = this.objects.get(objectId);
    if (!object || object.account !== account) return this.world.fail(`${account} resumed another's player`);
    if (resumed && !hello.ticket && ![object.resumeKey, ...object.earlierKeys].includes(hello.resumeKey)) {
      this.world.fail(`The spent key ${hello.resumeKey} resumed a player`);
    }
    object.earlierKeys = [object.resumeKey, ...(object.earlierKeys?.filter((key) => key === hello.resumeKey) ?? [])];
    object.resumeKey = resumeKey;
  }

  /** The server has had a packet that was sent after this welcome, so the key before it is spent. */
  spoke({ objectId, resumeKey }) {
    const object = this.objects.get(objectId);
    if (object.resumeKey === resumeKey) object.earlierKeys = [];
  }

  private ownerOf({ account, id }) {
    return account !== undefined && this.world.keepsAccounts ? account : id;
  }
}
