import { randomUUID } from "node:crypto";
import type { DrainPart } from "../cluster/drain.js";
import { CloseCode } from "../gen/zoneline/v1/codes_pb.js";
import type { Audience } from "../messaging/cluster-message.js";
import type { Outcome } from "./admin-gate.js";
import { type NodePhase, phaseOf, type Sources } from "./census.js";
import { changeLevel, type LevelChange } from "./level-actions.js";
import { type NodeReport, reportOf } from "./node-report.js";
import { kick, type PlayerFilter, type PlayerKey, type PlayerRow, type Roster, rosterOf } from "./roster.js";

/** What operators call a server that is in no cluster. */
export const LONE_NODE = "local";

export interface LostNode {
  readonly node: string;
  readonly url: string;
  /** The seats that it had at its last heartbeat. */
  readonly players: number;
  /** When its lease ran out, on Redis's clock. */
  readonly atMs: number;
}

/** All that an operator can ask of every node. Arguments and answers are JSON, and no answer is undefined. */
interface Questions {
  report(details: object): Promise<NodeReport>;
  players(filter: PlayerFilter): Roster & { readonly run: string };
  /** Whether it has this part of the world. Only one node has a channel. */
  hosts(audience: Audience): boolean;
  /** Every node but the named one answers false. */
  changeLevel(details: { node: string; change: LevelChange }): Promise<Outcome | false>;
  kick(key: PlayerKey): PlayerRow[];
  enforceBan(key: { account: string }): true;
  /** Answers with this node's name in the account's trail, if it has the account. */
  flushTrails(key: { account: string }): Promise<string[]>;
  /** Drops what has yet to be written of the account's trail. */
  forgetTrail(key: { account: string }): Promise<true>;
  /** Saves the account's player, if they are here. False if that fails. */
  save(key: { account: string }): Promise<boolean>;
  /** Closes the account's player at once, even if a game holds their body. */
  replace(key: { account: string }): true;
  /** Every node but the named one answers with nothing to move. */
  planDrain(details: { node: string }): Promise<DrainPart[]>;
  /** The phase that the named node was in. Every other answers false. */
  drain(details: { node: string }): NodePhase | false;
}

type Kind = keyof Questions;

interface Question {
  readonly kind: Kind;
  readonly details: unknown;
}

export interface NodeAnswer<Answer> {
  readonly node: string;
  readonly url: string;
  /** Undefined if the node was not reached in time. */
  readonly answer: Answer | undefined;
}

export function unreachedIn(answers: readonly NodeAnswer<unknown>[]): string[] {
  return answers.filter(({ answer }) => answer === undefined).map(({ node }) => node);
}

/** The nodes of a cluster, or a lone server as a cluster of one: asks them all, and answers for this one. */
export class Fleet {
  private readonly run = randomUUID();
  private readonly answers: Questions = {
    report: async () => reportOf(this.sources, this.run),
    players: (filter) => ({ ...rosterOf(this.sources.zone, filter), run: this.run }),
    hosts: ({ level, channel }) => {
      if (level === undefined) return true;
      const own = this.sources.zone.map.find(level);
      return (channel === undefined ? own : own?.channels.get(channel)) !== undefined;
    },
    changeLevel: async ({ node, change }) => {
      const level = this.sources.zone.map.find(change.level);
      return node === this.self && level !== undefined && changeLevel(level, change);
    },
    kick: (key) => ("run" in key && key.run !== this.run ? [] : kick(this.sources.zone, key)),
    enforceBan: ({ account }) => {
      this.sources.zone.bans?.enforce(account);
      return true;
    },
    flushTrails: async ({ account }) => {
      const { trails } = this.sources.zone;
      // Before the flush, so that an account which is no longer here has its release in the trail.
      const name = trails?.loadedAs(account);
      await trails?.flush();
      return name === undefined ? [] : [name];
    },
    forgetTrail: async ({ account }) => {
      await this.sources.zone.trails?.forget(account);
      return true;
    },
    save: async (key) => this.sources.zone.players.find(key)?.save() ?? true,
    replace: (key) => {
      this.sources.zone.players.find(key)?.close(CloseCode.REPLACED, "now");
      return true;
    },
    planDrain: async ({ node }) => {
      const { cluster, zone } = this.sources;
      if (node !== this.self) return [];
      return cluster?.planDrain() ?? [{ players: zone.players.byId.size, nodes: [] }];
    },
    drain: ({ node }) => node === this.self && this.drainSelf(),
  };

  constructor(private readonly sources: Sources) {
    if (sources.cluster) sources.cluster.operate = (question): unknown => this.answer(question as Question);
  }

  get self(): string {
    return this.sources.cluster?.node ?? LONE_NODE;
  }

  get lost(): LostNode[] {
    return Object.entries(this.sources.cluster?.membership.view.lost ?? {})
      .map(([node, { url, seats, expires }]) => ({ node, url, players: seats, atMs: expires }))
      .sort((a, b) => a.atMs - b.atMs);
  }

  /** Takes a lost node off every console. False if Redis did not answer. */
  async dismiss(node: string): Promise<boolean> {
    return (await this.sources.cluster?.membership.dismiss(node)) ?? false;
  }

  async ask<Asked extends Kind>(
    kind: Asked,
    details: Parameters<Questions[Asked]>[0],
  ): Promise<NodeAnswer<Awaited<ReturnType<Questions[Asked]>>>[]> {
    const { cluster, url } = this.sources;
    const question = { kind, details };
    const answers = cluster
      ? await cluster.survey(question)
      : [{ node: LONE_NODE, url: url(), answer: await this.answer(question) }];
    return answers as NodeAnswer<Awaited<ReturnType<Questions[Asked]>>>[];
  }

  /** Returns the phase that this node was in. One that is still starting is left to start. */
  drainSelf(): NodePhase {
    const phase = phaseOf(this.sources);
    if (phase !== "running") return phase;
    this.sources.zone.environment.log.info("draining, as an operator asked");
    // An empty node stops at once, so the answer has to leave first.
    setImmediate(this.sources.stop);
    return phase;
  }

  /** A newer node may ask what this one has never heard of. */
  private answer({ kind, details }: Question): unknown {
    return this.answers[kind]?.(details as never);
  }
}
