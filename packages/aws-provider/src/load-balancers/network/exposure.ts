// Pure: through which security groups, and over which IP families, an NLB is reached.

import type { LoadBalancer } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { CloudWarning } from '@outtree/cloud-provider-api';
import { PREFIX } from '../model/annotations.js';
import type { NetworkModel } from '../model/network.js';
import type { Subnet } from '../subnets.js';
import { ipv6Obstacle, needsGroupForIpv6 } from './addressing.js';

interface Exposure {
  /**
   * - `own`: a group that is made and kept for this NLB.
   * - `given`: those in the annotation.
   * - `untouched`: whatever it has, which is usually none.
   */
  readonly groups: 'own' | 'given' | 'untouched';
  readonly dualStack: boolean;
  readonly unapplied: readonly CloudWarning[];
}

interface ExposureFacts {
  readonly existing: LoadBalancer | undefined;
  readonly subnets: readonly Subnet[];
  readonly managedMode: boolean;
  readonly hasOwnGroupAttached: boolean;
  /** Whether the Service asked for IPv6 when it was last applied. */
  readonly wantedIpv6: boolean;
}

export function chooseExposure(model: NetworkModel, facts: ExposureFacts): Exposure {
  const { existing, managedMode, hasOwnGroupAttached } = facts;
  // AWS lets only an NLB that was created with a security group have any.
  const canHaveGroup = !existing || (existing.SecurityGroups ?? []).length > 0;
  const isDualStack = existing?.IpAddressType === 'dualstack';
  // A dual-stack NLB is itself the proof that its subnets have IPv6.
  const subnets = isDualStack ? [] : facts.subnets;
  const obstacle = model.wantsIpv6 ? ipv6Obstacle(model, subnets, canHaveGroup) : undefined;
  // IPv6 that was turned on by hand, which is the only way under upstream, stays on.
  const dualStack = model.wantsIpv6 ? !obstacle : isDualStack && !facts.wantedIpv6;

  let groups: Exposure['groups'] = 'untouched';
  if (canHaveGroup && managedMode) groups = model.securityGroups.length > 0 ? 'given' : 'own';
  else if (hasOwnGroupAttached || (!existing && dualStack && needsGroupForIpv6(model)))
    groups = 'own';

  const unapplied: CloudWarning[] = [];
  if (obstacle) {
    unapplied.push({ reason: 'IPv6NotEnabled', message: `the NLB is IPv4 only: ${obstacle}` });
  }
  if (model.securityGroups.length > 0 && groups !== 'given') {
    const why = managedMode
      ? 'the NLB was created without a security group; recreate the Service'
      : 'on an NLB it needs NLBSecurityGroupMode = Managed in the cloud config';
    const message = `annotation ${PREFIX}security-groups has no effect: ${why}`;
    unapplied.push({ reason: 'AnnotationIgnored', message });
  }
  return { groups, dualStack, unapplied };
}
