import {
  controllerKey,
  controllerOf,
  hasFinalizer,
  isDeleting,
  keyOf,
  type OwnerReference,
} from '@outtree/controller-framework';
import { Pod } from '@outtree/controller-framework/kinds';
import { type ResourceClaim } from '../../../kinds.js';
import { isDone, isPod } from '../pod-claims.js';

/** The scheduler adds it before it allocates. */
export const FINALIZER = 'resource.kubernetes.io/delete-protection';

/** For `claims.index`: the pods whose end may free this claim. */
export function podKeysOf(claim: ResourceClaim): string[] {
  const { namespace } = claim.metadata;
  const consumers = claim.status.reservedFor?.filter(isPod) ?? [];
  const keys = [
    ...consumers.map(({ name }) => keyOf({ namespace, name })),
    controllerKey(claim, Pod),
  ];
  return [...new Set(keys)].filter((key) => key !== undefined);
}

/** The claim's status without the consumers that have ended, and whether that frees its devices. */
export function afterRelease(
  claim: ResourceClaim,
  endedUids: ReadonlySet<string>,
): { readonly status: ResourceClaim['status']; readonly freed: boolean } {
  const reservedFor = claim.status.reservedFor?.filter(({ uid }) => !endedUids.has(uid));
  // A claim that is allocated and was never reserved is about to be.
  const freed =
    !reservedFor?.length &&
    hasFinalizer(claim, FINALIZER) &&
    (endedUids.size > 0 || isDeleting(claim));
  const devices = freed ? { allocation: undefined, devices: undefined } : {};
  return { status: { ...claim.status, reservedFor, ...devices }, freed };
}

/**
 * As a run leaves it that freed the devices and was then cut short. The scheduler also passes
 * through this, and adds the finalizer again if it loses that race.
 */
export function isUnused(claim: ResourceClaim): boolean {
  const { allocation, reservedFor } = claim.status;
  return hasFinalizer(claim, FINALIZER) && !allocation && !reservedFor?.length;
}

/** Whether the pod with this UID will never run again, given the one that has its name now. */
export function isOver(uid: string, namesake: Parameters<typeof isDone>[0] | undefined): boolean {
  return namesake?.metadata.uid !== uid || isDone(namesake);
}

/** The owner whose end is the claim's too. There is none while the claim is reserved or leaving. */
export function lastUserOf(claim: ResourceClaim): OwnerReference | undefined {
  return claim.status.reservedFor?.length || isDeleting(claim) ? undefined : controllerOf(claim);
}
