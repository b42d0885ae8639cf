import { CloudConfigError } from '@outtree/cloud-provider-api';

/** A map, because any text can be a tag's key. */
export type Tags = ReadonlyMap<string, string>;

const CLUSTER_TAG_PREFIX = 'kubernetes.io/cluster/';
export const LEGACY_CLUSTER_TAG = 'KubernetesCluster';
export const SERVICE_TAG = 'kubernetes.io/service-name';

export function fromAwsTags(list: readonly { Key?: string; Value?: string }[] = []): Tags {
  return new Map(list.map(({ Key = '', Value = '' }) => [Key, Value]));
}

export function toAwsTags(tags: Tags): { Key: string; Value: string }[] {
  return [...tags].map(([Key, Value]) => ({ Key, Value }));
}

export function clusterIdsIn(tags: Tags): string[] {
  return [...tags.keys()]
    .filter((key) => key.startsWith(CLUSTER_TAG_PREFIX))
    .map((key) => key.slice(CLUSTER_TAG_PREFIX.length));
}

/** The AWS Load Balancer Controller uses some of the same names and tags, and these as well. */
export function isAnotherControllers(tags: Tags): boolean {
  return [...tags.keys()].some((key) => /^(elbv2|service|ingress|gateway)\.k8s\.aws[./]/.test(key));
}

/** Tells this cluster's resources from all others in the account. */
export class ClusterTags {
  readonly key: string;
  /** What marks a resource that this cluster creates. */
  readonly owned: Tags;

  constructor(
    readonly id: string,
    usesLegacyTag = false,
  ) {
    this.key = CLUSTER_TAG_PREFIX + id;
    const owned = new Map([[this.key, 'owned']]);
    if (usesLegacyTag) owned.set(LEGACY_CLUSTER_TAG, id);
    this.owned = owned;
  }

  static ofInstance(instanceId: string, tags: Tags): ClusterTags {
    const legacyId = tags.get(LEGACY_CLUSTER_TAG);
    const ids = [...new Set([...clusterIdsIn(tags), ...(legacyId ? [legacyId] : [])])];
    if (ids[0] && ids.length === 1) return new ClusterTags(ids[0], Boolean(legacyId));
    const setKey = 'set KubernetesClusterID in the [Global] section of --cloud-config';
    throw new CloudConfigError(
      ids.length > 1
        ? `instance ${instanceId} is tagged for the clusters ${ids.join(', ')}; keep one tag, or ${setKey}`
        : `no cluster ID: tag instance ${instanceId} with ${CLUSTER_TAG_PREFIX}<id>=owned, or ${setKey}`,
    );
  }

  /** The resource is the cluster's, alone or shared. */
  includes(tags: Tags): boolean {
    return tags.has(this.key) || tags.get(LEGACY_CLUSTER_TAG) === this.id;
  }

  /** The resource is the cluster's alone. */
  owns(tags: Tags): boolean {
    const value = tags.get(this.key);
    return value === undefined ? this.includes(tags) : value === 'owned';
  }
}
