import type { Route } from '@aws-sdk/client-ec2';
import { expect, test } from 'vitest';
import { isStillUnwanted, toMachineRoute } from './machine-routes.js';

const destinationCidr = '10.1.1.0/24';
const route = (traits: Route): Route => ({
  DestinationCidrBlock: destinationCidr,
  State: 'active',
  ...traits,
});

test.each<[Route, string, boolean]>([
  [{ InstanceId: 'i-1', NetworkInterfaceId: 'eni-1' }, 'i-1', false],
  [{ InstanceId: 'i-1', NetworkInterfaceId: 'eni-1', State: 'blackhole' }, 'i-1', true],
  [{ NetworkInterfaceId: 'eni-1', State: 'blackhole' }, 'eni-1', true],
])('%j leads to the machine %s', (traits, target, blackhole) => {
  expect(toMachineRoute(route(traits))).toEqual([{ destinationCidr, target, blackhole }]);
});

test.each<Route>([
  { NetworkInterfaceId: 'eni-1' },
  { NatGatewayId: 'nat-1', State: 'blackhole' },
  { InstanceId: 'i-1', DestinationCidrBlock: undefined, DestinationIpv6CidrBlock: 'fd00::/64' },
])('%j is no pod route', (traits) => {
  expect(toMachineRoute(route(traits))).toEqual([]);
});

test.each<[string, object, Route, boolean]>([
  ['is as it was', {}, { InstanceId: 'i-1' }, true],
  ['was listed with no target', { target: undefined }, { InstanceId: 'i-2' }, true],
  ['leads to another instance', {}, { InstanceId: 'i-2' }, false],
  ['leads to a gateway', {}, { GatewayId: 'igw-1' }, false],
  ['has become a blackhole', {}, { NetworkInterfaceId: 'eni-1', State: 'blackhole' }, true],
  ['has recovered', { blackhole: true }, { InstanceId: 'i-1' }, false],
])('whether to delete an unwanted route that now %s', (_, before, now, deletes) => {
  const listed = { destinationCidr, target: 'i-1', blackhole: false, ...before };
  expect(isStillUnwanted(listed, route(now))).toBe(deletes);
});
