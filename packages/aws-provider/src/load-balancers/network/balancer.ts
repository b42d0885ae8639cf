import {
  CreateLoadBalancerCommand,
  DescribeLoadBalancerAttributesCommand,
  type LoadBalancer,
  ModifyLoadBalancerAttributesCommand,
  SetIpAddressTypeCommand,
  SetSubnetsCommand,
  type SubnetMapping,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { DENIED } from '../../clients/optional-actions.js';
import { fromAwsTags, toAwsTags } from '../../tags.js';
import type { NetworkModel } from '../model/network.js';
import type { Placement } from '../placement.js';
import type { Subnet } from '../subnets.js';
import type { Sync } from '../sync.js';
import { creationTags } from '../user-tags.js';
import { diffSubnets, zonesNotAdded } from './addressing.js';
import { diffAttributes } from './diff.js';

const INITIAL_ATTRIBUTES = new Map([
  ['load_balancing.cross_zone.enabled', 'false'],
  ['access_logs.s3.enabled', 'false'],
]);

export async function createBalancer(
  sync: Sync,
  model: NetworkModel,
  {
    mappings,
    groupIds,
    dualStack,
  }: { mappings: SubnetMapping[]; groupIds: string[]; dualStack: boolean },
): Promise<LoadBalancer> {
  const tags = creationTags(sync, model);
  const Scheme = model.internal ? 'internal' : 'internet-facing';
  const IpAddressType = dualStack ? 'dualstack' : 'ipv4';
  const reply = await sync.create({
    action: 'create',
    resource: 'network load balancer',
    name: model.name,
    after: {
      scheme: Scheme,
      addressType: IpAddressType,
      subnets: mappings.map((mapping) => Object.values(mapping).filter(Boolean).join(' ')),
      securityGroups: groupIds,
      tags: Object.fromEntries(tags),
    },
    api: 'elbv2',
    command: new CreateLoadBalancerCommand({
      Name: model.name,
      Type: 'network',
      Scheme: model.internal ? Scheme : undefined,
      IpAddressType: dualStack ? IpAddressType : undefined,
      SubnetMappings: mappings,
      SecurityGroups: groupIds.length > 0 ? groupIds : undefined,
      Tags: toAwsTags(tags),
    }),
  });
  return { ...reply?.LoadBalancers?.[0], SecurityGroups: groupIds };
}

export async function readAttributes(
  { cloud, signal }: Sync,
  { LoadBalancerArn }: LoadBalancer,
): Promise<ReadonlyMap<string, string>> {
  const command = new DescribeLoadBalancerAttributesCommand({ LoadBalancerArn });
  const { Attributes } = await cloud.clients.elbv2.send(command, signal);
  return new Map([...INITIAL_ATTRIBUTES, ...fromAwsTags(Attributes)]);
}

export async function syncAttributes(
  sync: Sync,
  { name, attributes }: NetworkModel,
  actual: LoadBalancer,
  isNew: boolean,
): Promise<void> {
  const diff = diffAttributes(
    attributes,
    isNew ? INITIAL_ATTRIBUTES : await readAttributes(sync, actual),
  );
  if (!diff) return;
  const { Attributes, ...shown } = diff;
  const { LoadBalancerArn } = actual;
  const command = new ModifyLoadBalancerAttributesCommand({ LoadBalancerArn, Attributes });
  const resource = 'load balancer attributes';
  await sync.apply({ action: 'update', resource, name, ...shown, api: 'elbv2', command });
}

/** Resolves to the subnets that the NLB is in afterwards. */
export async function growSubnets(
  sync: Sync,
  model: NetworkModel,
  actual: LoadBalancer,
  placement: Placement,
): Promise<readonly Subnet[]> {
  const { currentSubnets } = placement;
  const { add: wanted, unapplied } = diffSubnets(model, actual, placement);
  const add = wanted.filter(({ hasIpv6 }) => hasIpv6 || actual.IpAddressType !== 'dualstack');
  const unfit = wanted.filter((subnet) => !add.includes(subnet));
  if (unfit.length > 0) unapplied.push(zonesNotAdded(unfit, 'those subnets have no IPv6 range'));
  sync.unapplied.push(...unapplied);
  if (add.length === 0) return currentSubnets;

  const before = (actual.AvailabilityZones ?? []).flatMap((zone) => zone.SubnetId ?? []);
  const Subnets = [...before, ...add.map(({ id }) => id)];
  const action = 'elasticloadbalancing:SetSubnets';
  const outcome = await sync.cloud.optional.attempt(action, 'adding zones to NLBs', () =>
    sync.apply({
      action: 'update',
      resource: 'load balancer subnets',
      name: model.name,
      before,
      after: Subnets,
      api: 'elbv2',
      command: new SetSubnetsCommand({ LoadBalancerArn: actual.LoadBalancerArn, Subnets }),
    }),
  );
  if (outcome !== DENIED) return [...currentSubnets, ...add];
  sync.unapplied.push(zonesNotAdded(add, `the IAM action ${action} is denied`));
  return currentSubnets;
}

export async function setAddressType(
  sync: Sync,
  { name }: NetworkModel,
  { LoadBalancerArn, IpAddressType: before = 'ipv4' }: LoadBalancer,
  dualStack: boolean,
): Promise<void> {
  const IpAddressType = dualStack ? 'dualstack' : 'ipv4';
  if (before === IpAddressType) return;
  const action = 'elasticloadbalancing:SetIpAddressType';
  const outcome = await sync.cloud.optional.attempt(action, "changing an NLB's IP families", () =>
    sync.apply({
      action: 'update',
      resource: 'load balancer address type',
      name,
      before,
      after: IpAddressType,
      removes: !dualStack,
      api: 'elbv2',
      command: new SetIpAddressTypeCommand({ LoadBalancerArn, IpAddressType }),
    }),
  );
  if (outcome === DENIED) {
    sync.cannotApply(
      'PermissionMissing',
      `making the NLB ${IpAddressType} needs the IAM action ${action}`,
    );
  }
}
