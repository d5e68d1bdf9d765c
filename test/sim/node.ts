import { type Cluster, NODE_NUMBER_BITS } from "../../src/cluster/cluster.js";
import { JobTimer } from "../../src/jobs/job-timer.js";
import { NotLeaderError } from "../../src/level/level-document.js";
import { levelsSchema } from "../../src/map/level-config.js";
import { limitsSchema } from "../../src/runtime/limits.js";
import { Zone } from "../../src/server/zone.js";
import { MemoryNetwork } from "../../src/testing/memory-network.js";
import { simGame, simShared } from "./game.js";
import { lateAllocator } from "./late-allocator.js";
import type { Link } from "./link.js";
import { banks, lots } from "./market.js";
import { MemoryDirectory } from "./memory-directory.js";
import type { ObservedRoom } from "./observed-room.js";
import { INJECTED, simStudio } from "./studio.js";
import type { World } from "./world.js";

/** How far apart the wall clocks of two nodes may be. */
export const MAX_CLOCK_SKEW_MS = 200;

/** One server process, on the same Zone as a real one. All that reaches it goes through `run`. */
export class SimNode {
  readonly network = new MemoryNetwork();
  /** Its open connections. */
  readonly links = new Set<Link>();
  /** Its rooms, as the game knows them. */
  readonly observedRooms = new Set<ObservedRoom>();
  /** Those that have closed since the last check. */
  readonly closedRooms: ObservedRoom[] = [];
  readonly timer: JobTimer;
  readonly zone: Zone;
  readonly cluster: Cluster | undefined;
  readonly directory: MemoryDirectory | undefined;
  listening = false;
  stopping = false;
  dead = false;
  hasRun = true;
  /** The items that its rooms have taken from a level, whose state may not show that yet. */
  readonly withdrawn = new Set<number>();
  /** What has arrived while it is paused. */
  private backlog: (() => void)[] | undefined;

  constructor(
    readonly world: World,
    readonly url: string,
  ) {
    const { plan, dice } = world;
    const onError = (error) => world.fail(new Error(`Internal error on ${url}: ${error}`, { cause: error }));
    this.timer = new JobTimer(this.clock(dice.pick([0, dice.int(0, 1e6)])), onError);
    const environment = { timer: this.timer, log: this.log(), stats: this.stats(), onError };
    this.directory = plan.leaseMs ? new MemoryDirectory(this) : undefined;
    const newNodeNumber = () => dice.int(0, 2 ** (NODE_NUMBER_BITS - 12) - 1) * 2 ** 12 + (world.serial() % 2 ** 12);
    const wallOffsetMs = dice.int(0, MAX_CLOCK_SKEW_MS);
    const game = simGame(this);
    const settings = {
      levels: levelsSchema.parse(plan.levels.map((level) => ({ game, ...level }))),
      shared: [simShared(this), plan.shared?.(this) ?? []].flat(),
      records: plan.records ? [banks, lots] : [],
      limits: limitsSchema.parse(plan.limits ?? {}),
      gameVersion: plan.gameVersion,
      seed: dice.int(0, 2 ** 31),
      ...simStudio(this),
    };
    this.zone = new Zone(plan.build?.(settings, this) ?? settings, {
      ...environment,
      network: {
        publish: (topic, frame) => this.network.publish(topic, frame),
        multicast: (connections, frame) => this.network.multicast(connections, frame),
        close: () => this.closePort(),
      },
      wallClock: () => world.timeline.nowMs + wallOffsetMs,
      newKey: () => `key${world.serial()}`,
      cluster: this.directory && { directory: this.directory, publicUrl: url, leaseMs: plan.leaseMs, newNodeNumber },
      database: plan.database ? world.database.builtInFor(this) : undefined,
      allocatorFor: (level) => lateAllocator(this, level),
    });
    this.cluster = this.zone.cluster;
    if (this.cluster) this.noteUnansweredCalls(this.cluster.peers);
    // A lone server's IDs start again with each process, and the checks tell objects apart by them.
    else this.zone.objectCount = BigInt(world.serial() * 10_000);
    void this.zone.start().then(() => {
      this.listening = !this.dead && !this.stopping;
      world.trace?.(`${url} is listening as "${this.cluster?.node ?? ""}"`);
    });
  }

