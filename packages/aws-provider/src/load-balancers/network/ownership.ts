import { setImmediate } from 'node:timers/promises';
import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { DENIED } from '../../clients/optional-actions.js';
import type { ServiceIdentity } from '../model/names.js';
import type { Sync } from '../sync.js';
import { type Claimant, isCandidate, isNamedForPort, isOwnCandidate } from './owner-evidence.js';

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
  const live = await sync.read(sync.account.network);
  const liveArns = new Set(live.map((found) => found.LoadBalancerArn));
  const claimant = { service, cluster, vpcId, loadBalancerArn, liveArns };

  async function isOwn(group: TargetGroup): Promise<boolean> {
    if (!isCandidate(group, claimant)) return false;
    const tags = await sync.account.tags.read(group.TargetGroupArn ?? '', sync.signal);
    const verdict = isOwnCandidate(group, tags === DENIED ? undefined : tags, claimant);
    return verdict ?? isNamedFor(group, claimant, sync.signal);
  }

  const verdicts = await Promise.all(groups.map(isOwn));
  return groups.filter((_, index) => verdicts[index]);
}

/** Without tags, the hash in the name is the proof. Of its inputs only the Service's port is lost. */
async function isNamedFor(
  group: TargetGroup,
  claimant: Claimant,
  signal: AbortSignal,
): Promise<boolean> {
  for (let port = 1; port <= 65535; port++) {
    if (isNamedForPort(group, port, claimant)) return true;
    if (port % 2048 === 0) await setImmediate(undefined, { signal });
  }
  return false;
}
