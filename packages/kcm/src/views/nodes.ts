import {
  type Cache,
  isConditionTrue,
  type Projection,
  type Store,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';

interface NodeFields {
  readonly spec: Node['spec'];
  readonly status: Pick<
    Node['status'],
    'conditions' | 'allocatable' | 'volumesAttached' | 'volumesInUse'
  >;
}

/** What kcm keeps of a Node. Most of a real one's size is its list of images. */
export type NodeView = Projection<Node, NodeFields>;

function projectNode({
  spec,
  status: { conditions, allocatable, volumesAttached, volumesInUse },
}: Node): NodeFields {
  return { spec, status: { conditions, allocatable, volumesAttached, volumesInUse } };
}

/** The one store of Nodes that all controllers share. */
export function nodesIn(cache: Cache): Store<NodeView> {
  return cache.of(Node, { project: projectNode });
}

export function isNodeReady({ status }: NodeView): boolean {
  return isConditionTrue(status.conditions, 'Ready');
}

/** An administrator has said that its machine is off. */
export function isTaintedOutOfService({ spec }: NodeView): boolean {
  return spec.taints?.some(({ key }) => key === 'node.kubernetes.io/out-of-service') ?? false;
}
