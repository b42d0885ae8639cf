import type { AwsClients } from '../clients.js';
import { type Rule, singleRules } from '../rules.js';
import { type ClassicLoadBalancer, classicLoadBalancers } from './classic.js';
import {
  type NetworkLoadBalancer,
  networkLoadBalancers,
  type TargetGroup,
  targetGroups,
} from './network.js';
import { type NameOf, type Pairs, pairs, sorted } from './plain.js';

/**
 * An account as sorted JSON data. Random IDs are replaced by names (a security group's own, else
 * the `Name` tag), so two accounts that were built alike are equal.
 */
export interface Inventory {
  classicLoadBalancers: ClassicLoadBalancer[];
  networkLoadBalancers: NetworkLoadBalancer[];
  targetGroups: TargetGroup[];
  /** Without the VPCs' untouched default groups. */
  securityGroups: { name?: string; description?: string; rules: Rule[]; tags: Pairs }[];
  /** Without the local routes. */
  routes: { table: string; destination?: string; target: string; state?: string }[];
  /** Without the instances' root volumes. */
  volumes: InventoryVolume[];
}

export interface InventoryVolume {
  name: string;
  zone?: string;
  sizeGiB?: number;
  type?: string;
  encrypted?: boolean;
  attachments: { instance: string; device?: string }[];
  tags: Pairs;
}

const ROOT_DEVICE = '/dev/sda1';

export async function takeInventory({ ec2, elb, elbv2 }: AwsClients): Promise<Inventory> {
  const { Tags = [] } = await ec2.describeTags({ Filters: [{ Name: 'key', Values: ['Name'] }] });
  const { SecurityGroups = [] } = await ec2.describeSecurityGroups({});
  const { RouteTables = [] } = await ec2.describeRouteTables({});
  const { Volumes = [] } = await ec2.describeVolumes({});
  const names = new Map([
    ...Tags.map((tag) => [tag.ResourceId, tag.Value] as const),
    ...SecurityGroups.map((group) => [group.GroupId, group.GroupName] as const),
  ]);
  const nameOf: NameOf = (id) => names.get(id) ?? id ?? '';

  const inventory: Inventory = {
    classicLoadBalancers: await classicLoadBalancers(elb, nameOf),
    networkLoadBalancers: await networkLoadBalancers(elbv2, nameOf),
    targetGroups: await targetGroups(elbv2, nameOf),
    securityGroups: sorted(
      SecurityGroups.map((group) => ({
        name: group.GroupName,
        description: group.Description,
        rules: sorted(
          singleRules(group.IpPermissions).map((rule) => ({
            ...rule,
            source: nameOf(rule.source),
          })),
        ),
        tags: pairs(group.Tags),
      })).filter(({ name, rules }) => name !== 'default' || rules.length > 0),
    ),
    routes: sorted(
      RouteTables.flatMap(({ RouteTableId, Routes = [] }) =>
        Routes.filter((route) => route.GatewayId !== 'local').map((route) => ({
          table: nameOf(RouteTableId),
          destination: route.DestinationCidrBlock ?? route.DestinationIpv6CidrBlock,
          target: nameOf(route.InstanceId ?? route.GatewayId ?? route.NatGatewayId),
          state: route.State,
        })),
      ),
    ),
    volumes: sorted(
      Volumes.filter(({ Attachments }) => Attachments?.[0]?.Device !== ROOT_DEVICE).map(
        ({ Attachments = [], ...volume }) => ({
          name: nameOf(volume.VolumeId),
          zone: volume.AvailabilityZone,
          sizeGiB: volume.Size,
          type: volume.VolumeType,
          encrypted: volume.Encrypted,
          attachments: Attachments.map(({ InstanceId, Device }) => ({
            instance: nameOf(InstanceId),
            device: Device,
          })),
          tags: pairs(volume.Tags),
        }),
      ),
    ),
  };
  // Drops the fields that are undefined.
  return JSON.parse(JSON.stringify(inventory)) as Inventory;
}
