import type { CloudWarning } from '@outtree/cloud-provider-api';
import type { ClusterTags } from '../../tags.js';
import { type Backend, someOf } from '../backends.js';
import type { Group } from './rules.js';

interface NodeGroups {
  /** The security groups in which to admit a load balancer. */
  readonly ids: ReadonlySet<string>;
  readonly warnings: readonly CloudWarning[];
  /** Whether every backend has one of them. */
  readonly complete: boolean;
}

/**
 * An instance's group is its one group with the cluster tag, or else its only group. Among several,
 * one that another backend needs anyway comes first, and then the tagged one with the lowest ID.
 */
export function chooseNodeGroups(
  backends: readonly Backend[],
  groups: readonly Group[],
  cluster: ClusterTags,
): NodeGroups {
  const members = new Set(groups.filter(({ tags }) => cluster.includes(tags)).map(({ id }) => id));
  const certain = new Set<string>();
  const doubtful = new Map<string, { options: string[]; nodes: string[] }>();
  for (const { node, instance } of backends) {
    const tagged = instance.groupIds.filter((id) => members.has(id));
    const options = (tagged.length > 0 ? tagged : instance.groupIds).toSorted();
    if (options[0] && options.length === 1) {
      certain.add(options[0]);
      continue;
    }
    const doubt = doubtful.get(options.join()) ?? { options, nodes: [] };
    doubt.nodes.push(node);
    doubtful.set(options.join(), doubt);
  }

  const ids = new Set(certain);
  let complete = true;
  const warnings = [...doubtful.values()].map(({ options, nodes }) => {
    // An untagged group may guard machines outside the cluster, so it is never opened on a guess.
    const chosen = options.find((id) => certain.has(id)) ?? options.find((id) => members.has(id));
    if (chosen) ids.add(chosen);
    else complete = false;
    const outcome = chosen ? `${chosen} is used` : 'none is opened to load balancers';
    return {
      reason: 'AmbiguousSecurityGroup',
      message: `Node ${someOf(nodes)} has the security groups ${options.join(', ')}, and ${outcome}; give exactly one of them the tag ${cluster.key}`,
    };
  });
  return { ids, warnings, complete };
}
