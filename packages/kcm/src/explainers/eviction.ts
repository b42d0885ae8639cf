// What the API server would answer to an eviction. It goes by each budget's stored status.
import {
  annotationOf,
  controllerOf,
  type Finding,
  groupBy,
  type Inquiry,
  isConditionTrue,
  isDeleting,
  keyOf,
  matchesSelector,
  type Wait,
} from '@outtree/controller-framework';
import { Node, Pod, PodDisruptionBudget } from '@outtree/controller-framework/kinds';
import { isNodeReady } from '../views/nodes.js';
import { listed, namesOf, timeOf } from '../waits.js';

/** The budgets that refuse the pod's eviction. If it has several, they all do. */
export function refusingBudgets(
  pod: Pod,
  all: readonly PodDisruptionBudget[],
): PodDisruptionBudget[] {
  if (isDeleting(pod) || ['Pending', 'Succeeded', 'Failed'].includes(pod.status.phase ?? ''))
    return [];
  const budgets = all.filter(
    ({ metadata, spec: { selector } }) =>
      metadata.namespace === pod.metadata.namespace &&
      selector &&
      matchesSelector(selector, pod.metadata.labels),
  );
  const [only] = budgets;
  if (!only || budgets.length > 1) return budgets;
  const { currentHealthy, desiredHealthy, disruptionsAllowed } = only.status;
  const sparesUnready =
    only.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow' ||
    (desiredHealthy > 0 && currentHealthy >= desiredHealthy);
  if (sparesUnready && !isConditionTrue(pod.status.conditions, 'Ready')) return [];
  return disruptionsAllowed > 0 && !isStale(only) ? [] : budgets;
}

function isStale({ metadata, status }: PodDisruptionBudget): boolean {
  return (status.observedGeneration ?? 0) < (metadata.generation ?? 0);
}

/** Waits while the Node is cordoned, as it is during a drain, and else says what a drain would meet. */
export function evictionFindings(
  node: Node,
  pods: readonly Pod[],
  all: readonly PodDisruptionBudget[],
): Finding[] {
  const refused = pods.map((pod) => ({ pod, budgets: refusingBudgets(pod, all) }));
  const alike = groupBy(refused, ({ budgets }) => budgets.map(keyOf).join());
  const cordon = node.spec.taints?.find(({ key }) => key === 'node.kubernetes.io/unschedulable');
  return [...alike.values()].flatMap((group): Finding | [] => {
    const { budgets = [] } = group[0] ?? {};
    if (budgets.length === 0) return [];
    const eviction = `The eviction of ${listed(group.map(({ pod }) => keyOf(pod)))} from ${node.metadata.name}`;
    const by =
      budgets.length > 1
        ? `because the budgets ${namesOf(budgets)} overlap`
        : `by the budget ${namesOf(budgets)}`;
    if (!node.spec.unschedulable) return `${eviction} would be refused ${by}`;
    const wait: Wait = {
      reason: 'EvictionRefused',
      message: `${eviction} is refused ${by}`,
      objects: budgets,
      since: timeOf(cordon?.timeAdded),
    };
    return budgets.length === 1
      ? wait
      : {
          ...wait,
          isFinal: true,
          remedy: 'Delete all but one of these budgets, or change their selectors',
          risk: 'The other pods of a deleted budget lose its protection',
        };
  });
}

export async function explainEviction(pod: Pod, { reader, isAsked }: Inquiry): Promise<Finding[]> {
  const { nodeName: name } = pod.spec;
  if (!isAsked || !name) return [];
  const budgets = await reader.list(PodDisruptionBudget, { namespace: pod.metadata.namespace });
  const node = refusingBudgets(pod, budgets).length > 0 && (await reader.get(Node, { name }));
  return node ? evictionFindings(node, [pod], budgets) : [];
}

export async function explainDrain(node: Node, { reader, isAsked }: Inquiry): Promise<Finding[]> {
  // A chain leads to a Node that is not ready for that reason, and not for its drain.
  if (!isAsked && !(node.spec.unschedulable && isNodeReady(node))) return [];
  const all = await reader.list(Pod, { fieldSelector: { 'spec.nodeName': node.metadata.name } });
  const pods = all.filter(isDrained);
  const leaving = node.spec.unschedulable ? pods.filter(isDeleting) : [];
  return [
    ...evictionFindings(node, pods, await reader.list(PodDisruptionBudget)),
    ...(leaving.length > 0
      ? [
          {
            reason: 'PodsTerminating',
            message: `It is cordoned, and still has the deleted pods ${namesOf(leaving)}`,
            objects: leaving,
          },
        ]
      : []),
  ];
}

/** kubectl drain leaves the pods of DaemonSets, and static ones. */
function isDrained(pod: Pod): boolean {
  return (
    controllerOf(pod)?.kind !== 'DaemonSet' &&
    annotationOf(pod, 'kubernetes.io/config.mirror') === undefined
  );
}

export function explainBudget(budget: PodDisruptionBudget): Wait[] {
  const message = 'Its status is older than its spec, so the API server refuses evictions';
  return isStale(budget) ? [{ reason: 'BudgetNotObserved', message }] : [];
}
