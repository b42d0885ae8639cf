import { backoffDelay, groupBy } from '@outtree/controller-framework';
import { greatest } from '../../../numbers.js';
import type { LazyPod } from '../../../pods/writes.js';
import { inScaleDownOrder } from '../../../pods/scale-down-order.js';
import type { PodView } from '../../../views/pods.js';
import {
  earlierFailures,
  finishedAt,
  indexOf,
  isIndexed,
  newIndexedPod,
  newPod,
  waitsForTermination,
} from './pods.js';
import { failureCounts } from './policies.js';
import { attemptOf, type Survey } from './survey.js';

const MAX_WRITES_PER_PASS = 500;
export const POD_BACKOFF = { initialMs: 10_000, maxMs: 600_000 };

/** The failures since the last success. */
export interface Streak {
  readonly failures: number;
  readonly lastFailedAt: number;
  /** The pods that the last pass saw, which must not count again. */
  readonly seen: ReadonlySet<string>;
}

export const NO_STREAK: Streak = { failures: 0, lastFailedAt: 0, seen: new Set() };

export function extendStreak(streak: Streak, { newlySucceeded, newlyFailed }: Survey): Streak {
  const times = (pods: readonly PodView[]): number[] =>
    pods.filter(({ metadata }) => !streak.seen.has(metadata.uid)).map(finishedAt);
  const succeededAt = greatest(times(newlySucceeded));
  const failures = times(newlyFailed).filter((time) => time > succeededAt);
  return {
    failures: failures.length + (succeededAt === -Infinity ? streak.failures : 0),
    lastFailedAt: greatest([streak.lastFailedAt, ...failures]),
    seen: new Set([...newlySucceeded, ...newlyFailed].map(({ metadata }) => metadata.uid)),
  };
}

export interface Staffing {
  readonly create: readonly LazyPod[];
  readonly remove: readonly PodView[];
  /** When a back-off ends. */
  readonly retryAt?: number;
}

/** The pods to add or remove for a Job that goes on. */
export function staff(survey: Survey, streak: Streak, now: number): Staffing {
  const { job, active, terminating } = survey;
  const wanted = wantedActive(survey);
  const remove = surplus(survey, wanted).slice(0, MAX_WRITES_PER_PASS);
  const holdingPlaces = waitsForTermination(job) ? [...active, ...terminating] : active;
  const missing = Math.min(wanted - holdingPlaces.length, MAX_WRITES_PER_PASS);
  if (remove.length > 0 || missing <= 0) return { create: [], remove };

  const perIndex = job.spec.backoffLimitPerIndex !== undefined;
  if (!perIndex && streak.failures > 0) {
    const retryAt = streak.lastFailedAt + backoffDelay(POD_BACKOFF, streak.failures);
    if (retryAt > now) return { create: [], remove, retryAt };
  }
  if (!isIndexed(job))
    return { create: Array.from({ length: missing }, () => () => newPod(job)), remove };
  const indexes = survey.succeededIndexes
    .union(survey.failedIndexes)
    .with(holdingPlaces.flatMap((pod) => indexOf(pod, job) ?? []))
    .gaps(missing, job.spec.completions ?? 0);
  return perIndex
    ? retryIndexes(survey, indexes, now)
    : { create: indexes.map((index) => () => newIndexedPod(job, index)), remove };
}

function wantedActive({ job: { spec }, active, succeeded }: Survey): number {
  const { parallelism = 1, completions, suspend } = spec;
  if (suspend) return 0;
  // Without a number of completions, the first success means that the work has run out.
  if (completions === undefined) return succeeded > 0 ? active.length : parallelism;
  return Math.max(Math.min(completions - succeeded, parallelism), 0);
}

/** Pods without an index of their own go in any case. */
function surplus({ job, active }: Survey, wanted: number): PodView[] {
  const misfits = !isIndexed(job)
    ? []
    : [...groupBy(active, (pod) => indexOf(pod, job))].flatMap(([index, pods]) => {
        if (index === undefined) return pods;
        // Stryker disable next-line ConditionalExpression,EqualityOperator: it only saves a sort
        return pods.length > 1 ? inScaleDownOrder(pods).slice(0, -1) : [];
      });
  const further = active.length - misfits.length - wanted;
  // Stryker disable next-line EqualityOperator: zero further pods add nothing below
  if (further <= 0) return misfits;
  const going = new Set(misfits);
  return [
    ...misfits,
    ...inScaleDownOrder(active.filter((pod) => !going.has(pod))).slice(0, further),
  ];
}

function retryIndexes(
  { job, predecessors }: Survey,
  indexes: readonly number[],
  now: number,
): Staffing {
  const create: LazyPod[] = [];
  let retryAt = Infinity;
  for (const index of indexes) {
    const last = predecessors.get(index);
    const dueAt = last ? finishedAt(last) + backoffDelay(POD_BACKOFF, attemptOf(last)) : now;
    const failures = { counted: 0, ignored: 0, ...(last && earlierFailures(last)) };
    if (last) failures[failureCounts(last, job) ? 'counted' : 'ignored']++;
    if (dueAt > now) retryAt = Math.min(retryAt, dueAt);
    else create.push(() => newIndexedPod(job, index, failures));
  }
  return { create, remove: [], retryAt };
}
