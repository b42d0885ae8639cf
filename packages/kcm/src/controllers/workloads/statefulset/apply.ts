import { type Context, ReconcileError } from '@outtree/controller-framework';
import { Pod, type StatefulSet } from '@outtree/controller-framework/kinds';
import { createPod, deletePods } from '../../../pods/writes.js';
import { inGrowingBatches } from '../../../pods/slow-start.js';
import { isPodFinished, type PodView } from '../../../views/pods.js';
import type { Claims } from './claims.js';
import {
  draftPod,
  hasIdentity,
  identityLabels,
  isWanted,
  ordinalOf,
  unmountedVolume,
  type Version,
} from './identity.js';
import type { Plan } from './plan.js';
import type { Slot } from './retention.js';

/** The part of a plan that needs a write. */
interface Work {
  readonly repair: readonly PodView[];
  readonly provide: readonly PodView[];
  readonly create: readonly number[];
  readonly remove: readonly PodView[];
}

export function workIn(plan: Plan, set: StatefulSet, claims: Claims): Work {
  const isAmiss = (pod: PodView): boolean =>
    isWanted(set, ordinalOf(pod)) && (!hasIdentity(pod) || unmountedVolume(set, pod) !== undefined);
  return {
    repair: plan.tend.filter((pod) => isAmiss(pod) || claims.needOwners(slotOf(set, pod))),
    provide: plan.pending.filter((pod) => claims.areMissing(slotOf(set, pod))),
    create: plan.create,
    remove: [...plan.replace, ...plan.remove],
  };
}

interface Means {
  readonly set: StatefulSet;
  readonly claims: Claims;
  readonly versionFor: (ordinal: number) => Version;
  readonly onDeleted: (pod: PodView) => void;
}

/** Stops at the first failure: a pod must not go before its claims have their owners. */
export async function carryOut(work: Work, means: Means, context: Context): Promise<void> {
  const { set, claims, versionFor, onDeleted } = means;
  await inGrowingBatches(work.repair, (pod) => repair(pod, means, context));
  await inGrowingBatches(work.provide, (pod) => claims.createMissing(slotOf(set, pod), context));
  await inGrowingBatches(work.create, async (ordinal) => {
    // Asked only in its turn, as a set can have thousands of claims for each of 500 ordinals.
    if (claims.areDoomed({ set, ordinal })) return;
    await claims.setOwners({ set, ordinal }, context);
    await claims.createMissing({ set, ordinal }, context);
    await createPod(context, set, draftPod(set, ordinal, versionFor(ordinal)));
  });
  const reasonFor = (pod: PodView): string => {
    if (!isWanted(set, ordinalOf(pod))) return 'ScaledDown';
    return isPodFinished(pod) ? 'PodEnded' : 'PodOutdated';
  };
  await inGrowingBatches(work.remove, async (pod) => {
    const { done, error } = await deletePods(context, set, [pod], reasonFor);
    if (error) throw error;
    done.forEach(onDeleted);
  });
}

async function repair(pod: PodView, { set, claims }: Means, context: Context): Promise<void> {
  const { name } = pod.metadata;
  const slot = slotOf(set, pod);
  await claims.setOwners(slot, context);
  if (!isWanted(set, slot.ordinal)) return;
  const volume = unmountedVolume(set, pod);
  if (volume !== undefined) {
    const message = `Pod ${name} does not take volume ${volume} from its claim, and a pod's volumes cannot change. Delete the pod to have it made anew`;
    throw new ReconcileError('FailedUpdate', message);
  }
  const labels = identityLabels(set, slot.ordinal);
  if (!hasIdentity(pod))
    await context.client.because('IdentityMissing', set).patch(Pod, pod, { metadata: { labels } });
  context.events.normal(set, 'SuccessfulUpdate', `Brought pod ${name} and its claims in line`);
}

function slotOf(set: StatefulSet, pod: PodView): Slot {
  return { set, ordinal: ordinalOf(pod), pod };
}
