import { compareText, isConditionTrue, isDeleting } from '@outtree/controller-framework';
import type { NodeView } from '../../views/nodes.js';
import type { PodView } from '../../views/pods.js';

const OUT_OF_SERVICE = 'node.kubernetes.io/out-of-service';

/** The finished pods beyond the threshold: evicted ones first, and then the oldest. */
export function surplusPods(finished: readonly PodView[], threshold: number): PodView[] {
  if (threshold <= 0 || finished.length <= threshold) return [];
  const evicted = ({ status }: PodView): number =>
    Number(status.phase === 'Failed' && status.reason === 'Evicted');
  return finished
    .toSorted(
      (a, b) =>
        evicted(b) - evicted(a) ||
        compareText(a.metadata.creationTimestamp, b.metadata.creationTimestamp) ||
        compareText(a.metadata.name, b.metadata.name),
    )
    .slice(0, finished.length - threshold);
}

/** Why no kubelet will ever finish this pod's deletion, if none will. */
export function abandonment(
  pod: PodView,
  node: NodeView | undefined,
): 'unscheduled' | 'out-of-service' | undefined {
  if (!isDeleting(pod)) return undefined;
  if (!pod.spec.nodeName) return 'unscheduled';
  const retired =
    node?.spec.taints?.some(({ key }) => key === OUT_OF_SERVICE) &&
    !isConditionTrue(node.status.conditions, 'Ready');
  return retired ? 'out-of-service' : undefined;
}
