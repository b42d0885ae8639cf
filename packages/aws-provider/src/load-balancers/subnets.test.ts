import { expect, test } from 'vitest';
import { ClusterTags } from '../tags.js';
import { diffSubnets } from './classic/diff.js';
import {
  discoverSubnets,
  namedSubnets,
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

test("a subnet is public by its own route table, or else by the VPC's main one", () => {
  const tables = [
    { Associations: [{ Main: true }], Routes: [{ GatewayId: 'igw-1' }] },
    { Associations: [{ SubnetId: 'private' }], Routes: [{ GatewayId: 'local' }] },
  ];
  expect(
    ['private', 'other'].map((SubnetId) => toSubnet({ SubnetId }, tables, undefined).isPublic),
  ).toEqual([false, true]);
});

test('named subnets keep their order, and each must be one subnet in a zone of its own', () => {
  const all = [subnet('a1', ['Name']), subnet('a2'), subnet('b1')];
  expect(namedSubnets(all, ['b1', 'Name-value']).map(({ id }) => id)).toEqual(['b1', 'a1']);
  expect(() => namedSubnets(all, ['a1', 'a2'])).toThrow('has two in a');
  expect(() => namedSubnets([...all, subnet('c1', ['Name'])], ['Name-value'])).toThrow('several');
});

test('a classic ELB always keeps a subnet while it moves', () => {
  const { steps } = diffSubnets('lb', [subnet('a1'), subnet('b1')], [subnet('a2'), subnet('c1')]);
  expect(steps.map(({ action, before, after }) => [action, before ?? after])).toEqual([
    ['create', ['c1']],
    ['delete', ['a1']],
    ['create', ['a2']],
    ['delete', ['b1']],
  ]);
});
