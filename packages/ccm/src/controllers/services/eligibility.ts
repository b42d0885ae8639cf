import { Labels, Taints } from '@outtree/cloud-provider-api';
import { isDeleting, labelOf } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { hasTaint, type NodeView } from '../nodes/view.js';
import { isPauseKey } from './pause.js';

const REQUEST_FIELDS = [
  'type',
  'ports',
  'loadBalancerSourceRanges',
  'sessionAffinity',
  'loadBalancerIP',
  'externalIPs',
  'ipFamilies',
  'externalTrafficPolicy',
  'healthCheckNodePort',
] as const;

/** All of a Service that its load balancer follows from. */
export function requestOf({ metadata: { uid, annotations = {} }, spec }: Service): unknown {
  const settings = Object.entries(annotations).filter(([key]) => !isPauseKey(key));
  return [uid, Object.fromEntries(settings), ...REQUEST_FIELDS.map((field) => spec[field])];
}

interface Exclusion {
  readonly cause: string;
  readonly remedy: string;
}

/** Why a Node is behind no load balancer. One that is cordoned or not ready stays behind them. */
export function exclusionOf(node: NodeView): Exclusion | undefined {
  if (isDeleting(node))
    return { cause: 'it is being deleted', remedy: 'remove its finalizers if it is stuck' };
  if (hasTaint(node, Taints.toBeDeletedByAutoscaler)) {
    return {
      cause: `it has the taint ${Taints.toBeDeletedByAutoscaler}`,
      remedy: 'remove the taint if the Node is to stay',
    };
  }
  const label = labelOf(node, Labels.excludeFromLoadBalancers);
  if (label === undefined || /^(0|f|F|false|False|FALSE)$/.test(label)) return undefined;
  return {
    cause: `it has the label ${Labels.excludeFromLoadBalancers}`,
    remedy: 'remove the label if the Node should take traffic',
  };
}

export function backendsAmong(nodes: readonly NodeView[]): NodeView[] {
  return nodes.filter((node) => !exclusionOf(node));
}
