import { findCondition, isDeleting, lookup, withCondition } from '@outtree/controller-framework';
import type { PodDisruptionBudget } from '@outtree/controller-framework/kinds';
import { resolveCount } from '../../../scale/int-or-percent.js';
import { isPodReady, type PodView } from '../../../views/pods.js';

/** An evicted pod that is not being deleted by then is taken to stay. */
export const EVICTION_TIMEOUT_MS = 120_000;
const ALLOWED = 'DisruptionAllowed';

type Status = PodDisruptionBudget['status'];

interface Assessment {
  readonly status: Status;
  /** Pods whose eviction has timed out. */
  readonly notDeleted: readonly PodView[];
  readonly recheckAt: number;
}

/** Whether the budget counts against its owners' replicas, and not against the pods that exist. */
export function needsScale({ spec }: PodDisruptionBudget): boolean {
  return spec.maxUnavailable !== undefined || typeof spec.minAvailable === 'string';
}

export function assess(
  budget: PodDisruptionBudget,
  pods: readonly PodView[],
  scale: number,
  now: number,
): Assessment {
  const { maxUnavailable, minAvailable } = budget.spec;
  const expectedPods = typeof minAvailable === 'number' ? pods.length : scale;
  const desiredHealthy =
    maxUnavailable === undefined
      ? resolveCount(minAvailable, scale, Math.ceil)
      : Math.max(scale - resolveCount(maxUnavailable, scale, Math.ceil), 0);

  const evicted = new Map<string, string>();
  const notDeleted: PodView[] = [];
  let [currentHealthy, recheckAt] = [0, Infinity];
  for (const pod of pods.filter((each) => !isDeleting(each))) {
    const evictedAt = lookup(budget.status.disruptedPods, pod.metadata.name);
    // Stryker disable next-line StringLiteral: any text that is no date gives NaN
    const timeoutAt = Date.parse(evictedAt ?? '') + EVICTION_TIMEOUT_MS;
    if (evictedAt && timeoutAt > now) {
      evicted.set(pod.metadata.name, evictedAt);
      recheckAt = Math.min(recheckAt, timeoutAt);
      continue;
    }
    if (evictedAt) notDeleted.push(pod);
    if (isPodReady(pod)) currentHealthy++;
  }

  const disruptionsAllowed = expectedPods > 0 ? Math.max(currentHealthy - desiredHealthy, 0) : 0;
  const observedGeneration = budget.metadata.generation;
  const verdict =
    disruptionsAllowed > 0
      ? { status: 'True', reason: 'SufficientPods' }
      : { status: 'False', reason: 'InsufficientPods' };
  const conditions = withCondition(
    budget.status.conditions,
    { type: ALLOWED, ...verdict, message: '', observedGeneration },
    now,
  );
  const disruptedPods = Object.fromEntries(evicted);
  return {
    status: {
      observedGeneration,
      expectedPods,
      desiredHealthy,
      currentHealthy,
      disruptionsAllowed,
      disruptedPods,
      conditions,
    },
    notDeleted,
    recheckAt,
  };
}

/** A budget that cannot be worked out allows nothing. */
export function closed({ status }: PodDisruptionBudget, message: string, now: number): Status {
  if (
    status.disruptionsAllowed === 0 &&
    findCondition(status.conditions, ALLOWED)?.reason === 'SyncFailed'
  )
    return status;
  const condition = {
    type: ALLOWED,
    status: 'False',
    reason: 'SyncFailed',
    message,
    observedGeneration: status.observedGeneration,
  };
  return {
    ...status,
    disruptionsAllowed: 0,
    conditions: withCondition(status.conditions, condition, now),
  };
}
