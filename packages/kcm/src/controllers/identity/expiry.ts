import {
  isDeleting,
  type KubeObject,
  type Outcome,
  requeueAt,
} from '@outtree/controller-framework';

const POD_REQUEST_LIFE_MS = 15 * 60_000;

/** A PodCertificateRequest expires whether or not it was answered. */
export function podRequestExpiry({ metadata }: KubeObject): number {
  return Date.parse(metadata.creationTimestamp) + POD_REQUEST_LIFE_MS;
}

/** Whether to delete an object now, and otherwise when to look at it again. */
export function expiryStep(object: KubeObject, expiresAt: number, now: number): 'delete' | Outcome {
  if (isDeleting(object)) return undefined;
  return expiresAt > now ? requeueAt(now, expiresAt) : 'delete';
}
