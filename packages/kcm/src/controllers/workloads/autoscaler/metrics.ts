import { exponentialBuckets, type Metrics, type Store } from '@outtree/controller-framework';
import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import { MetricFamily } from '../../../metric-family.js';

const PREFIX = 'horizontal_pod_autoscaler_controller';

/** Counts and times one sort of work, by the change in replicas that it led to. */
export function workMeter(
  metrics: Metrics,
  names: { readonly total: string; readonly duration: string; readonly what: string },
  furtherLabels: readonly string[] = [],
): (change: number, failed: boolean, seconds: number, labels?: Record<string, string>) => void {
  const family = new MetricFamily(metrics, PREFIX, ['action', 'error', ...furtherLabels]);
  const total = family.counter(`${names.total}_total`, `Number of ${names.what}.`);
  const duration = family.histogram(
    `${names.duration}_duration_seconds`,
    `Seconds that ${names.what} took.`,
    exponentialBuckets(0.001, 2, 15),
  );
  return (change, failed, seconds, further) => {
    const moved = change > 0 ? 'scale_up' : 'scale_down';
    const labels = {
      action: change === 0 ? 'none' : moved,
      error: failed ? 'internal' : 'none',
      ...further,
    };
    total.inc(labels);
    duration.observe(labels, seconds);
  };
}

/** Shows how many autoscalers there are, and what each wants. */
export function reportSizes(metrics: Metrics, autoscalers: Store<HorizontalPodAutoscaler>): void {
  const family = new MetricFamily(metrics, PREFIX);
  const count = family.gauge('num_horizontal_pod_autoscalers', 'Number of autoscalers.');
  const desired = family.gauge('desired_replicas', 'Replicas that the autoscaler last wanted.', [
    'namespace',
    'hpa_name',
  ]);
  metrics.beforeScrape(() => {
    const all = autoscalers.list();
    count.set(all.length);
    for (const { metadata, status } of all)
      desired.set(
        { namespace: metadata.namespace, hpa_name: metadata.name },
        status.desiredReplicas,
      );
  });
}
