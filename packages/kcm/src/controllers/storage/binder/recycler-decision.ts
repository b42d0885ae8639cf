import { annotationOf, isDeleting } from '@outtree/controller-framework';
import type { PersistentVolume } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../../views/pods.js';
import { RECYCLES, releaseOf } from './recycler-pod.js';

/** A failed pod stays until it is this old, for its log and so that retries are spaced. */
const RETRY_AFTER_MS = 60_000;

/**
 * - `discard`: the pod was made for another release, and proves nothing about this one.
 * - `free`: the volume is empty.
 * - `retry`: as `fail`, and the pod makes way for another.
 */
type Step = 'wait' | 'discard' | 'free' | 'fail' | 'retry';

/** What follows from the pod that has the name of a released volume's recycler. */
export function recyclingStep(volume: PersistentVolume, pod: PodView, now: number): Step {
  if (isDeleting(pod)) return 'wait';
  if (annotationOf(pod, RECYCLES) !== releaseOf(volume)) return 'discard';
  if (pod.status.phase === 'Succeeded') return 'free';
  if (pod.status.phase !== 'Failed') return 'wait';
  return now - Date.parse(pod.metadata.creationTimestamp) >= RETRY_AFTER_MS ? 'retry' : 'fail';
}

/** Those of the pods that were made for this very volume, and are not yet being deleted. */
export function recyclersOf({ metadata }: PersistentVolume, pods: readonly PodView[]): PodView[] {
  return pods.filter(
    (pod) => annotationOf(pod, RECYCLES)?.startsWith(`${metadata.uid}/`) && !isDeleting(pod),
  );
}
