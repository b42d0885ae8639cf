import {
  controllerOf,
  exponentialBuckets,
  groupBy,
  type KubeObject,
  type Setup,
  type Store,
} from '@outtree/controller-framework';
import { least } from '../../../numbers.js';
import { inScaleDownOrder } from '../../../pods/scale-down-order.js';
import { isPodActive, isPodReady, type PodView } from '../../../views/pods.js';

type SurplusPicker = (set: KubeObject, active: readonly PodView[], count: number) => PodView[];

/** Makes the function that picks which pods of a set go when it has too many. */
export function surplusPicker(
  { gates, metrics, clock }: Pick<Setup, 'gates' | 'metrics' | 'clock'>,
  sets: Store<KubeObject>,
  pods: Store<PodView>,
): SurplusPicker {
  const ageRatio = metrics.histogram({
    name: 'replicaset_controller_sorting_deletion_age_ratio',
    help: 'The age of each ready pod that a scale-down deletes, over that of the youngest ready pod.',
    buckets: exponentialBuckets(0.25, 2, 6),
  });
  return (set, active, count) => {
    const now = clock.now();
    // The pods of a Deployment's other ReplicaSets crowd a node too.
    const owner = controllerOf(set)?.uid;
    const siblings = owner
      ? sets.ownedBy({ ...set, metadata: { ...set.metadata, uid: owner } })
      : [];
    const byNode = groupBy(
      siblings.flatMap((sibling) => pods.ownedBy(sibling)).filter(isPodActive),
      ({ spec }) => spec.nodeName,
    );
    const surplus = inScaleDownOrder(active, {
      honoursDeletionCost: gates.enabled('PodDeletionCost'),
      crowding: ({ spec }) => byNode.get(spec.nodeName)?.length ?? 0,
      roughAgesAt: now,
    }).slice(0, count);

    const ageOf = (pod: PodView): number =>
      Math.max(now - Date.parse(pod.metadata.creationTimestamp), 1);
    const youngest = least(active.filter(isPodReady).map(ageOf));
    for (const pod of surplus.filter(isPodReady))
      ageRatio.observe(Math.floor(ageOf(pod) / youngest));
    return surplus;
  };
}
