// Pure: the subnets, addresses and address families of an NLB.

import { isIPv4 } from 'node:net';
import type { Address } from '@aws-sdk/client-ec2';
import type { LoadBalancer, SubnetMapping } from '@aws-sdk/client-elastic-load-balancing-v2';
import { type CloudWarning, InvalidRequestError } from '@outtree/cloud-provider-api';
import ipaddr from 'ipaddr.js';
import type { Backend } from '../backends.js';
import { PREFIX } from '../model/annotations.js';
import { restrictsClients } from '../model/common.js';
import type { NetworkModel } from '../model/network.js';
import { ANY_IPV6 } from '../model/source-ranges.js';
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

/** Why AWS would refuse these fixed addresses to a successor of `old`, as far as reading can tell. */
export function addressObstacle(
  { internal, elasticIps, privateIps }: NetworkModel,
  subnets: readonly Subnet[],
  addresses: readonly Address[],
  old: LoadBalancer | undefined,
): string | undefined {
  if (internal && elasticIps.length > 0) return 'an internal NLB takes no Elastic IP';
  if (!internal && privateIps.length > 0) return 'a public NLB takes no private address';
  const freed = addressesOf(old ?? {});
  const taken = addresses.find((each) => each.AssociationId && !freed.includes(each.AllocationId));
  if (taken) return `${taken.AllocationId ?? ''} is in use`;
  const astray = privateIps.find((ip, index) => {
    const cidr = subnets[index]?.cidr;
    return !cidr || !isIPv4(ip) || !ipaddr.parse(ip).match(ipaddr.parseCIDR(cidr));
  });
  return astray && `${astray} is not in its subnet`;
}

function addressesOf({ AvailabilityZones = [] }: LoadBalancer): (string | undefined)[] {
  return AvailabilityZones.flatMap(({ LoadBalancerAddresses = [] }) =>
    LoadBalancerAddresses.flatMap((address) => [address.AllocationId, address.PrivateIPv4Address]),
  );
}

/** Whether the NLB has the fixed addresses that the Service names. They are set at creation only. */
export function hasAddresses(model: NetworkModel, actual: LoadBalancer): boolean {
  // One that is still being set up must not be replaced for addresses that it has yet to show.
  if (actual.State?.Code === 'provisioning') return true;
  const present = addressesOf(actual);
  return [...model.elasticIps, ...model.privateIps].every((address) => present.includes(address));
}

interface Placement {
  readonly subnets: readonly Subnet[];
  readonly currentSubnets: readonly Subnet[];
  readonly members: readonly Backend[];
}

/**
 * An NLB only gains subnets, since losing one drops connections. By discovery it gains a zone once
 * that zone has a backend.
 */
export function diffSubnets(
  model: NetworkModel,
  actual: LoadBalancer,
  { subnets, currentSubnets, members }: Placement,
): { add: Subnet[]; unapplied: CloudWarning[] } {
  const named = model.subnets.length > 0;
  const backendZones = new Set(members.map(({ instance }) => instance.zone));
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
export function needsGroupForIpv6(model: NetworkModel): boolean {
  return restrictsClients(model, ANY_IPV6);
}

/** Why an NLB cannot take IPv6 in these subnets, if it cannot. */
export function subnetObstacle(subnets: readonly Subnet[], internal: boolean): string | undefined {
  const those = (isLacking: (subnet: Subnet) => boolean): string =>
    subnets
      .filter(isLacking)
      .map(({ id }) => id)
      .join(', ');
  const rangeless = those(({ hasIpv6 }) => !hasIpv6);
  if (rangeless) return `${rangeless} have no IPv6 range; give them one`;
  const unrouted = those(({ isPublicOverIpv6 }) => !internal && !isPublicOverIpv6);
  return unrouted ? `${unrouted} have no IPv6 route to an internet gateway; add one` : undefined;
}

/** Why the NLB cannot be dual-stack, if it cannot. */
export function ipv6Obstacle(
  model: NetworkModel,
  { subnets, internal }: { readonly subnets: readonly Subnet[]; readonly internal: boolean },
  canHaveGroup: boolean,
): string | undefined {
  const inSubnets = subnetObstacle(subnets, internal);
  if (inSubnets) return inSubnets;
  if (model.ports.some(({ protocol }) => protocol === 'UDP')) {
    return 'AWS forwards UDP from a dual-stack NLB only to IPv6 targets; use a separate Service';
  }
  if (needsGroupForIpv6(model) && !canHaveGroup) {
    return 'it has no security group to hold IPv6 clients to the source ranges; recreate the Service';
  }
  return undefined;
}
