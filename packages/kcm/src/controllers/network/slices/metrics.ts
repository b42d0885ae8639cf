import { exponentialBuckets, type Metrics } from '@outtree/controller-framework';
import { type Counter, type Histogram, MetricFamily } from '../../../metric-family.js';
import { sumOf } from '../../../numbers.js';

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
  const family = new MetricFamily(metrics, prefix);
  const total = (name: string, help: string, pick: (each: Sizes) => number): void => {
    const gauge = family.gauge(name, help);
    metrics.beforeScrape(() => gauge.set(sumOf([...sizes.values()], pick)));
  };
  total('endpoints_desired', 'Endpoints that are wanted.', (each) => each.endpoints);
  total('num_endpoint_slices', 'EndpointSlices that exist.', (each) => each.slices());
  total(
    'desired_endpoint_slices',
    'EndpointSlices that perfect packing would need.',
    (each) => each.fewestSlices,
  );
  return {
    added: endpointsPerSync(family, 'added'),
    removed: endpointsPerSync(family, 'removed'),
    changes: family.counter('changes', 'Writes of EndpointSlices.', ['operation']),
  };
}

export function endpointsPerSync(family: MetricFamily, what: string): Histogram {
  const help = `Endpoints ${what} in one pass.`;
  return family.histogram(`endpoints_${what}_per_sync`, help, COUNT_BUCKETS);
}

/** What only the slices of Services with a selector have. */
export function serviceMetrics(
  metrics: Metrics,
  prefix: string,
  distributions: () => string[],
): { syncs: Counter; slicesChanged: Histogram } {
  const family = new MetricFamily(metrics, prefix);
  const byDistribution = family.gauge(
    'services_count_by_traffic_distribution',
    'Services that use each traffic distribution.',
    ['traffic_distribution'],
  );
  metrics.beforeScrape(() => {
    for (const name of distributions().filter(Boolean))
      byDistribution.inc({ traffic_distribution: name });
  });
  return {
    syncs: family.counter('syncs', 'Passes over a Service.', ['result']),
    slicesChanged: metrics.histogram({
      name: `${prefix}_endpointslices_changed_per_sync`,
      help: 'EndpointSlices written in one pass.',
      labelNames: ['topology', 'traffic_distribution'],
    }),
  };
}
