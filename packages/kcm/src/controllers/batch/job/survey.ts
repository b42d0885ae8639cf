import { isDeleting } from '@outtree/controller-framework';
import type { Job } from '@outtree/controller-framework/kinds';
import { isPodActive, isPodFinished, type PodView } from '../../../views/pods.js';
import { IndexSet } from './index-set.js';
import { earlierFailures, finishedAt, hasFailed, indexOf, isIndexed, isTracked } from './pods.js';
import { failureAction, failureCounts } from './policies.js';

/** Where a Job stands, by its status and its pods together. */
export interface Survey {
  readonly job: Job;
  /** Those that are unfinished or still tracked. */
  readonly pods: readonly PodView[];
  readonly active: readonly PodView[];
  readonly terminating: readonly PodView[];
  /** Tracked pods whose outcome the status does not have yet. */
  readonly newlySucceeded: readonly PodView[];
  readonly newlyFailed: readonly PodView[];
  readonly succeeded: number;
  readonly failed: number;
  readonly succeededIndexes: IndexSet;
  readonly failedIndexes: IndexSet;
  /** By index, the failed pod that holds the failure count until its successor exists. */
  readonly predecessors: ReadonlyMap<number, PodView>;
}

export function surveyJob(job: Job, pods: readonly PodView[]): Survey {
  const { spec, status } = job;
  const { succeeded: uncountedSuccesses = [], failed: uncountedFailures = [] } =
    status.uncountedTerminatedPods ?? {};
  const recorded = new Set([...uncountedSuccesses, ...uncountedFailures]);
  const isNew = (pod: PodView): boolean => !recorded.has(pod.metadata.uid);
  const indexesOf = (some: readonly PodView[]): number[] =>
    some.flatMap((pod) => indexOf(pod, job) ?? []);
  const tracked = pods.filter(
    (pod) => isTracked(pod) && (!isIndexed(job) || indexOf(pod, job) !== undefined),
  );
  const newlySucceeded = tracked.filter((pod) => pod.status.phase === 'Succeeded' && isNew(pod));
  const failures = tracked.filter((pod) => hasFailed(pod, job));
  const newlyFailed = failures.filter(isNew);
  const active = pods.filter(isPodActive);

  // The API server refuses an index that is in both lists, so the first outcome stands.
  const failedBefore = IndexSet.parse(status.failedIndexes, spec.completions ?? 0);
  const succeededIndexes = IndexSet.parse(status.completedIndexes, spec.completions ?? 0).with(
    indexesOf(newlySucceeded).filter((index) => !failedBefore.has(index)),
  );
  const failedIndexes = failedBefore.with(
    indexesOf(failures.filter((pod) => failsItsIndex(pod, job))).filter(
      (index) => !succeededIndexes.has(index),
    ),
  );
  const occupied = succeededIndexes.union(failedIndexes).with(indexesOf(active));
  const predecessors = new Map<number, PodView>();
  for (const pod of spec.backoffLimitPerIndex === undefined ? [] : failures.toSorted(byAttempt)) {
    const index = indexOf(pod, job);
    if (index !== undefined && !occupied.has(index)) predecessors.set(index, pod);
  }
  return {
    job,
    pods,
    active,
    terminating: pods.filter((pod) => isDeleting(pod) && !isPodFinished(pod)),
    newlySucceeded,
    newlyFailed,
    succeeded: isIndexed(job)
      ? succeededIndexes.size
      : (status.succeeded ?? 0) + uncountedSuccesses.length + newlySucceeded.length,
    failed:
      (status.failed ?? 0) +
      uncountedFailures.length +
      newlyFailed.filter((pod) => failureCounts(pod, job)).length,
    succeededIndexes,
    failedIndexes,
    predecessors,
  };
}

/** 1 for the first pod of an index. */
export function attemptOf(pod: PodView): number {
  const { counted, ignored } = earlierFailures(pod);
  return counted + ignored + 1;
}

function byAttempt(a: PodView, b: PodView): number {
  return attemptOf(a) - attemptOf(b) || finishedAt(a) - finishedAt(b);
}

function failsItsIndex(pod: PodView, job: Job): boolean {
  const limit = job.spec.backoffLimitPerIndex;
  if (limit === undefined) return false;
  return (
    failureAction(pod, job) === 'FailIndex' ||
    (failureCounts(pod, job) && earlierFailures(pod).counted >= limit)
  );
}
