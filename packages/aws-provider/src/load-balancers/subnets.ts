import type { Subnet as Ec2Subnet, RouteTable } from '@aws-sdk/client-ec2';
import { CloudError } from '@outtree/cloud-provider-api';
import { clusterIdsIn, type ClusterTags, fromAwsTags, type Tags } from '../tags.js';
import { PREFIX } from './model/annotations.js';

export interface Subnet {
  readonly id: string;
  readonly zone: string;
  /** Absent in an IPv6-only subnet. */
  readonly cidr?: string;
  readonly hasIpv6: boolean;
  /** Whether IPv6 traffic has a way to an internet gateway. */
  readonly isPublicOverIpv6: boolean;
  readonly freeAddresses: number;
  readonly isPublic: boolean;
  /** The one to use when discovery finds no other. */
  readonly isFallback: boolean;
  readonly tags: Tags;
}

export interface SubnetRequest {
  readonly cluster: ClusterTags;
  readonly internal: boolean;
  /** The IDs of the subnets that the load balancer is in now. */
  readonly current: readonly string[];
  /** Local and Wavelength Zones. */
  readonly irregularZones: ReadonlySet<string>;
}

/** ELB refuses a subnet with fewer. */
const MIN_FREE_ADDRESSES = 8;

export function toSubnet(
  found: Ec2Subnet,
  tables: readonly RouteTable[],
  fallbackId: string | undefined,
): Subnet {
  const table =
    tables.find((table) => table.Associations?.some((to) => to.SubnetId === found.SubnetId)) ??
    tables.find((table) => table.Associations?.some((to) => to.Main));
  const toInternet = (table?.Routes ?? []).filter((route) => route.GatewayId?.startsWith('igw'));
  return {
    id: found.SubnetId ?? '',
    zone: found.AvailabilityZone ?? '',
    cidr: found.CidrBlock,
    hasIpv6: (found.Ipv6CidrBlockAssociationSet ?? []).some(
      (block) => block.Ipv6CidrBlockState?.State === 'associated',
    ),
    isPublicOverIpv6: toInternet.some((route) => route.DestinationIpv6CidrBlock),
    freeAddresses: found.AvailableIpAddressCount ?? Infinity,
    isPublic: toInternet.length > 0,
    isFallback: found.SubnetId === fallbackId,
    tags: fromAwsTags(found.Tags),
  };
}

function roleTag(internal: boolean): string {
  return `kubernetes.io/role/${internal ? 'internal-elb' : 'elb'}`;
}

/** One subnet a zone, sorted by zone. A subnet in use stays for as long as it qualifies. */
export function discoverSubnets(
  all: readonly Subnet[],
  { cluster, internal, current, irregularZones }: SubnetRequest,
): Subnet[] {
  const open = all.filter(({ tags }) => cluster.includes(tags) || clusterIdsIn(tags).length === 0);
  const candidates = (open.length > 0 ? open : all.filter((subnet) => subnet.isFallback)).filter(
    ({ id, cidr, zone, isPublic, freeAddresses }) =>
      cidr !== undefined &&
      (internal || isPublic) &&
      !irregularZones.has(zone) &&
      (current.includes(id) || freeAddresses >= MIN_FREE_ADDRESSES),
  );
  const rank = ({ id, tags }: Subnet): string =>
    [current.includes(id), tags.has(roleTag(internal)), cluster.includes(tags)]
      .map((preferred) => (preferred ? '0' : '1'))
      .join('') + id;

  const best = new Map<string, Subnet>();
  for (const subnet of candidates) {
    const rival = best.get(subnet.zone);
    if (!rival || rank(subnet) < rank(rival)) best.set(subnet.zone, subnet);
  }
  return [...best.values()].sort((a, b) => (a.zone < b.zone ? -1 : 1));
}

/** The subnets with these IDs or `Name` tags, in the same order. */
export function namedSubnets(all: readonly Subnet[], names: readonly string[]): Subnet[] {
  const refuse = (problem: string): CloudError =>
    new CloudError(
      `annotation ${PREFIX}subnets ${problem}; it must list IDs or Name tags of subnets in the cluster's VPC, one a zone`,
    );
  const chosen = new Map<string, Subnet>();
  for (const name of names) {
    const [subnet, ...more] = all.filter(
      ({ id, tags }) => id === name || tags.get('Name') === name,
    );
    if (!subnet || more.length > 0) {
      throw refuse(
        `has ${JSON.stringify(name)}, which matches ${subnet ? 'several' : 'no'} subnets`,
      );
    }
    if ((chosen.get(subnet.zone) ?? subnet) !== subnet) throw refuse(`has two in ${subnet.zone}`);
    chosen.set(subnet.zone, subnet);
  }
  return [...chosen.values()];
}

export function noSubnetRemedy(internal: boolean): string {
  const route = internal ? '' : ' and a route to an internet gateway';
  return `tag a subnet that has ${MIN_FREE_ADDRESSES} free addresses${route} with ${roleTag(internal)}, and with no other cluster's tag`;
}
