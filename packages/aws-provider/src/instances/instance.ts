import {
  DescribeInstancesCommand,
  type Instance as Ec2Instance,
  type InstanceNetworkInterface,
} from '@aws-sdk/client-ec2';
import type { Api } from '../clients/api.js';
import { filters } from '../clients/filters.js';
import { fromAwsTags, type Tags } from '../tags.js';

/** The little that is kept of an EC2 instance. */
export interface Instance {
  readonly id: string;
  readonly state: string;
  readonly type: string;
  readonly zone: string;
  readonly vpcId?: string;
  readonly subnetId?: string;
  readonly privateIp?: string;
  readonly privateDnsName?: string;
  readonly publicIp?: string;
  readonly publicDnsName?: string;
  /** Of all interfaces in use, with the primary address first. */
  readonly ipv4: readonly string[];
  readonly ipv6: readonly string[];
  /** The first of `ipv6`, if EC2 marks it as primary. Otherwise the order is EC2's whim. */
  readonly primaryIpv6?: string;
  readonly groupIds: readonly string[];
  readonly checksSourceAndDestination: boolean;
  readonly tags: Tags;
}

export function isLive(instance: Instance): boolean {
  return instance.state !== 'terminated';
}

/** Filters, unlike a list of IDs, can be paged and do not fail for one unknown instance. */
export function describeInstances(
  ec2: Api,
  where: Parameters<typeof filters>[0],
  signal: AbortSignal,
): Promise<Instance[]> {
  return ec2.list(
    (NextToken) =>
      new DescribeInstancesCommand({ Filters: filters(where), MaxResults: 1000, NextToken }),
    (page) => page.Reservations?.flatMap(({ Instances = [] }) => Instances.map(toInstance)),
    signal,
  );
}

export function toInstance(found: Ec2Instance): Instance {
  const interfaces = (found.NetworkInterfaces ?? [])
    .filter(({ Status }) => Status === 'in-use')
    .sort((a, b) => position(a) - position(b));
  const ipv4 = interfaces.flatMap(({ PrivateIpAddresses = [] }) => {
    const addresses = (primary: boolean): string[] =>
      PrivateIpAddresses.filter(({ Primary = false }) => Primary === primary).flatMap(
        (address) => address.PrivateIpAddress ?? [],
      );
    return [...addresses(true), ...addresses(false).sort(byAddress)];
  });
  const ipv6 = interfaces.flatMap(({ Ipv6Addresses = [] }) => {
    // Few interfaces mark an IPv6 address as primary, and then the first one has that role.
    const primary = Ipv6Addresses.find((address) => address.IsPrimaryIpv6) ?? Ipv6Addresses[0];
    const others = Ipv6Addresses.filter((address) => address !== primary);
    const sorted = others.flatMap((address) => address.Ipv6Address ?? []).sort(byAddress);
    return primary?.Ipv6Address ? [primary.Ipv6Address, ...sorted] : sorted;
  });
  return {
    id: found.InstanceId ?? '',
    state: found.State?.Name ?? 'pending',
    type: found.InstanceType ?? '',
    zone: found.Placement?.AvailabilityZone ?? '',
    vpcId: found.VpcId,
    subnetId: found.SubnetId,
    privateIp: found.PrivateIpAddress,
    privateDnsName: found.PrivateDnsName,
    publicIp: found.PublicIpAddress,
    publicDnsName: found.PublicDnsName,
    ipv4,
    ipv6,
    primaryIpv6: interfaces
      .flatMap(({ Ipv6Addresses = [] }) => Ipv6Addresses)
      .find(({ IsPrimaryIpv6, Ipv6Address }) => IsPrimaryIpv6 && Ipv6Address === ipv6[0])
      ?.Ipv6Address,
    groupIds: (found.SecurityGroups ?? []).flatMap((group) => group.GroupId ?? []),
    checksSourceAndDestination: found.SourceDestCheck ?? true,
    tags: fromAwsTags(found.Tags),
  };
}

function position({ Attachment }: InstanceNetworkInterface): number {
  if (Attachment?.DeviceIndex === undefined) return Number.MAX_SAFE_INTEGER;
  return Attachment.DeviceIndex * 1000 + (Attachment.NetworkCardIndex ?? 0);
}

function byAddress(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : 1);
}
