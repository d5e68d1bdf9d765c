import type { ResumeKeys } from "../accounts/resume-keys.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import { deferred } from "../jobs/deferred.js";
import { within } from "../jobs/waits.js";
import type { LevelHost } from "../map/level-host.js";
import type { ClusterMessage } from "../messaging/cluster-message.js";
import type { Locator, Sighting } from "../messaging/locator.js";
import type { Claim, Claimant } from "../persistence/claim.js";
import type { Documents } from "../persistence/documents.js";
import type { DocumentKey } from "../persistence/storage.js";
import type { Records } from "../records/records.js";
import type { Environment, Lifecycle } from "../runtime/environment.js";
import type { PlayerSession } from "../session/player-session.js";
import type { Redirect, Redirects } from "../session/redirects.js";
import type { UnfinishedTransfers } from "../session/transfer.js";
import type { Handlers, NodeCalls } from "./calls.js";
import { Claims } from "./claims.js";
import { DatabaseCheck, type StorageIdentity } from "./database-check.js";
import { CLUSTER_FORMAT, type Directory, type Heartbeat, type View } from "./directory.js";
import { Drain, type DrainPart } from "./drain.js";
import type { Handoff, NextNode } from "./handoff.js";
import { HandoffCalls } from "./handoff-calls.js";
import type { LevelAgent } from "./level-agent.js";
import { Levels } from "./levels.js";
import { type Member, Membership } from "./membership.js";
import type { NameExchange } from "./name-exchange.js";
import type { Node } from "./node.js";
import { NodeLoads } from "./node-loads.js";
import { OtherNodes } from "./other-nodes.js";
import { ANSWER_MS, type PeerListener, Peers } from "./peers.js";
import type { Router, Rpc } from "./rpc.js";

export interface ClusterOptions {
  readonly directory: Directory;
  readonly publicUrl: string;
  readonly leaseMs: number;
  /** Random, and below 2 ** NODE_NUMBER_BITS. */
  readonly newNodeNumber: () => number;
}

/** The parts of this node that other nodes can act on. */
export interface LocalParts {
  readonly lifecycle: Lifecycle;
  readonly maxConnections: number;
  readonly gameVersion: string | undefined;
  readonly dataVersion: number;
  readonly players: ReadonlyMap<bigint, PlayerSession>;
  readonly documents: Documents;
  readonly records: Records | undefined;
  readonly keys: ResumeKeys<PlayerSession>;
  readonly redirects: Redirects;
  readonly handoff: Handoff;
  readonly locator: Locator;
  readonly names: NameExchange;
  readonly hear: (message: ClusterMessage) => void;
}

/** An object ID is a node's number and then its own count, in the 63 bits that every engine has an integer for. */
export const NODE_NUMBER_BITS = 27;
const COUNT_BITS = BigInt(63 - NODE_NUMBER_BITS);

/** This node's part in a cluster. It wires the parts together, and takes the node from joining to leaving. */
export class Cluster implements Node, Member, PeerListener {
  node = "";
  firstObjectId = 0n;
  readonly membership: Membership;
  readonly peers: Peers;
  readonly loads: NodeLoads;
  readonly otherNodes: OtherNodes;
  /** Answers other nodes' operators. */
  operate: (question: unknown) => unknown = (): undefined => undefined;

  private local!: LocalParts;
  private readonly levels = new Levels(this);
  private readonly handoffCalls = new HandoffCalls(this);
  private readonly claims: Claims;
  private readonly databaseCheck: DatabaseCheck;
  /** Resolves when every level has a leader, or with the reason why this node may not join. */
  private readonly ready = deferred<Error | undefined>();
  /** Until `join` has resolved, this node's port is closed, so no player may be sent here. */
  private joined = false;

