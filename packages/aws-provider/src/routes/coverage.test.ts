import { expect, test } from 'vitest';
import { machineRoutesIn, routesAnyOf } from './coverage.js';

const to = (InstanceId: string, DestinationCidrBlock = '10.1.1.0/24') => ({
  DestinationCidrBlock,
  InstanceId,
});
const GATEWAY = { DestinationCidrBlock: '10.1.1.0/24', GatewayId: 'igw-1' };

test.each([
  ['the same route', [to('i-1')], ['a i-1 false', 'b i-1 false']],
  ['no routes', undefined, ['a i-1 true']],
  ['a gateway in its place', [GATEWAY], ['a i-1 true']],
  ['another machine in its place', [to('i-2')], ['a i-1 true', 'b i-2 true']],
  ['another range of that machine', [to('i-1', '10.1.2.0/24')], ['a i-1 true', 'b i-1 true']],
])('which routes are incomplete if the second table has %s', (_, Routes, listed) => {
  const routes = machineRoutesIn([
    { RouteTableId: 'a', Routes: [to('i-1')] },
    { RouteTableId: 'b', Routes },
  ]);
  expect(
    routes.map(({ table, target, incomplete }) => [table, target, incomplete].join(' ')),
  ).toEqual(listed);
});

const TABLES = {
  unused: {},
  zonal: { Associations: [{ SubnetId: 'a' }, { SubnetId: 'b' }] },
  main: { Associations: [{ Main: true }, { SubnetId: 'c' }] },
};

test.each([
  [[], []],
  [['b'], ['zonal']],
  [['c'], ['main']],
  [
    ['a', 'unlisted'],
    ['zonal', 'main'],
  ],
])('the subnets %j may use the tables %j', (subnets, used) => {
  const all = Object.values(TABLES);
  const found = Object.entries(TABLES).filter(([, table]) => routesAnyOf(table, all, subnets));
  expect(found.map(([name]) => name)).toEqual(used);
});
