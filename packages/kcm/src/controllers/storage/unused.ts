// A claim's `Unused` condition. Tools delete claims by it, and by how long it has been true.
import { findCondition, isDeleting, withCondition } from '@outtree/controller-framework';
import type { PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { containerStatusesOf, isPodFinished, type PodView } from '../../views/pods.js';
import { mountsClaim, volumesNaming } from './claims.js';

const TYPE = 'Unused';
const USED = {
  status: 'False',
  reason: 'PodUsingPVC',
  message: 'A pod that has not ended names this claim',
};
const UNUSED = {
  status: 'True',
  reason: 'NoPodsUsingPVC',
  message: 'No pod names this claim, except such as have ended',
};

/** None of its containers runs, or will. */
export function hasStopped(pod: PodView): boolean {
  return (
    isPodFinished(pod) ||
    (isDeleting(pod) && !containerStatusesOf(pod).some(({ running }) => running))
  );
}

/** Unlike for the finalizer, a pod counts before it has a Node, and not after it has ended. */
export function usesClaim(pod: PodView, claim: PersistentVolumeClaim): boolean {
  return (
    !hasStopped(pod) &&
    volumesNaming(pod, claim.metadata.name).some((volume) => mountsClaim(pod, volume, claim))
  );
}

/** Whether the condition must be written. A claim gets one once it is bound, as its binder is done then. */
export function misreports(claim: PersistentVolumeClaim, isUsed: boolean): boolean {
  const stated = findCondition(claim.status.conditions, TYPE)?.status;
  const isKept = claim.status.phase === 'Bound' || stated !== undefined;
  return isKept && !isDeleting(claim) && stated !== (isUsed ? USED : UNUSED).status;
}

export function statusWithUse(
  { status }: PersistentVolumeClaim,
  isUsed: boolean,
  now: number,
): PersistentVolumeClaim['status'] {
  const wanted = { type: TYPE, ...(isUsed ? USED : UNUSED) };
  return { ...status, conditions: withCondition(status.conditions, wanted, now) };
}
