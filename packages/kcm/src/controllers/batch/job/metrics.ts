import { exponentialBuckets, type Metrics } from '@outtree/controller-framework';
import type { Job } from '@outtree/controller-framework/kinds';
import { type Counter, MetricFamily } from '../../../metric-family.js';
import { isPodFinished, type PodView } from '../../../views/pods.js';
import { endOf } from '../finished.js';
import { IndexSet } from './index-set.js';
import { hasFailed, isIndexed, isTracked } from './pods.js';
import { failureAction } from './policies.js';
import type { Survey } from './survey.js';

export interface JobMetrics {
  synced(job: Job, result: string, action: string, seconds: number): void;
  created(survey: Survey, succeeded: number, failed: boolean): void;
  progressed(before: Job, after: Job, released: readonly PodView[]): void;
  podChanged(before: PodView | undefined, after: PodView | undefined): void;
  leftTo(manager: string): void;
}

export function jobMetrics(metrics: Metrics): JobMetrics {
  const family = new MetricFamily(metrics, 'job_controller', [
    'completion_mode',
    'result',
    'action',
  ]);
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    family.counter(`${name}_total`, help, labelNames);
  const syncs = family.counter('job_syncs_total', 'Passes over a Job.');
  const duration = family.histogram(
    'job_sync_duration_seconds',
    'Seconds that a pass over a Job took.',
    exponentialBuckets(0.004, 2, 15),
  );
  const jobs = counter('jobs_finished', 'Jobs that ended.', 'completion_mode', 'result', 'reason');
  const pods = counter('job_pods_finished', 'Pods that were counted.', 'completion_mode', 'result');
  const indexes = counter('job_finished_indexes', 'Indexes that ended.', 'status', 'backoffLimit');
  const creations = counter('job_pods_creation', 'Attempts to create a pod.', 'reason', 'status');
  const handled = counter(
    'pod_failures_handled_by_failure_policy',
    'Failures that matched a rule.',
    'action',
  );
  const tracking = counter(
    'terminated_pods_tracking_finalizer',
    'Finished pods that came to hold, or lost, the finalizer.',
    'event',
  );
  const external = counter(
    'jobs_by_external_controller',
    'Jobs left to another controller.',
    'controller_name',
  );
  const modeOf = ({ spec }: Job): Record<string, string> => ({
    completion_mode: spec.completionMode ?? 'NonIndexed',
  });

  return {
    synced(job, result, action, seconds) {
      syncs.inc({ ...modeOf(job), result, action });
      duration.observe({ ...modeOf(job), result, action }, seconds);
    },
    created({ job, failed: failures }, succeeded, failed) {
      const replacing =
        job.spec.podReplacementPolicy === 'Failed'
          ? 'recreate_failed'
          : 'recreate_terminating_or_failed';
      const reason = failures > 0 ? replacing : 'new';
      if (succeeded > 0) creations.inc({ reason, status: 'succeeded' }, succeeded);
      if (failed) creations.inc({ reason, status: 'failed' });
    },
    progressed(before, after, released) {
      const { completions = 0, backoffLimitPerIndex } = after.spec;
      const growth = (count: (status: Job['status']) => number): number =>
        Math.max(count(after.status) - count(before.status), 0);
      for (const result of ['succeeded', 'failed'] as const)
        pods.inc(
          { ...modeOf(after), result },
          growth((status) => status[result] ?? 0),
        );
      const backoffLimit = backoffLimitPerIndex === undefined ? 'global' : 'perIndex';
      const countIndexes = (status: string, list: 'completedIndexes' | 'failedIndexes'): void => {
        const added = growth((each) => IndexSet.parse(each[list], completions).size);
        indexes.inc({ status, backoffLimit }, added);
      };
      if (isIndexed(after)) {
        countIndexes('succeeded', 'completedIndexes');
        countIndexes('failed', 'failedIndexes');
      }
      for (const pod of released) {
        const action = hasFailed(pod, after) && failureAction(pod, after);
        if (action) handled.inc({ action });
      }
      const end = endOf(after);
      if (end)
        jobs.inc({
          ...modeOf(after),
          result: end.type === 'Complete' ? 'succeeded' : 'failed',
          reason: end.reason ?? '',
        });
    },
    podChanged(before, after) {
      const [was, is] = [before, after].map(
        (pod) => pod !== undefined && isPodFinished(pod) && isTracked(pod),
      );
      if (was !== is) tracking.inc({ event: is ? 'add' : 'delete' });
    },
    leftTo: (manager) => external.inc({ controller_name: manager }),
  };
}
