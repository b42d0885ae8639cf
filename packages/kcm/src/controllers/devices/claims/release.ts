import {
  type Context,
  controllerKey,
  controllerOf,
  hasFinalizer,
  isDeleting,
  keyOf,
  removeFinalizer,
  type Store,
  type Whole,
} from '@outtree/controller-framework';
import { Pod, ResourceClaim } from '@outtree/controller-framework/kinds';
import type { PodView } from '../../../views/pods.js';
import { isDone, isPod } from '../pod-claims.js';

/** The scheduler adds it before it allocates. */
const FINALIZER = 'resource.kubernetes.io/delete-protection';

/** For `claims.index`: the pods whose end may free this claim. */
export function podKeysOf(claim: ResourceClaim): string[] {
  const { namespace } = claim.metadata;
  const consumers = (claim.status.reservedFor ?? []).filter(isPod);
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
function isUnused(claim: ResourceClaim): boolean {
  const { allocation, reservedFor } = claim.status;
  return hasFinalizer(claim, FINALIZER) && !allocation && !reservedFor?.length;
}

export async function releaseClaim(
  cached: Whole<ResourceClaim>,
  { pods, inherited }: { readonly pods: Store<PodView>; readonly inherited: boolean },
  { client, failures }: Context,
): Promise<void> {
  const { namespace } = cached.metadata;
  const hasEnded = async ({ name, uid }: { name: string; uid: string }): Promise<boolean> => {
    const known = pods.get({ namespace, name });
    // The claim's watch may be ahead of the pods', so only the API server can say that one is gone.
    const pod = known?.metadata.uid === uid ? known : await client.get(Pod, { namespace, name });
    return pod?.metadata.uid !== uid || isDone(pod);
  };
  const ended = new Set<string>();
  for (const consumer of cached.status.reservedFor ?? [])
    if (isPod(consumer) && (await hasEnded(consumer))) ended.add(consumer.uid);

  const { status, freed } = afterRelease(cached, ended);
  const claim = await client.updateStatus(ResourceClaim, cached, status);
  // The next run, which this write triggers, deletes the claim if its pod made it.
  if (freed || ((failures > 0 || inherited) && isUnused(claim)))
    return removeFinalizer(client, ResourceClaim, claim, FINALIZER);

  // If the owner is gone, the garbage collector deletes the claim.
  const owner = pods.get(controllerKey(claim, Pod) ?? '') && controllerOf(claim);
  if (owner && !status.reservedFor?.length && !isDeleting(claim) && (await hasEnded(owner)))
    await client.delete(ResourceClaim, claim, { ifUnchanged: true });
}
