import { exponentialBuckets, groupBy, type Metrics } from '@outtree/controller-framework';
import { sumOf } from '../../../numbers.js';

type Counter = ReturnType<Metrics['counter']>;
export type Histogram = ReturnType<Metrics['histogram']>;

export const COUNT_BUCKETS: number[] = exponentialBuckets(2, 2, 15);

export interface Sizes {
  readonly endpoints: number;
  readonly fewestSlices: number;
  readonly slices: () => number;
}

export function sliceMetrics(
  metrics: Metrics,
  prefix: string,
  sizes: ReadonlyMap<string, Sizes>,
): { added: Histogram; removed: Histogram; changes: Counter } {
  const total = (name: string, help: string, pick: (each: Sizes) => number): void => {
    const gauge = metrics.gauge({ name: `${prefix}_${name}`, help });
    metrics.beforeScrape(() => gauge.set(sumOf([...sizes.values()], pick)));
  };
  total('endpoints_desired', 'Endpoints that are wanted.', (each) => each.endpoints);
  total('num_endpoint_slices', 'EndpointSlices that exist.', (each) => each.slices());
  total(
    'desired_endpoint_slices',
    'EndpointSlices that perfect packing would need.',
    (each) => each.fewestSlices,
  );
  const perSync = (what: string): Histogram =>
    metrics.histogram({
      name: `${prefix}_endpoints_${what}_per_sync`,
      help: `Endpoints ${what} in one pass.`,
      buckets: COUNT_BUCKETS,
    });
  return {
    added: perSync('added'),
    removed: perSync('removed'),
    changes: metrics.counter({
      name: `${prefix}_changes`,
      help: 'Writes of EndpointSlices.',
      labelNames: ['operation'],
    }),
  };
}

/** What only the slices of Services with a selector have. */
export function serviceMetrics(
  metrics: Metrics,
  prefix: string,
  distributions: () => string[],
): { syncs: Counter; slicesChanged: Histogram } {
  const byDistribution = metrics.gauge({
    name: `${prefix}_services_count_by_traffic_distribution`,
    help: 'Services that use each traffic distribution.',
    labelNames: ['traffic_distribution'],
  });
  metrics.beforeScrape(() => {
    byDistribution.reset();
    for (const [name, { length }] of groupBy(distributions().filter(Boolean), (each) => each))
      byDistribution.set({ traffic_distribution: name }, length);
  });
  return {
    syncs: metrics.counter({
      name: `${prefix}_syncs`,
      help: 'Passes over a Service.',
      labelNames: ['result'],
    }),
    slicesChanged: metrics.histogram({
      name: `${prefix}_endpointslices_changed_per_sync`,
      help: 'EndpointSlices written in one pass.',
      labelNames: ['topology', 'traffic_distribution'],
    }),
  };
}
