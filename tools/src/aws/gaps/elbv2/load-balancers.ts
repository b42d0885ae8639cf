import { isDeepStrictEqual } from 'node:util';
import { REGION } from '../../clients.js';
import { AwsError, invalid, type Params, strings, type Xml } from '../../protocol.js';
import { begin } from '../../settings.js';
import type { Account } from '../account.js';
import { requireGroups, requireName } from '../placement.js';
import { noteCreated, tagsIn } from '../tags.js';
import { initialBalancerAttributes } from './attributes.js';
import { releaseAddresses, requestedMappings, requireNetwork } from './network.js';
import {
  type Actions,
  type Balancer,
  balancerOf,
  invalidConfiguration,
  listenersOf,
  named,
  newArn,
  page,
} from './state.js';

export const loadBalancerActions: Actions = {
  CreateLoadBalancer(account, params) {
    const { elbv2, ec2, settings } = account;
    const { Name: name = '', Type: type = 'application', Scheme = 'internet-facing' } = params;
    requireName(name);
    const mappings = requestedMappings(params);
    const wanted = {
      name,
      type,
      scheme: Scheme,
      ipAddressType: params.IpAddressType ?? 'ipv4',
      mappings,
      groups: strings(params, 'SecurityGroups.member').sort(),
    };
    const all = [...elbv2.balancers.values()];
    const existing = all.find((each) => each.name === name);
    if (existing && !isDeepStrictEqual(existing, { ...existing, ...wanted })) {
      const message = `A load balancer named '${name}' exists, with other settings`;
      throw new AwsError('DuplicateLoadBalancerName', message);
    }
    if (existing) return { LoadBalancers: { member: [describe(account, existing)] } };

    const balancer: Balancer = {
      ...wanted,
      arn: newArn(`loadbalancer/${type === 'network' ? 'net' : 'app'}/${name}`),
      vpcId: ec2.subnets.get(mappings[0]?.SubnetId ?? '')?.vpcId ?? '',
      createdTime: new Date().toISOString(),
      provisioning: begin(settings.provisioningMs),
      attributes: initialBalancerAttributes(Scheme),
    };
    requireNetwork(account, balancer, []);
    requireGroups(account, balancer.groups, balancer.vpcId);
    if (all.filter((each) => each.type === type).length >= settings.networkLoadBalancers) {
      throw new AwsError('TooManyLoadBalancers', 'The quota of load balancers has been reached');
    }
    elbv2.balancers.set(balancer.arn, balancer);
    noteCreated(account.tags, balancer.arn, tagsIn(params, 'Tags.member'));
    return { LoadBalancers: { member: [describe(account, balancer)] } };
  },

  DescribeLoadBalancers(account, params) {
    const { balancers } = account.elbv2;
    const chosen = [
      ...strings(params, 'LoadBalancerArns.member').map((arn) => balancerOf(account, arn)),
      ...strings(params, 'Names.member').map((name) => named(balancers, name, 'LoadBalancer')),
    ];
    const all = chosen.length > 0 ? chosen : [...balancers.values()];
    return page('LoadBalancers', all, params, (balancer) => describe(account, balancer));
  },

  DeleteLoadBalancer(account, { LoadBalancerArn = '' }) {
    const { elbv2, tags, settings } = account;
    const balancer = elbv2.balancers.get(LoadBalancerArn);
    if (!balancer) return {};
    if (balancer.attributes['deletion_protection.enabled'] === 'true') {
      const message = `Load balancer '${balancer.arn}' cannot be deleted because deletion protection is enabled`;
      throw new AwsError('OperationNotPermitted', message);
    }
    if (settings.endpointServices.includes(balancer.name)) {
      const message = `Load balancer '${balancer.arn}' cannot be deleted because it is currently associated with another service`;
      throw new AwsError('ResourceInUse', message);
    }
    for (const { arn } of [...listenersOf(account, balancer), balancer]) {
      for (const kept of [elbv2.listeners, elbv2.balancers, tags]) kept.delete(arn);
    }
    releaseAddresses(account, balancer.mappings);
    return {};
  },

  SetSubnets(account, params) {
    const balancer = balancerOf(account, params.LoadBalancerArn);
    if (account.settings.capacityReservationPending) {
      throw new AwsError('CapacityReservationPending', 'There is a pending capacity reservation');
    }
    const mappings = requestedMappings(params, balancer.mappings);
    changeNetwork(account, balancer, mappings, params);
    const { AvailabilityZones, IpAddressType } = describe(account, balancer);
    return { AvailabilityZones, IpAddressType };
  },

  SetIpAddressType(account, params) {
    const balancer = balancerOf(account, params.LoadBalancerArn);
    changeNetwork(account, balancer, balancer.mappings, params);
    return { IpAddressType: balancer.ipAddressType };
  },

  SetSecurityGroups(account, params) {
    const balancer = balancerOf(account, params.LoadBalancerArn);
    const groups = strings(params, 'SecurityGroups.member').sort();
    if (balancer.type === 'network' && balancer.groups.length === 0) {
      throw invalidConfiguration('An NLB that was created without security groups cannot get any');
    }
    if (groups.length === 0) throw invalid('At least one security group must be specified');
    requireGroups(account, groups, balancer.vpcId);
    balancer.groups = groups;
    return { SecurityGroupIds: { member: groups } };
  },
};

function changeNetwork(
  account: Account,
  balancer: Balancer,
  mappings: Balancer['mappings'],
  { IpAddressType: ipAddressType = balancer.ipAddressType }: Params,
): void {
  requireNetwork(account, { ...balancer, mappings, ipAddressType }, balancer.mappings);
  const dropped = balancer.mappings.filter((mapping) => !mappings.includes(mapping));
  releaseAddresses(account, dropped);
  Object.assign(balancer, { mappings, ipAddressType });
}

function describe({ ec2 }: Account, balancer: Balancer): Xml {
  const zones = balancer.mappings.map(({ SubnetId, ...address }) => ({
    SubnetId,
    ZoneName: ec2.subnets.get(SubnetId)?.zone,
    LoadBalancerAddresses: { member: Object.values(address).some(Boolean) ? [address] : [] },
  }));
  return {
    LoadBalancerArn: balancer.arn,
    LoadBalancerName: balancer.name,
    // Unlike a classic load balancer's, this name has the region after "elb".
    DNSName: `${balancer.arn.split('/').slice(-2).join('-')}.elb.${REGION}.amazonaws.com`,
    CreatedTime: balancer.createdTime,
    Type: balancer.type,
    Scheme: balancer.scheme,
    VpcId: balancer.vpcId,
    State: { Code: balancer.provisioning ? 'provisioning' : 'active' },
    IpAddressType: balancer.ipAddressType,
    AvailabilityZones: { member: zones },
    SecurityGroups: balancer.groups.length > 0 ? { member: [...balancer.groups] } : undefined,
  };
}
