import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';

export { exponentialBuckets } from 'prom-client';

interface MetricDefinition<Label extends string> {
  readonly name: string;
  readonly help: string;
  readonly labelNames?: readonly Label[];
}

/** One manager's Prometheus metrics. Asking twice for a name gives the same metric. */
export class Metrics {
  #registry = new Registry();
  #collectors = new Set<() => void>();
  #ended: AbortSignal | undefined;
  readonly #gauges = new Set<Gauge>();
  readonly contentType: string = this.#registry.contentType;

  /** The same metrics, but the gauges and collectors that are added through it end with the signal. */
  until(ended: AbortSignal): Metrics {
    const view = new Metrics();
    [view.#registry, view.#collectors, view.#ended] = [this.#registry, this.#collectors, ended];
    ended.addEventListener('abort', () => {
      for (const gauge of view.#gauges) gauge.reset();
    });
    return view;
  }

  counter<Label extends string = never>(definition: MetricDefinition<Label>): Counter<Label> {
    return this.#once(definition.name, (registers) => new Counter({ ...definition, registers }));
  }

  gauge<Label extends string = never>(definition: MetricDefinition<Label>): Gauge<Label> {
    const gauge = this.#once(
      definition.name,
      (registers) => new Gauge({ ...definition, registers }),
    );
    this.#gauges.add(gauge);
    return gauge;
  }

  histogram<Label extends string = never>(
    definition: MetricDefinition<Label> & { readonly buckets?: number[] },
  ): Histogram<Label> {
    return this.#once(definition.name, (registers) => new Histogram({ ...definition, registers }));
  }

  /** Runs before each scrape, to set gauges that are cheaper to read than to keep up. */
  beforeScrape(collect: () => void): void {
    this.#collectors.add(collect);
    this.#ended?.addEventListener('abort', () => this.#collectors.delete(collect));
  }

  /** Adds CPU, memory and event-loop metrics. */
  includeProcess(): void {
    collectDefaultMetrics({ register: this.#registry, eventLoopMonitoringPrecision: 100 });
  }

  /** `hidden` names metrics to leave out, from now on. */
  render(hidden: readonly string[] = []): Promise<string> {
    for (const collect of this.#collectors) collect();
    for (const name of hidden) this.#registry.removeSingleMetric(name);
    return this.#registry.metrics();
  }

  #once<M>(name: string, create: (registers: Registry[]) => M): M {
    return (this.#registry.getSingleMetric(name) as M | undefined) ?? create([this.#registry]);
  }
}
