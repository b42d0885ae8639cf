import { isDeleting, type Wait } from '@outtree/controller-framework';
import type { StatefulSet } from '@outtree/controller-framework/kinds';
import { isPodReady } from '../../../views/pods.js';
import { counted } from '../../../waits.js';
import { onDeleteWait, podWaits } from '../waits.js';
import { ordinalOf, revisionOf } from './identity.js';
import { isInRollout, type Plan, type Snapshot, strategyOf } from './plan.js';

export function statefulSetWaits(
  { set, pods, update, now }: Snapshot,
  { blocker }: Plan,
  { availableReplicas = 0, updatedReplicas = 0 }: StatefulSet['status'],
): Wait[] {
  const counts = [availableReplicas, updatedReplicas, set.spec.replicas ?? 1];
  if (isDeleting(set) || counts.every((count) => count === pods.length)) return [];
  const waits = podWaits(pods, set.spec.minReadySeconds, now);
  const outdated = pods.filter((pod) => revisionOf(pod) !== update && !isDeleting(pod));
  const held = outdated.filter((pod) => !isInRollout(set, ordinalOf(pod)));
  if (blocker && outdated.includes(blocker) && !held.includes(blocker) && !isPodReady(blocker))
    waits.push({
      reason: 'RolloutBlocked',
      message: `Pod ${blocker.metadata.name} is outdated, and is not replaced until it is ready`,
      remedy: 'If it cannot become ready, delete it',
      risk: 'It loses whatever is not on its volumes',
    });
  if (held.length > 0 && strategyOf(set) === 'OnDelete') waits.push(onDeleteWait(held.length));
  if (held.length > 0 && strategyOf(set) === 'RollingUpdate')
    waits.push({
      reason: 'Partitioned',
      message: `The partition leaves ${counted(held.length, 'pod')} outdated`,
      remedy: 'Lower spec.updateStrategy.rollingUpdate.partition',
      risk: 'Those pods are then replaced',
    });
  return waits;
}
