import { exponentialBuckets, type Metrics } from '@outtree/controller-framework';

const PREFIX = 'horizontal_pod_autoscaler_controller';

/** Counts and times one sort of work, by the change in replicas that it led to. */
export function workMeter(
  metrics: Metrics,
  names: { readonly total: string; readonly duration: string; readonly what: string },
  furtherLabels: readonly string[] = [],
): (change: number, failed: boolean, seconds: number, labels?: Record<string, string>) => void {
  const labelNames = ['action', 'error', ...furtherLabels];
  const total = metrics.counter({
    name: `${PREFIX}_${names.total}_total`,
    help: `Number of ${names.what}.`,
    labelNames,
  });
  const duration = metrics.histogram({
    name: `${PREFIX}_${names.duration}_duration_seconds`,
    help: `Seconds that ${names.what} took.`,
    labelNames,
    buckets: exponentialBuckets(0.001, 2, 15),
  });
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
