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
  readonly status: Pick<
    NodeRead['status'],
    'conditions' | 'allocatable' | 'volumesAttached' | 'volumesInUse'
  >;
}

/** What kcm keeps of a Node. Most of a real one's size is its list of images. */
export type NodeView = Projection<Node, NodeFields>;

const projectNode = reading(
  nodeMessage,
  ({ spec, status: { conditions, allocatable, volumesAttached, volumesInUse } }): NodeFields => ({
    spec,
    status: { conditions, allocatable, volumesAttached, volumesInUse },
  }),
);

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