  private readonly handlers: Handlers<NodeCalls> = {
    evict: ({ id, waitedMs }, from) => this.claims.evict(id, from, waitedMs),
    findResumable: ({ resumeKey, account }) => {
      const { keys } = this.local;
      const player = keys.find({ resumeKey }, account);
      return this.redirectWith(player && keys.ticketFor(player));
    },
    receivePlayer: ({ state }, from) => {
      const answer = this.local.handoff.receive(state).then((ticket) => this.redirectWith(ticket));
      return this.handoffCalls.keep(state, from, answer);
    },
    repeatAnswer: ({ key }, from) => this.handoffCalls.answerFor(key, from),
    listLevels: () => ({ names: this.levels.names, wanted: this.levels.wanted }),
    handlerMessage: ({ id, handler, payload }) =>
      this.local.players.get(BigInt(id))?.handlerMessages.add({ handler, payload: Buffer.from(payload, "base64") }),
    locate: ({ accounts }) => this.local.locator.sightings(accounts),
    names: (call, from) => this.local.names.hear(call, from),
    hasMark: ({ mark }) => this.databaseCheck.hasMark(mark),
    operate: ({ question }) => this.operate(question),
  };

  readonly route: Router = (name, level) =>
    level === undefined ? this.handlers : this.levels.handlersFor(level, name);

  constructor(
    private readonly options: ClusterOptions,
    storage: StorageIdentity,
    readonly environment: Environment,
  ) {
    const { directory, leaseMs } = options;
    this.membership = new Membership(directory, this, leaseMs, environment);
    this.peers = new Peers(directory, this, environment);
    this.loads = new NodeLoads(this, this.membership, environment.timer);
    this.otherNodes = new OtherNodes(this);
    this.claims = new Claims(directory, this, (id) => this.local.documents.evict(id));
    this.databaseCheck = new DatabaseCheck(storage, this, this.ready.resolve);
    this.takeName();
  }

  readonly allocatorFor = (level: LevelHost): LevelAgent => this.levels.add(level);

  get rpc(): Rpc {
    return this.peers.rpc;
  }

  get isStopping(): boolean {
    return this.local.lifecycle.phase === "stopping";
  }

  /** How many levels this node places for. */
  get leases(): number {
    return this.levels.leases;
  }

  /** Those parts are built with this cluster, so they can only be given to it afterwards. */
  attach(local: LocalParts): void {
    this.local = local;
  }

  /** Resolves once joins can be placed, which in a new cluster takes one lease, and `levelsRestored` has resolved. */
  async join(levelsRestored: () => Promise<unknown>): Promise<void> {
    this.environment.log.info({ node: this.node }, "joining the cluster");
    await this.databaseCheck.writeMark();
    this.membership.start();
    await this.tellMembersToRefresh();
    const refusal = await this.ready.promise;
    if (refusal) throw refusal;
    await levelsRestored();
    this.joined = true;
    await this.tellMembersToRefresh();
  }

  /** Gives away this node's leases, then its channels and players, for as long as another node has room. */
  async drain(limitMs: number): Promise<void> {
    const drain = new Drain(this.local, this.levels.agents, this, limitMs);
    await this.tellMembersToRefresh();
    const levels = await drain.levelsThatOthersWouldLead();
    if (levels.length > 0) {
      this.levels.resign(levels);
      await this.tellMembersToRefresh();
    }
    await drain.run();
  }

  /** What a drain that began now would have to move, and where each part could go. */
  planDrain(): Promise<DrainPart[]> {
    return new Drain(this.local, this.levels.agents, this, 0).plan();
  }

  /** For up to `limitMs`, it waits for its handoffs to settle. Otherwise `logout` could run on both nodes. */
  async leave(limitMs: number): Promise<void> {
    this.levels.resign(this.levels.names);
    await within(this.environment.timer, Math.min(limitMs, this.membership.leaseMs), this.handoffCalls.allSettled());
    this.rpc.close();
    await this.membership.leave();
    this.peers.announceChange();
    await within(this.environment.timer, ANSWER_MS, this.options.directory.close());
    this.ready.resolve(undefined);
  }

  /** Every node's answer, this one's included. One that does not answer in time has undefined. */
  survey(question: unknown): Promise<{ node: string; url: string; answer: unknown }[]> {
    const { nodes } = this.membership.view;
    const ask = (node: string): unknown =>
      node === this.node ? this.operate(question) : this.peers.ask(node, "operate", { question });
    const all = [...new Set([this.node, ...Object.keys(nodes)])];
    return Promise.all(
      all.map(async (node) => ({ node, url: nodes[node]?.url ?? this.options.publicUrl, answer: await ask(node) })),
    );
  }

