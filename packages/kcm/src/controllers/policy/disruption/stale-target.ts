import { findCondition, isDeleting } from '@outtree/controller-framework';
import { DISRUPTION_TARGET } from '../../../pods/disruption-target.js';
import type { PodView } from '../../../views/pods.js';
import { EVICTION_TIMEOUT_MS } from './budget.js';

/** When the disruption that was announced on the pod counts as one that did not come. */
export function staleAt(pod: PodView): number {
  const target = findCondition(pod.status.conditions, DISRUPTION_TARGET);
  if (target?.status !== 'True' || target.reason === 'TerminationByKubelet' || isDeleting(pod))
    return Infinity;
  return (
    Date.parse(target.lastTransitionTime ?? pod.metadata.creationTimestamp) + EVICTION_TIMEOUT_MS
  );
}
