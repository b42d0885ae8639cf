import { clusterIdsIn, type ClusterTags, LEGACY_CLUSTER_TAG, type Tags } from '../tags.js';
import { failure, ok, unchecked, type Verdict } from './findings.js';

/** The tags of what can speak for or against the cluster ID. */
export interface Evidence {
  /** Those of Nodes. */
  readonly instances: readonly Tags[];
  /** The security groups of those instances. */
  readonly groups?: readonly Tags[];
  /** All of the VPC's, which other clusters may share, so they never speak against it. */
  readonly subnets?: readonly Tags[];
}

/** A tag that is missing contradicts nothing. Only another cluster's in its place does. */
export function judgeClusterId(
  cluster: ClusterTags,
  { instances, groups = [], subnets = [] }: Evidence,
): Verdict {
  const isOurs = (tags: Tags): boolean => cluster.includes(tags);
  const against = (what: string, resources: readonly Tags[]): Verdict | undefined => {
    const others = [...new Set(resources.flatMap(clustersOf))].sort().join(', ');
    if (!others) return undefined;
    return failure(
      `no Node's instance has the tag ${cluster.key}, and ${what} are tagged for ${others}`,
      'tag the instances, or correct KubernetesClusterID in the cloud config',
    );
  };
  const agreed = ok(`resources have the tag ${cluster.key}`);
  const open = unchecked('no Node has an instance with a cluster tag');
  if (instances.some(isOurs)) return agreed;
  // Groups that are ours and not theirs show that the slip is in the instances' tags.
  const theirs = new Set(instances.flatMap(clustersOf));
  if (groups.some(isOurs) && !groups.flatMap(clustersOf).some((id) => theirs.has(id)))
    return agreed;
  const byInstances = against('the instances', instances);
  if (byInstances) return byInstances;
  return subnets.some(isOurs) ? open : (against('their security groups', groups) ?? open);
}

function clustersOf(tags: Tags): string[] {
  const legacy = tags.get(LEGACY_CLUSTER_TAG);
  return [...clusterIdsIn(tags), ...(legacy ? [legacy] : [])];
}
