import {
  CreateLoadBalancerCommand,
  type LoadBalancer,
  SetIpAddressTypeCommand,
  SetSubnetsCommand,
  type SubnetMapping,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { isDenied, isRefusal, messageOf } from '../../clients/errors.js';
import { toAwsTags } from '../../tags.js';
import type { Backend } from '../backends.js';
import { noteCreated } from '../existing.js';
import type { AddressType, NetworkModel } from '../model/network.js';
import { chooseSubnets, type Standing } from '../placement.js';
import type { Subnet } from '../subnets.js';
import type { Sync } from '../sync.js';
import { creationTags } from '../user-tags.js';
import { diffSubnets, subnetObstacle, zonesNotAdded } from './addressing.js';
import { addressTypeOf } from './exposure.js';
import type { NetworkFront } from './groups.js';

export async function createBalancer(
  sync: Sync,
  model: NetworkModel,
  mappings: SubnetMapping[],
  { wanted, addressType }: NetworkFront,
): Promise<LoadBalancer> {
  const tags = creationTags(sync, model);
  const Scheme = model.internal ? 'internal' : 'internet-facing';
  const SecurityGroups = [...wanted];
  const reply = await sync.create({
    action: 'create',
    resource: 'network load balancer',
    name: model.name,
    after: {
      scheme: Scheme,
      addressType,
      subnets: mappings.map((mapping) => Object.values(mapping).filter(Boolean).join(' ')),
      securityGroups: SecurityGroups,
      tags: Object.fromEntries(tags),
    },
    api: 'elbv2',
    command: new CreateLoadBalancerCommand({
      Name: model.name,
      Type: 'network',
      Scheme: model.internal ? Scheme : undefined,
      IpAddressType: addressType === 'dualstack' ? addressType : undefined,
      SubnetMappings: mappings,
      SecurityGroups: SecurityGroups.length > 0 ? SecurityGroups : undefined,
      Tags: toAwsTags(tags),
    }),
  });
  const network = { ...reply?.LoadBalancers?.[0], LoadBalancerName: model.name, SecurityGroups };
  noteCreated(sync, model, { network });
  return network;
}

export function standingOf({ Scheme, AvailabilityZones = [] }: LoadBalancer): Standing {
  const subnetIds = AvailabilityZones.flatMap((zone) => zone.SubnetId ?? []);
  return { internal: Scheme === 'internal', subnetIds };
}

/**
 * Resolves to the subnets that the NLB has gained. Upstream never adds one, so a refusal is no
 * failure of the sync.
 */
export async function growSubnets(
  sync: Sync,
  model: NetworkModel,
  actual: LoadBalancer,
  { currentSubnets, members }: { currentSubnets: readonly Subnet[]; members: readonly Backend[] },
): Promise<Subnet[]> {
  const standing = standingOf(actual);
  // Subnets that were named for the other scheme may have no way to this one's clients.
  if (standing.internal !== model.internal && model.subnets.length > 0) return [];
  const subnets = await chooseSubnets(sync, model, members, standing);
  const { add, unapplied } = diffSubnets(model, actual, { subnets, currentSubnets, members });
  sync.unapplied.push(...unapplied);
  if (sync.holdsBack('subnets', model.subnets.length > 0 && add.length > 0)) return [];

  const gained: Subnet[] = [];
  for (const subnet of add) {
    const before = [...standing.subnetIds, ...gained.map(({ id }) => id)];
    const unfit =
      addressTypeOf(actual) === 'dualstack' && subnetObstacle([subnet], standing.internal);
    const obstacle = unfit || (await setSubnets(sync, actual, before, [...before, subnet.id]));
    if (obstacle) sync.unapplied.push(zonesNotAdded([subnet], obstacle));
    else gained.push(subnet);
  }
  return gained;
}

/** Resolves to the reason if AWS refuses. */
async function setSubnets(
  sync: Sync,
  { LoadBalancerArn, LoadBalancerName: name = '' }: LoadBalancer,
  before: readonly string[],
  after: string[],
): Promise<string | undefined> {
  const command = new SetSubnetsCommand({ LoadBalancerArn, Subnets: after });
  const resource = 'load balancer subnets';
  try {
    await sync.apply({ action: 'update', resource, name, before, after, api: 'elbv2', command });
    return undefined;
  } catch (error) {
    if (isDenied(error)) return 'the IAM action elasticloadbalancing:SetSubnets is denied';
    if (isRefusal(error)) return messageOf(error);
    throw error;
  }
}

export async function setAddressType(
  sync: Sync,
  actual: LoadBalancer,
  IpAddressType: AddressType,
): Promise<void> {
  const { LoadBalancerArn, LoadBalancerName: name = '' } = actual;
  const before = addressTypeOf(actual);
  if (before === IpAddressType) return;
  await sync.ifPermitted('SetIpAddressType', `making an NLB ${IpAddressType}`, () =>
    sync.apply({
      action: 'update',
      resource: 'load balancer address type',
      name,
      before,
      after: IpAddressType,
      removes: IpAddressType === 'ipv4',
      api: 'elbv2',
      command: new SetIpAddressTypeCommand({ LoadBalancerArn, IpAddressType }),
    }),
  );
}
