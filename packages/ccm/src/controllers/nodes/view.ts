import {
  type Cache,
  isConditionTrue,
  type Projection,
  type Store,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';

interface NodeFields {
  readonly spec: Node['spec'];
  readonly status: Pick<Node['status'], 'addresses' | 'conditions'>;
}

/** What ccm keeps of a Node. */
export type NodeView = Projection<Node, NodeFields>;

function project({ spec, status: { addresses, conditions } }: Node): NodeFields {
  return { spec, status: { addresses, conditions } };
}

export function nodesIn(cache: Cache): Store<NodeView> {
  return cache.of(Node, { project });
}

export function isReady(node: NodeView): boolean {
  return isConditionTrue(node.status.conditions, 'Ready');
}

export function hasTaint(node: NodeView, key: string): boolean {
  return node.spec.taints?.some((taint) => taint.key === key) ?? false;
}

export function ageMs(node: NodeView, now: number): number {
  return now - Date.parse(node.metadata.creationTimestamp);
}
