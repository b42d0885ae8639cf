import { expect, test } from 'vitest';
import { regionOfZone } from './region.js';

test.each([
  ['us-east-1a', 'us-east-1'],
  ['us-gov-west-1b', 'us-gov-west-1'],
  ['ap-southeast-10a', 'ap-southeast-10'],
  ['us-west-2-lax-1a', 'us-west-2'],
  ['us-east-1-wl1-bos-wlz-1', 'us-east-1'],
])('%s is in %s', (zone, region) => {
  expect(regionOfZone(zone)).toBe(region);
});

test.each(['', 'us-east-1', 'use1-az1', 'us-east-1ab', 'europe-west1-b', ' us-east-1a'])(
  '%j is no zone',
  (z) => {
    expect(() => regionOfZone(z)).toThrow(`zone: "${z}" is not the name of a zone`);
  },
);
