import type { Metrics } from '@outtree/controller-framework';

export type Counter = ReturnType<Metrics['counter']>;
export type Histogram = ReturnType<Metrics['histogram']>;
type Gauge = ReturnType<Metrics['gauge']>;

/** Makes the metrics whose names share a prefix, and that have these labels. */
export class MetricFamily {
  constructor(
    private readonly metrics: Metrics,
    private readonly prefix: string,
    private readonly labelNames: readonly string[] = [],
  ) {}

  counter(name: string, help: string, labelNames = this.labelNames): Counter {
    return this.metrics.counter({ name: `${this.prefix}_${name}`, help, labelNames });
  }

  histogram(name: string, help: string, buckets: number[]): Histogram {
    const { prefix, labelNames } = this;
    return this.metrics.histogram({ name: `${prefix}_${name}`, help, labelNames, buckets });
  }

  /** It is emptied before each scrape, for a later `beforeScrape` to fill. */
  gauge(name: string, help: string, labelNames = this.labelNames): Gauge {
    const gauge = this.metrics.gauge({ name: `${this.prefix}_${name}`, help, labelNames });
    this.metrics.beforeScrape(() => gauge.reset());
    return gauge;
  }
}
