import { isNodeReady, isTaintedOutOfService, type NodeView } from '../../views/nodes.js';
import type { PodView } from '../../views/pods.js';
import { olderFirst } from '../workloads/family.js';

/** The finished pods beyond the threshold: evicted ones first, and then the oldest. */
export function surplusPods(finished: readonly PodView[], threshold: number): PodView[] {
  if (threshold <= 0) return [];
  // Stryker disable next-line EqualityOperator: at the threshold, the slice below is empty too
  if (finished.length <= threshold) return [];
  const evicted = ({ status }: PodView): number =>
    Number(status.phase === 'Failed' && status.reason === 'Evicted');
  return finished
    .toSorted((a, b) => evicted(b) - evicted(a) || olderFirst(a, b))
    .slice(0, finished.length - threshold);
}

/** An administrator has said that its machine is off, so no kubelet will end its pods. */
export function isOutOfService(node: NodeView | undefined): boolean {
  return node !== undefined && isTaintedOutOfService(node) && !isNodeReady(node);
}
