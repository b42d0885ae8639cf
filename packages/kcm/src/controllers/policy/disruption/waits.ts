import { controllerOf, findCondition, isDeleting, type Wait } from '@outtree/controller-framework';
import type { PodDisruptionBudget } from '@outtree/controller-framework/kinds';
import { isPodFinished, isPodReady, type PodView } from '../../../views/pods.js';
import { counted, timeOf } from '../../../waits.js';

const RISK = 'A looser budget lets a drain take the workload below what it was meant to keep';

/** Why a budget with this status allows no eviction. */
export function budgetWaits(
  status: PodDisruptionBudget['status'],
  pods: readonly PodView[],
): Wait[] {
  const { disruptionsAllowed, currentHealthy, desiredHealthy, expectedPods } = status;
  if (disruptionsAllowed > 0 || pods.length === 0) return [];
  const message = `It allows no eviction, because it needs ${counted(desiredHealthy, 'healthy pod')} and has ${currentHealthy}`;
  // Such a budget is as its author wrote it, so it has no age and is not listed as stuck.
  if (desiredHealthy >= expectedPods)
    return [
      {
        reason: 'BudgetTooTight',
        message,
        remedy:
          'It leaves no room even when all its pods are ready, so add a replica, lower minAvailable or raise maxUnavailable',
        risk: RISK,
      },
    ];
  const unhealthy = pods.filter(
    (pod) => !isPodFinished(pod) && (isDeleting(pod) || !isPodReady(pod)),
  );
  const owners = new Map(
    pods.flatMap((pod) => {
      const owner = controllerOf(pod);
      return owner ? [[owner.uid, { ...owner, namespace: pod.metadata.namespace }] as const] : [];
    }),
  );
  return [
    {
      reason: 'InsufficientPods',
      message,
      objects: unhealthy.length > 0 ? unhealthy : [...owners.values()],
      since: timeOf(findCondition(status.conditions, 'DisruptionAllowed')?.lastTransitionTime),
      remedy: 'Get its other pods ready, or loosen the budget',
      risk: RISK,
    },
  ];
}
