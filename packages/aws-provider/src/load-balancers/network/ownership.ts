import { setImmediate } from 'node:timers/promises';
import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { DENIED } from '../../clients/optional-actions.js';
import { SERVICE_TAG } from '../../tags.js';
import {
  namePrefix,
  qualifiedName,
  type ServiceIdentity,
  targetGroupName,
} from '../model/names.js';
import type { Sync } from '../sync.js';

/** Early releases of upstream gave target groups random names. */
const OLD_PREFIX = 'k8s-tg-';

/** The name of the load balancer that uses a target group. AWS allows one at most. */
export function userOf({ LoadBalancerArns }: TargetGroup): string | undefined {
  return LoadBalancerArns?.[0]?.split('/').at(-2);
}

export function attachedTo(groups: readonly TargetGroup[], arn: string | undefined): TargetGroup[] {
  return groups.filter((group) => arn && group.LoadBalancerArns?.includes(arn));
}

/**
 * Those of the target groups that were made for this Service, whether its load balancer uses them
 * or an interrupted change left them behind.
 */
export async function ownTargetGroups(
  sync: Sync,
  service: ServiceIdentity,
  groups: readonly TargetGroup[],
  loadBalancerArn: string | undefined,
): Promise<TargetGroup[]> {
  const { cluster, vpcId } = sync.cloud;
  const live = new Set(
    (await sync.read(sync.account.network)).map((found) => found.LoadBalancerArn),
  );

  async function isOwn(group: TargetGroup): Promise<boolean> {
    const { TargetGroupName = '', TargetGroupArn = '', LoadBalancerArns = [] } = group;
    const [user] = LoadBalancerArns.filter((arn) => live.has(arn));
    const plausible = user
      ? user === loadBalancerArn
      : TargetGroupName.startsWith(namePrefix(service));
    if (!plausible || group.VpcId !== vpcId) return false;
    const tags = await sync.account.tags.read(TargetGroupArn, sync.signal);
    if (tags !== DENIED && tags.size > 0) {
      return cluster.owns(tags) && tags.get(SERVICE_TAG) === qualifiedName(service);
    }
    if (user) {
      return [namePrefix(service), OLD_PREFIX].some((start) => TargetGroupName.startsWith(start));
    }
    return isNamedFor(group, service, cluster.id, sync.signal);
  }

  const verdicts = await Promise.all(groups.map(isOwn));
  return groups.filter((_, index) => verdicts[index]);
}

/** Without tags, the hash in the name is the proof. Of its inputs only the Service's port is lost. */
async function isNamedFor(
  group: TargetGroup,
  service: ServiceIdentity,
  clusterId: string,
  signal: AbortSignal,
): Promise<boolean> {
  const traits = {
    nodePort: group.Port ?? 0,
    protocol: group.Protocol ?? '',
    probe: {
      protocol: group.HealthCheckProtocol ?? '',
      interval: group.HealthCheckIntervalSeconds ?? 0,
    },
  };
  for (let port = 1; port <= 65535; port++) {
    if (targetGroupName(service, clusterId, port, traits) === group.TargetGroupName) return true;
    if (port % 2048 === 0) await setImmediate(undefined, { signal });
  }
  return false;
}
