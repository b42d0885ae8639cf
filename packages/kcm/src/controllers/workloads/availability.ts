import { findCondition } from '@outtree/controller-framework';
import { least } from '../../numbers.js';
import type { PodView } from '../../views/pods.js';

/** When the pod has been ready for `minReadySeconds`. Infinity while it is not ready. */
function availableAt(pod: PodView, minReadySeconds = 0): number {
  const ready = findCondition(pod.status.conditions, 'Ready');
  if (ready?.status !== 'True') return Infinity;
  if (minReadySeconds === 0) return -Infinity;
  const since = ready.lastTransitionTime;
  return since ? Date.parse(since) + minReadySeconds * 1000 : Infinity;
}

export function isAvailable(
  pod: PodView,
  minReadySeconds: number | undefined,
  now: number,
): boolean {
  return availableAt(pod, minReadySeconds) <= now;
}

/** When the next pod becomes available, which no watch will tell. */
export function nextAvailableAt(
  pods: readonly PodView[],
  minReadySeconds: number | undefined,
  now: number,
): number {
  if (!minReadySeconds) return Infinity;
  const times = pods.map((pod) => availableAt(pod, minReadySeconds));
  return least(times.filter((time) => time > now));
}
