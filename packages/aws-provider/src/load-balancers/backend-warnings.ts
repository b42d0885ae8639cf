// Pure: the Nodes that should get a load balancer's traffic, and get none.

import { type CloudNode, type CloudWarning, Taints } from '@outtree/cloud-provider-api';
import { referenceOf } from '../instances/node-reference.js';
import type { ClusterTags } from '../tags.js';
import { type Backend, type Exclusion, type Backends, someOf } from './backends.js';
import { PREFIX } from './model/annotations.js';

/** `selected` are those of the Nodes that have the labels that the Service asks for. */
export function backendWarnings(
  { members, excluded, unknownIds }: Backends,
  { nodes, selected }: Readonly<Record<'nodes' | 'selected', readonly CloudNode[]>>,
  cluster: ClusterTags,
): CloudWarning[] {
  if (selected.length === 0 && nodes.length > 0) {
    const message = `no Node gets traffic, because none has the labels in ${PREFIX}target-node-labels`;
    return [{ reason: 'NodesNotServed', message }];
  }
  const names = new Set(excluded.map(({ node }) => node));
  const expected = new Set(
    selected
      .filter((node) => names.has(node.metadata.name) && mayBeBackend(node))
      .map(({ metadata }) => metadata.name),
  );
  const out = (cause: Exclusion['cause']): Exclusion[] =>
    excluded.filter(
      (each) =>
        each.cause === cause &&
        expected.has(each.node) &&
        !unknownIds.includes(each.instanceId ?? ''),
    );
  const tag = `give their instances the tag ${cluster.key}`;
  return [
    ...about(out('untagged'), 'InstanceNotTagged', `get no traffic; ${tag}`),
    ...about(
      members.filter(({ instance }) => !cluster.includes(instance.tags)),
      'InstanceNotTagged',
      `stay backends, though they have lost the cluster tag; ${tag}`,
    ),
    ...about(
      out('no-instance'),
      'NodesNotServed',
      'get no traffic, as their provider IDs name no EC2 instance',
    ),
    ...about(
      out('not-found'),
      'NodesNotServed',
      'get no traffic, as EC2 does not know their instances',
    ),
    ...about(
      out('other-vpc'),
      'NodesNotServed',
      "get no traffic, as they are outside the cluster's VPC",
    ),
  ];
}

/** A load balancer reaches only its own zones, even with cross-zone balancing. */
export function zoneWarnings(
  members: readonly Backend[],
  zones: readonly (string | undefined)[],
): CloudWarning[] {
  const outside = members.filter(({ instance }) => !zones.includes(instance.zone));
  const theirs = [...new Set(outside.map(({ instance }) => instance.zone))].sort().join(', ');
  return about(
    outside,
    'NodesNotServed',
    `get no traffic, as the load balancer has no subnet in ${theirs}`,
  );
}

/** A Fargate Node never is one, and a new Node is about to get its provider ID. */
function mayBeBackend(node: CloudNode): boolean {
  const isNew = node.spec?.taints?.some(({ key }) => key === Taints.uninitialized) ?? false;
  return !isNew && referenceOf(node).kind !== 'fargate';
}

function about(nodes: readonly { node: string }[], reason: string, fate: string): CloudWarning[] {
  if (nodes.length === 0) return [];
  return [{ reason, message: `${someOf(nodes.map(({ node }) => node))} ${fate}` }];
}
