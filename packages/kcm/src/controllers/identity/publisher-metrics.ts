import {
  ApiError,
  type Clock,
  exponentialBuckets,
  type Metrics,
} from '@outtree/controller-framework';
import { MetricFamily } from '../../metric-family.js';

/** Returns what runs one pass of a publisher, and counts and times it by its HTTP code. */
export function publisherMetrics(
  { metrics, clock }: { readonly metrics: Metrics; readonly clock: Clock },
  prefix: string,
): (pass: () => Promise<void>) => Promise<void> {
  const family = new MetricFamily(metrics, prefix, ['code']);
  const passes = family.counter('sync_total', 'Passes of the publisher.');
  const durations = family.histogram(
    'sync_duration_seconds',
    'How long a pass of the publisher took.',
    exponentialBuckets(0.001, 2, 15),
  );
  return async (pass) => {
    const began = clock.monotonic();
    let code = 200;
    try {
      await pass();
    } catch (error) {
      code = error instanceof ApiError ? error.code : 500;
      throw error;
    } finally {
      passes.inc({ code });
      durations.observe({ code }, (clock.monotonic() - began) / 1000);
    }
  };
}
