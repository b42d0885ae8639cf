// Pure: the evidence that a target group was made for a Service.

import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { type ClusterTags, SERVICE_TAG, type Tags } from '../../tags.js';
import {
  namePrefix,
  qualifiedName,
  type ServiceIdentity,
  targetGroupName,
} from '../model/names.js';

/** Early releases of upstream gave target groups random names. */
const OLD_PREFIX = 'k8s-tg-';

export interface Claimant {
  readonly service: ServiceIdentity;
  readonly cluster: ClusterTags;
  readonly vpcId: string;
  readonly loadBalancerArn: string | undefined;
  /** A target group may still name a load balancer that has been deleted. */
  readonly liveArns: ReadonlySet<string | undefined>;
}

/** Whether the target group's tags are worth reading. */
export function isCandidate(group: TargetGroup, claimant: Claimant): boolean {
  const user = liveUserOf(group, claimant);
  return (
    group.VpcId === claimant.vpcId &&
    (user ? user === claimant.loadBalancerArn : hasPrefix(group, namePrefix(claimant.service)))
  );
}

/** Whether a candidate is the Service's. It is `undefined` if only the hash in the name can tell. */
export function isOwnCandidate(
  group: TargetGroup,
  tags: Tags | undefined,
  claimant: Claimant,
): boolean | undefined {
  const { service, cluster } = claimant;
  if (tags?.size) return cluster.owns(tags) && tags.get(SERVICE_TAG) === qualifiedName(service);
  if (!liveUserOf(group, claimant)) return undefined;
  return hasPrefix(group, namePrefix(service)) || hasPrefix(group, OLD_PREFIX);
}

/** Whether the target group has the name that this port of the Service would give it. */
export function isNamedForPort(
  group: TargetGroup,
  port: number,
  { service, cluster }: Claimant,
): boolean {
  const { Port, Protocol, HealthCheckProtocol, HealthCheckIntervalSeconds } = group;
  // Stryker disable next-line StringLiteral: a target group without a protocol is not one of ours
  const [protocol, probeProtocol] = [Protocol ?? '', HealthCheckProtocol ?? ''];
  const probe = { protocol: probeProtocol, interval: HealthCheckIntervalSeconds ?? 0 };
  const traits = { nodePort: Port ?? 0, protocol, probe };
  return targetGroupName(service, cluster.id, port, traits) === group.TargetGroupName;
}

function liveUserOf({ LoadBalancerArns }: TargetGroup, { liveArns }: Claimant): string | undefined {
  return LoadBalancerArns?.find((arn) => liveArns.has(arn));
}

function hasPrefix({ TargetGroupName }: TargetGroup, prefix: string): boolean {
  return TargetGroupName?.startsWith(prefix) ?? false;
}
