import {
  type Context,
  controllerKey,
  removeFinalizer,
  type Store,
  type Whole,
} from '@outtree/controller-framework';
import { Pod } from '@outtree/controller-framework/kinds';
import { ResourceClaim } from '../../../kinds.js';
import type { PodView } from '../../../views/pods.js';
import { isPod } from '../pod-claims.js';
import { afterRelease, FINALIZER, isOver, isUnused, lastUserOf } from './reservations.js';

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
    return isOver(uid, pod);
  };
  const ended = new Set<string>();
  for (const consumer of cached.status.reservedFor ?? [])
    if (isPod(consumer) && (await hasEnded(consumer))) ended.add(consumer.uid);

  const { status, freed } = afterRelease(cached, ended);
  const claim = await client.updateStatus(ResourceClaim, cached, status);
  // The next run, which this write triggers, deletes the claim if its pod made it.
  if (freed || ((failures > 0 || inherited) && isUnused(claim)))
    return removeFinalizer(client.because('ClaimUnused'), ResourceClaim, claim, FINALIZER);

  // If the owner is gone, the garbage collector deletes the claim.
  const owner = pods.get(controllerKey(claim, Pod) ?? '') && lastUserOf(claim);
  if (owner && (await hasEnded(owner)))
    await client.because('ClaimUnused').delete(ResourceClaim, claim, { ifUnchanged: true });
}
