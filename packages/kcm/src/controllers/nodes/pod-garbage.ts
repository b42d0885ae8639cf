import { compareText, isConditionTrue } from '@outtree/controller-framework';
import type { NodeView } from '../../views/nodes.js';
import type { PodView } from '../../views/pods.js';

const OUT_OF_SERVICE = 'node.kubernetes.io/out-of-service';

/** The finished pods beyond the threshold: evicted ones first, and then the oldest. */
export function surplusPods(finished: readonly PodView[], threshold: number): PodView[] {
  if (threshold <= 0) return [];
  // Stryker disable next-line EqualityOperator: at the threshold, the slice below is empty too
  if (finished.length <= threshold) return [];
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

/** An administrator has said that its machine is off, so no kubelet will end its pods. */
export function isOutOfService(node: NodeView | undefined): boolean {
  if (!node?.spec.taints?.some(({ key }) => key === OUT_OF_SERVICE)) return false;
  return !isConditionTrue(node.status.conditions, 'Ready');
}
