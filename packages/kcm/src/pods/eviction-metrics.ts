import type { Metrics } from '@outtree/controller-framework';
import { MetricFamily } from '../metric-family.js';

/** Returns what counts a pod that was deleted for a taint, this long after that was due. */
export function evictionMeter(
  metrics: Metrics,
  prefix: string,
  buckets: number[],
): (lateMs: number) => void {
  const family = new MetricFamily(metrics, prefix);
  const deletions = family.counter('pod_deletions_total', 'Pods deleted for a taint.');
  const help = "Time from the end of a pod's toleration until it was deleted.";
  const lateness = family.histogram('pod_deletion_duration_seconds', help, buckets);
  return (lateMs) => {
    deletions.inc();
    lateness.observe(lateMs / 1000);
  };
}
