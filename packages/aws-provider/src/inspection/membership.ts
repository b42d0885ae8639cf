import type { CloudNode } from '@outtree/cloud-provider-api';
import type { Cloud } from '../cloud.js';
import { describeInstances, type Instance, isLive } from '../instances/instance.js';
import { referenceOf } from '../instances/node-reference.js';
import { LEGACY_CLUSTER_TAG } from '../tags.js';

/** Whether the cluster of the cloud config has live instances, and none is one of these Nodes. */
export async function isOtherCluster(
  { clients, cluster }: Cloud,
  nodes: readonly CloudNode[],
  signal: AbortSignal,
): Promise<boolean> {
  const where = { 'tag-key': [cluster.key, LEGACY_CLUSTER_TAG] };
  const members = (await describeInstances(clients.ec2, where, signal)).filter(
    (instance) => isLive(instance) && cluster.includes(instance.tags),
  );
  return members.length > 0 && !nodes.some((node) => isAmong(members, node));
}

function isAmong(instances: readonly Instance[], node: CloudNode): boolean {
  const reference = referenceOf(node);
  return instances.some(({ id, privateDnsName }) =>
    reference.kind === 'id'
      ? reference.id === id
      : reference.kind === 'name' && reference.name === privateDnsName,
  );
}