  share(message: ClusterMessage): void {
    this.peers.share(message);
  }

  hear(message: ClusterMessage): void {
    this.local.hear(message);
  }

  claim(id: DocumentKey, claimant: Claimant): Promise<Claim | undefined> {
    return this.claims.claim(id, claimant);
  }

  /** Each other node's answer. One that does not answer in time has undefined. */
  locate(accounts: string[]): Promise<(Sighting[] | undefined)[]> {
    if (!this.membership.connected) return Promise.resolve([undefined]);
    return Promise.all(this.peers.others.map((node) => this.peers.ask(node, "locate", { accounts })));
  }

  /** If it takes too long the client reconnects, and its resume key finds the player should they have arrived. */
  handOff(player: PlayerSession, node: string, unfinished: UnfinishedTransfers): void {
    const id = String(player.id);
    const next: NextNode = {
      send: (state) => this.handoffCalls.send(node, state),
      waitMs: this.membership.leaseMs,
      forward: ({ handler, payload }) =>
        this.rpc.tell(node, "handlerMessage", { id, handler, payload: Buffer.from(payload).toString("base64") }),
    };
    this.local.handoff.handOff(player, unfinished, next).catch(this.environment.onError);
  }

  describe(): Pick<Heartbeat, "info" | "levels"> {
    const { players, lifecycle, maxConnections, gameVersion, dataVersion } = this.local;
    let seats = 0;
    for (const { level } of this.levels.agents)
      for (const channel of level.channels.values()) seats += channel.seats.size;
    const full = Math.max(seats, players.size) >= maxConnections;
    const hasRoom = this.joined && lifecycle.phase === "running" && !full;
    const { info: database, hasPassed } = this.databaseCheck;
    return {
      info: {
        format: CLUSTER_FORMAT,
        url: this.options.publicUrl,
        seats,
        hasRoom,
        gameVersion,
        dataVersion,
        database,
        records: this.local.records?.builds,
      },
      levels: hasPassed ? this.levels.wanted : [],
    };
  }

  onView(view: View, reconnected: boolean): void {
    if (view.era !== this.rpc.era) this.beginEra(view.era);
    // A failover's new primary may lack the last writes.
    else if (reconnected) this.claims.markAllForRenewal();
    if (this.rpc.streams.overflowed) return void this.onExpelled();
    for (const node of this.peers.onView(view)) this.levels.lost(node);
    this.loads.onView();
    this.levels.onView(view);
    this.claims.onView();
    this.handoffCalls.onView();
    this.local.names.onView();
    this.databaseCheck.onView(view);
    if (this.databaseCheck.hasPassed && this.levels.allHaveLeaders) this.ready.resolve(undefined);
  }

  onExpelled(): void {
    const { log, timer } = this.environment;
    log.error({ node: this.node }, "this node's lease ran out, so it gives up its players and starts afresh");
    this.takeName();
    this.membership.forget();
    for (const player of this.local.players.values()) {
      player.seating.close("now");
      // Saved first. A closed client logs in elsewhere at once, and that load would make this node's save stale.
      const saved = within(timer, this.membership.leaseMs, player.retire(undefined));
      void saved.then(() => player.close(CloseCode.SERVER_ERROR, "now"));
    }
    for (const { level } of this.levels.agents) level.dropReservations();
    this.local.records?.held.releaseAll(false);
    void this.tellMembersToRefresh();
  }

  /** Forgets all that was agreed with other nodes. This node's rooms carry on, and the new leaders will ask about them. */
  private beginEra(era: number): void {
    this.levels.reset();
    this.peers.beginEra(era);
    this.claims.markAllForRenewal();
  }

  private takeName(): void {
    const number = this.options.newNodeNumber();
    this.node = `n${number.toString(36)}`;
    this.firstObjectId = (BigInt(number) << COUNT_BITS) + 1n;
    this.beginEra(0);
  }

  private async tellMembersToRefresh(): Promise<void> {
    await this.membership.refresh();
    this.peers.announceChange();
  }

  private redirectWith(ticket: string | undefined): Redirect | undefined {
    return ticket === undefined ? undefined : { url: this.options.publicUrl, ticket };
  }
}
