import { findCondition, isDeleting } from '@outtree/controller-framework';
import type { StatefulSet } from '@outtree/controller-framework/kinds';
import { unlessZero } from '../family.js';
import { isPodFinished, isPodReady, type PodView } from '../../../views/pods.js';
import { isAvailable } from '../availability.js';
import { ordinalOf, revisionOf } from './identity.js';
import { isInRollout, type Snapshot } from './plan.js';

const PATIENCE_MS = 5 * 60_000;

export function statefulSetStatus(
  { set, pods, current, update, now }: Snapshot,
  justDeleted: readonly PodView[] = [],
): StatefulSet['status'] {
  const { replicas, minReadySeconds, updateStrategy } = set.spec;
  const ready = pods.filter((pod) => pod.status.phase === 'Running' && isPodReady(pod));
  const deleted = new Set(justDeleted);
  const countAt = (revision: string): number =>
    pods.filter((pod) => revisionOf(pod) === revision && !isDeleting(pod) && !deleted.has(pod))
      .length;
  const isRolledOut =
    updateStrategy?.type !== 'OnDelete' &&
    [pods.length, ready.length, countAt(update)].every((count) => count === replicas);
  const currentRevision = isRolledOut ? update : current;
  return {
    ...set.status,
    observedGeneration: set.metadata.generation,
    replicas: pods.length,
    readyReplicas: unlessZero(ready.length),
    availableReplicas: ready.filter((pod) => isAvailable(pod, minReadySeconds, now)).length,
    currentRevision,
    currentReplicas: unlessZero(countAt(currentRevision)),
    updateRevision: update,
    updatedReplicas: unlessZero(countAt(update)),
  };
}

/**
 * When to tell the user that the rollout waits for a pod which only they may delete: at once if its
 * revision has been given up, and otherwise once it has had time to start.
 */
export function blockedSince({ set, current, update }: Snapshot, blocker: PodView): number {
  const isOutdated = revisionOf(blocker) !== update && isInRollout(set, ordinalOf(blocker));
  if (!isOutdated || isPodReady(blocker) || isDeleting(blocker) || isPodFinished(blocker))
    return Infinity;
  if (revisionOf(blocker) !== current) return -Infinity;
  const since = findCondition(blocker.status.conditions, 'Ready')?.lastTransitionTime;
  return Date.parse(since ?? blocker.metadata.creationTimestamp) + PATIENCE_MS;
}
