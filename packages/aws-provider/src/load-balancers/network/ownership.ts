import { setImmediate } from 'node:timers/promises';
import type { LoadBalancer, TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { CloudService } from '@outtree/cloud-provider-api';
import { DENIED } from '../../clients/optional-actions.js';
import type { Sync } from '../sync.js';
import { deleteTargetGroupStep } from './diff.js';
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
  { metadata: service, spec }: CloudService,
  groups: readonly TargetGroup[],
  { LoadBalancerArn: loadBalancerArn }: LoadBalancer = {},
): Promise<TargetGroup[]> {
  const { cluster, vpcId } = sync.cloud;
  const live = await sync.read(sync.account.network);
  const liveArns = new Set(live.map((found) => found.LoadBalancerArn));
  const claimant = { service, cluster, vpcId, loadBalancerArn, liveArns };
  const ports = spec?.ports?.map(({ port }) => port) ?? [];
  const { targetGroupArns: known } = sync.history;

  async function isOwn(group: TargetGroup): Promise<boolean> {
    if (!isCandidate(group, claimant)) return false;
    const tags = await sync.account.tags.read(group.TargetGroupArn ?? '', sync.signal);
    const verdict = isOwnCandidate(group, tags === DENIED ? undefined : tags, claimant);
    if (verdict) known.add(group.TargetGroupArn);
    return (
      verdict ??
      (known.has(group.TargetGroupArn) || isNamedFor(group, ports, claimant, sync.signal))
    );
  }

  const verdicts = await Promise.all(groups.map(isOwn));
  return groups.filter((_, index) => verdicts[index]);
}

/** Resolves to the reasons why some have to stay for now. */
export async function deleteTargetGroups(
  sync: Sync,
  groups: readonly TargetGroup[],
): Promise<string[]> {
  const obstacles: string[] = [];
  for (const group of groups) {
    const step = deleteTargetGroupStep(group);
    if ((await sync.part(() => sync.deleteOnceFree(step, 'ResourceInUse'))) === false)
      obstacles.push(`target group ${step.name} is still in use`);
  }
  return obstacles;
}

/**
 * Without tags, the hash in the name is the proof. Of its inputs the Service's port may be lost, or
 * else the health check that the group was made with.
 */
async function isNamedFor(
  group: TargetGroup,
  ports: readonly number[],
  claimant: Claimant,
  signal: AbortSignal,
): Promise<boolean> {
  for (const port of ports) {
    if (withEveryProbe(group).some((each) => isNamedForPort(each, port, claimant))) return true;
    await setImmediate(undefined, { signal });
  }
  for (let port = 1; port <= 65535; port++) {
    if (isNamedForPort(group, port, claimant)) return true;
    if (port % 2048 === 0) await setImmediate(undefined, { signal });
  }
  return false;
}

function withEveryProbe(group: TargetGroup): TargetGroup[] {
  return (['TCP', 'HTTP', 'HTTPS'] as const).flatMap((HealthCheckProtocol) =>
    Array.from({ length: 296 }, (_, index) => ({
      ...group,
      HealthCheckProtocol,
      HealthCheckIntervalSeconds: index + 5,
    })),
  );
}
