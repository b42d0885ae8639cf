import type { Node, Pod } from '../../kinds/core.js';
import { matchesSelector } from '../../values/selector.js';

/** Only a node lifecycle controller removes this, and a test may run none. */
const NEW_NODE_TAINT = 'node.kubernetes.io/not-ready';

/** The little of scheduling that tests need: node selectors, required node affinity and taints. */
export function fits({ spec }: Pod, { metadata, spec: node }: Node): boolean {
  const terms =
    spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const tolerates = (key: string): boolean =>
    spec.tolerations?.some(
      (toleration) =>
        toleration.key === key || (!toleration.key && toleration.operator === 'Exists'),
    ) ?? false;
  return (
    matchesSelector({ matchLabels: spec.nodeSelector }, metadata.labels) &&
    (terms?.some(
      ({ matchExpressions, matchFields }) =>
        matchesSelector({ matchExpressions }, metadata.labels) &&
        matchesSelector({ matchExpressions: matchFields }, { 'metadata.name': metadata.name }),
    ) ??
      true) &&
    (!node.unschedulable || tolerates('node.kubernetes.io/unschedulable')) &&
    (node.taints ?? []).every(
      ({ key, effect }) =>
        effect === 'PreferNoSchedule' || key === NEW_NODE_TAINT || tolerates(key),
    )
  );
}