  get paused() {
    return this.backlog !== undefined;
  }

  run(job: () => void) {
    if (this.dead) return;
    if (this.backlog) this.backlog.push(job);
    else {
      this.hasRun = true;
      job();
    }
  }

  /** Resolves in this process, after a delay. */
  wait(delayMs: number) {
    return new Promise<void>((resolve) => this.world.timeline.after(delayMs, () => this.run(resolve)));
  }

  /** As a long collection or SIGSTOP would. Time passes, and all that arrives waits. */
  pause(durationMs: number) {
    if (this.backlog) return;
    const { timeline, trace } = this.world;
    trace?.(`${this.url} pauses for ${durationMs} ms`);
    this.backlog = [];
    const catchUp = () => {
      const job = this.backlog.shift();
      if (job) timeline.after(0, catchUp);
      else this.backlog = undefined;
      this.hasRun = true;
      if (!this.dead) job?.();
    };
    timeline.after(durationMs, catchUp);
  }

  kill() {
    this.world.trace?.(`${this.url} is killed`);
    this.world.lossy = true;
    this.exit();
  }

  /** SIGTERM. */
  async shutDown() {
    const { zone, world } = this;
    world.trace?.(`${this.url} shuts down`);
    this.stopping = true;
    const unsaved = await zone.stop();
    if (unsaved.length > 0) world.lossy = true;
    world.trace?.(`${this.url} has stopped, with [${unsaved}] unsaved`);
    return unsaved;
  }

  private noteUnansweredCalls(peers) {
    const watch = (rpc) => {
      const close = rpc.close.bind(rpc);
      rpc.close = () => {
        this.world.unsure ||= rpc.waiting.size > 0;
        close();
      };
      return rpc;
    };
    const newRpc = peers.newRpc.bind(peers);
    peers.newRpc = (era) => watch(newRpc(era));
  }

  private closePort() {
    const { world, zone } = this;
    const isDone = ({ channels, allocator }) => channels.size === 0 && !allocator.unsentEvents;
    if (!zone.map.levels.every(isDone)) world.forgetful = true;
    this.listening = false;
    this.network.close();
  }

  exit() {
    const { world } = this;
    this.dead = true;
    this.listening = false;
    world.nodes = world.nodes.filter((node) => node !== this);
    const isHandedOn = ({ config, latest }) =>
      world.nodes.some(({ zone }) => zone.map.find(config.type)?.latest.heading.version >= latest.heading.version);
    if (!this.zone.map.levels.every(isHandedOn)) world.forgetful = true;
    for (const link of this.links) link.closed("lost");
    for (const promise of world.promised) if (promise.node === this) world.promised.delete(promise);
  }

  /** Each process counts from a moment of its own, and its timers may ring late. */
  private clock(offsetMs: number) {
    const { world } = this;
    const { timeline, dice } = world;
    return {
      now: () => timeline.nowMs + offsetMs,
      wakeAt: (deadlineMs, wake) => {
        let cancelled = false;
        const ringMs = Math.ceil((deadlineMs - offsetMs) * 8) / 8 + dice.delay(world.faults.timerMs);
        const event = timeline.at(ringMs, () => this.run(() => cancelled || wake()));
        return {
          cancel() {
            cancelled = true;
            event.cancel();
          },
        };
      },
    };
  }

  /** The engine logs what game code throws, which would hide an error of its own that passed through a hook. */
  private log() {
    const { world, url } = this;
    const note = (fields, message = "") => world.trace?.(`${url} logs: ${message} ${JSON.stringify(fields)}`);
    const error = ({ err, ...fields }, message) => {
      note(fields, message);
      if (!err || err === INJECTED || err instanceof NotLeaderError) return;
      world.fail(new Error(`${url} logged "${message}": ${err}`, { cause: err }));
    };
    const log = { info: note, warn: note, error, child: () => log };
    return log;
  }

  private stats() {
    const { counts } = this.world;
    const add = (key) => counts.set(key, (counts.get(key) ?? 0) + 1);
    return { count: (name, label) => add(label && !/^level\d/.test(label) ? `${name}:${label}` : name), tick() {} };
  }
}
