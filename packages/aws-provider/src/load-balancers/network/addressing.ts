// Pure: the subnets, addresses and address families of an NLB.

import type { LoadBalancer, SubnetMapping } from '@aws-sdk/client-elastic-load-balancing-v2';
import { type CloudWarning, InvalidRequestError } from '@outtree/cloud-provider-api';
import { PREFIX } from '../model/annotations.js';
import type { NetworkModel } from '../model/network.js';
import { ANY_IPV6 } from '../model/source-ranges.js';
import type { Placement } from '../placement.js';
import type { Subnet } from '../subnets.js';

export const REPLACEMENT_REMEDY = `set ${PREFIX}allow-replacement to true, which changes the host name`;

/** Fixed addresses go with the subnets in order. */
export function subnetMappings(model: NetworkModel, subnets: readonly Subnet[]): SubnetMapping[] {
  const lists = { 'eip-allocations': model.elasticIps, 'private-ipv4-addresses': model.privateIps };
  for (const [suffix, { length }] of Object.entries(lists)) {
    if (length === 0 || length === subnets.length) continue;
    const ids = subnets.map(({ id }) => id).join(', ');
    throw new InvalidRequestError(
      `annotation ${PREFIX}${suffix} has ${length} items; it must have one for each of ${ids}`,
    );
  }
  return subnets.map(({ id }, index) => ({
    SubnetId: id,
    AllocationId: model.elasticIps[index],
    PrivateIPv4Address: model.privateIps[index],
  }));
}

/** Whether the NLB has the fixed addresses that the Service names. They are set at creation only. */
export function hasAddresses(
  model: NetworkModel,
  { AvailabilityZones = [], State }: LoadBalancer,
): boolean {
  // One that is still being set up must not be replaced for addresses that it has yet to show.
  if (State?.Code === 'provisioning') return true;
  const present = AvailabilityZones.flatMap(({ LoadBalancerAddresses = [] }) =>
    LoadBalancerAddresses.flatMap((address) => [address.AllocationId, address.PrivateIPv4Address]),
  );
  return [...model.elasticIps, ...model.privateIps].every((address) => present.includes(address));
}

/**
 * An NLB only gains subnets, since losing one drops connections. By discovery it gains a zone once
 * that zone has a backend.
 */
export function diffSubnets(
  model: NetworkModel,
  actual: LoadBalancer,
  { subnets, currentSubnets, backends }: Placement,
): { add: Subnet[]; unapplied: CloudWarning[] } {
  const named = model.subnets.length > 0;
  const backendZones = new Set(backends.members.map(({ instance }) => instance.zone));
  const add = subnets.filter(
    ({ zone }) =>
      !actual.AvailabilityZones?.some(({ ZoneName }) => ZoneName === zone) &&
      (named || backendZones.has(zone)),
  );
  const unapplied: CloudWarning[] = [];
  const surplus = currentSubnets.filter(
    ({ id }) => named && !subnets.some((kept) => kept.id === id),
  );
  if (surplus.length > 0) {
    const ids = surplus.map(({ id }) => id).join(', ');
    const message = `the NLB stays in ${ids}, as leaving would drop connections; remove them in AWS`;
    unapplied.push({ reason: 'SubnetsNotChanged', message });
  }
  const pinned =
    model.elasticIps.length + model.privateIps.length > 0 ||
    actual.AvailabilityZones?.some((zone) => zone.LoadBalancerAddresses?.[0]?.AllocationId);
  if (add.length === 0 || !pinned) return { add, unapplied };
  return { add: [], unapplied: [...unapplied, zonesNotAdded(add, 'its addresses are fixed')] };
}

export function zonesNotAdded(subnets: readonly Subnet[], why: string): CloudWarning {
  const zones = subnets.map(({ zone, id }) => `${zone} (${id})`).join(', ');
  return {
    reason: 'ZonesNotAdded',
    message: `Nodes in ${zones} get no traffic, because the NLB is not there and ${why}; add the subnets in AWS`,
  };
}

/**
 * An NLB hides an IPv6 client's address from IPv4 targets, so only a security group on the NLB
 * itself can keep such clients out.
 */
export function needsGroupForIpv6({ sourceRanges }: NetworkModel): boolean {
  return sourceRanges.length > 0 && !sourceRanges.includes(ANY_IPV6);
}

/** Why the NLB cannot be dual-stack, if it cannot. */
export function ipv6Obstacle(
  model: NetworkModel,
  subnets: readonly Subnet[],
  canHaveGroup: boolean,
): string | undefined {
  const lacking = subnets.filter(({ hasIpv6 }) => !hasIpv6).map(({ id }) => id);
  if (lacking.length > 0) return `${lacking.join(', ')} have no IPv6 range; give them one`;
  if (model.listeners.some(({ protocol }) => protocol.endsWith('UDP'))) {
    return 'AWS forwards UDP from a dual-stack NLB only to IPv6 targets; use a separate Service';
  }
  if (needsGroupForIpv6(model) && !canHaveGroup) {
    return 'it has no security group to hold IPv6 clients to the source ranges; recreate the Service';
  }
  return undefined;
}
