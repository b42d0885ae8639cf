import type { Metrics } from '@outtree/controller-framework';
import type { Allocator } from './allocator.js';

const PREFIX = 'node_ipam_controller';

/** Shows how full each cluster range is. */
export function reportUsage(metrics: Metrics, allocator: Allocator): void {
  const define = (
    name: string,
    help: string,
  ): Parameters<typeof metrics.gauge<'clusterCIDR'>>[0] => ({
    name: `${PREFIX}_${name}`,
    help,
    labelNames: ['clusterCIDR'],
  });
  const allocations = metrics.counter(
    define('cidrset_cidrs_allocations_total', 'Node ranges that were taken.'),
  );
  const releases = metrics.counter(
    define('cidrset_cidrs_releases_total', 'Node ranges that were freed.'),
  );
  const share = metrics.gauge(
    define('cidrset_usage_cidrs', 'The fraction of Node ranges that is taken.'),
  );
  // Upstream spells it so, and dashboards follow.
  const most = metrics.gauge(
    define('cirdset_max_cidrs', 'Node ranges that the cluster range holds.'),
  );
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
