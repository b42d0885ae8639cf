// Pure: through which security groups, and over which IP families, an NLB is reached.

import type { LoadBalancer } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { CloudWarning } from '@outtree/cloud-provider-api';
import { PREFIX } from '../model/annotations.js';
import { restrictsClients } from '../model/common.js';
import { PRESERVE_CLIENT_IP } from '../model/network-attributes.js';
import type { AddressType, NetworkModel } from '../model/network.js';
import { ANY_IPV4 } from '../model/source-ranges.js';
import type { Subnet } from '../subnets.js';
import { ipv6Obstacle, needsGroupForIpv6 } from './addressing.js';

interface FamilyFacts {
  readonly existing: LoadBalancer | undefined;
  readonly subnets: readonly Subnet[];
  /** Whether the Service has begun or ceased to ask for IPv6 since it was last applied. */
  readonly isEdited: boolean;
}

export function addressTypeOf({ IpAddressType }: LoadBalancer = {}): AddressType {
  return IpAddressType === 'dualstack' ? 'dualstack' : 'ipv4';
}

/** IPv6 that is on stays on until the Service asks for its end, for it may be serving. */
export function chooseAddressType(
  model: NetworkModel,
  { existing, subnets, isEdited }: FamilyFacts,
): { addressType: AddressType; obstacle?: string } {
  const actual = addressTypeOf(existing);
  const asked = model.addressType ?? (isEdited ? 'ipv4' : actual);
  if (asked === 'unreadable' || asked === actual) return { addressType: actual };
  if (asked === 'ipv4') return { addressType: asked };
  const internal = existing ? existing.Scheme === 'internal' : model.internal;
  const obstacle = ipv6Obstacle(model, { subnets, internal }, canHaveGroup(existing));
  return { addressType: obstacle ? actual : asked, obstacle };
}

/** AWS lets only an NLB that was created with a security group have any. */
function canHaveGroup(existing: LoadBalancer | undefined): boolean {
  return !existing || (existing.SecurityGroups ?? []).length > 0;
}

interface Exposure {
  /**
   * - `own`: a group that is made and kept for this NLB.
   * - `given`: those in the annotation.
   * - `untouched`: whatever it has, which is usually none.
   */
  readonly groups: 'own' | 'given' | 'untouched';
  /** Whether the Nodes' rules hold clients to the source ranges, and so must see their addresses. */
  readonly nodesEnforce: boolean;
  readonly unapplied: readonly CloudWarning[];
}

interface ExposureFacts {
  readonly existing: LoadBalancer | undefined;
  readonly dualStack: boolean;
  readonly managedMode: boolean;
  readonly hasOwnGroupAttached: boolean;
}

export function chooseExposure(model: NetworkModel, facts: ExposureFacts): Exposure {
  const { existing, dualStack, managedMode, hasOwnGroupAttached } = facts;
  const given = model.securityGroups ?? [];
  const restricts = restrictsClients(model, ANY_IPV4);
  const ipv6Passes = dualStack && needsGroupForIpv6(model);
  const hidesIpv4 = hidesClients(model, false);

  let groups: Exposure['groups'] = 'untouched';
  if (canHaveGroup(existing) && managedMode && model.securityGroups)
    groups = given.length > 0 ? 'given' : 'own';
  else if (hasOwnGroupAttached || (!existing && (ipv6Passes || hidesIpv4))) groups = 'own';

  const unapplied: CloudWarning[] = [];
  const remedy =
    groups === 'given' ? `put the ranges in ${given.join(', ')}` : 'recreate the Service';
  const warn = (message: string): void =>
    void unapplied.push({ reason: 'SourceRangesNotEnforced', message: `${message}; ${remedy}` });
  if (groups !== 'own' && ipv6Passes && model.clients)
    warn(
      'the source ranges do not hold for IPv6 clients, as the NLB has no security group of its own',
    );
  if (groups !== 'own' && hidesIpv4) {
    warn(
      `${PRESERVE_CLIENT_IP}=false is not applied, as the NLB has no security group of its own: while it is false, the source ranges admit everyone, or under the traffic policy Local no one`,
    );
  }
  if (given.length > 0 && groups !== 'given') {
    const message = `annotation ${PREFIX}security-groups has no effect: the NLB was created without a security group; recreate the Service`;
    unapplied.push({ reason: 'AnnotationIgnored', message });
  }
  return { groups, nodesEnforce: restricts && groups !== 'own', unapplied };
}

/** Whether the Nodes will not see the addresses of some clients that source ranges must keep out. */
export function hidesClients(model: NetworkModel, dualStack: boolean): boolean {
  const isOff = model.targetGroupAttributes?.get(PRESERVE_CLIENT_IP) === 'false';
  return (isOff && restrictsClients(model, ANY_IPV4)) || (dualStack && needsGroupForIpv6(model));
}
