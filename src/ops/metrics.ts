import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { TOKEN_REFUSALS } from "../accounts/token-refusals.js";
import { CloseCode, RefusalReason } from "../gen/zoneline/v1/codes_pb.js";
import { COUNTERS, type CounterName, type GameMetric, type Stats } from "../runtime/stats.js";
import { Tallies } from "./tallies.js";
import { type TickCounts, TickHistogram } from "./tick-histogram.js";

/** Default gauges that are removed, because `promtool check metrics` rejects a gauge named like a counter. */
const MISNAMED = ["nodejs_active_handles_total", "nodejs_active_requests_total", "nodejs_active_resources_total"];

const MAX_GAME_METRICS = 200;

function namesOf(codes: typeof CloseCode | typeof RefusalReason): string[] {
  return Object.keys(codes).flatMap((key) => (/^[A-Z]/.test(key) && key !== "UNSPECIFIED" ? key.toLowerCase() : []));
}

/** Prometheus counters and histograms, updated as events happen. Values read at scrape time are in gauges.ts. */
export class Metrics implements Stats {
  readonly registry = new Registry();
  private readonly counters = new Map<CounterName, Tallies>();
  private readonly gameMetrics = new Map<string, Tallies>();
  private readonly tickDuration: TickHistogram;
  private readonly tickLag: TickHistogram;

  constructor(levels: readonly string[], droppedLogLines: () => number = (): number => 0) {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    for (const name of MISNAMED) this.registry.removeSingleMetric(name);

    new Counter({
      name: "zoneline_log_lines_dropped_total",
      help: "Log lines that standard output could not take",
      registers: [this.registry],
      collect(): void {
        this.reset();
        this.inc(droppedLogLines());
      },
    });

    // Series that exist from the start let `rate()` see their first event.
    const known: Partial<Record<CounterName, readonly string[]>> = {
      disconnects: ["closed", "lost", ...namesOf(CloseCode)],
      refusals: namesOf(RefusalReason),
      chat_lines: ["channel", "level", "world"],
      logins: ["guest", "account", "resumed"],
      token_refusals: Object.keys(TOKEN_REFUSALS),
      key_set_fetches: ["fetched", "failed"],
      commands: ["done", "failed", "returned"],
      transactions: ["ok"],
      requests: ["ok"],
      saves: ["saved", "failed", "stale"],
      // The empty label is for server-wide hooks, such as `authenticate`, which belong to no level.
      hook_errors: [...levels, ""],
    };
    for (const name of Object.keys(COUNTERS) as CounterName[]) {
      const { label, help } = COUNTERS[name];
      const tallies = new Tallies(Counter, { name: `zoneline_${name}_total`, help, label }, this.registry);
      for (const value of known[name] ?? (label === "level" ? levels : label ? [] : [""])) tallies.of(value);
      this.counters.set(name, tallies);
    }
    const histogram = (name: string, help: string): TickHistogram =>
      new TickHistogram(`zoneline_${name}_seconds`, help, levels, this.registry);
    this.tickDuration = histogram("tick_duration", "How long a room's tick took");
    this.tickLag = histogram("tick_lag", "How late a room's tick began");
  }

  count(name: CounterName, label = ""): void {
    (this.counters.get(name) as Tallies).of(label).value++;
  }

  tick(level: string, durationMs: number, lagMs: number): void {
    this.tickDuration.observe(level, durationMs / 1000);
    this.tickLag.observe(level, lagMs / 1000);
  }

  gameMetric({ kind, name, help, level }: GameMetric): (amount: number) => void {
    const fullName = `zoneline_game_${name}${kind === "counter" ? "_total" : ""}`;
    let tallies = this.gameMetrics.get(fullName);
    if (!tallies) {
      if (this.gameMetrics.size >= MAX_GAME_METRICS) throw new RangeError(`Games may have ${MAX_GAME_METRICS} metrics`);
      tallies = new Tallies(
        kind === "counter" ? Counter : Gauge,
        { name: fullName, help, label: "level" },
        this.registry,
      );
      this.gameMetrics.set(fullName, tallies);
    }
    const tally = tallies.of(level);
    return (amount): void => {
      tally.value += amount;
    };
  }

  /** A counter's totals since the start, by label, without those still at 0. */
  totals(name: CounterName): Record<string, number> {
    const counted = [...(this.counters.get(name) as Tallies).byLabel].filter(([, { value }]) => value > 0);
    return Object.fromEntries(counted.map(([label, { value }]) => [label, value]));
  }

  /** Tick duration and lag, summed over all levels. */
  get ticks(): Record<"duration" | "lag", TickCounts> {
    return { duration: this.tickDuration.counts, lag: this.tickLag.counts };
  }
}
