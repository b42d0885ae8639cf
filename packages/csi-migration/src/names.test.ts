import { expect, test } from 'vitest';
import {
  canonicalUniqueName,
  csiDriverFor,
  handleOfUniqueName,
  inTreePluginFor,
  nodeMigrationState,
  parseVolumeId,
  regionOfZone,
} from './index.js';

test('pairs the EBS plugin with its driver, and knows no other', () => {
  expect(csiDriverFor('kubernetes.io/aws-ebs')).toBe('ebs.csi.aws.com');
  expect(inTreePluginFor('ebs.csi.aws.com')).toBe('kubernetes.io/aws-ebs');
  expect(csiDriverFor('kubernetes.io/gce-pd')).toBeUndefined();
  expect(inTreePluginFor('efs.csi.aws.com')).toBeUndefined();
});

test.each([
  ['aws://eu-west-2a/vol-1', { handle: 'vol-1', zone: 'eu-west-2a' }],
  ['aws:///vol-1', { handle: 'vol-1' }],
  ['aws:////vol-1/', { handle: 'vol-1' }],
  ['vol-1', { handle: 'vol-1' }],
  ['anything/else', { handle: 'anything/else' }],
])('reads the volume ID %s', (id, parsed) => {
  expect(parseVolumeId(id)).toEqual(parsed);
});

test.each(['aws://', 'aws://vol-1', 'aws://zone/snap-1', 'aws://zone/a/vol-1', 'aws:///vol-1/a'])(
  'refuses the volume ID %s',
  (id) => {
    expect(() => parseVolumeId(id)).toThrow(`volumeID: "${id}" is not of the form`);
  },
);

test.each([
  'kubernetes.io/aws-ebs/aws://eu-west-2a/vol-1',
  'kubernetes.io/aws-ebs/aws:///vol-1',
  'kubernetes.io/aws-ebs/vol-1',
  'kubernetes.io/csi/ebs.csi.aws.com^vol-1',
])('%s names the volume vol-1', (name) => {
  expect(handleOfUniqueName(name)).toBe('vol-1');
  expect(canonicalUniqueName(name)).toBe('kubernetes.io/csi/ebs.csi.aws.com^vol-1');
});

test.each([
  'kubernetes.io/csi/efs.csi.aws.com^vol-1',
  'kubernetes.io/gce-pd/vol-1',
  'kubernetes.io/aws-ebs/aws://broken',
  'kubernetes.io/aws-ebs/',
])('%s names no EBS volume', (name) => {
  expect(handleOfUniqueName(name)).toBeUndefined();
  expect(canonicalUniqueName(name)).toBe(name);
});

test.each([
  ['us-east-1a', 'us-east-1'],
  ['us-gov-west-1b', 'us-gov-west-1'],
  ['ap-southeast-10a', 'ap-southeast-10'],
  ['us-west-2-lax-1a', 'us-west-2'],
  ['us-east-1-wl1-bos-wlz-1', 'us-east-1'],
])('%s is in %s', (zone, region) => {
  expect(regionOfZone(zone)).toBe(region);
});

test.each(['', 'us-east-1', 'use1-az1', 'us-east-1ab', 'europe-west1-b'])('%j is no zone', (z) => {
  expect(() => regionOfZone(z)).toThrow('is not the name of a zone');
});

test.each([
  ['kubernetes.io/gce-pd,kubernetes.io/aws-ebs', [{ name: 'ebs.csi.aws.com' }], 'migrated'],
  ['kubernetes.io/aws-ebs', [{ name: 'efs.csi.aws.com' }], 'driver-missing'],
  ['kubernetes.io/aws-ebs', null, 'driver-missing'],
  ['kubernetes.io/aws-ebs-2', [{ name: 'ebs.csi.aws.com' }], 'in-tree'],
])('a Node that migrated %s and has the drivers %j is %s', (plugins, drivers, state) => {
  const annotations = { 'storage.alpha.kubernetes.io/migrated-plugins': plugins };
  expect(nodeMigrationState({ metadata: { annotations }, spec: { drivers } })).toBe(state);
});

test('a Node without a CSINode is not taken for an in-tree one', () => {
  expect(nodeMigrationState(undefined)).toBe('unknown');
  expect(nodeMigrationState({ metadata: { name: 'old' } })).toBe('in-tree');
});
