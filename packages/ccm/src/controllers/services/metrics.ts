import { exponentialBuckets, type Metrics } from '@outtree/controller-framework';

interface ServiceMetrics {
  countSync(): void;
  /** Times an update of one load balancer's backends, which began `waitedMs` after the change. */
  timeBackends<T>(waitedMs: number, update: () => Promise<T>): Promise<T>;
}

export function serviceMetrics(metrics: Metrics): ServiceMetrics {
  const buckets = exponentialBuckets(1, 2, 15);
  const syncs = metrics.counter({
    name: 'service_controller_loadbalancer_sync_total',
    help: 'Syncs of a load balancer with the cloud.',
  });
  const errors = metrics.counter({
    name: 'service_controller_nodesync_error_total',
    help: 'Updates of backends that failed.',
  });
  const sinceChange = metrics.histogram({
    name: 'service_controller_nodesync_latency_seconds',
    help: 'Time from a change of Nodes until a load balancer had it.',
    buckets,
  });
  const duration = metrics.histogram({
    name: 'service_controller_update_loadbalancer_host_latency_seconds',
    help: "Time to update one load balancer's backends.",
    buckets,
  });
  return {
    countSync: () => syncs.inc(),
    async timeBackends(waitedMs, update) {
      const stop = duration.startTimer();
      try {
        return await update();
      } catch (error) {
        errors.inc();
        throw error;
      } finally {
        sinceChange.observe(waitedMs / 1000 + stop());
      }
    },
  };
}
