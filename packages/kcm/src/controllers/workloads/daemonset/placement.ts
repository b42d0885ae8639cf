import { matchesSelector } from '@outtree/controller-framework';
import type { DaemonSet, NodeSelectorTerm } from '@outtree/controller-framework/kinds';
import { remembering } from '../../../views/remembering.js';
import { firstTolerating } from '../../../pods/tolerations.js';
import type { NodeView } from '../../../views/nodes.js';
import { tolerationsOf } from './template.js';

/** `stay` is for a node that keeps the pod it has, and gets no new one. */
export type Fit = 'run' | 'stay' | 'leave';

/** Makes the test of whether the set's pod belongs on a node. */
export const fitOf: (set: DaemonSet) => (node: NodeView) => Fit = remembering((set) => {
  const { nodeName, nodeSelector, affinity } = set.spec.template.spec ?? {};
  const terms =
    affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const tolerations = tolerationsOf(set);
  return (node) => {
    const { name, labels } = node.metadata;
    if (nodeName && nodeName !== name) return 'leave';
    if (!matchesSelector({ matchLabels: nodeSelector }, labels)) return 'leave';
    if (terms && !terms.some((term) => meets(node, term))) return 'leave';
    const repels = (effect: string): boolean =>
      node.spec.taints?.some(
        (taint) => taint.effect === effect && !firstTolerating(tolerations, taint),
      ) ?? false;
    if (repels('NoExecute')) return 'leave';
    return repels('NoSchedule') ? 'stay' : 'run';
  };
});

/** Unlike an empty label selector, an empty term matches nothing. */
function meets(
  { metadata }: NodeView,
  { matchExpressions = [], matchFields = [] }: NodeSelectorTerm,
): boolean {
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchesSelector({ matchExpressions }, metadata.labels) &&
    matchesSelector({ matchExpressions: matchFields }, { 'metadata.name': metadata.name })
  );
}
