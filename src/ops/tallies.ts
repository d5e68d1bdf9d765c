import type { Counter, Gauge, Registry } from "prom-client";

export interface Tally {
  value: number;
}

/** A metric with at most one label. prom-client is told its values only when they are read, since each `inc` there is slow. */
export class Tallies {
  readonly byLabel = new Map<string, Tally>();

  constructor(
    Metric: typeof Counter | typeof Gauge,
    { name, help, label }: { name: string; help: string; label: string | undefined },
    registry: Registry,
  ) {
    const { byLabel } = this;
    new Metric({
      name,
      help,
      labelNames: label ? [label] : [],
      registers: [registry],
      collect(this: Counter | Gauge): void {
        this.reset();
        for (const [text, { value }] of byLabel) this.inc(label ? { [label]: text } : {}, value);
      },
    });
  }

  of(label: string): Tally {
    const known = this.byLabel.get(label);
    if (known) return known;
    const tally = { value: 0 };
    this.byLabel.set(label, tally);
    return tally;
  }
}
