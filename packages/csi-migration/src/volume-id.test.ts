import { expect, test } from 'vitest';
import { canonicalUniqueName, handleOfUniqueName, parseVolumeId } from './volume-id.js';

test.each([
  ['aws://eu-west-2a/vol-1', { handle: 'vol-1', zone: 'eu-west-2a' }],
  ['aws:///vol-1', { handle: 'vol-1' }],
  ['aws:////vol-1/', { handle: 'vol-1' }],
  ['aws:///vol-0123abcd', { handle: 'vol-0123abcd' }],
  ['vol-1', { handle: 'vol-1' }],
  ['anything/else', { handle: 'anything/else' }],
])('reads the volume ID %s', (id, parsed) => {
  expect(parseVolumeId(id)).toStrictEqual(parsed);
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
  'kubernetes.io/csi/ebs.csi.aws.com^',
])('%s names no EBS volume', (name) => {
  expect(handleOfUniqueName(name)).toBeUndefined();
  expect(canonicalUniqueName(name)).toBe(name);
});
