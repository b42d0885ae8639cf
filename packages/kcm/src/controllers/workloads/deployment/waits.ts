import { findCondition, isDeleting, type Wait } from '@outtree/controller-framework';
import type { Deployment, ReplicaSet } from '@outtree/controller-framework/kinds';
import { isPodFinished, type PodView } from '../../../views/pods.js';
import { counted, timeOf } from '../../../waits.js';
import { terminatingWaits } from '../waits.js';
import { availableIn, isRecreate, sizeOf } from './limits.js';
import { type Family, setsOf } from './scaling.js';
import { isComplete } from './status.js';

/** `family` is as it was found, and `status` as this pass leaves it. */
export function rolloutWaits(
  family: Family,
  status: Deployment['status'],
  podsOf: (set: ReplicaSet) => readonly PodView[],
): Wait[] {
  const { deployment, old } = family;
  if (isComplete(deployment, status) || isDeleting(deployment)) return [];
  const { replicas = 1, paused } = deployment.spec;
  const { updatedReplicas = 0, availableReplicas = 0 } = status;
  const lagging = setsOf(family).filter((set) => availableIn(set) !== sizeOf(set));
  const leaving = isRecreate(deployment)
    ? old.flatMap(podsOf).filter((pod) => isDeleting(pod) && !isPodFinished(pod))
    : [];
  if (leaving.length > 0) return terminatingWaits(leaving);
  const incomplete = {
    reason: 'RolloutIncomplete',
    message: `It wants ${counted(replicas, 'replica')}, and has ${updatedReplicas} up to date and ${availableReplicas} available`,
    objects: lagging,
    since: lastProgress(deployment),
  };
  if (!paused) return [incomplete];
  const pause = {
    reason: 'DeploymentPaused',
    message: 'Its rollout is paused',
    remedy: 'Resume it with kubectl rollout resume',
    risk: 'Every change of the template since the pause is then rolled out',
  };
  return lagging.length > 0 ? [pause, incomplete] : [pause];
}

/** The condition does not tell when a rollout that had finished lost a pod. */
function lastProgress({ metadata, spec, status }: Deployment): number | undefined {
  if (!status.observedGeneration) return timeOf(metadata.creationTimestamp);
  const { reason, lastUpdateTime = '' } = findCondition(status.conditions, 'Progressing') ?? {};
  if (reason === 'ProgressDeadlineExceeded')
    return Date.parse(lastUpdateTime) - (spec.progressDeadlineSeconds ?? 0) * 1000;
  if (reason && reason !== 'NewReplicaSetAvailable') return timeOf(lastUpdateTime);
  const available = findCondition(status.conditions, 'Available');
  return available?.status === 'False' ? timeOf(available.lastTransitionTime) : undefined;
}
