import {
  type Cache,
  isConditionTrue,
  type Projection,
  type Store,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import { nodeMessage, reading, type ValueOf } from '@outtree/controller-framework/protobuf';

type NodeRead = ValueOf<typeof nodeMessage>;

interface NodeFields {
  readonly spec: NodeRead['spec'];
  readonly status: Pick<NodeRead['status'], 'addresses' | 'conditions'>;
}

/** What ccm keeps of a Node. */
export type NodeView = Projection<Node, NodeFields>;

const project = reading(nodeMessage, ({ spec, status: { addresses, conditions } }): NodeFields => ({
  spec,
  status: { addresses, conditions },
}));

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
