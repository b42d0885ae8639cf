// The subnets, addresses and IP families of an NLB.
import { BlockList, isIPv4 } from 'node:net';
import { AwsError, invalid, type Params, strings, structures } from '../../protocol.js';
import { begin } from '../../settings.js';
import type { Account } from '../account.js';
import { requireSubnets } from '../placement.js';
import {
  type Balancer,
  invalidConfiguration,
  type Listener,
  listenersOf,
  type Mapping,
} from './state.js';

/** Sorted by subnet. A subnet that stays keeps its mapping, whose address cannot change. */
export function requestedMappings(params: Params, current: readonly Mapping[] = []): Mapping[] {
  const plain = strings(params, 'Subnets.member').map((SubnetId): Params => ({ SubnetId }));
  const mapped = structures(params, 'SubnetMappings.member');
  if (plain.length > 0 === mapped.length > 0) {
    throw invalid('Either subnets or subnet mappings must be specified');
  }
  return [...plain, ...mapped]
    .map(({ SubnetId = '', AllocationId, PrivateIPv4Address }) => {
      const kept = current.find((mapping) => mapping.SubnetId === SubnetId);
      if (!kept) return { SubnetId, AllocationId, PrivateIPv4Address };
      const address = AllocationId ?? PrivateIPv4Address;
      if (address === undefined || address === addressOf(kept)) return kept;
      throw invalidConfiguration(`The address in subnet ${SubnetId} cannot be changed`);
    })
    .sort((a, b) => a.SubnetId.localeCompare(b.SubnetId));
}

export function requireNetwork(
  account: Account,
  wanted: Balancer,
  current: readonly Mapping[],
): void {
  const idsOf = (mappings: readonly Mapping[]): string[] => mappings.map((each) => each.SubnetId);
  const before = idsOf(current);
  const subnets = requireSubnets(account.ec2, idsOf(wanted.mappings), before, invalidConfiguration);
  for (const { id, zone, ipv6 } of subnets) {
    if (!before.includes(id) && account.settings.unsupportedZones.includes(zone)) {
      throw new AwsError('AvailabilityZoneNotSupported', `The zone ${zone} is not supported`);
    }
    if (wanted.ipAddressType !== 'ipv4' && !ipv6) {
      throw new AwsError('InvalidSubnet', `The subnet ${id} has no IPv6 CIDR block`);
    }
  }
  requireFamilies(wanted, listenersOf(account, wanted));
  for (const mapping of wanted.mappings) {
    if (!current.includes(mapping)) requireAddress(account, wanted, mapping);
  }
}

export function requireFamilies({ ipAddressType }: Balancer, listeners: readonly Listener[]): void {
  if (ipAddressType !== 'ipv4' && listeners.some(({ protocol }) => protocol.includes('UDP'))) {
    throw invalidConfiguration('A dualstack load balancer cannot have UDP listeners');
  }
}

export function releaseAddresses({ elbv2, settings }: Account, mappings: readonly Mapping[]): void {
  for (const { AllocationId } of mappings) {
    if (AllocationId) elbv2.releasing.set(AllocationId, begin(settings.addressHeldMs));
  }
}

function requireAddress({ ec2, elbv2 }: Account, balancer: Balancer, mapping: Mapping): void {
  const address = addressOf(mapping);
  if (address === undefined) return;
  if ((balancer.scheme === 'internal') === Boolean(mapping.AllocationId)) {
    throw invalidConfiguration(`An ${balancer.scheme} load balancer cannot have ${address}`);
  }
  if (mapping.AllocationId && !ec2.addresses.has(address)) {
    throw new AwsError('AllocationIdNotFound', `The allocation ID '${address}' does not exist`);
  }
  if (!mapping.AllocationId && !contains(ec2.subnets.get(mapping.SubnetId)?.cidr, address)) {
    throw invalidConfiguration(`The address ${address} is not in subnet ${mapping.SubnetId}`);
  }
  const isTaken = [balancer, ...elbv2.balancers.values()]
    .filter(({ vpcId }) => mapping.AllocationId ?? vpcId === balancer.vpcId)
    .flatMap(({ mappings }) => mappings)
    .some((other) => other !== mapping && addressOf(other) === address);
  if (isTaken || elbv2.releasing.has(address)) {
    throw new AwsError('ResourceInUse', `The address '${address}' is already in use`);
  }
}

function addressOf({ AllocationId, PrivateIPv4Address }: Mapping): string | undefined {
  return AllocationId ?? PrivateIPv4Address;
}

function contains(cidr: string | undefined, address: string): boolean {
  const [network = '', prefix] = cidr?.split('/') ?? [];
  const range = new BlockList();
  range.addSubnet(network, Number(prefix));
  return isIPv4(address) && range.check(address);
}
