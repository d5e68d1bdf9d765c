// All that a cluster needs from Redis. Any call may fail, and any message may be lost.

export interface NodeInfo {
  readonly format: number;
  readonly url: string;
  readonly seats: number;
  /** True if the node may be given new channels and players. */
  readonly hasRoom: boolean;
  readonly gameVersion?: string | undefined;
  readonly dataVersion: number;
  /** For each kind of record, a text that changes with its version and its indexes. */
  readonly records?: Readonly<Record<string, string>> | undefined;
  /** What `DatabaseCheck` needs to know of the node. */
  readonly database: { readonly kind: string; readonly checked: boolean };
}

/** A level's lease, which makes `node` its leader: the one node that assigns its seats. It ends if that node dies. */
export interface Lease {
  readonly node: string;
  /** Higher for each new lease, even after Redis has lost its data. */
  readonly epoch: number;
}

export interface Heartbeat {
  readonly node: string;
  readonly info: NodeInfo;
  /** False only in a node's first heartbeat. A known node whose lease has expired cannot rejoin under that name. */
  readonly known: boolean;
  /** The levels that the node leads, or will lead if they have no leader. It gives up any other level's lease. */
  readonly levels: readonly string[];
  readonly leaseMs: number;
  /** How long the cluster's record lasts after the last heartbeat from any node. Its expiry ends the `era`. */
  readonly eraMs: number;
  /** Lost nodes that an operator has dismissed. */
  readonly dismissed?: readonly string[] | undefined;
}

/** The cluster's record in Redis, as a heartbeat returns it. Times are on Redis's clock. */
export interface View {
  /**
   * When the record was created. A new era means that Redis lost the record or that no node could reach Redis, so a
   * node that is missing from it may still be alive.
   */
  readonly era: number;
  /** True once the era is `leaseMs` old. Every live node has registered by then, so levels can be given leaders. */
  readonly settled: boolean;
  /** The live nodes. The heartbeat's sender is missing if its lease had already expired. */
  readonly nodes: Readonly<Record<string, NodeInfo>>;
  readonly leases: Readonly<Record<string, Lease>>;
  /**
   * For operators: the nodes that went without ending their lease. One stays, through any new era, until it is dismissed
   * or a node is at its URL.
   */
  readonly lost: Readonly<Record<string, Pick<NodeInfo, "url" | "seats"> & { readonly expires: number }>>;
}

export const MAX_LOST_NODES = 100;

/** It changes whenever the scripts or the messages between nodes do. All of a cluster's nodes must have the same. */
export const CLUSTER_FORMAT = 3;

export const EVERYONE = "all";

/** Short enough that a node can find its connections dead, reconnect and renew, all within its lease. */
export function commandTimeoutMs(leaseMs: number): number {
  return Math.min(1500, 0.3 * leaseMs);
}

export interface Directory {
  /** Renews a node's lease. A `leaseMs` of 0 ends it. */
  heartbeat(heartbeat: Heartbeat): Promise<View>;
  /**
   * Gives the account to `node` if it has no owner, or if `from` owns it. Resolves with its owner afterwards, or with
   * undefined if `era` has ended, since Redis may then have lost another node's claim.
   */
  claim(account: string, node: string, from: string, era: number, lifeMs: number): Promise<string | undefined>;
  /** For an account with no owner: "" if `era` still lasts, and otherwise undefined, since it may have been lost. */
  ownerOf(account: string, era: number): Promise<string | undefined>;
  release(account: string, node: string): Promise<void>;
  /** Subscribes to messages for `node` and for `EVERYONE`, in place of any earlier subscription. */
  listen(node: string, hear: (message: string) => void): void;
  send(to: string, message: string): void;
  /** Disconnects, once the messages already sent have reached Redis. */
  close(): Promise<void>;
}
