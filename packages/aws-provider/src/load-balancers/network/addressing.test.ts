import type { LoadBalancer } from '@aws-sdk/client-elastic-load-balancing-v2';
import { expect, test } from 'vitest';
import { backend, network, type Spec, subnet, type Suffixes } from '../../../test/samples.js';
import {
  addressObstacle,
  diffSubnets,
  hasAddresses,
  ipv6Obstacle,
  subnetMappings,
} from './addressing.js';

const EIPS = { 'eip-allocations': 'eipalloc-2,eipalloc-1' };
const IPS = { 'private-ipv4-addresses': '10.0.1.5,10.0.2.5' };
const [a1, b1, c1] = [subnet('a1'), subnet('b1'), subnet('c1')];

test.each<[Suffixes, object, object]>([
  [{}, {}, {}],
  [EIPS, { AllocationId: 'eipalloc-2' }, { AllocationId: 'eipalloc-1' }],
  [IPS, { PrivateIPv4Address: '10.0.1.5' }, { PrivateIPv4Address: '10.0.2.5' }],
])('pairs %j with the subnets in order', (suffixes, first, second) => {
  expect(subnetMappings(network(suffixes), [a1, b1])).toEqual([
    { SubnetId: 'a1', ...first },
    { SubnetId: 'b1', ...second },
  ]);
});

test.each([
  [EIPS, [a1], /eip-allocations has 2 items.* a1$/],
  [IPS, [a1, b1, c1], /private-ipv4-addresses has 2 items.* a1, b1, c1$/],
])('refuses %j for another number of subnets', (suffixes, subnets, message) => {
  expect(() => subnetMappings(network(suffixes), subnets)).toThrow(message);
});

const having = (...addresses: object[]): LoadBalancer => ({
  AvailabilityZones: [{}, ...addresses.map((address) => ({ LoadBalancerAddresses: [address] }))],
});

test.each<[Suffixes, LoadBalancer, boolean]>([
  [{}, {}, true],
  [EIPS, having({ AllocationId: 'eipalloc-1' }, { AllocationId: 'eipalloc-2' }), true],
  [EIPS, having({ AllocationId: 'eipalloc-1' }), false],
  [IPS, having({ PrivateIPv4Address: '10.0.1.5' }, { PrivateIPv4Address: '10.0.2.5' }), true],
  [IPS, { State: { Code: 'active' } }, false],
  [IPS, { State: { Code: 'provisioning' } }, true],
])('the addresses %j are in place on %j: %s', (suffixes, actual, inPlace) => {
  expect(hasAddresses(network(suffixes), actual)).toBe(inPlace);
});

test.each([
  ['gains a zone that has a backend', {}, [a1, b1, c1], undefined, [b1], {}],
  ['stays though discovery prefers another', {}, [subnet('a2')], undefined, [], {}],
  ['gains any named subnet', { subnets: 'x' }, [a1, c1], [{}], [c1], {}],
  [
    'stays in one no longer named',
    { subnets: 'x' },
    [c1],
    [],
    [c1],
    { SubnetsNotChanged: 'in a1,' },
  ],
  ['with Elastic IPs', EIPS, [a1, b1], undefined, [], { ZonesNotAdded: 'b (b1)' }],
  ['with private IPs', IPS, [a1, b1], undefined, [], { ZonesNotAdded: 'b (b1)' }],
  [
    'with an Elastic IP from before',
    {},
    [a1, b1],
    [{ AllocationId: 'x' }],
    [],
    { ZonesNotAdded: 'b (b1)' },
  ],
  ['with fixed addresses and nothing to gain', EIPS, [a1], undefined, [], {}],
])('an NLB %s', (_, suffixes, subnets, LoadBalancerAddresses, add, warnings) => {
  const actual = {
    AvailabilityZones: [{ ZoneName: 'a', LoadBalancerAddresses }, { ZoneName: 'z' }],
  };
  const members = [backend('1', { zone: 'a' }), backend('2', { zone: 'b' })];
  const placement = { subnets, currentSubnets: [a1], members };
  expect(diffSubnets(network(suffixes), actual, placement)).toEqual({
    add,
    unapplied: Object.entries<string>(warnings).map(([reason, text]) => ({
      reason,
      message: expect.stringContaining(text) as unknown,
    })),
  });
});

const ranges = (...loadBalancerSourceRanges: string[]) => ({ loadBalancerSourceRanges });
const tcp = { port: 53, nodePort: 30053 };

test.each<[Spec, boolean, string | undefined]>([
  [{}, false, undefined],
  [ranges('10.0.0.0/8'), true, undefined],
  [ranges('10.0.0.0/8', '::/0'), false, undefined],
  [ranges('10.0.0.0/8'), false, 'no security group'],
  [{ ports: [{ port: 80, nodePort: 30080 }, tcp, { ...tcp, protocol: 'UDP' }] }, true, 'UDP'],
])('with %j, and a group %s, what prevents IPv6 is %s', (spec, canHaveGroup, obstacle) => {
  expect(ipv6Obstacle(network({}, spec), { subnets: [a1], internal: false }, canHaveGroup)).toEqual(
    obstacle && expect.stringContaining(obstacle),
  );
});

test('names the subnets that prevent IPv6', () => {
  const subnets = [subnet('a1', { hasIpv6: false }), b1, subnet('c1', { hasIpv6: false })];
  expect(ipv6Obstacle(network(), { subnets, internal: true }, true)).toMatch(
    /^a1, c1 have no IPv6/,
  );
});

test.each([
  [false, 'a1 have no IPv6 route to an internet gateway; add one'],
  [true, undefined],
])('with internal %s, a subnet without an IPv6 route gives %s', (internal, obstacle) => {
  const subnets = [subnet('a1', { isPublicOverIpv6: false }), b1];
  expect(ipv6Obstacle(network(), { subnets, internal }, true)).toBe(obstacle);
});

const INTERNAL = { internal: 'true' };
const inUse = { AllocationId: 'eipalloc-1', AssociationId: 'x' };

test.each<[Suffixes, object[], LoadBalancer | undefined, string | undefined]>([
  [EIPS, [{ AllocationId: 'eipalloc-1' }], undefined, undefined],
  [EIPS, [inUse], undefined, 'eipalloc-1 is in use'],
  [EIPS, [inUse], having({ AllocationId: 'eipalloc-1' }), undefined],
  [{ ...EIPS, ...INTERNAL }, [], undefined, 'an internal NLB takes no Elastic IP'],
  [IPS, [], undefined, 'a public NLB takes no private address'],
  [{ ...IPS, ...INTERNAL }, [], undefined, undefined],
  [
    { ...INTERNAL, 'private-ipv4-addresses': '10.0.2.5,10.0.1.5' },
    [],
    undefined,
    '10.0.2.5 is not in its subnet',
  ],
  [
    { ...INTERNAL, 'private-ipv4-addresses': '10.0.1.500' },
    [],
    undefined,
    '10.0.1.500 is not in its subnet',
  ],
])(
  'what stops a successor with %j, among %j and after %j, is %s',
  (suffixes, addresses, old, obstacle) => {
    const subnets = [subnet('a1', { cidr: '10.0.1.0/24' }), subnet('b1', { cidr: '10.0.2.0/24' })];
    expect(addressObstacle(network(suffixes), subnets, addresses, old)).toBe(obstacle);
  },
);
