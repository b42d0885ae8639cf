import { Labels } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import { isOutside, placeOf, zoneInProviderId } from './regions.js';

test.each([
  ['us-east-1', 'us-east-1', false],
  ['us-east-1', 'us-east-1a', false],
  ['US-East-1', 'us-east-1a', false],
  ['us-east-1', 'us-east-1-wl1-bos-wlz-1', false],
  ['us-west-2', 'us-west-2-lax-1a', false],
  ['us-gov-west-1', 'us-gov-west-1b', false],
  ['us-east-1', 'use2-az1', false],
  ['us-east-1', '1-eu-west-1', false],
  ['us-east-1', undefined, false],
  ['snow', 'snow', false],
  ['snow', 'us-east-1a', true],
  ['us-east-1', 'us-east-2a', true],
  ['us-east-1', 'US-EAST-2A', true],
  ['us-east-1', 'us-east-10a', true],
  ['us-east-1', 'us-gov-east-1a', true],
  ['us-east-1', 'eusc-de-east-1a', true],
  ['us-east-1', 'us-west-2-lax-1a', true],
])('for the region %s, is %s outside? %s', (region, place, expected) => {
  expect(isOutside(region, place)).toBe(expected);
});

test.each([
  ['aws:///eu-west-1a/i-1', 'eu-west-1a'],
  ['aws://eu-west-1a/i-1', 'eu-west-1a'],
  ['aws:///eu-west-1a/abc/fargate-10.0.0.1', 'eu-west-1a'],
  ['aws:////i-1', undefined],
  ['aws:///i-1/', undefined],
  ['other-aws:///eu-west-1a/i-1', undefined],
  ['i-1', undefined],
  [undefined, undefined],
])('the zone in %s is %s', (providerID, zone) => {
  expect(zoneInProviderId({ metadata: { name: 'a' }, spec: { providerID } })).toBe(zone);
});

const both = { [Labels.region]: 'region', [Labels.zone]: 'zone' };

test.each([
  ['a.ec2.internal', both, 'aws:///given/i-1', 'given'],
  ['a.ec2.internal', both, 'i-1', 'region'],
  ['a.ec2.internal', { [Labels.zone]: 'zone' }, 'i-1', 'zone'],
  ['a.ec2.internal', undefined, undefined, 'us-east-1'],
  ['a.eu-west-1.compute.internal', {}, undefined, 'eu-west-1'],
  ['a.eu-west-1.compute.internal.example', {}, undefined, undefined],
])('the place of %s with %j and %s is %s', (name, labels, providerID, place) => {
  const spec = providerID ? { providerID } : undefined;
  expect(placeOf({ metadata: { name, labels }, spec })).toBe(place);
});
