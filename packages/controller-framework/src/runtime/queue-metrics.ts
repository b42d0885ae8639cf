import { exponentialBuckets, type Metrics } from '../support/metrics.js';

export interface QueueMetrics {
  readonly adds: { inc(): void };
  readonly retries: { inc(): void };
  readonly waited: { observe(seconds: number): void };
  readonly worked: { observe(seconds: number): void };
}

interface QueueState {
  readonly depth: number;
  /** How long each reconcile that is running has taken so far. */
  readonly runningMs: readonly number[];
}

/** The `workqueue_*` metrics, under the names and buckets that dashboards for upstream use. */
export function queueMetrics(metrics: Metrics, name: string, read: () => QueueState): QueueMetrics {
  const define = (
    suffix: string,
    help: string,
  ): { name: string; help: string; labelNames: ['name'] } => ({
    name: `workqueue_${suffix}`,
    help,
    labelNames: ['name'],
  });
  const buckets = exponentialBuckets(1e-8, 10, 10).map((bound) => Number(bound.toPrecision(1)));
  const depth = metrics.gauge(define('depth', 'Keys that wait in the queue.'));
  const longest = metrics.gauge(
    define('longest_running_processor_seconds', 'Age of the oldest running reconcile.'),
  );
  const unfinished = metrics.gauge(
    define('unfinished_work_seconds', 'Total age of the running reconciles.'),
  );
  metrics.beforeScrape(() => {
    const state = read();
    depth.set({ name }, state.depth);
    longest.set({ name }, Math.max(0, ...state.runningMs) / 1000);
    unfinished.set({ name }, state.runningMs.reduce((sum, ms) => sum + ms, 0) / 1000);
  });
  const adds = metrics.counter(define('adds_total', 'Keys added to the queue.')).labels(name);
  const retries = metrics.counter(define('retries_total', 'Reconciles that failed.')).labels(name);
  adds.inc(0);
  retries.inc(0);
  return {
    adds,
    retries,
    waited: metrics
      .histogram({ ...define('queue_duration_seconds', 'Time that keys waited.'), buckets })
      .labels(name),
    worked: metrics
      .histogram({ ...define('work_duration_seconds', 'Time that reconciles took.'), buckets })
      .labels(name),
  };
}
