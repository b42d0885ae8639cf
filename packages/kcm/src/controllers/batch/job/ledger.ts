import { isDeleting, timestamp, withCondition } from '@outtree/controller-framework';
import type { Job } from '@outtree/controller-framework/kinds';
import { unlessZero } from '../../workloads/family.js';
import { isPodReady, type PodView } from '../../../views/pods.js';
import { type JobCondition, trueCondition } from '../finished.js';
import { hasFailed, indexOf, isIndexed, isTracked } from './pods.js';
import { failureCounts } from './policies.js';
import type { Survey } from './survey.js';
import type { Verdict } from './verdict.js';

/** Keeps the status, and one pass, small. */
const MAX_RELEASED = 500;

type Status = Job['status'];

/** What this pass has decided and done. */
export interface Pass {
  readonly verdict: Verdict | undefined;
  readonly created: number;
  readonly deleted: readonly PodView[];
  readonly now: number;
  /** Whether suspending a Job takes its start time away, so that its template may be edited. */
  readonly clearsStartTime?: boolean;
}

/**
 * A pod counts exactly once because of three steps, each of which can be resumed: its UID is
 * recorded, it loses the finalizer, and the UID turns into a count. This is the first.
 */
export function recordOutcomes(
  survey: Survey,
  pass: Pass,
): { status: Status; release: PodView[]; hasMore: boolean } {
  const { job, pods, predecessors } = survey;
  const { verdict } = pass;
  const tracked = pods.filter(isTracked);
  const before = countReleased(job.status, new Set(tracked.map(({ metadata }) => metadata.uid)));
  const succeeded = new Set(before.uncountedTerminatedPods?.succeeded);
  const failed = new Set(before.uncountedTerminatedPods?.failed);
  const isRecorded = ({ metadata: { uid } }: PodView): boolean =>
    succeeded.has(uid) || failed.has(uid);
  const awaited = new Set(predecessors.values());
  const due = tracked.filter(
    (pod) =>
      verdict !== undefined ||
      isDeleting(job) ||
      pod.status.phase === 'Succeeded' ||
      (hasFailed(pod, job) && !awaited.has(pod)),
  );
  const release = due
    .toSorted((a, b) => Number(isRecorded(b)) - Number(isRecorded(a)))
    .slice(0, MAX_RELEASED);
  for (const pod of release) {
    if (isRecorded(pod) || (isIndexed(job) && indexOf(pod, job) === undefined)) continue;
    if (pod.status.phase === 'Succeeded') {
      if (!isIndexed(job)) succeeded.add(pod.metadata.uid);
    } else if ((hasFailed(pod, job) || verdict?.success === false) && failureCounts(pod, job)) {
      failed.add(pod.metadata.uid);
    }
  }
  const status = {
    ...before,
    ...podCounts(survey, pass),
    ...indexLists(survey),
    ...progress(job, pass),
    uncountedTerminatedPods: { succeeded: [...succeeded], failed: [...failed] },
  };
  return { status, release, hasMore: due.length > release.length };
}

/** The third step, for each recorded pod that is no longer tracked. */
export function countReleased(status: Status, tracked: ReadonlySet<string>): Status {
  const { succeeded = [], failed = [] } = status.uncountedTerminatedPods ?? {};
  const left = {
    succeeded: succeeded.filter((uid) => tracked.has(uid)),
    failed: failed.filter((uid) => tracked.has(uid)),
  };
  return {
    ...status,
    succeeded: unlessZero((status.succeeded ?? 0) + succeeded.length - left.succeeded.length),
    failed: unlessZero((status.failed ?? 0) + failed.length - left.failed.length),
    uncountedTerminatedPods: left,
  };
}

/** Ends the Job, unless a pod still runs. Every pod must have been counted. */
export function conclude(
  status: Status,
  { success, reason, message }: Verdict,
  now: number,
): Status {
  if (status.active || status.terminating) return status;
  return {
    ...status,
    conditions: withProbed(
      status,
      { type: success ? 'Complete' : 'Failed', status: 'True', reason, message },
      now,
    ),
    completionTime: success ? timestamp(now) : undefined,
  };
}

function podCounts({ active, terminating }: Survey, { created, deleted }: Pass): Status {
  return {
    active: unlessZero(active.length + created - deleted.length),
    ready: active.filter(isPodReady).length - deleted.filter(isPodReady).length,
    terminating: terminating.length + deleted.length,
  };
}

function indexLists({ job, succeededIndexes, failedIndexes }: Survey): Status {
  if (!isIndexed(job)) return {};
  return {
    succeeded: unlessZero(succeededIndexes.size),
    completedIndexes: succeededIndexes.toString() || undefined,
    failedIndexes:
      job.spec.backoffLimitPerIndex === undefined ? undefined : failedIndexes.toString(),
  };
}

function progress(job: Job, { verdict, now, clearsStartTime }: Pass): Status {
  const {
    spec: { suspend = false, completions },
    status,
  } = job;
  // The API server lets a Job end without a start time only if it had nothing to do.
  const hasStarted = !suspend || (verdict !== undefined && completions !== 0);
  const startTime = status.startTime ?? (hasStarted ? timestamp(now) : undefined);
  if (verdict) {
    const { success, reason, message } = verdict;
    const type = success ? 'SuccessCriteriaMet' : 'FailureTarget';
    return trueCondition(job, type)
      ? { startTime }
      : {
          startTime,
          conditions: withProbed(status, { type, status: 'True', reason, message }, now),
        };
  }
  if (isDeleting(job) || suspend === Boolean(trueCondition(job, 'Suspended'))) return { startTime };
  // Upstream writes the condition again if it has any other message.
  const change = suspend
    ? { status: 'True', reason: 'JobSuspended', message: 'Job suspended' }
    : { status: 'False', reason: 'JobResumed', message: 'Job resumed' };
  const whileSuspended = clearsStartTime ? undefined : startTime;
  return {
    startTime: suspend ? whileSuspended : timestamp(now),
    conditions: withProbed(status, { type: 'Suspended', ...change }, now),
  };
}

function withProbed({ conditions }: Status, condition: JobCondition, now: number): JobCondition[] {
  return withCondition(conditions, { ...condition, lastProbeTime: timestamp(now) }, now);
}
