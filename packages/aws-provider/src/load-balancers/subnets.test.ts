import { expect, test } from 'vitest';
import { ClusterTags } from '../tags.js';
import {
  discoverSubnets,
  namedSubnets,
  noSubnetRemedy,
  type Subnet,
  type SubnetRequest,
  toSubnet,
} from './subnets.js';

const ROLE = 'kubernetes.io/role/elb';
const MEMBER = 'kubernetes.io/cluster/demo';
const FOREIGN = 'kubernetes.io/cluster/other';

/** The first letter of the ID is the zone. */
function subnet(id: string, keys: string[] = [], rest: Partial<Subnet> = {}): Subnet {
  const tags = new Map(keys.map((key) => [key, `${key}-value`]));
  return {
    id,
    zone: id.charAt(0),
    cidr: '',
    hasIpv6: false,
    freeAddresses: 8,
    isPublic: true,
    isFallback: false,
    tags,
    ...rest,
  };
}

test.each<[string, Subnet[], Partial<SubnetRequest>, string[]]>([
  ['the lowest ID, by zone', [subnet('b1'), subnet('a2'), subnet('a1')], {}, ['a1', 'b1']],
  ['the lowest ID, in any order', [subnet('a1'), subnet('a2'), subnet('b1')], {}, ['a1', 'b1']],
  ['a member', [subnet('a1'), subnet('a2', [MEMBER])], {}, ['a2']],
  ['the role over a member', [subnet('a1', [MEMBER]), subnet('a2', [ROLE])], {}, ['a2']],
  [
    'the one in use, even if full',
    [subnet('a1', [ROLE]), subnet('a2', [], { freeAddresses: 0 })],
    { current: ['a2'] },
    ['a2'],
  ],
  ['one with room', [subnet('a1', [ROLE], { freeAddresses: 7 }), subnet('a2')], {}, ['a2']],
  ["not another cluster's", [subnet('a1', [FOREIGN]), subnet('b1', [FOREIGN, MEMBER])], {}, ['b1']],
  ['a public one', [subnet('a1', [], { isPublic: false }), subnet('a2')], {}, ['a2']],
  [
    'a private one if internal',
    [subnet('a1', [], { isPublic: false })],
    { internal: true },
    ['a1'],
  ],
  [
    'the internal role if internal',
    [subnet('a1', [ROLE]), subnet('a2', ['kubernetes.io/role/internal-elb'])],
    { internal: true },
    ['a2'],
  ],
  ['none without IPv4', [subnet('a1', [], { cidr: undefined }), subnet('a2')], {}, ['a2']],
  ['none in a Local Zone', [subnet('a1'), subnet('z1')], { irregularZones: new Set('z') }, ['a1']],
  [
    'the fallback',
    [subnet('a1', [FOREIGN]), subnet('b1', [FOREIGN], { isFallback: true })],
    {},
    ['b1'],
  ],
])('discovery takes %s', (_, all, request, ids) => {
  const defaults = {
    cluster: new ClusterTags('demo'),
    internal: false,
    current: [],
    irregularZones: new Set<string>(),
  };
  expect(discoverSubnets(all, { ...defaults, ...request }).map(({ id }) => id)).toEqual(ids);
});

test.each([
  ['private', false],
  ['public', true],
  ['peered', false],
  ['unassociated', true],
])(
  "a subnet is public by its own route table, or else by the VPC's main one: %s",
  (id, isPublic) => {
    const [local, internet] = [{ GatewayId: 'local' }, { GatewayId: 'igw-1' }];
    const tables = [
      {},
      {
        Associations: [{ SubnetId: 'other' }, { SubnetId: 'private' }],
        Routes: [local, { NatGatewayId: 'nat-1' }],
      },
      { Associations: [{ SubnetId: 'peered' }] },
      { Associations: [{ SubnetId: 'public' }, { Main: true }], Routes: [local, internet] },
    ];
    expect(toSubnet({ SubnetId: id }, tables, undefined).isPublic).toBe(isPublic);
  },
);

const ipv6 = (...states: ('associated' | 'disassociated')[]) => ({
  Ipv6CidrBlockAssociationSet: states.map((State) => ({ Ipv6CidrBlockState: { State } })),
});

test.each([
  [{ SubnetId: 'a1' }, { id: 'a1', isFallback: false, isPublic: false, hasIpv6: false }],
  [{ SubnetId: 'own' }, { isFallback: true }],
  [
    { AvailabilityZone: 'a', AvailableIpAddressCount: 0 },
    { zone: 'a', freeAddresses: 0 },
  ],
  [{ AvailableIpAddressCount: 9 }, { freeAddresses: 9 }],
  [ipv6('disassociated'), { hasIpv6: false }],
  [ipv6('disassociated', 'associated'), { hasIpv6: true }],
])('reads the subnet %j', (found, expected) => {
  expect(toSubnet(found, [], 'own')).toMatchObject(expected);
});

test.each([
  [false, `8 free addresses and a route to an internet gateway with ${ROLE},`],
  [true, '8 free addresses with kubernetes.io/role/internal-elb,'],
])('says what a subnet needs, if internal is %s', (internal, needs) => {
  expect(noSubnetRemedy(internal)).toContain(needs);
});

test('named subnets keep their order, and each must be one subnet in a zone of its own', () => {
  const all = [subnet('a1', ['Name']), subnet('a2'), subnet('b1')];
  expect(namedSubnets(all, ['b1', 'Name-value']).map(({ id }) => id)).toEqual(['b1', 'a1']);
  expect(namedSubnets(all, ['a1', 'Name-value'])).toHaveLength(1);
  expect(() => namedSubnets(all, ['c1'])).toThrow('"c1", which matches no subnets');
  expect(() => namedSubnets(all, ['a1', 'a2'])).toThrow('has two in a');
  expect(() => namedSubnets([...all, subnet('c1', ['Name'])], ['Name-value'])).toThrow('several');
});

test.each([
  [{ DestinationIpv6CidrBlock: '::/0', GatewayId: 'igw-1' }, true],
  [{ DestinationCidrBlock: '0.0.0.0/0', GatewayId: 'igw-1' }, false],
  [{ DestinationIpv6CidrBlock: '::/0', EgressOnlyInternetGatewayId: 'eigw-1' }, false],
])('a subnet with the route %j is public over IPv6: %s', (route, expected) => {
  const tables = [{ Associations: [{ Main: true }], Routes: [route] }];
  expect(toSubnet({}, tables, undefined).isPublicOverIpv6).toBe(expected);
});
