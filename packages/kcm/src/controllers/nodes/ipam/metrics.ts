import { exponentialBuckets, type Metrics } from '@outtree/controller-framework';
import { MetricFamily } from '../../../metric-family.js';
import type { Allocator } from './allocator.js';
import type { SearchListener } from './range-pool.js';

const PREFIX = 'node_ipam_controller';

/** Shows how full each cluster range is. */
export function reportUsage(metrics: Metrics, allocator: Allocator): void {
  const family = new MetricFamily(metrics, PREFIX, ['clusterCIDR']);
  const allocations = family.counter(
    'cidrset_cidrs_allocations_total',
    'Node ranges that were taken.',
  );
  const releases = family.counter('cidrset_cidrs_releases_total', 'Node ranges that were freed.');
  const share = family.gauge('cidrset_usage_cidrs', 'The fraction of Node ranges that is taken.');
  // Upstream spells it so, and dashboards follow.
  const most = family.gauge('cirdset_max_cidrs', 'Node ranges that the cluster range holds.');
  metrics.beforeScrape(() => {
    allocations.reset();
    releases.reset();
    for (const { range, blocks, taken, freed } of allocator.usage) {
      const labels = { clusterCIDR: range.toString() };
      allocations.inc(labels, taken);
      releases.inc(labels, freed);
      share.set(labels, (taken - freed) / blocks);
      most.set(labels, blocks);
    }
  });
}

export function searchMeter(metrics: Metrics): SearchListener {
  const tries = new MetricFamily(metrics, PREFIX, ['clusterCIDR']).histogram(
    'cidrset_allocation_tries_per_request',
    'Taken Node ranges that a search passed before it found a free one.',
    exponentialBuckets(1, 5, 5),
  );
  return (range, passed) => tries.observe({ clusterCIDR: range.toString() }, passed);
}
