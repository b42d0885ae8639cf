import type { Client } from '../../client/client.js';
import { Lease } from '../../kinds/cluster.js';
import { Node } from '../../kinds/core.js';
import type { Draft } from '../../kinds/kind.js';
import type { NodeAddress, NodeCondition, Taint } from '../../kinds/parts.js';
import { findCondition, withCondition } from '../../values/condition.js';
import type { StringMap } from '../../values/maps.js';
import { microTimestamp, timestamp } from '../../values/time.js';

const CAPACITY = { cpu: '64', memory: '256Gi', pods: '1000' };

/** What a simulated node registers with. */
export interface NodeOptions {
  readonly labels?: StringMap;
  readonly annotations?: StringMap;
  readonly taints?: readonly Taint[];
  readonly providerID?: string;
  readonly addresses?: readonly NodeAddress[];
}

/** `silent` stops the heartbeats, and all work on the node's pods. */
export type NodeState = 'ready' | 'not-ready' | 'silent';

export function newNode(name: string, options: NodeOptions, now: number): Draft<Node> {
  const { labels, annotations, taints, providerID, addresses } = options;
  return {
    metadata: {
      name,
      labels: {
        'kubernetes.io/hostname': name,
        'kubernetes.io/os': 'linux',
        'kubernetes.io/arch': 'amd64',
        ...labels,
      },
      annotations: {
        'volumes.kubernetes.io/controller-managed-attach-detach': 'true',
        ...annotations,
      },
    },
    spec: { taints, providerID },
    status: {
      capacity: CAPACITY,
      allocatable: CAPACITY,
      addresses,
      conditions: reportedConditions(undefined, 'ready', now),
    },
  };
}

/** Posts the node's status if it differs from what the kubelet would report. */
export async function reportStatus(
  client: Client,
  node: Node,
  state: NodeState,
  now: number,
): Promise<void> {
  const current = node.status.conditions;
  const conditions = reportedConditions(current, state, now).filter(
    ({ type, status }) => findCondition(current, type)?.status !== status,
  );
  if (conditions.length > 0)
    await client.strategicPatch(Node, node, { status: { conditions } }, { subresource: 'status' });
}

export async function renewLease(
  client: Client,
  { apiVersion, kind, metadata }: Node,
  now: number,
): Promise<void> {
  const { name, uid } = metadata;
  const lease = {
    metadata: {
      namespace: 'kube-node-lease',
      name,
      ownerReferences: [{ apiVersion, kind, name, uid }],
    },
    spec: { holderIdentity: name, leaseDurationSeconds: 40, renewTime: microTimestamp(now) },
  };
  await client.apply(Lease, lease, { fieldManager: 'kubelet', force: true });
}

function reportedConditions(
  current: readonly NodeCondition[] | undefined,
  state: NodeState,
  now: number,
): NodeCondition[] {
  return [
    { type: 'MemoryPressure', status: 'False', reason: 'KubeletHasSufficientMemory' },
    { type: 'DiskPressure', status: 'False', reason: 'KubeletHasNoDiskPressure' },
    { type: 'PIDPressure', status: 'False', reason: 'KubeletHasSufficientPID' },
    state === 'ready'
      ? { type: 'Ready', status: 'True', reason: 'KubeletReady' }
      : { type: 'Ready', status: 'False', reason: 'KubeletNotReady' },
  ].reduce<NodeCondition[]>(
    (all, condition) =>
      withCondition(all, { ...condition, message: '', lastHeartbeatTime: timestamp(now) }, now),
    [...(current ?? [])],
  );
}
