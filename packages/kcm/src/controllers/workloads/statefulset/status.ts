import { findCondition, isDeleting, withCondition } from '@outtree/controller-framework';
import type { StatefulSet } from '@outtree/controller-framework/kinds';
import { unlessZero } from '../family.js';
import { isPodFinished, isPodReady, type PodView } from '../../../views/pods.js';
import { isAvailable } from '../availability.js';
import { ordinalOf, revisionOf } from './identity.js';
import { awaitingRecreation, isInRollout, type Snapshot, strategyOf } from './plan.js';

const PATIENCE_MS = 5 * 60_000;
const RECREATING = {
  status: 'True',
  reason: 'RecreateInProgress',
  message: 'The old pods go first, and then the new ones are made',
};
const RECREATED = {
  status: 'False',
  reason: 'RecreateCompleted',
  message: 'Every pod is new and ready',
};

export function statefulSetStatus(
  snapshot: Snapshot,
  justDeleted: readonly PodView[] = [],
): StatefulSet['status'] {
  const { set, pods, current, update, now, completesOnDelete = false } = snapshot;
  const { replicas, minReadySeconds } = set.spec;
  const ready = pods.filter((pod) => pod.status.phase === 'Running' && isPodReady(pod));
  const deleted = new Set(justDeleted);
  const countAt = (revision: string): number =>
    pods.filter((pod) => revisionOf(pod) === revision && !isDeleting(pod) && !deleted.has(pod))
      .length;
  const isRolledOut =
    (completesOnDelete || strategyOf(set) !== 'OnDelete') &&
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
    conditions: withRecreation(snapshot, isRolledOut),
  };
}

/** Under `Recreate`, `Progressing` is true from the first delete until all new pods are ready. */
function withRecreation(
  snapshot: Snapshot,
  isRolledOut: boolean,
): StatefulSet['status']['conditions'] {
  const { set, current, update, now } = snapshot;
  const { conditions } = set.status;
  if (strategyOf(set) !== 'Recreate') return conditions;
  const stored = findCondition(conditions, 'Progressing');
  const hasBegun = current !== update || awaitingRecreation(snapshot).length > 0;
  const wanted = isRolledOut ? RECREATED : RECREATING;
  const isDue = hasBegun || (isRolledOut && stored !== undefined);
  return isDue && stored?.reason !== wanted.reason
    ? withCondition(conditions, { type: 'Progressing', ...wanted }, now)
    : conditions;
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
